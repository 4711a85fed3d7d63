"""Excel and OpenDocument workbooks."""

import re
import zipfile
import zlib
from collections.abc import Collection, Iterator
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import ParseError

from python_calamine import (
    CalamineError,
    CalamineWorkbook,
    CellError,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from panelist.data.reading.cells.raw import RawTable
from panelist.data.reading.cells.spelling import (
    clean,
    decimal_marks,
    is_gap,
    label_key,
    number_text,
)
from panelist.data.reading.formats import size_limits
from panelist.data.reading.formats.exports import sections
from panelist.data.reading.formats.stored import ods
from panelist.data.reading.formats.texts import grid
from panelist.data.reading.formats.texts.text import Row
from panelist.data.reading.options import DataOptions
from panelist.data.wording import listing, quoted
from panelist.errors import Choice, InputError, Stop

_DIMENSION = re.compile(rb'<dimension ref="\w+:([A-Z]{1,3})(\d{1,9})"')
_DAMAGE = CalamineError, zipfile.BadZipFile, zlib.error, NotImplementedError, EOFError, ParseError
_SEARCHED_ROWS = 20
_RESULTS = {"Results", "Obs Conc"}
_BEFORE_RESULTS = {"Sample Setup", "Amplification Data", "Raw Data", "FI"}
_JUDGED_ROWS, _JUDGED_COLUMNS = 60, 250


def read(path: Path, options: DataOptions) -> RawTable:
    notes: list[str] = []
    try:
        _check_size(path)
        with CalamineWorkbook.from_path(path) as book:
            name = _choose(book, path, options, notes)
            table = _table(path.name, _rows(path, book, name, options), options, notes)
    except _DAMAGE as error:
        raise InputError(
            f"{path.name} cannot be read as a workbook ({error}). Save it again without a "
            "password; if it is really text, give it the ending .csv."
        ) from None
    table.notes[:0] = notes
    table.reading["sheet"] = name
    return table


def _table(file: str, rows: Iterator[Row], options: DataOptions, notes: list[str]) -> RawTable:
    head = grid.head_of(rows)
    rows = chain(head, rows)
    indent = min((list(map(bool, fields)).index(True) for _, fields in head), default=0)
    export = sections.signed("\t".join(fields[indent:]) for _, fields in head)
    if export and not options.header:
        whole = [(line, fields[indent:]) for line, fields in rows]
        if place := sections.locate(file, export, ("\t".join(row[1]) for row in whole)):
            header, body = place.split(whole, [line for line, _ in whole])
            notes.append(f"The table of {file} starts in line {header[0]:,}.")
            return grid.build(file, export.name, header, body, options, options.decimal)
        rows = iter(whole)
    above, header, body, format = grid.find_header(file, rows, options, notes)
    rows = chain(body, rows)
    table = grid.build(file, format or "workbook", header, rows, options, options.decimal)
    return replace(table, above=above)


def _check_size(path: Path) -> None:
    """The library holds a sheet's whole rectangle in memory, so sizes are checked beforehand."""
    if not zipfile.is_zipfile(path):
        return
    most = min(size_limits.WORKBOOK_BYTES, size_limits.decompressed_bytes(path.stat().st_size))
    with zipfile.ZipFile(path) as archive:
        size = sum(member.file_size for member in archive.infolist())
        size_limits.check(path.name, "bytes when decompressed", size, most)
        for member in archive.namelist():
            if re.fullmatch(r"xl/worksheets/[^/]+\.xml", member):
                with archive.open(member) as stream:
                    corner = _DIMENSION.search(stream.read(4096))
                if corner:
                    columns = sum(26**i * (c - 64) for i, c in enumerate(reversed(corner[1])))
                    cells = columns * int(corner[2])
                    size_limits.check(
                        path.name, "cells in a sheet's range", cells, size_limits.CELLS
                    )


def _choose(book: CalamineWorkbook, path: Path, options: DataOptions, notes: list[str]) -> str:
    file, sheets = path.name, book.sheets_metadata
    shown = [sheet for sheet in sheets if sheet.visible == SheetVisibleEnum.Visible]
    names = [sheet.name for sheet in shown if sheet.typ == SheetTypeEnum.WorkSheet]
    hidden = [sheet.name for sheet in sheets if sheet.visible != SheetVisibleEnum.Visible]
    if options.sheet is not None:
        by_key = {str(number): sheet.name for number, sheet in enumerate(shown, 1)}
        by_key |= {label_key(name): name for name in hidden + names}
        if label_key(options.sheet) not in by_key:
            raise InputError(
                f"{file} has no sheet {options.sheet!r}. Choose among {listing(names, 20)}."
            )
        return by_key[label_key(options.sheet)]
    if hidden:
        notes.append(
            f"Hidden sheets of {file} are read only if --sheet names one: {listing(hidden)}."
        )
    if len(sheets) == len(names) == 1:
        return names[0]
    tops = _tops(book)
    filled = [name for name in names if tops[name]]
    if hidden and not filled:
        raise InputError(f"{file} has only hidden sheets: {listing(hidden)}. Name one in --sheet.")
    if not filled:
        raise InputError(f"{file} is empty. Export or download it again.")
    found = {name: _beside(tops[name], options.outcome_column) for name in filled}
    suited = [name for name in filled if found[name]]
    suited = [name for name in suited if any(map(_are_values, found[name]))] or suited
    tables = _measurements({name: tops[name] for name in filled})
    if isinstance(options.samples, str) and Path(options.samples).expanduser().samefile(path):
        # The sheet with the outcome is the sample sheet, so the data is another.
        suited = [name for name in tables if name not in suited][:1]
    elif options.samples is not None:
        suited = [name for name in suited if name in tables][:1]
    if len(suited) > 1:
        several = f"Several sheets of {file} have the outcome: {listing(suited, 20)}."
        raise Stop(
            f"{several} Choose one with --sheet (or, for a sample sheet, --samples-sheet).",
            "sheet",
            f"{several} Which is meant?",
            [Choice(name, {"sheet": name}) for name in suited],
        )
    # A qPCR instrument puts its plate and its curves first, and Bio-Plex its raw fluorescence.
    results = [name for name in filled if name in _RESULTS and _BEFORE_RESULTS & {*filled}]
    results = [name for name in results if _is_table(tops[name])]
    chosen = (suited or results or tables or filled)[0]
    if others := [name for name in filled if name != chosen]:
        notes.append(
            f"The sheet {quoted(chosen)} of {file} was read; --sheet chooses another: "
            f"{listing(others)}."
        )
    return chosen


def holding(path: Path, ids: Collection[str]) -> str | None:
    """The first table of measurements that has several of these ids."""
    with CalamineWorkbook.from_path(path) as book:
        tops = _tops(book)
    for name in _measurements(tops):
        texts = {
            number_text(c) if isinstance(c, float) else clean(str(c))
            for row in tops[name]
            for c in row
        }
        if sum(text in ids for text in texts) > 2:
            return name
    return None


def tables_in(path: Path) -> tuple[list[str], list[str]]:
    """Of a workbook with several sheets, those that are mostly numbers, and its other tables."""
    with CalamineWorkbook.from_path(path) as book:
        tops = _tops(book) if len(book.sheets_metadata) > 1 else {}
    tables = [name for name, rows in tops.items() if _is_table(rows)]
    numeric = [
        x for x in tables if 2 * _numbers(tops[x]) > sum(len(r) - r.count("") for r in tops[x])
    ]
    return numeric, [name for name in tables if name not in numeric]


def _tops(book: CalamineWorkbook) -> dict[str, list[list[Any]]]:
    """The first rows of each visible worksheet."""
    return {
        sheet.name: book.get_sheet_by_name(sheet.name, load_merged_cells=False).to_python(
            nrows=_JUDGED_ROWS
        )
        for sheet in book.sheets_metadata
        if sheet.visible == SheetVisibleEnum.Visible and sheet.typ == SheetTypeEnum.WorkSheet
    }


def _beside(rows: list[list[Any]], outcome: str | None) -> list[list[Any]]:
    """The cells below, and those to the right of, each cell that has the outcome's name."""
    key = label_key(outcome or "")
    return [
        [each for each in line if each != ""]
        for top, row in enumerate(rows[:_SEARCHED_ROWS])
        for left, cell in enumerate(row)
        if key and label_key(str(cell)) == key
        for line in (
            [below[left] for below in rows[top + 1 : top + _SEARCHED_ROWS]],
            row[left + 1 :],
        )
    ]


def _are_values(cells: list[Any]) -> bool:
    """Not the other names and the descriptions that stand beside a name in a key."""
    return len(cells) > 2 and (
        len(set(cells)) < 0.7 * len(cells) or _numbers([cells]) == len(cells)
    )


def _measurements(tops: dict[str, list[list[Any]]]) -> list[str]:
    """The tables, less those that are mostly text beside a larger one of numbers, as a key is."""
    cells = {name: sum(len(row) - row.count("") for row in rows) for name, rows in tops.items()}
    numbers = {name: _numbers(rows) for name, rows in tops.items()}
    most = max((numbers[name] for name in tops if 2 * numbers[name] > cells[name]), default=0)
    return [
        name
        for name, rows in tops.items()
        if _is_table(rows) and (2 * numbers[name] > cells[name] or cells[name] > most)
    ]


def _numbers(rows: list[list[Any]]) -> int:
    return sum(type(cell) in (int, float) for row in rows for cell in row)


def _is_table(rows: list[list[Any]]) -> bool:
    """Whether a sheet holds more than lines of prose."""
    return sum(len(row) - row.count("") > 1 for row in rows) > 1


def _check_decimal(file: str, rows: list[list[Any]]) -> None:
    """Beside text like 1,5, text like 1.234 may be a thousand and more."""
    texts = [
        (line, clean(cell))
        for line, cells in enumerate(rows[:_JUDGED_ROWS], 1)
        for cell in cells[:_JUDGED_COLUMNS]
        if isinstance(cell, str)
    ]
    marks = decimal_marks(text for _, text in texts)
    if marks[","] > marks["."]:
        grid.refuse_ambiguous(file, (cell for cell in texts if "." in cell[1]))


def _rows(path: Path, book: CalamineWorkbook, name: str, options: DataOptions) -> Iterator[Row]:
    def spelled(cell: Any) -> str:
        if isinstance(cell, float):
            return number_text(cell).replace(".", options.decimal or ".")
        if isinstance(cell, CellError):
            return cell.value if is_gap(cell.value) else "#N/A"
        return str(cell)

    is_ods = path.suffix.lower() == ".ods"
    sheet = book.get_sheet_by_name(name, load_merged_cells=not is_ods)
    rows: list[list[Any]] = sheet.to_python(skip_empty_area=False, preserve_errors=True)
    merged = ods.restore(path, name, rows) if is_ods else sheet.merged_cell_ranges
    if not options.decimal:
        _check_decimal(path.name, rows)
    # A label in cells merged downwards belongs to each of their rows.
    for (top, column), (bottom, _) in merged:
        for row in rows[top + 1 : bottom + 1]:
            row[column : column + 1] = rows[top][column : column + 1]
    texts = ((line, list(map(spelled, cells))) for line, cells in enumerate(rows, 1))
    # Formulas filled down past the last sample leave rows of nothing but errors.
    return (row for row in texts if not all(map(_is_blank_or_error, row[1])))


def _is_blank_or_error(text: str) -> bool:
    return not text or (text.startswith("#") and is_gap(text))
