"""Random trees that split to lower the squared error of one response, or of several.

Several are the indicators of classes, on which that error is the Gini impurity.
"""

from typing import NamedTuple

import numpy as np

from panelist.arrays import Array, Floats, Ints
from panelist.kernels.runtime.jit import exact_part, kernel
from panelist.kernels.runtime.lanes import LANES, gather, load, spread, store, where
from panelist.kernels.trees.descent import follow_paths
from panelist.kernels.trees.forest import draw_below, tree_state
from panelist.kernels.trees.lane_sort import sort_lanes

_ROW_BITS = 15  # a key is a rank followed by a row, or by its class where there are classes
_ROW = 2**_ROW_BITS - 1
MOST_ROWS = 2**_ROW_BITS


class Trees(NamedTuple):
    """Nodes as `classifiers.trees.TreeRule` lays them out, with a mean for each response."""

    roots: Array
    term: Array
    threshold: Floats
    left: Array
    means: Floats  # (nodes, responses)


class Workshop(NamedTuple):
    tags: Array  # (rows,) int32: what follows the rank in each row's key
    drawn: Array  # (draws,) int32 rows; a node is a stretch of them
    spans: Ints  # (2 draws, 2) where each node's stretch starts and ends
    terms: Ints  # a permutation, whose start holds a node's candidates
    keys: Array  # ((2 draws + 8) lanes,) int32
    candidates: Ints  # (lanes,)
    squares: Floats  # (draws × lanes,)
    merits: Floats  # (lanes,)
    cuts: Array  # (lanes,) int32


@exact_part
def _search(ranks: Array, responses: Floats, means: Floats, shop: Workshop, rows: Array) -> None:
    """For each of the shop's candidates, the best cut's merit and the highest rank on its left."""
    keys, count, starts = shop.keys, len(rows), load(shop.candidates, 0) * ranks.shape[1]
    for place in range(count):
        row = np.uint64(rows[place])
        store(keys, place, gather(ranks, starts, row, row) << _ROW_BITS | shop.tags[row])
    sort_lanes(keys, count)
    zero, one, is_first = spread(0.0, shop.merits), spread(1.0, shop.merits), True
    for line in range(len(responses)):
        if len(responses) > 1 and means[line] == 0:  # the node lacks this class
            continue
        excess, mean = zero, means[line]
        for place in range(count - 1):
            tags = load(keys, place) & _ROW
            if len(responses) == 1:
                excess = excess + (gather(responses, tags, 0, 0) - mean)
            else:
                excess = excess + (where(tags != line, zero, one) - mean)
            before = zero if is_first else load(shop.squares, place)
            store(shop.squares, place, before + excess * excess)
        is_first = False
    best, cut = zero, spread(0, keys)
    for place in range(count - 1):
        rank = load(keys, place) >> _ROW_BITS
        merit = load(shop.squares, place) * (count / ((place + 1.0) * (count - place - 1.0)))
        merit = where(load(keys, place + 1) >> _ROW_BITS > rank, merit, zero)
        best, cut = where(merit > best, merit, best), where(merit > best, rank, cut)
    store(shop.merits, 0, best)
    store(shop.cuts, 0, cut)


@exact_part
def _average(responses: Floats, tags: Array, rows: Array, means: Floats) -> bool:
    """Set the means of these rows. Says whether they differ at all."""
    if len(responses) > 1:
        for line in range(len(means)):
            means[line] = 0.0
        for row in rows:
            means[np.uint64(tags[np.uint64(row)])] += 1.0
        for line in range(len(means)):
            means[line] /= len(rows)
        return bool(means[tags[rows[0]]] < 1)
    first, total, differ = responses[0, np.uint64(rows[0])], 0.0, False
    for row in rows:
        total += responses[0, np.uint64(row)]
        differ |= responses[0, np.uint64(row)] != first
    means[0] = total / len(rows)
    return differ


@exact_part
def _divide(values: Floats, ranks: Array, cut: int, rows: Array) -> tuple[int, float]:
    """Put the rows up to the rank `cut` first. Returns their number, and a threshold after them."""
    count, below, above = 0, -np.inf, np.inf
    for place in range(len(rows)):
        row = rows[place]
        is_left, value = ranks[np.uint64(row)] <= cut, values[np.uint64(row)]
        below = max(below, value if is_left else -np.inf)
        above = min(above, np.inf if is_left else value)
        rows[place], rows[np.uint64(count)] = rows[np.uint64(count)], row
        count += is_left
    # A value exactly at the midpoint goes left.
    return count, np.nextafter(below / 2 + above / 2, above)


@kernel
def grow_mean_trees(
    columns: Floats,
    ranks: Array,
    responses: Floats,
    pool: Ints,
    mtry: int,
    node_size: int,
    seed: int,
    first_tree: int,
    shop: Workshop,
    trees: Trees,
    importance: Floats,
) -> int:
    """Fill `trees`, each from a bootstrap of `pool`, and add each split's merit to its term.

    Returns the number of nodes.
    """
    root, terms = 0, shop.terms
    for tree in range(len(trees.roots)):
        state = tree_state(seed, first_tree + tree)
        for place in range(len(shop.drawn)):
            state, copy = draw_below(state, len(pool))
            shop.drawn[place] = pool[copy]
        trees.roots[tree], shop.spans[0, 0], shop.spans[0, 1] = root, 0, len(shop.drawn)
        node, nodes = 0, 1
        while node < nodes:
            at, start, stop = root + node, shop.spans[node, 0], shop.spans[node, 1]
            node += 1
            rows, means = shop.drawn[start:stop], trees.means[at]
            trees.term[at], trees.threshold[at], trees.left[at] = -1, 0.0, 0
            if not _average(responses, shop.tags, rows, means) or len(rows) <= node_size:
                continue
            for place in range(mtry):
                state, ahead = draw_below(state, len(terms) - place)
                other = place + np.int64(ahead)
                terms[place], terms[other] = terms[other], terms[place]
            best, term, cut = 0.0, -1, 0
            for first in range(0, mtry, LANES):
                for lane in range(LANES):
                    shop.candidates[lane] = terms[np.uint64(min(first + lane, mtry - 1))]
                _search(ranks, responses, means, shop, rows)
                for lane in range(LANES):
                    if shop.merits[lane] > best:
                        best, term, cut = shop.merits[lane], shop.candidates[lane], shop.cuts[lane]
            if term < 0:
                continue
            count, trees.threshold[at] = _divide(columns[term], ranks[term], cut, rows)
            trees.term[at], trees.left[at] = term, root + nodes
            shop.spans[nodes, 0], shop.spans[nodes, 1] = start, start + count
            shop.spans[nodes + 1, 0], shop.spans[nodes + 1, 1] = start + count, stop
            importance[term] += best
            nodes += 2
        root += nodes
    return root


@kernel
def add_leaf_means(trees: Trees, columns: Floats, sums: Floats) -> None:
    """Add to `sums` (rows, responses) the means of each row's leaf in every tree."""
    rows, lines = sums.shape
    places, moving = np.empty(rows, np.int64), np.empty(rows, np.int64)
    for root in trees.roots:
        for row in range(rows):
            places[row], moving[row] = root, row
        follow_paths(trees, columns, places, moving, rows * (trees.term[root] >= 0))
        for row in range(rows):
            for line in range(lines):
                sums[row, line] += trees.means[np.uint64(places[row]), line]
