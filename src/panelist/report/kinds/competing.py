"""Competing events: what differs from survival."""

from dataclasses import replace
from functools import partial

import numpy as np

from panelist.data.wording import counted
from panelist.kinds.competing.outcome import CauseSpecificC
from panelist.kinds.survival.documents import HorizonMeasures
from panelist.kinds.survival.outcome import RISK_GROUPS
from panelist.report.exhibits.equation import Printed, Step, scoring, several_equations, steps_table
from panelist.report.exhibits.exhibit import figure, of_source, table
from panelist.report.exhibits.ratios import ratios_table
from panelist.report.exhibits.table import Column, Table
from panelist.report.kinds import survival
from panelist.report.text import wording
from panelist.report.text.wording import decimal, measurement, percent, precise
from panelist.report.text.words import Answer
from panelist.report.view import View
from panelist.study.results.schema.base import Open
from panelist.study.results.schema.result import Data
from panelist.validation.intervals import Interval

SCORES = {"event": "The event", "competing": "The competing event"}
WORKS = {
    "Aalen and Johansen 1978": "An empirical transition matrix for non-homogeneous Markov chains "
    "based on censored observations. Scandinavian Journal of Statistics 5:141–150.",
    "Wolbers et al. 2014": "Concordance for prognostic models with competing risks. Biostatistics "
    "15:526–539.",
}


class CompetingWords(survival.SurvivalWords):
    estimator, event = "Aalen–Johansen", "the event"
    metric, a_metric = CauseSpecificC.name, "a cause-specific C"
    unbanded = "left follow-up before the horizon without either event"
    marker_test, marker_ratio = "a cause-specific Cox model", "cause-specific hazard ratio"
    works = survival.WORKS | WORKS
    calibrated = "measures beside the cause-specific C"
    estimation = (
        "The cause-specific C is Harrell's (Harrell et al. 1982) with the competing event taken as "
        "censoring, and compared pairs within resamples. Observed risks are cumulative incidences "
        "(Aalen and Johansen 1978). Wolbers' C (Wolbers et al. 2014), and the AUC, the Brier score "
        "(Graf et al. 1999) and the net benefit at the horizon, count a sample with the competing "
        "event as one without the event, and were weighted by the inverse chance of remaining in "
        "follow-up. The 95% interval of the cause-specific C is a score interval from two pooled "
        "variances"
    )

    def aim(self) -> tuple[str, str, str]:
        return "predict", "predicting", "who has the event sooner, among those free of both events"

    def make_up(self, data: Data) -> str:
        events = counted(data.events or 0, "event")
        competing = counted(data.competing_events or 0, "competing event")
        return super().make_up(data).replace(events, f"{events} and {competing}", 1)

    def meaning(self, performance: Interval) -> str:
        return (
            "This is the cause-specific question: of two new samples that are still free of both "
            "events, the model picks the one that has the event next about "
            f"{performance.estimate * 100:.0f} times in 100. Guessing gets 50."
        )

    def own_measures(self) -> tuple[Open, Open]:
        meaning = f"Orders the risks {self.by_horizon}, which the competing event lowers"
        return {"wolbers_c": ("Wolbers' C", decimal, meaning)}, {
            "calibration_intercept": ("Calibration intercept", decimal, "0 is ideal"),
            "competing_risk": ("Competing event", percent, f"Observed risk {self.by_horizon}"),
        }

    def target(self, settings: Open, measures: HorizonMeasures) -> str:
        return (
            "The verdict answers the cause-specific question, so a marker that foretells only the "
            "competing event does not count. The risks allow for that event. "
            + super().target(settings, measures)
        ).strip()

    def rule(self, threshold: float | None) -> str:
        return (
            f"A risk is the chance that the event comes {self.by_horizon}, and before the "
            "competing one. It follows from a score for each, and the risk groups are cut at the "
            "thirds of the training samples' risks."
        )

    def calibration(self, settings: Open) -> str:
        return (
            "Markers were chosen for the event's cause-specific hazard, and the model was fitted "
            "to them once for each event. A Cox model of each score, on inner folds of the "
            f"training samples, gave the cumulative incidence {self.by_horizon}, and risk groups "
            "at its thirds. Hazard ratios come from cause-specific Cox models of all samples, and "
            "are unadjusted for selection. Schoenfeld residuals tested the event's for "
            "proportional hazards (Grambsch and Therneau 1994)."
        )

    def answers(self, threshold: float | None) -> list[Answer]:
        competing = Answer("competing_risk", "Risk of the competing event", percent, is_share=True)
        return [*super().answers(threshold), competing]

    @property
    def truth(self) -> list[Answer]:
        return [super().truth[0], Answer("event", "Event (2 competes)", "{:.0f}".format)]


def _risk(view: View, equations: list[Printed]) -> Table:
    calibration, show = view.entry.calibration, equations[0].show
    scores = np.array([each.score for each in equations])
    found, (low, high) = calibration.predictions(scores[None]), map(show, calibration.cuts)
    relative = np.exp(np.multiply(calibration.slopes, scores - calibration.centres))
    powers = [
        f"exp({show(slope)} × score + {show(-slope * centre)})".replace("+ −", "− ")
        for slope, centre in zip(calibration.slopes, calibration.centres, strict=True)
    ]
    steps = [
        scoring(equations[0], "Scores")._replace(example="; ".join(map(show, scores))),
        Step("Relative hazards", "; ".join(powers), "; ".join(map(show, relative))),
        Step(
            f"Risk by time {calibration.horizon:g}",
            "In each row of the table 'baseline', multiply the hazards by those to get a and b. Of "
            "those still free of both events, the share 1 − exp(−a − b) leaves, and a / (a + b) of "
            "these have the event. Add them up to the horizon's row",
            wording.threshold(float(found["risk"][0])),
        ),
        Step(
            "Risk group",
            f"low if the risk is below {low}, high if it is above {high}; otherwise intermediate",
            RISK_GROUPS[found["group"][0]],
        ),
    ]
    guide = (
        "Each pair has the event first. The risk holds where both events are as frequent as here. "
        "The table 'baseline' is among those that panelist report --export writes."
    )
    return steps_table("a risk", guide, equations[0], steps)


def _baseline(view: View) -> Table:
    calibration = view.entry.calibration
    own, other = np.transpose(calibration.steps).tolist()
    ends = dict(
        zip(calibration.reach, (calibration.horizon, *calibration.other_horizons), strict=True)
    )
    return Table(
        f"Baseline hazards of {view.name}",
        "Of each event in one stretch of time after another, at the mean scores.",
        [
            Column("event", SCORES["event"], own, precise),
            Column("competing", SCORES["competing"], other, precise),
            Column("horizon", "Horizon", [ends.get(at + 1) for at in range(len(own))], measurement),
        ],
    )


def _competing_ratios(view: View) -> Table | None:
    title = "For the competing event: hazard ratios"
    return ratios_table(view, "competing_hazard_ratios", title, "Cox models")


PRESENTATION = replace(
    survival.PRESENTATION,
    words=CompetingWords,
    measured=survival.measured(
        figure("incidence", of_source(partial(survival.curves_chart, rising=True)))
    ),
    exhibits=lambda study: {
        "markers": [
            *survival.of_markers("Cause-specific hazard ratios"),
            table("competing_hazard_ratios", _competing_ratios),
        ],
        "models": [
            *several_equations("event", SCORES, _risk),
            replace(table("baseline", _baseline), on_page=False),
        ],
    },
    calculator="competing.js",
)
