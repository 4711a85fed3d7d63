"""One row for each patient: what was known at the moment of prediction, and what followed."""

from dataclasses import replace
from typing import Final

import numpy as np

from panelist.arrays import Bools, Floats, Ints
from panelist.data.reading.cells.raw import RawTable, chunks, word_codes
from panelist.data.reading.cells.spelling import is_gap
from panelist.data.reading.layout.tables import Layout
from panelist.data.reading.options import DataOptions
from panelist.data.reading.rows.visits import Form, Visits, find_visits
from panelist.data.reading.targets.target import Design, read_target
from panelist.data.wording import counted, listing, quoted
from panelist.errors import Choice, InputError, Stop

FIRST: Final = "first"
ALL = "all"
_ROUND_TIMES = (0.25, 0.5, 1, 2, 3, 6, 12, 24, 30, 60, 90, 180, 365, 730, 1825)
_FEWEST_LEFT = 10  # patients with each of the two commonest statuses, for a landmark to be offered


def at_landmark(layout: Layout, options: DataOptions, design: Design | None = None) -> Layout:
    """Asks for the moment if the rows are visits. Samples of one moment all stay."""
    moment = options.landmark
    # A patient's follow-up may end in a row that --where passes over.
    whole = layout if layout.untested is None else replace(layout, rows=layout.untested)
    if moment == ALL or not (visits := find_visits(whole, options)):
        return layout
    clock, is_open = visits.clock, np.isin(whole.rows, layout.rows)
    rows, patients = len(layout.rows), len(np.unique(visits.rows.patients[is_open]))
    found = f"{rows:,} rows {visits.form.value} {patients:,} patients" if patients < rows else ""
    is_timed = clock is not None and clock.is_follow_up
    if found and moment is None:
        if clock:
            raise _question(f"In {layout.file}, {found}", visits, is_open)
        note = (
            f"{found}. Nothing shows them to be visits, so they were taken as samples from its "
            "start. --landmark first keeps one for each patient."
        )
        return replace(layout, notes=[*layout.notes, note])
    landmark = None if moment is None or isinstance(moment, str) else moment
    if landmark is None and not (found or is_timed):
        if clock and (clock.values > visits.rows.least(clock.values))[is_open].any():
            note = (
                "Some of these rows are later visits, while the follow-up counts from the start. "
                "To count it from each visit, name the visits' times with --visit-time."
            )
            return replace(layout, notes=[*layout.notes, note])
        return layout
    if landmark is not None and clock and not is_timed:
        raise InputError(
            f"--landmark {landmark:g} needs the time of each visit, in the unit of "
            f"{quoted(options.time or '')}. Name its column with --visit-time, or give --landmark "
            "first."
        )
    ends = _ends(visits, whole, options, design)
    layout, is_over = _one_row_each(whole, visits, is_open, ends, landmark, options)
    step, note = _account(visits, landmark)
    if late := patients - len(layout.rows):
        note += f" {counted(late, 'patient')} had no visit by then."
    if over := [layout.ids[row] for row in layout.rows[is_over]]:
        note += f" The follow-up of {len(over):,} had ended by then: {listing(over)}."
    if is_over.all():
        raise InputError(
            "No patient has both a visit by the landmark and follow-up after it. The follow-up "
            f"reaches {np.nanmax(visits.rows.times):g}; give --landmark another time in that unit."
        )
    layout.reading = layout.reading | {"landmark": FIRST if landmark is None else landmark}
    return layout.keeping(np.sort(layout.rows[~is_over]), step, f"{found}. " * bool(found) + note)


def _one_row_each(
    layout: Layout,
    visits: Visits,
    is_open: Bools,
    ends: Ints,
    landmark: float | None,
    options: DataOptions,
) -> tuple[Layout, Bools]:
    """The rows that end each follow-up, with the values of the moment, and which end before it."""
    clock, patients = visits.clock, visits.rows.patients
    when = clock.values if clock else np.zeros(len(patients))
    chosen, known = _chosen(patients, when, is_open, landmark)
    ends = ends[patients[chosen]]
    origin = np.full(len(chosen), landmark or 0.0)
    if landmark is None and clock and clock.is_follow_up and not options.entry:
        origin = np.fmax(when[chosen], 0)
    if visits.form is Form.REMAINING:
        origin -= np.nan_to_num(when[ends])
    places, ids, origins = (
        layout.rows[ends],
        np.array(layout.ids, object),
        np.zeros(len(layout.ids)),
    )
    ids[places], origins[places] = ids[layout.rows[chosen]], origin
    follow_up = {layout.column("--time", name) for name in options.outcome_columns}
    history = layout.rows[known], np.searchsorted(patients[known], patients[chosen])
    clocks = {clock.name} if clock and clock.name and not clock.is_marker else set()
    layout = replace(
        layout,
        tables=[_as_then(each, *history, places, follow_up) for each in layout.tables],
        ids=ids.tolist(),
        rows=places,
        origins=origins,
        set_aside=layout.set_aside | clocks,
    )
    return layout, (visits.rows.times[ends] <= origin) & (origin > 0)


def _account(visits: Visits, landmark: float | None) -> tuple[str, str]:
    clock = visits.clock
    by = "the file's order" if clock is None else quoted(clock.name) if clock.name else "the ids"
    if landmark is None:
        is_timed = clock is not None and clock.is_follow_up
        note = f"Each patient counts once, with the values of the first row by {by}."
        return "Each patient's first row", note + " Follow-up counts from there." * is_timed
    return f"Still followed at time {landmark:g}", (
        f"Each patient who is still followed at time {landmark:g} counts once"
        + f", with the last values up to then by {by}" * bool(clock)
        + ". Follow-up and horizons count from that time."
    )


def _ends(visits: Visits, layout: Layout, options: DataOptions, design: Design | None) -> Ints:
    """For each patient, the row that has the outcome: the first event, or else the last news."""
    rows = visits.rows
    is_event = np.zeros(len(rows.times), bool)
    if visits.form is Form.STRETCHES:
        place = layout.outcome_column(options)
        assert place
        # An entry belongs to the patient's first row, and has no part in this.
        told = replace(options, accept_loss=True, entry=None, landmark=FIRST)
        if design and design.events:
            design = replace(design, events=replace(design.events, start=None))
        target = read_target(layout, place, told, design)
        is_event = target.is_known & (target.outcome.arrays["event"] != 0)
    is_blank = np.isnan(rows.times) | ((rows.labels < 0) & (visits.form is not Form.STRETCHES))
    order = np.lexsort((np.where(is_event, 1, -1) * rows.times, ~is_event, is_blank, rows.patients))
    return order[np.unique(rows.patients[order], return_index=True)[1]]


def _chosen(
    patients: Ints, when: Floats, is_open: Bools, landmark: float | None
) -> tuple[Ints, Ints]:
    """Each patient's row, and the rows that are known by then: by patient, the latest first."""
    rows = np.flatnonzero(is_open if landmark is None else is_open & (when <= landmark))
    rows = rows[np.lexsort((when[rows] * (1 if landmark is None else -1), patients[rows]))]
    chosen = rows[np.unique(patients[rows], return_index=True)[1]]
    return chosen, chosen if landmark is None else rows


def _as_then(
    table: RawTable, rows: Ints, starts: Ints, places: Ints, kept: set[tuple[RawTable, int]]
) -> RawTable:
    """A copy that has in each of the `places` a patient's first value among the `rows`."""
    if not len(rows):
        return table
    cells, own = table.cells.copy(), [column for owner, column in kept if owner is table]
    is_gap_word = np.array([*map(is_gap, table.words.texts)])
    for part in chunks(len(cells), len(rows)):
        block = cells[part][:, rows]
        is_empty = np.isnan(block)
        is_empty[is_empty] = is_gap_word[word_codes(block[is_empty])]
        first = np.minimum.reduceat(np.where(is_empty, len(rows), np.arange(len(rows))), starts, 1)
        first = np.where(first == len(rows), starts, first)
        cells[part, places] = np.take_along_axis(block, first, axis=1)
    cells[own] = table.cells[own]
    lines = None if table.lines is None else table.lines.copy()
    if lines is not None:
        lines[places] = lines[rows[starts]]
    return replace(table, cells=cells, lines=lines)


def _question(found: str, visits: Visits, is_open: Bools) -> Stop:
    clock, rows = visits.clock, visits.rows
    assert clock
    count = len(np.unique(rows.patients[is_open]))
    first = f"from the first row of each of the {count:,} patients (safer if unsure)"
    choices = [Choice(first, {"landmark": FIRST})]
    if clock.is_follow_up and (offer := _usual_landmark(visits, is_open)):
        label = (
            f"from time {offer[0]:g}, with the last values up to then, for the {offer[1]:,} "
            "patients still followed; any other time may be given"
        )
        choices.append(Choice(label, {"landmark": offer[0]}))
    if not clock.is_follow_up:
        label = "the rows are no visits: all were measured at the start, and all are used"
        choices.append(Choice(label, {"landmark": ALL}))
    return Stop.asking(
        "visits",
        f"{found}, in the order of {quoted(clock.name) if clock.name else 'their ids'}. Each "
        "patient must count once, and a later value cannot serve an earlier prediction. From when "
        "is the panel to predict?",
        choices,
        [*filter(None, [clock.name])],
    )


def _usual_landmark(visits: Visits, is_open: Bools) -> tuple[float, int] | None:
    """A round time by which half of the second visits were over, and the patients left then."""
    assert visits.clock
    rows, when = visits.rows, visits.clock.values
    later = np.where(when > rows.least(when), when, np.nan)
    seconds = later[later == rows.least(later)]
    if not len(seconds):
        return None
    landmark = next((x for x in _ROUND_TIMES if x >= np.median(seconds)), np.median(seconds))
    times = rows.times + when * (visits.form is Form.REMAINING)
    is_last = (times == -rows.least(-times)) & (times > landmark)
    is_last &= np.isin(rows.patients, rows.patients[is_open & (when <= landmark)])
    left = np.flatnonzero(is_last)[np.unique(rows.patients[is_last], return_index=True)[1]]
    counts = np.sort(np.bincount(rows.labels[left] + 1, minlength=2))
    return (landmark, len(left)) if counts[-2] >= _FEWEST_LEFT else None
