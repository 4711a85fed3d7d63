"""Apache Parquet."""

import ctypes
import platform
import re
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from panelist.arrays import Floats
from panelist.data import limits
from panelist.data.cells import Table, Words, chunks
from panelist.data.formats.frame import EXACT_INTEGERS, column_cells, plain_gaps
from panelist.data.options import DataOptions
from panelist.data.spelling import clean
from panelist.errors import InputError

_FOOTER_ITEMS = 2**31 - 1  # the library's defaults refuse very wide tables
_INDEX_COLUMNS = re.compile(rb'"index_columns": \[(".*?")\]')


def read(path: Path, options: DataOptions) -> Table:
    words = Words()
    # A wide file's footer outweighs its numbers in memory, so they wait on disk until it is gone.
    with TemporaryFile() as spool:
        try:
            names, rows = _convert(path, words, spool)
        except (pa.ArrowException, UnicodeError, OverflowError) as error:
            raise InputError(
                f"{path.name} cannot be read as Parquet ({error}). Export or download it again."
            ) from None
        _return_freed_memory()
        spool.seek(0)
        cells = np.fromfile(spool).reshape(len(names), rows)
    return Table(path.name, "Parquet", names, cells, words, decimal=options.decimal)


def _convert(path: Path, words: Words, spool: IO[bytes]) -> tuple[list[str], int]:
    """Write the cells to `spool`, column after column. Returns the names and the number of rows."""
    with closing(pq.ParquetReader()) as file:
        file.open(
            path, thrift_string_size_limit=_FOOTER_ITEMS, thrift_container_size_limit=_FOOTER_ITEMS
        )
        rows = max(0, file.metadata.num_rows)
        names = file.schema_arrow.names
        limits.check_shape(path.name, rows, len(names))
        if file.metadata.num_columns != len(names):
            raise InputError(f"{path.name} has nested columns. Flatten them, or leave them out.")
        order = np.roll(np.arange(len(names)), _index_levels(file)).tolist()
        for part in chunks(len(names), rows):
            batch = file.read_all(order[part], use_threads=False)
            if batch.num_rows != rows:
                raise pa.ArrowInvalid("its columns differ in length")
            for column in batch.itercolumns():
                spool.write(_cells(column, words).data)
    return ["" if names[at] == "__index_level_0__" else clean(names[at]) for at in order], rows


def _return_freed_memory() -> None:
    """glibc would keep the footer's many small blocks for as long as the process lives."""
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).malloc_trim(0)


def _index_levels(file: pq.ParquetReader) -> int:
    """How many of the last columns hold a pandas index, which belongs in front."""
    # Parsing all of this JSON would take gigabytes for a wide table.
    listed = _INDEX_COLUMNS.search((file.metadata.metadata or {}).get(b"pandas", b""), 0, 10_000)
    return 0 if listed is None else listed[1].count(b'", "') + 1


def _cells(column: pa.ChunkedArray, words: Words) -> Floats:
    is_integer = pa.types.is_integer(column.type)
    if is_integer or pa.types.is_floating(column.type):
        cells = plain_gaps(column.to_numpy().astype(np.float64))
        if not is_integer or not (np.abs(cells) >= EXACT_INTEGERS).any():
            return cells
    return column_cells(np.fromiter(column.to_pylist(), object), words)
