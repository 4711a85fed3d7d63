"""Sending rows down fitted trees: scores, out-of-bag votes and permutation importance."""

import numpy as np

from panelist.arrays import Array, Bools, Floats, Ints
from panelist.kernels.cuts import LEAF
from panelist.kernels.forest import draw_below, tree_state
from panelist.kernels.jit import kernel

Nodes = tuple[Array, Array, Floats, Array, Floats]  # roots, term, threshold, left, value
# The columns of a table of walks, in uint32. The last is scratch space.
_ROW, _DONOR, _NODE, _MOVING = range(4)


@kernel
def _descend(
    nodes: Nodes, tree: int, columns: Floats, swapped: int, walks: Array, count: int
) -> None:
    """Take the first `count` walks to their leaves; the term `swapped` is read from the donor.

    All walks take one step before any takes the next, so no branch depends on the values.
    """
    roots, term, threshold, left, _ = nodes
    for walk in range(count):
        walks[walk, _NODE], walks[walk, _MOVING] = roots[tree], walk
    count *= term[roots[tree]] != LEAF
    while count:
        remaining = 0
        for place in range(count):
            moving = walks[place, _MOVING]
            node = walks[moving, _NODE]
            row = walks[moving, np.uint64(term[node] == swapped)]
            child = np.uint32(left[node] + (columns[np.uint32(term[node]), row] >= threshold[node]))
            walks[moving, _NODE] = child
            walks[np.uint64(remaining), _MOVING] = moving
            remaining += term[child] != LEAF
        count = remaining


@kernel
def add_votes(nodes: Nodes, columns: Floats, barred: Bools, wanted: Ints, votes: Floats) -> None:
    """Add leaf values to each row's `votes`, counting `wanted` (rows,) down to 0 as trees vote.

    `barred` (trees, rows) says where a tree may not vote; if it is empty, all may.
    """
    roots, value = nodes[0], nodes[4]
    walks = np.empty((len(votes), 4), np.uint32)
    for tree in range(len(roots)):
        count = 0
        for row in range(len(votes)):
            walks[np.uint64(count), _ROW] = row
            count += (wanted[row] > 0) & (len(barred) == 0 or not barred[tree, row])
        _descend(nodes, tree, columns, np.int64(LEAF), walks, count)
        for walk in range(count):
            votes[walks[walk, _ROW]] += value[walks[walk, _NODE]]
            wanted[walks[walk, _ROW]] -= 1


@kernel
def add_permutation_losses(
    nodes: Nodes,
    columns: Floats,
    y: Ints,
    pool: Ints,
    in_bag: Bools,
    seed: int,
    first_tree: int,
    sums: Floats,
) -> None:
    """Add to each term what every tree loses in out-of-bag accuracy when the term is shuffled.

    `pool` lists a row once for each copy.
    """
    roots, term, _, left, value = nodes
    walks, shuffled = np.empty((len(pool), 4), np.uint32), np.empty((len(pool), 4), np.uint32)
    donors = np.empty(len(pool), np.int64)
    # A bit for each term above a node: only walks that met a term need repeating when it is
    # shuffled. Terms that share a bit merely repeat more.
    met = np.empty(len(term), np.int64)
    last_tree = np.empty(len(columns), np.int32)
    for unused in range(len(columns)):
        last_tree[unused] = -1
    for tree in range(len(roots)):
        state = tree_state(seed, first_tree + tree)
        count = 0
        for copy in range(len(pool)):
            walks[np.uint64(count), _ROW] = donors[np.uint64(count)] = pool[copy]
            count += not in_bag[tree, np.uint64(pool[copy])]
        _descend(nodes, tree, columns, np.int64(LEAF), walks, count)
        end = roots[tree + 1] if tree + 1 < len(roots) else len(term)
        met[roots[tree]] = 0
        for node in range(roots[tree], end):
            if term[node] != LEAF:
                met[left[node]] = met[left[node] + 1] = met[node] | 1 << (term[node] & 63)
        for node in range(roots[tree], end):
            swapped = np.int64(term[node])
            if swapped == LEAF or last_tree[swapped] == tree or count == 0:
                continue
            last_tree[swapped] = tree
            repeated = 0
            for walk in range(count):
                shuffled[np.uint64(repeated), _ROW] = walks[walk, _ROW]
                shuffled[np.uint64(repeated), _NODE] = walks[walk, _NODE]
                repeated += met[walks[walk, _NODE]] >> (swapped & 63) & 1
            loss = 0
            for walk in range(repeated):
                loss += value[shuffled[walk, _NODE]] == y[shuffled[walk, _ROW]]
                state, offset = draw_below(state, count - walk)
                pick = np.uint64(walk) + offset
                shuffled[walk, _DONOR] = donors[pick]
                donors[walk], donors[pick] = donors[pick], donors[walk]
            _descend(nodes, tree, columns, swapped, shuffled, repeated)
            for walk in range(repeated):
                loss -= value[shuffled[walk, _NODE]] == y[shuffled[walk, _ROW]]
            sums[swapped] += loss / count
