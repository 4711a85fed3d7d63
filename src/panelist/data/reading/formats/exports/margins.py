"""Rows above the numbers that describe the samples, in the table of any program."""

from collections.abc import Collection
from dataclasses import replace
from itertools import chain

import numpy as np
import pandas as pd

from panelist.data.reading.cells.raw import RawTable
from panelist.data.reading.cells.spelling import Form, parsed
from panelist.data.reading.formats.exports.description import Export, literal
from panelist.data.reading.formats.exports.quantities import naming

_SEARCHED_ROWS, _SEARCHED_COLUMNS = 30, 100
_FEWEST_SAMPLES = 3


def with_headings(table: RawTable, sheet_ids: Collection[str]) -> RawTable:
    """Where the samples recur under a heading for each quantity, the headings join their names."""
    columns = [at for at, name in enumerate(table.names) if name in sheet_ids]
    samples = {table.names[at] for at in columns}
    if len(samples) >= _FEWEST_SAMPLES and len(columns) >= 2 * len(samples):
        for row in _above(table):
            headings = pd.Series(row).replace("", None).ffill().fillna("").tolist()
            if len({(headings[at], table.names[at]) for at in columns}) == len(columns):
                names = zip(headings, table.names, strict=True)
                return replace(table, names=[" ".join(pair).strip() for pair in names])
    return table


def cornered(
    table: RawTable, sheet_ids: Collection[str], expected: Collection[str]
) -> tuple[RawTable, Export] | None:
    """The table and its description, if the ids stand in a row that leaves a corner empty."""
    if len(sheet_ids) < _FEWEST_SAMPLES or table.ids is not None or table.is_matrix:
        return None
    top = [*_above(table), table.names]
    glimpse = chain(
        *top, *map(table.words.spell, table.cells[2:_SEARCHED_COLUMNS, :_SEARCHED_ROWS].T)
    )
    if not any(text in sheet_ids for text in glimpse):
        return None
    skipped = len(top)
    if not any(table.names[:1]):
        top += [table.words.spell(row) for row in table.cells[:, :_SEARCHED_ROWS].T]
    ids = max(top, key=lambda row: sum(text in sheet_ids for text in set(row)))
    indent = next((at for at, text in enumerate(ids) if text), 0)
    corner = indent - (ids[indent] in sheet_ids)
    held = sum(text in sheet_ids for text in set(ids))
    if corner < 1 or held < max(_FEWEST_SAMPLES, (len(ids) - corner) / 4):
        return None
    header = next((at for at in range(top.index(ids), len(top)) if any(top[at][:corner])), 0)
    if header + 1 < skipped or not all(top[header][:corner]) or _are_measured(top[header][corner:]):
        return None
    others = [
        row for row in top[:header] if row is not ids and row[corner] and not any(row[:corner])
    ]
    ids = [*ids[:corner], ids[corner] or "sample", *ids[corner + 1 :]]
    names = [own or sample for own, sample in zip(top[header], ids, strict=True)]
    body = replace(table, names=names, cells=table.cells[:, header + 1 - skipped :], lines=None)
    named = literal(naming(body, [corner], expected))
    body.cells = np.column_stack([*map(table.words.cells, (ids, *others)), body.cells])
    label = literal(ids[corner])
    return body, Export("annotated table", corner=label, names=[named], ids=[label])


def _above(table: RawTable) -> list[list[str]]:
    width = len(table.names)
    return [(row + [""] * width)[:width] for row in table.above]


def _are_measured(texts: list[str]) -> bool:
    numbers = {text for text in texts if parsed(text).form in (Form.NUMBER, Form.MARKED)}
    return len(numbers) > len(texts) / 2
