"""Several classes."""

from collections.abc import Sequence

from panelist.arrays import Array, Floats
from panelist.data.wording import listing
from panelist.outcomes.classes import ClassCalibration, Classes
from panelist.study.kinds.base import (
    Findings,
    Predicted,
    estimates,
    texts,
)
from panelist.study.kinds.labelled import LabelledKind
from panelist.study.results.schema.base import Open, typed
from panelist.study.results.schema.classes import CallMeasures
from panelist.study.results.schema.details import PipelineDetails
from panelist.validation.class_measures import class_measures


class ClassesKind(LabelledKind):
    calibrator, measures, details = ClassCalibration, CallMeasures, PipelineDetails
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
        return Findings(typed(figures, CallMeasures), None)

    def answers(self, scores: Floats, calibrated: dict[str, Array], labels: Sequence[str]) -> Open:
        probabilities = _by_label("probability", calibrated["probability"], labels)
        return {"predicted": texts(labels, calibrated["predicted"])} | probabilities

    def raw_scores(self, scores: Floats, labels: Sequence[str]) -> Open:
        return _by_label("score", scores, labels)

    def standing(self, calibrator: ClassCalibration, scores: Floats) -> Floats:
        return calibrator.predictions(scores)["probability"]

    def introduction(self, outcome: Classes) -> str:
        return ", ".join(f"{count} {label!r}" for label, count in self.counts(outcome).items())

    def validation_notes(self, predicted: Predicted[Classes]) -> list[str]:
        absent = [label for label, count in self.counts(predicted.outcome).items() if not count]
        note = (
            f"No counted sample is {listing(absent)}, so the macro AUC is of the other classes and "
            "cannot be set against the study's."
        )
        return [note] if absent else []


def _by_label(name: str, columns: Floats, labels: Sequence[str]) -> Open:
    return {f"{name}_{label}": each for label, each in zip(labels, columns.T, strict=True)}
