"""The spread of new samples' predictions."""

from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import pandas as pd

from panelist.arrays import Floats
from panelist.report.figures import style
from panelist.report.figures.chart import Chart
from panelist.report.words.base import Words

if TYPE_CHECKING:
    from matplotlib.axes import Axes

SHARES = np.linspace(0, 1, 21)


class Layer(NamedTuple):
    name: str
    colour: str
    values: pd.Series


def _histogram(
    title: str, guide: str, axis: str, layers: list[Layer], edges: Floats = SHARES
) -> Chart:
    def draw(ax: "Axes") -> None:
        style.frame(ax, axis, "Samples")
        shown, below, width = [], np.zeros(len(edges) - 1), 0.92 * np.diff(edges)
        for name, colour, values in layers:
            counts = np.histogram(values, edges)[0]
            bars = ax.bar(edges[:-1], counts, width, below, align="edge", color=colour, alpha=0.8)
            shown.append((bars, name))
            below = below + counts
        ax.set(xlim=(edges[0], edges[-1]), ylim=(0, 1.05 * max(below.max(), 1)))
        ax.locator_params(axis="y", integer=True, nbins=5)
        style.legend(ax, shown)

    return Chart(title, guide, draw, 1.8, legend_lines=1 + (len(layers) - 1) // 4)


def _by_call(judged: pd.DataFrame, words: Words, columns: list[str], most: int) -> list[Layer]:
    classes = zip(words.labels, style.labels(words.classes, most), columns, strict=True)
    return [
        Layer(
            f"Called {name}",
            style.class_look(code)[0],
            judged.loc[judged["predicted"] == label, column],
        )
        for code, (label, name, column) in enumerate(classes)
    ]


def _probabilities(judged: pd.DataFrame, words: Words) -> Chart:
    guide = "Calls near either end are confident; those where the colours meet could go either way."
    axis = f"Probability of {style.label(words.classes[1])}"
    return _histogram(
        "Probabilities", guide, axis, _by_call(judged, words, ["probability"] * 2, 40)
    )


def _probabilities_of_calls(judged: pd.DataFrame, words: Words) -> Chart:
    layers = _by_call(judged, words, [f"probability_{label}" for label in words.labels], 14)
    guide = "The further right, the more confident the call."
    return _histogram("Probabilities", guide, "Probability of the class that was called", layers)


def _values(judged: pd.DataFrame, words: Words) -> Chart:
    values = judged["predicted"]
    guide = "Predictions spread less than the true values, and the less, the weaker the model."
    layers, edges = [Layer("Predicted", style.HELD_OUT, values)], np.histogram_bin_edges(values, 20)
    return _histogram("Predicted values", guide, style.label(words.outcome), layers, edges)


def _risks(judged: pd.DataFrame, words: Words) -> Chart:
    layers = [
        Layer(name.capitalize(), colour, judged.loc[judged["risk_group"] == name, "risk"])
        for name, colour in style.RISK_COLOURS.items()
    ]
    guide = "In a cohort like the study's, each risk group holds about a third."
    return _histogram("Risks", guide, f"Risk of an event by time {words.horizon:g}", layers)


# For each kind of outcome, the figure's name and its maker.
HISTOGRAMS: dict[str, tuple[str, Callable[[pd.DataFrame, Words], Chart]]] = {
    "binary": ("probabilities", _probabilities),
    "classes": ("probabilities", _probabilities_of_calls),
    "continuous": ("values", _values),
    "survival": ("risks", _risks),
}
