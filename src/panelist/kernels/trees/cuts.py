"""The best Gini cut of a tree's node, for eight terms at a time. CART and the forest share it.

A *key* is an entry (see `entries`) with the row's rank in place of the row, so sorting the keys
brings the counts along.
"""

from typing import Any

import numpy as np

from panelist.arrays import Array, Ints
from panelist.kernels.runtime.jit import exact_part, inline_part
from panelist.kernels.runtime.lanes import (
    LANES,
    any_lane,
    as_floats,
    gather,
    inner_halves,
    load,
    low_halves,
    spread,
    store,
    where,
)
from panelist.kernels.stats.ranks import WORD, Ranked
from panelist.kernels.trees.entries import COUNT_BITS, COUNTS, MOST_COPIES, ROW_SHIFT, Space
from panelist.kernels.trees.lane_sort import padded_length, sort_bitonic_lanes, sort_lanes

# A tally holds copies above this bit and positive copies below it.
_TALLY_SHIFT = 16
_MOST_TALLIED = 2**15 - 1
_FEW_RARE = 8  # up to so many entries of the rarer class, counting beats sorting
# The notes on a node's entries: each one's tally, its bit in a plane's word and that word's place
# among the node's words; then those words, and the places of the rarer class.
_TALLY, _BIT, _SLOT, _WORDS, _RARE = range(5)


@exact_part
def best_cuts(
    ranked: Ranked,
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
    ranks, top_rank, planes = ranked
    entries, spans, keys, notes = space
    start, count = spans[node, 0], spans[node, 1] - spans[node, 0]
    total, positives = counts[node, 0] + counts[node, 1], counts[node, 1]
    totals = spread(total, merits), spread(positives, merits), min_leaf * (total - min_leaf)
    nothing = spread(-1, merits), spread(0, keys)
    can_count = total <= _MOST_TALLIED
    # Without a least leaf, the best cut lies beside a row of the rarer class. Listing those rows
    # pays only if they may be few and several batches use the list.
    may_be_few = min(positives, total - positives) <= 4 * _FEW_RARE
    try_rare = can_count and may_be_few and min_leaf == 1 and len(candidates) > LANES
    words = rare_count = -1
    for batch in range(len(candidates) // LANES):
        terms, best = load(candidates, batch), nothing
        in_planes = can_count and has_few_values(ranked, terms)
        if words < 0 and (in_planes or try_rare):
            words, rare_count = _take_notes(entries, notes, start, count, 2 * positives < total)
        if in_planes:
            top, rank = gather(top_rank, terms, 0, 0), 0
            while any_lane(top > rank):
                starts = (terms + rank * len(top_rank)) * planes.shape[2]
                for slot in range(words):
                    word = notes[slot, _WORDS]
                    store(keys, slot, gather(planes, starts, word, word))
                tally = zero = spread(0, keys)
                for place in range(count):
                    is_above = load(keys, notes[place, _SLOT]) & notes[place, _BIT] != 0
                    tally = tally + where(is_above, zero, spread(notes[place, _TALLY], keys))
                best = _better(spread(rank << ROW_SHIFT, keys), tally, totals, best)
                rank += 1
        else:
            starts = terms * ranks.shape[1]
            for place in range(count):
                entry = np.int64(entries[np.uint64(start + place)])
                row = entry >> ROW_SHIFT
                store(keys, place, gather(ranks, starts, row, row) << ROW_SHIFT | entry & COUNTS)
            if try_rare and rare_count <= _FEW_RARE:
                for place in range(rare_count):
                    pivot = load(keys, notes[place, _RARE])
                    best = _try_beside(pivot, keys, notes, count, totals, best)
            else:
                sort_lanes(keys, count)
                best = _try_all(keys, count, totals, best)
        store(merits, batch, best[0])
        store(cuts, batch, best[1] >> ROW_SHIFT)
        if any_lane(best[0] >= enough):
            return (batch + 1) * LANES
    return len(candidates)


@inline_part
def has_few_values(ranked: Ranked, terms: Any) -> bool:
    """Whether the planes hold all these terms, as they do indicators and genotypes."""
    planes = len(ranked.planes)
    return planes > 0 and not any_lane(gather(ranked.top_rank, terms, 0, 0) > planes)


@exact_part
def best_cuts_of_four(
    ranks: Array, terms: Any, space: Space, counts: Array, node: int, merits: Array, cuts: Array
) -> None:
    """`best_cuts` for four terms and no least leaf. `terms` holds them twice, in its two halves.

    `cuts` gets the ranks just below the four cuts, and then those just above.

    Each term has two lanes with half the entries each. The keys of the high lanes are inverted, so
    that after one exchange a low lane holds the keys above the median, and a high lane those below,
    both sorted from the median outwards.
    """
    entries, spans, keys, _ = space
    start, last = spans[node, 0], spans[node, 1] - 1
    half = (last - start) // 2 + 1
    starts = terms * ranks.shape[1]
    inverted = low_halves(spread(0, keys), spread(-1, keys))
    for place in range(half):
        low, high = entries[np.uint64(start + place)], entries[np.uint64(last - place)]
        key = gather(ranks, starts, low >> ROW_SHIFT, high >> ROW_SHIFT) << ROW_SHIFT
        copies = low_halves(spread(low, keys), spread(high, keys)) & COUNTS
        store(keys, place, (key | copies) ^ inverted)
    if (last - start) % 2 == 0:  # both halves took the middle entry; one gives up its copies
        store(keys, half - 1, load(keys, half - 1) | inverted & COUNTS)
    sort_lanes(keys, half)
    for place in range(half):
        key = load(keys, place)
        other = inner_halves(key, key) ^ -1
        store(keys, place, where(key > other, key, other))
    sort_bitonic_lanes(keys, half, padded_length(half))

    total, positives = counts[node, 0] + counts[node, 1], counts[node, 1]
    totals = spread(total, merits), spread(positives, merits), 1
    best_merit = no_merit = spread(-1, merits)
    best_key = best_inner = outer = outer_positives = spread(0, keys)
    across = inner_halves(load(keys, 0), load(keys, 0)) ^ -1
    for place in range(half - 1, -1, -1):
        key, inner = load(keys, place), load(keys, place - 1) if place else across
        outer = outer + ((key ^ inverted) >> COUNT_BITS & MOST_COPIES)
        outer_positives = outer_positives + ((key ^ inverted) & MOST_COPIES)
        merit = where(key > inner | COUNTS, _merit(outer, outer_positives, totals)[0], no_merit)
        # Of equal cuts the lowest wins: the first met from below, the last from above.
        wins = (merit > best_merit) | (merit >= best_merit) & (inverted > -1)
        best_key, best_inner = where(wins, key, best_key), where(wins, inner, best_inner)
        best_merit = where(merit > best_merit, merit, best_merit)
    lower_merit = inner_halves(best_merit, best_merit)
    is_upper = best_merit > lower_merit
    below = where(is_upper, best_inner, inner_halves(best_key, best_key) ^ -1)
    above = where(is_upper, best_key, inner_halves(best_inner, best_inner) ^ -1)
    store(merits, 0, where(is_upper, best_merit, lower_merit))
    store(cuts, 0, low_halves(below, above) >> ROW_SHIFT)


@exact_part
def _take_notes(
    entries: Array, notes: Array, start: int, count: int, rare_class: bool
) -> tuple[int, int]:
    """Returns how many words of a plane the node needs, and its entries of the rarer class."""
    slot, last_word, rare_count = -1, -1, 0
    for place in range(count):
        entry = entries[np.uint64(start + place)]
        positives, word = entry & MOST_COPIES, (entry >> ROW_SHIFT) // WORD
        slot, last_word = slot + (word != last_word), word
        notes[place, _TALLY] = (entry >> COUNT_BITS & MOST_COPIES) << _TALLY_SHIFT | positives
        notes[place, _BIT] = 1 << (entry >> ROW_SHIFT) % WORD
        notes[place, _SLOT], notes[np.uint64(slot), _WORDS] = slot, word
        notes[np.uint64(rare_count), _RARE] = place
        rare_count += (positives > 0) == rare_class
    return slot + 1, rare_count


@inline_part
def _try_beside(pivot: Any, keys: Array, notes: Array, count: int, totals: Any, best: Any) -> Any:
    """`best`, a merit and a key, after trying the cuts just below and just above a key's rank."""
    above = pivot | COUNTS
    below = above - (1 << ROW_SHIFT)
    up_to_below = up_to_above = zero = spread(0, keys)
    for place in range(count):
        key, tally = load(keys, place), spread(notes[place, _TALLY], keys)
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
        left = left + (key >> COUNT_BITS & MOST_COPIES)
        left_positives = left_positives + (key & MOST_COPIES)
        merit, allowed = _merit(left, left_positives, totals)
        merit = where(allowed & (load(keys, place + 1) > key | COUNTS), merit, nothing[0])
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
