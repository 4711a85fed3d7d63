"""The table of held-out scores, of which every statistic of performance is a function."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from panelist.arrays import Bools, Floats, Ints
from panelist.outcomes.base import Metric, Outcome, Tally
from panelist.outcomes.cohorts import metric_of


@dataclass(frozen=True, eq=False)
class HeldOut:
    """A prediction is the score of a sample that a resample held out."""

    outcome: Outcome
    groups: Ints  # (samples,) codes from 0
    row: Ints  # (predictions,) the sample
    resample: Ints  # (predictions,) rising
    scores: Floats  # (configurations, predictions), and a last axis for several classes

    def __post_init__(self) -> None:
        if self.scores.shape[1:2] != self.row.shape or self.resample.shape != self.row.shape:
            raise ValueError("row, resample and scores need one entry for each prediction.")
        if (np.diff(self.resample) < 0).any():
            raise ValueError("Predictions must be sorted by resample.")
        if np.isnan(self.scores).any():
            raise ValueError("A held-out score is NaN.")

    def take(self, configurations: Sequence[int] | Ints) -> Self:
        return replace(self, scores=self.scores[np.asarray(configurations, np.int64)])

    def among(self, samples: Bools) -> Self:
        """The predictions of these samples alone."""
        kept = samples[self.row]
        return replace(
            self,
            outcome=self.outcome.take(samples),
            groups=np.unique(self.groups[samples], return_inverse=True)[1],
            row=(np.cumsum(samples) - 1)[self.row[kept]],
            resample=self.resample[kept],
            scores=self.scores[:, kept],
        )

    @cached_property
    def without_extremes(self) -> Self | None:
        """None unless a few samples outweigh the others."""
        is_extreme = self.outcome.extremes(self.groups)
        if not is_extreme.any() or is_extreme[self.row].all():
            return None
        return self.among(~is_extreme)

    @cached_property
    def metric(self) -> Metric:
        return metric_of(self.outcome, self.groups)

    @property
    def values(self) -> Floats:
        """(configurations, resamples) Resamples may differ in weight: `means` combines them."""
        return self._tally.values

    @cached_property
    def means(self) -> Floats:
        """(configurations,) The held-out performance."""
        return np.average(self.values, axis=1, weights=self._tally.weights)

    @cached_property
    def covariance(self) -> Floats:
        """Of `means`, with groups as the units and the models as fixed."""
        return self._tally.influence @ self._tally.influence.T

    @property
    def training_share(self) -> float:
        """The share of distinct samples that a resample trains on."""
        return 1 - len(self.row) / (len(self.groups) * self.values.shape[1])

    @cached_property
    def _tally(self) -> Tally:
        return self.metric.tally(self.scores, self.row, self.resample)


def shares_of_samples(row: Ints) -> Floats:
    """A weight for each prediction, so that a sample counts once however often it is held out."""
    return 1 / np.bincount(row)[row]
