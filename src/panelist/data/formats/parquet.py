"""Apache Parquet."""

import re
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from panelist.data import limits
from panelist.data.cells import Table, Words, chunks
from panelist.data.formats.frame import EXACT_INTEGERS, column_cells, plain_gaps
from panelist.data.options import DataOptions
from panelist.data.spelling import clean
from panelist.errors import InputError

_FOOTER_ITEMS = 2**31 - 1  # the library's defaults refuse very wide tables
_INDEX_COLUMNS = re.compile(rb'"index_columns": \[(".*?")\]')


def read(path: Path, options: DataOptions) -> Table:
    try:
        table = _read(path)
    except (pa.ArrowException, UnicodeError, OverflowError) as error:
        raise InputError(
            f"{path.name} cannot be read as Parquet ({error}). Export or download it again."
        ) from None
    table.decimal = options.decimal
    return table


def _read(path: Path) -> Table:
    words = Words()
    with pq.ParquetFile(
        path, thrift_string_size_limit=_FOOTER_ITEMS, thrift_container_size_limit=_FOOTER_ITEMS
    ) as file:
        rows = file.metadata.num_rows
        names = file.schema_arrow.names
        limits.check_shape(path.name, rows, len(names))
        if file.metadata.num_columns != len(names):
            raise InputError(f"{path.name} has nested columns. Flatten them, or leave them out.")
        order = np.roll(np.arange(len(names)), _index_levels(file)).tolist()
        cells = np.empty((len(names), max(0, rows)))
        for part in chunks(len(names), rows):
            batch = file.reader.read_all(order[part], use_threads=False)
            if batch.num_rows != rows:
                raise pa.ArrowInvalid("its columns differ in length")
            _fill(cells[part], batch, words)
    names = ["" if names[at] == "__index_level_0__" else clean(names[at]) for at in order]
    return Table(path.name, "Parquet", names, cells, words)


def _index_levels(file: pq.ParquetFile) -> int:
    """How many of the last columns hold a pandas index, which belongs in front."""
    # Parsing all of this JSON would take gigabytes for a wide table.
    listed = _INDEX_COLUMNS.search((file.metadata.metadata or {}).get(b"pandas", b""), 0, 10_000)
    return 0 if listed is None else listed[1].count(b'", "') + 1


def _fill(cells: np.ndarray, batch: pa.Table, words: Words) -> None:
    for at, column in enumerate(batch.columns):
        is_integer = pa.types.is_integer(column.type)
        if is_integer or pa.types.is_floating(column.type):
            cells[at] = plain_gaps(column.to_numpy())
            if not is_integer or not (np.abs(cells[at]) >= EXACT_INTEGERS).any():
                continue
        cells[at] = column_cells(np.fromiter(column.to_pylist(), object), words)
