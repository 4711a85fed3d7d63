"""The confusion matrix of several classes, and each one's AUC."""

from typing import TYPE_CHECKING

import numpy as np

from panelist.kinds.classes.documents import CallMeasures
from panelist.report.figures import style
from panelist.report.figures.chart import Chart
from panelist.report.source import Source

if TYPE_CHECKING:
    from matplotlib.axes import Axes

MOST_WITH_NUMBERS = 8  # classes


def confusion(source: Source[CallMeasures, None]) -> Chart:
    counts = np.array(source.measures.confusion)
    shares, count = counts / counts.sum(axis=1, keepdims=True).clip(1e-9), len(counts)

    def draw(ax: "Axes") -> None:
        style.rows(ax, source.words.labels, "Called", most=12)
        for (row, column), share in np.ndenumerate(shares):
            look = {"color": style.HELD_OUT, "alpha": 0.04 + 0.96 * share, "linewidth": 0}
            ax.bar(column, 0.96, 0.96, row - 0.48, **look)
            if count <= MOST_WITH_NUMBERS:
                ink = "white" if share > 0.55 else style.INK
                ax.text(column, row, f"{100 * share:.0f}", ha="center", va="center", color=ink)
        ax.set_xticks(range(count), style.labels(source.words.labels, max(3, 32 // count)))
        ax.set(xlim=(-0.5, count - 0.5), ylim=(count - 0.5, -0.5))
        ax.spines["bottom"].set_visible(False)
        ax.tick_params(axis="x", bottom=False)

    guide = "Each row is a true class, with the percentage of its samples that got each call."
    return Chart(f"Calls {source.where}", guide, draw, 2.8, wide=False, legend_lines=0)


def aucs(source: Source[CallMeasures, None]) -> Chart:
    found = {each.label: each.auc for each in source.measures.by_class if each.auc}
    lows, highs = [each.low for each in found.values()], [each.high for each in found.values()]

    def draw(ax: "Axes") -> None:
        places = range(len(found))
        style.rows(ax, list(found), "AUC against the other classes", most=14)
        style.reference(ax, [0.5, 0.5], [-1, len(found)])
        ax.hlines(places, lows, highs, color=style.HELD_OUT, linewidth=2)
        estimates = [each.estimate for each in found.values()]
        style.dots(ax, estimates, places, style.HELD_OUT, clip_on=False)
        ax.set_xlim(min([0.47, *lows]) - 0.02, 1)

    guide = "With 95% intervals. A class whose line crosses 0.5 may not be recognised at all."
    return Chart(f"Each class's AUC {source.where}", guide, draw, 2.8, wide=False, legend_lines=0)
