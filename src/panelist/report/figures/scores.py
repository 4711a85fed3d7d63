"""The spread of new samples' probabilities."""

from typing import TYPE_CHECKING

import numpy as np

from panelist.report.figures import style
from panelist.report.figures.chart import Chart
from panelist.study.model.predict import Scores

if TYPE_CHECKING:
    from matplotlib.axes import Axes

EDGES = np.linspace(0, 1, 21)


def histogram(scores: Scores, classes: list[str]) -> Chart:
    def draw(ax: "Axes") -> None:
        style.frame(ax, f"Probability of {style.label(classes[1])}", "Samples")
        shown, below = [], np.zeros(len(EDGES) - 1)
        for code, name in enumerate(scores.classes):
            called = scores.table.loc[scores.table["predicted"] == name, "probability"]
            counts = np.histogram(called, EDGES)[0]
            colour = style.CLASS_COLOURS[code]
            bars = ax.bar(EDGES[:-1], counts, 0.046, below, align="edge", color=colour, alpha=0.8)
            shown.append((bars, f"Called {style.labels(classes)[code]}"))
            below = below + counts
        ax.set(xlim=(0, 1), ylim=(0, 1.05 * max(below.max(), 1)))
        ax.locator_params(axis="y", integer=True, nbins=5)
        style.legend(ax, shown)

    guide = "Calls near either end are confident; those where the colours meet could go either way."
    return Chart("Probabilities", guide, draw, 1.8)
