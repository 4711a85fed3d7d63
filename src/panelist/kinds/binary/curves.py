"""ROC and precision–recall curves of one model, with pointwise 95% bands."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import scipy
from scipy.special import ndtr, ndtri

from panelist.arrays import Floats, Ints
from panelist.kinds.binary.metric import groups_by_class
from panelist.outcomes.auc import counts_above
from panelist.validation.intervals import Interval, Z

GRID = np.arange(101) / 100
# False positive rates to compute on: dense at the ends, where a curve is steep.
RATES = np.concatenate([[0], ndtr(np.linspace(-5, 5, 801)), [1]])
FARTHEST_SHIFT = 10.0  # in SDs of the negatives
BINORMAL_GROUPS = 5  # the worth of the binormal shape beside the observed one


def observed_curves(score: Floats, y: Ints, groups: Ints) -> dict[str, Any]:
    """What each threshold on a fixed model's score did in one cohort."""
    roc = _Roc.of(score, y)
    recall, precision = roc.sensitivity[1:], _precision(roc.rate[1:], roc.sensitivity[1:], y.mean())
    reached = precision[np.searchsorted(recall, GRID[1:])]
    average = float(np.diff(roc.sensitivity) @ precision)
    return _entries(roc, *roc.band(*groups_by_class(y, groups)), reached, average, y.mean())


def expected_curves(probability: Floats, y: Ints, groups: Ints, auc: Interval) -> dict[str, Any]:
    """What each threshold on the final model will do in new samples.

    The held-out predictions of all resamples give the curve its shape. Its height follows `auc`,
    which is free of the luck that made this size the chosen one.
    """
    negatives, positives = groups_by_class(y, groups)
    shapes = _Roc.of(probability, y).for_new_samples(int(np.sum(y == 0))), _Roc(RATES, RATES)

    def with_area(area: float) -> _Roc:
        # A few negatives say little about the shape, so it leans on that of two normal classes.
        both = [shape.with_area(area).at(RATES) for shape in shapes]
        return _Roc(RATES, np.average(both, axis=0, weights=[negatives, BINORMAL_GROUPS]))

    roc = with_area(auc.estimate)
    low, high = roc.band(negatives, positives)
    low = _Roc(RATES, np.minimum(low.sensitivity, with_area(auc.low).sensitivity))
    high = _Roc(RATES, np.maximum(high.sensitivity, with_area(auc.high).sensitivity))
    precision = roc.precision(GRID[1:], y.mean())
    average = roc.precision(GRID[1:] - 0.005, y.mean()).mean()
    return _entries(roc, low, high, precision, average, y.mean())


@dataclass(frozen=True, eq=False)
class _Roc:
    """The corners of a curve; neither array ever falls."""

    rate: Floats  # of false positives
    sensitivity: Floats

    @classmethod
    def of(cls, score: Floats, y: Ints) -> Self:
        false, true = counts_above(score, y)
        return cls(false / false[-1], true / true[-1])

    def at(self, rates: Floats) -> Floats:
        """The sensitivity; where the curve is vertical, its top."""
        return np.interp(rates, self.rate, self.sensitivity, left=0.0)

    def precision(self, recall: Floats, prevalence: float) -> Floats:
        """At the lowest rate that reaches each recall."""
        rate = np.interp(-recall, -self.sensitivity[::-1], self.rate[::-1])
        return _precision(rate, recall, prevalence)

    def for_new_samples(self, negatives: int) -> "_Roc":
        """A score below k of n negatives is below between k and k + 1 of n + 1 new ones."""
        within = GRID[1:] - 0.005
        rates = ((negatives + 1) * RATES[:, None] - within) / negatives
        return _Roc(RATES, self.at(rates).mean(axis=1))

    def with_area(self, area: float) -> "_Roc":
        """The curve once all positives have moved equally far on the negatives' normal scale."""
        normal = ndtri(self.rate)

        def excess(shift: float) -> float:
            return float(np.trapezoid(self.sensitivity, ndtr(normal + shift))) - area

        reach = FARTHEST_SHIFT
        if excess(-reach) * excess(reach) < 0:
            shift = scipy.optimize.brentq(excess, -reach, reach, xtol=1e-9)
        else:
            shift = np.copysign(reach, 0.5 - area)
        return _Roc(ndtr(normal + shift), self.sensitivity)

    def band(self, negatives: int, positives: int) -> tuple["_Roc", "_Roc"]:
        """Few positives blur the sensitivity and few negatives the rate; add both in quadrature."""
        middle = self.at(RATES)
        down, up = (
            np.hypot(own - middle, self.at(rates) - middle)
            for own, rates in zip(
                _wilson(middle, positives), _wilson(RATES, negatives), strict=True
            )
        )
        low = np.minimum.accumulate(np.maximum(middle - down, 0)[::-1])[::-1]
        high = np.maximum.accumulate(np.minimum(middle + up, 1))
        return _Roc(RATES, low), _Roc(RATES, high)


def _wilson(share: Floats, count: int) -> tuple[Floats, Floats]:
    centre = count * share + Z**2 / 2
    reach = Z * np.sqrt(count * share * (1 - share) + Z**2 / 4)
    low, high = np.clip(np.array([centre - reach, centre + reach]) / (count + Z**2), 0, 1)
    return low, high


def _precision(rate: Floats, recall: Floats, prevalence: float) -> Floats:
    return prevalence * recall / (prevalence * recall + (1 - prevalence) * rate)


def _entries(
    roc: _Roc, low: _Roc, high: _Roc, precision: Floats, average: float, prevalence: float
) -> dict[str, Any]:
    sensitivity, recall = roc.at(GRID), GRID[1:]
    return {
        "roc": {
            "false_positive_rate": GRID.tolist(),
            "sensitivity": sensitivity.tolist(),
            "low": np.minimum(low.at(GRID), sensitivity).tolist(),
            "high": np.maximum(high.at(GRID), sensitivity).tolist(),
        },
        "average_precision": float(average),
        "precision_recall": {
            "recall": recall.tolist(),
            "precision": precision.tolist(),
            "low": np.minimum(low.precision(recall, prevalence), precision).tolist(),
            "high": np.maximum(high.precision(recall, prevalence), precision).tolist(),
        },
    }
