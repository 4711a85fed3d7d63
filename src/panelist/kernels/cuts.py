"""The best Gini cut of a tree's node, for eight terms at a time. CART and the forest share it.

A node is a stretch of *entries*. An entry packs a row, its copies and its positive copies into
32 bits; a row with more than 15 copies takes several entries. A *key* is an entry with the row's
rank in place of the row, so sorting the keys brings the counts along.
"""

from typing import Any

import numpy as np

from panelist.arrays import Array, Floats, Ints
from panelist.kernels.jit import inline_kernel, kernel
from panelist.kernels.lane_sort import sort_lanes
from panelist.kernels.lanes import LANES, any_lane, as_floats, gather, load, spread, store, where

LEAF = -1  # in place of a node's term
_COUNT_BITS = 4
_MOST_COPIES = 2**_COUNT_BITS - 1
_ROW_SHIFT = 2 * _COUNT_BITS
_COUNTS = 2**_ROW_SHIFT - 1
MOST_ROWS = 2 ** (31 - _ROW_SHIFT) - 1


@inline_kernel
def entry_space(rows: int, copies: int) -> tuple[Array, Array]:
    """Room for the entries and the keys of so many rows with so many copies in all."""
    most = rows + copies // _MOST_COPIES + 1
    return np.empty(most, np.uint32), np.empty((2 * most + 8) * LANES, np.int32)


@kernel
def fill_entries(y: Ints, weights: Ints, entries: Array) -> tuple[int, int]:
    """Write the entries of the weighted rows. Returns their number and the positive copies."""
    count = positives = 0
    for row in range(len(y)):
        copies = weights[row]
        positives += copies * y[row]
        one_copy = (1 << _COUNT_BITS) + y[row]
        while copies > _MOST_COPIES:
            entries[count] = (row << _ROW_SHIFT) + _MOST_COPIES * one_copy
            count += 1
            copies -= _MOST_COPIES
        entries[np.uint64(count)] = (row << _ROW_SHIFT) + copies * one_copy
        count += copies > 0
    return count, positives


@kernel
def best_cuts(
    ranks: Array,
    candidates: Ints,
    entries: Array,
    start: int,
    stop: int,
    total: int,
    positives: int,
    min_leaf: int,
    keys: Array,
    merits: Array,
    cuts: Array,
) -> None:
    """For each candidate term, the highest rank on the left of its best cut, and that cut's merit.

    `candidates`, `merits` and `cuts` have a length that is a multiple of eight. The merit is
    total/2 times the fall in weighted Gini impurity, in the precision of `merits`, or -1 if no
    cut leaves `min_leaf` copies on each side. Of equally good cuts the lowest wins.
    """
    count = stop - start
    zero = spread(0, keys)
    node = spread(total, merits), spread(positives, merits), min_leaf * (total - min_leaf)
    for batch in range(len(candidates) // LANES):
        starts = load(candidates, batch) * ranks.shape[1]
        all_bits = zero
        for place in range(count):
            entry = np.int64(entries[np.uint64(start + place)])
            key = gather(ranks, starts, entry >> _ROW_SHIFT) << _ROW_SHIFT | entry & _COUNTS
            store(keys, place, key)
            all_bits = all_bits | key
        best, best_key = spread(-1, merits), zero
        if any_lane(all_bits >> _ROW_SHIFT > 3):
            sort_lanes(keys, count)
            left = left_positives = zero
            for place in range(count - 1):
                key = load(keys, place)
                left = left + (key >> _COUNT_BITS & _MOST_COPIES)
                left_positives = left_positives + (key & _MOST_COPIES)
                merit, allowed = _merit(left, left_positives, node, merits)
                merit = where(
                    allowed & (load(keys, place + 1) > key | _COUNTS), merit, spread(-1, merits)
                )
                best_key = where(merit > best, key, best_key)
                best = where(merit > best, merit, best)
        else:
            # Indicators and genotypes have so few cuts that counting beats sorting.
            for rank in range(3 if any_lane(all_bits >> _ROW_SHIFT > 1) else 1):
                highest = spread(rank << _ROW_SHIFT | _COUNTS, keys)
                left = left_positives = zero
                for place in range(count):
                    key = load(keys, place)
                    key = where(key > highest, zero, key)
                    left = left + (key >> _COUNT_BITS & _MOST_COPIES)
                    left_positives = left_positives + (key & _MOST_COPIES)
                merit, allowed = _merit(left, left_positives, node, merits)
                best_key = where(allowed & (merit > best), highest, best_key)
                best = where(allowed & (merit > best), merit, best)
        store(merits, batch, best)
        store(cuts, batch, best_key >> _ROW_SHIFT)


@inline_kernel
def _merit(left_copies: Any, left_positives: Any, node: Any, merits: Array) -> tuple[Any, Any]:
    total, positives, least_product = node
    left = as_floats(left_copies, merits)
    excess = as_floats(left_positives, merits) * total - left * positives
    product = left * (total - left)
    return excess * excess / product, product >= least_product


@kernel
def divide(
    ranks: Array, term: int, cut: int, entries: Array, start: int, stop: int
) -> tuple[int, int, int]:
    """Move the entries up to the cut to the front. Returns their end, copies and positives."""
    middle = start
    left = left_positives = 0
    for place in range(start, stop):
        entry = np.int64(entries[np.uint64(place)])
        goes_left = np.int64(ranks[np.uint64(term), np.uint64(entry >> _ROW_SHIFT)] <= cut)
        entries[np.uint64(place)] = entries[np.uint64(middle)]
        entries[np.uint64(middle)] = entry
        middle += goes_left
        left += (entry >> _COUNT_BITS & _MOST_COPIES) * goes_left
        left_positives += (entry & _MOST_COPIES) * goes_left
    return middle, left, left_positives


@kernel
def midpoint(
    columns: Floats, term: int, entries: Array, start: int, middle: int, stop: int
) -> tuple[float, float, float]:
    """The highest value on the left of a divided node, the lowest on its right, and their mean."""
    below, above = -np.inf, np.inf
    for place in range(start, middle):
        value = columns[np.uint64(term), np.uint64(entries[np.uint64(place)] >> _ROW_SHIFT)]
        below = value if value > below else below
    for place in range(middle, stop):
        value = columns[np.uint64(term), np.uint64(entries[np.uint64(place)] >> _ROW_SHIFT)]
        above = value if value < above else above
    return below, above, below / 2 + above / 2
