"""Tables of survival: risk groups, hazard ratios, and the way from a score to a risk."""

import numpy as np

from panelist.kinds.survival.documents import RiskCurves, RiskMeasures
from panelist.kinds.survival.hazard_ratios import HazardRatio
from panelist.kinds.survival.outcome import RISK_GROUPS
from panelist.report import wording
from panelist.report.source import Source
from panelist.report.tables.equation import (
    Printed,
    Step,
    scoring,
    steps_table,
)
from panelist.report.tables.table import UNADJUSTED, Column, Table
from panelist.report.view import View
from panelist.report.wording import decimal, measurement, percent, whole
from panelist.validation.intervals import Interval

TOO_LARGE = (
    "The same samples chose these markers, so the ratios lie too far from 1, the intervals are too "
    "narrow and the p-values test nothing."
)


def risk_groups(source: Source[RiskMeasures, RiskCurves]) -> Table:
    groups, horizon = source.curves.risk_groups, source.words.horizon
    medians = [each.curve.median for each in groups]
    return Table(
        f"Risk groups {source.where}",
        "The cuts between the groups come from training samples alone. A median is missing where "
        "fewer than half of a group had the event.",
        [
            Column("risk_group", "Risk group", [each.name for each in groups]),
            Column("samples", "Samples", [each.samples for each in groups], whole),
            Column("events", "Events", [each.events for each in groups], whole),
            Column(
                "observed_risk",
                f"Observed risk by time {horizon:g}",
                [each.risk for each in groups],
                percent,
                bar="share",
            ),
            Column("median", "Median time to the event", medians, measurement),
        ],
    )


def hazard_ratios(view: View) -> Table | None:
    if not (found := view.own.hazard_ratios):
        return None

    def columns(key: str, heading: str, ratios: list[HazardRatio | None]) -> list[Column]:
        figures = [Interval(each.ratio, each.low, each.high) if each else None for each in ratios]
        p_values = [each.p if each else None for each in ratios]
        samples = [each.samples if each else None for each in ratios]
        return [
            Column(f"unadjusted_{key}", heading, figures, _ratio, UNADJUSTED),
            Column(f"unadjusted_{key}_p", "p-value", p_values, wording.p_value, UNADJUSTED),
            Column(f"{key}_samples", "Samples", samples, whole, UNADJUSTED),
        ]

    alone, together = (
        [each.univariable for each in found.values()],
        [each.panel for each in found.values()],
    )
    rises = [each.per if each else None for each in alone]
    return Table(
        f"Hazard ratios of the terms of {view.name}",
        "From Cox models, with 95% intervals. A ratio is for a rise of one SD, or for the step "
        "between two values. A level is set alone against all the other levels, and beside the "
        f"other terms against the commonest. Each model takes the samples without a gap in its "
        f"terms. {TOO_LARGE}",
        [
            Column("term", "Term", list(found)),
            Column("per", "For a rise of", rises, measurement),
            *columns("alone", "Alone" + ", without covariates" * bool(view.data.covariates), alone),
            *columns("together", "Beside the others", together),
        ],
    )


def _ratio(figure: Interval) -> str:
    show = decimal if figure.low >= 0.1 and figure.high < 100 else measurement
    return f"{show(figure.estimate)} ({show(figure.low)} to {show(figure.high)})"


def risk(view: View) -> Table | None:
    if not (equation := Printed.of(view)):
        return None
    calibration, show = view.entry.calibration, equation.show
    found = calibration.predictions(np.array([equation.score]))
    chance, (low, high) = float(found["risk"][0]), map(show, calibration.cuts)
    power = f"{show(calibration.slope)} × score + {show(-calibration.slope * calibration.centre)}"
    steps = [
        scoring(equation),
        Step(
            f"Risk by time {calibration.horizon:g}",
            f"1 − exp(−{show(calibration.hazard)} × exp({power.replace('+ −', '− ')}))",
            (wording.threshold if 1e-9 < chance < 1 - 1e-9 else percent)(chance),
        ),
        Step(
            "Risk group",
            f"low if the score is below {low}, high if it is above {high}; otherwise intermediate",
            RISK_GROUPS[found["group"][0]],
        ),
    ]
    return steps_table(
        "a risk", "The risk holds where events are as frequent as here.", equation, steps
    )
