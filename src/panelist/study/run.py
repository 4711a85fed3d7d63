"""A study from start to finish."""

import time
from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace
from importlib.util import find_spec
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from panelist.data.preparation.training import Training
from panelist.errors import InputError
from panelist.models.linear.lasso_path import LassoProblem
from panelist.study.evaluation.choice import Comparison
from panelist.study.evaluation.permutations import Permutations
from panelist.study.evaluation.race import Race
from panelist.study.evaluation.replication import Replication
from panelist.study.execution.checkpoints import Checkpoints
from panelist.study.execution.forecast import Forecast
from panelist.study.execution.progress import Progress
from panelist.study.execution.resources import Footprint, gigabytes
from panelist.study.execution.tasks import TaskRunner
from panelist.study.execution.threads import Executor, threads
from panelist.study.execution.worklist import Worklist
from panelist.study.model.final import final_model
from panelist.study.model.model import COMPACT, Models
from panelist.study.model.overlap import KnownSamples
from panelist.study.plan import Plan
from panelist.study.questions.answers import Asked, existing_tests, with_answers
from panelist.study.results.details import details
from panelist.study.results.finished import FinishedStudy
from panelist.study.results.schema.details import MOST_DESCRIBED
from panelist.study.results.schema.new_samples import Origin
from panelist.study.results.summary import measure, summarise, timing
from panelist.study.results.tables import predictions_table, selections_table

LARGE_BYTES = 2**30


class Study:
    """Creating one checks that it can run; `run` computes it."""

    def __init__(
        self, plan: Plan, checksum: str, jobs: int | None, scheduler: Any, progress: Progress
    ) -> None:
        self.plan, self.checksum = plan, checksum
        self.scheduler, self.progress = scheduler, progress
        sizes = sum(len(plan.sizes(pipeline)) for pipeline in plan.pipelines)
        held_out = sum(np.count_nonzero(each.weights == 0) for each in plan.resamples)
        self.footprint = Footprint.of(plan.cohort, plan.pipelines, int(sizes * held_out))
        self.jobs = self.footprint.jobs_that_fit(1 if scheduler else jobs)
        self.memory = self.footprint.peak(self.jobs)
        if scheduler and not find_spec("distributed"):
            raise InputError("--scheduler needs Dask: install panelist with its [dask] extra.")
        _check_parameters(plan)

    def run(self, checkpoints: Checkpoints) -> FinishedStudy:
        start, plan = time.perf_counter(), self.plan
        with self._compiling_ahead(), threadpool_limits(1), self._executor() as executor:
            worklist = Worklist(self.checksum, plan.settings, checkpoints, executor, self.progress)
            self._compute(worklist, executor)
            comparison = Race(plan, worklist, self.progress).compare()
            replication = Replication.of(plan, worklist, self.progress, comparison.winner)
            asked = Asked.of(plan, worklist, self.progress, comparison)
            shuffles = Permutations(plan, worklist, self.progress)
            return self._finish(comparison, replication, asked, shuffles, start, executor.workers)

    def _compiling_ahead(self) -> AbstractContextManager[None]:
        pipelines, outcome = self.plan.pipelines, self.plan.dataset.target
        methods = {each.built_in for one in pipelines for each in (one.selector, one.classifier)}
        if self.jobs < 2 or "lasso" not in methods:
            return nullcontext()
        return LassoProblem.of(Training.of(np.zeros((len(outcome), 1)), outcome)).compiled_ahead()

    def _executor(self) -> AbstractContextManager[Executor]:
        settings, cached = self.plan.settings, self.footprint.cached(self.jobs)
        runner = TaskRunner(self.plan.cohort, settings, cached)
        if not self.scheduler:
            return threads(runner, self.jobs)
        from panelist.study.execution.cluster import cluster

        return cluster(runner, self.scheduler, self.progress)

    def _compute(self, worklist: Worklist, executor: Executor) -> None:
        plan, pipelines = self.plan, self.plan.pipelines + self.plan.baselines
        audited = [resample for audit in plan.audits for resample in audit]
        first, *resamples = plan.resamples
        tasks = worklist.missing(
            [first, plan.whole, *resamples], pipelines, lambda each: plan.opening(each) + 1
        )
        tasks += worklist.missing(audited, plan.pipelines)
        total = sum(plan.opening(each) + 1 for each in pipelines) + len(audited) * len(
            plan.pipelines
        )
        if done := total - sum(len(task.pipelines) for task in tasks):
            self.progress.note(f"Resuming: {done:,} of {total:,} fits are already done.")
        if self.memory > LARGE_BYTES:
            self.progress.note(f"Estimated memory: {gigabytes(self.memory)}.")
        self.progress.start("Resamples (the first run compiles the methods)", len(tasks))
        forecast = Forecast(plan, tasks, executor.workers, self.memory, self.progress)
        for pilot, records in executor.run(forecast.pilots()):
            forecast.watch(pilot, records)
        worklist.compute(tasks, forecast.watch)

    def _finish(
        self,
        comparison: Comparison,
        replication: Replication,
        asked: Asked,
        shuffles: Permutations,
        start: float,
        workers: int,
    ) -> FinishedStudy:
        plan, dataset = self.plan, self.plan.dataset
        test = shuffles.test(comparison) if plan.settings.permutations else None
        self.progress.start("Summing up", 0)
        by_name = {each.scores.pipeline.name: each for each in comparison.pipelines}
        models = {
            name: final_model(plan, each.chosen)
            for name, each in by_name.items()
            if each.scores.has_model
        }
        if comparison.signal:
            compact = final_model(plan, comparison.compact)
            models[COMPACT] = replace(compact, name=COMPACT)
        figures = {name: each.performance for name, each in by_name.items()}
        figures[comparison.winner.chosen.pipeline.name] = comparison.verdict.performance
        measured = {name: measure(plan, each, figures[name]) for name, each in by_name.items()}
        if smaller := comparison.smaller:
            measured[COMPACT] = measure(plan, smaller, smaller.performance)
        summary = summarise(
            plan, self.checksum, comparison, models, measured, replication, shuffles, test
        )
        summary, singly = with_answers(summary, plan, comparison, asked)
        data, verdict = summary.data, summary.verdict
        figures[COMPACT] = comparison.verdict.compact_performance
        origin = Origin(
            source=data.source,
            samples=data.samples,
            classes=data.classes,
            events=data.events,
            performance=figures,
            optimistic=bool(data.optimistic),
        )
        scored = filter(None, [*comparison.pipelines, comparison.baseline])
        configurations = [one for each in scored for one in each.scores.configurations]
        in_panels = {
            feature
            for each in comparison.pipelines
            for feature in each.chosen.final.panel.features[:MOST_DESCRIBED]
        }
        return FinishedStudy(
            summary=summary,
            details=details(plan, comparison, models, measured, singly),
            predictions=predictions_table(plan, configurations),
            selections=selections_table(plan, configurations),
            saved_models=Models(
                models, verdict.pipeline, verdict.signal, data.split, origin, existing_tests(plan)
            ),
            known_samples=KnownSamples.of(dataset, plan.cohort, in_panels),
            associations=singly,
            timing=timing(comparison, time.perf_counter() - start, workers),
        )


def _check_parameters(plan: Plan) -> None:
    for pipeline in plan.pipelines:
        for method in (pipeline.selector, pipeline.classifier):
            try:
                if method.location:
                    method.build().check_parameters()
            except ValueError as error:
                raise InputError(f"A parameter of {method.name!r} is wrong: {error}") from error
