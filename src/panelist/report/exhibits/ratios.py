"""The hazard or odds ratios of a panel's terms."""

from functools import partial

from panelist.report.exhibits import style
from panelist.report.exhibits.chart import LINE, Chart
from panelist.report.exhibits.exhibit import Exhibit, figure, table
from panelist.report.exhibits.style import Axes
from panelist.report.exhibits.table import UNADJUSTED, Column, Table, of_each
from panelist.report.text import wording
from panelist.report.text.wording import decimal, measurement, whole
from panelist.report.view import View
from panelist.validation.intervals import Interval
from panelist.validation.questions.associations.ratios import Ratio

MOST_TERMS = 20
TOO_LARGE = (
    "The same samples chose these markers, so the ratios lie too far from 1, the intervals are too "
    "narrow and the p-values test nothing."
)


def ratio_exhibits(key: str, title: str, models: str) -> list[Exhibit]:
    """`key` names them and their field in a pipeline's details."""
    return [
        figure(key, partial(_chart, key=key)),
        table(key, partial(ratios_table, key=key, title=title, models=models)),
    ]


def _chart(view: View, key: str) -> Chart | None:
    found = {term: each.univariable for term, each in getattr(view.own, key).items()}
    if not (found := dict([entry for entry in found.items() if entry[1]][:MOST_TERMS])):
        return None
    name = view.words.marker_ratio.capitalize()
    ratios = [Interval(each.ratio, each.low, each.high) for each in found.values()]

    def draw(ax: Axes) -> None:
        label = f"{name}, unadjusted for selection"
        style.rows(ax, list(map(view.known_as, found)), label)
        style.intervals(ax, ratios, 1, style.OPTIMISTIC, markerfacecolor="white")
        ax.set_xscale("log", base=2)
        ax.set_xlim(
            min(0.45, 0.9 * min(of_each(ratios, "low"))),
            max(2.2, 1.1 * max(of_each(ratios, "high"))),
        )
        ax.xaxis.set_major_formatter("{x:g}")

    guide = f"Of each term alone, for one SD or for a level against the others. {TOO_LARGE}"
    return Chart(f"{name}s", guide, draw, LINE * (len(found) + 1), legend_lines=0)


def ratios_table(view: View, key: str, title: str, models: str) -> Table | None:
    if not (found := getattr(view.own, key)):
        return None

    def columns(key: str, heading: str, ratios: list[Ratio | None]) -> list[Column]:
        figures = [Interval(each.ratio, each.low, each.high) if each else None for each in ratios]
        p_values = [each.p if each else None for each in ratios]
        samples = [each.samples if each else None for each in ratios]
        return [
            Column(f"unadjusted_{key}", heading, figures, _ratio, UNADJUSTED),
            Column(f"unadjusted_{key}_p", "p-value", p_values, wording.p_value, UNADJUSTED),
            Column(f"{key}_samples", "Samples", samples, whole, UNADJUSTED),
        ]

    alone, together = of_each(found.values(), "univariable"), of_each(found.values(), "panel")
    rises = [each.per if each else None for each in alone]
    return Table(
        f"{title} of the terms of {view.name}",
        f"From {models}, with 95% intervals. A ratio is for a rise of one SD, or for the step "
        "between two values. A level is set alone against all the other levels, and beside the "
        f"other terms against the commonest. Each model takes the samples without a gap in its "
        f"terms. {TOO_LARGE}",
        [
            Column("term", "Term", list(found)),
            Column("per", "For a rise of", rises, measurement),
            *columns("alone", "Alone" + ", without covariates" * bool(view.data.covariates), alone),
            *columns("together", "Beside the others", together),
        ],
    )


def _ratio(figure: Interval) -> str:
    show = decimal if figure.low >= 0.1 and figure.high < 100 else measurement
    return f"{show(figure.estimate)} ({show(figure.low)} to {show(figure.high)})"
