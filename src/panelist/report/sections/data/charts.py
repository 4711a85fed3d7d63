"""The look at the samples: totals and gaps by class, and principal components."""

from collections.abc import Callable

import numpy as np

from panelist.report.exhibits import style
from panelist.report.exhibits.chart import Chart
from panelist.report.exhibits.style import Axes
from panelist.report.view import View
from panelist.study.results.schema.overview import Components, Overview


def totals(view: View) -> Chart | None:
    if not (overview := view.details.overview) or not overview.totals:
        return None
    what = "depth" if overview.assay == "counts" else "loading"
    ticks = "{x:,.0f}" if 100 < max(overview.totals) < 1e6 else "{x:.3g}"
    return Chart(
        f"Each sample's total, by {view.words.by_band}",
        f"The sum of its values as read, which shows its {what}; a bar marks the median. A "
        f"difference here is usually technical.{_choice(view, overview)}",
        _strips(overview.totals, overview.bands, view.classes, "Total", ticks),
        height=0.5 * len(view.classes) + 0.3,
        wide=False,
        legend_lines=0,
    )


def gaps(view: View) -> Chart | None:
    if not (overview := view.details.overview) or not overview.gaps:
        return None
    has_assay = any(each.kind != "plain" for each in view.data.assays)
    what = "without a value" + " or at zero" * has_assay
    percents = [100 * each for each in overview.gaps]
    return Chart(
        f"Each sample's gaps, by {view.words.by_band}",
        f"The share of its features {what}; a bar marks the median. A difference here may come "
        f"from how the samples were handled.{_choice(view, overview)}",
        _strips(percents, overview.bands, view.classes, f"Features {what}", "{x:g}%"),
        height=0.5 * len(view.classes) + 0.3,
        wide=False,
        legend_lines=0,
    )


def components(view: View) -> Chart | None:
    if not (overview := view.details.overview) or not (found := overview.components):
        return None
    return _scatter(
        f"Principal components, by {view.words.by_band}",
        f"The two directions in which the samples differ most, from the z-scores of "
        f"{found.features:,} features after any normalisation. The outcome accounts for "
        f"{found.by_band:.0%} of the spread shown; a panel can work where it accounts for none."
        f"{_choice(view, overview)}",
        found,
        overview.bands,
        view.classes,
    )


def batches(view: View) -> Chart | None:
    found = view.details.overview.components if view.details.overview else None
    if not found or not (batch := found.batch):
        return None
    return _scatter(
        f"Principal components, by {batch.name}",
        f"The same samples. This column accounts for {found.by_batch:.0%} of the spread shown"
        + ", after the cohorts were put on one scale" * bool(view.data.cohorts)
        + ". Batches that lie apart can mislead a panel where they also differ in outcome.",
        found,
        batch.codes,
        batch.levels,
        first_look=len(view.classes),
    )


def _choice(view: View, overview: Overview) -> str:
    shown = len(overview.bands)
    return f" {shown:,} samples are shown, drawn at random." * (shown < view.data.samples)


def _strips(
    values: list[float], bands: list[int], names: list[str], axis: str, ticks: str
) -> Callable[[Axes], None]:
    def draw(ax: Axes) -> None:
        style.rows(ax, names, axis, most=18)
        for code in range(len(names)):
            if len(own := np.array(values)[np.equal(bands, code)]):
                heights = code + np.random.default_rng(0).uniform(-0.25, 0.25, len(own))
                style.dots(ax, own, heights, *style.class_look(code), markersize=3, alpha=0.5)
                ax.vlines(np.median(own), code - 0.36, code + 0.36, color=style.INK, zorder=3)
        ax.locator_params(axis="x", nbins=4)
        ax.xaxis.set_major_formatter(ticks)

    return draw


def _scatter(
    title: str,
    guide: str,
    found: Components,
    codes: list[int],
    names: list[str],
    first_look: int = 0,
) -> Chart:
    labels = dict(enumerate(style.labels(names, 18))) | {-1: "not known"}
    present = [code for code in labels if code in codes]

    def draw(ax: Axes) -> None:
        first, second = found.shares
        style.frame(ax, f"First component ({first:.0%})", f"Second component ({second:.0%})")
        entries = []
        for code in present:
            look = style.class_look(first_look + code) if code >= 0 else (style.FAINT, ".")
            x, y = np.array([found.first, found.second])[:, np.equal(codes, code)]
            entries.append((style.dots(ax, x, y, *look, markersize=4, alpha=0.65), labels[code]))
        style.legend(ax, entries, columns=2)

    return Chart(title, guide, draw, wide=False, legend_lines=(len(present) + 1) // 2)
