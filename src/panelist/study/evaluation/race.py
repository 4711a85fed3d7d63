"""Computing what the comparison needs, and then the calibrations that are used."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from itertools import pairwise

import numpy as np

from panelist.arrays import Bools
from panelist.data.preparation.splits import groups_by_stratum
from panelist.study.config.resolve import MANY_SAMPLES
from panelist.study.config.settings import Pipeline
from panelist.study.evaluation.calibration import calibrate
from panelist.study.evaluation.choice import Comparison
from panelist.study.evaluation.scores import Configuration, PipelineScores, held_out
from panelist.study.execution.progress import Progress
from panelist.study.execution.worklist import Worklist
from panelist.study.plan import Plan
from panelist.validation import constants
from panelist.validation.scores import HeldOut
from panelist.validation.verdict.race import may_catch_up, may_win_in_full

MANY_OF_A_STRATUM = 400


@dataclass(frozen=True, eq=False)
class Race:
    """Without a favourite, every pipeline has done all its work before this starts."""

    plan: Plan
    worklist: Worklist
    progress: Progress

    def compare(self) -> Comparison:
        comparison = self.run()
        calibrate(self.plan, self.worklist, self.progress, self._used(comparison))
        return comparison

    def run(self) -> Comparison:
        """The comparison, for which no calibration is needed."""
        plan = self.plan
        scores = {each.name: self._scores(each, plan.opening(each)) for each in plan.pipelines}
        baselines = [self._scores(each, len(plan.resamples)) for each in plan.baselines]
        self._race(scores, [x for x in plan.pipelines if plan.opening(x) < len(plan.resamples)])
        light, close = [each for each in plan.pipelines if each.is_light], list[Pipeline]()
        for handicap in sorted({self._handicap(each) for each in light}):
            alike = [each for each in light if self._handicap(each) == handicap]
            hopeful = self._contenders(scores, alike, partial(may_win_in_full, handicap=handicap))
            close += [replace(each, is_light=False) for each in hopeful]
        scores |= self._extended(close, plan.repeat_ends[0])
        self._race(scores, close)
        while True:
            comparison = Comparison.of(plan, list(scores.values()), baselines)
            # The favourite may have fallen behind a rival that was dropped.
            best = comparison.winner.chosen
            if len(best.fits) == len(plan.resamples) and not best.pipeline.is_light:
                return comparison
            scores |= self._extended([replace(best.pipeline, is_light=False)], len(plan.resamples))

    def _handicap(self, rival: Pipeline) -> float:
        """What it may have lost by racing in its light form."""
        dataset, traits = self.plan.dataset, rival.classifier.traits
        if traits.light_suits_large_cohorts and len(dataset.groups) >= MANY_SAMPLES:
            fewest = groups_by_stratum(dataset.target.strata, dataset.groups).min()
            return constants.LIGHT_HANDICAP * bool(fewest < MANY_OF_A_STRATUM)
        return constants.LIGHT_HANDICAP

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
            self.progress.start("Close rivals", len(tasks))
            self.worklist.compute(tasks)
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

    def _used(self, comparison: Comparison) -> dict[Configuration, int]:
        """In how many resamples to calibrate. After a race, only the winner needs all repeats."""
        plan, entries = self.plan, [*filter(None, [*comparison.pipelines, comparison.baseline])]
        if not plan.settings.favourite:
            every_size = [each for entry in entries for each in entry.scores.configurations]
            return dict.fromkeys(every_size, len(plan.resamples))
        others = [*(entry.chosen for entry in entries), comparison.compact]
        winner = {comparison.winner.chosen: len(plan.resamples)}
        return dict.fromkeys(others, plan.repeat_ends[0]) | winner
