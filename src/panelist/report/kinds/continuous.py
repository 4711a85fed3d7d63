"""A continuous outcome."""

from typing import Any

import numpy as np
import pandas as pd

from panelist.kinds.continuous.documents import ValueCurves, ValueMeasures
from panelist.kinds.continuous.metric import RSquared
from panelist.kinds.continuous.outcome import LEAST_SPREAD
from panelist.report.exhibits import style
from panelist.report.exhibits.chart import Chart
from panelist.report.exhibits.equation import Printed, Step, scoring, steps_table, worked_equation
from panelist.report.exhibits.exhibit import figure, of_source
from panelist.report.exhibits.plots import Layer, histogram
from panelist.report.exhibits.style import Axes
from panelist.report.exhibits.table import Table
from panelist.report.kinds.base import Presentation
from panelist.report.text.names import shortened
from panelist.report.text.wording import decimal, measurement, percent
from panelist.report.text.words import Answer, Measure, Words, measures_from
from panelist.report.view import NewSamples, Source, View
from panelist.study.results.schema.base import Open
from panelist.study.results.schema.result import Data
from panelist.validation.intervals import Interval


def _value(value: float) -> str:
    return measurement(value, 4)


class ContinuousWords(Words[ValueMeasures]):
    metric, a_metric = "R²", "an R²"
    chance, at_chance, useful = RSquared.chance, "guessing the mean", RSquared.useful
    if_weak = "single predictions are little better than the mean"
    answer, by_band = "value", "half of the outcome"
    limiting, marker_metric = None, "concordance"
    calibrated = "RMSE and MAE"
    other_intervals = "Intervals for the RMSE, the bias and the calibration slope come from"
    estimation = (
        "R² is one less the {standing} squared error over that of the training samples' mean, "
        "both summed over the resamples. Its 95% interval is a score interval from two pooled "
        "variances"
    )

    @property
    def name(self) -> str:
        return "the outcome" if self.outcome == "outcome" else shortened(self.outcome, 40)

    def aim(self) -> tuple[str, str, str]:
        return "predict", "predicting", self.name

    def make_up(self, data: Data) -> str:
        least, median, most = map(_value, data.range or ())
        return f"{self.name} runs from {least} to {most}, with a median of {median}"

    def definition(self, data: Data) -> str:
        return f"column: {data.outcome}"

    def meaning(self, performance: Interval) -> str:
        mean = (
            "the mean"
            + " of their cohort, once each cohort's own level is allowed for" * self.has_cohorts
        )
        return (
            f"The model's squared errors are about {percent(performance.estimate)} smaller than "
            f"those of giving everyone {mean}."
        )

    def in_practice(self, measures: ValueMeasures) -> str:
        error = f"{measurement(measures.mae.estimate)} on average (MAE)"
        if measures.of_logarithm:
            error = f"a factor of {measurement(10**measures.mae.estimate)} on average"
        return (
            f"R² is that of the logarithm of {self.name}. "
            * measures.of_logarithm
            + f"A prediction was off by {error}, and "
            f"{percent(measures.coverage.estimate)} of the true values lay within their 95% "
            "intervals."
        )

    def measures(self, measures: ValueMeasures) -> list[Measure]:
        log = " (log10)" * measures.of_logarithm
        rows: dict[str, Any] = {
            "rmse": (f"RMSE{log}", measurement, "Root of the mean squared error"),
            "mae": (f"MAE{log}", measurement, "Mean absolute error"),
            "spearman": ("Spearman's ρ", decimal, "Rank correlation of predicted and observed"),
            "slope": ("Calibration slope", decimal, "1 is ideal; less is too bold, more too timid"),
            "bias": (f"Bias{log}", measurement, "Mean of predicted less observed; 0 is ideal"),
            "coverage": ("Coverage", percent, "Share of values within their 95% intervals"),
            "width": (f"Width{log}", measurement, "Mean width of those intervals"),
        }
        return measures_from(measures, rows)

    def rule(self, threshold: float | None) -> str:
        return "Each prediction has an interval that should hold the true value 95 times in 100."

    def calibration(self, settings: Open) -> str:
        return (
            "The 95% prediction intervals came from the quantiles of the errors on inner folds of "
            "the training samples, with a spread that could change linearly with the prediction."
        )

    @property
    def direction_heading(self) -> str:
        return f"Where {self.name} is high"

    @property
    def where_higher(self) -> str:
        return "where the outcome is high"

    def answers(self, threshold: float | None) -> list[Answer]:
        headings = {"predicted": "Predicted", "low": "At least", "high": "At most"}
        return [Answer(key, heading, _value) for key, heading in headings.items()]

    @property
    def truth(self) -> list[Answer]:
        return [Answer("outcome", "Observed", _value)]

    def tally(self, judged: pd.DataFrame) -> str:
        values = judged["predicted"]
        limits = dict.fromkeys(map(_value, (values.min(), values.max())))
        return f"{self.name} is predicted as {' to '.join(limits)}"


def _samples(ax: Axes, x: Any, y: Any) -> None:
    style.dots(ax, x, y, style.HELD_OUT, markersize=4, markeredgewidth=0, alpha=0.55)


def _axis(source: Source[ValueMeasures, ValueCurves]) -> str:
    name = style.label(source.words.outcome, 24)
    return f"Predicted {'log10 ' * source.measures.of_logarithm}{name}"


def _predicted(source: Source[ValueMeasures, ValueCurves]) -> Chart:
    points = source.curves.points
    ends = min(points.predicted + points.observed), max(points.predicted + points.observed)

    def draw(ax: Axes) -> None:
        style.frame(ax, _axis(source), "Observed")
        style.reference(ax, ends, ends)
        _samples(ax, points.predicted, points.observed)
        ax.locator_params(nbins=5)

    guide = (
        "Each dot is a sample, at the mean of its predictions if it had several. The nearer the "
        "diagonal, the better."
    )
    title = f"Predicted against observed {source.where}"
    return Chart(title, guide, draw, 2.8, wide=False, legend_lines=0)


def _errors(source: Source[ValueMeasures, ValueCurves]) -> Chart:
    points = source.curves.points
    rows = np.array([points.predicted, points.observed, points.low, points.high])
    values, observed, low, high = rows[:, np.argsort(rows[0])]

    def draw(ax: Axes) -> None:
        style.frame(ax, _axis(source), "Observed less predicted")
        ax.fill_between(values, low - values, high - values, color=style.HELD_OUT, alpha=0.12, lw=0)
        style.reference(ax, [values[0], values[-1]], [0, 0])
        _samples(ax, values, observed - values)
        ax.locator_params(nbins=5)

    guide = "The shading is the 95% interval of a prediction, so 19 dots in 20 should lie in it."
    return Chart(f"Errors {source.where}", guide, draw, 2.8, wide=False, legend_lines=0)


def _new_values(new: NewSamples) -> Chart:
    judged, words = new.judged, new.words
    values = judged["predicted"]
    guide = "Predictions spread less than the true values, and the less, the weaker the model."
    layers, edges = [Layer("Predicted", style.HELD_OUT, values)], np.histogram_bin_edges(values, 20)
    return histogram("Predicted values", guide, style.label(words.outcome), layers, edges)


def _interval(view: View) -> Table | None:
    if not (equation := Printed.of(view)):
        return None
    calibration, show, value = view.entry.calibration, equation.show, np.array([equation.score])
    found, spread = calibration.predictions(value), " × spread" * bool(calibration.trend)
    score = "score" if calibration.floor else "prediction"
    steps = [scoring(equation, score.capitalize())]

    def in_units(rule: str) -> str:
        return f"10 to the power of ({rule})" if calibration.floor else rule

    if calibration.floor:
        steps.append(Step("Prediction", in_units(score), show(found["predicted"][0])))
    if spread:
        rule = (
            f"1 + {show(calibration.trend)} × ({score} − {show(calibration.centre)}), but at "
            f"least {LEAST_SPREAD}"
        )
        steps.append(Step("Spread", rule, show(calibration.spread(value)[0])))
    below, above = (f"{show(each)}{spread}" for each in (calibration.below, calibration.above))
    steps += [
        Step("At least", in_units(f"{score} − {below}"), show(found["low"][0])),
        Step("At most", in_units(f"{score} + {above}"), show(found["high"][0])),
    ]
    return steps_table("an interval", view.words.rule(None), equation, steps)


PRESENTATION = Presentation(
    ContinuousWords,
    measured=[figure("predicted", of_source(_predicted)), figure("errors", of_source(_errors))],
    exhibits=lambda study: {"models": worked_equation(_interval)},
    histogram=figure("values", _new_values),
    calculator="continuous.js",
    constants={"leastSpread": LEAST_SPREAD},
)
