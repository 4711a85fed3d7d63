"""Saying how long a long study will take."""

from collections.abc import Hashable
from dataclasses import replace

from panelist.study.execution.progress import Progress, duration
from panelist.study.execution.records import Record
from panelist.study.execution.resources import gigabytes
from panelist.study.execution.tasks import Task
from panelist.study.fitting import CALIBRATION_FOLDS, LIGHT_CALIBRATION_FOLDS
from panelist.study.plan import Plan

LONG_SECONDS = 30
PILOT_ROWS = 5000  # beyond which a whole task is too long a wait for the estimate


class Forecast:
    """Speaks as soon as each sort of task has been timed."""

    def __init__(
        self, plan: Plan, tasks: list[Task], workers: int, memory: int, progress: Progress
    ) -> None:
        self._plan, self._tasks, self._workers = plan, tasks, workers
        self._memory, self._progress = memory, progress
        self._untimed = {task.pipelines[0].selection for task in tasks}
        self._seconds: dict[Hashable, float] = {}
        self._calibrating = 0.0

    def pilots(self) -> list[Task]:
        """In a large cohort, a task of each sort at one size, whose only use is its time."""
        firsts = {task.pipelines[0].selection: task for task in reversed(self._tasks)}
        pilots = []
        for task in firsts.values():
            sizes = self._plan.sizes(task.pipelines[0])
            if len(task.resample.weights) > PILOT_ROWS and len(sizes) > 1:
                resample = replace(task.resample, sizes=(sizes[len(sizes) // 2] or 1,))
                pilots.append(replace(task, resample=resample))
        return pilots

    def watch(self, task: Task, records: list[Record]) -> None:
        plan, first = self._plan, task.pipelines[0]
        if first.selection not in self._untimed:
            return
        self._untimed.remove(first.selection)
        selecting, fitting = records[0].selector_seconds, sum(each.seconds for each in records)
        if task.resample.sizes:
            fitting *= len(plan.sizes(first))
        self._seconds[first.selection] = selecting + fitting
        if plan.settings.favourite:
            one_size = selecting / (first.bags or 1) + fitting / len(plan.sizes(first))
            folds = LIGHT_CALIBRATION_FOLDS if first.is_light else CALIBRATION_FOLDS
            self._calibrating += (plan.opening(first) + 1) * folds * one_size
        if not self._untimed:
            self._speak()

    def _speak(self) -> None:
        work = sum(self._seconds[each.pipelines[0].selection] for each in self._tasks)
        leaving_out = work * bool(self._plan.dataset.cohort_names)  # which takes about as long
        seconds = (work + self._calibrating + leaving_out) / self._workers
        shuffling = work * self._plan.settings.permutations / self._workers
        if seconds + shuffling > LONG_SECONDS:
            more = f", and at most {duration(shuffling)} for the permutations" if shuffling else ""
            self._progress.note(
                f"Estimated time: {duration(seconds)} on {self._workers} core(s){more}. "
                f"Estimated memory: {gigabytes(self._memory)}."
            )
