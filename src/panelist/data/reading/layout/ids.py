"""Finds the column that names the samples."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from itertools import pairwise

import numpy as np

from panelist.data.reading.cells.genotypes import genotype
from panelist.data.reading.cells.raw import RawTable
from panelist.data.reading.cells.spelling import Form, is_date, parsed
from panelist.data.reading.layout import names
from panelist.data.reading.layout.matching import overlaps
from panelist.data.reading.options import DataOptions

ID_PREFIX = "id prefix"  # an outcome that any table has whose ids are like N1 and T1

_NUMBERED = re.compile(r"([^\W\d_]+)[\W_]*\d.*")
_MOST_CLASSES = 12
_LEADING_COLUMNS = 5  # ids and feature names are sought among these, unless a name points further


def id_column(
    data: RawTable,
    sheet: RawTable | None,
    options: DataOptions,
    first: int,
    expected: Collection[str],
) -> int | None:
    if options.id and (sheet is None or names.position(options.id, sheet.names) is None):
        return names.find("--id", options.id, [data])[1]
    if sheet is not None and sheet.format != "CLS":
        known = {text for column in id_candidates(sheet, options) for text in sheet.texts(column)}
        columns = id_candidates(data, options)
        shared = overlaps(known, [*map(data.texts, columns)])
        return columns[shared.index(max(shared))]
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
        wordy = share_of_text(data, column) > 0.9 and not is_date(texts[0])
        labels = (
            (wordy and not genotype(texts[0]))
            or names.IDENTIFIER.fullmatch(data.names[column])
            or (column == first and _are_serial_numbers(texts))
        )
        if labels and distinct(column) >= min(data.rows, max(5, 0.6 * data.rows)):
            return column
    return first if is_index(data, first, expected) else None


def id_candidates(table: RawTable, options: DataOptions) -> list[int]:
    """Columns that may hold the ids to join by, the likeliest first."""
    if options.id and (named := names.position(options.id, table.names)) is not None:
        return [named]
    by_name = [
        column
        for pattern in (names.SAMPLE, names.SUBJECT, names.IDENTIFIER)
        for column, name in enumerate(table.names[:1000])
        if pattern.fullmatch(name)
    ]
    textual = [at for at in leading(table) if at == 0 or _holds_names(table, at)]
    return list(dict.fromkeys(by_name + textual))


def _holds_names(table: RawTable, column: int) -> bool:
    """Text, but not a few classes, which any two tables may share."""
    is_varied = len(set(table.texts(column))) > min(_MOST_CLASSES, table.rows / 3)
    return is_varied and share_of_text(table, column) > 0.5


def ids_in(sheet: RawTable, options: DataOptions) -> dict[str, str]:
    """The texts that may be ids, each with the name of the likeliest column that has it."""
    columns = reversed(id_candidates(sheet, options))
    return {text: sheet.names[at] for at in columns for text in sheet.texts(at) if text}


def prefixes(ids: Sequence[str]) -> list[str]:
    """The letters before each id's number, if they sort the samples into a few classes."""
    found = [match[1] if (match := _NUMBERED.fullmatch(each)) else "" for each in ids]
    is_sorted = 1 < len(set(found) - {""}) <= len(ids) / 4 and 5 * found.count("") <= len(ids)
    return found if is_sorted else []


def is_index(data: RawTable, column: int, expected: Collection[str]) -> bool:
    if not names.INDEX.fullmatch(data.names[column]):
        return False
    texts = data.texts(column)
    labels_rows = not any(parsed(text).form == Form.MARKED for text in texts)
    return not data.names[column] or (labels_rows and data.names[column] not in expected)


def _are_serial_numbers(texts: list[str]) -> bool:
    """Whether whole numbers are padded with zeros, or rise from each row to the next."""
    if not all(text.isdecimal() and len(text) < 30 for text in texts):
        return False
    padded = any(len(text) > 1 and text[0] == "0" for text in texts)
    return padded or (len(texts) >= 10 and all(int(a) < int(b) for a, b in pairwise(texts)))


def leading(table: RawTable) -> range:
    return range(min(_LEADING_COLUMNS, len(table.names)))


def share_of_text(table: RawTable, column: int) -> float:
    if np.isfinite(cells := table.cells[column, :1000]).all():
        return 0.0
    texts = table.words.spell(cells)
    kinds = Counter(parsed(text).form for text in texts)
    present = len(texts) - kinds[Form.GAP] - kinds[Form.PLACEHOLDER]
    return kinds[Form.WORD] / present if present else 0.0
