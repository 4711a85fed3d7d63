"""Calibrating fits on scores of their training rows, each from a search that left the row out."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from panelist.arrays import Ints
from panelist.outcomes.base import Calibrator
from panelist.study.evaluation.scores import Configuration, ResampleScores
from panelist.study.execution.progress import Progress
from panelist.study.execution.records import Record
from panelist.study.execution.worklist import Worklist
from panelist.study.plan import Plan
from panelist.study.resample import Resample

# The record of an inner resample, the place in it of the size, and the rows that it scores.
_Scored = tuple[Resample, Record, int, Ints]


@dataclass(frozen=True, eq=False)
class _Wanted:
    configuration: Configuration
    fit: ResampleScores

    @property
    def size(self) -> int:
        return self.fit.size if self.configuration.size is None else self.configuration.size

    def task(self, inner: Resample) -> tuple[object, ...]:
        """Sizes and classifiers share a selection, unless it is only as deep as the size."""
        own = self.configuration
        return inner, own.pipeline.selection, self.size if own.size is None else None


def calibrate(
    plan: Plan, worklist: Worklist, progress: Progress, reach: dict[Configuration, int]
) -> None:
    """Each configuration's fit to all rows, and those in so many resamples."""
    folds = {
        _Wanted(each, fit): [] if fit.has_failed else plan.inner_folds(fit.resample, each.pipeline)
        for each, count in reach.items()
        for fit in (each.final, *each.fits[:count])
    }
    users: dict[tuple[object, ...], list[tuple[Resample, _Wanted]]] = {}
    for wanted, own in folds.items():
        for inner, _ in own:
            users.setdefault(wanted.task(inner), []).append((inner, wanted))
    sized, tasks = {}, []
    for key, together in users.items():
        sizes = tuple(sorted({wanted.size for _, wanted in together}))
        sized[key] = replace(together[0][0], sizes=sizes)
        pipelines = {x.configuration.pipeline.name: x.configuration.pipeline for _, x in together}
        tasks += worklist.missing([sized[key]], [*pipelines.values()])
    # Side by side, the tasks of one resample share its preparation.
    tasks.sort(key=lambda task: (task.resample.name, task.pipelines[0].block))
    progress.start("Calibration", len(tasks))
    worklist.compute(tasks)

    def scored(wanted: _Wanted) -> Iterator[_Scored]:
        for inner, rows in folds[wanted]:
            resample = sized[wanted.task(inner)]
            record = worklist.record(resample, wanted.configuration.pipeline)
            if record.error:
                wanted.configuration.inner_failures[inner.name] = record.error
            else:
                yield inner, record, resample.sizes.index(wanted.size), rows

    for wanted in folds:
        wanted.fit.calibration = _calibrator(wanted, [*scored(wanted)])


def _calibrator(wanted: _Wanted, scored: list[_Scored]) -> Calibrator:
    fit, threshold = wanted.fit, wanted.configuration.pipeline.threshold
    outcome, weights = fit.resample.outcome, fit.weights
    aim = replace(fit.resample.aim, threshold=threshold, neutral=fit.neutral)
    if fit.has_failed:
        return outcome.calibrator.uninformed(outcome, weights, aim)
    scores, is_scored = outcome.blank_scores(weights, len(weights)), np.zeros(len(weights), bool)
    for inner, record, size_index, rows in scored:
        own = record.sizes[size_index]
        samples = inner.scored_rows if inner.samples is None else inner.samples[inner.scored_rows]
        places = np.searchsorted(samples, rows)
        scores[rows], is_scored[rows] = np.array(own.scores)[places] * (fit.unit / own.unit), True
    # Without inner folds all scores are alike, and the calibrator knows only the outcomes.
    rows = np.flatnonzero(weights * is_scored if outcome.can_fit(weights * is_scored) else weights)
    return outcome.calibrator.fit(scores[rows], outcome.take(rows), weights[rows], aim)
