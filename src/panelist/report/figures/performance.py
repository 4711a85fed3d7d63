"""Figures that compare pipelines."""

from typing import TYPE_CHECKING

import numpy as np

from panelist.report.figures import style
from panelist.report.figures.chart import LINE, Chart
from panelist.report.tables.optimistic import ERRORS, headline
from panelist.report.view import View

if TYPE_CHECKING:
    from matplotlib.axes import Axes

MOST_PIPELINES = 12
ALWAYS_THE_COMMONER = "always calling the commoner class."


def pipelines(study: View) -> Chart:
    views, metric, chance = study.ranked, study.words.metric, study.words.chance
    estimates = [view.performance.estimate for view in views]
    lows, highs = (
        [view.performance.low for view in views],
        [view.performance.high for view in views],
    )

    def draw(ax: "Axes") -> None:
        places = range(len(views))
        style.rows(
            ax,
            [view.name for view in views],
            f"{study.words.standing} {metric} with its 95% interval",
        )
        style.reference(ax, [chance, chance], [-1, len(views)])
        ax.hlines(places, lows, highs, color=style.HELD_OUT, linewidth=2)
        style.dots(ax, estimates, places, style.HELD_OUT, clip_on=False)
        ax.set_xlim(min(chance - 0.05, min(lows) - 0.02), 1)

    guide = (
        f"Further right is better, and a line that crosses {chance:g} may be no better than chance."
    )
    return Chart("All pipelines", guide, draw, LINE * (len(views) + 1), legend_lines=0)


def optimism(study: View) -> Chart | None:
    figure, words = headline(study)
    is_metric = figure not in ERRORS
    views = study.ranked if len(study.ranked) <= MOST_PIPELINES else study.leaders
    if not (views := [view for view in views if figure.of(view.entry.optimistic) is not None]):
        return None
    entries = [view.entry for view in views]
    held_out = [(view.performance if is_metric else view.held_out.error).estimate for view in views]
    optimistic = np.array([figure.of(each.optimistic) for each in entries])
    audit = [figure.audited(each) for each in entries]
    is_audited = any(value is not None for value in audit)

    def draw(ax: "Axes") -> None:
        places = range(len(views))
        style.rows(
            ax, [each.name for each in entries], study.words.heading if is_metric else "Error"
        )
        # Always calling the commoner class is wrong for just the rarer one.
        chance = study.words.chance if is_metric else min(study.class_counts) / study.data.samples
        style.reference(ax, [chance, chance], [-1, len(views)])
        ax.hlines(places, held_out, optimistic, color=style.RULE, linewidth=4, zorder=1)
        hollow = style.dots(
            ax, optimistic, places, style.OPTIMISTIC, markerfacecolor="white", markersize=8
        )
        shown = [
            (style.dots(ax, held_out, places, style.HELD_OUT), "Held out"),
            (hollow, f"Optimistic: {words}"),
        ]
        if is_audited:
            crosses = style.dots(ax, audit, places, style.MUTED, "x")
            shown.append((crosses, "The same, on shuffled outcomes"))
        if not is_metric:
            ax.set_xlim(left=-0.01)
        style.legend(ax, shown)

    guide = (
        "The gap between the filled and the hollow dot is how much the optimistic figure flatters"
    )
    guide += "; the cross is what it gives when there is nothing to find" if is_audited else ""
    guide += "; the dashed line is " + ("guessing." if is_metric else ALWAYS_THE_COMMONER)
    some = ", for each selector's best" if len(study.ranked) > MOST_PIPELINES else ""
    return Chart(f"Optimistic against held out{some}", guide, draw, LINE * (len(views) + 1))


def _spaced(sizes: list[int], most: int) -> list[int]:
    """Those whose labels do not touch, on an axis with room for `most`."""
    kept = sizes[:1]
    for each in sizes:
        if each - kept[-1] >= (sizes[-1] - sizes[0]) / most:
            kept.append(each)
    return kept


def size(view: View) -> Chart | None:
    curve = view.entry.size_curve
    if len(curve) < 2 or not (chosen_size := view.entry.chosen_size):
        return None
    others = [each for each in view.leaders if each.name != view.name]
    rivals = [each for each in others if len(each.entry.size_curve) > 1]
    sizes, estimates = [each.size for each in curve], [each.performance.estimate for each in curve]
    chosen = sizes.index(chosen_size)
    looks = list(zip(rivals, style.RIVAL_COLOURS, style.RIVAL_MARKERS, strict=False))
    room = min(32, 90 // (len(looks) + 1))  # letters for each name in the legend

    def draw(ax: "Axes") -> None:
        style.frame(
            ax, "Most markers allowed in the panel", f"{view.words.standing} {view.words.metric}"
        )
        lows, highs = (
            [each.performance.low for each in curve],
            [each.performance.high for each in curve],
        )
        ax.fill_between(sizes, lows, highs, color=style.HELD_OUT, alpha=0.1, linewidth=0)
        style.reference(ax, [sizes[0], sizes[-1]], [view.words.chance] * 2)
        (own,) = ax.plot(sizes, estimates, "o-", color=style.HELD_OUT, linewidth=2, ms=4, zorder=3)
        shown = [(own, style.label(view.name, room + 4))]
        for rival, colour, marker in looks:
            points = rival.entry.size_curve
            x, y = [each.size for each in points], [each.performance.estimate for each in points]
            (line,) = ax.plot(x, y, color=colour, marker=marker, linewidth=1, markersize=4)
            shown.append((line, style.label(rival.name, room)))
        style.dots(ax, sizes[chosen], estimates[chosen], style.INK, markersize=12, fillstyle="none")
        ax.set_xticks(_spaced(sizes, 14) if style.is_narrow(ax) else sizes)
        ax.locator_params(axis="y", nbins=7, steps=[1, 2, 5, 10])
        style.legend(ax, shown, columns=5)

    guide = (
        f"Where a curve levels off, more markers add little; the ring is the size chosen for "
        f"{view.name} and the band its 95% interval, before any allowance for that choice."
    )
    if view.entry.size < chosen_size:
        guide = f"{guide[:-1]}; on all samples it kept only {view.entry.size}."
    return Chart("Performance against panel size", guide, draw, 2.6)
