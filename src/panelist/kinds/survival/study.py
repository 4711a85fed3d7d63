"""Survival, in a study's results and predictions."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np

from panelist.arrays import Array, Floats, Ints
from panelist.data.dataset import Columns, Dataset
from panelist.data.preparation.splits import LEAST_GROUPS_A_CLASS
from panelist.errors import InputError
from panelist.kinds.survival.documents import RiskCurves, RiskDetails, RiskMeasures
from panelist.kinds.survival.events import StudyEvents
from panelist.kinds.survival.hazard_ratios import hazard_ratios
from panelist.kinds.survival.measures import risk_intervals, survival_measures
from panelist.kinds.survival.outcome import RISK_GROUPS, RiskCalibration, Survival
from panelist.outcomes.base import of_kind
from panelist.outcomes.harrell import HarrellC
from panelist.study.kind import (
    FEW_SAMPLES,
    NO_BAND,
    Findings,
    Kind,
    Predicted,
    estimates,
    miscalibration,
    texts,
    with_limits,
)
from panelist.study.results.schema.base import Open, typed
from panelist.study.results.schema.result import Data
from panelist.validation.questions.associations.sampling import Sampling

if TYPE_CHECKING:
    from panelist.study.config.settings import Settings

LEAST_EVENTS = 8


class SurvivalStudy(Kind[Survival]):
    metric = HarrellC
    calibrator, measures, details = RiskCalibration, RiskMeasures, RiskDetails
    parts: ClassVar = {"risk calibration": RiskCalibration, "events": StudyEvents}
    answer = "risk"
    text_columns = ("risk_group",)
    lacking = "hold an event that another sample outlives"
    overreach = 0.5  # the earliest events lie beyond the mean of all before the horizon
    near_perfect, no_effect = 0.95, 1.0
    too_good = (
        "The order of the events is foretold almost perfectly. Check that every panel member was "
        "known when follow-up began."
    )

    def require_enough(self, dataset: Dataset, settings: "Settings") -> None:
        target = of_kind(dataset.target, Survival)
        count = len(set(dataset.groups[target.event == 1]))
        if count < LEAST_GROUPS_A_CLASS or target.event.sum() < LEAST_EVENTS:
            raise InputError(
                f"There are too few events: {target.event.sum()}, in {count} group(s). A study "
                f"needs at least {LEAST_EVENTS}. Check with --positive which label is the event, "
                "or add samples or follow-up."
            )
        _require_ordered_events(target, dataset.time)
        super().require_enough(dataset, settings)

    def measure(self, predicted: Predicted[Survival]) -> Findings:
        assert predicted.horizon is not None
        found = survival_measures(
            *(predicted.outcome, predicted.row, predicted.resample, predicted.scores),
            predicted.calibrated["risk"],
            predicted.calibrated["group"],
            predicted.horizon,
        )
        risk = predicted.calibrated["risk"]
        fit = risk_intervals(predicted.whose, predicted.outcome, risk, predicted.horizon)
        slope = {"calibration_slope": {"estimate": fit.slope.estimate if fit.slope else None}}
        figures = with_limits(
            estimates(found) | slope, brier=fit.brier, calibration_slope=fit.slope
        )
        figures |= {"performance": predicted.performance, "horizon_auc": figures["auc"]}
        return Findings(typed(figures, RiskMeasures), typed(found, RiskCurves))

    def answers(self, scores: Floats, calibrated: dict[str, Array], labels: Sequence[str]) -> Open:
        group = texts(RISK_GROUPS, calibrated["group"])
        return {"score": scores, "risk": calibrated["risk"], "risk_group": group}

    def truth(self, outcome: Survival) -> Open:
        return {"time": outcome.time, "event": outcome.event}

    def standing(self, calibrator: RiskCalibration, scores: Floats) -> Floats:
        return calibrator.predictions(scores)["risk"]

    def bands(self, outcome: Survival, horizon: float | None) -> Ints:
        assert horizon is not None
        failed = (outcome.event == 1) & (outcome.time <= horizon)
        return np.select([failed, outcome.time >= horizon], [1, 0], NO_BAND)

    def band_labels(self, outcome: Survival, name: str, horizon: float | None) -> list[str]:
        return [f"no event by {horizon:g}", f"an event by {horizon:g}"]

    def events(self, outcome: Survival, horizon: float | None) -> StudyEvents:
        assert horizon is not None
        return StudyEvents.of(outcome, horizon)

    def introduction(self, outcome: Survival) -> str:
        return f"{outcome.event.sum():,} events, with times up to {outcome.time.max():g}"

    def scarcity(self, data: Data) -> str | None:
        return f"{data.events} samples have an event" if (data.events or 0) < FEW_SAMPLES else None

    def shortfalls(self, measures: RiskMeasures, curves: Any, known: int) -> list[str]:
        bins = [
            (e.predicted, e.observed, e.samples)
            for e in curves.calibration
            if e.observed is not None
        ]
        return miscalibration("risks", bins, known)

    def validation_notes(self, predicted: Predicted[Survival]) -> list[str]:
        time, horizon = predicted.outcome.time, predicted.horizon
        assert horizon is not None
        first, last = time[predicted.outcome.event == 1].min(), time.max()
        if first <= horizon <= last:
            return []
        return [
            f"The model's horizon is {horizon:g}, but here the first event is at {first:g} and "
            f"follow-up ends at {last:g}. Check that the times have the study's units; Harrell's C "
            "does not depend on them, but the measures at the horizon do."
        ]

    def unadjusted(self, columns: Columns, outcome: Survival, sampling: Sampling) -> Open:
        terms = _terms(columns)
        ratios = hazard_ratios(np.array([*terms.values()]), outcome, sampling) if terms else []
        return {"hazard_ratios": dict(zip(terms, ratios, strict=True))}


def _terms(columns: Columns) -> dict[str, Floats]:
    """Each level of a category is set against the commonest."""
    terms = {}
    for at, (name, values) in enumerate(zip(columns.names, columns.values, strict=True)):
        if not (levels := columns.levels.get(at)):
            terms[name] = values
            continue
        counts = np.array([np.sum(values == code) for code in range(len(levels))])
        for code in np.flatnonzero(counts):
            if code != counts.argmax():
                terms[f"{name}={levels[code]}"] = np.where(np.isnan(values), np.nan, values == code)
    return terms


def _require_ordered_events(target: Survival, name: str | None) -> None:
    """An event teaches something only beside a sample that outlives it."""
    last, is_event = target.time.max(), target.event == 1
    if not np.ptp(target.time):
        raise InputError(
            f"The time {name!r} is {last:g} in every sample, so nothing happens sooner or later. "
            "Name another column in --time, or leave it out to predict the event alone."
        )
    is_outlived = (target.time < last) | (~is_event & (target.time == last)).any()
    if (count := np.count_nonzero(is_event & is_outlived)) < LEAST_GROUPS_A_CLASS:
        raise InputError(
            f"The events come last: only {count} of the {is_event.sum()} happen while another "
            f"sample is still followed, and the rest at {name!r} = {last:g}. Check --time, and "
            "with --positive which label is the event."
        )


KIND = SurvivalStudy()
