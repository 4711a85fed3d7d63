"""Computing what the comparison needs, and then the calibrations that are used."""

from dataclasses import dataclass

import numpy as np

from panelist.study.config.settings import Pipeline
from panelist.study.evaluation.choice import Comparison
from panelist.study.evaluation.scores import Configuration, PipelineScores, calibrator_of, held_out
from panelist.study.execution.progress import Progress
from panelist.study.execution.tasks import Task
from panelist.study.execution.worklist import Worklist
from panelist.study.plan import Plan
from panelist.validation.verdict.race import may_catch_up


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
        rivals = [each for each in plan.pipelines if plan.opening(each) < len(plan.resamples)]
        for repeats, count in enumerate(plan.repeat_ends[1:], 1):
            if rivals and (rivals := self._contenders(scores, rivals, repeats)):
                scores |= self._extended(rivals, count)
        comparison = Comparison.of(plan, list(scores.values()), baselines)
        # The favourite may have fallen behind a rival that was dropped.
        while len(comparison.winner.chosen.fits) < len(plan.resamples):
            scores |= self._extended([comparison.winner.scores.pipeline], len(plan.resamples))
            comparison = Comparison.of(plan, list(scores.values()), baselines)
        return comparison

    def _scores(self, pipeline: Pipeline, count: int) -> PipelineScores:
        return PipelineScores.of(self.plan, self.worklist, pipeline, count)

    def _extended(self, pipelines: list[Pipeline], count: int) -> dict[str, PipelineScores]:
        self._compute("Close rivals", self.worklist.missing(self.plan.resamples[:count], pipelines))
        return {each.name: self._scores(each, count) for each in pipelines}

    def _contenders(
        self, scores: dict[str, PipelineScores], rivals: list[Pipeline], repeats: int
    ) -> list[Pipeline]:
        favourite = scores[str(self.plan.settings.favourite)]
        if not favourite.has_model:
            return rivals
        entries = [scores[rival.name] for rival in rivals] + [favourite]
        configurations = [each for entry in entries for each in entry.configurations]
        names = np.array([each.pipeline.name for each in configurations])
        table = held_out(self.plan, configurations, self.plan.repeat_ends[repeats - 1])
        hopeful = names[may_catch_up(table, names == favourite.pipeline.name, repeats)]
        return [rival for rival in rivals if rival.name in hopeful]

    def _calibrate(self, comparison: Comparison) -> None:
        """The winner and its compact panel throughout, and the others in the first repeat."""
        plan = self.plan
        others = [*comparison.pipelines, *filter(None, [comparison.baseline])]
        reach: dict[Configuration, int] = {each.chosen: plan.repeat_ends[0] for each in others}
        reach |= dict.fromkeys([comparison.winner.chosen, comparison.compact], len(plan.resamples))
        wanted = [
            (fit, Task(plan.calibrating(fit.resample, each.size), (each.pipeline,)))
            for each, count in reach.items()
            for fit in (each.final, *each.fits[:count])
        ]
        # Side by side, tasks of one resample share its preparation.
        tasks = sorted((task for _, task in wanted), key=lambda task: task.resample.name)
        missing = [self.worklist.missing([task.resample], task.pipelines) for task in tasks]
        self._compute("Calibration", [task for each in missing for task in each])
        for fit, task in wanted:
            record = self.worklist.record(task.resample, task.pipelines[0])
            fit.calibration = calibrator_of(task.resample, record, 0, fit.neutral)

    def _compute(self, stage: str, tasks: list[Task]) -> None:
        self.progress.start(stage, len(tasks))
        self.worklist.compute(tasks)
