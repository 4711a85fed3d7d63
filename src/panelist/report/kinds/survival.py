"""Survival."""

from dataclasses import replace

import numpy as np
import pandas as pd

from panelist.data.wording import counted
from panelist.kinds.survival.documents import RiskCurves, RiskMeasures
from panelist.kinds.survival.hazard_ratios import HazardRatio
from panelist.kinds.survival.outcome import RISK_GROUPS
from panelist.outcomes.harrell import HarrellC
from panelist.report.exhibits import style
from panelist.report.exhibits.chart import LINE, Chart
from panelist.report.exhibits.equation import Printed, Step, scoring, steps_table, worked_equation
from panelist.report.exhibits.exhibit import figure, of_source, table
from panelist.report.exhibits.plots import Layer, histogram, in_the_unit_square
from panelist.report.exhibits.style import Axes
from panelist.report.exhibits.table import UNADJUSTED, Column, Table, of_each
from panelist.report.kinds.base import Presentation
from panelist.report.text import wording
from panelist.report.text.wording import decimal, listed, measurement, percent, precise, whole
from panelist.report.text.words import Answer, Measure, Words, measures_from
from panelist.report.view import NewSamples, Source, View
from panelist.study.results.schema.base import Open
from panelist.study.results.schema.measures import Census
from panelist.study.results.schema.result import Data
from panelist.validation.intervals import Interval

RISK_COLOURS = {"low": "#0072b2", "intermediate": "#7a858d", "high": "#d55e00"}
ROW_AT_RISK = 0.1  # on the scale of the curves, below which the numbers stand
MOST_TERMS = 20
TOO_LARGE = (
    "The same samples chose these markers, so the ratios lie too far from 1, the intervals are too "
    "narrow and the p-values test nothing."
)
WORKS = {
    "Graf et al. 1999": "Assessment and comparison of prognostic classification schemes for "
    "survival data. Statistics in Medicine 18:2529–2545.",
    "Harrell et al. 1982": "Evaluating the yield of medical tests. JAMA 247:2543–2546.",
    "Uno et al. 2011": "On the C-statistics for evaluating overall adequacy of risk prediction "
    "procedures with censored survival data. Statistics in Medicine 30:1105–1117.",
}


class SurvivalWords(Words[RiskMeasures]):
    metric, a_metric = "Harrell's C", "a C"
    useful = HarrellC.useful
    if_weak = "the panel may separate groups, but says little of one person"
    more_samples = "More events, through more samples or longer follow-up"
    answer, by_band = "risk", "state at the horizon"
    unbanded = "left follow-up before the horizon without an event"
    limiting = "events", "With an event"
    marker_test, marker_metric, marker_ratio = "a Cox model", "concordance", "hazard ratio"
    works = WORKS
    calibrated = "measures beside Harrell's C"
    other_intervals = "Intervals for the Brier score and the calibration slope come from"
    estimation = (
        "Harrell's C (Harrell et al. 1982) compared pairs within resamples. Uno's C (Uno et al. "
        "2011), and the AUC and the Brier score at the horizon (Graf et al. 1999), were weighted "
        "by the inverse chance of remaining in follow-up. The 95% interval of Harrell's C is a "
        "score interval from two pooled variances"
    )

    @property
    def by_horizon(self) -> str:
        return f"by time {self.horizon:g}"

    def aim(self) -> tuple[str, str, str]:
        return "predict", "predicting", "who has the event sooner"

    def make_up(self, data: Data) -> str:
        longest = measurement((data.range or [0])[-1])
        return f"{counted(data.events or 0, 'event')}, with {data.time} up to {longest}"

    def definition(self, data: Data) -> str:
        return f"columns: {data.outcome} for the event and {data.time} for its time"

    def samples(self, cohort: Census) -> str:
        return f"{cohort.samples:,} samples with {counted(cohort.events or 0, 'event')}"

    def meaning(self, performance: Interval) -> str:
        return (
            "Given two new samples, the model picks the one whose event comes first about "
            f"{performance.estimate * 100:.0f} times in 100. Guessing gets 50."
        )

    def in_practice(self, measures: RiskMeasures) -> str:
        observed = measures.observed_risk.estimate
        return (
            f"It expected an event {self.by_horizon} in "
            f"{percent(measures.predicted_risk.estimate)} of the samples; "
            + ("follow-up ends earlier." if observed is None else f"{percent(observed)} had one.")
        )

    def measures(self, measures: RiskMeasures) -> list[Measure]:
        by, at = self.by_horizon, f"at {self.horizon:g}"
        rows = {
            "uno_c": ("Uno's C", decimal, "Like Harrell's, but free of the pattern of censoring"),
            "horizon_auc": (f"AUC {at}", decimal, f"Those with an event {by} against the others"),
            "brier": (f"Brier score {at}", precise, "Mean squared error of the risks"),
            "null_brier": ("The same without a model", precise, "Of giving everyone one risk"),
            "predicted_risk": ("Predicted risk", percent, f"Mean risk of an event {by}"),
            "observed_risk": ("Observed risk", percent, "The same, by Kaplan–Meier"),
            "calibration_slope": ("Calibration slope", decimal, "1 is ideal; less is too bold"),
        }
        return measures_from(measures, rows)

    def rule(self, threshold: float | None) -> str:
        return (
            f"A higher score is worse. A risk is that of an event {self.by_horizon}, and the risk "
            "groups are cut at the thirds of the training samples."
        )

    def calibration(self, settings: Open) -> str:
        return (
            f"Scores became risks of an event {self.by_horizon} by a Cox model of the score alone, "
            "and risk groups at their thirds, both on inner folds of the training samples. Hazard "
            "ratios come from Cox models of all samples, and are unadjusted for selection."
        )

    @property
    def direction_heading(self) -> str:
        return "Where the event comes sooner"

    def answers(self, threshold: float | None) -> list[Answer]:
        return [
            Answer("score", "Score", precise),
            Answer("risk", f"Risk {self.by_horizon}", percent, is_share=True),
            Answer("risk_group", "Risk group"),
        ]

    @property
    def truth(self) -> list[Answer]:
        return [Answer("time", "Time", measurement), Answer("event", "Event", "{:.0f}".format)]

    def tally(self, judged: pd.DataFrame) -> str:
        counts = [f"{(judged['risk_group'] == name).sum():,} at {name}" for name in RISK_GROUPS]
        return f"{listed(counts[::-1])} risk"


def _kaplan_meier(source: Source[RiskMeasures, RiskCurves]) -> Chart:
    groups, ticks = source.curves.risk_groups, source.curves.ticks
    end, horizon = max(each.curve.time[-1] for each in groups), source.words.horizon or 0

    def draw(ax: Axes) -> None:
        style.frame(ax, "Time", "Share without an event")
        shown = []
        for row, group in enumerate(groups, 2):
            curve, colour = group.curve, RISK_COLOURS[group.name]
            time, low, high = [0, *curve.time], [1, *curve.low], [1, *curve.high]
            ax.fill_between(time, low, high, step="post", color=colour, alpha=0.12, linewidth=0)
            (line,) = ax.step(time, [1, *curve.survival], where="post", color=colour, lw=1.8)
            left = np.flatnonzero(curve.censored)
            style.dots(
                ax, np.take(curve.time, left), np.take(curve.survival, left), colour, "|", ms=4
            )
            shown.append((line, group.name.capitalize()))
            height = -ROW_AT_RISK * (0.8 * row + 0.1)
            for tick, count in zip(ticks, group.at_risk, strict=True):
                ax.text(
                    tick, height, f"{count:,}", color=colour, ha="center", va="center", size=8.5
                )
        ax.text(
            -0.03 * end, -0.9 * ROW_AT_RISK, "At risk", color=style.MUTED, va="center", size=8.5
        )
        ax.axhline(0, color=style.RULE, linewidth=1)
        if horizon <= end:
            style.reference(ax, [horizon, horizon], [0, 1])
        ax.set(xticks=ticks, yticks=np.linspace(0, 1, 5), xlim=(-0.07 * end, 1.04 * end))
        ax.set_ylim(-ROW_AT_RISK * (0.8 * len(groups) + 1.5), 1.02)
        ax.spines["left"].set_bounds(0, 1)
        style.legend(ax, shown)

    guide = (
        "Kaplan–Meier curves with 95% bands; a tick is a censored sample, and the dashed line the "
        "horizon."
    ) + " No sample's own outcome had a part in its group." * (not source.is_optimistic)
    return Chart(f"Risk groups {source.where}", guide, draw, 3.3, wide=False)


def _calibration(source: Source[RiskMeasures, RiskCurves]) -> Chart:
    bins = {each.predicted: each.observed for each in source.curves.calibration}
    known = {risk: observed for risk, observed in bins.items() if observed is not None}
    chart = in_the_unit_square(
        f"Calibration at time {source.words.horizon:g} {source.where}",
        "Each dot is a group of similar predictions; on the diagonal, risks mean what they say. "
        "A group whose follow-up ends earlier is left out.",
        ("Predicted risk", "Observed risk (Kaplan–Meier)"),
        (list(known), list(known.values())),
        marker="o",
    )
    return replace(chart, height=3.3, legend_lines=1)


def _hazard_ratios_chart(view: View) -> Chart | None:
    found = {name: each.univariable for name, each in view.own.hazard_ratios.items()}
    if not (found := dict([entry for entry in found.items() if entry[1]][:MOST_TERMS])):
        return None
    ratios = [Interval(each.ratio, each.low, each.high) for each in found.values()]

    def draw(ax: Axes) -> None:
        label = "Hazard ratio, unadjusted for selection"
        style.rows(ax, list(map(view.known_as, found)), label)
        style.intervals(ax, ratios, 1, style.OPTIMISTIC, markerfacecolor="white")
        ax.set_xscale("log", base=2)
        ax.set_xlim(
            min(0.45, 0.9 * min(of_each(ratios, "low"))),
            max(2.2, 1.1 * max(of_each(ratios, "high"))),
        )
        ax.xaxis.set_major_formatter("{x:g}")

    guide = f"Of each term alone, for one SD or for a level against the others. {TOO_LARGE}"
    return Chart("Hazard ratios", guide, draw, LINE * (len(found) + 1), legend_lines=0)


def _risks(new: NewSamples) -> Chart:
    judged, words = new.judged, new.words
    layers = [
        Layer(name.capitalize(), colour, judged.loc[judged["risk_group"] == name, "risk"])
        for name, colour in RISK_COLOURS.items()
    ]
    guide = "In a cohort like the study's, each risk group holds about a third."
    return histogram("Risks", guide, f"Risk of an event by time {words.horizon:g}", layers)


def _risk_groups(source: Source[RiskMeasures, RiskCurves]) -> Table:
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


def _hazard_ratios(view: View) -> Table | None:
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

    alone, together = of_each(found.values(), "univariable"), of_each(found.values(), "panel")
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


def _risk(view: View) -> Table | None:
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


PRESENTATION = Presentation(
    SurvivalWords,
    measured=[
        figure("kaplan_meier", of_source(_kaplan_meier)),
        figure("calibration", of_source(_calibration)),
        table("risk_groups", of_source(_risk_groups)),
    ],
    exhibits=lambda study: {
        "markers": [
            figure("hazard_ratios", _hazard_ratios_chart),
            table("hazard_ratios", _hazard_ratios),
        ],
        "models": worked_equation(_risk),
    },
    histogram=figure("risks", _risks),
    calculator="survival.js",
    constants={"riskGroups": RISK_GROUPS},
)
