"""A time to the first of two events. A model has a score for the hazard of each."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from panelist.arrays import Array, Floats, Ints
from panelist.kinds.survival.hazards import cumulative_hazard
from panelist.kinds.survival.outcome import (
    COMPETING,
    EVENT,
    Survival,
    by_horizon,
    group_of,
    relative_hazards,
    score_model,
    thirds,
)
from panelist.outcomes.base import Aim, Calibrator, Outcome, Tally, of_kind
from panelist.outcomes.harrell import HarrellC

MOST_STEPS = 250  # of a saved model's hazards; with more times, neighbours are merged
_ROWS_AT_ONCE = 2000


class CauseSpecificC(HarrellC):
    """Of the event's own score, among those who are still free of both events."""

    name = "cause-specific C"

    def value(self, scores: Floats, rows: Ints) -> float:
        return super().value(scores if scores.ndim == 1 else scores[:, 0], rows)

    def tally(self, scores: Floats, row: Ints, resample: Ints) -> Tally:
        return super().tally(np.atleast_3d(scores)[..., 0], row, resample)


@dataclass(frozen=True, eq=False)
class Competing(Survival):
    """Selectors and the verdict see the event's hazard, to which the other event is a censoring."""

    kind = "competing"

    @cached_property
    def parts(self) -> list[Survival]:
        return [
            Survival(self.time, self.event == code, entry=self.entry, cohorts=self.cohorts)
            for code in (EVENT, COMPETING)
        ]

    def summary(self) -> dict[str, Any]:
        return super().summary() | {"competing_events": int(np.sum(self.event == COMPETING))}

    def blank_scores(self, weights: Array, count: int) -> Floats:
        return np.zeros((count, 2))

    def metric(self, groups: Ints) -> CauseSpecificC:
        return CauseSpecificC(self.order, groups)

    @property
    def calibrator(self) -> type[Calibrator]:
        return IncidenceCalibration


@dataclass(frozen=True)
class IncidenceCalibration(Calibrator):
    """A Cox model of each score alone. Every pair has the event first."""

    horizon: float
    centres: list[float]  # the mean scores
    slopes: list[float]  # never negative
    steps: list[list[float]]  # the pairs of hazards at the centres, in the order of time
    reach: list[int]  # for each horizon, the number of steps up to it
    cuts: tuple[float, float]  # the least and the greatest risk of the intermediate group
    other_horizons: tuple[float, ...] = ()
    start: float = 0.0  # a risk is that of someone who is free of both events at this time

    @classmethod
    def fit(cls, scores: Floats, outcome: Outcome, weights: Ints, aim: Aim) -> Self:
        copies = np.repeat(np.arange(len(weights)), weights)
        rows, scores = of_kind(outcome, Competing).take(copies), scores[copies]
        centres, slopes = zip(*map(score_model, scores.T, rows.parts), strict=True)
        return cls.with_slopes(scores, rows, centres, slopes, rows.horizons(aim))

    @classmethod
    def with_slopes(
        cls,
        scores: Floats,
        rows: Competing,
        centres: Sequence[float],
        slopes: Sequence[float],
        horizons: Floats,
    ) -> Self:
        """With the baseline hazards and the risk groups of these rows."""
        times = np.unique(rows.time[(rows.event > 0) & (rows.time < horizons.max())])
        times = np.union1d(times[:: 1 + len(times) // (MOST_STEPS + 1)], horizons)
        relative = map(relative_hazards, scores.T, centres, slopes)
        hazards = [
            cumulative_hazard(part.order, np.ones(len(rows)), times, each)
            for part, each in zip(rows.parts, relative, strict=True)
        ]
        steps = np.diff(hazards, prepend=0).T.tolist()
        first, *others = horizons.tolist()
        reach = np.searchsorted(times, horizons, "right").tolist()
        found = cls(first, [*centres], [*slopes], steps, reach, (0, 0), tuple(others), rows.start)
        return replace(found, cuts=thirds(found.predictions(scores)["risk"]))

    @classmethod
    def uninformed(cls, outcome: Outcome, weights: Ints, aim: Aim) -> Self:
        return cls.fit(outcome.blank_scores(weights, len(outcome)), outcome, weights, aim)

    @property
    def slope(self) -> float:
        """0 only if every sample gets the same risks."""
        return max(self.slopes)

    def predictions(self, scores: Floats) -> dict[str, Array]:
        pieces = np.array_split(scores, 1 + len(scores) // _ROWS_AT_ONCE)
        risks, either = np.concatenate([*map(self._incidences, pieces)], axis=2)
        rest = {"competing_risk": (either[0] - risks[0]).clip(0)}
        return (
            by_horizon(risks, self.other_horizons) | rest | {"group": group_of(risks[0], self.cuts)}
        )

    def _incidences(self, scores: Floats) -> Floats:
        """(2, horizons, rows) Of the event, and of either event.

        Each step shares out those who leave by the two hazards, so the risks never pass 1.
        """
        relative = map(relative_hazards, scores.T, self.centres, self.slopes)
        own, other = map(np.multiply.outer, np.transpose(self.steps), relative)
        both, last = own + other, np.subtract(self.reach, 1)
        ended = -np.expm1(-np.cumsum(both, axis=0))
        gained = np.diff(ended, axis=0, prepend=0) * own / np.maximum(both, 1e-300)
        return np.array([np.minimum(np.cumsum(gained, axis=0), ended)[last], ended[last]])
