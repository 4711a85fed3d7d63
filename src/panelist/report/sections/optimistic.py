"""Figures from samples that helped to build the model, beside the held-out ones."""

from collections.abc import Iterator

import numpy as np

from panelist.data.wording import counted
from panelist.report.exhibits import style
from panelist.report.exhibits.chart import LINE, Chart
from panelist.report.exhibits.exhibit import figure, table
from panelist.report.exhibits.optimistic import ABOUT_APPARENT, beside_held_out
from panelist.report.exhibits.style import Axes
from panelist.report.exhibits.table import Column, Table
from panelist.report.sections.base import Part, Section
from panelist.report.text.wording import precise
from panelist.report.text.words import Flattering
from panelist.report.view import View

MOST_PIPELINES = 12
ALWAYS_THE_COMMONER = "always calling the commoner class."


class OptimisticFigures(Section[View]):
    anchor, heading = "optimistic", "Optimistic figures"
    shows_attempts = False

    def parts(self, study: View) -> Iterator[Part]:
        words = study.words
        text = (
            "These are scored on samples that helped to build the model, so they look good even on "
            "pure noise. They are here for comparison with papers that report them. Do not quote "
            "them as performance."
        )
        if study.settings["protocol"] != "cv":
            text += (
                " An audit computes the same figure on shuffled outcomes, where an honest "
                f"{words.metric} would be {words.chance:g} and an honest error no better than "
                "guessing."
            )
        yield text + " In this study, the resampled figures flatter too." * words.is_optimistic
        yield figure("optimism", _chart)
        yield from self.of_kind(study) or [table("optimistic", _apparent)]

    def in_methods(self, study: View) -> Iterator[str]:
        if figures := _foremost(study).in_methods:
            yield f"{figures} are optimistic and played no part in ranking the pipelines."
            if audit := study.entry.audit:
                yield f"They were audited on {counted(audit.shuffles, 'shuffle')} of the outcome."


def _foremost(study: View) -> Flattering:
    return study.words.flattering(study.settings["protocol"])


def _apparent(study: View) -> Table:
    values = [view.performance.estimate for view in study.ranked]
    held_out = Column("held_out_performance", study.words.heading, values, precise)
    title = f"Optimistic {study.words.metric}"
    return beside_held_out(held_out, study, title, ABOUT_APPARENT, [_foremost(study)])


def _chart(study: View) -> Chart | None:
    foremost = _foremost(study)
    is_metric = not foremost.is_error
    views = study.ranked if len(study.ranked) <= MOST_PIPELINES else study.leaders
    if not (views := [view for view in views if foremost.of(view.entry) is not None]):
        return None
    entries = [view.entry for view in views]
    held_out = [(view.performance if is_metric else view.held_out.error).estimate for view in views]
    optimistic = np.array([foremost.of(each) for each in entries])
    audit = [foremost.audited(each) for each in entries]
    is_audited = any(value is not None for value in audit)

    def draw(ax: Axes) -> None:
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
            (style.dots(ax, held_out, places, style.HELD_OUT), study.words.held_out),
            (hollow, f"Optimistic: {foremost.legend}"),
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
    title = f"Optimistic against {study.words.held_out.lower()}{some}"
    return Chart(title, guide, draw, LINE * (len(views) + 1))
