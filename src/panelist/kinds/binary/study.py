"""Two classes, in a study's results and predictions."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np
from msgspec.structs import asdict
from scipy.special import expit, logit

from panelist.arrays import Array, Floats, Ints
from panelist.data.dataset import Dataset
from panelist.data.preparation.splits import groups_by_stratum
from panelist.errors import InputError
from panelist.kinds.binary.documents import Curves, Measures, TwoClassDetails
from panelist.kinds.binary.intervals import probability_intervals, threshold_intervals
from panelist.kinds.binary.labelled import LabelledKind
from panelist.kinds.binary.measures import error_sd, measures
from panelist.kinds.binary.metric import AUC
from panelist.kinds.binary.outcome import Binary, Calibration, needed_for
from panelist.study.kind import Findings, Predicted, miscalibration, texts, with_limits
from panelist.study.results.schema.base import Open, typed
from panelist.study.results.schema.markers import Misclassified
from panelist.validation.intervals import Interval

if TYPE_CHECKING:
    from panelist.study.config.settings import Settings
    from panelist.study.evaluation.scores import ResampleScores
    from panelist.study.model.model import FinalModel

NEARLY_ALWAYS = 0.9
FEWEST_TIMES = 3  # held out, to speak of nearly always


class BinaryStudy(LabelledKind):
    metric = AUC
    calibrator, measures, details = Calibration, Measures, TwoClassDetails
    parts: ClassVar = {"calibration": Calibration}
    lacking = "hold both classes"
    rates = "sensitivity", "specificity"
    has_audit = True

    def require_enough(self, dataset: Dataset, settings: "Settings") -> None:
        """A target's threshold is a quantile of the training rows' scores in one class."""
        super().require_enough(dataset, settings)
        share = 0.632 if settings.protocol == "bootstrap" else 1 - 1 / settings.folds
        counts = groups_by_stratum(dataset.y, dataset.groups)
        for code, name in enumerate(("specificity", "sensitivity")):
            target = getattr(settings, name)
            if target and counts[code] < (needed := needed_for(target, share)):
                raise InputError(
                    f"--{name} {target:g} needs at least {needed:,} independent samples of "
                    f"{list(dataset.class_sizes)[code]!r}, and there are {counts[code]:,}. Give a "
                    "lower target, or add samples."
                )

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
            whose.at_a_target if predicted.is_aimed else whose,
            y,
            calibrated["predicted"],
            predicted.prevalence,
            predicted.luck,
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
        (negative, negatives), (positive, positives) = outcome.class_sizes.items()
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

    def drawings(self, model: "FinalModel | None", sequence: Open | None) -> Open:
        from panelist.kinds.binary.drawings import drawings  # which loads the trees

        return drawings(model, sequence)

    def misclassified(self, dataset: Dataset, row: Ints, calibrated: Open) -> list[Misclassified]:
        times = np.bincount(row)
        wrong = np.bincount(row, calibrated["predicted"] != dataset.y[row])
        probability = np.bincount(row, calibrated["probability"]) / np.maximum(times, 1)
        samples = np.flatnonzero((times >= FEWEST_TIMES) & (wrong >= NEARLY_ALWAYS * times))
        surprise = np.abs(probability[samples] - dataset.y[samples])
        return [
            Misclassified(
                sample=dataset.samples[sample],
                outcome=dataset.positive if dataset.y[sample] else dataset.negative,
                held_out=int(times[sample]),
                wrong=int(wrong[sample]),
                probability=float(probability[sample]),
            )
            for sample in samples[np.argsort(-surprise, kind="stable")]
        ]

    def optimistic(
        self, final: "ResampleScores", fits: list["ResampleScores"], protocol: str
    ) -> Open:
        from panelist.kinds.binary.optimistic import optimistic_figures  # which loads the methods

        return optimistic_figures(final, fits, protocol)


KIND = BinaryStudy()
