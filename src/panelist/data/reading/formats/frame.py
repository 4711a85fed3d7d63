"""A pandas DataFrame."""

from typing import Any

import numpy as np
import pandas as pd

from panelist.arrays import Floats
from panelist.data.reading.cells.raw import RawTable, Words, chunks
from panelist.data.reading.cells.spelling import clean
from panelist.data.reading.formats import size_limits
from panelist.data.reading.options import DataOptions
from panelist.data.wording import listing
from panelist.errors import InputError

EXACT_INTEGERS = 2**53
NESTED = "Left out as lists or records, which are no single measurement: {}."


def read(frame: Any, options: DataOptions) -> RawTable:
    if not isinstance(frame, pd.DataFrame):
        raise InputError(f"The data must be a path or a DataFrame, not {type(frame).__name__}.")
    file = "the sample sheet" if frame is options.samples else "the DataFrame"
    size_limits.check_shape(file, *frame.shape)
    index = frame.index
    counts_rows = index.name is None and index.equals(pd.RangeIndex(len(index)))
    levels = 0 if counts_rows else index.nlevels
    names = [_name(name) for name in index.names[:levels]] + [_name(n) for n in frame.columns]
    words = Words()
    cells = np.empty((len(names), len(frame)))
    for level in range(levels):
        cells[level] = column_cells(index.get_level_values(level), words)
    dtypes = frame.dtypes.to_numpy()
    is_number = {dtype: dtype.kind in "iuf" for dtype in set(dtypes)}
    numeric = np.array([is_number[dtype] for dtype in dtypes], bool)
    for part in chunks(len(numeric), len(frame)):
        columns = part.start + np.flatnonzero(numeric[part])
        block = frame.iloc[:, part] if numeric[part].all() else frame.iloc[:, columns]
        numbers = block.to_numpy(np.float64, na_value=np.nan).T
        cells[levels + columns] = plain_gaps(numbers)
        numeric[columns] = ~(np.abs(numbers) >= EXACT_INTEGERS).any(axis=1)
    nested = []
    for column in np.flatnonzero(~numeric).tolist():
        values = frame.iloc[:, column]
        if values.dtype.kind == "O" and any(map(_holds_several, set(map(type, values)))):
            nested.append(levels + column)
        else:
            cells[levels + column] = column_cells(values, words)
    table = RawTable(
        file, "DataFrame", names, cells, words, decimal=options.decimal, index_levels=levels
    )
    if nested:
        table.notes.append(NESTED.format(listing(table.drop(nested))))
    return table


def _holds_several(kind: type) -> bool:
    return issubclass(kind, list | tuple | set | dict | np.ndarray)


def _name(label: Any) -> str:
    if isinstance(label, tuple):
        return " ".join(filter(None, map(_name, label)))
    return "" if label is None or label != label else clean(str(label))


def plain_gaps(numbers: Floats) -> Floats:
    """Other programs' NaNs carry bits that would be taken for words."""
    return np.where(np.isnan(numbers), np.nan, numbers)


def column_cells(values: Any, words: Words) -> Floats:
    """The cells of a column of any type. All but floats become text, so long ids survive."""
    objects = np.asarray(values, object)
    cells = np.full(len(objects), np.nan)
    texts = {}
    for row in np.flatnonzero(~pd.isna(objects)).tolist():
        value = objects[row]
        if isinstance(value, float | np.floating):
            cells[row] = value
        else:
            texts[row] = value.decode(errors="replace") if isinstance(value, bytes) else str(value)
    cells[list(texts)] = words.cells(list(texts.values()))
    return cells


def outcome_table(outcome: Any, data: RawTable) -> RawTable:
    """An outcome given as one value for each row, as a table of one column."""
    if (shape := np.asarray(outcome, object).shape) != (data.rows,):
        raise InputError(
            f"The outcome must be a column's name, or one value for each of the {data.rows:,} "
            f"samples of {data.file}; its shape is {shape}."
        )
    words = Words()
    name = _name(getattr(outcome, "name", None)) or "outcome"
    cells = column_cells(outcome, words)
    return RawTable(data.file, data.format, [name], cells[None], words)


def in_order_of(frame: Any, outcome: Any) -> Any:
    """A Series in the row order of a DataFrame, as pandas would align them."""
    if not (isinstance(frame, pd.DataFrame) and isinstance(outcome, pd.Series)):
        return outcome
    if outcome.index.equals(frame.index):
        return outcome
    if outcome.index.is_unique and frame.index.isin(outcome.index).any():
        return outcome.reindex(frame.index)
    raise InputError(
        "The index of the outcome does not match that of the DataFrame. Give both the same "
        "index, or pass outcome.to_numpy() to match them by position."
    )
