"""R²: the share of squared error that a model saves over the mean of its training rows."""

import math
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from panelist.arrays import Floats, Ints
from panelist.outcomes.base import Metric, Tally

# Both were chosen with `benchmarks.verdict.other_kinds --tuning`;
# docs/reference/statistics.md explains them.
GROWTH = 5.0
EVIDENCE = 2.0  # a weak signal's R² lies half as many errors above 0 as its correlation does


@dataclass(frozen=True, eq=False)
class RSquared(Metric):
    """Squared errors are summed over all resamples before they are divided.

    The training rows are those that are not held out. A cohort that is held out whole is compared
    with its own mean.
    """

    name = "R²"
    chance, useful, least, most = 0.0, 0.25, -math.inf, 1.0
    values: Floats
    groups: Ints
    ignores_level: bool = False  # then errors and outcomes count from their held-out means

    def apart_from_level(self) -> "RSquared":
        return replace(self, ignores_level=True)

    def value(self, scores: Floats, rows: Ints) -> float:
        losses = self._losses(scores[None], rows, np.zeros(len(rows), np.int64))
        return 1 - float(losses.sum()) / self.weight(rows)

    def weight(self, rows: Ints) -> float:
        return float(self._null_losses(rows, np.zeros(len(rows), np.int64)).sum())

    def tally(self, scores: Floats, row: Ints, resample: Ints) -> Tally:
        _, starts, number = np.unique(resample, return_index=True, return_inverse=True)
        losses, null = self._losses(scores, row, number), self._null_losses(row, number)
        weights = np.add.reduceat(null, starts)
        left = losses.sum(axis=1, keepdims=True) / null.sum()
        influence = [np.bincount(self.groups[row], each) for each in left * null - losses]
        values = 1 - np.add.reduceat(losses, starts, axis=1) / weights
        return Tally(values, np.array(influence) / null.sum(), weights)

    def _losses(self, scores: Floats, row: Ints, number: Ints) -> Floats:
        errors = self.values[row] - scores
        if self.ignores_level:
            starts, sizes = np.unique(number, return_index=True, return_counts=True)[1:]
            errors -= (np.add.reduceat(errors, starts, axis=1) / sizes)[:, number]
        return errors**2

    def _null_losses(self, row: Ints, number: Ints) -> Floats:
        centred, sizes = self._centred[row], np.bincount(number)
        training_rows = np.maximum(len(self.values) - sizes, 1)
        guess = np.bincount(number, centred) / (sizes if self.ignores_level else -training_rows)
        # Rows that all equal the training mean must not divide by zero.
        least = max(1e-12 * float(self.values.var()), 1e-100)
        return np.maximum((centred - guess[number]) ** 2, least)

    @cached_property
    def _centred(self) -> Floats:
        return self.values - self.values.mean()

    @cached_property
    def _tails(self) -> float:
        """The variance of the squares over that for a normal outcome, and at least 1."""
        squares = self._centred**2
        return max(1.0, float(np.var(squares / (squares.mean() or 1.0))) / 2)

    @property
    def units(self) -> int:
        """With long tails, a few groups hold most of the squared error."""
        return max(2, round(self.subjects / self._tails))

    @property
    def subjects(self) -> int:
        return int(np.count_nonzero(np.bincount(self.groups)))

    @property
    def design_effect(self) -> float:
        totals = np.bincount(self.groups, self._centred)
        return max(1.0, float(totals @ totals / (self._centred @ self._centred or 1.0)))

    def typical_variance(self, value: float) -> float:
        """Like the normal theory's 4R²(1 − R²)²/n, but a model's own noise remains at 0."""
        shape = (1 - value) ** 2 * (1 + GROWTH * value) if value > 0 else 1 - value
        return shape / len(self.values)

    def mixing(self, value: float) -> float:
        return 1 - max(value, 0.0)

    def above_chance(self, value: float) -> float:
        if value <= 0:
            return EVIDENCE * (2 - 2 * math.sqrt(1 - value))
        top, here = math.sqrt(1 + GROWTH), math.sqrt(1 + GROWTH * min(value, 1 - 1e-12))
        return EVIDENCE * 2 / top * (math.atanh(here / top) - math.atanh(1 / top))

    def sharpened(self, value: float, blur: float) -> float:
        return value / (value + (1 - value) * blur**2)
