"""A continuous outcome, in a study's results and predictions."""

from collections.abc import Sequence
from typing import Any, ClassVar

import numpy as np
from msgspec.structs import asdict

from panelist.arrays import Array, Floats, Ints
from panelist.errors import Choice, InputError, Stop
from panelist.kinds.continuous.documents import ValueCurves, ValueDetails, ValueMeasures
from panelist.kinds.continuous.measures import continuous_measures, value_intervals
from panelist.kinds.continuous.metric import RSquared
from panelist.kinds.continuous.outcome import Continuous, ValueCalibration, in_units
from panelist.study.kind import FEW_SAMPLES, Findings, Kind, Predicted, estimates, with_limits
from panelist.study.results.schema.base import Open, typed
from panelist.study.results.schema.result import Data

FEWEST_TO_VALIDATE = 3
LEAST_COVERAGE, POOR_COVERAGE = 0.5, 0.85


class ContinuousStudy(Kind[Continuous]):
    metric = RSquared
    calibrator, measures, details = ValueCalibration, ValueMeasures, ValueDetails
    parts: ClassVar = {"value calibration": ValueCalibration}
    answer = "value"
    rates, if_rates_differ = ("coverage",), "The 95% interval of a prediction"
    lacking = f"number {FEWEST_TO_VALIDATE} or more and differ in it"
    overreach = 0.5  # the highest tenth of an outcome lies about so far beyond its higher half
    near_perfect = 0.98
    too_good = (
        "The outcome is predicted almost perfectly. Check that it was not computed from a panel "
        "member, nor a member from it."
    )

    def measure(self, predicted: Predicted[Continuous]) -> Findings:
        calibrated = _on_scale(predicted)
        found = continuous_measures(predicted.outcome, predicted.row, **calibrated)
        observed = predicted.outcome.values[predicted.row]
        intervals = value_intervals(predicted.whose, observed, calibrated["predicted"])
        figures = with_limits(estimates(found), **asdict(intervals))
        figures["of_logarithm"] = predicted.outcome.floor is not None
        measures = typed(figures | {"performance": predicted.performance}, ValueMeasures)
        return Findings(measures, ValueCurves(points=found.points))

    def answers(self, scores: Floats, calibrated: dict[str, Array], labels: Sequence[str]) -> Open:
        return dict(calibrated)

    def truth(self, outcome: Continuous) -> Open:
        return {"outcome": outcome.measured}

    def standing(self, calibrator: ValueCalibration, scores: Floats) -> Floats:
        return scores / (calibrator.below + calibrator.above or 1.0)

    def bands(self, outcome: Continuous, horizon: float | None) -> Ints:
        return (outcome.values > _middle(outcome.values)).astype(np.int64)

    def band_labels(self, outcome: Continuous, name: str, horizon: float | None) -> list[str]:
        middle = in_units(np.array(_middle(outcome.values)), outcome.floor)
        return [f"{name} {side} {middle:.4g}" for side in "≤>"]

    def on_scale(self, outcome: Continuous, name: str, scale: str | None) -> Continuous:
        least, median, most = np.quantile(outcome.values, [0, 0.5, 1])
        if scale is None and outcome.needs_logarithm:
            raise Stop.asking(
                "skew",
                f"The outcome {name!r} is skewed: half of its values are at most {median:.4g}, but "
                f"the highest is {most:.4g}. Say how far off a prediction is",
                [
                    Choice("by its ratio to the true value, as is usual", {"outcome_scale": "log"}),
                    Choice(
                        "by its difference, so the highest values count most",
                        {"outcome_scale": "plain"},
                    ),
                ],
                [name],
            )
        if scale == "log" and least < 0:
            raise InputError(
                f"--outcome-scale log needs values from 0, but {name!r} goes down to {least:g}. "
                "If it is a logarithm already, leave the option out."
            )
        return outcome.logged() if scale == "log" else outcome

    def introduction(self, outcome: Continuous) -> str:
        return f"a continuous outcome from {outcome.values.min():g} to {outcome.values.max():g}"

    def scarcity(self, data: Data) -> str | None:
        return f"{data.samples} samples were measured" if data.samples < 2 * FEW_SAMPLES else None

    def shortfalls(self, measures: ValueMeasures, curves: Any, known: int) -> list[str]:
        coverage = measures.coverage.estimate
        sentence = f"Only {coverage:.0%} of the true values lay within their 95% intervals."
        return [sentence] if coverage < POOR_COVERAGE else []

    def can_validate(self, outcome: Continuous) -> bool:
        return len(outcome) >= FEWEST_TO_VALIDATE and super().can_validate(outcome)

    def validation_notes(self, predicted: Predicted[Continuous]) -> list[str]:
        values, calibrated = predicted.outcome.measured, predicted.calibrated
        if np.mean((calibrated["low"] <= values) & (values <= calibrated["high"])) > LEAST_COVERAGE:
            return []
        return [
            "Half or more of the outcomes lie outside their 95% intervals. Check that the outcome "
            "has the study's units."
        ]

    def is_uncalibrated(self, calibrator: Any) -> bool:
        return False


def _on_scale(predicted: Predicted[Continuous]) -> dict[str, Array]:
    if predicted.outcome.floor is None:
        return predicted.calibrated
    return {name: np.log10(each) for name, each in predicted.calibrated.items()}


def _middle(values: Floats) -> float:
    """The median or, where most values are at a ceiling, the greatest below that."""
    return float(min(np.median(values), values[values < values.max()].max()))


KIND = ContinuousStudy()
