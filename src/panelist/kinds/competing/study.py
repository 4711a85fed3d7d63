"""Competing events, in a study's results and predictions."""

from collections.abc import Sequence
from dataclasses import replace
from typing import ClassVar

import numpy as np

from panelist.arrays import Floats
from panelist.data.dataset import Columns
from panelist.kinds.competing.documents import IncidenceDetails, IncidenceMeasures
from panelist.kinds.competing.measures import calibration_line, wolbers_c
from panelist.kinds.competing.outcome import CauseSpecificC, IncidenceCalibration
from panelist.kinds.survival.life_table import LifeTable
from panelist.kinds.survival.measures import Judged
from panelist.kinds.survival.outcome import CENSORED, COMPETING, EVENT, Survival
from panelist.kinds.survival.study import SurvivalStudy
from panelist.outcomes.base import of_kind
from panelist.study.results.schema.base import Open
from panelist.validation.questions.associations.sampling import Sampling


class CompetingStudy(SurvivalStudy):
    metric, calibrator = CauseSpecificC, IncidenceCalibration
    measures, details = IncidenceMeasures, IncidenceDetails
    parts: ClassVar = {"incidence calibration": IncidenceCalibration}

    def ranking(self, scores: Floats, risk: Floats) -> Floats:
        return risk

    def own_measures(self, judged: Judged, horizon: float, scores: Floats, risk: Floats) -> Open:
        intercept, slope = calibration_line(judged, horizon, risk)
        cohort = judged.table.outcome
        swapped = replace(cohort, event=np.array([CENSORED, COMPETING, EVENT])[cohort.event])
        return {
            "wolbers_c": wolbers_c(judged, horizon, risk),
            "calibration_intercept": intercept,
            "calibration_slope": slope,
            "competing_risk": LifeTable(swapped).risk_by(horizon),
        }

    def score_shape(self, labels: Sequence[str]) -> tuple[int, ...]:
        return (2,)

    def raw_scores(self, scores: Floats, labels: Sequence[str]) -> Open:
        return {"score": scores[:, 0], "competing_score": scores[:, 1]}

    def introduction(self, outcome: Survival) -> str:
        return f"{super().introduction(outcome)}; {np.sum(outcome.event == COMPETING):,} compete"

    def unadjusted(self, columns: Columns, outcome: Survival, sampling: Sampling) -> Open:
        other = of_kind(outcome.parts[1], Survival)
        ratios = self.ratios(columns, other, sampling) if other.varies else {}
        return super().unadjusted(columns, outcome, sampling) | {"competing_hazard_ratios": ratios}


KIND = CompetingStudy()
