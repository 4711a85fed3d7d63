"""The pipelines beside each other."""

from panelist.report.exhibits import style
from panelist.report.exhibits.chart import LINE, Chart
from panelist.report.exhibits.exhibit import Exhibit, figure, table
from panelist.report.exhibits.style import Axes
from panelist.report.exhibits.table import (
    Column,
    Table,
    held_out_column,
    of_each,
    pipeline_column,
    size_column,
)
from panelist.report.sections.base import Part, Section
from panelist.report.sections.comparison import grid
from panelist.report.text.wording import decimal, whole
from panelist.report.view import View


class Comparison(Section[View]):
    anchor, heading = "comparison", "Comparison"

    def parts(self, study: View) -> list[Part]:
        return [
            table("pipelines", pipelines_table),
            figure("pipelines", _pipelines_chart, on_page=False),
            figure("size", _size),
            table("grid", grid.flat, grid.blocks, on_page=False),
            Exhibit("grid", "grid", grid.laid_out, grid.blocks),
        ]


def pipelines_table(study: View) -> Table:
    entries = [view.entry for view in study.ranked]
    failed = [each.failed_resamples or None for each in entries]
    return Table(
        "All pipelines",
        _about_pipelines(study),
        [
            pipeline_column(entries),
            size_column(entries),
            held_out_column(study.words, [view.performance for view in study.ranked]),
            *_compared(study.ranked),
            Column("stability", "Stability", [each.stability for each in entries], decimal),
            Column("dropped_after", "Dropped after resample", of_each(entries, "resamples"), whole),
            Column("failed", "Failed", failed, whole),
        ],
        marked=[0],
    )


def _compared(views: list[View]) -> list[Column]:
    by_measure = zip(*(view.words.compared(view.held_out) for view in views), strict=True)
    return [
        Column(row[0].key, row[0].name, [each.value for each in row], row[0].show)
        for row in by_measure
    ]


def _about_pipelines(study: View) -> str:
    words = study.words
    guide = (
        f"A pipeline is a way to choose markers plus a {words.model}"
        + (", on the block named after any @" if study.summary.blocks else "")
        + ". Stability is 1 if every resample chose the same panel, and near 0 if at random."
    )
    if not (rivals := study.ranked[1:]):
        return guide
    guide += (
        f" Where intervals overlap widely, the order may be luck. Each {words.metric} allows for "
        "the choice of its size, but only the verdict's allows for picking the best row."
    )
    if any(view.entry.resamples for view in rivals):
        guide += (
            " A rival that could not catch up with the favourite was dropped before the last of "
            f"the {study.summary.resamples} resamples."
        )
    if any(view.entry.is_light for view in rivals):
        guide += " Rivals that never came close ran in a lighter form, which may cost them 0.01."
    if study.is_calibrated_once:
        guide += f" Below the first row, the {words.calibrated} come from the first repeat."
    if rivals[0].performance.estimate > study.performance.estimate:
        guide += " The chosen pipeline comes first although another scores higher here: " + (
            "it was the favourite beforehand, and yields only to a clear lead."
            if study.settings.get("favourite") == study.name
            else "the choice compares figures before the allowance for size, as Methods describes."
        )
    return guide


def _pipelines_chart(study: View) -> Chart:
    views, metric, chance = study.ranked, study.words.metric, study.words.chance
    figures = [view.performance for view in views]

    def draw(ax: Axes) -> None:
        axis = f"{study.words.standing} {metric} with its 95% interval"
        style.rows(ax, [view.name for view in views], axis)
        style.intervals(ax, figures, chance, style.HELD_OUT, clip_on=False)
        ax.set_xlim(min(chance - 0.05, *(each.low - 0.02 for each in figures)), 1)

    guide = (
        f"Further right is better, and a line that crosses {chance:g} may be no better than chance."
    )
    return Chart("All pipelines", guide, draw, LINE * (len(views) + 1), legend_lines=0)


def _spaced(sizes: list[int], most: int) -> list[int]:
    """Those whose labels do not touch, on an axis with room for `most`."""
    kept = sizes[:1]
    for each in sizes:
        if each - kept[-1] >= (sizes[-1] - sizes[0]) / most:
            kept.append(each)
    return kept


def _size(view: View) -> Chart | None:
    curve = view.entry.size_curve
    if len(curve) < 2 or not (chosen_size := view.entry.chosen_size):
        return None
    others = [each for each in view.leaders if each.name != view.name]
    rivals = [each for each in others if len(each.entry.size_curve) > 1]
    sizes, figures = of_each(curve, "size"), of_each(curve, "performance")
    chosen = sizes.index(chosen_size)
    looks = list(zip(rivals, style.RIVAL_COLOURS, style.RIVAL_MARKERS, strict=False))
    room = min(32, 90 // (len(looks) + 1))  # letters for each name in the legend

    def draw(ax: Axes) -> None:
        style.frame(
            ax, "Most markers allowed in the panel", f"{view.words.standing} {view.words.metric}"
        )
        lows, highs = of_each(figures, "low"), of_each(figures, "high")
        ax.fill_between(sizes, lows, highs, color=style.HELD_OUT, alpha=0.1, linewidth=0)
        style.reference(ax, [sizes[0], sizes[-1]], [view.words.chance] * 2)
        (own,) = ax.plot(
            sizes,
            of_each(figures, "estimate"),
            "o-",
            color=style.HELD_OUT,
            linewidth=2,
            ms=4,
            zorder=3,
        )
        shown = [(own, style.label(view.name, room + 4))]
        for rival, colour, marker in looks:
            points = rival.entry.size_curve
            x, y = [each.size for each in points], [each.performance.estimate for each in points]
            (line,) = ax.plot(x, y, color=colour, marker=marker, linewidth=1, markersize=4)
            shown.append((line, style.label(rival.name, room)))
        style.dots(
            ax, sizes[chosen], figures[chosen].estimate, style.INK, markersize=12, fillstyle="none"
        )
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
