"""Plots that several sections or kinds of outcome draw."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from panelist.arrays import Floats
from panelist.report.exhibits import style
from panelist.report.exhibits.chart import Chart
from panelist.report.exhibits.style import Axes
from panelist.report.text.words import Words
from panelist.validation.intervals import Interval

SHARES = [0, 0.25, 0.5, 0.75, 1]
TWENTIETHS = np.linspace(0, 1, 21)


def in_the_unit_square(
    title: str,
    guide: str,
    axes: tuple[str, str],
    points: tuple[list[float], list[float]],
    level: float | None = None,
    marker: str = "",
    band: tuple[list[float], list[float]] | None = None,
) -> Chart:
    def draw(ax: Axes) -> None:
        style.frame(ax, *axes)
        style.reference(ax, [0, 1], [0, 1] if level is None else [level, level])
        if band:
            ax.fill_between(points[0], *band, color=style.HELD_OUT, alpha=0.15, linewidth=0)
        ax.plot(*points, color=style.HELD_OUT, linewidth=2, marker=marker, ms=5, clip_on=False)
        ax.set(xlim=(0, 1), ylim=(0, 1), xticks=SHARES, yticks=SHARES)

    return Chart(title, guide, draw, 2.8, wide=False, legend_lines=0)


class Row(NamedTuple):
    name: str
    figure: Interval | None
    colour: str = style.HELD_OUT


def forest(ax: Axes, rows: list[Row], words: Words, most: int = 40) -> None:
    style.rows(ax, [row.name for row in rows], f"{words.heading} with its 95% interval", most)
    style.reference(ax, [words.chance] * 2, [-1, len(rows)])
    lowest = min(row.figure.low for row in rows if row.figure)
    left = min(words.chance - 0.05, max(lowest, -1) - 0.02)
    for place, (_, figure, colour) in enumerate(rows):
        if figure:
            ax.plot([figure.low, figure.high], [place] * 2, color=colour, linewidth=2)
            shape = "o" if figure.estimate >= left else "<"
            style.dots(ax, max(figure.estimate, left), place, colour, shape, clip_on=False)
        else:
            ax.text(1, place, "too few to judge", ha="right", va="center", color=style.MUTED)
    ax.set_xlim(left, 1)
    ax.locator_params(axis="x", nbins=6, steps=[1, 2, 5, 10])


class Layer(NamedTuple):
    name: str
    colour: str
    values: pd.Series


def histogram(
    title: str, guide: str, axis: str, layers: list[Layer], edges: Floats = TWENTIETHS
) -> Chart:
    def draw(ax: Axes) -> None:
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


def by_call(judged: pd.DataFrame, words: Words, columns: list[str], most: int) -> list[Layer]:
    classes = zip(words.labels, style.labels(words.classes, most), columns, strict=True)
    return [
        Layer(
            f"Called {name}",
            style.class_look(code)[0],
            judged.loc[judged["predicted"] == label, column],
        )
        for code, (label, name, column) in enumerate(classes)
    ]
