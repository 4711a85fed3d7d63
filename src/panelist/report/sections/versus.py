"""The panel against existing tests (--versus)."""

from collections.abc import Iterator
from typing import Any

from panelist.report.exhibits import style
from panelist.report.exhibits.chart import LINE, Chart
from panelist.report.exhibits.exhibit import figure, of_source, table
from panelist.report.exhibits.plots import SHARES, Row, forest
from panelist.report.exhibits.style import Axes
from panelist.report.exhibits.table import Column, Table, of_each
from panelist.report.sections.base import Part, Section, side_by_side
from panelist.report.text import wording
from panelist.report.text.wording import listed, whole
from panelist.report.text.words import Words
from panelist.report.view import NewSamples, Source, View
from panelist.validation.questions.versus import RocBand, Versus

TEST_COLOURS = style.CLASS_COLOURS[1:5]
TEST_DASHES = (0, (4, 1.5)), (0, (1, 1)), (0, (5, 1, 1, 1)), (0, (8, 2))


class ExistingTests(Section[Any]):
    anchor, heading, in_menu = "versus", "Against an existing test", "Existing test"

    def parts(self, subject: View | NewSamples) -> Iterator[Part]:
        yield from self.in_terminal(subject)
        charts = figure("versus_roc", of_source(_curves)), figure("versus", of_source(_chart))
        has_curves = any(each.test_roc for each in subject.source.tests)
        yield from [side_by_side(*charts)] if has_curves else charts
        yield table("versus", of_source(_table))

    def in_terminal(self, subject: View | NewSamples) -> list[str]:
        return [_against(each, subject.words) for each in subject.source.tests]

    def in_methods(self, study: View) -> Iterator[str]:
        tests = listed([each.column for each in study.summary.comparisons])
        covariates = " and the covariates" if study.data.covariates else ""
        yield (
            f"The panel was compared with {tests} by the paired difference in "
            f"{study.words.held_out_metric}, among the samples that had the test and with the same "
            f"correction for the choice. The direction or model of the test{covariates} was learnt "
            "from training samples."
        )
        yield from self.in_terminal(study)


def _against(test: Versus, words: Words) -> str:
    if not (test.gain and test.panel and test.test):
        return f"The samples that have {test.column} allow no comparison: {test.obstacle}."
    gain, rival = test.gain, test.column + " with the covariates" * test.with_covariates
    reading = (
        "beats" if gain.low > 0 else "is worse than" if gain.high < 0 else "is not shown to beat"
    )
    sentences = [
        f"The panel {reading} {rival}: {words.metric} {wording.decimal(test.panel.estimate)} "
        f"against {wording.decimal(test.test.estimate)}, a gain of {wording.gain(gain)}"
        + (f", in the {test.samples:,} samples that have it." if test.left_out else ".")
    ]
    if point := test.point:
        sentences.append(
            f"That test has only two values, so its AUC understates it. At its specificity of "
            f"{wording.interval(point.specificity)}, its sensitivity is "
            f"{wording.interval(point.sensitivity)} and the panel's "
            f"{wording.interval(point.panel_sensitivity)}."
        )
    if test.fitted_here:
        sentences.append(
            "The study did not include that test, so it was fitted to these samples, which "
            "favours it."
        )
    return " ".join(sentences)


def _chart(source: Source) -> Chart | None:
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
        lambda ax: forest(ax, rows, source.words, 16 if has_curves else 40),
        LINE * (len(rows) + 2),
        wide=not has_curves,
        legend_lines=0,
    )


def _curves(source: Source) -> Chart | None:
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

    def draw(ax: Axes) -> None:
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


def _table(source: Source) -> Table | None:
    if not (tests := source.tests):
        return None
    words = source.words
    return Table(
        f"The panel against existing tests, {source.where}",
        f"The gain is the panel's {words.metric} less the test's, in the same samples. The panel "
        "is clearly better only where the whole interval is above 0."
        + " Both models hold the covariates."
        * tests[0].with_covariates,
        [
            Column("test", "Test", [each.column for each in tests]),
            Column("samples", "Samples", [each.samples for each in tests], whole),
            Column(f"panel_{words.key}", "The panel", of_each(tests, "panel"), words.interval),
            Column(f"test_{words.key}", "The test", of_each(tests, "test"), words.interval),
            Column("gain", "Gain (95% interval)", of_each(tests, "gain"), wording.gain),
            Column("obstacle", "Why there is none", of_each(tests, "obstacle")),
        ],
    )
