"""Intervals for means over predictions, with groups as the units."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
from scipy.special import stdtrit

from panelist.arrays import Array, Floats, Ints
from panelist.validation.intervals import Interval, Z

# The final model is none of the resamples' models, and has a threshold and a calibration of its
# own. Checked with `benchmarks.questions.simulations thresholds`.
STUDY_WIDENING = 1.4
AIMED_WIDENING = 1.75  # for the calls at a target's threshold, which a few extreme scores place
PRIOR_GROUPS = 4  # the worth of taking a group's samples for copies, beside what is observed


def wilson(share: Any, count: Any) -> tuple[Any, Any]:
    centre = count * share + Z**2 / 2
    reach = Z * np.sqrt(count * share * (1 - share) + Z**2 / 4)
    low, high = (centre - reach) / (count + Z**2), (centre + reach) / (count + Z**2)
    return np.clip(low, 0, share), np.clip(high, share, 1)


@dataclass(frozen=True, eq=False)
class Predictions:
    """Whose predictions some arrays hold."""

    row: Ints  # (predictions,) the sample
    group: Ints  # (predictions,)
    widening: float = 1.0  # on standard errors

    @classmethod
    def of_study(cls, row: Ints, groups: Ints) -> Self:
        return cls(row, groups[row], STUDY_WIDENING)

    @classmethod
    def of_cohort(cls, groups: Ints) -> Self:
        return cls(np.arange(len(groups)), groups)

    @property
    def at_a_target(self) -> Self:
        return type(self)(self.row, self.group, AIMED_WIDENING)

    def take(self, which: Array) -> Self:
        return type(self)(self.row[which], self.group[which], self.widening)

    @cached_property
    def units(self) -> int:
        return len(np.unique(self.group))

    def variance(self, influence: Floats) -> float:
        """Of an estimate whose error is the sum of `influence` (predictions,)."""
        totals = np.bincount(self.group, influence)
        return float(totals @ totals) * self.units / max(self.units - 1, 1)

    def worth(self, hits: Array) -> float:
        """The number of independent samples that would pin a share down as well."""
        by_sample, by_group = (np.bincount(each) / len(hits) for each in (self.row, self.group))
        independent, copies = by_sample @ by_sample, by_group @ by_group
        share = float(hits.mean())
        observed = self.variance((hits - share) / len(hits))
        evidence = 4 * self.units
        pooled = (evidence * observed + PRIOR_GROUPS * copies) / (
            evidence * share * (1 - share) + PRIOR_GROUPS
        )
        return float(1 / max(pooled, independent) / self.widening**2)

    def share(self, hits: Array) -> Interval:
        share = float(hits.mean())
        return Interval(share, *map(float, wilson(share, self.worth(hits))))

    def loss(self, losses: Floats, most: float = 1.0) -> Interval:
        """The mean of losses from 0 to about `most`. Large ones are rare, and may be unseen."""
        scaled = losses / most
        mean = float(np.clip(scaled.mean(), 1e-12, 1 - 1e-12))
        variance = self.variance((scaled - mean) / len(losses)) + 0.5 / self.units**2
        low, high = wilson(mean, mean * (1 - mean) / variance / self.widening**2)
        return Interval(float(losses.mean()), float(most * low), float(most * high))

    def around(self, estimate: float, influence: Floats, least_variance: float = 0.0) -> Interval:
        error = max(self.variance(influence), least_variance) ** 0.5
        reach = float(stdtrit(max(self.units - 2, 1), 0.975)) * self.widening * error
        return Interval(float(estimate), float(estimate - reach), float(estimate + reach))
