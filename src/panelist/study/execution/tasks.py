"""A task: one selector's run on one resample, with every size and classifier that shares it.

A task is a pure function of the data, the settings and its own identity, so threads, a cluster
and a resumed run agree exactly.
"""

from dataclasses import dataclass, replace

import numpy as np

from panelist.data.preparation.cohort import Cohort
from panelist.data.preparation.prepare import PreparedBlock
from panelist.study.config.settings import Pipeline, Settings
from panelist.study.execution.cache import PreparedCache
from panelist.study.execution.clock import working_time
from panelist.study.execution.records import Record
from panelist.study.fitting import SelectorRun
from panelist.study.resample import Resample


@dataclass(frozen=True, eq=False)
class Task:
    resample: Resample
    pipelines: tuple[Pipeline, ...]  # with equal `selection`


class TaskRunner:
    """What one process needs to run the tasks of a study."""

    def __init__(self, cohort: Cohort, settings: Settings, cached: int) -> None:
        self.cohort, self.settings = cohort, replace(settings, pipelines=())
        self._cache = PreparedCache(cached)

    def run(self, task: Task) -> list[Record]:
        """A record for each pipeline."""
        resample, first, cohort = task.resample, task.pipelines[0], self.cohort
        if resample.covariate_rows is not None:
            values = cohort.covariates.values.take(resample.covariate_rows, axis=1)
            cohort = replace(cohort, covariates=replace(cohort.covariates, values=values))
        block = None if first.is_given else first.block
        how = block, first.impute, self.settings.max_gaps, first.ratios, first.forced
        start = working_time()
        with self._cache.borrow(
            (resample.name, *how),
            lambda: PreparedBlock.prepare(
                cohort.among(resample.samples), resample.outcome, resample.weights, *how
            ),
        ) as prepared:
            preparing = working_time() - start
            run = SelectorRun(prepared, resample, first, self.settings.seed)
            records = [_or_failure(run, pipeline) for pipeline in task.pipelines]
        records[0].preparing_seconds = preparing
        return records


def _record(run: SelectorRun, pipeline: Pipeline) -> Record:
    start = working_time() - run.selector_seconds
    record = Record(run.fit_sizes(pipeline), selector_seconds=run.selector_seconds)
    record.dropped_samples = np.flatnonzero(run.prepared.weights != run.resample.weights).tolist()
    if run.resample.is_final:
        record.details = run.selection.details()
        record.usable_features = run.prepared.training.features + len(pipeline.forced)
    record.seconds = working_time() - start - run.selector_seconds
    return record


def _or_failure(run: SelectorRun, pipeline: Pipeline) -> Record:
    try:
        return _record(run, pipeline)
    except MemoryError:
        raise
    except Exception as error:
        return Record(error=f"{type(error).__name__}: {error}")
