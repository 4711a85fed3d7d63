"""REDCap's exports, which spread a record over a row for each event and repeated form."""

from dataclasses import replace

import numpy as np

from panelist.data.reading.cells.raw import RawTable, is_empty
from panelist.data.reading.formats.exports.description import matching
from panelist.data.reading.formats.exports.parts import (
    codes_of,
    first_filled,
    first_rows,
    is_constant_within,
)

_EVENT = "(redcap )?event name"
_INSTRUMENT = "(redcap )?repeat instrument"
_INSTANCE = "(redcap )?repeat instance"
_LEADING = 200
_OWN = r"redcap .*|.* complete|.* timestamp|Complete\?"


def with_whole_records(table: RawTable) -> RawTable:
    """A row for each event or instance that has values of its own, with the record's others."""
    event, instrument, instance = (
        matching(each, table.names[:_LEADING]) for each in (_EVENT, _INSTRUMENT, _INSTANCE)
    )
    is_redcap = instance or matching("redcap event name|record id", table.names[:_LEADING])
    if not (is_redcap and (event or instance)) or table.ids is not None:
        return table
    record = next(iter(matching("record id", table.names[:_LEADING])), int(not table.names[0]))
    table.format, table.reading["id"] = "REDCap", table.names[record]
    of_record = codes_of(table, record)
    if of_record.max() == table.rows - 1:
        return table
    of_event, of_row = codes_of(table, record, *event), codes_of(table, record, *event, *instance)
    own = {record, *event, *instrument, *instance, *matching(_OWN, table.names)}
    answers = [at for at in range(len(table.names)) if at not in own and table.names[at]]
    if not all(is_constant_within(table.cells[at], of_row) for at in answers):
        return table
    first = first_rows(of_row)
    cells = np.array([first_filled(column, of_row) for column in table.cells])
    kept = np.zeros(len(first), bool)
    has_repeats = np.zeros(of_event.max() + 1, bool)
    of_events = np.zeros(len(first), bool)
    for at in answers:
        column = table.cells[at]
        if is_constant_within(column, of_record):
            cells[at] = first_filled(column, of_record)[of_record[first]]
        elif is_constant_within(column, of_event):
            cells[at] = first_filled(column, of_event)[of_event[first]]
            of_events |= ~is_empty(cells[at])
        else:
            kept |= ~is_empty(cells[at])
    has_repeats[of_event[first[kept]]] = True
    kept |= of_events & ~has_repeats[of_event[first]] & np.isin(first, first_rows(of_event))
    kept |= ~np.isin(of_record[first], of_record[first[kept]]) & np.isin(
        first, first_rows(of_record)
    )
    table.notes.append(
        f"The {table.rows:,} rows of {table.file} became {kept.sum():,}: what a record states once "
        "holds for all its events and repeated forms."
    )
    lines = None if table.lines is None else table.lines[first[kept]]
    table = replace(table, cells=cells[:, kept], lines=lines)
    table.drop([*instrument, *instance])
    return table
