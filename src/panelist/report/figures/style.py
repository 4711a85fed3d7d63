"""Colours that colour-blind readers can tell apart, and users' text made safe to draw."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any
from unicodedata import east_asian_width

from panelist.text import printable

if TYPE_CHECKING:
    from matplotlib.axes import Axes

INK, MUTED, FAINT, RULE = "#1d2730", "#5b6770", "#aab3ba", "#e4e8eb"
HELD_OUT, OPTIMISTIC = "#14607a", "#b26a00"
# From the palette of Okabe and Ito. A shape or a label always says the same as the colour.
CLASS_COLOURS, CLASS_MARKERS = ("#0072b2", "#d55e00"), ("o", "^")
RIVAL_COLOURS, RIVAL_MARKERS = ("#e69f00", "#cc79a7", "#009e73", "#56b4e9"), "s^Dv"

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


def width(text: str) -> float:
    """Roughly, in small Latin letters."""
    return sum(
        1.7 if letter in "MWmw@%…" or east_asian_width(letter) in "WF" else 1 + letter.isupper() / 5
        for letter in text
    )


def label(text: str, most: int = 36) -> str:
    """Users' text on one line, shortened in the middle, and never read as mathematics."""
    text = printable(text).replace("\n", " ")
    if width(text) > most:
        half = int((most - 1) * len(text) / width(text) / 2)
        text = f"{text[:half]}…{text[len(text) - half :]}"
    return text.replace("$", r"\$")


def frame(ax: "Axes", x: str, y: str = "") -> None:
    ax.spines[["top", "right"]].set_visible(False)
    ax.set(xlabel=x, ylabel=y, axisbelow=True)


def rows(ax: "Axes", names: Sequence[str], x: str) -> None:
    """A labelled row for each name, from the top down."""
    frame(ax, x)
    ax.spines["left"].set_visible(False)
    ax.tick_params(axis="y", left=False)
    ax.set_yticks(range(len(names)), [label(name) for name in names])
    ax.set_ylim(len(names) - 0.4, -0.6)


def legend(ax: "Axes", entries: Sequence[tuple[Any, str]], columns: int = 4) -> None:
    """Above the axis, where it hides nothing."""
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


def reference(ax: "Axes", x: Sequence[float], y: Sequence[float]) -> Any:
    """A dashed line for chance or for the ideal."""
    return ax.plot(x, y, color=FAINT, linewidth=1, linestyle=(0, (4, 3)), zorder=1)[0]


def dots(ax: "Axes", x: Any, y: Any, colour: str, marker: str = "o", **look: Any) -> Any:
    """One artist for all points."""
    return ax.plot(x, y, linestyle="", marker=marker, color=colour, **look)[0]
