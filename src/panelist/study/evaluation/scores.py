"""A pipeline's records over all resamples, as arrays."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from panelist.arrays import Bools, Floats, Ints
from panelist.data.preparation.prepare import Panel
from panelist.study.config.settings import Pipeline
from panelist.study.execution.tasks import Record, Resample
from panelist.study.execution.worklist import Worklist
from panelist.study.fitting import Calibration
from panelist.study.plan import Plan
from panelist.validation.scores import HeldOut


@dataclass(frozen=True, eq=False)
class ResampleScores:
    """One pipeline at one size on one resample."""

    resample: Resample
    scores: Floats  # of the rows that `resample.scores` names
    neutral: float
    size: int
    panel: Panel
    calibration: Calibration
    loo_wrong: Bools | None

    @classmethod
    def of(cls, resample: Resample, record: Record, size_index: int) -> Self:
        """A fit that failed knows nothing: it gives every row the same score."""
        rows = np.count_nonzero((resample.weights == 0) | (resample.scores == "all"))
        fit: Record = record["fits"][size_index] if "fits" in record else {"scores": np.zeros(rows)}
        panel = fit.get("panel", {"features": (), "terms": None})
        terms = panel["terms"] and tuple(map(tuple, panel["terms"]))
        neutral = fit.get("neutral", 0.0)
        odds = resample.weights @ resample.y / (resample.weights @ (1 - resample.y))
        calibration = Calibration(0.0, float(np.log(odds)), None, neutral)
        return cls(
            resample,
            np.array(fit["scores"], np.float64),
            neutral,
            fit.get("size", 0),
            Panel(tuple(panel["features"]), terms),
            Calibration(**fit["calibration"]) if "calibration" in fit else calibration,
            np.array(fit["loo_wrong"], bool) if "loo_wrong" in fit else None,
        )

    @property
    def held_out(self) -> Floats:
        keeps_all = self.resample.scores == "all"
        return self.scores[self.resample.weights == 0] if keeps_all else self.scores


@dataclass(frozen=True, eq=False)
class Configuration:
    """One pipeline at one size, on all rows and on every resample."""

    pipeline: Pipeline
    size: int | None  # None where each resample found its own
    final: ResampleScores
    fits: list[ResampleScores]

    @cached_property
    def scores(self) -> Floats:
        return np.concatenate([fit.held_out for fit in self.fits])

    @cached_property
    def probability(self) -> Floats:
        return np.concatenate([fit.calibration.probability(fit.held_out) for fit in self.fits])

    @cached_property
    def predicted(self) -> Bools:
        return np.concatenate([fit.calibration.predicted(fit.held_out) for fit in self.fits])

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
    def of(cls, plan: Plan, worklist: Worklist, pipeline: Pipeline) -> Self:
        records = {each: worklist.record(each, pipeline) for each in (plan.whole, *plan.resamples)}
        configurations = []
        for size_index, size in enumerate(plan.sizes(pipeline)):
            final, *fits = (ResampleScores.of(*entry, size_index) for entry in records.items())
            configurations.append(Configuration(pipeline, size, final, fits))
        return cls(
            pipeline,
            records[plan.whole],
            configurations,
            {each.name: record["error"] for each, record in records.items() if "error" in record},
            sum(record.get("selector_seconds", 0.0) for record in records.values()),
        )

    @property
    def has_model(self) -> bool:
        return "error" not in self.final


def held_out_rows(plan: Plan) -> tuple[Ints, Ints]:
    """The resample and the sample of each held-out score."""
    resample, row = np.nonzero(np.array([each.weights for each in plan.resamples]) == 0)
    return resample.astype(np.int64), row.astype(np.int64)


def held_out(plan: Plan, configurations: Sequence[Configuration]) -> HeldOut:
    resample, row = held_out_rows(plan)
    scores = np.array([each.scores for each in configurations])
    return HeldOut(plan.dataset.y, plan.dataset.groups, row, resample, scores)
