"""The best Gini cut of a tree's node, for eight terms at a time. CART and the forest share it.

A node is a stretch of *entries*. An entry packs a row, its copies and its positive copies into
32 bits; a row with more than 15 copies takes several entries. A *key* is an entry with the row's
rank in place of the row, so sorting the keys brings the counts along.
"""

from typing import Any

import numpy as np

from panelist.arrays import Array, Floats, Ints
from panelist.kernels.jit import exact_part, inline_kernel, inline_part
from panelist.kernels.lane_sort import sort_lanes
from panelist.kernels.lanes import LANES, any_lane, as_floats, gather, load, spread, store, where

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

# Entries, each node's stretch of them, and scratch: keys, tallies and places of the rarer class.
Space = tuple[Array, Ints, Array, Array, Array]


@inline_kernel
def search_space(rows: int, copies: int) -> Space:
    """Room to grow a tree on so many rows with so many copies in all."""
    most = rows + copies // _MOST_COPIES + 1
    entries, spans = np.empty(most, np.uint32), np.empty((2 * rows, 2), np.int64)
    keys, tallies = np.empty((2 * most + 8) * LANES, np.int32), np.empty(most * LANES, np.int32)
    return entries, spans, keys, tallies, np.empty(most, np.int32)


@exact_part
def plant(y: Ints, weights: Ints, space: Space, counts: Array) -> None:
    """Make node 0 of the weighted rows. `counts` (nodes, 2) holds the copies of each class."""
    entries, spans = space[0], space[1]
    count = total = positives = 0
    for row in range(len(y)):
        copies = weights[row]
        total += copies
        positives += copies * y[row]
        one_copy = (1 << _COUNT_BITS) + y[row]
        while copies > _MOST_COPIES:
            entries[count] = (row << _ROW_SHIFT) + _MOST_COPIES * one_copy
            count += 1
            copies -= _MOST_COPIES
        entries[np.uint64(count)] = (row << _ROW_SHIFT) + copies * one_copy
        count += copies > 0
    spans[0, 0], spans[0, 1] = 0, count
    counts[0, 0], counts[0, 1] = total - positives, positives


@exact_part
def best_cuts(
    ranks: Array,
    candidates: Ints,
    space: Space,
    counts: Array,
    node: int,
    min_leaf: int,
    enough: float,
    merits: Array,
    cuts: Array,
) -> int:
    """For each candidate term, the highest rank on the left of its best cut, and that cut's merit.

    `candidates`, `merits` and `cuts` have a length that is a multiple of eight. The merit is the
    fall in weighted Gini impurity times half the node's copies, in the precision of `merits`, or
    -1 if no cut leaves `min_leaf` copies on each side. Of equally good cuts the lowest wins.

    Stops once a merit reaches `enough`, and returns how many candidates were searched.
    """
    entries, spans, keys, tallies, rare = space
    start, count = spans[node, 0], spans[node, 1] - spans[node, 0]
    total, positives = counts[node, 0] + counts[node, 1], counts[node, 1]
    totals = spread(total, merits), spread(positives, merits), min_leaf * (total - min_leaf)
    nothing = spread(-1, merits), spread(0, keys)
    can_count = total <= _MOST_TALLIED
    # Without a least leaf, the best cut lies beside a row of the rarer class. Listing those rows
    # pays only if they may be few and several batches use the list.
    may_be_few = min(positives, total - positives) <= 4 * _FEW_RARE
    try_rare = can_count and may_be_few and min_leaf == 1 and len(candidates) > LANES
    rare_count = _tally(space, start, count, 2 * positives < total) if try_rare else -1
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
                rare_count = _tally(space, start, count, 2 * positives < total)
            for rank in range(1, 4 if any_lane(all_bits >> _ROW_SHIFT > 1) else 2, 2):
                best = _try_beside(
                    spread(rank << _ROW_SHIFT, keys), keys, tallies, count, totals, best
                )
        elif try_rare and rare_count <= _FEW_RARE:
            for place in range(rare_count):
                best = _try_beside(load(keys, rare[place]), keys, tallies, count, totals, best)
        else:
            sort_lanes(keys, count)
            best = _try_all(keys, count, totals, best)
        store(merits, batch, best[0])
        store(cuts, batch, best[1] >> _ROW_SHIFT)
        if any_lane(best[0] >= enough):
            return (batch + 1) * LANES
    return len(candidates)


@exact_part
def _tally(space: Space, start: int, count: int, rare_class: bool) -> int:
    """Note each entry's counts in a form that adds up, and list the places of the rarer class."""
    entries, _, _, tallies, rare = space
    rare_count = 0
    for place in range(count):
        entry = entries[np.uint64(start + place)]
        positives = entry & _MOST_COPIES
        tally = (entry >> _COUNT_BITS & _MOST_COPIES) << _TALLY_SHIFT | positives
        store(tallies, place, spread(tally, tallies))
        rare[np.uint64(rare_count)] = place
        rare_count += (positives > 0) == rare_class
    return rare_count


@inline_part
def _try_beside(pivot: Any, keys: Array, tallies: Array, count: int, totals: Any, best: Any) -> Any:
    """`best`, a merit and a key, after trying the cuts just below and just above a key's rank."""
    above = pivot | _COUNTS
    below = above - (1 << _ROW_SHIFT)
    up_to_below = up_to_above = zero = spread(0, keys)
    for place in range(count):
        key, tally = load(keys, place), load(tallies, place)
        up_to_below = up_to_below + where(key > below, zero, tally)
        up_to_above = up_to_above + where(key > above, zero, tally)
    return _better(above, up_to_above, totals, _better(below, up_to_below, totals, best))


@inline_part
def _better(key: Any, tally: Any, totals: Any, best: Any) -> Any:
    merit, allowed = _merit(tally >> _TALLY_SHIFT, tally & _MOST_TALLIED, totals)
    best_merit, best_key = best
    wins = allowed & ((merit > best_merit) | (merit >= best_merit) & (key < best_key))
    return where(wins, merit, best_merit), where(wins, key, best_key)


@inline_part
def _try_all(keys: Array, count: int, totals: Any, nothing: Any) -> Any:
    """The merit and the key of the best cut between sorted keys."""
    best_merit, best_key = nothing
    left = left_positives = spread(0, keys)
    for place in range(count - 1):
        key = load(keys, place)
        left = left + (key >> _COUNT_BITS & _MOST_COPIES)
        left_positives = left_positives + (key & _MOST_COPIES)
        merit, allowed = _merit(left, left_positives, totals)
        merit = where(allowed & (load(keys, place + 1) > key | _COUNTS), merit, nothing[0])
        best_key = where(merit > best_merit, key, best_key)
        best_merit = where(merit > best_merit, merit, best_merit)
    return best_merit, best_key


@inline_part
def _merit(left_copies: Any, left_positives: Any, totals: Any) -> tuple[Any, Any]:
    total, positives, least_product = totals
    left = as_floats(left_copies, total)
    excess = as_floats(left_positives, total) * total - left * positives
    product = left * (total - left)
    return excess * excess / product, product >= least_product


@inline_part
def divide(
    ranks: Array, term: int, cut: int, space: Space, counts: Array, node: int, child: int
) -> None:
    """Make the nodes `child`, of the entries up to the cut, and `child + 1`, of the others."""
    entries, spans = space[0], space[1]
    start, stop = spans[node, 0], spans[node, 1]
    middle = start
    copies = positives = 0
    for place in range(start, stop):
        entry = entries[np.uint64(place)]
        goes_left = ranks[np.uint64(term), np.uint64(entry >> _ROW_SHIFT)] <= cut
        entries[np.uint64(place)] = entries[np.uint64(middle)]
        entries[np.uint64(middle)] = entry
        middle += goes_left
        moved = entry & _COUNTS * goes_left
        copies += moved >> _COUNT_BITS
        positives += moved & _MOST_COPIES
    spans[child, 0], spans[child, 1] = start, middle
    spans[child + 1, 0], spans[child + 1, 1] = middle, stop
    counts[child, 0], counts[child, 1] = copies - positives, positives
    for label in range(2):
        counts[child + 1, label] = counts[node, label] - counts[child, label]


@inline_part
def midpoint(columns: Floats, term: int, space: Space, child: int) -> tuple[float, float, float]:
    """The highest value in a left child, the lowest in its sibling, and their mean."""
    entries, spans = space[0], space[1]
    below, above = -np.inf, np.inf
    for place in range(spans[child, 0], spans[child, 1]):
        value = columns[np.uint64(term), np.uint64(entries[np.uint64(place)] >> _ROW_SHIFT)]
        below = value if value > below else below
    for place in range(spans[child + 1, 0], spans[child + 1, 1]):
        value = columns[np.uint64(term), np.uint64(entries[np.uint64(place)] >> _ROW_SHIFT)]
        above = value if value < above else above
    return below, above, below / 2 + above / 2
