"""A figure that is ready to be drawn: into the page, into a file, or on a user's axis.

Matplotlib is imported on first use, since loading a study or scoring samples may need none.
"""

import io
import re
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from markupsafe import Markup

from panelist.report.exhibits import style
from panelist.report.exhibits.style import Axes
from panelist.report.text import names

FULL_WIDTH, HALF_WIDTH = 9.0, 4.3  # inches
LINE = 0.25  # of a legend or of a labelled row
LETTER = 0.08  # a generous mean width
MOST_VECTORS = 1000  # points of one line, cloud or band; more are drawn as pixels


@dataclass(frozen=True)
class Chart:
    title: str
    guide: str  # how to read it, in one sentence
    draw: Callable[[Axes], None]
    height: float = 3.0  # of the axis, in inches
    wide: bool = True
    legend_lines: int = 1
    has_x_axis: bool = True
    narrows: bool = True  # a wide chart can be drawn again for a phone

    def plot(self, ax: Axes | None) -> Axes:
        if ax is None:
            from matplotlib import pyplot

            ax = pyplot.figure(figsize=self._size, layout="constrained").add_subplot()
        self.draw(ax)
        return ax

    def file(self, figure_format: str) -> bytes:
        from matplotlib import rcParams

        # Only the user knows a font for the script of their names.
        fonts = dict(rcParams.find_all(r"^font\.(family|sans-serif|serif)$"))
        undated = {"svg": {"Date": None}, "pdf": {"CreationDate": None}, "png": {}}[figure_format]
        return self._saved(figure_format, fonts, metadata=undated, dpi=300, bbox_inches="tight")

    def inline(self, narrow: bool = False) -> Markup:
        """An <svg> element. Matplotlib escapes the text in it."""
        nothing = dict.fromkeys(["Creator", "Date", "Format", "Type"])
        svg = self._saved("svg", {}, narrow, metadata=nothing, dpi=150).decode()
        # Every figure would repeat the same group ids and a style for the whole page.
        svg = re.sub(r'(?<=<g) id="[^"]*"|<style.*?</style>', "", svg[svg.index("<svg") :])
        return Markup(re.sub(r"\n\s*", " ", svg))

    @property
    def _margins(self) -> tuple[float, float]:
        """Below and above the axis, in inches."""
        return 0.55 if self.has_x_axis else 0.1, 0.12 + LINE * self.legend_lines

    @property
    def _size(self) -> tuple[float, float]:
        return FULL_WIDTH if self.wide else HALF_WIDTH, self.height + sum(self._margins)

    def _saved(
        self, figure_format: str, fonts: dict[Any, Any], narrow: bool = False, **options: Any
    ) -> bytes:
        import matplotlib.style
        from matplotlib.figure import Figure

        # Two drawings must share no id, since a hidden one lends nothing to the other.
        salt = self.title.encode().hex() + "narrow" * narrow
        settings = style.SETTINGS | fonts | {"svg.hashsalt": salt}
        with matplotlib.style.context(["default", settings]), warnings.catch_warnings():
            # SVG keeps text as text, so the reader's fonts draw what Matplotlib's lack.
            warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not")
            figure = Figure(figsize=(style.NARROW_WIDTH, self._size[1]) if narrow else self._size)
            ax = figure.add_axes((0, 0, 1, 1))
            self.draw(ax)
            _crowds_as_pixels(ax)
            margins = _margins_on_a_phone(ax, self._margins) if narrow else self._margins
            figure.set_figheight(self.height + sum(margins))
            self._place(ax, figure.get_figwidth(), figure.get_figheight(), margins[0])
            if narrow:
                _from_the_edge(ax)
            figure.savefig(written := io.BytesIO(), format=figure_format, **options)
        return written.getvalue()

    def _place(self, ax: Axes, width: float, height: float, bottom: float) -> None:
        """Margins by rule of thumb: a layout engine would draw everything twice."""
        left = 0.68 if ax.axison else 0.1
        if ax.axison and not ax.get_ylabel():
            widths = (names.width(each.get_text()) for each in ax.get_yticklabels())
            left = 0.2 + LETTER * max(widths, default=0)
        ax.set_position(
            (left / width, bottom / height, 1 - (left + 0.2) / width, self.height / height)
        )
        # Fixed places spare Matplotlib from measuring every tick label to find them.
        ax.xaxis.set_label_coords(0.5, -0.32 / self.height)
        ax.yaxis.set_label_coords(-0.48 / (width - left - 0.2), 0.5)
        ax.set_title("", y=1)


def _crowds_as_pixels(ax: Axes) -> None:
    """A figure's size then does not grow with the number of samples."""
    for line in ax.lines:
        line.set_rasterized(len(line.get_path()) > MOST_VECTORS)
    for band in ax.collections:
        band.set_rasterized(sum(map(len, band.get_paths())) > MOST_VECTORS)


def _margins_on_a_phone(ax: Axes, margins: tuple[float, float]) -> tuple[float, float]:
    """With room for a label that wraps and a legend that stacks."""
    legend = ax.get_legend()
    above = legend.get_window_extent().height / ax.figure.dpi + 0.15 if legend else margins[1]
    return margins[0] + 0.17 * ax.get_xlabel().count("\n"), above


def _from_the_edge(ax: Axes) -> None:
    """Give the legend and the label below the whole width, not only that of the axis."""
    box = ax.get_position()
    if legend := ax.get_legend():
        legend.set_bbox_to_anchor((-box.x0 / box.width, 1.01))
    if "\n" in ax.get_xlabel():
        ax.xaxis.label.set_x((0.55 - box.x0) / box.width)
