"""Figures of the markers: how often each was chosen, and its values in each class."""

from itertools import accumulate
from typing import Any

import numpy as np

from panelist.report.exhibits import style
from panelist.report.exhibits.chart import LINE, Chart
from panelist.report.exhibits.style import Axes
from panelist.report.sections.markers.tables import NOTHING_LEFT_OUT, OVERLAPPING
from panelist.report.text import normalisation
from panelist.report.text.names import width
from panelist.report.text.wording import measurement, percent
from panelist.report.view import View
from panelist.study.results.schema.markers import ColumnByClass

MOST_FREQUENT, MOST_MARKERS, MOST_DOTS = 20, 20, 60
OUTLYING = 50  # one value in this many, at each end, does not stretch a marker's scale


def frequency(view: View) -> Chart | None:
    top = dict(list(view.entry.frequency.items())[:MOST_FREQUENT])
    if not top or not view.selects:
        return None
    is_member = np.array([name in view.entry.panel for name in top])
    shares = 100 * np.array(list(top.values()))

    def draw(ax: Axes) -> None:
        style.rows(
            ax,
            list(map(view.known_as, top)),
            "Overlapping resamples of this cohort that chose it (%)",
        )
        shown = []
        for rows, colour, name in (
            (np.flatnonzero(is_member), style.HELD_OUT, "In the final panel"),
            (np.flatnonzero(~is_member), "#c3cbd1", "Not in it"),
        ):
            if len(rows):
                shown.append((ax.hlines(rows, 0, shares[rows], color=colour, linewidth=9), name))
        ax.set_xlim(0, 100)
        style.legend(ax, shown)

    guide = NOTHING_LEFT_OUT if view.keeps_everything else OVERLAPPING
    return Chart(
        f"The features that {view.name} chose most often", guide, draw, 0.8 * LINE * (len(top) + 1)
    )


def by_class(view: View) -> Chart | None:
    markers = view.details.markers[:MOST_MARKERS]
    if not markers or not view.is_best:
        return None

    count = len(view.classes)

    def draw(ax: Axes) -> None:
        style.rows(ax, [view.known_as(marker.name) for marker in markers], "")
        ax.spines["bottom"].set_visible(False)
        margin = 0.42 if style.is_narrow(ax) else 0.11  # for the values at a row's ends
        ends = -margin, 1 + margin
        ax.set(xlim=ends, xticks=[])
        ax.hlines(np.arange(1, len(markers)) - 0.5, *ends, color=style.RULE, linewidth=0.8)
        numeric = {row: each for row, each in enumerate(markers) if not each.levels}
        spans = {row: _span(ax, row, marker) for row, marker in numeric.items()}
        classes = style.labels(view.classes, 36 if count == 2 else 20)
        shown = [
            (_values(ax, numeric, spans, code, count), classes[code]) for code in _top_down(count)
        ]
        for row, marker in enumerate(markers):
            if row not in numeric:
                _levels(ax, row, marker)
        style.legend(ax, shown)

    guide = (
        "Each marker has its own scale, with extremes drawn at its ends: the bar spans a group's "
        f"middle half, the tick is its median, and up to {MOST_DOTS} dots show its spread"
    )
    guide += "; a category shows each level's share." if any(m.levels for m in markers) else "."
    guide += view.about_the_unbanded + normalisation.in_short(view)
    title = f"Each marker by {view.words.by_band}"
    if len(markers) < view.entry.size:
        title = f"The first {len(markers)} markers by {view.words.by_band}"
    height, lines = (0.1 + 0.2 * count) * len(markers), 1 + (count - 1) // 4
    return Chart(title, guide, draw, height, legend_lines=lines, has_x_axis=False)


def _top_down(count: int) -> list[int]:
    """Of two classes, the positive is on top."""
    return [1, 0] if count == 2 else list(range(count))


def _offset(code: int, count: int) -> float:
    """Of a class within a marker's row."""
    return 0.76 * ((_top_down(count).index(code) + 0.5) / count - 0.5)


def _span(ax: Axes, row: int, marker: ColumnByClass) -> tuple[float, float]:
    """The values at the two ends of the row, which it writes there."""
    values = sorted(value for each in marker.values for value in each) or [0.0]
    skipped = len(values) // OUTLYING
    low, high = values[skipped], values[-1 - skipped]
    if low == high:
        low, high = values[0], values[-1]
    gap = 0.05 if style.is_narrow(ax) else 0.015
    for x, value, side in ((-gap, low, "right"), (1 + gap, high, "left")):
        ax.text(x, row, measurement(value), ha=side, va="center", color=style.MUTED, fontsize=8)
    return low, high if high > low else low + 1


def _values(
    ax: Axes,
    markers: dict[int, ColumnByClass],
    spans: dict[int, tuple[float, float]],
    code: int,
    count: int,
) -> Any:
    """One class of every numeric marker, in three artists; gives the one for the legend."""
    x: list[float] = []
    y: list[float] = []
    boxes, offset = [], _offset(code, count)
    for row, marker in markers.items():
        if (values := marker.values[code]) and (own := marker.quartiles[code]):
            ranks = np.linspace(0, len(values) - 1, min(len(values), MOST_DOTS)).round().astype(int)
            x.extend(np.interp(np.take(values, ranks), spans[row], (0, 1)))
            # Steps of the golden ratio scatter neighbours evenly, with no random numbers.
            y.extend(row + offset + 0.44 / count * (np.arange(len(ranks)) * 0.618 % 1 - 0.5))
            quartiles = np.interp(own, spans[row], (0, 1))
            boxes.append([row + offset, *quartiles])
    place, lower, median, upper = np.reshape(boxes, (-1, 4)).T
    colour, shape = style.class_look(code)
    ax.hlines(place, lower, upper, color=colour, alpha=0.22, linewidth=11)
    style.dots(ax, x, y, colour, shape, markersize=3, markeredgewidth=0, alpha=0.7, clip_on=False)
    style.dots(ax, median, place, style.INK, "|", markersize=11, markeredgewidth=1.6)
    return style.dots(ax, [], [], colour, shape)


def _levels(ax: Axes, row: int, marker: ColumnByClass) -> None:
    for code, counts in enumerate(marker.counts):
        shares = [count / max(sum(counts), 1) for count in counts]
        ends, y = np.array(list(accumulate(shares))), row + _offset(code, len(marker.counts))
        colour, shape = style.class_look(code)
        tints = [(colour, (0.18, 0.42, 0.3)[i % 3]) for i in range(len(ends))]
        ax.hlines([y] * len(ends), ends - shares, ends, colors=tints, linewidth=12)
        style.dots(ax, -0.025, y, colour, shape, ms=4)
        for level, share, end in zip(marker.levels, shares, ends, strict=True):
            room, needed = int(share * (16 if style.is_narrow(ax) else 70)), min(width(level), 7)
            if room >= needed:
                suffix = f": {percent(share)}" if room >= needed + 5 else ""
                text = style.label(level, room - len(suffix)) + suffix
                ax.text(end - share / 2, y, text, ha="center", va="center_baseline", fontsize=8)
