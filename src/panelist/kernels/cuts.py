"""The best Gini cut of a tree's node, for eight terms at a time. CART and the forest share it.

A node is a stretch of *entries*. An entry packs a row, its copies and its positive copies into
32 bits; a row with more than 15 copies takes several entries. A *key* is an entry with the row's
rank in place of the row, so sorting the keys brings the counts along.
"""

from typing import Any

import numpy as np

from panelist.arrays import Array, Floats, Ints
from panelist.kernels.jit import inline_kernel
from panelist.kernels.lane_sort import sort_lanes
from panelist.kernels.lanes import LANES, any_lane, as_floats, gather, load, spread, store, where
from panelist.kernels.parts import exact_part, inline_part

LEAF = -1  # in place of a node's term
_COUNT_BITS = 4
_MOST_COPIES = 2**_COUNT_BITS - 1
_ROW_SHIFT = 2 * _COUNT_BITS
_COUNTS = 2**_ROW_SHIFT - 1
MOST_ROWS = 2 ** (31 - _ROW_SHIFT) - 1
# A tally holds copies above this bit and positive copies below it.
_TALLY_SHIFT = 16
_MOST_TALLIED = 2**15 - 1
_FEW_RARE = 8  # up to so many entries of the rarer class, counting beats sorting

Space = tuple[Array, Array, Array, Array]  # entries, keys, tallies, places of the rarer class


@inline_kernel
def search_space(rows: int, copies: int) -> Space:
    """Room to grow a tree on so many rows with so many copies in all."""
    most = rows + copies // _MOST_COPIES + 1
    keys = np.empty((2 * most + 8) * LANES, np.int32)
    return (
        np.empty(most, np.uint32),
        keys,
        np.empty(most * LANES, np.int32),
        np.empty(most, np.int32),
    )


@exact_part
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


@exact_part
def best_cuts(
    ranks: Array,
    candidates: Ints,
    space: Space,
    start: int,
    stop: int,
    total: int,
    positives: int,
    min_leaf: int,
    enough: float,
    merits: Array,
    cuts: Array,
) -> int:
    """For each candidate term, the highest rank on the left of its best cut, and that cut's merit.

    `candidates`, `merits` and `cuts` have a length that is a multiple of eight. The merit is
    total/2 times the fall in weighted Gini impurity, in the precision of `merits`, or -1 if no
    cut leaves `min_leaf` copies on each side. Of equally good cuts the lowest wins.

    Stops once a merit reaches `enough`, and returns how many candidates were searched.
    """
    entries, keys, tallies, rare = space
    count = stop - start
    node = spread(total, merits), spread(positives, merits), min_leaf * (total - min_leaf)
    nothing = spread(-1, merits), spread(0, keys)
    can_count = total <= _MOST_TALLIED
    # Without a least leaf, the best cut lies beside a row of the rarer class. Listing those rows
    # pays only if they may be few and several batches use the list.
    may_be_few = min(positives, total - positives) <= 4 * _FEW_RARE
    try_rare = can_count and may_be_few and min_leaf == 1 and len(candidates) > LANES
    rare_count = _tally(space, start, stop, 2 * positives < total) if try_rare else -1
    for batch in range(len(candidates) // LANES):
        starts = load(candidates, batch) * ranks.shape[1]
        all_bits = spread(0, keys)
        for place in range(count):
            entry = np.int64(entries[np.uint64(start + place)])
            key = gather(ranks, starts, entry >> _ROW_SHIFT) << _ROW_SHIFT | entry & _COUNTS
            store(keys, place, key)
            all_bits = all_bits | key
        best = nothing
        if can_count and not any_lane(all_bits >> _ROW_SHIFT > 3):
            # Indicators and genotypes.
            if rare_count < 0:
                rare_count = _tally(space, start, stop, 2 * positives < total)
            for rank in range(1, 4 if any_lane(all_bits >> _ROW_SHIFT > 1) else 2, 2):
                best = _try_beside(
                    spread(rank << _ROW_SHIFT, keys), keys, tallies, count, node, best
                )
        elif try_rare and rare_count <= _FEW_RARE:
            for place in range(rare_count):
                best = _try_beside(load(keys, rare[place]), keys, tallies, count, node, best)
        else:
            sort_lanes(keys, count)
            best = _try_all(keys, count, node, best)
        store(merits, batch, best[0])
        store(cuts, batch, best[1] >> _ROW_SHIFT)
        if any_lane(best[0] >= enough):
            return (batch + 1) * LANES
    return len(candidates)


@exact_part
def _tally(space: Space, start: int, stop: int, rare_class: bool) -> int:
    """Note each entry's counts in a form that adds up, and list the places of the rarer class."""
    entries, _, tallies, rare = space
    rare_count = 0
    for place in range(stop - start):
        entry = entries[np.uint64(start + place)]
        positives = entry & _MOST_COPIES
        tally = (entry >> _COUNT_BITS & _MOST_COPIES) << _TALLY_SHIFT | positives
        store(tallies, place, spread(tally, tallies))
        rare[np.uint64(rare_count)] = place
        rare_count += (positives > 0) == rare_class
    return rare_count


@inline_part
def _try_beside(pivot: Any, keys: Array, tallies: Array, count: int, node: Any, best: Any) -> Any:
    """`best`, a merit and a key, after trying the cuts just below and just above a key's rank."""
    above = pivot | _COUNTS
    below = above - (1 << _ROW_SHIFT)
    up_to_below = up_to_above = zero = spread(0, keys)
    for place in range(count):
        key, tally = load(keys, place), load(tallies, place)
        up_to_below = up_to_below + where(key > below, zero, tally)
        up_to_above = up_to_above + where(key > above, zero, tally)
    return _better(above, up_to_above, node, _better(below, up_to_below, node, best))


@inline_part
def _better(key: Any, tally: Any, node: Any, best: Any) -> Any:
    merit, allowed = _merit(tally >> _TALLY_SHIFT, tally & _MOST_TALLIED, node)
    best_merit, best_key = best
    wins = allowed & ((merit > best_merit) | (merit >= best_merit) & (key < best_key))
    return where(wins, merit, best_merit), where(wins, key, best_key)


@inline_part
def _try_all(keys: Array, count: int, node: Any, nothing: Any) -> Any:
    """The merit and the key of the best cut between sorted keys."""
    best_merit, best_key = nothing
    left = left_positives = spread(0, keys)
    for place in range(count - 1):
        key = load(keys, place)
        left = left + (key >> _COUNT_BITS & _MOST_COPIES)
        left_positives = left_positives + (key & _MOST_COPIES)
        merit, allowed = _merit(left, left_positives, node)
        merit = where(allowed & (load(keys, place + 1) > key | _COUNTS), merit, nothing[0])
        best_key = where(merit > best_merit, key, best_key)
        best_merit = where(merit > best_merit, merit, best_merit)
    return best_merit, best_key


@inline_part
def _merit(left_copies: Any, left_positives: Any, node: Any) -> tuple[Any, Any]:
    total, positives, least_product = node
    left = as_floats(left_copies, total)
    excess = as_floats(left_positives, total) * total - left * positives
    product = left * (total - left)
    return excess * excess / product, product >= least_product


@exact_part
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


@exact_part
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
