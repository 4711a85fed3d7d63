"""Two classes, in a study's results and predictions."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from msgspec.structs import asdict
from scipy.special import expit, logit

from panelist.arrays import Array, Floats
from panelist.errors import InputError
from panelist.kinds.binary.documents import Curves, Measures, TwoClassDetails
from panelist.kinds.binary.intervals import probability_intervals, threshold_intervals
from panelist.kinds.binary.labelled import LabelledKind
from panelist.kinds.binary.measures import error_sd, measures
from panelist.kinds.binary.metric import AUC
from panelist.kinds.binary.outcome import Binary, Calibration
from panelist.study.kind import Findings, Predicted, miscalibration, texts, with_limits
from panelist.study.results.schema.base import Open, typed
from panelist.validation.intervals import Interval


class BinaryStudy(LabelledKind):
    metric = AUC
    calibrator, measures, details = Calibration, Measures, TwoClassDetails
    lacking = "hold both classes"

    def measure(self, predicted: Predicted[Binary]) -> Findings:
        auc, row = predicted.performance, predicted.row
        found = measures(
            predicted.scores,
            predicted.calibrated["probability"],
            predicted.calibrated["predicted"],
            predicted.outcome.y[row],
            predicted.resample,
            predicted.prevalence,
            groups=predicted.groups[row],
            expected_auc=None if predicted.is_external else auc,
        )
        curves = typed(found, Curves)
        line = curves.calibration
        numbers = found | {"calibration_slope": line.slope, "calibration_intercept": line.intercept}
        figures = {name: {"estimate": value} for name, value in numbers.items()}
        figures["error"]["sd"] = error_sd(found["error"])
        whose, y, calibrated = predicted.whose, predicted.outcome.y[row], predicted.calibrated
        calls = threshold_intervals(
            whose, y, calibrated["predicted"], predicted.prevalence, predicted.luck
        )
        fit = probability_intervals(whose, y, calibrated["probability"])
        figures = with_limits(
            figures,
            **asdict(calls),
            brier=fit.brier,
            calibration_slope=fit.slope,
            calibration_intercept=fit.intercept,
        )
        return Findings(typed(figures | {"auc": auc, "performance": auc}, Measures), curves)

    def answers(self, scores: Floats, calibrated: dict[str, Array], labels: Sequence[str]) -> Open:
        return {
            "score": scores,
            "probability": calibrated["probability"],
            "predicted": texts(labels, calibrated["predicted"]),
        }

    def standing(self, calibrator: Calibration, scores: Floats) -> Floats:
        return calibrator.probability(scores)

    def prevalence(self, outcome: Binary) -> float:
        return float(outcome.y.mean())

    def at_prevalence(self, calibrator: Calibration, old: float | None, new: float) -> Calibration:
        """By Bayes' rule. The threshold moves along, so the calls stay as they were validated."""
        if old is None:
            raise InputError("--prevalence needs the study's whole folder, not this model/ alone.")
        shift, threshold = float(logit(new) - logit(old)), calibrator.threshold
        return replace(
            calibrator,
            intercept=calibrator.intercept + shift,
            threshold=threshold and float(expit(logit(threshold) + shift)),
        )

    def introduction(self, outcome: Binary) -> str:
        (negative, negatives), (positive, positives) = self.counts(outcome).items()
        return f"{positives} {positive!r} (positive) against {negatives} {negative!r}"

    def shortfalls(self, measures: Measures, curves: Any, known: int) -> list[str]:
        rates = {"sensitivity": measures.sensitivity, "specificity": measures.specificity}
        curve = curves.calibration
        bins = list(zip(curve.predicted, curve.observed, curve.cells, strict=True))
        return miscalibration("probabilities", bins, known) + [
            f"At its threshold the {name} is only {rate.estimate:.0%}, so most samples of one "
            "class are called wrongly."
            for name, rate in rates.items()
            if rate.estimate < 0.5
        ]

    def auc(self, performance: Interval | None) -> Interval | None:
        return performance


KIND = BinaryStudy()
