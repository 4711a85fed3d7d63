"""The data and its annotations, as tables whose rows are the same named samples."""

import re
from collections.abc import Collection
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np

from panelist.arrays import Floats, Ints
from panelist.data.reading.cells.raw import RawTable, is_empty
from panelist.data.reading.formats import load, load_sheet, worksheet_with
from panelist.data.reading.formats.exports import margins
from panelist.data.reading.formats.exports import reader as exports
from panelist.data.reading.formats.exports.description import HEADING
from panelist.data.reading.formats.frame import in_order_of, outcome_table
from panelist.data.reading.layout import names
from panelist.data.reading.layout.annotation_rows import count_annotation_rows
from panelist.data.reading.layout.ids import ID_PREFIX, id_column, ids_in, is_index, prefixes
from panelist.data.reading.layout.joining import Pairing, joined
from panelist.data.reading.layout.long_tables import turned_wide
from panelist.data.reading.layout.matching import overlaps
from panelist.data.reading.layout.orientation import with_samples_in_rows
from panelist.data.reading.options import SAMPLES_IN_ROWS, DataOptions
from panelist.data.wording import listing, together
from panelist.errors import InputError

_NO_MARKER = re.compile(
    r"(__)?(no_feature|too_low_aQual|not_aligned|alignment_not_unique)|__ambiguous"
    r"|N_(unmapped|multimapping|noFeature|ambiguous)|(REV|CON)__.+|ERCC-\d{5}"
    r"|(POS_[A-F]|NEG_[A-H])\([\d.]+\)"
)
_SPREAD = re.compile(r"(?i)sd|stdev|sem|min|max|n")  # these are also initials, so they only follow


@dataclass
class Layout:
    """Tables whose rows are the same samples: the data first, then what annotates them."""

    tables: list[RawTable]
    ids: list[str]
    rows: Ints  # those that are samples
    bookkeeping: set[int]  # the data's columns that hold ids or an index, or nothing and no name
    reading: dict[str, Any]
    source: Any
    notes: list[str] = field(default_factory=list)
    left_over: RawTable | None = None  # the sample sheet's rows that fit no sample
    pairings: list[Pairing] = field(default_factory=list)  # one for each sample sheet
    blocks: list[str] = field(default_factory=list)  # of joined files, which are the first tables
    found_blocks: dict[str, list[Ints]] = field(default_factory=dict)  # by their gaps; columns
    cohort: str | None = None  # of stacked files, the column that names each sample's file
    untested: Ints | None = None  # the rows before --where
    origins: Floats | None = None  # for each row, the time from which its follow-up counts
    set_aside: set[str] = field(default_factory=set)  # columns that chose rows, and are no markers
    passed_over: set[str] = field(default_factory=set)  # features that --only does not name

    @property
    def measured(self) -> int:
        """How many of the tables hold features."""
        return len(self.blocks) or 1

    @property
    def file(self) -> str:
        return together(table.file for table in self.tables[: self.measured])

    @property
    def has_ids(self) -> bool:
        return self.reading["id"] is not None or self.tables[0].ids is not None

    def keeping(self, rows: Ints, step: str, note: str) -> Self:
        """With fewer rows, and one more step in the flow of samples."""
        steps = [*self.reading.get("steps", ()), {"step": step, "samples": len(rows)}]
        reading = self.reading | {"steps": steps}
        return replace(self, rows=rows, reading=reading, notes=[*self.notes, note])

    def column(self, option: str, name: str) -> tuple[RawTable, int]:
        return names.find(option, name, self.tables)

    def outcome_column(self, options: DataOptions) -> tuple[RawTable, int] | None:
        if options.outcome_column is not None:
            return self.column("--outcome", options.outcome_column)
        if options.outcome is not None:
            return outcome_table(in_order_of(self.source, options.outcome), self.tables[0]), 0
        return None


def lay_out(
    source: Any, options: DataOptions, expected: Collection[str] = (), guide: RawTable | None = None
) -> Layout:
    """Read one data file and its sample sheet.

    `expected` feature names help to tell the orientation. A `guide` of ids serves as the sheet.
    """
    data = load(source, options)
    sheet = guide if options.samples is None else load_sheet(options.samples, options, data)
    is_plain_table = data.ids is None
    sheet_ids = {} if sheet is None else ids_in(sheet, options)
    if sheet is not None:
        data = worksheet_with(sheet_ids, source, data, sheet, options)
    data = margins.with_headings(data, sheet_ids)
    export = exports.recognised(data, sheet_ids, options, expected)
    if not (export or options.orientation == SAMPLES_IN_ROWS):
        data, export = margins.cornered(data, sheet_ids, expected) or (data, None)
    if export:
        data = exports.read(data, export, options)
        data.ids = _ids_as_in_sheet(data, set(sheet_ids))
    elif options.quantity:
        raise InputError(f"--quantity has no effect: {data.file} has no columns of quantities.")
    else:
        data = turned_wide(data, sheet_ids, options, expected)
    data = with_samples_in_rows(data, sheet, options, expected)
    reading: dict[str, Any] = {
        "format": data.format,
        "orientation": SAMPLES_IN_ROWS,
        **data.reading,
    }
    unnamed = [column for column, name in enumerate(data.names) if not name]
    bookkeeping = {column for column in unnamed if is_empty(data.cells[column]).all()}
    notes: list[str] = []
    ids = data.ids
    if is_plain_table and ids is not None and not expected:
        bookkeeping.update(_summary_features(data, options, notes))
    bookkeeping.update(_no_markers(data, options, expected, notes))
    start = 0
    if ids is None:
        start = _blank_annotation_rows(data, notes)
        body = replace(data, cells=data.cells[:, start:])
        first = next((at for at in range(len(data.names)) if at not in bookkeeping), 0)
        column = id_column(body, sheet, options, first, expected)
        if data.format == "REDCap" and sheet is None and not options.id:
            column = data.names.index(str(data.reading["id"]))
        if column is None and data.index_levels and _is_unique(body, 0):
            column = 0
        if is_index(body, first, expected):
            bookkeeping.add(first)
            if column != first:
                notes.append("The first column is a row index, and no feature.")
        if column is not None:
            ids = data.texts(column)
            bookkeeping.add(column)
            reading["id"] = data.names[column] or "row names"
        if set(range(data.index_levels)) - bookkeeping:
            data, bookkeeping = _index_as_annotations(data, bookkeeping, notes)
    tables = [data] if data.annotations is None else [data, data.annotations]
    if data.ids is not None and options.id and (sheet is None or options.id not in sheet.names):
        ids = _ids_from_annotations(tables, options.id, ids)
    has_ids = ids is not None
    if not has_ids:
        notes.append("No column of sample ids was found, so rows are numbered; --id names one.")
    if options.outcome_column == ID_PREFIX and (classes := prefixes(ids or [])):
        tables.append(RawTable.of_texts(data.file, [(ID_PREFIX, classes)]))
    given = ids or [""] * data.rows
    ids = [text or f"row {row + 1}" for row, text in enumerate(given)]
    reading.setdefault("id", None)
    rows = np.arange(start, _end_of_samples(data, given, notes))
    left_over, pairings = None, []
    if sheet is not None:
        pairing = joined(sheet, data, ids if has_ids else None, rows, options, notes)
        left_over, pairings = pairing.left_over, [pairing]
        notes += pairing.unmatched
        tables.append(pairing.sheet.aligned(pairing.rows))
        reading["samples"] = sheet.file
    for table in tables:
        names.tell_apart(table)
    notes[:0] = [note for table in tables for note in table.notes]
    return Layout(tables, ids, rows, bookkeeping, reading, source, notes, left_over, pairings)


def _ids_as_in_sheet(data: RawTable, sheet_ids: set[str]) -> list[str] | None:
    """An export names a sample in several ways, such as by its whole heading or its bar code."""
    about = data.annotations
    if about is None or not sheet_ids or not sheet_ids.isdisjoint(data.ids or ()):
        return data.ids
    named = [
        at
        for at, name in enumerate(about.names)
        if name == HEADING or names.may_identify(name) or "SAMPLE" in name.upper()
    ]
    choices = [data.ids or [], *map(about.texts, named)]
    shared = overlaps(sheet_ids, choices)
    best = shared.index(max(shared))
    return choices[best] if 2 * shared[best] > min(data.rows, len(sheet_ids)) else data.ids


def _no_markers(
    data: RawTable, options: DataOptions, expected: Collection[str], notes: list[str]
) -> list[int]:
    """The features whose names give them away in any table."""
    asked = {*options.keep, *options.covariate}
    found = [
        at
        for at, name in enumerate(data.names)
        if _NO_MARKER.fullmatch(name) and name not in asked and name not in expected
    ]
    if found:
        notes.append(
            f"Left out as {exports.NO_MARKERS} ({len(found):,}): "
            f"{listing([data.names[at] for at in found])}."
        )
    return found


def _is_unique(data: RawTable, column: int) -> bool:
    return len(set(data.texts(column))) == data.rows


def _index_as_annotations(
    data: RawTable, bookkeeping: set[int], notes: list[str]
) -> tuple[RawTable, set[int]]:
    """The levels of a pandas index describe the samples, and serve where an option names them."""
    levels = data.index_levels
    named = [name or f"level_{at}" for at, name in enumerate(data.names[:levels])]
    others = [name for at, name in enumerate(named) if at not in bookkeeping]
    notes.append(
        f"Levels of the index are no features, unless --keep names one: {listing(others)}."
    )
    data = replace(data, index_levels=0)
    about = replace(data, names=named, cells=data.cells[:levels], notes=[], copies={})
    data = replace(data, names=data.names[levels:], cells=data.cells[levels:], annotations=about)
    return data, {column - levels for column in bookkeeping if column >= levels}


def _ids_from_annotations(
    tables: list[RawTable], name: str, ids: list[str] | None
) -> list[str] | None:
    """Where the samples head the columns, --id may name a row of other ids, or their own corner."""
    if name == tables[0].reading.get("feature names"):
        return ids
    table, column = names.find("--id", name, tables)
    tables[0].reading["id"] = name
    return table.texts(column)


def _summaries_from(*labels: list[str]) -> int:
    """Where the totals start that end a table, whose rows have these labels."""
    stop = len(labels[0])
    for row in range(stop - 1, 0, -1):
        if any(names.SUMMARY.fullmatch(each[row]) for each in labels):
            stop = row
        elif not any(_SPREAD.fullmatch(each[row]) for each in labels):
            break
    return stop


def _summary_features(data: RawTable, options: DataOptions, notes: list[str]) -> list[int]:
    """The totals at the foot of a table that had its features in rows."""
    last = range(_summaries_from(data.names), len(data.names))
    found = [at for at in last if data.names[at] not in (*options.keep, *options.covariate)]
    if found:
        notes.append(
            f"Left out as sums of the rows above them: {listing([data.names[at] for at in found])}"
            ". To use one as a feature, name it in --keep."
        )
    return found


def _blank_annotation_rows(data: RawTable, notes: list[str]) -> int:
    """Empty the rows that describe the columns, so that no column is judged by them."""
    count = count_annotation_rows(data)
    data.cells[:, :count] = np.nan
    unit, numbers = ("Row", np.arange(count) + 1) if data.lines is None else ("Line", data.lines)
    if count == 1:
        notes.append(f"{unit} {numbers[0]} holds units or labels, and was left out.")
    elif count:
        notes.append(
            f"{unit}s {numbers[0]} to {numbers[count - 1]} describe the columns, as units, classes "
            "or limits do, and were left out."
        )
    return count


def _end_of_samples(data: RawTable, ids: list[str], notes: list[str]) -> int:
    """Where the lines of totals at the foot start."""
    if data.lines is None:
        return data.rows
    stop = _summaries_from(ids, data.texts(0))
    notes += [
        f"Line {line} sums up the rows above it, and was left out." for line in data.lines[stop:]
    ]
    return stop
