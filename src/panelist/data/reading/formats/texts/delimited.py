"""CSV, TSV and their relatives, as people save them."""

import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain
from pathlib import Path

from panelist.data.reading.cells.raw import RawTable
from panelist.data.reading.cells.spelling import clean, decimal_marks, is_ambiguous
from panelist.data.reading.formats.exports import sections
from panelist.data.reading.formats.texts import grid, text
from panelist.data.reading.formats.texts.trimmed import Padding
from panelist.data.reading.options import DECIMALS, SEPARATORS, DataOptions
from panelist.errors import InputError

_SAMPLE_LINES = 60
_SAMPLE_CHARACTERS = 200_000
_SAMPLE_CELLS = 3000


def read(path: Path, options: DataOptions) -> RawTable:
    notes: list[str] = []
    padding = Padding()
    lines = padding.watched(text.lines(path, options, notes))
    sample = _sample(lines)
    declared = re.fullmatch(r'"?sep=([,;|\t])"?\s*', sample[0]) if sample else None
    if declared:
        sample[0] = "\n"
    place = None
    if not options.header and (export := sections.signed(sample)):
        whole = [*sample, *lines]
        if place := sections.locate(path.name, export, whole):
            inside = place.lines
            whole = [line if at in inside else "\n" for at, line in enumerate(whole)]
        lines = iter(whole)
        sample = _sample(lines)
    separator = options.separator or (declared[1] if declared else _separator(sample))
    rows = text.rows(chain(sample, lines), separator, path.name)
    above: list[list[str]] = []
    if place:
        header, body = place.split(rows, range(1, place.end + 1))
        format: str | None = place.export.name
        notes.append(place.note)
    else:
        above, header, body, format = grid.find_header(path.name, rows, options, notes)
    decimal = options.decimal or _decimal(path.name, body[:_SAMPLE_LINES], separator)
    if decimal == ",":
        notes.append(f"The numbers of {path.name} have a decimal comma.")
    format = format or {",": "CSV", ";": "CSV", "\t": "TSV"}.get(separator, "text")
    padded = padding.padded(path.name, header, chain(body, rows), separator, notes)
    table = grid.build(path.name, format, header, padded, options, decimal)
    table.notes[:0], table.above = notes, above
    table.reading["separator"] = _name(separator, SEPARATORS)
    table.reading["decimal"] = _name(decimal or ".", DECIMALS)
    return table


def _name(character: str, by_name: dict[str, str]) -> str:
    return next(name for name, each in by_name.items() if each == character)


def _sample(lines: Iterator[str]) -> list[str]:
    sample: list[str] = []
    filled = size = 0
    for line in lines:
        sample.append(line)
        filled += not line.isspace()
        size += len(line)
        if filled >= _SAMPLE_LINES or (filled >= 3 and size > _SAMPLE_CHARACTERS):
            break
    return sample


def _separator(sample: list[str]) -> str:
    """The separator that gives the most lines the same number of fields."""
    filled = [line for line in sample if line.strip()]
    agreeing = {
        separator: _agreeing_lines(filled, separator)
        for separator in SEPARATORS.values()
        if separator != " "
    }
    best = max(agreeing, key=agreeing.__getitem__)
    if 2 * agreeing[best] > len(filled):
        return best
    # Spaces occur in names and labels too, so they count only if they divide nearly every line.
    if _agreeing_lines(filled, " ") >= max(1.5, 0.9 * len(filled) - 0.5):
        return " "
    return best if agreeing[best] else ","


def _agreeing_lines(lines: list[str], separator: str) -> float:
    """How many lines share a width; a header one field short, as R writes it, counts half."""
    widths: Counter[int] = Counter()
    if any(separator in line for line in lines):
        with suppress(InputError):  # the sample may end inside a quoted field
            widths.update(len(fields) for _, fields in text.rows(lines, separator, ""))
    sharing = (count + 0.5 * (width - 1 in widths) for width, count in widths.items() if width > 1)
    # Where trailing empty cells were trimmed, no line is wider than the first.
    is_trimmed = separator != " " and next(iter(widths), 0) == max(widths, default=0) > 2
    return max([*sharing, 0.9 * (widths.total() - widths[1]) * is_trimmed])


def _decimal(file: str, body: list[text.Row], separator: str) -> str | None:
    """The decimal mark that the first rows show, if they show one."""
    cells = [
        (line, clean(field))
        for line, fields in body
        for field in fields[: _SAMPLE_CELLS // len(body) + 200]
        if "," in field or "." in field
    ]
    marks = decimal_marks(cell for _, cell in cells)
    if marks["."] >= max(1, marks[","]):
        return "."
    # Outside a file of semicolons, a few cells like 1,5 do not outvote many like 1.234.
    doubts = sum("." in cell and is_ambiguous(cell) for _, cell in cells)
    if marks[","] > (0 if separator == ";" else doubts):
        return ","
    if marks[","] or separator == ";":
        grid.refuse_ambiguous(file, cells)
    return None
