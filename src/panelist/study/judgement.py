"""Choosing each pipeline's size and the winner, from held-out scores alone."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from panelist.errors import InputError
from panelist.study.plan import Plan
from panelist.study.trials import Configuration, Trial, held_out
from panelist.validation.intervals import Interval, auc_intervals
from panelist.validation.verdict import Decision, decide


@dataclass(frozen=True, eq=False)
class Standing:
    """A pipeline at the size that was chosen for it."""

    trial: Trial
    chosen: Configuration
    auc: Interval  # corrected for the choice of size
    curve: list[Interval]  # at each size


@dataclass(frozen=True, eq=False)
class Judgement:
    standings: list[Standing]
    winner: Standing
    decision: Decision
    baseline: Standing | None  # the best model of the covariates alone

    @classmethod
    def of(cls, plan: Plan, trials: list[Trial], baselines: list[Trial]) -> Self:
        viable = [trial for trial in trials if trial.has_model]
        if not viable:
            name, cause = trials[0].pipeline.name, trials[0].final["error"]
            raise InputError(f"Every pipeline failed on this data; {name} with {cause}")
        baseline = max(
            (_standing(plan, trial) for trial in baselines),
            key=lambda standing: standing.auc.estimate,
            default=None,
        )
        decision, finalists = _decide(plan, viable, baseline)
        chosen = {each.pipeline.name: each for each in finalists}
        standings = [_standing(plan, trial, chosen.get(trial.pipeline.name)) for trial in trials]
        best = finalists[decision.chosen_of_pipeline.tolist().index(decision.chosen)]
        winner = next(standing for standing in standings if standing.chosen is best)
        return cls(standings, winner, decision, baseline)

    @property
    def signal(self) -> bool:
        return bool(self.decision.signal and self.winner.chosen.final.panel.features)


def _decide(
    plan: Plan, trials: list[Trial], baseline: Standing | None = None
) -> tuple[Decision, list[Configuration]]:
    configurations = [each for trial in trials for each in trial.configurations]
    names = [trial.pipeline.name for trial in trials]
    favourite = plan.settings.favourite
    decision = decide(
        held_out(plan, configurations),
        np.array([names.index(each.pipeline.name) for each in configurations]),
        np.array([each.size or each.final.size for each in configurations]),
        favourite=names.index(favourite) if favourite in names else None,
        baseline=baseline.chosen.scores if baseline else None,
        seed=plan.settings.seed,
    )
    return decision, [configurations[index] for index in decision.chosen_of_pipeline]


def _standing(plan: Plan, trial: Trial, chosen: Configuration | None = None) -> Standing:
    curve = auc_intervals(held_out(plan, trial.configurations))
    if len(curve) == 1:
        return Standing(trial, trial.configurations[0], curve[0], curve)
    decision, (own_choice,) = _decide(plan, [trial])
    return Standing(trial, chosen or own_choice, decision.auc, curve)
