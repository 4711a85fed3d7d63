"""Matched sets, in a study's results and predictions."""

from collections.abc import Sequence
from typing import ClassVar

import numpy as np
from scipy.special import expit

from panelist.arrays import Array, Floats
from panelist.data.dataset import Columns
from panelist.errors import InputError
from panelist.kinds.binary.labelled import LabelledKind
from panelist.kinds.matched.conditional import Conditional
from panelist.kinds.matched.documents import SetCurves, SetDetails, SetMeasures
from panelist.kinds.matched.measures import Leads, come_first, slope_of
from panelist.kinds.matched.metric import WithinSets, cells_of, pairs_within
from panelist.kinds.matched.odds_ratios import odds_ratios
from panelist.kinds.matched.outcome import Matched, MatchedBy, RelativeOdds
from panelist.outcomes.base import Calibrator
from panelist.study.kind import Findings, Predicted, texts
from panelist.study.results.schema.base import Open
from panelist.study.results.schema.measures import Bounded, BoundedIfDefined, Estimate
from panelist.validation.intervals import Interval
from panelist.validation.questions.associations.ratios import terms_of
from panelist.validation.questions.associations.sampling import Sampling


class MatchedStudy(LabelledKind):
    metric = WithinSets
    calibrator, measures, details = RelativeOdds, SetMeasures, SetDetails
    parts: ClassVar = {"relative odds": RelativeOdds, "matched by": MatchedBy}
    answer = "score"
    text_columns = "outcome", "set"
    lacking = "hold a case beside a control of its own set"
    no_effect = 1.0
    overreach = 1e9  # a shift of the whole cohort leaves the comparisons within its sets alone

    def measure(self, predicted: Predicted[Matched]) -> Findings:
        outcome, scores = predicted.outcome.take(predicted.row), predicted.scores
        cells = cells_of(outcome.sets, predicted.resample)
        (case, control), model = pairs_within(outcome.y, cells), Conditional(outcome.y, cells)
        leads, (cases, owner) = scores[case] - scores[control], np.unique(case, return_inverse=True)
        # Where resamples share samples, a conditional model's own interval would be false.
        count = 3 if predicted.is_external else 1
        per_sd = slope_of(model, scores)[:count] * scores.std(ddof=1)
        slope = slope_of(model, predicted.calibrated["log_odds"])[:count]
        first = predicted.whose.take(cases).share(come_first(leads, owner))
        measures = SetMeasures(
            performance=predicted.performance,
            auc=predicted.performance,
            case_first=Bounded(first.estimate, first.low, first.high),
            case_first_by_chance=Estimate(float(np.mean(come_first(0 * leads, owner)))),
            odds_ratio=BoundedIfDefined(*np.exp(per_sd).tolist() or [None]),
            calibration_slope=BoundedIfDefined(*slope.tolist() or [None]),
        )
        return Findings(measures, SetCurves(leads=Leads.of(leads)))

    def answers(self, scores: Floats, calibrated: dict[str, Array], labels: Sequence[str]) -> Open:
        return {"score": scores}

    def truth(self, outcome: Matched) -> Open:  # type: ignore[override]
        return super().truth(outcome) | {"set": texts(outcome.set_names, outcome.sets)}

    def standing(self, calibrator: RelativeOdds, scores: Floats) -> Floats:
        """The chance of being the case, beside a control whose score is 0."""
        return expit(calibrator.slope * scores)

    def events(self, outcome: Matched, horizon: float | None) -> MatchedBy:
        return MatchedBy(outcome.column)

    def at_prevalence(self, calibrator: RelativeOdds, old: float | None, new: float) -> Calibrator:
        raise InputError(
            "--prevalence has no effect: a model of matched sets gives a score, and no probability."
        )

    def introduction(self, outcome: Matched) -> str:
        (negative, negatives), (positive, positives) = outcome.class_sizes.items()
        return (
            f"{positives} {positive!r} (the cases) against {negatives} {negative!r}, in "
            f"{outcome.summary()['sets']} matched sets"
        )

    def is_uncalibrated(self, calibrator: RelativeOdds) -> bool:
        return False  # its scores need no calibration

    def auc(self, performance: Interval | None) -> Interval | None:
        """The concordance is the AUC within sets."""
        return performance

    def unadjusted(self, columns: Columns, outcome: Matched, sampling: Sampling) -> Open:
        terms = terms_of(columns)
        ratios = odds_ratios(np.array([*terms.values()]), outcome, sampling) if terms else []
        return {"odds_ratios": dict(zip(terms, ratios, strict=True))}


KIND = MatchedStudy()
