"""Competing events: a model at another site, and a published score."""

from dataclasses import replace

import numpy as np

from panelist.arrays import Floats
from panelist.data.reading.new.formula import INTERCEPT, Formula
from panelist.kinds.survival.outcome import Survival
from panelist.kinds.survival.recalibration import Hazard, SurvivalRecalibration, with_groups
from panelist.outcomes.base import Aim, of_kind
from panelist.study.model.kind import Adapted, Stated
from panelist.study.model.model import FinalModel


class CompetingRecalibration(SurvivalRecalibration):
    constants = (INTERCEPT,)

    def weights(self, formula: Formula) -> Floats:
        """Without weights of its own, the competing event is as likely in everyone."""
        other = formula.weights * 0 if formula.competing is None else formula.competing
        return np.vstack([formula.weights, other])

    def stated(self, formula: Formula, outcome: Survival | None, aim: Aim) -> Stated:
        # The calibration slope is that of the risks, which no score gives alone.
        return super().stated(formula, outcome, aim)._replace(has_slope=True)

    def adapted(self, model: FinalModel, scores: Floats, outcome: Survival, aim: Aim) -> Adapted:
        """Each event's hazard by itself."""
        old = model.calibration
        hazards = map(Hazard, old.centres, old.slopes, np.sum(old.steps[: old.reach[0]], axis=0))
        found = [
            hazard.adapted(own, of_kind(part, Survival), old.start, old.horizon)
            for hazard, own, part in zip(hazards, scores.T, outcome.parts, strict=True)
        ]
        centres, slopes, factors, chances = map(list, zip(*found, strict=True))
        steps = np.multiply(old.steps, factors).tolist()
        new = replace(old, centres=centres, slopes=slopes, steps=steps)
        return with_groups(model, new, scores, new.predictions(scores)["risk"], max(chances))


KIND = CompetingRecalibration()
