"""Kaplan–Meier curves, calibration at the horizon, and hazard ratios."""

from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from panelist.kinds.survival.documents import RiskCurves, RiskMeasures
from panelist.report.figures import style
from panelist.report.figures.chart import LINE, Chart
from panelist.report.figures.curves import in_the_unit_square
from panelist.report.source import Source
from panelist.report.tables.survival import TOO_LARGE
from panelist.report.view import View

if TYPE_CHECKING:
    from matplotlib.axes import Axes

ROW_AT_RISK = 0.1  # on the scale of the curves, below which the numbers stand
MOST_TERMS = 20


def kaplan_meier(source: Source[RiskMeasures, RiskCurves]) -> Chart:
    groups, ticks = source.curves.risk_groups, source.curves.ticks
    end, horizon = max(each.curve.time[-1] for each in groups), source.words.horizon or 0

    def draw(ax: "Axes") -> None:
        style.frame(ax, "Time", "Share without an event")
        shown = []
        for row, group in enumerate(groups, 2):
            curve, colour = group.curve, style.RISK_COLOURS[group.name]
            time, low, high = [0, *curve.time], [1, *curve.low], [1, *curve.high]
            ax.fill_between(time, low, high, step="post", color=colour, alpha=0.12, linewidth=0)
            (line,) = ax.step(time, [1, *curve.survival], where="post", color=colour, lw=1.8)
            left = np.flatnonzero(curve.censored)
            style.dots(
                ax, np.take(curve.time, left), np.take(curve.survival, left), colour, "|", ms=4
            )
            shown.append((line, group.name.capitalize()))
            height = -ROW_AT_RISK * (0.8 * row + 0.1)
            for tick, count in zip(ticks, group.at_risk, strict=True):
                ax.text(
                    tick, height, f"{count:,}", color=colour, ha="center", va="center", size=8.5
                )
        ax.text(
            -0.03 * end, -0.9 * ROW_AT_RISK, "At risk", color=style.MUTED, va="center", size=8.5
        )
        ax.axhline(0, color=style.RULE, linewidth=1)
        if horizon <= end:
            style.reference(ax, [horizon, horizon], [0, 1])
        ax.set(xticks=ticks, yticks=np.linspace(0, 1, 5), xlim=(-0.07 * end, 1.04 * end))
        ax.set_ylim(-ROW_AT_RISK * (0.8 * len(groups) + 1.5), 1.02)
        ax.spines["left"].set_bounds(0, 1)
        style.legend(ax, shown)

    guide = (
        "Kaplan–Meier curves with 95% bands; a tick is a censored sample, and the dashed line the "
        "horizon. No sample's own outcome had a part in its group."
    )
    return Chart(f"Risk groups {source.where}", guide, draw, 3.3, wide=False)


def calibration(source: Source[RiskMeasures, RiskCurves]) -> Chart:
    bins = {each.predicted: each.observed for each in source.curves.calibration}
    known = {risk: observed for risk, observed in bins.items() if observed is not None}
    chart = in_the_unit_square(
        f"Calibration at time {source.words.horizon:g} {source.where}",
        "Each dot is a group of similar predictions; on the diagonal, risks mean what they say. "
        "A group whose follow-up ends earlier is left out.",
        ("Predicted risk", "Observed risk (Kaplan–Meier)"),
        (list(known), list(known.values())),
        marker="o",
    )
    return replace(chart, height=3.3, legend_lines=1)


def hazard_ratios(view: View) -> Chart | None:
    found = {name: each.univariable for name, each in view.own.hazard_ratios.items()}
    if not (found := dict([entry for entry in found.items() if entry[1]][:MOST_TERMS])):
        return None
    ratios, lows, highs = np.array([(each.ratio, each.low, each.high) for each in found.values()]).T

    def draw(ax: "Axes") -> None:
        places = range(len(found))
        label = "Hazard ratio, unadjusted for selection"
        style.rows(ax, list(map(view.known_as, found)), label)
        style.reference(ax, [1, 1], [-1, len(found)])
        ax.hlines(places, lows, highs, color=style.OPTIMISTIC, linewidth=2)
        style.dots(ax, ratios, places, style.OPTIMISTIC, markerfacecolor="white")
        ax.set_xscale("log", base=2)
        ax.set_xlim(min(0.45, 0.9 * lows.min()), max(2.2, 1.1 * highs.max()))
        ax.xaxis.set_major_formatter("{x:g}")

    guide = f"Of each term alone, for one SD or for a level against the others. {TOO_LARGE}"
    return Chart("Hazard ratios", guide, draw, LINE * (len(found) + 1), legend_lines=0)
