"""Harrell's C: the chance that of two subjects the one with the higher score fails first.

Ties are treated as in R's survival. Equal scores count half, two events at one time make no pair,
and a subject who is censored at the time of an event has outlived it.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from panelist.arrays import Array, Bools, Floats, Ints
from panelist.errors import InputError
from panelist.kernels.stats.concordance import count_wins
from panelist.kernels.stats.rank_measures import folded_concordances
from panelist.outcomes.auc import Concordance
from panelist.outcomes.base import Order, Tally


@dataclass(frozen=True, eq=False)
class Pairs:
    """For each row, the comparable pairs in which it fails first, and those that it outlives."""

    first: Floats  # (rows,)
    second: Floats
    concordant_first: Floats  # (configurations, rows)
    concordant_second: Floats


def count_pairs(
    scores: Floats, order: Order, stratum: Ints, weights: Floats | None = None
) -> Pairs:
    """Within strata. A pair counts for the product of its rows' `weights`.

    These are (2, rows): for failing first, and for outliving.
    """
    time, event, entry = order
    if entry is None:
        return _count(scores, time, event > 0, stratum, weights)
    # A copy that is censored at a row's entry takes back its pairs with the events up to then.
    weights, rows = np.ones((2, len(time))) if weights is None else weights, len(time)
    doubled = _count(
        np.tile(scores, 2),
        np.append(time, entry),
        np.append(event > 0, np.zeros(rows, bool)),
        np.tile(stratum, 2),
        np.hstack([weights, -weights]),
    )
    return Pairs(*(each[..., :rows] + each[..., rows:] for each in vars(doubled).values()))


def _count(
    scores: Floats, time: Floats, is_event: Bools, stratum: Ints, weights: Floats | None
) -> Pairs:
    """In O(n log n): a pair is met at the highest bit in which its places differ."""
    scores = np.require(scores, np.float64, ["C", "W"])
    order = np.argsort(scores, axis=1)
    moment = 2 * np.unique(time, return_inverse=True)[1] + ~is_event
    span = int(moment.max()) + 1
    keys, place = np.unique(stratum * span + moment, return_inverse=True)
    start = np.searchsorted(keys, stratum * span)
    place = place - start
    first, second = np.zeros((2, len(time)))
    concordant_first, concordant_second = np.zeros((2, *scores.shape))
    aside = 2 * len(keys)  # a slot without rivals
    for bit in range(int(place.max()).bit_length()):
        is_later = (place >> bit) % 2 == 1
        slot = np.where(is_later | is_event, 2 * start + (place >> bit), aside)
        own = None if weights is None else np.where(is_later, weights[1], weights[0])
        rivals = np.bincount(slot, own, minlength=aside + 2)[slot ^ 1]
        wins = count_wins(scores, order, slot, aside + 2, own)
        first += rivals * ~is_later
        second += rivals * is_later
        concordant_first += wins * ~is_later
        concordant_second += (rivals - wins) * is_later
    early, late = (1.0, 1.0) if weights is None else weights
    return Pairs(first * early, second * late, concordant_first * early, concordant_second * late)


def term_concordances(
    ranks: Array,
    weights: Ints,
    time: Floats,
    event: Array,
    entry: Floats | None = None,
    strata: Ints | None = None,
) -> Floats:
    """max(C, 1 − C) of each term's `ranks`, over the pairs within strata."""
    present = np.flatnonzero(weights)
    failing, leaving = present[event[present] > 0], present[:0]
    if entry is not None or strata is not None:
        leaving = present
    left_at = np.full(len(leaving), -np.inf) if entry is None else entry[leaving]
    rows = np.concatenate([leaving, present, failing])
    changes = np.repeat([-1, 1, 0], [len(leaving), len(present), len(failing)])
    # Back in time. At a tie, an event meets the censored but neither other events nor entrants.
    turn = np.where(changes > 0, 2 * (event[rows] > 0), changes == 0)
    keys = [turn, -np.concatenate([left_at, time[present], time[failing]])]
    order = np.lexsort(keys if strata is None else [*keys, strata[rows]])
    return folded_concordances(ranks, weights, rows[order], changes[order])


@dataclass(frozen=True, eq=False)
class HarrellC(Concordance):
    """Pairs are formed within resamples, and summed over them before they are divided."""

    name, useful = "Harrell's C", 0.65
    order: Order
    groups: Ints

    def value(self, scores: Floats, rows: Ints) -> float:
        pairs = self._pairs(scores[None], rows)
        total = pairs.first.sum()
        return float(pairs.concordant_first.sum() / total) if total else self.chance

    def weight(self, rows: Ints) -> float:
        return float(self._pairs(np.empty((0, len(rows))), rows).first.sum())

    def tally(self, scores: Floats, row: Ints, resample: Ints) -> Tally:
        _, starts, number = np.unique(resample, return_index=True, return_inverse=True)
        pairs, group = self._pairs(scores, row, number), self.groups[row]
        weights = np.add.reduceat(pairs.first, starts)
        if not weights.any():
            raise InputError(
                "The events come last: no held-out event is outlived by another held-out sample, "
                "so there is no order to predict. Check --time, and with --positive which label is "
                "the event, or give fewer --folds."
            )
        concordant = np.add.reduceat(pairs.concordant_first, starts, axis=1)
        values = np.where(weights > 0, concordant / np.maximum(weights, 1), self.chance)
        mean = concordant.sum(axis=1, keepdims=True) / weights.sum()
        excess = (
            pairs.concordant_first + pairs.concordant_second - mean * (pairs.first + pairs.second)
        )
        if np.bincount(self.groups).max() > 1:
            # A pair within one group would otherwise count twice towards that group.
            within = self._pairs(scores, row, number * (group.max() + 1) + group)
            excess -= within.concordant_first - mean * within.first
        influence = np.array([np.bincount(group, each) for each in excess]) / weights.sum()
        return Tally(values, influence, weights)

    def _pairs(self, scores: Floats, rows: Ints, stratum: Ints | None = None) -> Pairs:
        stratum = np.zeros(len(rows), np.int64) if stratum is None else stratum
        return count_pairs(scores, self.order.take(rows), stratum)

    @cached_property
    def _cohort(self) -> Pairs:
        return self._pairs(np.empty((0, len(self.groups))), np.arange(len(self.groups)))

    @property
    def units(self) -> int:
        return int(np.count_nonzero(np.bincount(self.groups, self.order.event)))

    @property
    def design_effect(self) -> float:
        lead = self._cohort.first - self._cohort.second
        totals = np.bincount(self.groups, lead)
        return max(1.0, float(totals @ totals / (lead @ lead)))

    def typical_variance(self, value: float) -> float:
        """Exact for scores in random order; away from chance it falls as that of an AUC does."""
        lead, pairs = self._cohort.first - self._cohort.second, self._cohort.first.sum()
        at_chance = float((lead @ lead + pairs) / (12 * pairs**2))
        shape = (1 - value) / (2 - value) + value / (1 + value)
        return at_chance * 6 * value * (1 - value) * shape
