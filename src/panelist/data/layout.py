"""Which way round a table lies, which column names its samples, and the join with a sheet."""

import re
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from panelist.arrays import Ints
from panelist.data import names
from panelist.data.cells import Table, is_empty
from panelist.data.formats import load
from panelist.data.formats.matrix import turned
from panelist.data.genotypes import genotype
from panelist.data.options import FEATURES_IN_ROWS, SAMPLES_IN_ROWS, DataOptions
from panelist.data.spelling import Kind, is_date, is_gap, label_key, meaning
from panelist.data.wording import listing, quoted
from panelist.errors import InputError

_LEADING_COLUMNS = 5  # ids and feature names are sought among these, unless a name points further
_SUMMARY = re.compile(r"(?i)(grand )?totals?:?|sum|summe|mean|average|median|sd|stdev")


@dataclass
class Layout:
    """Tables whose rows are the same samples: the data first, then what annotates them."""

    tables: list[Table]
    ids: list[str]
    rows: Ints  # those that are samples
    bookkeeping: set[int]  # the data's columns that hold ids or an index, or nothing and no name
    reading: dict[str, Any]
    source: Any
    notes: list[str] = field(default_factory=list)

    def column(self, option: str, name: str) -> tuple[Table, int]:
        return names.find(option, name, self.tables)

    def outcome_column(self, options: DataOptions) -> tuple[Table, int] | None:
        if options.outcome_column is not None:
            return self.column("--outcome", options.outcome_column)
        if options.outcome is not None:
            from panelist.data.formats.frame import in_order_of, outcome_table

            return outcome_table(in_order_of(self.source, options.outcome), self.tables[0]), 0
        return None


def lay_out(source: Any, options: DataOptions, expected: Collection[str] = ()) -> Layout:
    """Read the data and its sample sheet. `expected` feature names help to tell the orientation."""
    data = load(source, options)
    sheet = None if options.samples is None else load(options.samples, options, is_sheet=True)
    if data.ids is None and _has_features_in_rows(data, sheet, options, expected):
        data = _transposed(data, _name_column(data, options, expected))
        if sheet is not None and sheet.format != "CLS":
            _check_corner(data, sheet, options)
        data.is_matrix = sheet is not None or data.is_matrix
    reading = {"format": data.format, "orientation": SAMPLES_IN_ROWS, **data.reading}
    unnamed = [column for column, name in enumerate(data.names) if not name]
    bookkeeping = {column for column in unnamed if is_empty(data.cells[column]).all()}
    notes: list[str] = []
    ids = data.ids
    if ids is None:
        first = next((at for at in range(len(data.names)) if at not in bookkeeping), 0)
        column = _id_column(data, sheet, options, first, expected)
        if names.INDEX.fullmatch(data.names[first]) and _is_index(data, first, expected):
            bookkeeping.add(first)
            if column != first:
                notes.append("The first column is a row index, and no feature.")
        if column is not None:
            ids = data.texts(column)
            bookkeeping.add(column)
            reading["id"] = data.names[column] or "row names"
    tables = [data] if data.annotations is None else [data, data.annotations]
    if data.ids is not None and options.id and (sheet is None or options.id not in sheet.names):
        ids = _ids_from_annotations(tables, options.id, ids)
    has_ids = ids is not None
    if not has_ids:
        notes.append("No column of sample ids was found, so rows are numbered; --id names one.")
    given = ids or [""] * data.rows
    ids = [text or f"row {row + 1}" for row, text in enumerate(given)]
    reading.setdefault("id", None)
    rows = _sample_rows(data, given, notes)
    if sheet is not None:
        tables.append(_joined(sheet, tables, ids if has_ids else None, options, notes))
        reading["samples"] = sheet.file
    for table in tables:
        names.tell_apart(table)
    notes[:0] = [note for table in tables for note in table.notes]
    return Layout(tables, ids, rows, bookkeeping, reading, source, notes)


def _ids_from_annotations(
    tables: list[Table], name: str, ids: list[str] | None
) -> list[str] | None:
    """Where the samples head the columns, --id may name a row of other ids, or their own corner."""
    if name == tables[0].reading.get("feature names"):
        return ids
    table, column = names.find("--id", name, tables)
    tables[0].reading["id"] = name
    return table.texts(column)


def _leading(table: Table) -> range:
    return range(min(_LEADING_COLUMNS, len(table.names)))


def _has_features_in_rows(
    data: Table, sheet: Table | None, options: DataOptions, expected: Collection[str]
) -> bool:
    if options.orientation or data.is_matrix:
        return options.orientation != SAMPLES_IN_ROWS
    if sheet is not None and sheet.format == "CLS":
        return sheet.rows != data.rows
    if sheet is not None:
        sought = {text for column in _id_candidates(sheet, options) for text in sheet.texts(column)}
        columns = _id_candidates(data, options)
    else:
        sought = set(expected) or {options.outcome_column or ""}
        columns = list(_leading(data) if expected else _leading(data)[:2])
    sought.discard("")
    if not sought:
        return False
    across = len(sought.intersection(data.names))
    down = max(len(sought.intersection(data.texts(column))) for column in columns)
    if sheet is not None and across == down > 1:
        raise InputError(
            f"The ids of {sheet.file} match both the rows and the columns of {data.file}. "
            f"Give --orientation {SAMPLES_IN_ROWS} or --orientation {FEATURES_IN_ROWS}."
        )
    return down > across if sheet is None else across > down


def _name_column(data: Table, options: DataOptions, expected: Collection[str]) -> int:
    """The column that names the features, where these are the rows."""
    if options.id in data.names[:_LEADING_COLUMNS]:
        return data.names.index(options.id)
    sought = {*expected, options.outcome_column}
    filled = [at for at in _leading(data) if not is_empty(data.cells[at]).all()] or [0]
    best = max(filled, key=lambda column: len(sought.intersection(data.texts(column))))
    counter = [str(row) for row in range(data.rows)]
    is_index = best + 1 in filled and data.texts(best) == counter
    return best + 1 if is_index and _share_of_text(data, best + 1) == 1 else best


def _transposed(table: Table, name_column: int) -> Table:
    """The table with its samples as rows, less the columns that describe the features."""
    last = len(table.names) - 1
    while last > name_column and not table.names[last]:
        last -= 1
    first = name_column + 1
    if _share_of_text(table, (first + last + 1) // 2 if first <= last else last) < 0.5:
        while first < last and _share_of_text(table, first) > 0.9:
            first += 1
        while first < last and _share_of_text(table, last) > 0.9:
            last -= 1
    if skipped := list(
        filter(None, table.names[name_column + 1 : first] + table.names[last + 1 :])
    ):
        table.notes.append(
            f"Columns that describe the features are no samples: {listing(skipped)}."
        )
    return turned(table, name_column, slice(first, last + 1))


def _check_corner(data: Table, sheet: Table, options: DataOptions) -> None:
    corner = str(data.reading["feature names"])
    if corner and any(corner in sheet.texts(at) for at in _id_candidates(sheet, options)):
        raise InputError(
            f"The first column of {data.file} is the sample {quoted(corner)}, so the features "
            "have no names. Put a column of their names first."
        )


def _share_of_text(table: Table, column: int) -> float:
    texts = table.words.spell(table.cells[column, :1000])
    kinds = Counter(meaning(text).kind for text in texts)
    present = len(texts) - kinds[Kind.GAP] - kinds[Kind.PLACEHOLDER]
    return kinds[Kind.WORD] / present if present else 0.0


def _id_candidates(table: Table, options: DataOptions) -> list[int]:
    """Columns that may hold the ids to join by, the likeliest first."""
    if options.id and (named := names.position(options.id, table.names)) is not None:
        return [named]
    by_name = [
        column
        for pattern in (names.SAMPLE, names.SUBJECT, names.IDENTIFIER)
        for column, name in enumerate(table.names[:1000])
        if pattern.fullmatch(name)
    ]
    textual = [at for at in _leading(table) if at == 0 or _share_of_text(table, at) > 0.5]
    return list(dict.fromkeys(by_name + textual))


def _is_index(data: Table, column: int, expected: Collection[str]) -> bool:
    texts = data.texts(column)
    labels_rows = not any(meaning(text).kind == Kind.MARKED for text in texts)
    return not data.names[column] or (labels_rows and data.names[column] not in expected)


def _id_column(
    data: Table, sheet: Table | None, options: DataOptions, first: int, expected: Collection[str]
) -> int | None:
    if options.id and (sheet is None or names.position(options.id, sheet.names) is None):
        return names.find("--id", options.id, [data])[1]
    if sheet is not None and sheet.format != "CLS":
        known = {text for column in _id_candidates(sheet, options) for text in sheet.texts(column)}
        return max(_id_candidates(data, options), key=lambda at: len(known & set(data.texts(at))))
    taken = {options.outcome_column, *options.covariate, *options.keep, *expected}

    def distinct(column: int) -> int:
        return 0 if data.names[column] in taken else len(set(data.texts(column)))

    # A "sample" column of two values holds kinds of sample, but new samples may be one subject's.
    enough = 1 if expected else min(data.rows, max(3, data.rows / 20))
    for pattern in (names.SAMPLE, names.SUBJECT):
        for column, name in enumerate(data.names):
            if pattern.fullmatch(name) and distinct(column) >= enough:
                return column
    for column in (first, first + 1)[: len(data.names) - first]:
        texts = data.texts(column)
        wordy = _share_of_text(data, column) > 0.9 and not is_date(texts[0])
        labels = (wordy and not genotype(texts[0])) or names.IDENTIFIER.fullmatch(
            data.names[column]
        )
        if labels and distinct(column) >= min(data.rows, max(5, 0.6 * data.rows)):
            return column
    is_index = names.INDEX.fullmatch(data.names[first]) and _is_index(data, first, expected)
    return first if is_index else None


def _sample_rows(data: Table, ids: list[str], notes: list[str]) -> Ints:
    """All rows but a line of units under the header and lines of totals at the foot."""
    start, stop = 0, data.rows
    if data.lines is None:
        return np.arange(stop)
    firsts = data.texts(0)
    while stop > 1 and any(_SUMMARY.fullmatch(texts[stop - 1]) for texts in (ids, firsts)):
        stop -= 1
        notes.append(f"Line {data.lines[stop]} sums up the rows above it, and was left out.")
    if stop > 2:
        top = [
            [meaning(text).kind for text in data.words.spell(data.cells[:200, row])]
            for row in range(3)
        ]
        numeric = (Kind.NUMBER, Kind.MARKED, Kind.BOUND)
        above_numbers = [
            kind for kind, *below in zip(*top, strict=True) if set(below) <= set(numeric)
        ]
        if above_numbers.count(Kind.WORD) > 1 and not set(top[0]) & set(numeric):
            start = 1
            notes.append(f"Line {data.lines[0]} holds units or labels, and was left out.")
    return np.arange(start, stop)


def _joined(
    sheet: Table, tables: list[Table], ids: list[str] | None, options: DataOptions, notes: list[str]
) -> Table:
    """The sheet with one row for each row of the data."""
    data = tables[0]
    if sheet.format == "CLS":
        if sheet.rows != data.rows:
            raise InputError(
                f"{sheet.file} has {sheet.rows:,} labels, but {data.file} has {data.rows:,} "
                "samples. A CLS file needs one label for each sample, in their order."
            )
        notes.append(f"{sheet.file} has no ids, so its labels were taken in the samples' order.")
        return sheet
    known = set(ids or ())
    column = max(_id_candidates(sheet, options), key=lambda at: len(known & set(sheet.texts(at))))
    sheet_ids = sheet.texts(column)
    if ids is None or known.isdisjoint(sheet_ids):
        raise InputError(
            f"No id in {sheet.file} ({listing(sheet_ids, 3)}) is among the rows "
            f"({listing(ids or [], 3)}) or columns ({listing(data.names, 3)}) of {data.file}. "
            "Ids are compared as text, so 007 is not 7. Make them equal, or name their column "
            "with --id."
        )
    row_of: dict[str, int] = {}
    for row, sample in enumerate(sheet_ids):
        earlier = row_of.setdefault(sample, row)
        if sample in known and sheet.cells[:, row].tobytes() != sheet.cells[:, earlier].tobytes():
            raise InputError(
                f"{sheet.file} has two different rows for {quoted(sample)} in its column "
                f"{quoted(sheet.names[column])}. Keep one, or name another column with --id."
            )
    absent = [sample for sample in ids if sample not in row_of]
    unused = [sample for sample in row_of if sample not in known and not is_gap(sample)]
    for unmatched, inside, outside in ((absent, data, sheet), (unused, sheet, data)):
        if unmatched:
            notes.append(
                f"Samples of {inside.file} that are not in {outside.file} ({len(unmatched):,}): "
                f"{listing(unmatched, 20)}."
            )
    if near := {_loosely(sample) for sample in absent} & {_loosely(sample) for sample in unused}:
        alike = [sample for sample in absent if _loosely(sample) in near]
        notes.append(
            f"Unmatched ids differ from one in {sheet.file} only in case, punctuation or leading "
            f"zeros: {listing(alike)}. If they are the same samples, spell them alike."
        )
    return sheet.aligned(np.array([row_of.get(sample, -1) for sample in ids]))


def _loosely(sample: str) -> str:
    return re.sub(r"[\W_]|(?<!\d)0+", "", label_key(sample))
