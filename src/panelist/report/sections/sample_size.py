"""What more samples would bring, and how many a validation needs."""

from collections.abc import Iterator
from typing import Any

from panelist.report.exhibits import style
from panelist.report.exhibits.chart import Chart
from panelist.report.exhibits.exhibit import figure, table
from panelist.report.exhibits.style import Axes
from panelist.report.exhibits.table import Column, Table, of_each, performance_column
from panelist.report.sections.base import Part, Section, side_by_side
from panelist.report.text import wording
from panelist.report.text.finding import what_would_decide
from panelist.report.text.wording import decimal, listed, whole
from panelist.report.view import View
from panelist.validation.questions.sample_size import CurvePoint, Learning

USUAL_WIDTH = 0.1


class SampleSize(Section[View]):
    anchor, heading = "sample-size", "Sample size"
    shows_attempts = False

    def applies(self, study: View) -> bool:
        return bool(_sentences(study))

    def parts(self, study: View) -> Iterator[Part]:
        yield " ".join(_sentences(study))
        yield side_by_side(
            figure("learning_curve", _chart, on_page=study.verdict.signal),
            table("validation_size", _validation_size, on_page=study.verdict.signal),
        )
        yield table("learning_curve", _table, on_page=False)

    def in_terminal(self, study: View) -> list[str]:
        return _sentences(study)

    def in_methods(self, study: View) -> Iterator[str]:
        if learning := _learning(study):
            sizes = listed([each.samples for each in learning.curve[:-1]])
            yield (
                f"A learning curve repeated the chosen pipeline on subsamples of about {sizes} "
                "samples. Its projection takes half of the growth of a power law through the "
                "points."
            )
        yield from _sentences(study)


def _learning(study: View) -> Learning | None:
    """If it has a curve, which only the verdict's pipeline can."""
    learning = study.summary.learning
    return learning if learning and len(learning.curve) > 1 and study.is_best else None


def _sentences(study: View) -> list[str]:
    summary, words = study.summary, study.words
    deciding = list(filter(None, [what_would_decide(study)]))
    if not (learning := summary.learning):
        return deciding
    if not summary.verdict.signal:
        if learning.detectable is None:
            return ["This cohort is too small to show even a perfect panel clearly.", *deciding]
        return [
            f"This cohort could have detected a panel with {words.a_metric} of about "
            f"{wording.decimal(learning.detectable)} or more. A weaker one may exist.",
            *deciding,
        ]
    sentences = []
    if learning.projection:
        last = learning.projection[-1]
        sentences.append(
            f"With {last.samples:,} samples, a cautious projection gives {words.a_metric} of "
            f"{words.interval(last.performance)}."
        )
    return sentences + [
        f"A validation cohort needs about {each.samples:,} samples for a 95% interval "
        f"{each.width:g} wide."
        for each in learning.validation
        if each.width == USUAL_WIDTH
    ]


def _curve(ax: Axes, points: list[CurvePoint], colour: str, **look: Any) -> Any:
    sizes, figures = [each.samples for each in points], [each.performance for each in points]
    lows, highs = [each.low for each in figures], [each.high for each in figures]
    ax.fill_between(sizes, lows, highs, color=colour, alpha=0.12, linewidth=0)
    return ax.plot(sizes, [each.estimate for each in figures], "o", color=colour, ms=4, **look)[0]


def _chart(study: View) -> Chart | None:
    if not (learning := _learning(study)):
        return None
    curve, projection, words = learning.curve, learning.projection, study.words

    def draw(ax: Axes) -> None:
        style.frame(ax, "Training samples", words.heading)
        right = 1.04 * (projection or curve)[-1].samples
        style.reference(ax, [0, right], [words.chance] * 2)
        shown = [(_curve(ax, curve, style.HELD_OUT, ls="-", lw=2, zorder=3), words.held_out)]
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


def _table(study: View) -> Table | None:
    if not (learning := _learning(study)):
        return None
    points = learning.curve + learning.projection
    basis = ["subsamples"] * (len(learning.curve) - 1) + ["the study"]
    return Table(
        "Learning curve",
        "",
        [
            Column("samples", "Training samples", of_each(points, "samples"), whole),
            Column("groups", "Groups", of_each(points, "groups"), whole),
            performance_column(study.words, study.words.heading, of_each(points, "performance")),
            Column("basis", "From", basis + ["projection"] * len(learning.projection)),
        ],
    )


def _validation_size(study: View) -> Table | None:
    if not (learning := study.summary.learning) or not learning.validation or not study.is_best:
        return None
    sizes, limiting = learning.validation, study.words.limiting
    return Table(
        "The size of a validation cohort",
        f"For a 95% interval of {study.words.the_metric} that is so wide from limit to limit, if "
        "the model does as well as here and the mix of outcomes is the same.",
        [
            Column("width", "Width", of_each(sizes, "width"), decimal),
            Column("samples", "Samples", of_each(sizes, "samples"), whole),
            Column(
                "groups", "Groups", of_each(sizes, "groups"), whole, on_page=bool(study.data.group)
            ),
            *([Column(*limiting, of_each(sizes, "limiting"), whole)] if limiting else []),
        ],
    )
