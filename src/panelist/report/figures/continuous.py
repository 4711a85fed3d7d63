"""Predicted against observed values, and the errors."""

from typing import TYPE_CHECKING, Any

import numpy as np

from panelist.kinds.continuous.documents import ValueCurves, ValueMeasures
from panelist.report.figures import style
from panelist.report.figures.chart import Chart
from panelist.report.source import Source

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def _samples(ax: "Axes", x: Any, y: Any) -> None:
    style.dots(ax, x, y, style.HELD_OUT, markersize=4, markeredgewidth=0, alpha=0.55)


def _axis(source: Source[ValueMeasures, ValueCurves]) -> str:
    name = style.label(source.words.outcome, 24)
    return f"Predicted {'log10 ' * source.measures.of_logarithm}{name}"


def predicted(source: Source[ValueMeasures, ValueCurves]) -> Chart:
    points = source.curves.points
    ends = min(points.predicted + points.observed), max(points.predicted + points.observed)

    def draw(ax: "Axes") -> None:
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


def errors(source: Source[ValueMeasures, ValueCurves]) -> Chart:
    points = source.curves.points
    table = np.array([points.predicted, points.observed, points.low, points.high])
    values, observed, low, high = table[:, np.argsort(table[0])]

    def draw(ax: "Axes") -> None:
        style.frame(ax, _axis(source), "Observed less predicted")
        ax.fill_between(values, low - values, high - values, color=style.HELD_OUT, alpha=0.12, lw=0)
        style.reference(ax, [values[0], values[-1]], [0, 0])
        _samples(ax, values, observed - values)
        ax.locator_params(nbins=5)

    guide = "The shading is the 95% interval of a prediction, so 19 dots in 20 should lie in it."
    return Chart(f"Errors {source.where}", guide, draw, 2.8, wide=False, legend_lines=0)
