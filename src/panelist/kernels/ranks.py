"""Values replaced by their ranks, which is all that the search for a split needs."""

import numpy as np

from panelist.arrays import Array, Floats, Ints
from panelist.kernels.jit import kernel

_VALUES_AT_ONCE = 2**18


def dense_ranks(columns: Floats) -> Array:
    """For each value of `columns` (terms, rows), how many distinct smaller ones its term has."""
    terms, rows = columns.shape
    ranks = np.empty((terms, rows), np.uint16 if rows <= 2**16 else np.uint32)
    step = 1 + _VALUES_AT_ONCE // rows
    for start in range(0, terms, step):
        part = slice(start, start + step)
        _rank_in_order(columns[part], np.argsort(columns[part], axis=1), ranks[part])
    return ranks


@kernel
def _rank_in_order(columns: Floats, order: Ints, ranks: Array) -> None:
    for term in range(len(columns)):
        rank = 0
        previous = columns[term, order[term, 0]]
        for place in range(order.shape[1]):
            row = order[term, place]
            rank += columns[term, row] != previous
            previous = columns[term, row]
            ranks[term, row] = rank
