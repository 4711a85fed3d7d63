"""Choosing each pipeline's size and the winner, from held-out scores alone."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from panelist.errors import InputError
from panelist.study.evaluation.scores import Configuration, PipelineScores, held_out
from panelist.study.plan import Plan
from panelist.validation.intervals import Interval, intervals
from panelist.validation.verdict.choice import Verdict, decide


@dataclass(frozen=True, eq=False)
class SizedPipeline:
    """A pipeline at the size that was chosen for it."""

    scores: PipelineScores
    chosen: Configuration
    performance: Interval  # corrected for the choice of size
    curve: list[Interval]  # at each size


@dataclass(frozen=True, eq=False)
class Comparison:
    pipelines: list[SizedPipeline]
    winner: SizedPipeline
    verdict: Verdict
    baseline: SizedPipeline | None  # the best model of the covariates alone
    compact: Configuration  # the winner at its smallest size that is nearly as good
    is_held_out: bool  # unless the table had seen the outcome before it was read

    @classmethod
    def of(
        cls, plan: Plan, all_scores: list[PipelineScores], baselines: list[PipelineScores]
    ) -> Self:
        viable = [scores for scores in all_scores if scores.has_model]
        if not viable:
            name, cause = all_scores[0].pipeline.name, all_scores[0].final.error
            raise InputError(f"Every pipeline failed on this data; {name} with {cause}")
        baseline = max(
            (_sized(plan, scores) for scores in baselines),
            key=lambda sized: sized.performance.estimate,
            default=None,
        )
        verdict, finalists = _decide(plan, viable, baseline)
        chosen = {each.pipeline.name: each for each in finalists}
        pipelines = [
            _sized(plan, scores, chosen.get(scores.pipeline.name)) for scores in all_scores
        ]
        best = finalists[verdict.chosen_of_pipeline.tolist().index(verdict.chosen)]
        winner = next(sized for sized in pipelines if sized.chosen is best)
        compact = [each for scores in viable for each in scores.configurations][verdict.compact]
        return cls(
            pipelines, winner, verdict, baseline, compact, not plan.dataset.meaning.optimistic
        )

    @property
    def smaller(self) -> SizedPipeline | None:
        """The compact panel, if it is usable and smaller than the winner's."""
        if not self.signal or self.compact.final.size >= self.winner.chosen.final.size:
            return None
        return replace(
            self.winner, chosen=self.compact, performance=self.verdict.compact_performance
        )

    @property
    def signal(self) -> bool:
        has_panel = bool(self.winner.chosen.final.panel.features)
        return bool(self.verdict.signal) and has_panel and self.is_held_out


def _decide(
    plan: Plan, all_scores: list[PipelineScores], baseline: SizedPipeline | None = None
) -> tuple[Verdict, list[Configuration]]:
    configurations = [each for scores in all_scores for each in scores.configurations]
    names = [scores.pipeline.name for scores in all_scores]
    favourite = plan.settings.favourite
    verdict = decide(
        held_out(plan, configurations),
        np.array([names.index(each.pipeline.name) for each in configurations]),
        np.array([each.size or each.final.size for each in configurations]),
        favourite=names.index(favourite) if favourite in names else None,
        baseline=baseline.chosen.scores if baseline else None,
        seed=plan.settings.seed,
    )
    return verdict, [configurations[index] for index in verdict.chosen_of_pipeline]


def _sized(
    plan: Plan, scores: PipelineScores, chosen: Configuration | None = None
) -> SizedPipeline:
    curve = intervals(held_out(plan, scores.configurations))
    if len(curve) == 1:
        return SizedPipeline(scores, scores.configurations[0], curve[0], curve)
    verdict, (own_choice,) = _decide(plan, [scores])
    return SizedPipeline(scores, chosen or own_choice, verdict.performance, curve)
