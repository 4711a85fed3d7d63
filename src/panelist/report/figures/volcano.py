"""Every marker's effect against its p."""

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from panelist.arrays import Floats, Ints
from panelist.report.figures import style
from panelist.report.figures.chart import LETTER, Chart
from panelist.report.view import View

if TYPE_CHECKING:
    from matplotlib.axes import Axes

CELLS = 160, 64  # each holds one dot at most, so the page is small whatever the number of markers
MOST_NAMED = 6
COMMON_SCALE = 0.9  # the share of markers that must have one scale for it to be the axis
ALIKE_IN_UNITS = 20  # the widest interval of plain differences, over the median one


def volcano(study: View) -> Chart | None:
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

    def draw(ax: "Axes") -> None:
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
    if study.kind == "survival":
        return np.log2(tested["effect"].dropna()), "log2 hazard ratio", 0.0
    scale = tested["scale"].mode()[0]
    common = tested[tested["scale"] == scale]
    widths = common["effect_high"] - common["effect_low"]
    is_alike = scale.startswith("log2") or widths.max() <= ALIKE_IN_UNITS * widths.median()
    if is_alike and len(common) >= COMMON_SCALE * len(tested):
        return common["effect"], scale if scale.startswith("log2") else scale.capitalize(), 0.0
    own = "concordance" if study.kind == "continuous" else "AUC"
    return tested["auc"].dropna(), f"The marker's own {own}, since the units differ", 0.5


def _apart(across: Floats, up: Floats) -> Ints:
    """The first point in each cell of the unit square."""
    cells = (across * CELLS[0]).astype(int) * (CELLS[1] + 1) + (up * CELLS[1]).astype(int)
    return np.unique(cells, return_index=True)[1]


def _name(ax: "Axes", names: list[str], across: Floats, up: Floats) -> None:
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
