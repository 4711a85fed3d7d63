"""A figure that is ready to be drawn: into the page, into a file, or on a user's axis.

Matplotlib is imported on first use, since loading a study or scoring samples may need none.
"""

import io
import re
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from markupsafe import Markup

from panelist.report import names
from panelist.report.figures import style

if TYPE_CHECKING:
    from matplotlib.axes import Axes

FULL_WIDTH, HALF_WIDTH = 9.0, 4.3  # inches
LINE = 0.25  # of a legend or of a labelled row
LETTER = 0.08  # a generous mean width


@dataclass(frozen=True)
class Chart:
    title: str
    guide: str  # how to read it, in one sentence
    draw: Callable[["Axes"], None]
    height: float = 3.0  # of the axis, in inches
    wide: bool = True
    legend_lines: int = 1
    has_x_axis: bool = True

    def plot(self, ax: "Axes | None") -> "Axes":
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

    def inline(self) -> Markup:
        """An <svg> element. Matplotlib escapes the text in it."""
        nothing = dict.fromkeys(["Creator", "Date", "Format", "Type"])
        svg = self._saved("svg", {}, metadata=nothing).decode()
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

    def _saved(self, figure_format: str, fonts: dict[Any, Any], **options: Any) -> bytes:
        import matplotlib.style
        from matplotlib.figure import Figure

        settings = style.SETTINGS | fonts | {"svg.hashsalt": self.title.encode().hex()}
        with matplotlib.style.context(["default", settings]), warnings.catch_warnings():
            # SVG keeps text as text, so the reader's fonts draw what Matplotlib's lack.
            warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not")
            figure = Figure(figsize=self._size)
            ax = figure.add_axes((0, 0, 1, 1))
            self.draw(ax)
            self._place(ax)
            figure.savefig(written := io.BytesIO(), format=figure_format, **options)
        return written.getvalue()

    def _place(self, ax: "Axes") -> None:
        """Margins by rule of thumb: a layout engine would draw everything twice."""
        left = 0.68 if ax.axison else 0.1
        if ax.axison and not ax.get_ylabel():
            widths = (names.width(each.get_text()) for each in ax.get_yticklabels())
            left = 0.2 + LETTER * max(widths, default=0)
        (width, height), bottom = self._size, self._margins[0]
        ax.set_position(
            (left / width, bottom / height, 1 - (left + 0.2) / width, self.height / height)
        )
        # Fixed places spare Matplotlib from measuring every tick label to find them.
        ax.xaxis.set_label_coords(0.5, -0.32 / self.height)
        ax.yaxis.set_label_coords(-0.48 / (width - left - 0.2), 0.5)
        ax.set_title("", y=1)
