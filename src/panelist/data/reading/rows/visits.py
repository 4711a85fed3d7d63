"""Recognises a survival table whose rows are a patient's visits, or stretches of follow-up."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from enum import Enum
from functools import cached_property

import numpy as np
import pandas as pd

from panelist.arrays import Bools, Floats, Ints
from panelist.data.meaning import vocabulary
from panelist.data.meaning.ties import tie_by_names
from panelist.data.reading.cells.dates import days_of
from panelist.data.reading.cells.raw import RawTable
from panelist.data.reading.cells.reader import CellReader
from panelist.data.reading.cells.spelling import is_date, is_gap
from panelist.data.reading.layout import names
from panelist.data.reading.layout.tables import Layout
from panelist.data.reading.options import DataOptions
from panelist.data.reading.targets.labels import labels_of, outcome_labels
from panelist.data.reading.targets.times import read_times
from panelist.data.wording import quoted
from panelist.errors import InputError

_OCCASION = re.compile(r"(?i)visit|time.?point|occasion|wave|start|event.name|^(tp?|cycle)$")
_OF_THE_LAB = {"run", "assay", "analysis", "extraction", "scan", "processing", "injection"}
_BASELINE = re.compile(r"(?i)(?<![a-z])(base ?line|bl|screen(ing)?|pre|before|enrol+ment)(?![a-z])")
_LATER = re.compile(r"(?i).+[-_. ]((v|visit|tp|time(point)?|day|wk|week|month|fu)[-_ ]?\d+|post)")
_DAYS = {"w": 7, "m": 30, "y": 365}
_NARROW, _ENDS = 300, 30  # of a wider table's columns, those at its ends or with a telling name
_FEWEST_PATIENTS = 3  # with several rows
_FEWEST_STEPS = 12  # from a row to the patient's next, which do not all rise by chance
_MOST, _NEARLY_ALL = 0.8, 0.95
_REACH = 0.2  # of the longest follow-up; months fall far shorter of a follow-up in days


class Form(Enum):
    REPEATED = "repeat the follow-up of"  # each row has the patient's whole follow-up
    REMAINING = "count down the follow-up of"  # each has what is left of it
    STRETCHES = "are stretches of the follow-up of"  # each has its own end, and what happened then


@dataclass(frozen=True, eq=False)
class Clock:
    """What puts a patient's rows in order."""

    name: str | None  # None for the ids
    values: Floats
    is_follow_up: bool = False  # it counts from the same start, and in the same unit
    is_marker: bool = False  # as the age at each visit is


@dataclass(frozen=True, eq=False)
class Rows:
    """Follow-up as it is written, in some layout's rows."""

    patients: Ints
    times: Floats
    labels: Ints  # -1 for a gap

    @cached_property
    def has_several(self) -> Bools:
        return np.bincount(self.patients)[self.patients] > 1

    def steps(self, order: Floats | None = None) -> tuple[Ints, Ints]:
        """Each row that another of its patient follows, and that one. Else in the file's order."""
        rows = np.lexsort((self.patients,) if order is None else (order, self.patients))
        is_same = np.diff(self.patients[rows]) == 0
        return rows[:-1][is_same], rows[1:][is_same]

    def least(self, values: Floats) -> Floats:
        """For each row, its patient's."""
        least = np.full(self.patients.max() + 1, np.nan)
        np.fmin.at(least, self.patients, values)
        return least[self.patients]

    def agree_in(self, values: Floats, tolerance: float = 0) -> bool:
        spread = -self.least(-values) - self.least(values)
        return _share(~(spread[self.has_several] > tolerance)) >= _MOST


@dataclass(frozen=True, eq=False)
class Visits:
    rows: Rows
    form: Form
    clock: Clock | None  # None if the rows may as well be samples of one moment


def find_visits(layout: Layout, options: DataOptions) -> Visits | None:
    """Among the layout's rows, by the first column of patients under which they form a pattern."""
    place = layout.outcome_column(options)
    if place is None or options.time is None:
        return None
    times = read_times(layout, "--time", options.time).values
    if options.event_time:
        times = np.fmax(times, read_times(layout, "--event-time", options.event_time).values)
    labels = _codes(outcome_labels(_texts(layout, *place), options))
    for keys in _patients(layout, options):
        codes = _codes(keys)
        codes[codes < 0] = codes.max() + 1 + np.arange((codes < 0).sum())
        rows = Rows(codes, times, labels)
        fewest = _FEWEST_PATIENTS if options.landmark is None else 1
        if (np.bincount(codes) > 1).sum() >= fewest and (found := _pattern(rows, layout, options)):
            return found
    if options.landmark is None:
        return None
    rows = Rows(np.arange(len(times)), times, labels)
    return Visits(rows, Form.REPEATED, _told(rows, layout, options))


def _patients(layout: Layout, options: DataOptions) -> Iterator[list[str]]:
    """Ways to tell whose each row is."""
    ties = tie_by_names(layout, layout.rows, replace(options, group=None, independent=None))
    yield ties.samples
    tables = [each for each in layout.tables if not each.is_matrix]
    named = [name for each in tables for name in each.names[:_NARROW] if names.may_identify(name)]
    first = layout.tables[0].names[:1] * (not layout.has_ids)
    for name in dict.fromkeys([*ties.subjects, *named, *filter(None, [options.group]), *first]):
        if name not in options.outcome_columns and not names.FAMILY.fullmatch(name):
            with suppress(InputError):
                yield labels_of(_texts(layout, *layout.column("--group", name)))
    yield from (keys for source, keys in ties.keys.items() if source not in ties.subjects)


def _pattern(rows: Rows, layout: Layout, options: DataOptions) -> Visits | None:
    told = _told(rows, layout, options)
    columns = [(told.name or "", told.values)] if told else [*_columns(rows, layout, options)]
    has_one_label = rows.agree_in(np.where(rows.labels < 0, np.nan, rows.labels))
    if rows.agree_in(rows.times):
        if not has_one_label:
            return None
        clocks = [x for name, values in columns if (x := _clock(rows, name, values))]
        clocks.sort(key=lambda each: (not each.is_follow_up, each.is_marker))
        return Visits(rows, Form.REPEATED, told or next(iter(clocks), _by_ids(layout)))
    before, after = rows.steps(rows.times)
    slack = min(1, np.nanmax(rows.times) / 100)  # for rounding, and for a start on the next day
    for name, values in columns:
        pause = values[after] - rows.times[before]
        is_in_turn = (pause >= -1e-9) & (values[after] < rows.times[after])
        if _share(is_in_turn) >= _NEARLY_ALL and _share(pause <= slack) > 0.5:
            return Visits(rows, Form.STRETCHES, Clock(name, values, True))
        if has_one_label and rows.agree_in(values + rows.times, slack):
            return Visits(rows, Form.REMAINING, Clock(name, values, True))
    # Without a column of starts, nothing happens in any row but a patient's last.
    earlier, last = rows.labels[before], rows.labels[np.setdiff1d(after, before)]
    is_rising = _share(rows.times[after] > rows.times[before]) >= _NEARLY_ALL
    if is_rising and len({*earlier}) == 1 and (last != earlier[0]).sum() >= _FEWEST_STEPS:
        return Visits(rows, Form.STRETCHES, told or Clock(options.time, rows.times, True))
    return None


def _told(rows: Rows, layout: Layout, options: DataOptions) -> Clock | None:
    if not options.visit_time:
        return None
    table, column = layout.column("--visit-time", options.visit_time)
    values = _positions(rows, layout, table, column)
    if values is None or np.isnan(values).all():
        raise InputError(f"--visit-time {options.visit_time!r} holds neither times nor dates.")
    is_late = values > rows.times
    if _share(is_late) > 1 - _MOST and rows.agree_in(rows.times):
        raise InputError(
            f"{is_late.sum():,} visits in {quoted(table.names[column])} lie after the end of the "
            "follow-up. Count both times from the same start, and in the same unit."
        )
    return Clock(table.names[column], values, True)


def _columns(rows: Rows, layout: Layout, options: DataOptions) -> Iterator[tuple[str, Floats]]:
    for table in (each for each in layout.tables if not each.is_matrix):
        width = len(table.names)
        for column, name in enumerate(table.names):
            is_near = width <= _NARROW or not _ENDS <= column < width - _ENDS
            if name in options.outcome_columns or not (is_near or _is_telling(name)):
                continue
            with suppress(InputError):
                if (values := _positions(rows, layout, table, column)) is not None:
                    yield name, values


def _is_telling(name: str) -> bool:
    words = {*vocabulary.words(name)}
    if words & _OF_THE_LAB or vocabulary.is_handling(name) or vocabulary.mentions_batch(name):
        return False
    return bool(_OCCASION.search(name) or names.DATE.fullmatch(name) or "since" in words) or (
        vocabulary.is_bare_time(name) or (vocabulary.is_time(name) and _is_of_sampling(words))
    )


def _is_of_sampling(words: set[str]) -> bool:
    return not words.isdisjoint({"sample", "sampling", "draw", "collection", "study", "from"})


def _positions(rows: Rows, layout: Layout, table: RawTable, column: int) -> Floats | None:
    """Numbers, days since the patient's first date, or the order of labels such as 'week 4'."""
    reader, name = CellReader(table, layout.rows, layout.ids), table.names[column]
    texts, text_of_row = reader.distinct(column)
    if all(is_date(text) or is_gap(text) for text in texts):
        days = days_of(texts)[text_of_row]
        return days - rows.least(days) if _is_telling(name) else None
    if reader.is_numeric(texts, text_of_row):
        return reader.numbers(column)
    is_occasion = _OCCASION.search(name) or vocabulary.is_bare_time(name)
    if is_occasion or (len(texts) < _ENDS and any(map(_BASELINE.fullmatch, texts))):
        return np.array([*map(_place_of, texts)])[text_of_row]
    return None


def _place_of(label: str) -> float:
    """Only the order counts, so that no place is mistaken for a time."""
    if is_gap(label) or _BASELINE.search(label):
        return np.nan if is_gap(label) else -1e9
    number = re.findall(r"\d{1,6}", label)[-1:] or ["1000000"]
    unit = re.search(r"(?i)(?<![a-z])(w(ee)?k?|m(onth|o)?|y(ea)?r?)s?(?![a-z])", label)
    return int(number[0]) * (_DAYS[unit[0][0].lower()] if unit else 1) - 1e9 + 1


def _by_ids(layout: Layout) -> Clock | None:
    ids = [layout.ids[row] for row in layout.rows]
    if sum(bool(_LATER.fullmatch(each)) for each in ids) < _FEWEST_PATIENTS:
        return None
    return Clock(None, np.array([_place_of(re.split(r"[-_. ](?=[^\W\d])", x)[-1]) for x in ids]))


def _clock(rows: Rows, name: str, values: Floats) -> Clock | None:
    """The column as a clock, if its name or its values make it one."""
    before, after = rows.steps(values)
    if _share(values[after] > values[before]) < 0.5 or names.may_identify(name):
        return None
    known, least = ~np.isnan(values + rows.times), rows.least(values)
    is_within = known.any() and _share((values <= rows.times)[known]) >= _NEARLY_ALL
    is_within = is_within and np.nanmax(values) >= _REACH * np.nanmax(rows.times)
    is_count = len(np.unique(values)) <= np.bincount(rows.patients).max() + 2
    starts_at_zero = _share(least == 0) >= _MOST
    if _is_telling(name) or np.nanmax(values) < -1e8:
        is_timed = vocabulary.is_time(name) or not is_count
        return Clock(name, values, bool(is_within and is_timed))
    if is_count or len(before) < _FEWEST_STEPS or vocabulary.is_order(name):
        return None
    if is_within and starts_at_zero:
        return Clock(name, values, True)
    before, after = rows.steps()
    rises = values[after] - values[before]
    # A row counter rises from one patient to the next as well.
    if _share(rises > 0) >= _NEARLY_ALL and _share(np.diff(values) > 0) < _NEARLY_ALL:
        return Clock(name, values, is_marker=True) if len(np.unique(rises)) > 2 else None
    return None


def _texts(layout: Layout, table: RawTable, column: int) -> list[str]:
    return table.words.spell(table.cells[column][layout.rows])


def _codes(labels: list[str]) -> Ints:
    return pd.factorize(np.array([label or None for label in labels], object))[0]


def _share(found: Bools) -> float:
    return float(found.mean()) if len(found) else 0.0
