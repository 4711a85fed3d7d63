"""Growing the trees of a random forest. `TreeRule` describes the node arrays."""

import numpy as np

from panelist.arrays import Array, Bools, Floats, Ints
from panelist.kernels.runtime.jit import exact_part, kernel
from panelist.kernels.runtime.lanes import HALF, LANES, load, low_halves
from panelist.kernels.stats.ranks import Ranked
from panelist.kernels.trees.cuts import best_cuts, best_cuts_of_four, has_few_values
from panelist.kernels.trees.entries import LEAF, Space, divide, plant, rows_beside, search_space

_ATTEMPTS = 30  # at a bootstrap draw that holds both classes


@exact_part
def tree_state(seed: int, tree: int) -> np.uint64:
    """The start of a tree's own random numbers, whichever thread grows it (SplitMix64)."""
    state = np.uint64(seed) + np.uint64(tree) * np.uint64(0x9E3779B97F4A7C15)
    state = (state ^ state >> np.uint64(30)) * np.uint64(0xBF58476D1CE4E5B9)
    state = (state ^ state >> np.uint64(27)) * np.uint64(0x94D049BB133111EB)
    return state ^ state >> np.uint64(31)


@exact_part
def draw_below(state: np.uint64, bound: int) -> tuple[np.uint64, np.uint64]:
    """The next state of Knuth's 64-bit congruential generator, and a number from its top bits."""
    state = state * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)
    return state, (state >> np.uint64(32)) * np.uint64(bound) >> np.uint64(32)


@exact_part
def _draw_candidates(state: np.uint64, mtry: int, taken: Bools, candidates: Ints) -> np.uint64:
    """`mtry` different terms in random order, so the first of equal ones is a fair choice."""
    count = 0
    while count < mtry:
        state, term = draw_below(state, len(taken))
        candidates[np.uint64(count)] = term
        count += not taken[term]
        taken[term] = True
    for place in range(mtry):
        taken[np.uint64(candidates[place])] = False
    for place in range(mtry, len(candidates)):
        candidates[place] = candidates[mtry - 1]  # spare lanes must not slow their batch
    return state


@exact_part
def _first_highest(merits: Array, count: int) -> int:
    best, highest = 0, merits[0]
    for place in range(1, count):
        best = place if merits[place] > highest else best
        highest = max(highest, merits[place])
    return best


def grow_trees(
    columns: Floats,
    ranked: Ranked,
    y: Ints,
    pool: Ints,
    twins: Ints,
    draws: int,
    mtry: int,
    node_size: int,
    seed: int,
    first_tree: int,
    trees: int,
    with_thresholds: bool,
) -> tuple[Array, Array, Floats, Array, Array, Floats, Bools]:
    """Grow trees, each on `draws` draws from `pool`, which lists a row once for each copy.

    `twins` names for each copy a row with the same values and class, which stands in for it.
    Returns the fields of a `TreeRule`, as views of larger arrays, and which rows each tree drew.
    """
    terms, rows = columns.shape
    capacity = trees * 2 * min(rows, draws)
    # One block, because the allocator keeps that for the next call but hands several back.
    threshold, value, links, counts = np.empty((4, capacity))
    term, left = links.view(np.int32).reshape(2, capacity)
    nodes = term, threshold, left, counts.view(np.int32).reshape(capacity, 2), value
    roots, in_bag = np.empty(trees, np.int32), np.zeros((trees, rows), np.bool_)
    width = -(-mtry // LANES) * LANES
    scratch = (
        np.empty(rows, np.int64),
        np.empty((rows, 3), np.int64),
        np.empty((terms if with_thresholds and mtry <= HALF else 0, rows), np.int32),
        np.zeros(terms, np.bool_),
        np.zeros(width, np.int64),
        np.empty(width, np.float32),
        np.empty(width, np.int32),
    )
    settings = draws, mtry, node_size, seed, first_tree, with_thresholds
    space = search_space(rows, draws)
    used = _grow(columns, ranked, y, pool, twins, settings, space, scratch, roots, nodes, in_bag)
    return roots, term[:used], threshold[:used], left[:used], nodes[3][:used], value[:used], in_bag


@kernel
def _grow(
    columns: Floats,
    ranked: Ranked,
    y: Ints,
    pool: Ints,
    twins: Ints,
    settings: tuple[int, int, int, int, int, bool],
    space: Space,
    scratch: tuple[Ints, Ints, Array, Bools, Ints, Array, Array],
    roots: Array,
    node_arrays: tuple[Array, Floats, Array, Array, Floats],
    in_bag: Bools,
) -> int:
    """Fill in the last three arguments, and return the number of nodes."""
    draws, mtry, node_size, seed, first_tree, with_thresholds = settings
    drawn, splits, row_of_rank, taken, candidates, merits, cuts = scratch
    term, threshold, left, counts, value = node_arrays
    for line in range(len(row_of_rank)):
        for row in range(len(y)):
            row_of_rank[line, ranked.ranks[line, row]] = row
    root = 0
    for tree in range(len(roots)):
        state = tree_state(seed, first_tree + tree)
        tree_counts = counts[root:]
        for _ in range(_ATTEMPTS):
            for row in range(len(y)):
                drawn[row], in_bag[tree, row] = 0, False
            for _ in range(draws):
                state, copy = draw_below(state, len(pool))
                drawn[np.uint64(twins[copy])] += 1
                in_bag[tree, np.uint64(pool[copy])] = True
            plant(y, drawn, space, tree_counts)
            if 0 < tree_counts[0, 1] < draws:
                break
        roots[tree] = root
        node, nodes = 0, 1
        while node < nodes:
            at = np.uint64(root + node)
            negatives, positives = counts[at, 0], counts[at, 1]
            term[at], threshold[at], left[at], value[at] = LEAF, 0.0, 0, positives > negatives
            if positives == negatives:
                state, value[at] = draw_below(state, 2)
            flawless = float(negatives * positives)  # the merit of a cut that parts the classes
            if flawless > 0 and negatives + positives > node_size:
                state = _draw_candidates(state, mtry, taken, candidates)
                four, searched = low_halves(load(candidates, 0), load(candidates, 0)), mtry
                by_four = mtry <= HALF and not has_few_values(ranked, four)
                if by_four:
                    best_cuts_of_four(ranked.ranks, four, space, tree_counts, node, merits, cuts)
                else:
                    searched = best_cuts(
                        ranked, candidates, space, tree_counts, node, 1, flawless, merits, cuts
                    )
                best = _first_highest(merits, min(mtry, searched))
                if merits[best] >= 0:
                    chosen, cut = np.uint64(candidates[best]), cuts[best]
                    divide(ranked.ranks[chosen], cut, space, tree_counts, node, nodes)
                    term[at], left[at] = chosen, root + nodes
                    split = splits[np.uint64(nodes >> 1)]
                    split[0] = at
                    if with_thresholds and by_four:
                        split[1] = row_of_rank[chosen, np.uint64(cut)]
                        split[2] = row_of_rank[chosen, np.uint64(cuts[best + HALF])]
                    elif with_thresholds:
                        split[1], split[2] = rows_beside(ranked.ranks[chosen], cut, space, nodes)
                    nodes += 2
            node += 1
        # Apart from the search, so that the waits for far-flung values overlap.
        for split in range(nodes >> 1 if with_thresholds else 0):
            at = np.uint64(splits[split, 0])
            below = columns[np.uint64(term[at]), np.uint64(splits[split, 1])]
            above = columns[np.uint64(term[at]), np.uint64(splits[split, 2])]
            # A value exactly at the midpoint goes left.
            threshold[at] = np.nextafter(below / 2 + above / 2, above)
        root += nodes
    return root


@kernel
def add_gini_decrease(term: Array, left: Array, counts: Array, sums: Floats) -> None:
    """Add each split's fall in Gini impurity, weighted by the node's copies, to its term."""
    for node in range(len(term)):
        if term[node] != LEAF:
            child = left[node]
            total = float(counts[node, 0] + counts[node, 1])
            copies = float(counts[child, 0] + counts[child, 1])
            excess = counts[child, 1] * total - counts[node, 1] * copies
            sums[term[node]] += 2 * excess * excess / (total * copies * (total - copies))
