"""Sending rows down fitted trees: scores, out-of-bag votes and permutation importance.

In a small tree, splits are visited once each, parents first, and each looks at all rows. That is
more comparisons than following each row's path, but they vectorise. In a large tree all rows go
down their paths together, a level at a time. Either way no branch depends on the values.
"""

import numpy as np

from panelist.arrays import Array, Bools, Floats, Ints
from panelist.kernels.runtime.jit import exact_part, kernel
from panelist.kernels.trees.entries import LEAF
from panelist.kernels.trees.forest import draw_below, tree_state

Nodes = tuple[Array, Array, Floats, Array, Floats]  # roots, term, threshold, left, value
_NONE = -1
_SMALL_TREE = 128  # nodes


@exact_part
def _pass_on(
    table: Floats, line: int, threshold: float, node: int, left: int, places: Ints, rows: int
) -> None:
    """Move the rows whose place is `node` to its children, by their values in `table[line]`."""
    for row in range(rows):
        step = left - node + (table[np.uint64(line), row] >= threshold)
        places[row] += step * (places[row] == node)


@exact_part
def follow_paths(nodes: Nodes, columns: Floats, places: Ints, moving: Ints, count: int) -> None:
    """Move the first `count` rows of `moving` from the splits they are at to their leaves."""
    _, term, threshold, left, _ = nodes
    while count:
        still = 0
        for index in range(count):
            row = np.uint64(moving[index])
            node = np.uint64(places[row])
            child = left[node] + (columns[np.uint64(term[node]), row] >= threshold[node])
            places[row], moving[np.uint64(still)] = child, row
            still += term[np.uint64(child)] != LEAF
        count = still


@kernel
def add_votes(nodes: Nodes, columns: Floats, barred: Bools, wanted: Ints, votes: Floats) -> None:
    """Add leaf values to each row's `votes`, counting `wanted` (rows,) down to 0 as trees vote.

    `barred` (trees, rows) says where a tree may not vote; if it is empty, all may.
    """
    roots, term, threshold, left, value = nodes
    rows = len(votes)
    places, moving = np.empty(rows, np.int64), np.empty(rows, np.int64)
    for tree in range(len(roots)):
        root, end = roots[tree], roots[tree + 1] if tree + 1 < len(roots) else len(term)
        for row in range(rows):
            places[row] = root
        if end - root <= _SMALL_TREE:
            for node in range(root, end):
                if term[node] != LEAF:
                    _pass_on(columns, term[node], threshold[node], node, left[node], places, rows)
        elif term[root] != LEAF:
            count = 0
            for row in range(rows):
                moving[np.uint64(count)] = row
                count += len(barred) == 0 or not barred[tree, row]
            follow_paths(nodes, columns, places, moving, count)
        for row in range(rows):
            may_vote = (wanted[row] > 0) & (len(barred) == 0 or not barred[tree, row])
            votes[row] += value[np.uint64(places[row])] * may_vote
            wanted[row] -= may_vote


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
    roots, term, threshold, left, value = nodes
    left_out, truth = np.empty(len(pool), np.int64), np.empty(len(pool), np.float64)
    leaves, places = np.empty(len(pool), np.int64), np.empty(len(pool), np.int64)
    # The values of the copies left out: a line for each term that the tree uses, and a spare.
    spare = min(len(columns), len(y))
    table = np.empty((spare + 1, len(pool)), np.float64)
    used, line_of_term = np.empty(spare, np.int32), np.empty(len(columns), np.int32)
    for unused in range(len(columns)):
        line_of_term[unused] = _NONE
    restart = np.empty(len(term), np.int64)

    for tree in range(len(roots)):
        root = roots[tree]
        end = roots[tree + 1] if tree + 1 < len(roots) else len(term)
        count = lines = 0
        for copy in range(len(pool)):
            left_out[np.uint64(count)] = pool[copy]
            count += not in_bag[tree, np.uint64(pool[copy])]
        if count == 0:
            continue
        for copy in range(count):
            leaves[copy], truth[copy] = root, y[np.uint64(left_out[copy])]
        for node in range(root, end):
            split = term[node]
            if split == LEAF:
                continue
            if line_of_term[split] == _NONE:
                line_of_term[split], used[lines] = lines, split
                for copy in range(count):
                    table[lines, copy] = columns[split, np.uint64(left_out[copy])]
                lines += 1
            _pass_on(table, line_of_term[split], threshold[node], node, left[node], leaves, count)
        correct = _count_correct(value, leaves, truth, count)

        state = tree_state(seed, first_tree + tree)
        for line in range(lines):
            for copy in range(count):
                state, other = draw_below(state, copy + 1)
                table[spare, copy] = table[spare, other]
                table[spare, other] = table[line, copy]
            # A copy starts again from the first split on the shuffled term that it met.
            restart[root] = root
            for node in range(root, end):
                if term[node] != LEAF:
                    met = restart[node] != node or term[node] == used[line]
                    for child in range(left[node], left[node] + 2):
                        restart[child] = restart[node] if met else child
            for copy in range(count):
                places[copy] = restart[np.uint64(leaves[copy])]
            for node in range(root, end):
                is_shuffled = term[node] == used[line]
                if is_shuffled or (term[node] != LEAF and restart[node] != node):
                    source = spare if is_shuffled else line_of_term[term[node]]
                    _pass_on(table, source, threshold[node], node, left[node], places, count)
            sums[used[line]] += (correct - _count_correct(value, places, truth, count)) / count
        for line in range(lines):
            line_of_term[used[line]] = _NONE


@exact_part
def _count_correct(value: Floats, leaves: Ints, truth: Floats, count: int) -> int:
    correct = 0
    for copy in range(count):
        correct += value[np.uint64(leaves[copy])] == truth[copy]
    return correct
