"""A table as plain values, from which both the page and a DataFrame are made."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import reduce
from itertools import groupby
from typing import Any, Literal

import pandas as pd

from panelist.report import wording

HELD_OUT, OPTIMISTIC, AUDIT = "Held out", "Optimistic", "Optimistic, shuffled"
UNADJUSTED = "Unadjusted for selection"


@dataclass(frozen=True)
class Column:
    key: str  # in DataFrames and CSV files
    heading: str
    values: list[Any]  # None where undefined; an interval is a dict
    show: Callable[[Any], str] = str  # anything but `str` makes it a column of numbers
    group: str = ""  # a heading over several columns
    bar: Literal["", "share", "shade", "auc"] = ""  # how the page draws the value
    on_page: bool = True  # or in DataFrames and CSV files only


@dataclass(frozen=True)
class Table:
    title: str
    guide: str  # how to read it
    columns: list[Column]  # those without any value are left out
    marked: Iterable[int] = ()  # the rows to highlight
    most_shown: int = 600  # on the page
    abridged_in_print: bool = False
    whole: bool = False  # never in a box that scrolls down

    def __len__(self) -> int:
        return len(self.columns[0].values)

    @property
    def filled(self) -> list[Column]:
        return [each for each in self.columns if any(value is not None for value in each.values)]

    def frame(self) -> pd.DataFrame:
        series = []
        for column in self.filled:
            if any(isinstance(value, dict) for value in column.values):
                parts = {"estimate": "", "low": "_low", "high": "_high"}
                for part, suffix in parts.items():
                    series.append(pd.Series(pluck(column.values, part), name=column.key + suffix))
            else:
                series.append(pd.Series(column.values, name=column.key))
        return pd.concat(series, axis=1)

    def shown(self) -> dict[str, Any]:
        """All that the template needs, with every value as text."""
        columns = [each for each in self.filled if each.on_page]
        cells = [
            [_cell(each, value) for value in each.values[: self.most_shown]] for each in columns
        ]
        groups = [(name, len(list(run))) for name, run in groupby(each.group for each in columns)]
        return {
            "title": self.title,
            "guide": self.guide,
            "groups": groups if any(name for name, _ in groups) else [],
            "columns": [
                {
                    "heading": each.heading,
                    "bar": each.bar,
                    "start": scale_start(each.values) if each.bar == "auc" else 0,
                    "style": ("text" if each.show is str else "number")
                    + (" optimistic" if each.group in (OPTIMISTIC, AUDIT) else ""),
                }
                for each in columns
            ],
            "rows": list(zip(*cells, strict=True)),
            "marked": set(self.marked),
            "left_out": max(0, len(self) - self.most_shown),
            "abridged_in_print": self.abridged_in_print,
            "whole": self.whole,
        }


def scale_start(aucs: list[wording.Interval]) -> float:
    """Where a scale that ends at 1 must start to show chance and these intervals."""
    return min(0.4, *(auc["low"] for auc in aucs))


def _cell(column: Column, value: Any) -> dict[str, Any]:
    if value is None:
        return {"text": "" if column.show is str else "–", "order": None}
    text = column.show(value)
    if column.show is str:
        return {"text": text, "order": None}
    if isinstance(value, dict):
        return {"text": text, "order": float(value["estimate"]), "interval": value}
    return {"text": text, "order": float(value)}


def pluck(entries: Iterable[Any], path: str) -> list[Any]:
    """From each entry, the value at a dotted path; None where the path ends early."""
    return [
        reduce(lambda found, key: found and found.get(key), path.split("."), entry)
        for entry in entries
    ]


def pipeline_column(entries: list[dict[str, Any]]) -> Column:
    return Column("pipeline", "Pipeline", pluck(entries, "name"))


def size_column(entries: list[dict[str, Any]]) -> Column:
    return Column("size", "Markers", pluck(entries, "size"), wording.whole)
