"""Apache Parquet."""

import ctypes
import json
import platform
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from panelist.arrays import Floats
from panelist.data.reading.cells.raw import RawTable, Words, chunks
from panelist.data.reading.cells.spelling import clean
from panelist.data.reading.formats import size_limits
from panelist.data.reading.formats.frame import EXACT_INTEGERS, NESTED, column_cells, plain_gaps
from panelist.data.reading.options import DataOptions
from panelist.data.wording import listing
from panelist.errors import InputError

_FOOTER_ITEMS = 2**31 - 1  # the library's defaults refuse very wide tables
_INDEX_KEY = b'"index_columns":'


def read(path: Path, options: DataOptions) -> RawTable:
    table = RawTable(path.name, "Parquet", [], np.empty(0), Words(), decimal=options.decimal)
    # A wide file's footer outweighs its numbers in memory, so they wait on disk until it is gone.
    with TemporaryFile() as spool:
        try:
            rows = _convert(path, table, spool)
        except InputError:
            raise
        except (pa.ArrowException, ValueError, KeyError, TypeError, OverflowError) as error:
            raise InputError(
                f"{path.name} cannot be read as Parquet ({error}). Export or download it again."
            ) from None
        _return_freed_memory()
        spool.seek(0)
        table.cells = np.fromfile(spool).reshape(len(table.names), rows)
    return table


def _convert(path: Path, table: RawTable, spool: IO[bytes]) -> int:
    """Name the table's columns and write their cells to `spool`. Returns the number of rows."""
    with closing(pq.ParquetReader()) as file:
        file.open(
            path, thrift_string_size_limit=_FOOTER_ITEMS, thrift_container_size_limit=_FOOTER_ITEMS
        )
        rows = max(0, file.metadata.num_rows)
        size_limits.check_shape(path.name, rows, file.metadata.num_columns)
        names, nested = _flat_columns(file)
        if nested:
            table.notes.append(NESTED.format(listing(nested)))
        index = _index(file)
        for name, counter in _ranges(index, rows):
            table.names.append(name)
            spool.write(column_cells(counter, table.words).data)
        levels = [at for at, name in names.items() if name in index]
        table.index_levels = len(table.names) + len(levels)
        order = levels + [at for at in names if at not in levels]
        for part in chunks(len(order), rows):
            batch = file.read_all(order[part], use_threads=False)
            if batch.num_rows != rows:
                raise pa.ArrowInvalid("its columns differ in length")
            for column in batch.itercolumns():
                spool.write(_cells(column, table.words).data)
    table.names += [
        "" if names[at].startswith("__index_level_") else clean(names[at]) for at in order
    ]
    return rows


def _flat_columns(file: pq.ParquetReader) -> tuple[dict[int, str], list[str]]:
    """The plain columns by their number in the file, and the names of the nested ones."""
    names, nested, at = {}, [], 0
    for field in file.schema_arrow:
        if _stored(field.type).num_fields:
            nested.append(clean(field.name))
        else:
            names[at] = field.name
        at += _leaves(field.type)
    return names, nested


def _stored(type: pa.DataType) -> pa.DataType:
    return getattr(type, "storage_type", type)


def _leaves(type: pa.DataType) -> int:
    """How many of the file's columns a type takes."""
    type = _stored(type)
    return sum(_leaves(type.field(at).type) for at in range(type.num_fields)) or 1


def _return_freed_memory() -> None:
    """glibc would keep the footer's many small blocks for as long as the process lives."""
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).malloc_trim(0)


def _index(file: pq.ParquetReader) -> list[Any]:
    """The levels of a pandas index: the name of a column, or the description of a range."""
    # Parsing all of this JSON would take gigabytes for a wide table.
    about = (file.metadata.metadata or {}).get(b"pandas", b"")
    if (at := about.find(_INDEX_KEY)) < 0:
        return []
    listed = about[at + len(_INDEX_KEY) : at + 10_000].decode(errors="replace").lstrip()
    return list(json.JSONDecoder().raw_decode(listed)[0])


def _ranges(index: list[Any], rows: int) -> Iterator[tuple[str, range]]:
    """The levels that pandas stores as a range, unless they merely count the rows."""
    for level in index:
        if isinstance(level, dict):
            counter = range(level["start"], level["stop"], level["step"])
            name = "" if level["name"] is None else clean(str(level["name"]))
            if len(counter) == rows and (name or counter != range(rows)):
                yield name, counter


def _cells(column: pa.ChunkedArray, words: Words) -> Floats:
    is_integer = pa.types.is_integer(column.type)
    if is_integer or pa.types.is_floating(column.type):
        cells = plain_gaps(column.to_numpy().astype(np.float64))
        if not is_integer or not (np.abs(cells) >= EXACT_INTEGERS).any():
            return cells
    return column_cells(np.fromiter(column.to_pylist(), object), words)
