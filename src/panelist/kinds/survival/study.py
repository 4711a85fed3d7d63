"""Survival, in a study's results and predictions."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np

from panelist.arrays import Array, Floats, Ints
from panelist.data.dataset import Columns, Dataset
from panelist.data.preparation.splits import LEAST_GROUPS_A_CLASS
from panelist.errors import InputError
from panelist.kinds.survival.documents import HorizonMeasures, RiskCurves, RiskDetails, RiskMeasures
from panelist.kinds.survival.events import StudyEvents
from panelist.kinds.survival.hazard_ratios import hazard_ratios
from panelist.kinds.survival.life_table import median_follow_up
from panelist.kinds.survival.measures import Judged
from panelist.kinds.survival.outcome import (
    COMPETING,
    LEAST_EVENTS,
    RISK_GROUPS,
    RiskCalibration,
    Survival,
    risks_of,
)
from panelist.kinds.survival.proportionality import proportionality
from panelist.outcomes.base import Calibrator, of_kind
from panelist.outcomes.harrell import HarrellC
from panelist.study.kind import (
    FEW_SAMPLES,
    NO_BAND,
    Findings,
    Kind,
    Predicted,
    miscalibration,
    texts,
)
from panelist.study.results.schema.base import Open, typed
from panelist.study.results.schema.result import Data
from panelist.validation.intervals import Interval
from panelist.validation.questions.associations.ratios import terms_of
from panelist.validation.questions.associations.sampling import Sampling

if TYPE_CHECKING:
    from panelist.study.config.settings import Settings


class SurvivalStudy(Kind[Survival]):
    metric = HarrellC
    details: ClassVar[type[RiskDetails]] = RiskDetails
    calibrator: ClassVar[type[Calibrator]] = RiskCalibration
    measures: ClassVar[type[HorizonMeasures]] = RiskMeasures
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
        count = len(set(dataset.groups[target.failed]))
        if count < LEAST_GROUPS_A_CLASS or target.failed.sum() < LEAST_EVENTS:
            raise InputError(
                f"There are too few events: {target.failed.sum()}, in {count} group(s). A study "
                f"needs at least {LEAST_EVENTS}. Check with --positive which label is the event, "
                "or add samples or follow-up."
            )
        _require_ordered_events(target, dataset.time)
        super().require_enough(dataset, settings)

    def measure(self, predicted: Predicted[Survival]) -> Findings:
        outcome, calibrated, horizon = predicted.outcome, predicted.calibrated, predicted.horizon
        assert horizon is not None
        judged = Judged(outcome, predicted.whose, predicted.resample, predicted.luck)
        horizons = [
            judged.at_horizon(time, self.ranking(predicted.scores, risk), risk)
            for time, risk in risks_of(calibrated, horizon).items()
        ]
        first, risk = horizons[0], calibrated["risk"]
        figures = {
            "horizon_auc": first.auc,
            "brier": first.brier,
            "null_brier": first.null_brier,
            "scaled_brier": first.scaled_brier,
            "predicted_risk": first.predicted,
            "observed_risk": first.observed,
            "observed_expected": first.observed_expected,
            "median_follow_up": median_follow_up(judged.table.outcome),
        } | self.own_measures(judged, horizon, predicted.scores, risk)
        measures = {
            name: each if isinstance(each, Interval) else {"estimate": each}
            for name, each in figures.items()
        }
        start = None if outcome.entry is None else outcome.start
        rest = {"performance": predicted.performance, "horizons": horizons, "start": start}
        curves = RiskCurves(
            calibration=judged.calibration(horizon, risk),
            ticks=judged.ticks.tolist(),
            risk_groups=judged.risk_groups(horizon, calibrated["group"]),
            decision_curve=judged.net_benefit(horizon, risk),
        )
        return Findings(typed(measures | rest, self.measures), curves)

    def ranking(self, scores: Floats, risk: Floats) -> Floats:
        """What puts the samples in the order of their risks."""
        return scores

    def own_measures(self, judged: Judged, horizon: float, scores: Floats, risk: Floats) -> Open:
        return {"uno_c": judged.uno_c(scores), "calibration_slope": judged.slope(risk)}

    def answers(self, scores: Floats, calibrated: dict[str, Array], labels: Sequence[str]) -> Open:
        first = {"risk": calibrated["risk"], "risk_group": texts(RISK_GROUPS, calibrated["group"])}
        others = {name: each for name, each in calibrated.items() if name != "group"}
        return self.raw_scores(scores, labels) | first | others

    def truth(self, outcome: Survival) -> Open:
        entry = {} if outcome.entry is None else {"entry": outcome.entry}
        return entry | {"time": outcome.time, "event": outcome.event}

    def standing(self, calibrator: Any, scores: Floats) -> Floats:
        return calibrator.predictions(scores)["risk"]

    def bands(self, outcome: Survival, horizon: float | None) -> Ints:
        assert horizon is not None
        failed = outcome.failed & (outcome.time <= horizon)
        is_spared = (outcome.time >= horizon) | (outcome.event == COMPETING)
        return np.select([failed, is_spared], [1, 0], NO_BAND)

    def band_labels(self, outcome: Survival, name: str, horizon: float | None) -> list[str]:
        return [f"no event by {horizon:g}", f"an event by {horizon:g}"]

    def events(self, outcome: Survival, horizon: float | None) -> StudyEvents:
        assert horizon is not None
        return StudyEvents.of(outcome, horizon)

    def introduction(self, outcome: Survival) -> str:
        return f"{outcome.failed.sum():,} events, with times up to {outcome.time.max():g}"

    def scarcity(self, data: Data) -> str | None:
        return f"{data.events} samples have an event" if (data.events or 0) < FEW_SAMPLES else None

    def shortfalls(self, measures: HorizonMeasures, curves: Any, known: int) -> list[str]:
        bins = [
            (e.predicted, e.observed, e.samples)
            for e in curves.calibration
            if e.observed is not None
        ]
        seen = measures.observed_risk
        if measures.start is None:
            return miscalibration("risks", bins, known)
        # After late entry, a few early rows can rule the risk of a bin. Only the whole is judged.
        mean = measures.predicted_risk.estimate
        is_off = seen.estimate and seen.low and seen.high and not seen.low <= mean <= seen.high
        return miscalibration("risks", [(mean, seen.estimate or 0, 1)], known) if is_off else []

    def validation_notes(self, predicted: Predicted[Survival]) -> list[str]:
        time, horizon = predicted.outcome.time, predicted.horizon
        assert horizon is not None
        first, last = time[predicted.outcome.failed].min(), time.max()
        if first <= horizon <= last:
            return []
        return [
            f"The model's horizon is {horizon:g}, but here the first event is at {first:g} and "
            f"follow-up ends at {last:g}. Check that the times have the study's units; Harrell's C "
            "does not depend on them, but the measures at the horizon do."
        ]

    def unadjusted(self, columns: Columns, outcome: Survival, sampling: Sampling) -> Open:
        return {
            "hazard_ratios": self.ratios(columns, outcome, sampling),
            "proportional_hazards": proportionality(terms_of(columns), outcome, sampling),
        }

    def ratios(self, columns: Columns, outcome: Survival, sampling: Sampling) -> Open:
        terms = terms_of(columns)
        ratios = hazard_ratios(np.array([*terms.values()]), outcome, sampling) if terms else []
        return dict(zip(terms, ratios, strict=True))


def _require_ordered_events(target: Survival, name: str | None) -> None:
    """An event teaches something only beside a sample that outlives it."""
    last, is_event = target.time.max(), target.failed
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
