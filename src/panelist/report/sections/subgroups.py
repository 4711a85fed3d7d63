"""Performance within each level of a column (--by)."""

from collections.abc import Iterator
from typing import Any

from panelist.report.exhibits import style
from panelist.report.exhibits.chart import LINE, Chart
from panelist.report.exhibits.exhibit import figure, of_source, table
from panelist.report.exhibits.plots import Row, forest
from panelist.report.exhibits.style import Axes
from panelist.report.exhibits.table import Column, Table, of_each
from panelist.report.sections.base import Line, Part, Rows, Section
from panelist.report.text import wording
from panelist.report.text.wording import listed, whole
from panelist.report.view import NewSamples, Source, View


class Subgroups(Section[Any]):
    anchor, heading = "subgroups", "Subgroups"

    def parts(self, subject: View | NewSamples) -> list[Part]:
        return [figure("subgroups", of_source(_chart)), table("subgroups", of_source(_table))]

    def in_terminal(self, subject: View | NewSamples) -> Iterator[Line]:
        rows = [
            [
                f"{each.column}: {each.level}",
                f"{each.samples:,}",
                wording.typed(each.performance) if each.performance else str(each.obstacle),
            ]
            for each in subject.source.subgroups
        ]
        yield Rows(["Subgroup", "Samples", subject.words.heading], rows)

    def in_methods(self, study: View) -> Iterator[str]:
        columns = listed(list(dict.fromkeys(each.column for each in study.summary.subgroups)))
        yield (
            f"The {study.words.held_out_metric} was also computed within each level of {columns}, "
            "without refitting, and with no allowance for the number of levels."
        )


def _chart(source: Source) -> Chart | None:
    if not any(each.performance for each in source.subgroups):
        return None
    rows = [Row("All samples", source.overall, style.INK)]
    rows += [Row(f"{each.column}: {each.level}", each.performance) for each in source.subgroups]

    def draw(ax: Axes) -> None:
        forest(ax, rows, source.words)
        ax.axvline(source.overall.estimate, color=style.RULE, linewidth=1.5, zorder=0)

    guide = (
        "A level differs clearly only where its interval misses the solid line, the figure for all "
        "samples; among many levels, one will by chance."
    )
    height = LINE * (len(rows) + 1)
    return Chart(f"Performance by subgroup, {source.where}", guide, draw, height, legend_lines=0)


def _table(source: Source) -> Table | None:
    if not (levels := source.subgroups):
        return None
    words, is_grouped = source.words, any(each.groups < each.samples for each in levels)
    return Table(
        f"Each subgroup, {source.where}",
        "One model, with any threshold that it has, serves all levels. Nothing allows for the "
        "number of levels.",
        [
            Column("column", "Column", of_each(levels, "column")),
            Column("level", "Level", of_each(levels, "level")),
            Column("samples", "Samples", of_each(levels, "samples"), whole),
            Column("groups", "Groups", of_each(levels, "groups"), whole, on_page=is_grouped),
            Column(
                words.key,
                f"{words.heading} (95% interval)",
                of_each(levels, "performance"),
                words.interval,
            ),
            Column("added", "Gain over the covariates", of_each(levels, "added"), wording.gain),
            Column("sensitivity", "Sensitivity", of_each(levels, "sensitivity"), wording.interval),
            Column("specificity", "Specificity", of_each(levels, "specificity"), wording.interval),
            Column("obstacle", "Why there is none", of_each(levels, "obstacle")),
        ],
    )
