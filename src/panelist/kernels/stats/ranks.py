"""Values replaced by their ranks, which is all that the search for a split needs."""

from typing import NamedTuple

import numpy as np

from panelist.arrays import Array, Bools, Floats, Ints
from panelist.kernels.runtime.jit import kernel

_VALUES_AT_ONCE = 2**18
_MOST_PLANES = 3
WORD = 32  # rows in each number of a plane


class Ranked(NamedTuple):
    """Ranks laid out for the search for splits."""

    ranks: Array  # (terms, rows)
    top_rank: Array  # (terms,)
    # (k, terms, words). For the terms whose ranks end at k or before, a plane has a bit for each
    # row: whether its rank is above the plane's number.
    planes: Array

    @classmethod
    def of(cls, ranks: Array) -> "Ranked":
        terms, rows = ranks.shape
        top_rank = ranks.max(axis=1)
        count = int(top_rank.max(initial=0, where=top_rank <= _MOST_PLANES))
        planes = np.zeros((count, terms, -(-rows // WORD) * WORD // 8), np.uint8)
        for rank, plane in enumerate(planes):
            plane[:, : -(-rows // 8)] = np.packbits(ranks > rank, axis=1, bitorder="little")
        return cls(ranks, top_rank, planes.view("<u4"))

    @property
    def nbytes(self) -> int:
        return self.ranks.nbytes + self.planes.nbytes


def dense_ranks(columns: Floats) -> Array:
    """For each value of `columns` (terms, rows), how many distinct smaller ones its term has."""
    terms, rows = columns.shape
    ranks = np.empty((terms, rows), np.uint16 if rows <= 2**16 else np.uint32)
    is_done = np.zeros(terms, np.bool_)
    _rank_few_values(columns, ranks, is_done)
    others, step = np.flatnonzero(~is_done), 1 + _VALUES_AT_ONCE // rows
    for start in range(0, len(others), step):
        part = others[start : start + step]
        _rank_in_order(columns, part, np.argsort(columns[part], axis=1), ranks)
    return ranks


@kernel
def fingerprints(ranks: Array, marks: Array) -> None:
    """Mix each row's ranks into its 64-bit mark. Rows that differ all but surely end apart."""
    for term in range(len(ranks)):
        for row in range(len(marks)):
            mark = (marks[row] + ranks[term, row]) * np.uint64(0x9E3779B97F4A7C15)
            marks[row] = mark ^ mark >> np.uint64(32)


@kernel
def _rank_few_values(columns: Floats, ranks: Array, is_done: Bools) -> None:
    """Rank the terms that have up to four values, which needs no sorting."""
    for term in range(len(columns)):
        a = b = c = d = np.inf
        is_done[term] = True
        for row in range(columns.shape[1]):
            value = columns[term, row]
            if (value == a) + (value == b) + (value == c) + (value == d) == 0:
                if d != np.inf:
                    is_done[term] = False
                    break
                a, b, c, d = value, a, b, c
        for row in range(columns.shape[1] if is_done[term] else 0):
            value = columns[term, row]
            ranks[term, row] = (value > a) + (value > b) + (value > c) + (value > d)


@kernel
def _rank_in_order(columns: Floats, terms: Ints, order: Ints, ranks: Array) -> None:
    for index in range(len(terms)):
        term, rank = terms[index], 0
        previous = columns[term, order[index, 0]]
        for place in range(order.shape[1]):
            row = order[index, place]
            rank += columns[term, row] != previous
            previous = columns[term, row]
            ranks[term, row] = rank
