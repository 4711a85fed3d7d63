"""A data frame or a matrix that R saved, alone in .rds or among other objects in .RData."""

import bz2
import gzip
import io
import lzma
import warnings
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from panelist.data.reading.cells.raw import RawTable
from panelist.data.reading.formats import frame
from panelist.data.reading.formats.texts import text
from panelist.data.reading.options import DataOptions
from panelist.data.wording import listing, quoted
from panelist.errors import Choice, InputError, Stop

_OPENERS: dict[bytes, Any] = {b"\x1f\x8b": gzip.open, b"BZ": bz2.open, b"\xfd7": lzma.open}
_ADVICE = "Save a data frame or a numeric matrix with saveRDS()."


def read(path: Path, options: DataOptions) -> RawTable:
    tables = _tables(_objects(path, options))
    if not tables:
        raise InputError(f"{path.name} holds no table. {_ADVICE}")
    name = _chosen(tables, path, options)
    table = replace(frame.read(tables[name], options), file=path.name, format="R")
    if len(tables) > 1:
        table.reading["sheet"] = name
        table.notes.append(f"The object {quoted(name)} of {path.name} was read.")
    return table


def _objects(path: Path, options: DataOptions) -> Any:
    try:
        import rdata
    except ImportError:
        raise InputError(
            f"{path.name} needs an extra: pip install 'panelist[r]'. Or save it as CSV."
        ) from None
    with path.open("rb") as file:
        content = text.unpacked(path, _OPENERS.get(file.read(2), open))
    classes: dict[Any, Any] = {
        **rdata.conversion.DEFAULT_CLASS_MAP,
        "Date": lambda days, _: pd.to_datetime(days, unit="D").strftime("%Y-%m-%d").to_numpy(),
        "POSIXct": lambda seconds, _: pd.to_datetime(seconds, unit="s").to_numpy().astype(str),
    }
    try:
        with warnings.catch_warnings(action="ignore"):  # of subclasses, such as a tibble
            return rdata.read_rds(
                io.BytesIO(content), constructor_dict=classes, default_encoding=options.encoding
            )
    except Exception as error:  # the library has no error of its own
        raise InputError(
            f"{path.name} cannot be read as a file of R ({error}). {_ADVICE}"
        ) from None


def _tables(saved: Any) -> dict[str, pd.DataFrame]:
    """By name. A workspace and a list, such as edgeR's, may hold several."""
    tables = {}
    for name, each in saved.items() if isinstance(saved, dict) else [("", saved)]:
        if isinstance(each, pd.DataFrame):
            is_numbered = isinstance(each.index, pd.RangeIndex)
            tables[str(name)] = each.reset_index(drop=True) if is_numbered else each
        elif getattr(each, "ndim", 0) == 2:
            matrix = pd.DataFrame(each) if isinstance(each, np.ndarray) else each.to_pandas()
            tables[str(name)] = matrix.rename_axis(index=None, columns=None)
    return tables


def _chosen(tables: dict[str, pd.DataFrame], path: Path, options: DataOptions) -> str:
    if options.sheet is not None:
        if options.sheet not in tables:
            raise InputError(
                f"{path.name} has no table {options.sheet!r}. Choose among {listing(tables, 20)}."
            )
        return options.sheet
    suited = [name for name, table in tables.items() if options.outcome_column in table.columns]
    if options.samples is not None:
        suited = [name for name in tables if name not in suited]
    if len(suited := suited or list(tables)) == 1:
        return suited[0]
    found = f"{path.name} holds several tables: {listing(suited, 20)}."
    raise Stop(
        f"{found} Choose one with --sheet (or, for a sample sheet, --samples-sheet).",
        "sheet",
        f"{found} Which is meant?",
        [Choice(name, {"sheet": name}) for name in suited],
    )
