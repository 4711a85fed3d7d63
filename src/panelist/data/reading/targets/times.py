"""Follow-up times as clinics keep them: marked as in 455+, or apart for the dead and the living."""

import re
from dataclasses import dataclass, replace

import numpy as np

from panelist.arrays import Bools, Floats
from panelist.data.reading.cells.raw import RawTable, is_empty
from panelist.data.reading.cells.reader import CellReader
from panelist.data.reading.layout.names import may_identify
from panelist.data.reading.layout.tables import Layout
from panelist.data.reading.options import DataOptions
from panelist.data.reading.targets.labels import labels_of, numbers_of
from panelist.data.reading.targets.polarity import event_of
from panelist.data.wording import listing, quoted
from panelist.errors import Choice, InputError

_OPEN_ENDED = re.compile(r"(?:>=?|≥) ?([\d.,]+)|([\d.,]+) ?\+")
# The names that TCGA, the GDC and Xena give to the two halves of overall survival
_TO_DEATH = re.compile(r"(?i)(.*\.)?(days.?to.?death|death.?days.?to)(\..*)?")
_TO_CONTACT = re.compile(
    r"(?i)(.*\.)?(days.?to.?last.?(follow.?up|contact)|last.?contact.?days.?to)(\..*)?"
)
_TIME = re.compile(r"(?i).*(time|days?|week|month|year|follow|surv|death|contact|(\b|_)fu(\b|_)).*")
_MOST_NEGATIVE = 0.2  # of the rows; with more, the column holds something else
_NEARLY_ALL = 0.8
_SEARCHED_COLUMNS = 200


@dataclass(frozen=True)
class Times:
    name: str
    values: Floats  # NaN where there is none
    is_open_ended: Bools  # written as 455+ or >455
    notes: list[str]


def read_times(layout: Layout, flag: str, name: str) -> Times:
    table, column = layout.column(flag, name)
    name, cells = table.names[column], table.cells[[column]]
    is_open_ended = np.isnan(cells[0])
    marks = [_OPEN_ENDED.fullmatch(text) for text in table.words.spell(cells[0, is_open_ended])]
    is_open_ended[is_open_ended] = [mark is not None for mark in marks]
    cells[0, is_open_ended] = table.words.cells([mark[1] or mark[2] for mark in marks if mark])
    reader = CellReader(replace(table, names=[name], cells=cells), layout.rows, layout.ids)
    times = numbers_of(reader, 0, f"The time {quoted(name)} of {table.file}")
    is_negative, notes = times < 0, reader.notes()
    if (is_wrong := np.isinf(times) | is_negative & (is_negative.mean() > _MOST_NEGATIVE)).any():
        raise InputError(
            f"{table.file} has {reader.place(0, int(is_wrong.argmax()))}, but a follow-up time is "
            "a number from 0. Correct it, or leave the cell empty."
        )
    if early := [layout.ids[row] for row in layout.rows[is_negative]]:
        notes.append(
            f"A negative time in {quoted(name)} is no follow-up, and was read as a gap "
            f"({len(early):,}): {listing(early, 20)}."
        )
    return Times(name, np.where(is_negative, np.nan, times), is_open_ended[layout.rows], notes)


def with_event_times(
    layout: Layout, given: Times, events: Bools, censored: Bools, options: DataOptions
) -> Times:
    """Each row's own time, where the events have theirs in one column and the rest in another."""
    if options.event_time:
        last, at_event = given, read_times(layout, "--event-time", options.event_time)
    elif halves := _standard_halves(layout, given.name, events, censored):
        last, at_event = (read_times(layout, "--time", name) for name in halves)
    else:
        return given
    data = layout.tables[0]
    layout.bookkeeping |= {
        at for at, name in enumerate(data.names) if name in (last.name, at_event.name)
    }
    is_timed = events & ~np.isnan(at_event.values)
    note = (
        f"The time is {quoted(at_event.name)} for the {is_timed.sum():,} events that have one "
        f"there, and {quoted(last.name)} for all other samples."
    )
    times = np.where(is_timed, at_event.values, last.values)
    notes = [note, *last.notes, *at_event.notes]
    return Times(given.name, times, last.is_open_ended & ~is_timed, notes)


def _standard_halves(
    layout: Layout, name: str, events: Bools, censored: Bools
) -> tuple[str, str] | None:
    """The times of last contact and of death, if `name` is one and the event is death."""
    table = layout.column("--time", name)[0]
    contact, death = (
        next(filter(each.fullmatch, [name, *table.names]), "") for each in (_TO_CONTACT, _TO_DEATH)
    )
    if not (contact and death and name in (contact, death)):
        return None
    has_died = _has_time(layout, table, table.names.index(death))
    is_death = _mostly(has_died[events]) and (has_died & censored).sum() <= has_died.sum() / 20
    return (contact, death) if is_death else None


def other_columns(layout: Layout, name: str, lost: Bools, events: Bools) -> list[Choice]:
    """Answers for `lost` rows whose time may stand in another column."""
    table, given = layout.column("--time", name)
    are_events = 2 * (lost & events).sum() > lost.sum()
    lost = lost & (events == are_events)
    found = []
    for column in np.flatnonzero(~is_empty(table.cells[:, layout.rows[lost]]).all(axis=1)).tolist():
        other = table.names[column]
        if column == given or may_identify(other):
            continue
        is_named = bool(_TIME.fullmatch(other))
        if not (is_named or np.isnan(table.cells[column]).any()):
            continue
        has_time = _has_time(layout, table, column)
        is_half = not _mostly(has_time[events != are_events])
        if _mostly(has_time[lost]) and (is_half or is_named):
            last, at_event = (name, other) if are_events else (other, name)
            label = f"events have their time in {quoted(at_event)}, and the rest in {quoted(last)}"
            found.append(
                (-is_half - is_named, Choice(label, {"time": last, "event_time": at_event}))
            )
    return [choice for _, choice in sorted(found, key=lambda each: each[0])[:3]]


def status_of(layout: Layout, name: str, lost: Bools) -> str | None:
    """The column of two labels that tells who lacks `name`, if that is named as a time."""
    if not _TIME.fullmatch(name):
        return None
    table, given = layout.column("--outcome", name)
    for column in range(min(len(table.names), _SEARCHED_COLUMNS)):
        labels = np.array(labels_of(table.texts(column)))[layout.rows]
        if column != given and len(both := [str(each) for each in set(labels) - {""}]) == 2:
            event = event_of(min(both), max(both), table.names[column])
            first, second = (lost[labels == label].mean() for label in both)
            if event and abs(first - second) >= _NEARLY_ALL:
                return table.names[column]
    return None


def _has_time(layout: Layout, table: RawTable, column: int) -> Bools:
    try:
        return ~np.isnan(read_times(layout, "--time", table.names[column]).values)
    except InputError:
        return np.zeros(len(layout.rows), bool)


def _mostly(found: Bools) -> bool:
    return bool(found.any() and found.mean() >= _NEARLY_ALL)
