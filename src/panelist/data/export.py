"""The tables that panelist writes."""

from os import PathLike
from typing import IO, Any

import numpy as np
import pandas as pd

from panelist.data.dataset import Columns, Dataset
from panelist.data.reading.cells.spelling import FORMULA_STARTS


def write_csv(frame: pd.DataFrame, path: str | PathLike[str] | IO[str]) -> None:
    """Write a table in which no text can run as a formula, and numbers stay numbers."""
    safe = frame.copy(deep=False)
    for column, dtype in enumerate(frame.dtypes):
        if dtype.kind not in "biufmM":
            codes, distinct = pd.factorize(frame.iloc[:, column])
            safe.isetitem(column, np.array([*map(_disarmed, distinct), None], object)[codes])
    safe.columns = pd.Index([_disarmed(name) for name in frame.columns])
    safe.to_csv(path, index=False, lineterminator="\n")


def _disarmed(cell: Any) -> Any:
    """Spreadsheets take a cell that starts with an apostrophe as text; our reader drops it."""
    starts = tuple(FORMULA_STARTS)
    if isinstance(cell, str) and (cell.startswith(starts) or cell.lstrip().startswith(starts)):
        return cell if cell[0] == "-" and cell[1:].isdecimal() else f"'{cell}"
    return cell


def export_table(dataset: Dataset) -> pd.DataFrame:
    """The data as it was understood: sample, outcome, then the features."""
    target, columns = dataset.target, dict(dataset.target.arrays)
    outcome = columns.pop(next(name for name in columns if name != "time"))
    if labels := getattr(target, "classes", None):
        outcome = np.array(labels, object)[outcome]
    leading = pd.DataFrame({"sample": dataset.samples, "outcome": outcome} | columns)
    renamed = {name: f"{name} (feature)" for name in leading.columns}
    return pd.concat([leading, _frame(dataset.features).rename(columns=renamed)], axis=1)


def _frame(columns: Columns) -> pd.DataFrame:
    numeric = np.delete(np.arange(len(columns)), list(columns.levels))
    labels = np.empty((len(columns.levels), columns.values.shape[1]), object)
    for at, (column, levels) in enumerate(columns.levels.items()):
        codes = np.nan_to_num(columns.values[column], nan=-1).astype(np.int64)
        labels[at] = np.array([*levels, None], object)[codes]
    numbers = pd.DataFrame(columns.values[numeric].T, columns=numeric)
    texts = pd.DataFrame(labels.T, columns=list(columns.levels), dtype=object)
    return pd.concat([numbers, texts], axis=1).sort_index(axis=1).set_axis(columns.names, axis=1)
