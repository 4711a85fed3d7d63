"""Performance among some of the samples, in a study or in an external cohort."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from panelist.arrays import Bools, Floats, Ints
from panelist.outcomes.auc import Concordance
from panelist.outcomes.base import Metric, Order, Outcome, Tally
from panelist.outcomes.cohorts import metric_of
from panelist.outcomes.harrell import HarrellC, count_pairs
from panelist.validation import constants
from panelist.validation.intervals import (
    Interval,
    Z,
    difference_interval,
    external_interval,
    interval,
)
from panelist.validation.scores import HeldOut

FEWEST_UNITS = 5  # groups of each class, with an event, or with a value
FEWEST_SITES = 3  # the same, where a few large groups are all that a study has


@dataclass(frozen=True)
class Correction:
    """What the verdict took off the winner's held-out figure for having chosen it."""

    luck: float = 0.0  # off the estimate and the lower limit
    replayed_luck: float = 0.0  # off the upper limit of a gain


UNCHOSEN = Correction()


@dataclass(frozen=True, eq=False)
class Part(HeldOut):
    """The predictions of some samples.

    Scores meet only within a resample, since two models' need not share a scale, and every pair
    counts the same. So a resample that holds few of the samples has little say, or none.
    """

    trained_on: float  # the whole study's training share; 0 in an external cohort
    is_everyone: bool = False  # then its figures are the study's own
    has_every_group: bool = False  # then it has as many to judge by as the study itself

    @classmethod
    def of(cls, table: HeldOut, among: Bools) -> Self:
        kept = among[table.row]
        samples, row = np.unique(table.row[kept], return_inverse=True)
        groups = np.unique(table.groups[samples], return_inverse=True)[1]
        outcome, scores = table.outcome.take(samples), table.scores[:, kept]
        resample, is_everyone = table.resample[kept], bool(among.all())
        has_every_group = groups.max(initial=0) == table.groups.max()
        share = table.training_share
        return cls(outcome, groups, row, resample, scores, share, is_everyone, has_every_group)

    @classmethod
    def external(cls, scores: Floats, outcome: Outcome, groups: Ints) -> Self:
        """`scores` (models, samples) are those of fixed models."""
        return cls(outcome, groups, np.arange(len(groups)), np.zeros_like(groups), scores, 0.0)

    @property
    def training_share(self) -> float:
        return self.trained_on

    @cached_property
    def metric(self) -> Metric:
        whole = metric_of(self.outcome, self.groups)
        if self.is_everyone or not self.outcome.is_ranked or self.outcome.matched_sets is not None:
            return whole
        return _PairsWithinResamples(whole, self.outcome.orders, self)

    @cached_property
    def obstacle(self) -> str | None:
        """Why it has no performance, if so."""
        outcome = self.outcome
        if not len(self.row):
            return "no samples"
        if not outcome.varies:
            return outcome.shortage.uniform
        fewest = FEWEST_SITES if self.has_every_group and self.trained_on else FEWEST_UNITS
        subjects, samples = (
            outcome.metric(each).subjects for each in (self.groups, np.arange(len(outcome)))
        )
        if subjects < fewest or samples < FEWEST_UNITS:
            return f"fewer than {FEWEST_UNITS} {outcome.shortage.subjects}"
        if isinstance(self.metric, _PairsWithinResamples) and not self.metric.leads:
            return "no two samples that differ in outcome were held out together"
        return None

    def performance(self, model: int, correction: Correction = UNCHOSEN) -> Interval:
        if not self.trained_on:
            return external_interval(self.scores[model], self.outcome, self.groups)
        found = interval(self, model, float(self.means[model]))
        lowered = max(found.estimate - correction.luck, self.metric.least)
        return replace(interval(self, model, lowered), high=found.high)

    def gain(self, correction: Correction = UNCHOSEN) -> Interval:
        """Of the first model over the second."""
        span = self.metric.most - self.metric.least
        if self.trained_on:
            found = difference_interval(self, 0, 1)
            estimate, low = found.estimate - correction.luck, found.low - correction.luck
            return Interval(estimate, max(low, -span), found.high - correction.replayed_luck)
        estimate, units = float(self.means[0] - self.means[1]), self.metric.units
        paired = max(float([1, -1] @ self.covariance[:2, :2] @ [1, -1]), 0.0) * units / (units - 1)
        reach = Z * (paired + (constants.UNSEEN_DIFFERENCE / units) ** 2) ** 0.5
        return Interval(estimate, max(estimate - reach, -span), min(estimate + reach, span))


@dataclass(frozen=True, eq=False)
class _PairsWithinResamples(Concordance):
    whole: Metric
    responses: list[Order]
    part: Part

    @cached_property
    def leads(self) -> dict[int, tuple[Floats, float]]:
        """By response that has pairs: each sample's first less second places, and the pairs."""
        row, found = self.part.row, {}
        number = self._cells(row, self.part.resample)
        for code, each in enumerate(self.responses):
            pairs = count_pairs(np.empty((0, len(row))), each.take(row), number)
            if total := float(pairs.first.sum()):
                found[code] = np.bincount(row, pairs.first - pairs.second).astype(float), total
        return found

    def _cells(self, row: Ints, resample: Ints) -> Ints:
        """Codes of the predictions that may be compared: one resample's, of one cohort."""
        cohorts = self.part.outcome.cohort_codes
        return np.unique(resample * (cohorts.max() + 1) + cohorts[row], return_inverse=True)[1]

    def value(self, scores: Floats, rows: Ints) -> float:
        return self.whole.value(scores, rows)

    def tally(self, scores: Floats, row: Ints, resample: Ints) -> Tally:
        order = np.argsort(cells := self._cells(row, resample), kind="stable")
        scores, values, influence = np.atleast_3d(scores)[:, order], [], []
        for code in self.leads:
            metric = HarrellC(self.responses[code], self.part.groups)
            tally = metric.tally(scores[..., code], row[order], cells[order])
            values.append(np.average(tally.values, axis=1, weights=tally.weights, keepdims=True))
            influence.append(tally.influence)
        return Tally(np.mean(values, axis=0), np.mean(influence, axis=0))

    @property
    def units(self) -> int:
        return self.whole.units

    @cached_property
    def design_effect(self) -> float:
        """Few pairs meet where the samples are few, which adds to the variance."""
        ratios = []
        for code, (lead, pairs) in self.leads.items():
            of_all_pairs = HarrellC(self.responses[code], self.part.groups).typical_variance(0.5)
            ratios.append((lead @ lead + pairs) / (12 * pairs**2) / of_all_pairs)
        return self.whole.design_effect + max(float(np.mean(ratios)) - 1, 0.0)

    def typical_variance(self, value: float) -> float:
        return self.whole.typical_variance(value)
