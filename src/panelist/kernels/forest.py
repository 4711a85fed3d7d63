"""Growing the trees of a random forest. `classifiers.trees.TreeRule` describes the node arrays."""

import numpy as np

from panelist.arrays import Array, Bools, Floats, Ints
from panelist.kernels.cuts import LEAF, best_cuts, divide, fill_entries, midpoint, search_space
from panelist.kernels.jit import kernel
from panelist.kernels.lanes import LANES
from panelist.kernels.parts import exact_part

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
    entries = space[0]
    spans = np.empty((2 * rows, 2), np.int32)
    drawn = np.empty(rows, np.int64)
    taken = np.zeros(terms, np.bool_)
    width = (mtry + LANES - 1) // LANES * LANES
    candidates = np.zeros(width, np.int64)
    merits, cuts = np.empty(width, np.float32), np.empty(width, np.int32)

    nodes = 0
    for tree in range(trees):
        state = tree_state(seed, first_tree + tree)
        for _ in range(_ATTEMPTS):
            for row in range(rows):
                drawn[row] = 0
            for _ in range(draws):
                state, copy = draw_below(state, len(pool))
                drawn[np.uint64(pool[copy])] += 1
            count, positives = fill_entries(y, drawn, entries)
            if 0 < positives < draws:
                break
        for row in range(rows):
            in_bag[tree, row] = drawn[row] > 0
        root = node = roots[tree] = nodes
        spans[0, 0], spans[0, 1] = 0, count
        counts[root, 0], counts[root, 1] = draws - positives, positives
        nodes += 1
        while node < nodes:
            negatives, positives = np.int64(counts[node, 0]), np.int64(counts[node, 1])
            total = negatives + positives
            term[node], threshold[node], left[node] = LEAF, 0.0, 0
            value[node] = positives > negatives
            if positives == negatives:
                state, coin = draw_below(state, 2)
                value[node] = coin
            if negatives * positives > 0 and total > node_size:
                start, stop = np.int64(spans[node - root, 0]), np.int64(spans[node - root, 1])
                state = _draw_candidates(state, mtry, taken, candidates)
                flawless = float(negatives * positives)  # the merit of a cut that parts the classes
                searched = best_cuts(
                    ranks,
                    candidates,
                    space,
                    start,
                    stop,
                    total,
                    positives,
                    1,
                    flawless,
                    merits,
                    cuts,
                )
                best, best_merit = 0, merits[0]
                for place in range(1, min(mtry, searched)):
                    best = place if merits[place] > best_merit else best
                    best_merit = max(best_merit, merits[place])
                if best_merit >= 0:
                    chosen = candidates[best]
                    middle, copies, positive_copies = divide(
                        ranks, chosen, cuts[best], entries, start, stop
                    )
                    term[node], left[node] = chosen, nodes
                    if with_thresholds:
                        _, above, mean = midpoint(columns, chosen, entries, start, middle, stop)
                        # A value exactly at the midpoint goes left.
                        threshold[node] = np.nextafter(mean, above)
                    spans[nodes - root, 0], spans[nodes - root, 1] = start, middle
                    spans[nodes - root + 1, 0], spans[nodes - root + 1, 1] = middle, stop
                    counts[nodes, 0], counts[nodes, 1] = copies - positive_copies, positive_copies
                    counts[nodes + 1, 0] = negatives - counts[nodes, 0]
                    counts[nodes + 1, 1] = positives - positive_copies
                    nodes += 2
            node += 1
    return (
        roots,
        term[:nodes],
        threshold[:nodes],
        left[:nodes],
        counts[:nodes],
        value[:nodes],
        in_bag,
    )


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
