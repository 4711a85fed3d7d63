"""Builds one table from the cells of several, and compares what they say."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from panelist.arrays import Floats, Ints
from panelist.data.meaning import vocabulary
from panelist.data.reading import patterns
from panelist.data.reading.cells.raw import RawTable, Words, chunks, word_codes
from panelist.data.reading.cells.spelling import is_ambiguous, is_unanswered, label_key, parsed
from panelist.data.reading.layout import names
from panelist.data.reading.options import DataOptions

MOST_LABELS = 12  # a column with more values holds measurements


@dataclass(frozen=True, eq=False)
class Piece:
    """A table, and where its rows go."""

    table: RawTable
    rows: Ints
    places: Ints


def merged(file: str, wanted: Sequence[str], pieces: Sequence[Piece], rows: int) -> RawTable:
    """The wanted columns. Where pieces overlap, the last that has a value gives it."""
    words, cells = Words(), np.full((len(wanted), rows), np.nan)
    tables = [each.table for each in pieces]
    decimals = {table.decimal for table in tables}
    is_filled = np.zeros(rows, bool)
    for piece in pieces:
        table = piece.table
        column_of = {name: at for at, name in enumerate(table.names)}
        to = np.array([at for at, name in enumerate(wanted) if name in column_of], np.int64)
        own = np.array([column_of[wanted[at]] for at in to.tolist()], np.int64)
        cell_of_word = _words_in(words, table, settle_marks=len(decimals) > 1)
        for part in chunks(len(to), table.rows):
            block = table.cells[own[part]][:, piece.rows]
            is_text = np.isnan(block)
            codes, place = word_codes(block[is_text]), np.ix_(to[part], piece.places)
            block[is_text] = cell_of_word[codes]
            if is_filled[piece.places].any():
                is_text[is_text] = [is_unanswered(table.words.texts[at]) for at in codes.tolist()]
                block[is_text] = cells[place][is_text]
            cells[place] = block
        is_filled[piece.places] = True
    decimal = decimals.pop() if len(decimals) == 1 else None
    whole = RawTable(file, tables[-1].format, [*wanted], cells, words, decimal=decimal)
    whole.is_plink = any(table.is_plink for table in tables)
    return whole


def _words_in(words: Words, table: RawTable, settle_marks: bool) -> Floats:
    """The table's words as cells of another list, where 1,234 could lose its file's meaning."""
    texts = table.words.texts
    cells = words.cells(texts)
    if settle_marks and table.decimal:
        for at in np.flatnonzero([*map(is_ambiguous, texts)]).tolist():
            cells[at] = parsed(texts[at]).value(table.decimal)
    return cells


def keys_of(table: RawTable, column: int, rows: Ints) -> list[str]:
    """Cells in a form that can be compared between files; empty for a gap."""
    texts = table.words.spell(table.cells[column][rows])
    return ["" if is_unanswered(text) else label_key(text) for text in texts]


def agreement(pairs: Iterable[tuple[str, str]]) -> tuple[int, int]:
    """How many pairs agree, though each side may have its own labels, and how many there are."""
    counts = Counter(pair for pair in pairs if all(pair))
    agreeing, taken = 0, set[tuple[int, str]]()
    if len({first for first, _ in counts}) > MOST_LABELS:
        return sum(count for (a, b), count in counts.items() if a == b), counts.total()
    for pair, count in counts.most_common():
        if taken.isdisjoint(enumerate(pair)):
            agreeing += count
            taken.update(enumerate(pair))
    return agreeing, counts.total()


def named_by(options: DataOptions, columns: Collection[str]) -> set[str]:
    """The columns to which an option gives a role other than that of a feature."""
    keys = {label_key(name) for name in options.named_columns}
    named = {name for name in columns if label_key(name) in keys}
    return named | patterns.matched_by(options.covariate, columns)


def names_people(name: str) -> bool:
    return names.may_identify(name) or names.FAMILY.fullmatch(name) is not None


def is_record(table: RawTable, column: int) -> bool:
    """Whether a column may say who a sample is or how it was handled, which the guards need."""
    name = table.names[column]
    if table.is_matrix or (np.abs(np.modf(table.cells[column])[0]) > 0).any():
        return False
    is_batch = vocabulary.is_batch(name) or vocabulary.is_order(name)
    return names_people(name) or is_batch or names.DATE.fullmatch(name) is not None
