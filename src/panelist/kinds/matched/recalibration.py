"""Matched sets: a published score is judged within them, and there is nothing to recalibrate."""

from panelist.arrays import Ints
from panelist.data.reading.new.formula import Formula
from panelist.errors import InputError
from panelist.kinds.matched.outcome import Matched, RelativeOdds
from panelist.outcomes.base import Aim
from panelist.study.model.kind import Kind, Stated
from panelist.study.model.model import FinalModel


class MatchedRecalibration(Kind[Matched]):
    def stated(self, formula: Formula, outcome: Matched | None, aim: Aim) -> Stated:
        note = (
            "Matched sets cannot test a formula's risks, so its intercept plays no part. The "
            "calibration slope is 1 if its weights are the right log odds ratios."
        )
        return Stated(RelativeOdds(1.0), note=note)

    def require_adaptable(self, model: FinalModel, outcome: Matched, groups: Ints) -> None:
        raise InputError(
            "Matched sets give a score and no absolute risk, so there is nothing to recalibrate. "
            "`panelist predict` with --outcome validates the score within the sets."
        )


KIND = MatchedRecalibration()
