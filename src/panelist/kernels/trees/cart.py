"""One classification tree, grown and pruned by the rules of R's rpart."""

import numpy as np

from panelist.arrays import Array, Floats, Ints
from panelist.kernels.runtime.jit import exact_part, kernel
from panelist.kernels.runtime.lanes import LANES
from panelist.kernels.stats.ranks import Ranked
from panelist.kernels.trees.cuts import best_cuts
from panelist.kernels.trees.entries import LEAF, Space, divide, plant, rows_beside

# What pruning tracks for a node, in misclassified copies.
_OWN_ERRORS = 0  # as a leaf
_BRANCH_ERRORS = 1  # of the leaves below it that would be the last to be pruned
_SPLITS = 2  # that lead to those leaves
_WORTH = 3  # errors saved a split; until the branch is finished, a ceiling on that


@kernel
def grow_cart(
    columns: Floats,
    ranked: Ranked,
    space: Space,
    y: Ints,
    weights: Ints,
    min_split: int,
    min_leaf: int,
    cp: float,
    max_depth: int,
    credited: int,
) -> tuple[Array, Floats, Array, Array, Floats]:
    """The term, threshold, left and counts of a `TreeRule`, and each term's importance.

    At each split of the pruned tree, the `credited` best terms earn their own improvement.
    """
    terms, rows = columns.shape
    width = (terms + LANES - 1) // LANES * LANES
    candidates = np.empty(width, np.int64)
    for place in range(width):
        candidates[place] = min(place, terms - 1)
    merits, cuts = np.empty(width, np.float64), np.empty(width, np.int32)

    term, left = np.empty(2 * rows, np.int32), np.empty(2 * rows, np.int32)
    threshold, counts = np.empty(2 * rows, np.float64), np.empty((2 * rows, 2), np.int32)
    parent = np.empty(2 * rows, np.int64)
    first_child, worklist = np.empty(2 * rows, np.int64), np.empty((2 * rows, 4), np.float64)
    leaders = np.empty((2 * rows, credited), np.int32)
    leading_merits = np.empty((2 * rows, credited), np.float64)

    plant(y, weights, space, counts)
    worklist[0, _WORTH] = min(counts[0, 0], counts[0, 1])
    price = cp * worklist[0, _WORTH]
    node, nodes, depth = 0, 1, 0
    while True:
        negatives, positives = counts[node, 0], counts[node, 1]
        total = negatives + positives
        worklist[node, _OWN_ERRORS] = min(negatives, positives)
        ceiling = min(worklist[node, _OWN_ERRORS], worklist[node, _WORTH])
        chosen = LEAF
        if total >= max(min_split, 2 * min_leaf) and ceiling > price and depth < max_depth:
            best_cuts(ranked, candidates, space, counts, node, min_leaf, np.inf, merits, cuts)
            _find_leaders(merits, terms, leaders[node], leading_merits[node])
            chosen = leaders[node, 0]
        if chosen != LEAF:
            divide(ranked.ranks[chosen], cuts[chosen], space, counts, node, nodes)
            low, high = rows_beside(ranked.ranks[chosen], cuts[chosen], space, nodes)
            below, above = columns[chosen, low], columns[chosen, high]
            mean = below / 2 + above / 2
            term[node], threshold[node], left[node] = chosen, mean if mean > below else above, nodes
            parent[nodes] = parent[nodes + 1] = node
            # The more negative child goes first; its branch sets the ceiling of the other.
            first_child[node] = nodes + (
                counts[nodes, 1] * negatives > positives * counts[nodes, 0]
            )
            node, nodes, depth = first_child[node], nodes + 2, depth + 1
            worklist[node, _WORTH] = ceiling - price
            continue
        # A leaf: finish every branch that it completes, then turn to the next open sibling.
        is_leaf = True
        while True:
            if is_leaf:
                term[node], threshold[node], left[node] = LEAF, 0.0, 0
                worklist[node, _BRANCH_ERRORS] = worklist[node, _OWN_ERRORS]
                worklist[node, _SPLITS], worklist[node, _WORTH] = 0, price
            if node == 0 or node == first_child[parent[node]]:
                break
            node, depth = parent[node], depth - 1
            _weigh_branch(worklist, node, left[node])
            is_leaf = worklist[node, _WORTH] <= price
            if is_leaf:
                nodes = left[node]
        if node == 0:
            break
        sibling = 2 * left[parent[node]] + 1 - node
        worklist[sibling, _WORTH] = _ceiling_after(worklist, parent[node], node) - price
        node = sibling

    importance = np.empty(terms, np.float64)
    for place in range(terms):
        importance[place] = 0.0
    for node in range(nodes):
        for place in range(credited):
            if term[node] != LEAF and leaders[node, place] != LEAF:
                total = counts[node, 0] + counts[node, 1]
                importance[leaders[node, place]] += 2 * leading_merits[node, place] / total
    return term[:nodes], threshold[:nodes], left[:nodes], counts[:nodes], importance


@exact_part
def _find_leaders(merits: Floats, terms: int, leaders: Array, leading_merits: Floats) -> None:
    """The terms of highest positive merit, best first, then LEAF; ties go to the lowest index."""
    for place in range(len(leaders)):
        leaders[place], leading_merits[place] = LEAF, 0.0
    last = len(leaders) - 1
    for term in range(terms):
        if merits[term] > leading_merits[last]:
            place = last
            while place > 0 and merits[term] > leading_merits[place - 1]:
                leaders[place] = leaders[place - 1]
                leading_merits[place] = leading_merits[place - 1]
                place -= 1
            leaders[place], leading_merits[place] = term, merits[term]


@exact_part
def _ceiling_after(worklist: Floats, node: int, child: int) -> float:
    """The most that a node's splits could be worth, were its other child to make no error."""
    errors = worklist[node, _OWN_ERRORS]
    with_branch = (errors - worklist[child, _BRANCH_ERRORS]) / (worklist[child, _SPLITS] + 1)
    return min(max(with_branch, errors - worklist[child, _OWN_ERRORS]), worklist[node, _WORTH])


@exact_part
def _weigh_branch(worklist: Floats, node: int, left: int) -> None:
    """Set a finished branch's worth. A child worth less goes first, so it counts as a leaf."""
    errors = worklist[left, _BRANCH_ERRORS] + worklist[left + 1, _BRANCH_ERRORS]
    splits = worklist[left, _SPLITS] + worklist[left + 1, _SPLITS] + 1
    weaker = left + (worklist[left + 1, _WORTH] < worklist[left, _WORTH])
    for child in (weaker, 2 * left + 1 - weaker):
        if (worklist[node, _OWN_ERRORS] - errors) / splits > worklist[child, _WORTH]:
            errors += worklist[child, _OWN_ERRORS] - worklist[child, _BRANCH_ERRORS]
            splits -= worklist[child, _SPLITS]
    worklist[node, _BRANCH_ERRORS], worklist[node, _SPLITS] = errors, splits
    worklist[node, _WORTH] = (worklist[node, _OWN_ERRORS] - errors) / splits
