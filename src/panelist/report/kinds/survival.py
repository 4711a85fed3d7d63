"""Survival."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from panelist.arrays import Floats
from panelist.data.wording import counted
from panelist.kinds.survival.documents import HorizonMeasures, RiskCurves
from panelist.kinds.survival.outcome import RISK_GROUPS, risks_of
from panelist.outcomes.harrell import HarrellC
from panelist.report.exhibits import style
from panelist.report.exhibits.chart import Chart
from panelist.report.exhibits.equation import Printed, Step, scoring, steps_table, worked_equation
from panelist.report.exhibits.exhibit import Exhibit, figure, of_source, table
from panelist.report.exhibits.plots import Layer, histogram, in_the_unit_square
from panelist.report.exhibits.ratios import ratio_exhibits
from panelist.report.exhibits.style import Axes
from panelist.report.exhibits.table import Column, Table, of_each
from panelist.report.kinds.base import Presentation
from panelist.report.kinds.binary.curves import decision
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
MOST_TICKS = 200
DRIFTING = 0.05
WORKS = {
    "Graf et al. 1999": "Assessment and comparison of prognostic classification schemes for "
    "survival data. Statistics in Medicine 18:2529–2545.",
    "Grambsch and Therneau 1994": "Proportional hazards tests and diagnostics based on weighted "
    "residuals. Biometrika 81:515–526.",
    "Harrell et al. 1982": "Evaluating the yield of medical tests. JAMA 247:2543–2546.",
    "Uno et al. 2011": "On the C-statistics for evaluating overall adequacy of risk prediction "
    "procedures with censored survival data. Statistics in Medicine 30:1105–1117.",
}


class SurvivalWords(Words[Any]):
    estimator, event = "Kaplan–Meier", "an event"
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
    other_intervals = "Intervals for the measures beside the verdict's come from"
    estimation = (
        "Harrell's C (Harrell et al. 1982) compared pairs within resamples. Uno's C (Uno et al. "
        "2011), and the AUC and the Brier score at the horizon (Graf et al. 1999), were weighted "
        "by the inverse chance of remaining in follow-up. So was the net benefit. The 95% interval "
        "of Harrell's C is a score interval from two pooled variances"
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

    def in_practice(self, measures: HorizonMeasures) -> str:
        observed = measures.observed_risk.estimate
        return (
            f"It expected {self.event} {self.by_horizon} in "
            f"{percent(measures.predicted_risk.estimate)} of the samples; "
            + ("follow-up ends earlier." if observed is None else f"{percent(observed)} had one.")
        )

    def measures(self, measures: HorizonMeasures) -> list[Measure]:
        by, at = self.by_horizon, f"at {self.horizon:g}"
        rows = {
            "horizon_auc": (f"AUC {at}", decimal, f"Those with {self.event} {by} against the rest"),
            "brier": (f"Brier score {at}", precise, "Mean squared error of the risks"),
            "null_brier": ("The same without a model", precise, "Of giving everyone one risk"),
            "scaled_brier": ("Scaled Brier score", decimal, "The share of that error removed"),
            "predicted_risk": ("Predicted risk", percent, f"Mean risk of {self.event} {by}"),
            "observed_risk": ("Observed risk", percent, f"The same, by {self.estimator}"),
            "observed_expected": ("Observed / predicted", decimal, "1 is ideal"),
            "calibration_slope": ("Calibration slope", decimal, "1 is ideal; less is too bold"),
        }
        last = {"median_follow_up": ("Median follow-up", measurement, "By reverse Kaplan–Meier")}
        first, others = self.own_measures()
        return measures_from(measures, first | rows | others | last)

    def own_measures(self) -> tuple[Open, Open]:
        """Rows for `measures_from`: the foremost, and any others."""
        meaning = "Like Harrell's, but free of the pattern of censoring"
        return {"uno_c": ("Uno's C", decimal, meaning)}, {}

    def target(self, settings: Open, measures: HorizonMeasures) -> str:
        sentences = []
        if (median := measures.median_follow_up.estimate) is not None:
            sentences = [f"Median follow-up was {measurement(median)} (reverse Kaplan–Meier)."]
        if measures.start is not None:
            sentences.append(
                "Samples were at risk only after their entry, and a risk is that of someone who is "
                f"free of the event at time {measures.start:g}."
            )
        return " ".join(sentences)

    def rule(self, threshold: float | None) -> str:
        return (
            f"A higher score is worse. A risk is that of an event {self.by_horizon}, and the risk "
            "groups are cut at the thirds of the training samples."
        )

    def calibration(self, settings: Open) -> str:
        return (
            f"Scores became risks of an event {self.by_horizon} by a Cox model of the score alone, "
            "and risk groups at their thirds, both on inner folds of the training samples. Hazard "
            "ratios come from Cox models of all samples, and are unadjusted for selection. "
            "Schoenfeld residuals tested for proportional hazards (Grambsch and Therneau 1994)."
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


def curves_chart(source: Source[Any, RiskCurves], rising: bool = False) -> Chart:
    """Of each risk group's survival, or if `rising` of its cumulative incidence."""
    groups, ticks, start = (
        source.curves.risk_groups,
        source.curves.ticks,
        source.measures.start or 0,
    )
    end, horizon = max(each.curve.time[-1] for each in groups), source.words.horizon or 0

    def heights(survival: list[float]) -> Floats:
        return np.abs(rising - np.append(1, survival))

    top = _round_up(max(heights(each.curve.survival).max() for each in groups))
    span, spacing = end - start, ROW_AT_RISK * top

    def draw(ax: Axes) -> None:
        style.frame(ax, "Time", "Share with the event" if rising else "Share without an event")
        shown = []
        for row, group in enumerate(groups, 2):
            curve, colour = group.curve, RISK_COLOURS[group.name]
            time = np.append(start, curve.time)
            own, low, high = map(heights, (curve.survival, curve.low, curve.high))
            ax.fill_between(time, low, high, step="post", color=colour, alpha=0.12, linewidth=0)
            (line,) = ax.step(time, own, where="post", color=colour, lw=1.8)
            if len(left := 1 + np.flatnonzero(curve.censored)) <= MOST_TICKS:
                style.dots(ax, time[left], own[left], colour, "|", ms=4)
            shown.append((line, group.name.capitalize()))
            height = -spacing * (0.8 * row + 0.1)
            for tick, count in zip(ticks, group.at_risk, strict=True):
                ax.text(
                    tick, height, f"{count:,}", color=colour, ha="center", va="center", size=8.5
                )
        ax.text(
            start - 0.03 * span, -0.9 * spacing, "At risk", color=style.MUTED, va="center", size=8.5
        )
        ax.axhline(0, color=style.RULE, linewidth=1)
        if horizon <= end:
            style.reference(ax, [horizon, horizon], [0, top])
        ax.set(xticks=ticks, yticks=np.linspace(0, top, 5))
        ax.set_xlim(start - 0.07 * span, end + 0.04 * span)
        ax.set_ylim(-spacing * (0.8 * len(groups) + 1.5), 1.02 * top)
        ax.spines["left"].set_bounds(0, top)
        style.legend(ax, shown)

    guide = (
        f"{_estimator(source)} curves with 95% bands. A tick is a censored sample, where "
        "they are few, and the dashed line is the horizon."
    ) + " No sample's own outcome had a part in its group." * (not source.is_optimistic)
    return Chart(f"Risk groups {source.where}", guide, draw, 3.3, wide=False)


def _estimator(source: Source) -> str:
    assert isinstance(source.words, SurvivalWords)
    return source.words.estimator


def _round_up(share: float) -> float:
    """The end of an axis that shows small risks too."""
    return next((each for each in (0.04, 0.1, 0.2, 0.4, 0.6, 0.8) if share <= each), 1.0)


def _zoomed(chart: Chart, **ends: float) -> Chart:
    def draw(ax: Axes) -> None:
        chart.draw(ax)
        for axis, end in ends.items():
            ax.set(**{f"{axis}ticks": np.linspace(0, end, 5), f"{axis}lim": (0, end)})

    return replace(chart, draw=draw)


def _calibration(source: Source[Any, RiskCurves]) -> Chart:
    bins = {each.predicted: each.observed for each in source.curves.calibration}
    known = {risk: observed for risk, observed in bins.items() if observed is not None}
    chart = in_the_unit_square(
        f"Calibration at time {source.words.horizon:g} {source.where}",
        "Each dot is a group of similar predictions; on the diagonal, risks mean what they say. "
        "A group whose follow-up ends earlier is left out.",
        ("Predicted risk", f"Observed risk ({_estimator(source)})"),
        (list(known), list(known.values())),
        marker="o",
    )
    end = _round_up(max([*bins, *known.values()]))
    return replace(_zoomed(chart, x=end, y=end), height=3.3, legend_lines=1)


def _decision(source: Source[Any, Any]) -> Chart | None:
    if not source.curves.decision_curve:
        return None
    title = f"Decision curve at time {source.words.horizon:g} {source.where}"
    end = _round_up(1.5 * max(each.predicted for each in source.curves.calibration))
    return replace(_zoomed(decision(source), x=end), title=title)


def _horizons(source: Source[HorizonMeasures, Any]) -> Table | None:
    if not (found := sorted(source.measures.horizons, key=lambda each: each.horizon)):
        return None

    def with_limits(key: str, heading: str, show: Callable[[float], str]) -> Column:
        def text(figure: Interval) -> str:
            return f"{show(figure.estimate)} ({show(figure.low)} to {show(figure.high)})"

        return Column(key, heading, of_each(found, key), text)

    return Table(
        f"Each horizon {source.where}",
        "One panel serves them all. A figure is missing where follow-up does not reach the "
        "horizon. Repeat --horizon for more.",
        [
            Column("horizon", "By time", of_each(found, "horizon"), "{:g}".format),
            with_limits("observed", "Observed risk (95% interval)", percent),
            Column("predicted", "Predicted risk", of_each(found, "predicted"), percent),
            with_limits("auc", "AUC", decimal),
            with_limits("brier", "Brier score", precise),
            Column("null_brier", "Without a model", of_each(found, "null_brier"), precise),
        ],
    )


def _proportionality(view: View) -> Table | None:
    if not (found := view.own.proportional_hazards):
        return None
    drifts = [
        "" if each.p >= DRIFTING else "grows with time" if each.grows else "fades with time"
        for each in found.terms.values()
    ]
    verdict = (
        "Here they change. A hazard ratio is then an average over the follow-up, and risks may be "
        "off at some horizons: give several, and check the calibration at each."
        if found.p < DRIFTING
        else "Here nothing shows otherwise, although a study with few events seldom can."
    )
    return Table(
        "Are the hazards proportional?",
        f"A Cox model assumes that hazard ratios stay the same over time. {verdict} The test is "
        "Grambsch and Therneau's, in one model of all terms.",
        [
            Column("term", "Term", [*found.terms, "(all terms)"]),
            Column("p", "p-value", [*of_each(found.terms.values(), "p"), found.p], wording.p_value),
            Column("drift", "Its effect", [each or None for each in drifts] + [None]),
        ],
    )


def _risks(new: NewSamples) -> Chart:
    judged, words = new.judged, new.words
    layers = [
        Layer(name.capitalize(), colour, judged.loc[judged["risk_group"] == name, "risk"])
        for name, colour in RISK_COLOURS.items()
    ]
    guide = "In a cohort like the study's, each risk group holds about a third."
    return histogram("Risks", guide, f"Risk of the event by time {words.horizon:g}", layers)


def _risk_groups(source: Source[Any, RiskCurves]) -> Table:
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


def _risk(view: View) -> Table | None:
    if not (equation := Printed.of(view)):
        return None
    calibration, show = view.entry.calibration, equation.show
    found = calibration.predictions(np.array([equation.score]))
    risks, (low, high) = risks_of(found, calibration.horizon), map(show, calibration.cuts)
    hazards = calibration.hazard, *calibration.other_hazards
    power = f"{show(calibration.slope)} × score + {show(-calibration.slope * calibration.centre)}"
    steps = [
        scoring(equation),
        *(
            Step(
                f"Risk by time {horizon:g}",
                f"1 − exp(−{show(hazard)} × exp({power.replace('+ −', '− ')}))",
                (wording.threshold if 1e-9 < risk[0] < 1 - 1e-9 else percent)(float(risk[0])),
            )
            for (horizon, risk), hazard in zip(risks.items(), hazards, strict=True)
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


def measured(curves: Exhibit) -> list[Exhibit]:
    return [
        curves,
        figure("calibration", of_source(_calibration)),
        figure("decision", of_source(_decision)),
        table("horizons", of_source(_horizons)),
        table("risk_groups", of_source(_risk_groups)),
    ]


def of_markers(title: str) -> list[Exhibit]:
    return [
        *ratio_exhibits("hazard_ratios", title, "Cox models"),
        table("proportional_hazards", _proportionality),
    ]


PRESENTATION = Presentation(
    SurvivalWords,
    measured=measured(figure("kaplan_meier", of_source(curves_chart))),
    exhibits=lambda study: {
        "markers": of_markers("Hazard ratios"),
        "models": worked_equation(_risk),
    },
    histogram=figure("risks", _risks),
    calculator="survival.js",
    constants={"riskGroups": RISK_GROUPS},
)
