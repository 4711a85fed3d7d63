"""A measured quantity. A model's score is the predicted value, in the outcome's units."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from panelist.arrays import Array, Floats, Ints
from panelist.outcomes.base import Aim, Calibrator, Outcome, of_kind
from panelist.outcomes.r_squared import RSquared
from panelist.outcomes.ranks import midranks

BANDS = 5
TAIL = 0.025  # the share of values that may fall beyond each limit of a prediction
LEAST_SPREAD = 0.3  # of the mean absolute error


@dataclass(frozen=True, eq=False)
class Continuous(Outcome):
    kind = "continuous"
    values: Floats

    def __post_init__(self) -> None:
        object.__setattr__(self, "values", np.asarray(self.values, np.float64))

    @property
    def strata(self) -> Ints:
        return np.zeros(len(self), np.int64)

    @property
    def bands(self) -> Ints:
        fifth = (BANDS * midranks(self.values)).astype(np.int64)
        return np.unique(fifth, return_inverse=True)[1]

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

    @classmethod
    def fit(cls, scores: Floats, outcome: Outcome, weights: Ints, aim: Aim) -> Self:
        # A copy of a row says nothing new about the tails.
        present = weights > 0
        scores = scores[present]
        errors = of_kind(outcome, Continuous).values[present] - scores
        centre = float(scores.mean())
        trend = _trend(scores - centre, np.abs(errors))
        errors = errors / cls(centre, trend, 0.0, 0.0).spread(scores)
        return cls(centre, trend, _reach(-errors), _reach(errors))

    @classmethod
    def uninformed(cls, outcome: Outcome, weights: Ints, aim: Aim) -> Self:
        return cls.fit(outcome.blank_scores(weights, len(outcome)), outcome, weights, aim)

    def predictions(self, scores: Floats) -> dict[str, Array]:
        spread = self.spread(scores)
        return {
            "predicted": scores,
            "low": scores - self.below * spread,
            "high": scores + self.above * spread,
        }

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
