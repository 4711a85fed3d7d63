"""A study from start to finish."""

import time
from contextlib import AbstractContextManager
from importlib.metadata import version
from importlib.util import find_spec
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

import panelist
from panelist.data.training import Training
from panelist.errors import InputError
from panelist.study import summary
from panelist.study.cautions import cautions
from panelist.study.checkpoints import Checkpoints
from panelist.study.details import details
from panelist.study.executors import Executor, threads
from panelist.study.final_models import final_model
from panelist.study.findings import Findings
from panelist.study.halves import Replication
from panelist.study.judgement import Judgement
from panelist.study.known_samples import KnownSamples
from panelist.study.ledger import Ledger
from panelist.study.markers import MOST_DESCRIBED
from panelist.study.model import Models
from panelist.study.plan import Plan
from panelist.study.progress import Progress, duration
from panelist.study.resources import Footprint, gigabytes
from panelist.study.shuffles import Shuffles
from panelist.study.storage import FORMAT
from panelist.study.tables import predictions_table, selections_table
from panelist.study.tasks import Record, Task, Workbench
from panelist.study.trials import Trial

LONG_SECONDS = 30
LARGE_BYTES = 2**30
LIBRARIES = ("numpy", "scipy", "numba", "scikit-learn", "pandas")


class Study:
    """Creating one checks that it can run; `conduct` computes it."""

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
        progress.start("Loading the methods (the first run compiles them)", 0)
        _rehearse(plan)

    def conduct(self, checkpoints: Checkpoints) -> Findings:
        start, plan = time.perf_counter(), self.plan
        with threadpool_limits(1), self._executor() as executor:
            ledger = Ledger(self.checksum, plan.settings, checkpoints, executor, self.progress)
            self._compute(ledger, executor.workers)
            trials = [Trial.of(plan, ledger, pipeline) for pipeline in plan.pipelines]
            baselines = [Trial.of(plan, ledger, pipeline) for pipeline in plan.baselines]
            judgement = Judgement.of(plan, trials, baselines)
            replication = Replication.of(plan, ledger, self.progress, judgement.winner)
            findings = self._findings(judgement, replication, Shuffles(plan, ledger, self.progress))
        findings.timing.update(seconds=time.perf_counter() - start, workers=executor.workers)
        return findings

    def _executor(self) -> AbstractContextManager[Executor]:
        settings, pools = self.plan.settings, self.footprint.pools(self.jobs)
        workbench = Workbench(self.plan.cohort, settings.seed, settings.max_gaps, pools)
        if not self.scheduler:
            return threads(workbench, self.jobs)
        from panelist.study.cluster import cluster

        return cluster(workbench, self.scheduler, self.progress)

    def _compute(self, ledger: Ledger, workers: int) -> None:
        plan, pipelines = self.plan, self.plan.pipelines + self.plan.baselines
        audited = [resample for audit in plan.audits for resample in audit]
        first, *resamples = plan.resamples
        tasks = ledger.missing([first, plan.whole, *resamples], pipelines)
        tasks += ledger.missing(audited, plan.pipelines)
        total = (len(plan.resamples) + 1) * len(pipelines) + len(audited) * len(plan.pipelines)
        if done := total - sum(len(task.pipelines) for task in tasks):
            self.progress.note(f"Resuming: {done:,} of {total:,} fits are already done.")
        if self.memory > LARGE_BYTES:
            self.progress.note(f"Estimated memory: {gigabytes(self.memory)}.")
        self.progress.start("Resamples", len(tasks))
        ledger.compute(tasks, _Forecast(self, tasks, workers).watch)

    def _findings(
        self, judgement: Judgement, replication: Replication, shuffles: Shuffles
    ) -> Findings:
        plan, dataset = self.plan, self.plan.dataset
        test = shuffles.test(judgement) if plan.settings.permutations else None
        self.progress.start("Summing up", 0)
        standings = {each.trial.pipeline.name: each for each in judgement.standings}
        models = {
            name: final_model(plan, each)
            for name, each in standings.items()
            if each.trial.has_model
        }
        measured = {name: summary.measure(plan, each) for name, each in standings.items()}
        best = judgement.winner.trial.pipeline.name
        pipelines = [
            summary.pipeline_entry(
                plan,
                each,
                models.get(name),
                measured[name],
                shuffles.audit(each),
                replication.shares if name == best else None,
            )
            for name, each in standings.items()
        ]
        scored = judgement.standings + ([judgement.baseline] if judgement.baseline else [])
        failures = [
            {"pipeline": each.trial.pipeline.name, "resample": resample, "cause": cause}
            for each in scored
            for resample, cause in each.trial.failures.items()
        ]
        failures += [
            {"pipeline": best, "resample": half, "cause": cause}
            for half, cause in replication.failures.items()
        ]
        document = {
            "format": FORMAT,
            "data": dataset.summary() | {"checksum": self.checksum},
            "verdict": summary.verdict_entry(plan, judgement, test),
            "cautions": [],
            "pipelines": pipelines,
            "blocks": summary.block_entries(plan, judgement),
            "overlap": summary.overlap_entry(plan, judgement),
            "failures": failures + shuffles.failures,
            "resamples": len(plan.resamples),
            "settings": plan.settings.document(),
            "data_options": dataset.options,
            "versions": {"panelist": panelist.__version__}
            | {each: version(each) for each in LIBRARIES},
        }
        document["cautions"] = cautions(document)
        configurations = [one for each in scored for one in each.trial.configurations]
        in_panels = {
            feature
            for each in judgement.standings
            for feature in each.chosen.final.panel.features[:MOST_DESCRIBED]
        }
        return Findings(
            document,
            details(plan, judgement, models, measured),
            _timing(judgement),
            predictions_table(plan, configurations),
            selections_table(plan, configurations),
            Models(models, best, judgement.signal, dataset.reading.get("split")),
            KnownSamples.of(dataset, plan.cohort, in_panels),
        )


def _timing(judgement: Judgement) -> dict[str, Any]:
    """Processor seconds of each pipeline's selector: once on all rows, and in the whole study."""
    selectors = {
        each.trial.pipeline.name: {
            "all_rows": each.trial.final.get("selector_seconds"),
            "study": each.trial.selector_seconds,
        }
        for each in judgement.standings
    }
    return {"format": FORMAT, "selectors": selectors}


def _rehearse(plan: Plan) -> None:
    """Run each built-in method on a toy table: a bad parameter then stops the study at once."""
    rng = np.random.default_rng(0)
    y = np.arange(24) % 2
    toy = Training.of(rng.standard_normal((24, min(len(plan.cohort.lots), 50))) + y[:, None], y)
    selectors = {each.selector.name: each.selector for each in plan.pipelines}
    classifiers = {each.classifier.name: each.classifier for each in plan.pipelines}
    for method in (*selectors.values(), *classifiers.values()):
        try:
            if method.built_in and method is selectors.get(method.name):
                method.build().select(toy, 2, rng)
            elif method.built_in:
                method.build().train(toy, rng)
        except (ValueError, TypeError) as error:
            raise InputError(f"A parameter of {method.name!r} is wrong: {error}") from error


class _Forecast:
    """Says how long a long study will take, as soon as each kind of task has run once."""

    def __init__(self, study: Study, tasks: list[Task], workers: int) -> None:
        self._study, self._tasks, self._workers = study, tasks, workers
        self._untimed = {task.pipelines[0].selection for task in tasks}
        self._seconds: dict[tuple[Any, ...], float] = {}

    def watch(self, task: Task, records: list[Record]) -> None:
        kind = task.pipelines[0].selection
        if kind not in self._untimed:
            return
        self._untimed.remove(kind)
        fitting = sum(record.get("seconds", 0.0) for record in records)
        self._seconds[kind] = records[0].get("selector_seconds", 0.0) + fitting
        if self._untimed:
            return
        plan = self._study.plan
        seconds = sum(self._seconds[each.pipelines[0].selection] for each in self._tasks)
        shuffling = sum(self._seconds.values()) * len(plan.resamples) * plan.settings.permutations
        if (seconds + shuffling) / self._workers > LONG_SECONDS:
            more = f", and at most {duration(shuffling / self._workers)} for the permutations"
            self._study.progress.note(
                f"Estimated time: {duration(seconds / self._workers)} on {self._workers} core(s)"
                f"{more if shuffling else ''}. Estimated memory: {gigabytes(self._study.memory)}."
            )
