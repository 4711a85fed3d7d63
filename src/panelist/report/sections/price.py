"""What the panel costs, and what a cheaper one would achieve (--cost, --budget)."""

from itertools import groupby
from typing import Any

from panelist.report.exhibits import style
from panelist.report.exhibits.chart import Chart
from panelist.report.exhibits.exhibit import figure, table
from panelist.report.exhibits.style import Axes
from panelist.report.exhibits.table import Column, Table, held_out_column, of_each
from panelist.report.sections.base import Part, Section
from panelist.report.text import wording
from panelist.report.text.wording import whole
from panelist.report.view import View


class Price(Section[View]):
    anchor, heading = "price", "Price"

    def parts(self, study: View) -> list[Part]:
        return [*self.in_results(study), figure("price", _chart), table("prices", _table)]

    def in_results(self, study: View) -> list[str]:
        if study.verdict.price is None:
            return []
        budget = study.settings.get("budget")
        within = f", of a budget of {wording.cut(budget)}" if budget else ""
        return [f"The panel's price is {wording.cut(study.verdict.price)}{within}."]

    in_terminal = in_results


def _chart(study: View) -> Chart | None:
    if not (panels := study.summary.prices):
        return None
    by_pipeline = groupby(panels, lambda each: each.pipeline)
    lines = [sorted(own, key=lambda each: each.price) for _, own in by_pipeline]
    colours, shapes = (style.HELD_OUT, *style.RIVAL_COLOURS), "o" + style.RIVAL_MARKERS
    budget, words, room = study.settings.get("budget"), study.words, min(32, 75 // len(lines[:5]))

    def draw(ax: Axes) -> None:
        style.frame(ax, "The panel's price", f"{words.standing} {words.metric}")
        right = 1.05 * max(*(each.price for line in lines[:5] for each in line), budget or 0) or 1
        style.reference(ax, [0, right], [words.chance] * 2)
        shown: list[tuple[Any, str]] = []
        for own, colour, shape in zip(lines, colours, shapes, strict=False):
            x, figures = [each.price for each in own], [each.performance for each in own]
            if not shown:
                lows, highs = [each.low for each in figures], [each.high for each in figures]
                ax.vlines(x, lows, highs, color=colour, alpha=0.3, linewidth=2)
            y = [each.estimate for each in figures]
            (line,) = ax.plot(x, y, c=colour, marker=shape, ms=4, lw=1 if shown else 2)
            shown.append((line, style.label(own[0].pipeline, room + 6 * (not shown))))
        chosen = next(each for each in panels if each.chosen)
        style.dots(ax, chosen.price, chosen.performance.estimate, style.INK, ms=12, mfc="none")
        if budget:
            shown.append((ax.axvline(budget, color=style.MUTED, ls=":", lw=1), "Budget"))
        ax.set_xlim(0, right)
        ax.locator_params(nbins=7, steps=[1, 2, 5, 10])
        style.legend(ax, shown, columns=6)

    guide = (
        "Each dot is a panel: the higher and the further left, the better the buy. The ring is the "
        "chosen one; the bars are 95% intervals, before any allowance for that choice."
    )
    return Chart("Performance against price", guide, draw, 2.6)


def _table(study: View) -> Table | None:
    if not (panels := study.summary.prices):
        return None
    words, members = study.words, of_each(panels, "panel")
    return Table(
        "Each panel's price",
        "The panels were chosen on all samples, and a marker with no stated cost costs 1. The "
        f"{words.metric} is that of choosing so many within each resample, before any allowance "
        "for picking a row.",
        [
            Column("pipeline", "Pipeline", of_each(panels, "pipeline")),
            Column("size", "Markers", list(map(len, members)), whole),
            Column("price", "Price", of_each(panels, "price"), wording.cut),
            held_out_column(words, of_each(panels, "performance")),
            Column("panel", "Panel", ["; ".join(each) for each in members], on_page=False),
        ],
        marked=[row for row, each in enumerate(panels) if each.chosen],
    )
