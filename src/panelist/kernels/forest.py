"""Growing the trees of a random forest. `classifiers.trees.TreeRule` describes the node arrays."""

import numpy as np

from panelist.arrays import Array, Bools, Floats, Ints
from panelist.kernels.cuts import LEAF, best_cuts, divide, midpoint, plant, search_space
from panelist.kernels.jit import exact_part, kernel
from panelist.kernels.lanes import LANES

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
    return state


@exact_part
def _first_highest(merits: Array, count: int) -> int:
    best, highest = 0, merits[0]
    for place in range(1, count):
        best = place if merits[place] > highest else best
        highest = max(highest, merits[place])
    return best


@kernel
def grow_trees(
    columns: Floats,
    ranks: Array,
    y: Ints,
    pool: Ints,
    draws: int,
    mtry: int,
    node_size: int,
    seed: int,
    first_tree: int,
    trees: int,
    with_thresholds: bool,
) -> tuple[Array, Array, Floats, Array, Array, Floats, Bools]:
    """Grow trees, each on `draws` draws from `pool`, which lists a row once for each copy.

    Returns the fields of a `TreeRule`, as views of larger arrays, and which rows each tree drew.
    """
    terms, rows = ranks.shape
    capacity = trees * 2 * min(rows, draws)
    roots = np.empty(trees, np.int32)
    # One block, because the allocator keeps that for the next call but hands several back.
    block = np.empty(4 * capacity, np.float64)
    threshold, value = block[:capacity], block[capacity : 2 * capacity]
    whole_numbers = block[2 * capacity :].view(np.int32)
    term, left = whole_numbers[:capacity], whole_numbers[capacity : 2 * capacity]
    counts = whole_numbers[2 * capacity :].reshape(capacity, 2)
    in_bag = np.empty((trees, rows), np.bool_)

    space = search_space(rows, draws)
    drawn = np.empty(rows, np.int64)
    taken = np.zeros(terms, np.bool_)
    width = (mtry + LANES - 1) // LANES * LANES
    candidates = np.zeros(width, np.int64)
    merits, cuts = np.empty(width, np.float32), np.empty(width, np.int32)

    root = 0
    for tree in range(trees):
        state = tree_state(seed, first_tree + tree)
        tree_counts = counts[root:]
        for _ in range(_ATTEMPTS):
            for row in range(rows):
                drawn[row] = 0
            for _ in range(draws):
                state, copy = draw_below(state, len(pool))
                drawn[np.uint64(pool[copy])] += 1
            plant(y, drawn, space, tree_counts)
            if 0 < tree_counts[0, 1] < draws:
                break
        for row in range(rows):
            in_bag[tree, row] = drawn[row] > 0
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
                searched = best_cuts(
                    ranks, candidates, space, tree_counts, node, 1, flawless, merits, cuts
                )
                best = _first_highest(merits, min(mtry, searched))
                if merits[best] >= 0:
                    divide(ranks, candidates[best], cuts[best], space, tree_counts, node, nodes)
                    term[at], left[at] = candidates[best], root + nodes
                    if with_thresholds:
                        _, above, mean = midpoint(columns, candidates[best], space, nodes)
                        # A value exactly at the midpoint goes left.
                        threshold[at] = np.nextafter(mean, above)
                    nodes += 2
            node += 1
        root += nodes
    return roots, term[:root], threshold[:root], left[:root], counts[:root], value[:root], in_bag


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
