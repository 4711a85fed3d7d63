"""Tells rows that lost only their trailing empty cells from rows that are damaged."""

from collections import Counter
from collections.abc import Iterable, Iterator

from panelist.data.reading.formats.texts import grid
from panelist.data.reading.formats.texts.text import Row
from panelist.data.wording import counted


class Padding:
    """Pads short rows while a file is read, and judges them once it has ended."""

    def __init__(self) -> None:
        self._last_line = "\n"

    def watched(self, lines: Iterable[str]) -> Iterator[str]:
        for self._last_line in lines:
            yield self._last_line

    def padded(
        self, file: str, header: Row, rows: Iterable[Row], separator: str, notes: list[str]
    ) -> Iterator[Row]:
        width = max((at for at, name in enumerate(header[1], 1) if name.strip()), default=0)
        lengths: Counter[int] = Counter()
        first = last = None
        short, is_untrimmed, has_gaps = 0, separator == " ", False
        for row in rows:
            fields = row[1]
            if len(fields) > 1 and any(fields):
                lengths[len(fields)] += 1
                is_untrimmed = is_untrimmed or not fields[-1]
                has_gaps = has_gaps or "" in fields
                last = row
                if len(fields) < width:
                    first, short = first or row, short + 1
                    row = row[0], fields + [""] * (len(header[1]) - len(fields))
            yield row
        if first is None or last is None:
            return
        # One short row is as likely to have lost a cell from its middle.
        if is_untrimmed or (short == 1 and not (separator == "\t" and has_gaps and first != last)):
            raise grid.misfit(file, header, first)
        is_unusual = len(last[1]) < width and 2 * lengths[len(last[1])] <= lengths.total()
        if is_unusual and not self._last_line.endswith("\n"):
            raise grid.misfit(file, header, last)
        notes.append(
            f"{counted(short, 'row')} of {file} ended before the last column, first in line "
            f"{first[0]:,}. The cells that they lack are empty."
        )
