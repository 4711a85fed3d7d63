"""Several classes, in a study's results and predictions."""

from collections.abc import Sequence
from typing import Any, ClassVar

import numpy as np
from msgspec.structs import asdict

from panelist.arrays import Array, Floats
from panelist.data.wording import listing
from panelist.kinds.binary.labelled import LabelledKind
from panelist.kinds.classes.documents import AgainstRest, CallMeasures
from panelist.kinds.classes.measures import accuracies, class_intervals, class_measures
from panelist.kinds.classes.metric import MacroAUC
from panelist.kinds.classes.outcome import ClassCalibration, Classes
from panelist.study.kind import Findings, Predicted, estimates, texts, with_limits
from panelist.study.results.schema.base import Open, typed
from panelist.study.results.schema.details import PipelineDetails


class ClassesStudy(LabelledKind):
    metric = MacroAUC
    calibrator, measures, details = ClassCalibration, CallMeasures, PipelineDetails
    parts: ClassVar = {"class calibration": ClassCalibration}
    lacking = "hold two classes"

    def measure(self, predicted: Predicted[Classes]) -> Findings:
        found = class_measures(
            *(predicted.outcome, predicted.groups, predicted.row, predicted.resample),
            predicted.scores,
            predicted.calibrated["probability"],
            predicted.calibrated["predicted"],
        )
        tables = {"confusion": found.confusion, "by_class": found.classes, "pairs": found.pairs}
        figures = estimates(found) | tables | {"performance": predicted.performance}
        y, probability = predicted.outcome.y[predicted.row], predicted.calibrated["probability"]
        squares = np.sum((probability - np.eye(probability.shape[1])[y]) ** 2, axis=1)
        plain, balanced = accuracies(
            predicted.whose, y, predicted.calibrated["predicted"], predicted.luck
        )
        brier = predicted.whose.loss(squares, most=2.0)
        figures = with_limits(figures, accuracy=plain, balanced_accuracy=balanced, brier=brier)
        by_code = class_intervals(
            predicted.whose, y, probability, predicted.calibrated["predicted"], predicted.luck
        )
        figures["against_rest"] = [
            AgainstRest(
                label=label,
                **asdict(own[0]),
                brier=own[1].brier,
                calibration_slope=own[1].slope,
                calibration_intercept=own[1].intercept,
            )
            for label, own in zip(predicted.outcome.classes, by_code, strict=True)
            if own
        ]
        return Findings(typed(figures, CallMeasures), None)

    def answers(self, scores: Floats, calibrated: dict[str, Array], labels: Sequence[str]) -> Open:
        probabilities = _by_label("probability", calibrated["probability"], labels)
        return {"predicted": texts(labels, calibrated["predicted"])} | probabilities

    def score_shape(self, labels: Sequence[str]) -> tuple[int, ...]:
        return (len(labels),)

    def raw_scores(self, scores: Floats, labels: Sequence[str]) -> Open:
        return _by_label("score", scores, labels)

    def standing(self, calibrator: ClassCalibration, scores: Floats) -> Floats:
        return calibrator.predictions(scores)["probability"]

    def introduction(self, outcome: Classes) -> str:
        return ", ".join(f"{count} {label!r}" for label, count in outcome.class_sizes.items())

    def shortfalls(self, measures: CallMeasures, curves: Any, known: int) -> list[str]:
        return [
            f"The panel is not shown to recognise {each.label!r}: the AUC of that class against "
            f"the rest is {auc.estimate:.2f} ({auc.low:.2f} to {auc.high:.2f})."
            for each in measures.unrecognised
            if (auc := each.auc)
        ]

    def validation_notes(self, predicted: Predicted[Classes]) -> list[str]:
        absent = [label for label, count in predicted.outcome.class_sizes.items() if not count]
        note = (
            f"No counted sample is {listing(absent)}, so the macro AUC is of the other classes and "
            "cannot be set against the study's."
        )
        return [note] if absent else []


def _by_label(name: str, columns: Floats, labels: Sequence[str]) -> Open:
    return {f"{name}_{label}": each for label, each in zip(labels, columns.T, strict=True)}


KIND = ClassesStudy()
