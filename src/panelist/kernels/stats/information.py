"""Cutting numeric terms into states, and the entropies of states. Entropies are in bits.

`rows` lists the rows of positive weight, and `weights` and `y` are for those rows alone.
`n_log_n[n]` is n × log₂ n, for n up to the sum of the weights.
"""

import numpy as np

from panelist.arrays import Array, Floats, Ints
from panelist.kernels.runtime.jit import kernel

# Entropies closer than this are equal but for rounding.
TIE = 1e-12


@kernel
def joint_entropies(
    states: Array,
    which: Ints,
    levels: int,
    other: Array,
    by_other: Ints,
    weights: Ints,
    n_log_n: Floats,
) -> Floats:
    """The joint entropy of `other` and each listed line of `states`.

    States are below `levels`, and `by_other` sorts `other`.
    """
    rows, total = len(weights), len(n_log_n) - 1
    entropies, counts = np.empty(len(which)), np.zeros(levels, np.int64)
    for place, line in enumerate(which):
        gathered, highest = 0.0, 0
        for at in range(rows):
            row = by_other[at]
            state = states[line, row]
            counts[state] += weights[row]
            highest = max(highest, state)
            if at + 1 == rows or other[by_other[at + 1]] != other[row]:
                for seen in range(highest + 1):
                    gathered += n_log_n[counts[seen]]
                    counts[seen] = 0
        entropies[place] = (n_log_n[total] - gathered) / total
    return entropies


@kernel
def spread_states(
    columns: Floats, terms: Ints, rows: Ints, weights: Ints, width: float, levels: int
) -> Array:
    """Three states cut at the mean ± `width` SDs; a term with up to `levels` values keeps them."""
    states, seen = np.empty((len(terms), len(rows)), np.uint16), np.empty(levels + 1)
    for line, term in enumerate(terms):
        distinct = 0
        for at, row in enumerate(rows):
            state, seen[distinct] = 0, columns[term, row]
            while seen[state] != columns[term, row]:
                state += 1
            states[line, at], distinct = state, max(distinct, state + 1)
            if distinct > levels:
                break
        if distinct <= levels:
            continue
        total, mean, squares = 0, 0.0, 0.0
        for at, row in enumerate(rows):
            total, mean = total + weights[at], mean + weights[at] * columns[term, row]
        mean /= total
        for at, row in enumerate(rows):
            squares += weights[at] * (columns[term, row] - mean) ** 2
        # The margin keeps a value that lies on a cut in the middle state, whatever its units.
        reach = (width + 1e-10) * np.sqrt(squares / (total - 1))
        for at, row in enumerate(rows):
            offset = columns[term, row] - mean
            states[line, at] = 1 + (offset > reach) - (offset < -reach)
    return states


@kernel
def class_states(
    ranks: Array, terms: Ints, rows: Ints, weights: Ints, y: Ints, n_log_n: Floats
) -> Array:
    """States by Fayyad and Irani's rule: cut recursively while a cut pays for its description."""
    size = ranks.shape[1]
    states, state_of_rank = np.empty((len(terms), len(rows)), np.uint16), np.empty(size, np.int64)
    at_rank, below = np.zeros((size, 2), np.int64), np.zeros((size + 1, 2), np.int64)
    rank_of_value, stops = np.empty(size, np.int64), np.empty(size, np.int64)
    for line, term in enumerate(terms):
        for at, row in enumerate(rows):
            at_rank[ranks[term, row], y[at]] += weights[at]
        values = 0
        for rank in range(size):
            rank_of_value[values] = rank
            below[values + 1, 0] = below[values, 0] + at_rank[rank, 0]
            below[values + 1, 1] = below[values, 1] + at_rank[rank, 1]
            values += at_rank[rank, 0] + at_rank[rank, 1] > 0
            at_rank[rank, 0] = at_rank[rank, 1] = 0
        start, state, depth, stops[0] = 0, 0, 0, values
        while depth >= 0:
            cut = _accepted_cut(below, start, stops[depth], n_log_n)
            if cut:
                depth += 1
                stops[depth] = cut
            else:
                for value in range(start, stops[depth]):
                    state_of_rank[rank_of_value[value]] = state
                start, state, depth = stops[depth], state + 1, depth - 1
        for at, row in enumerate(rows):
            states[line, at] = state_of_rank[ranks[term, row]]
    return states


@kernel
def _span(below: Ints, start: int, stop: int, n_log_n: Floats) -> tuple[int, int, float]:
    """The rows, the classes, and rows × class entropy, of a span of distinct values."""
    negative, positive = below[stop, 0] - below[start, 0], below[stop, 1] - below[start, 1]
    bits = n_log_n[negative + positive] - n_log_n[negative] - n_log_n[positive]
    return negative + positive, (negative > 0) + (positive > 0), bits


@kernel
def _accepted_cut(below: Ints, start: int, stop: int, n_log_n: Floats) -> int:
    """The first value above the best cut of a span, or 0 if that cut does not pay."""
    rows, classes, whole = _span(below, start, stop, n_log_n)
    best, least = 0, whole
    for cut in range(start + 1, stop):
        bits = _span(below, start, cut, n_log_n)[2] + _span(below, cut, stop, n_log_n)[2]
        if bits < least - TIE * rows:
            best, least = cut, bits
    if not best:
        return best
    cost = np.log2((stop - start - 1) * (3.0**classes - 2)) - classes * whole / rows
    for low, high in ((start, best), (best, stop)):
        rows, classes, bits = _span(below, low, high, n_log_n)
        cost += classes * bits / rows
    return best if whole - least > cost else 0
