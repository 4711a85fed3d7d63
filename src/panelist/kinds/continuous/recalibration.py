"""A continuous outcome: a model at another site, and a published score."""

from dataclasses import replace

import numpy as np

from panelist.arrays import Floats
from panelist.data.reading.new.formula import INTERCEPT, Formula
from panelist.kinds.continuous.outcome import Continuous, ValueCalibration
from panelist.models.moved import MovedRule
from panelist.outcomes.base import Aim
from panelist.study.model.kind import Adapted, Kind, Stated
from panelist.study.model.model import FinalModel
from panelist.study.results.schema.base import Open
from panelist.validation.shrinkage import supported_change

WIDTH_VARIANCE = 1.5  # of the logarithm of an interval's width, times the number of errors


class ContinuousRecalibration(Kind[Continuous]):
    mended = "predictions and their intervals"

    def is_meant(self, formula: Formula, options: Open) -> bool:
        return bool(options.get("continuous"))

    def stated(self, formula: Formula, outcome: Continuous | None, aim: Aim) -> Stated:
        blank = ValueCalibration(0.0, 0.0, 0.0, 0.0)
        if INTERCEPT not in formula.constants:
            return Stated(blank, self.mended, has_slope=False)
        return Stated(blank, "intervals", ("predicted",))

    def completed(
        self, model: FinalModel, formula: Formula, scores: Floats, outcome: Continuous
    ) -> FinalModel:
        if INTERCEPT not in formula.constants:
            slope = max(_slope(scores, outcome.values), 0.0)
            intercept = float(outcome.values.mean() - slope * scores.mean())
            model, scores = _moved(model, slope, intercept), slope * scores + intercept
        return super().completed(model, formula, scores, outcome)

    def adapted(self, model: FinalModel, scores: Floats, outcome: Continuous, aim: Aim) -> Adapted:
        old, count, centre = model.calibration, len(outcome), float(scores.mean())
        spread, errors = scores - centre, outcome.values - centre
        residuals = errors - errors.mean() - _slope(scores, errors) * spread
        unit = max(float(residuals.std(ddof=2)), 1e-6 * float(errors.std()))
        change = supported_change(
            lambda level, factor: -np.sum(((errors - factor * spread) / unit - level) ** 2) / 2
        )
        slope = change.factor
        intercept = float(centre + unit * change.level[0] - slope * centre)
        moved = slope * scores + intercept
        kept = replace(old, centre=slope * old.centre + intercept, trend=old.trend / slope)
        local = ValueCalibration.fit(moved, outcome, np.ones(count, np.int64), aim)
        new = _widened(kept, local, moved)
        before, after = (np.mean(each - outcome.values) for each in (scores, moved))
        of = " in log10" * bool(old.floor)
        note = f"The predictions' mean error here{of} went from {before:+.3g} to {after:+.3g}."
        return Adapted(
            replace(_moved(model, slope, intercept), calibration=new), change.chance, note
        )


def _slope(scores: Floats, values: Floats) -> float:
    centred = scores - scores.mean()
    return float(centred @ values / (centred @ centred)) if np.ptp(scores) else 0.0


def _moved(model: FinalModel, slope: float, intercept: float) -> FinalModel:
    """The score is the prediction, so it has to move itself."""
    rule = MovedRule(model.scorer.rule, slope, intercept)
    return replace(model, scorer=replace(model.scorer, rule=rule))


def _widened(old: ValueCalibration, local: ValueCalibration, scores: Floats) -> ValueCalibration:
    """Towards the width of the `local` intervals, as far as their number supports."""
    before, here = ((x.below + x.above) * x.spread(scores).mean() for x in (old, local))
    if not before or not here:
        return local
    ratio, variance = np.log(here / before), WIDTH_VARIANCE / len(scores)
    change = supported_change(lambda level, _: -((ratio - level[0]) ** 2) / variance / 2)
    width = (old.below + old.above) * float(np.exp(change.level[0]))
    # The errors of a biased model lay to one side, which those of the mended one do not.
    sides = [x.below / (x.below + x.above) for x in (old, local)]
    below = float(width * np.average(sides, weights=[1 - change.chance, change.chance]))
    return replace(old, below=below, above=width - below)


KIND = ContinuousRecalibration()
