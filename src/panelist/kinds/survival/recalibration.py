"""Survival: a model at another site, and a published score."""

from dataclasses import replace
from typing import ClassVar, NamedTuple

import numpy as np

from panelist.arrays import Floats, Ints
from panelist.data.reading.new.formula import BASELINE, INTERCEPT, Formula
from panelist.errors import InputError
from panelist.kinds.survival.hazards import cumulative_hazard
from panelist.kinds.survival.outcome import (
    RiskCalibration,
    Survival,
    relative_hazards,
    score_model,
    thirds,
)
from panelist.outcomes.base import Aim
from panelist.study.model.kind import Adapted, Kind, Stated
from panelist.study.model.model import FinalModel
from panelist.study.results.schema.base import Open
from panelist.validation.shrinkage import supported_change

LATEST_START = 0.1  # of the time from the model's start to its horizon


class SurvivalRecalibration(Kind[Survival]):
    constants: ClassVar[tuple[str, ...]] = INTERCEPT, BASELINE
    mended = "risks and risk groups"

    def is_meant(self, formula: Formula, options: Open) -> bool:
        return BASELINE in formula.constants and BASELINE in self.constants

    def stated(self, formula: Formula, outcome: Survival | None, aim: Aim) -> Stated:
        if (survival := formula.constant(BASELINE)) is None:
            return super().stated(formula, outcome, aim)
        if not 0 < survival < 1 or not aim.horizon or aim.other_horizons:
            raise InputError(
                f"The {BASELINE} of {formula.file} is the chance, between 0 and 1, that someone "
                "with a score of 0 stays free of the event until one time. Give that time with "
                "--horizon."
            )
        start = 0.0 if outcome is None else outcome.start
        plain = RiskCalibration(
            aim.horizon, 0.0, 1.0, -float(np.log(survival)), (0, 0), start=start
        )
        return Stated(plain, "risk groups", ("risk",))

    def completed(
        self, model: FinalModel, formula: Formula, scores: Floats, outcome: Survival
    ) -> FinalModel:
        if BASELINE not in formula.constants:
            return super().completed(model, formula, scores, outcome)
        return replace(model, calibration=replace(model.calibration, cuts=thirds(scores)))

    def require_adaptable(self, model: FinalModel, outcome: Survival, groups: Ints) -> None:
        super().require_adaptable(model, outcome, groups)
        start, horizon = model.calibration.start, model.calibration.horizon
        if outcome.time.max() < horizon or outcome.start > start + LATEST_START * (horizon - start):
            raise InputError(
                f"The model's risks run from {start:g} to {horizon:g}, but these samples were "
                f"followed from {outcome.start:g} to {outcome.time.max():g}. Check that the times "
                "have the model's unit, or wait for longer follow-up."
            )

    def adapted(self, model: FinalModel, scores: Floats, outcome: Survival, aim: Aim) -> Adapted:
        old = model.calibration
        found = Hazard(old.centre, old.slope, old.hazard).adapted(
            scores, outcome, old.start, old.horizon
        )
        new = replace(
            old,
            centre=found.centre,
            slope=found.slope,
            hazard=old.hazard * found.factor,
            other_hazards=tuple(each * found.factor for each in old.other_hazards),
        )
        return with_groups(model, new, scores, scores, found.chance)


class MovedHazard(NamedTuple):
    centre: float
    slope: float
    factor: float  # on the baseline hazard, at all times
    chance: float


class Hazard(NamedTuple):
    """A Cox model of a score."""

    centre: float
    slope: float
    total: float  # cumulative to the horizon, at the centre

    def adapted(self, scores: Floats, rows: Survival, start: float, horizon: float) -> MovedHazard:
        """By a Poisson model of the events up to the horizon, which has the size of this baseline
        hazard and the course of the local one."""
        entry = np.full(len(rows), start) if rows.entry is None else rows.entry
        spans = np.array([entry, rows.time]).clip(start, horizon)
        relative = relative_hazards(scores, *score_model(scores, rows))
        # Where no event shows the course, the hazard is taken as constant.
        course = cumulative_hazard(rows.order, np.ones(len(rows)), spans, relative) + 1e-9 * spans
        at_risk = (course[1] - course[0]) / np.ptp(course)
        failed = rows.failed & (start <= rows.time) & (rows.time <= horizon)
        centre = float(scores.mean())
        middle, spread = self.slope * (centre - self.centre), self.slope * (scores - centre)

        def log_likelihood(level: Floats, factor: float) -> float:
            logs = np.minimum(middle + level + factor * spread, 50)
            return float(logs[failed].sum() - self.total * at_risk @ np.exp(logs))

        change = supported_change(log_likelihood)
        factor = float(np.exp(middle + change.level[0]))
        return MovedHazard(centre, self.slope * change.factor, factor, change.chance)


def with_groups(
    model: FinalModel, new: RiskCalibration, scores: Floats, cut: Floats, chance: float
) -> Adapted:
    """The risk groups go towards the thirds of what is `cut`, as far as the change is sure."""
    old = model.calibration
    low, high = (old.cuts + chance * np.subtract(thirds(cut), old.cuts)).tolist()
    before, after = (each.predictions(scores)["risk"].mean() for each in (old, new))
    note = f"The mean risk here by time {old.horizon:g} went from {before:.0%} to {after:.0%}."
    return Adapted(replace(model, calibration=replace(new, cuts=(low, high))), chance, note)


KIND = SurvivalRecalibration()
