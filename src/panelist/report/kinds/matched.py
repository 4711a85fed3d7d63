"""Matched sets of cases and controls."""

import numpy as np
import pandas as pd

from panelist.data.wording import counted
from panelist.kinds.matched.documents import SetCurves, SetMeasures
from panelist.report.exhibits import style
from panelist.report.exhibits.chart import Chart
from panelist.report.exhibits.equation import Printed, Step, scoring, steps_table, worked_equation
from panelist.report.exhibits.exhibit import figure, of_source
from panelist.report.exhibits.plots import Layer, histogram
from panelist.report.exhibits.ratios import ratio_exhibits
from panelist.report.exhibits.style import Axes
from panelist.report.exhibits.table import Table
from panelist.report.kinds.base import Presentation
from panelist.report.text.wording import decimal, listed, percent, precise
from panelist.report.text.words import Answer, Measure, Words, measures_from
from panelist.report.view import NewSamples, Source, View
from panelist.study.results.schema.base import Open
from panelist.study.results.schema.measures import Census
from panelist.study.results.schema.result import Data
from panelist.validation.intervals import Interval

NO_RISK = (
    "The design fixed the share of cases, so the model gives a score and no absolute risk. A score "
    "serves to compare people who are alike in what the study matched on."
)


class MatchedWords(Words[SetMeasures]):
    metric, a_metric = "concordance within sets", "a concordance"
    if_weak = "many controls outscore their own case"
    more_samples = "More matched sets"
    answer, calibrated = "score", "measures beside the concordance"
    marker_test, marker_metric = "conditional logistic regression", "concordance within sets"
    marker_ratio = "odds ratio"
    other_intervals = "The interval of the share of cases that come first is Wilson's, by"
    estimation = (
        "The concordance is the share of the pairs of a case and a control of its own set in which "
        "the case scored higher, with ties counting half. Its 95% interval is a score interval "
        "from two pooled variances"
    )

    def aim(self) -> tuple[str, str, str]:
        return "tell", "telling", f"{self.classes[1]} from matched {self.classes[0]}"

    def make_up(self, data: Data) -> str:
        sets = counted(data.sets or 0, "matched set")
        return f"{listed(self.class_sizes(data)[::-1])} in {sets}"

    def definition(self, data: Data) -> str:
        negative, positive = self.classes
        return f"column and its classes: {data.outcome}, {positive} against matched {negative}"

    def samples(self, cohort: Census) -> str:
        return f"{listed(self.class_sizes(cohort, whole=False)[::-1])} samples"

    def meaning(self, performance: Interval) -> str:
        negative, positive = self.classes
        return (
            f"Given one new {positive} sample and a {negative} sample that was matched to it, the "
            f"model ranks them correctly about {performance.estimate * 100:.0f} times in 100. "
            "Guessing gets 50."
        )

    def in_practice(self, measures: SetMeasures) -> str:
        return (
            f"Of the {self.classes[1]} samples, {percent(measures.case_first.estimate)} outscored "
            f"all their own controls, where chance gives "
            f"{percent(measures.case_first_by_chance.estimate)}. The model gives a score, and no "
            "absolute risk."
        )

    def measures(self, measures: SetMeasures) -> list[Measure]:
        rows = {
            "case_first": ("Case first", percent, "Share of cases above all their own controls"),
            "case_first_by_chance": ("Case first by chance", percent, "With scores drawn by lot"),
            "odds_ratio": ("Odds ratio per SD", decimal, "Of the score, within sets"),
            "calibration_slope": ("Calibration slope", decimal, "Of the relative odds; 1 is ideal"),
        }
        return measures_from(measures, rows)

    def compared(self, measures: SetMeasures) -> list[Measure]:
        return self.rates(measures)[:1]

    def rule(self, threshold: float | None) -> str:
        return f"A higher score is more like {self.classes[1]}. {NO_RISK}"

    def calibration(self, settings: Open) -> str:
        return (
            "Selection and fitting were conditional on the matched set, so the model gives a score "
            "and no absolute risk. Scores became relative odds by conditional logistic regression "
            "on inner folds of the training samples. The markers' odds ratios come from the exact "
            "conditional likelihood of all samples, and are unadjusted for selection."
        )

    @property
    def direction_heading(self) -> str:
        return f"In {self.classes[1]} samples"

    def answers(self, threshold: float | None) -> list[Answer]:
        return [Answer("score", "Score", precise)]

    @property
    def truth(self) -> list[Answer]:
        return [*super().truth, Answer("set", "Set")]

    def tally(self, judged: pd.DataFrame) -> str:
        limits = dict.fromkeys(map(precise, (judged["score"].min(), judged["score"].max())))
        return f"scores of {' to '.join(limits)}, which are no risks"


def _leads(source: Source[SetMeasures, SetCurves]) -> Chart:
    edges, shares = np.array(source.curves.leads.edges), np.array(source.curves.leads.shares)

    def draw(ax: Axes) -> None:
        style.frame(ax, "The case's score less its control's", "Share of the pairs")
        colours = [style.HELD_OUT if each > 0 else style.MUTED for each in edges[:-1] + edges[1:]]
        ax.bar(edges[:-1], shares, 0.92 * np.diff(edges), align="edge", color=colours, alpha=0.8)
        style.reference(ax, [0, 0], [0, 1.05 * shares.max()])
        ax.yaxis.set_major_formatter("{x:.0%}")
        ax.locator_params(nbins=5, steps=[1, 2, 5, 10])

    guide = (
        "To the right of the line, a case outscored a control of its own set. Ties are divided "
        "between the two bars beside the line."
    )
    title = f"Cases against their controls {source.where}"
    return Chart(title, guide, draw, 2.4, wide=False, legend_lines=0)


def _scores(new: NewSamples) -> Chart:
    scores = new.judged["score"]
    layers, edges = [Layer("Score", style.HELD_OUT, scores)], np.histogram_bin_edges(scores, 20)
    return histogram("Scores", NO_RISK, "Score", layers, edges)


def _relative_odds(view: View) -> Table | None:
    if not (equation := Printed.of(view)):
        return None
    steps = [scoring(equation)]
    if slope := view.entry.calibration.slope:
        rule = (
            f"exp({equation.show(slope)} × (score − the other's score)); in the example, the "
            "other's score is 0"
        )
        odds = equation.show(float(np.exp(np.clip(slope * equation.score, -300, 300))))
        steps.append(Step("Odds ratio against a matched person", rule, odds))
    return steps_table("a score", NO_RISK, equation, steps)


PRESENTATION = Presentation(
    MatchedWords,
    measured=[figure("leads", of_source(_leads))],
    exhibits=lambda study: {
        "markers": ratio_exhibits("odds_ratios", "Odds ratios", "conditional logistic models"),
        "models": worked_equation(_relative_odds),
    },
    histogram=figure("scores", _scores),
    calculator="matched.js",
)
