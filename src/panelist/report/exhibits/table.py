"""A table as plain values, from which both the page and a DataFrame are made."""

from collections.abc import Callable, Iterable
from dataclasses import astuple, dataclass
from itertools import groupby
from typing import Any, Literal

import pandas as pd

from panelist.report.text import wording
from panelist.report.text.wording import Context
from panelist.report.text.words import Words
from panelist.study.results.schema.result import PipelineEntry
from panelist.validation.intervals import Interval

OPTIMISTIC, AUDIT = "Optimistic", "Optimistic, shuffled"
UNADJUSTED = "Unadjusted for selection"


@dataclass(frozen=True)
class Column:
    key: str  # in DataFrames and CSV files
    heading: str
    values: list[Any]  # None where undefined
    show: Callable[[Any], str] = str  # anything but `str` makes it a column of numbers
    group: str = ""  # a heading over several columns
    bar: Literal["", "share", "shade", "interval"] = ""  # how the page draws the value
    on_page: bool = True  # or in DataFrames and CSV files only
    chance: float = 0.5  # where an interval's bar marks it
    texts: list[str] | None = None  # where each row has a way of its own to show its number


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
            if any(isinstance(value, Interval) for value in column.values):
                rows = [astuple(each) if each else (None,) * 3 for each in column.values]
                for suffix, part in zip(
                    ("", "_low", "_high"), zip(*rows, strict=True), strict=True
                ):
                    series.append(pd.Series(part, name=column.key + suffix))
            else:
                series.append(pd.Series(column.values, name=column.key))
        return pd.concat(series, axis=1)

    def shown(self) -> Context:
        """All that the template needs, with every value as text."""
        columns = [each for each in self.filled if each.on_page]
        cells = [
            [_cell(each, row) for row in range(min(len(self), self.most_shown))] for each in columns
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
                    "start": scale_start(each.values, each.chance) if each.bar == "interval" else 0,
                    "chance": each.chance,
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


def scale_start(figures: list[Interval], chance: float) -> float:
    """Where a scale that ends at 1 must start to show chance and these intervals."""
    return max(-1, min(chance - (1 - chance) / 5, *(each.low for each in figures if each)))


def _cell(column: Column, row: int) -> Context:
    if (value := column.values[row]) is None:
        return {"text": "" if column.show is str else "–", "order": None}
    text = column.texts[row] if column.texts else column.show(value)
    if column.show is str:
        return {"text": text, "order": None}
    if isinstance(value, Interval):
        return {"text": text, "order": float(value.estimate), "interval": value}
    return {"text": text, "order": float(value)}


def pipeline_column(entries: list[PipelineEntry]) -> Column:
    return Column("pipeline", "Pipeline", [each.name for each in entries])


def size_column(entries: list[PipelineEntry]) -> Column:
    return Column("size", "Markers", [each.size for each in entries], wording.whole)


def performance_column(words: Words, heading: str, figures: list[Interval]) -> Column:
    heading += " (95% interval)"
    return Column(words.key, heading, figures, words.interval, bar="interval", chance=words.chance)


def of_each(records: Iterable[Any], field: str) -> list[Any]:
    return [getattr(record, field) for record in records]


def values_of(frame: pd.DataFrame) -> dict[Any, list[Any]]:
    """By column, with None for whatever is missing or empty."""
    return frame.astype(object).where(frame.notna() & (frame != ""), None).to_dict("list")


def held_out_column(words: Words, figures: list[Interval]) -> Column:
    return performance_column(words, f"{words.standing} {words.metric}", figures)
