"""Each marker's own association with the outcome."""

from collections.abc import Callable, Iterator

import numpy as np
import pandas as pd
from markupsafe import Markup

from panelist.arrays import Floats, Ints
from panelist.data.wording import counted
from panelist.report.exhibits import style
from panelist.report.exhibits.chart import LETTER, Chart
from panelist.report.exhibits.exhibit import figure, table
from panelist.report.exhibits.style import Axes
from panelist.report.exhibits.table import Column, Table, values_of
from panelist.report.sections.base import Line, Part, Section
from panelist.report.text.wording import decimal, listed, measurement, whole
from panelist.report.view import View
from panelist.validation.questions.associations.discoveries import Discoveries

DESCRIPTIVE = (
    "These associations describe the whole cohort, and never feed the panel. A small q makes a "
    "marker neither a cause nor a member of the panel."
)
FEWEST_ASSOCIATIONS, MOST_ASSOCIATIONS = 10, 50  # on the page
LIMITS = "_low", "_high"
CELLS = 160, 64  # each holds one dot at most, so the page is small whatever the number of markers
MOST_NAMED = 6
COMMON_SCALE = 0.9  # the share of markers that must have one scale for it to be the axis
ALIKE_IN_UNITS = 20  # the widest interval of plain differences, over the median one


class Associations(Section[View]):
    anchor, heading = "associations", "Single markers"
    shows_attempts = False

    def applies(self, study: View) -> bool:
        found = study.summary.associations
        return bool(found and found.tested)

    def parts(self, study: View) -> Iterator[Part]:
        if not (found := study.summary.associations):
            return
        groups = f"the {study.data.groups:,} groups"
        grouped = f"Each of {groups} counts as one subject."
        if found.within_sites and not study.data.cohorts:
            grouped = f"Samples are compared within each of {groups}, taken as sites."
        within = ["Samples are compared within their cohort."] * bool(study.data.cohorts)
        within += [grouped] * bool(study.data.group)
        text = " ".join([_discoveries(found), *within, DESCRIPTIVE])
        yield text + Markup(" The study's <code>associations.csv</code> has every feature.")
        yield figure("volcano", _volcano)
        yield table("associations", _table, on_page=bool(found.found))

    def in_terminal(self, study: View) -> Iterator[Line]:
        if found := study.summary.associations:
            yield f"{_discoveries(found)} That is descriptive; see associations.csv."

    def in_methods(self, study: View) -> Iterator[str]:
        if not (found := study.summary.associations):
            return
        data = study.data
        groups = "the groups as sites" if found.within_sites and not data.cohorts else "the groups"
        allowing = ["the covariates"] * bool(data.covariates) + [groups] * bool(data.group)
        yield (
            "For description only, each feature was tested on all samples by "
            + study.words.marker_test
            + (f", allowing for {listed(allowing)}" if allowing else "")
            + "; q-values control the false discovery rate (Benjamini and Hochberg 1995). These "
            f"tests had no part in choosing the panel. {_discoveries(found)}"
        )


def _discoveries(found: Discoveries) -> str:
    return (
        f"{f'{found.found:,}' if found.found else 'None'} of the "
        f"{counted(found.tested, 'feature')} tested one by one "
        f"{'has' if found.found < 2 else 'have'} q ≤ {found.rate:g}."
    )


def _table(study: View) -> Table | None:
    frame, found = study.associations, study.summary.associations
    if frame is None or not found or not found.tested:
        return None
    values = values_of(frame)
    shown = min(max(found.found, FEWEST_ASSOCIATIONS), MOST_ASSOCIATIONS, found.tested)

    def with_limits(key: str, heading: str, show: Callable[[float], str]) -> list[Column]:
        rows = zip(*(values[key + end][:shown] for end in ("", *LIMITS)), strict=True)
        texts = ["–" if None in row else "{} ({} to {})".format(*map(show, row)) for row in rows]
        if key == "effect" and len(scales) > 1:  # in one cell, so that no screen parts them
            texts = [
                f"{text}, {scale}" for text, scale in zip(texts, values["scale"], strict=False)
            ]
        return [
            Column(key, f"{heading} (95% interval)", values[key], show, texts=texts),
            *(Column(key + end, "", values[key + end], show, on_page=False) for end in LIMITS),
        ]

    scales = set(values["scale"][:shown])
    own, higher = study.words.marker_metric, study.words.where_higher
    return Table(
        "Each marker alone",
        f"These are the first {shown:,} of the {found.found:,} markers with q ≤ {found.rate:g}. "
        * (shown < found.found)
        + (f"Effect: {min(scales)}. " if len(scales) == 1 else "")
        + f"Above 0.5, the marker's own {own} means that it is higher {higher}. "
        + "Effects and p allow for the covariates. " * bool(study.data.covariates)
        + f"Effects follow means and the {own} follows ranks, so a few extreme values can make "
        "them disagree. " + "Of the markers up to a given q, that share is expected to be false.",
        [
            Column("feature", "Marker", values["feature"]),
            Column("level", "Level", values["level"]),
            Column("label", "Class", values["label"]),
            *with_limits("effect", "Effect", measurement),
            Column("scale", "As", values["scale"], on_page=False),
            *with_limits("auc", f"Own {own}", decimal),
            *(Column(key, key, values[key], _small) for key in "pq"),
            Column("samples", "Samples", values["samples"], whole, on_page=False),
        ],
        most_shown=shown,
        abridged_in_print=True,
    )


def _small(value: float) -> str:
    return f"{value:.2g}" if value >= 0.001 else f"{value:.1e}"


def _volcano(study: View) -> Chart | None:
    frame, found = study.associations, study.summary.associations
    if frame is None or not found or not found.tested:
        return None
    effect, axis, nothing = _effects(frame[: found.tested], study)
    frame = frame.loc[effect.index]
    x, y = effect.to_numpy(float), -np.log10(frame["p"].to_numpy(float).clip(1e-300))
    is_found = (frame["q"] <= found.rate).to_numpy()
    members = np.flatnonzero(frame["feature"].isin(study.verdict.panel if study.selects else []))
    named = np.flatnonzero(is_found)[:MOST_NAMED]
    names = style.labels([study.gene(each) or each for each in frame["feature"].iloc[named]], 16)
    reach, top = 1.08 * (np.abs(x - nothing).max(initial=0) or 1), 1.12 * y.max(initial=1)

    def draw(ax: Axes) -> None:
        style.frame(ax, axis, "−log10 p")
        style.reference(ax, [nothing] * 2, [0, top])
        ax.set(xlim=(nothing - reach, nothing + reach), ylim=(0, top))
        across, up, shown = (x - nothing + reach) / (2 * reach), y / top, []
        for rows, colour, name in (
            (np.flatnonzero(~is_found), style.FAINT, f"q > {found.rate:g}"),
            (np.flatnonzero(is_found), style.HELD_OUT, f"q ≤ {found.rate:g}"),
        ):
            if len(rows := rows[_apart(across[rows], up[rows])]):
                shown.append((style.dots(ax, x[rows], y[rows], colour, ms=4, mew=0), name))
        if len(rows := members[_apart(across[members], up[members])]):
            rings = style.dots(ax, x[rows], y[rows], style.INK, ms=7.5, mew=0.8, fillstyle="none")
            shown.append((rings, "In the panel"))
        _name(ax, names, across[named], up[named])
        ax.locator_params(nbins=6)
        if shown:
            style.legend(ax, shown)

    guide = "Each dot is a marker: the higher, the clearer its association with the outcome."
    if left_out := found.tested - len(frame):
        guide += f" Not drawn, since their effects are of another kind: {left_out:,}."
    return Chart("Volcano plot", guide, draw, 2.8)


def _effects(tested: pd.DataFrame, study: View) -> tuple[pd.Series, str, float]:
    """What one axis can hold, its name, and its value for no effect."""
    if ratio := study.words.marker_ratio:
        return np.log2(tested["effect"].dropna()), f"log2 {ratio}", 0.0
    scale = tested["scale"].mode()[0]
    common = tested[tested["scale"] == scale]
    widths = common["effect_high"] - common["effect_low"]
    is_alike = scale.startswith("log2") or widths.max() <= ALIKE_IN_UNITS * widths.median()
    if is_alike and len(common) >= COMMON_SCALE * len(tested):
        return common["effect"], scale if scale.startswith("log2") else scale.capitalize(), 0.0
    own = study.words.marker_metric
    return tested["auc"].dropna(), f"The marker's own {own}, since the units differ", 0.5


def _apart(across: Floats, up: Floats) -> Ints:
    """The first point in each cell of the unit square."""
    cells = (across * CELLS[0]).astype(int) * (CELLS[1] + 1) + (up * CELLS[1]).astype(int)
    return np.unique(cells, return_index=True)[1]


def _name(ax: Axes, names: list[str], across: Floats, up: Floats) -> None:
    """Beside their dots and towards the middle, unless a name is there already."""
    inches = ax.figure.bbox.width / ax.figure.dpi - 0.9
    taken: list[tuple[float, float, float]] = []
    for name, x, y in zip(names, across, up, strict=True):
        width, gap = LETTER * len(name) / inches, 0.09 / inches
        left = x - gap - width if x > 0.5 else x + gap
        if not any(abs(y - at) < 0.055 and a < left + width and left < b for a, b, at in taken):
            taken.append((left - 2 * gap, left + width + 2 * gap, y))
            place, side = (x - gap, "right") if x > 0.5 else (x + gap, "left")
            ax.text(place, y, name, ha=side, va="center", size=9, transform=ax.transAxes)
