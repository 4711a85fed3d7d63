"""A measured quantity. A model's score is the predicted value, or its logarithm."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from panelist.arrays import Array, Bools, Floats, Ints
from panelist.kinds.continuous.metric import RSquared
from panelist.outcomes.base import (
    Aim,
    Calibrator,
    Order,
    Outcome,
    Shortage,
    Tolerance,
    few_of,
    of_kind,
)
from panelist.outcomes.ranks import midranks

BANDS = 5
TAIL = 0.025  # the share of values that may fall beyond each limit of a prediction
LEAST_SPREAD = 0.3  # of the mean absolute error
EXTREME = 4.0  # SDs of the other values, from their mean
SKEWED = 3.0  # the upper tail's length over the lower one's


@dataclass(frozen=True, eq=False)
class Continuous(Outcome):
    kind = "continuous"
    shortage = Shortage(
        "one value only",
        "subjects",
        "Too few samples or groups differ in outcome, so it cannot be both learnt and held out. "
        "Add such samples, or use a finer grouping.",
    )
    tolerance = Tolerance(gap=1.0, extrapolates=False)
    is_ranked = False
    values: Floats
    floor: float | None = None  # if given, `values` are log10, and 0 or less counted as this

    def __post_init__(self) -> None:
        object.__setattr__(self, "values", np.asarray(self.values, np.float64))

    @property
    def strata(self) -> Ints:
        return np.zeros(len(self), np.int64)

    @property
    def bands(self) -> Ints:
        fifth = (BANDS * midranks(self.values)).astype(np.int64)
        return np.unique(fifth, return_inverse=True)[1]

    @property
    def orders(self) -> list[Order]:
        return [Order(-self.values, np.ones(len(self), np.int64))]

    def summary(self) -> dict[str, Any]:
        return {"range": np.quantile(self.values, [0, 0.5, 1]).tolist()}

    @property
    def measured(self) -> Floats:
        """In the outcome's own units."""
        return in_units(self.values, self.floor)

    def logged(self, floor: float | None = None) -> Self:
        """Unless a `floor` is given, a zero counts as half of the least other value."""
        is_positive = self.values > 0
        floor = floor or float(self.values[is_positive].min()) / 2
        return replace(
            self, values=np.log10(np.where(is_positive, self.values, floor)), floor=floor
        )

    @property
    def needs_logarithm(self) -> bool:
        """Whether it is skewed throughout, not by a stray alone, and its logarithm much less so."""
        if self.values.min() < 0 or not self.varies:
            return False
        centred = (self.values - self.values.mean()) / np.ptp(self.values)
        if np.mean(centred**3) < 1.5 * np.mean(centred**2) ** 1.5:
            return False
        plain, logged = (_tails(each.values[self.values > 0]) for each in (self, self.logged()))
        return bool(plain[1] > SKEWED * plain[0] and logged[0] * plain[0] < logged[1] * plain[1])

    def extremes(self, groups: Ints) -> Bools:
        sizes = np.bincount(groups)
        is_extreme, present = np.zeros(len(sizes), bool), sizes > 0
        is_extreme[present] = _far_out(np.bincount(groups, self.values)[present] / sizes[present])
        return is_extreme[groups] | _far_out(self.values)

    def can_fit(self, weights: Array) -> bool:
        present = self.values[weights > 0]
        return bool((present != present[:1]).any())

    def response(self, weights: Array) -> Floats:
        return self.values[None].copy()

    def blank_scores(self, weights: Array, count: int) -> Floats:
        return np.full(count, weights @ self.values / weights.sum())

    def metric(self, groups: Ints) -> RSquared:
        return RSquared(self.values, groups)

    @property
    def calibrator(self) -> type["ValueCalibration"]:
        return ValueCalibration


def in_units(values: Floats, floor: float | None) -> Floats:
    return values if floor is None else 10**values


def _tails(values: Floats) -> Floats:
    """From the median down to the lowest tenth, and up to the highest."""
    return np.diff(np.quantile(values, [0.1, 0.5, 0.9]))


def _far_out(values: Floats) -> Bools:
    """The outermost few, as far as each is extreme beside those that lie further in."""
    inward, found = np.argsort(-np.abs(values - np.median(values))), np.zeros(len(values), bool)
    for count in range(1, few_of(len(values)) + 1 if len(values) >= 10 else 0):
        rest = values[inward[count:]]
        if abs(values[inward[count - 1]] - rest.mean()) > EXTREME * rest.std(ddof=1):
            found[inward[:count]] = True
    return found


@dataclass(frozen=True)
class ValueCalibration(Calibrator):
    """A 95% interval around a predicted value, from the quantiles of held-out errors.

    Errors are measured in a spread that is linear in the prediction, and each side has its own
    quantile. The prediction itself stays as it is, since the verdict's R² is its own.
    """

    centre: float  # the mean prediction
    trend: float  # the growth of the spread, which is 1 at the centre, with the prediction
    below: float  # in spreads
    above: float
    floor: float | None = None  # the outcome's; if given, all of the above are of logarithms

    @classmethod
    def fit(cls, scores: Floats, outcome: Outcome, weights: Ints, aim: Aim) -> Self:
        # A copy of a row says nothing new about the tails.
        present = weights > 0
        scores = scores[present]
        outcome = of_kind(outcome, Continuous)
        errors = outcome.values[present] - scores
        centre = float(scores.mean())
        trend = _trend(scores - centre, np.abs(errors))
        errors = errors / cls(centre, trend, 0.0, 0.0).spread(scores)
        return cls(centre, trend, _reach(-errors), _reach(errors), outcome.floor)

    @classmethod
    def uninformed(cls, outcome: Outcome, weights: Ints, aim: Aim) -> Self:
        return cls.fit(outcome.blank_scores(weights, len(outcome)), outcome, weights, aim)

    def on_its_scale(self, outcome: Outcome) -> Outcome:
        return of_kind(outcome, Continuous).logged(self.floor) if self.floor else outcome

    def predictions(self, scores: Floats) -> dict[str, Array]:
        spread = self.spread(scores)
        found = {
            "predicted": scores,
            "low": scores - self.below * spread,
            "high": scores + self.above * spread,
        }
        return {name: in_units(each, self.floor) for name, each in found.items()}

    def spread(self, scores: Floats) -> Floats:
        return np.maximum(1 + self.trend * (scores - self.centre), LEAST_SPREAD)


def _trend(centred: Floats, sizes: Floats) -> float:
    """The slope of the errors' relative size, shrunk by what chance alone would give."""
    if not np.ptp(centred) or not sizes.any():
        return 0.0
    products = centred * (sizes / sizes.mean() - 1)
    total, by_chance = products.sum(), np.mean(centred**2) * np.var(sizes / sizes.mean())
    if total**2 <= by_chance * len(sizes):
        return 0.0
    return float((total - by_chance * len(sizes) / total) / (centred @ centred))


def _reach(errors: Floats) -> float:
    """What a new error exceeds with chance `TAIL`. Beyond the largest, the tail is exponential."""
    reach = float(np.quantile(errors, 1 - TAIL, method="weibull"))
    beyond_largest = 1 / (len(errors) + 1)
    if beyond_largest > TAIL and len(errors) > 1:
        largest = np.sort(errors)[-max(2, len(errors) // 4 + 1) :]
        reach += float(np.mean(largest[1:] - largest[0]) * np.log(beyond_largest / TAIL))
    return max(reach, 0.0)
