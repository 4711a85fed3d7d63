"""Computing what the comparison needs, and then the calibrations that are used."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from itertools import pairwise

import numpy as np

from panelist.arrays import Bools
from panelist.study.config.settings import Pipeline
from panelist.study.evaluation.choice import Comparison
from panelist.study.evaluation.scores import (
    Configuration,
    PipelineScores,
    ResampleScores,
    calibrator_of,
    held_out,
    sizes_of,
)
from panelist.study.execution.progress import Progress
from panelist.study.execution.tasks import Task
from panelist.study.execution.worklist import Worklist
from panelist.study.plan import Plan
from panelist.study.resample import Resample
from panelist.validation.scores import HeldOut
from panelist.validation.verdict.race import may_catch_up, may_win_in_full


@dataclass(frozen=True, eq=False)
class Race:
    """Without a favourite, every pipeline has done all its work before this starts."""

    plan: Plan
    worklist: Worklist
    progress: Progress

    def compare(self) -> Comparison:
        comparison = self.run()
        if self.plan.settings.favourite:
            self._calibrate(comparison)
        return comparison

    def run(self) -> Comparison:
        """The comparison, for which no calibration is needed."""
        plan = self.plan
        scores = {each.name: self._scores(each, plan.opening(each)) for each in plan.pipelines}
        baselines = [self._scores(each, len(plan.resamples)) for each in plan.baselines]
        self._race(scores, [x for x in plan.pipelines if plan.opening(x) < len(plan.resamples)])
        light = [each for each in plan.pipelines if each.is_light]
        close = [
            replace(x, is_light=False) for x in self._contenders(scores, light, may_win_in_full)
        ]
        scores |= self._extended(close, plan.repeat_ends[0])
        self._race(scores, close)
        while True:
            comparison = Comparison.of(plan, list(scores.values()), baselines)
            # The favourite may have fallen behind a rival that was dropped.
            best = comparison.winner.chosen
            if len(best.fits) == len(plan.resamples) and not best.pipeline.is_light:
                return comparison
            scores |= self._extended([replace(best.pipeline, is_light=False)], len(plan.resamples))

    def _race(self, scores: dict[str, PipelineScores], rivals: list[Pipeline]) -> None:
        """Extend the scores of each rival, repeat by repeat, for as long as it may catch up."""
        for repeats, (done, count) in enumerate(pairwise(self.plan.repeat_ends), 1):
            rivals = self._contenders(scores, rivals, partial(may_catch_up, repeats=repeats), done)
            scores |= self._extended(rivals, count)

    def _scores(self, pipeline: Pipeline, count: int) -> PipelineScores:
        return PipelineScores.of(self.plan, self.worklist, pipeline, count)

    def _extended(self, pipelines: list[Pipeline], count: int) -> dict[str, PipelineScores]:
        resamples = [self.plan.whole, *self.plan.resamples[:count]]
        if tasks := self.worklist.missing(resamples, pipelines):
            self._compute("Close rivals", tasks)
        return {each.name: self._scores(each, count) for each in pipelines}

    def _contenders(
        self,
        scores: dict[str, PipelineScores],
        rivals: list[Pipeline],
        is_hopeful: Callable[[HeldOut, Bools], Bools],
        count: int | None = None,
    ) -> list[Pipeline]:
        """By the first `count` resamples, or by all that each was scored in."""
        if not rivals or not (favourite := scores[str(self.plan.settings.favourite)]).has_model:
            return rivals
        entries = [scores[rival.name] for rival in rivals] + [favourite]
        configurations = [each for entry in entries for each in entry.configurations]
        names = np.array([each.pipeline.name for each in configurations])
        table = held_out(self.plan, configurations, count)
        hopeful = names[is_hopeful(table, names == favourite.pipeline.name)]
        return [rival for rival in rivals if rival.name in hopeful]

    def _calibrate(self, comparison: Comparison) -> None:
        """The winner throughout, and its compact panel and the others in the first repeat."""
        plan, first = self.plan, self.plan.repeat_ends[0]
        others = [each.chosen for each in [*comparison.pipelines, comparison.baseline] if each]
        reach = dict.fromkeys([*others, comparison.compact], first)
        reach[comparison.winner.chosen] = len(plan.resamples)
        # Sizes of one pipeline share a task, and so their inner selections.
        shared: dict[tuple[Resample, str], dict[Configuration, ResampleScores]] = {}
        for each, count in reach.items():
            for fit in (each.final, *each.fits[:count]):
                shared.setdefault((fit.resample, each.pipeline.name), {})[each] = fit
        wanted = {
            Task(
                plan.calibrating(resample, sizes_of([*fits])), (next(iter(fits)).pipeline,)
            ): fits.values()
            for (resample, _), fits in shared.items()
        }
        # Side by side, tasks of one resample share its preparation.
        tasks = sorted(wanted, key=lambda task: task.resample.name)
        missing = [self.worklist.missing([task.resample], task.pipelines) for task in tasks]
        self._compute("Calibration", [task for each in missing for task in each])
        for task, fits in wanted.items():
            record = self.worklist.record(task.resample, task.pipelines[0])
            for index, fit in enumerate(fits):
                fit.calibration = calibrator_of(task.resample, record, index, fit.neutral)

    def _compute(self, stage: str, tasks: list[Task]) -> None:
        self.progress.start(stage, len(tasks))
        self.worklist.compute(tasks)
