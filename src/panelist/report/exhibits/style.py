"""Colours that colour-blind readers can tell apart, and users' text made safe to draw."""

import textwrap
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from panelist.report.text.names import shortened, told_apart, width
from panelist.text import printable
from panelist.validation.intervals import Interval

if TYPE_CHECKING:
    from matplotlib.axes import Axes
else:
    Axes = Any  # Matplotlib is slow to import, and many commands draw nothing

INK, MUTED, FAINT, RULE = "#1d2730", "#5b6770", "#aab3ba", "#e4e8eb"
HELD_OUT, OPTIMISTIC = "#14607a", "#b26a00"
# From the palette of Okabe and Ito. A shape or a label always says the same as the colour.
CLASS_COLOURS = "#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#1d2730"
CLASS_MARKERS = "o^sDvPX*"
RIVAL_COLOURS, RIVAL_MARKERS = ("#e69f00", "#cc79a7", "#009e73", "#56b4e9"), "s^Dv"
NARROW_WIDTH = 3.6  # inches
SETTINGS = {
    "font.size": 9.5,
    "text.color": INK,
    "axes.labelcolor": MUTED,
    "axes.edgecolor": FAINT,
    "xtick.color": FAINT,
    "ytick.color": FAINT,
    "xtick.labelcolor": MUTED,
    "ytick.labelcolor": INK,
    "svg.fonttype": "none",
    "pdf.fonttype": 42,
}


def class_look(code: int) -> tuple[str, str]:
    """A colour and a shape."""
    return CLASS_COLOURS[code % len(CLASS_COLOURS)], CLASS_MARKERS[code % len(CLASS_MARKERS)]


def label(text: str, most: int = 40) -> str:
    """Users' text on one line, shortened in the middle, and never read as mathematics."""
    return shortened(_one_line(text), most).replace("$", r"\$")


def labels(texts: Sequence[str], most: int = 40) -> list[str]:
    """The same for texts that a reader must tell apart."""
    return [each.replace("$", r"\$") for each in told_apart(list(map(_one_line, texts)), most)]


def _one_line(text: str) -> str:
    return printable(text).replace("\n", " ")


def is_narrow(ax: Axes) -> bool:
    """Whether this is the drawing for a phone."""
    return ax.figure.bbox.width / ax.figure.dpi < NARROW_WIDTH + 0.01


def frame(ax: Axes, x: str, y: str = "") -> None:
    ax.spines[["top", "right"]].set_visible(False)
    x = textwrap.fill(x, 36) if is_narrow(ax) else x
    ax.set(xlabel=x, ylabel=y, axisbelow=True)


def rows(ax: Axes, names: Sequence[str], x: str, most: int = 40) -> None:
    """A labelled row for each name, from the top down."""
    frame(ax, x)
    ax.spines["left"].set_visible(False)
    ax.tick_params(axis="y", left=False)
    ax.set_yticks(range(len(names)), labels(names, min(most, 19) if is_narrow(ax) else most))
    ax.set_ylim(len(names) - 0.4, -0.6)


def legend(ax: Axes, entries: Sequence[tuple[Any, str]], columns: int = 4) -> None:
    """Above the axis, where it hides nothing."""
    if is_narrow(ax):
        columns = 2 if max(width(name) for _, name in entries) < 19 else 1
    box = ax.legend(
        [handle for handle, _ in entries],
        ["-"] * len(entries),
        loc="lower left",
        bbox_to_anchor=(0, 1.01),
        ncols=columns,
        frameon=False,
        borderpad=0,
        borderaxespad=0.2,
        handletextpad=0.5,
        columnspacing=1.4,
    )
    # Set afterwards, since a legend may skip a label that starts with an underscore.
    for text, (_, name) in zip(box.get_texts(), entries, strict=True):
        text.set_text(name)


def reference(ax: Axes, x: Sequence[float], y: Sequence[float]) -> Any:
    """A dashed line for chance or for the ideal."""
    return ax.plot(x, y, color=FAINT, linewidth=1, linestyle=(0, (4, 3)), zorder=1)[0]


def intervals(
    ax: Axes, figures: Sequence[Interval], nothing: float, colour: str, **look: Any
) -> None:
    """One in each row, beside a line for no effect."""
    places = range(len(figures))
    reference(ax, [nothing, nothing], [-1, len(figures)])
    lows, highs = [each.low for each in figures], [each.high for each in figures]
    ax.hlines(places, lows, highs, color=colour, linewidth=2)
    dots(ax, [each.estimate for each in figures], places, colour, **look)


def dots(ax: Axes, x: Any, y: Any, colour: str, marker: str = "o", **look: Any) -> Any:
    """One artist for all points."""
    return ax.plot(x, y, linestyle="", marker=marker, color=colour, **look)[0]
