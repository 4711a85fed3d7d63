"""Saying how long a long study will take."""

from collections import Counter
from dataclasses import replace
from typing import Any

from panelist.study.execution.progress import Progress, duration
from panelist.study.execution.records import Record
from panelist.study.execution.resources import gigabytes
from panelist.study.execution.tasks import Task
from panelist.study.plan import SPLITS_IN_HALF, Plan

LONG_SECONDS = 30
PILOT_ROWS = 5000  # beyond which a whole task is too long a wait for the estimate
PILOT_SIZE = 10
INNER_SHARE = 0.8  # of a resample's rows
HALF_SIZED_FITS = 2 * SPLITS_IN_HALF + 24  # the winner's, in halves and for its learning curve

_Sort = tuple[Any, ...]  # of a task: its `Pipeline.selection`


class Forecast:
    """Speaks as soon as each sort of task has been timed."""

    def __init__(
        self, plan: Plan, tasks: list[Task], workers: int, memory: int, progress: Progress
    ) -> None:
        self._plan, self._workers, self._memory, self._progress = plan, workers, memory, progress
        self._counts = Counter(task.pipelines[0].selection for task in tasks)
        self._firsts = {task.pipelines[0].selection: task for task in reversed(tasks)}
        self._timed: dict[_Sort, tuple[float, float, float]] = {}
        self._inner: dict[_Sort, float] = {}

    def pilots(self) -> list[Task]:
        """Tasks of one size, whose only use is their time.

        One stands for a whole task in a large cohort. Another shows what is left of a search for
        its own size once calibration gives it one.
        """
        pilots = []
        for task in self._firsts.values():
            sizes, resample = self._plan.sizes(first := task.pipelines[0]), task.resample
            if len(resample.weights) > PILOT_ROWS and len(sizes) > 1:
                resample = replace(resample, sizes=(sizes[len(sizes) // 2] or 1,))
            elif sizes == [None] and first.selector.traits.selects:
                resample = replace(
                    resample, sizes=(PILOT_SIZE,), is_inner=True, leave_one_out=False
                )
            pilots += [replace(task, resample=resample)] * (resample is not task.resample)
        return pilots

    def watch(self, task: Task, records: list[Record]) -> None:
        first, fitting = task.pipelines[0], sum(each.seconds for each in records)
        if first.selection in self._timed:
            return
        preparing, selecting = records[0].preparing_seconds, records[0].selector_seconds
        if task.resample.is_inner:
            self._inner[first.selection] = selecting + fitting
            return
        fitting *= len(self._plan.sizes(first)) if task.resample.sizes else 1
        self._timed[first.selection] = preparing, selecting, fitting
        if len(self._timed) == len(self._counts):
            self._speak()

    def _calibrating(self, sort: _Sort) -> float:
        plan, pipeline = self._plan, self._firsts[sort].pipelines[0]
        resamples = plan.whole, *plan.resamples[: plan.opening(pipeline)]
        fits = {inner for each in resamples for inner, _ in plan.inner_folds(each, pipeline)}
        preparing, selecting, fitting = self._timed[sort]
        fitting /= len(plan.sizes(pipeline)) if plan.settings.favourite else 1
        one = preparing + self._inner.get(sort, selecting / (pipeline.bags or 1) + fitting)
        return INNER_SHARE * one * len(fits) * self._counts[sort] / len(resamples)

    def _speak(self) -> None:
        plan, timed = self._plan, self._timed
        work = sum(count * sum(timed[sort]) for sort, count in self._counts.items())
        likely = [
            sum(timed[sort][:2])
            for sort, task in self._firsts.items()
            if not plan.settings.is_rival(task.pipelines[0])
        ]
        afterwards = sum(map(self._calibrating, timed))
        afterwards += HALF_SIZED_FITS * sum(likely) / max(len(likely), 1) / 2
        afterwards += work * bool(plan.dataset.cohort_names)  # leaving each out takes about as long
        seconds = (work + afterwards) / self._workers
        shuffling = work * plan.settings.permutations / self._workers
        if seconds + shuffling > LONG_SECONDS:
            more = f", and at most {duration(shuffling)} for the permutations" if shuffling else ""
            self._progress.note(
                f"Estimated time: {duration(seconds)} on {self._workers} core(s){more}. "
                f"Estimated memory: {gigabytes(self._memory)}."
            )
