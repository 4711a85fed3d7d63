"""A pipeline's records over all resamples, as arrays."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Self

import numpy as np

from panelist.arrays import Array, Bools, Floats, Ints
from panelist.data.preparation.prepare import Panel
from panelist.outcomes.base import Calibrator
from panelist.study.config.settings import Pipeline
from panelist.study.execution.records import Record, SizeRecord
from panelist.study.execution.worklist import Worklist
from panelist.study.plan import Plan
from panelist.study.resample import Resample
from panelist.validation.scores import HeldOut
from panelist.validation.verdict.race import PartlyHeldOut


@dataclass(eq=False)
class ResampleScores:
    """One pipeline at one size on one resample."""

    resample: Resample
    scores: Floats  # of its `scored_rows`
    neutral: float
    size: int
    panel: Panel
    unit: float
    loo_wrong: Bools | None
    dropped_samples: list[int]
    has_failed: bool
    calibration: Calibrator | None = None  # added where it is used

    @classmethod
    def of(cls, resample: Resample, record: Record, size_index: int) -> Self:
        """A fit that failed knows nothing: it gives every row the same score."""
        fit = SizeRecord() if record.error else record.sizes[size_index]
        blank = resample.outcome.blank_scores(resample.weights, len(resample.scored_rows))
        return cls(
            resample,
            blank if record.error else np.array(fit.scores, np.float64).reshape(blank.shape),
            fit.neutral,
            fit.size,
            fit.panel,
            fit.unit,
            None if fit.loo_wrong is None else np.array(fit.loo_wrong, bool),
            record.dropped_samples,
            bool(record.error),
        )

    @property
    def weights(self) -> Ints:
        """Of the rows that it was trained on."""
        weights = self.resample.weights.copy()
        weights[self.dropped_samples] = 0
        return weights

    @property
    def held_out(self) -> Floats:
        keeps_all = self.resample.keeps == "all"
        return self.scores[self.resample.weights == 0] if keeps_all else self.scores


@dataclass(frozen=True, eq=False)
class Configuration:
    """One pipeline at one size, on all rows and on the first resamples or all."""

    pipeline: Pipeline
    size: int | None  # None where each resample found its own
    final: ResampleScores
    fits: list[ResampleScores]
    inner_failures: dict[str, str] = field(default_factory=dict)  # causes, as calibration met them

    @cached_property
    def scores(self) -> Floats:
        return np.concatenate([fit.held_out for fit in self.fits])

    @cached_property
    def predictions(self) -> dict[str, Array]:
        """What the outcome's calibrator makes of the first of `scores`, or of all, or of none."""
        each = [fit.calibration.predictions(fit.held_out) for fit in self.fits if fit.calibration]
        return {name: np.concatenate([one[name] for one in each]) for name in (*each, {})[0]}

    @property
    def calibrated(self) -> int:
        """The number of resamples that `predictions` cover."""
        return sum(fit.calibration is not None for fit in self.fits)

    @property
    def panels(self) -> list[tuple[int, ...]]:
        return [fit.panel.features for fit in self.fits]


@dataclass(frozen=True, eq=False)
class PipelineScores:
    """One pipeline at all its sizes."""

    pipeline: Pipeline
    final: Record  # of the task on all rows
    configurations: list[Configuration]
    failures: dict[str, str]  # the cause, by the resample's name
    selector_seconds: float  # summed over the resamples and all rows

    @classmethod
    def of(cls, plan: Plan, worklist: Worklist, pipeline: Pipeline, count: int) -> Self:
        """In the first `count` resamples."""
        resamples = plan.whole, *plan.resamples[:count]
        records = {each: worklist.record(each, pipeline) for each in resamples}
        configurations = []
        for size_index, size in enumerate(plan.sizes(pipeline)):
            final, *fits = (ResampleScores.of(*entry, size_index) for entry in records.items())
            configurations.append(Configuration(pipeline, size, final, fits))
        return cls(
            pipeline,
            records[plan.whole],
            configurations,
            {each.name: record.error for each, record in records.items() if record.error},
            sum(record.selector_seconds for record in records.values()),
        )

    @property
    def has_model(self) -> bool:
        return not self.final.error


def sizes_of(configurations: Sequence[Configuration]) -> tuple[int, ...]:
    """For `Resample.sizes`, which is empty where each resample finds its own."""
    return tuple(each.size for each in configurations if each.size is not None)


def held_out_rows(plan: Plan, count: int | None = None) -> tuple[Ints, Ints]:
    """The resample and the sample of each held-out score, in the first `count` resamples."""
    resample, row = np.nonzero(np.array([each.weights for each in plan.resamples[:count]]) == 0)
    return resample.astype(np.int64), row.astype(np.int64)


def held_out(
    plan: Plan, configurations: Sequence[Configuration], count: int | None = None
) -> HeldOut:
    """In the first `count` resamples, or as far as any of them was scored."""
    resample, row = held_out_rows(plan, count or max(len(each.fits) for each in configurations))
    own = [each.scores[: len(row)] for each in configurations]
    scores = np.array([np.resize(each, (len(row), *each.shape[1:])) for each in own])
    table = plan.dataset.target, plan.dataset.groups, row, resample, scores
    reach = np.array([len(each) for each in own])
    return HeldOut(*table) if reach.min() == len(row) else PartlyHeldOut(*table, reach)
