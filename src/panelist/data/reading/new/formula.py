"""Reads a table of weights: the formula of a published score."""

from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np
import pandas as pd

from panelist.arrays import Floats
from panelist.data.reading.cells.raw import RawTable
from panelist.data.reading.cells.reader import CellReader
from panelist.data.reading.cells.spelling import is_bound, label_key
from panelist.data.reading.formats import load
from panelist.data.reading.options import DataOptions
from panelist.data.wording import listing, quoted
from panelist.errors import InputError, Stop, suggestion

INTERCEPT, THRESHOLD, BASELINE = CONSTANTS = "(intercept)", "(threshold)", "(baseline survival)"
COMPETING = "competing_weight"
Weights = dict[tuple[str, str], float]  # by feature and class


@dataclass(frozen=True, eq=False)
class Formula:
    file: str
    terms: list[str]  # each a column, or COLUMN=LEVEL
    weights: Floats  # (scores, terms)
    constants: dict[str, Floats]  # (scores,) the rows among CONSTANTS that the table has
    classes: list[str] = field(default_factory=list)  # if each has a score of its own
    competing: Floats | None = None  # (1, terms) the weights for a competing event

    def constant(self, name: str) -> float | None:
        return float(self.constants[name][0]) if name in self.constants else None

    @classmethod
    def read(cls, source: Any, decimal: str | None = None) -> Self:
        """From a file, a DataFrame or a mapping. `decimal` serves only where it is in doubt."""
        if isinstance(source, dict | pd.Series):
            source = pd.DataFrame(source.items(), columns=["feature", "weight"])
        try:
            return cls._of(load(source, DataOptions()))
        except Stop as stop:
            if stop.cause == "decimal mark" and decimal:
                return cls._of(load(source, DataOptions(decimal=decimal)))
            raise

    @classmethod
    def _of(cls, table: RawTable) -> Self:
        if table.file == "the DataFrame":
            table.file = "the table of weights"
        place = {label_key(name): at for at, name in reversed([*enumerate(table.names)])}
        if not {"feature", "weight"} <= place.keys():
            raise InputError(
                f"{table.file} is neither a study's folder nor a table of weights, which has the "
                f"columns 'feature' and 'weight'. Its columns are {listing(table.names)}."
            )
        weights = _weights(table, place, "weight")
        others = _weights(table, place, COMPETING) if COMPETING in place else {}
        return cls._arranged(table.file, weights, others)

    @classmethod
    def _arranged(cls, file: str, weights: Weights, others: Weights) -> Self:
        classes = [*dict.fromkeys(label for _, label in weights)]
        if any(classes) and len(classes) < 3:
            raise InputError(
                f"The column 'class' of {file} is for three classes or more; give the reference "
                f"class an {INTERCEPT} of 0. For two classes, delete the column."
            )
        by_name = {
            name: np.array([weights.get((name, label), 0.0) for label in classes])
            for name, _ in weights
        }
        constants = {name: by_name.pop(name) for name in CONSTANTS if name in by_name}
        for name in by_name:
            if name[0] + name[-1] == "()" and (near := suggestion(name, CONSTANTS)):
                raise InputError(f"{file} has a row {quoted(name)}, which is not known.{near}")
        # A lasso's table lists every marker that it did not choose, too.
        if not (
            terms := [
                name for name, each in by_name.items() if each.any() or others.get((name, ""))
            ]
        ):
            raise InputError(f"{file} has no feature with a weight other than 0.")
        matrix = np.transpose([by_name[name] for name in terms])
        competing = np.array([[others.get((name, ""), 0.0) for name in terms]]) if others else None
        return cls(file, terms, matrix, constants, [*filter(None, classes)], competing)


def _weights(table: RawTable, place: dict[str, int], column: str) -> Weights:
    names, written = table.texts(place["feature"]), table.texts(place[column])
    labels = table.texts(place["class"]) if "class" in place else [""] * table.rows
    rows = np.flatnonzero([*map(any, zip(names, written, strict=True))])
    has_classes, lines, weights = any(labels), table.lines, Weights()
    for row, weight in zip(
        rows, CellReader(table, rows, names).numbers(place[column]), strict=True
    ):
        name = _as_constant(names[row])
        where = f"{table.file}, " + (f"row {row + 1}" if lines is None else f"line {lines[row]}")
        if not name:
            raise InputError(f"{where} has a weight, but no feature. Name it, or delete it.")
        if not np.isfinite(weight) or is_bound(written[row]):
            raise InputError(
                f"{where}: the {column} of {quoted(name)} is {quoted(written[row])}. Write a "
                "plain number, or delete the row."
            )
        if (name, labels[row]) in weights:
            raise InputError(f"{where} repeats {quoted(name)}. Give it one weight.")
        if has_classes and not labels[row]:
            raise InputError(f"{where} has no class. Fill it in.")
        weights[name, labels[row]] = float(weight)
    return weights


def _as_constant(name: str) -> str:
    key = label_key(name)
    return INTERCEPT if key == "intercept" else key if key in CONSTANTS else name
