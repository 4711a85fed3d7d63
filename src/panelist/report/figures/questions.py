"""Figures of existing tests, subgroups, the learning curve and prices."""

from itertools import groupby
from typing import TYPE_CHECKING, Any, NamedTuple

from panelist.report.figures import style
from panelist.report.figures.chart import LINE, Chart
from panelist.report.figures.curves import SHARES
from panelist.report.source import Comparisons
from panelist.report.view import View
from panelist.report.words.base import Words
from panelist.validation.intervals import Interval
from panelist.validation.questions.sample_size import CurvePoint
from panelist.validation.questions.versus import RocBand

if TYPE_CHECKING:
    from matplotlib.axes import Axes

TEST_COLOURS = style.CLASS_COLOURS[1:5]
TEST_DASHES = (0, (4, 1.5)), (0, (1, 1)), (0, (5, 1, 1, 1)), (0, (8, 2))


class Row(NamedTuple):
    name: str
    figure: Interval | None
    colour: str = style.HELD_OUT


def _forest(ax: "Axes", rows: list[Row], words: Words, most: int = 40) -> None:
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


def versus(source: Comparisons) -> Chart | None:
    if not (tests := [each for each in source.tests if each.gain]):
        return None
    rows = []
    for number, each in enumerate(tests):
        colour = TEST_COLOURS[number % len(TEST_COLOURS)]
        rows += [Row("The panel", each.panel), Row(each.column, each.test, colour)]
    has_curves = bool(tests[0].test_roc)
    return Chart(
        f"The panel and the test {source.where}",
        "Both are judged on the same samples, so the interval of the gain decides, and not "
        "whether these two overlap.",
        lambda ax: _forest(ax, rows, source.words, 16 if has_curves else 40),
        LINE * (len(rows) + 2),
        wide=not has_curves,
        legend_lines=0,
    )


def versus_roc(source: Comparisons) -> Chart | None:
    tests = [each for each in source.tests if each.test_roc]
    if not tests:
        return None
    names = style.labels([each.column for each in tests], 20)
    curves: list[tuple[RocBand | None, str, str, Any]] = []
    shares_samples = len(tests) == 1 or not any(each.left_out for each in tests)
    if shares_samples:
        curves.append((tests[0].panel_roc, "The panel", style.HELD_OUT, "-"))
    for number, (each, name) in enumerate(zip(tests, names, strict=True)):
        colour, dashes = (looks[number % len(looks)] for looks in (TEST_COLOURS, TEST_DASHES))
        if not shares_samples:
            curves.append((each.panel_roc, "The panel", str(colour), "-"))
        curves.append((each.test_roc, name, str(colour), dashes))

    def draw(ax: "Axes") -> None:
        style.frame(ax, "1 − specificity", "Sensitivity")
        style.reference(ax, [0, 1], [0, 1])
        shown = []
        for curve, name, colour, dashes in curves:
            assert curve
            x = [0, *curve.false_positive_rate]
            if len(tests) == 1:
                ax.fill_between(x, [0, *curve.low], [0, *curve.high], fc=colour, alpha=0.13)
            (line,) = ax.plot(x, [0, *curve.sensitivity], c=colour, ls=dashes, lw=2, clip_on=False)
            shown.append((line, name))
        ax.set(xlim=(0, 1), ylim=(0, 1), xticks=SHARES, yticks=SHARES)
        style.legend(ax, shown, columns=2)

    guide = "The higher curve finds more cases at that specificity."
    guide += " One colour is one set of samples: those that have that test." * (not shares_samples)
    guide += " The shading is the 95% interval." * (len(tests) == 1)
    lines = (len(curves) + 1) // 2
    return Chart(f"Both ROC curves {source.where}", guide, draw, 2.6, False, lines)


def subgroups(source: Comparisons) -> Chart | None:
    if not any(each.performance for each in source.subgroups):
        return None
    rows = [Row("All samples", source.overall, style.INK)]
    rows += [Row(f"{each.column}: {each.level}", each.performance) for each in source.subgroups]

    def draw(ax: "Axes") -> None:
        _forest(ax, rows, source.words)
        ax.axvline(source.overall.estimate, color=style.RULE, linewidth=1.5, zorder=0)

    guide = (
        "A level differs clearly only where its interval misses the solid line, the figure for all "
        "samples; among many levels, one will by chance."
    )
    height = LINE * (len(rows) + 1)
    return Chart(f"Performance by subgroup, {source.where}", guide, draw, height, legend_lines=0)


def _curve(ax: "Axes", points: list[CurvePoint], colour: str, **look: Any) -> Any:
    sizes, figures = [each.samples for each in points], [each.performance for each in points]
    lows, highs = [each.low for each in figures], [each.high for each in figures]
    ax.fill_between(sizes, lows, highs, color=colour, alpha=0.12, linewidth=0)
    return ax.plot(sizes, [each.estimate for each in figures], "o", color=colour, ms=4, **look)[0]


def learning_curve(study: View) -> Chart | None:
    if not (learning := study.summary.learning) or len(learning.curve) < 2 or not study.is_best:
        return None
    curve, projection, words = learning.curve, learning.projection, study.words

    def draw(ax: "Axes") -> None:
        style.frame(ax, "Training samples", words.heading)
        right = 1.04 * (projection or curve)[-1].samples
        style.reference(ax, [0, right], [words.chance] * 2)
        shown = [(_curve(ax, curve, style.HELD_OUT, ls="-", lw=2, zorder=3), "Held out")]
        if projection:
            line = _curve(ax, [curve[-1], *projection], style.MUTED, ls=":", mfc="white")
            shown.append((line, "Projected"))
        bottom, top = ax.get_ylim()
        ax.set(xlim=(0, right), ylim=(max(bottom, -1), min(top, 1.01)))
        ax.locator_params(nbins=6, steps=[1, 2, 5, 10])
        style.legend(ax, shown)

    guide = (
        "If the curve still rises at its last filled dot, the verdict, more samples should help. "
        "The shading is the 95% interval" + "; the projection is a rough guide" * bool(projection)
    )
    return Chart("Learning curve", f"{guide}.", draw, 2.4, wide=False)


def price(study: View) -> Chart | None:
    if not (panels := study.summary.prices):
        return None
    by_pipeline = groupby(panels, lambda each: each.pipeline)
    lines = [sorted(own, key=lambda each: each.price) for _, own in by_pipeline]
    colours, shapes = (style.HELD_OUT, *style.RIVAL_COLOURS), "o" + style.RIVAL_MARKERS
    budget, words, room = study.settings.get("budget"), study.words, min(32, 75 // len(lines[:5]))

    def draw(ax: "Axes") -> None:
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


# For a study and for a new cohort alike.
COMPARED = {"versus_roc": versus_roc, "versus": versus, "subgroups": subgroups}
