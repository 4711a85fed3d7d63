"""When samples came under observation, where that is later than the start of the time scale."""

import re

import numpy as np

from panelist.arrays import Bools, Floats
from panelist.data.meaning import vocabulary
from panelist.data.reading import patterns
from panelist.data.reading.layout import names
from panelist.data.reading.layout.tables import Layout
from panelist.data.reading.options import DataOptions
from panelist.data.reading.targets.times import Times, read_times
from panelist.data.wording import listing, quoted
from panelist.errors import Choice, InputError, Stop
from panelist.kinds.survival.hazards import at_risk
from panelist.outcomes.base import Order

FEWEST_AT_RISK = 10  # an event among fewer would decide every later risk
_FEW = 0.1  # of the rows; with more that are never observed, the column is something else
_NAME = re.compile(r"(?i).*(entry|enrol|recruit).*|t?.?(start|enter|0)(.?time)?|time.?0")
_IMPROBABLE = 15  # rows that would lie beyond their time by chance, where next to none does


def read_entries(
    layout: Layout, name: str, times: Times, ended: Bools, known: Bools, start: float | None
) -> tuple[Floats, Bools, list[str]]:
    """Each row's entry, which of the `known` rows are ever observed, and notes.

    `ended` marks the events of any sort, and `start` is the study's if this is a new cohort.
    """
    entries, ids = read_times(layout, "--entry", name), np.array(layout.ids, object)[layout.rows]
    origins = 0.0 if layout.origins is None else layout.origins[layout.rows]
    entry, time, notes = entries.values - origins, times.values, entries.notes
    unseen = known & ~(entry < time)
    if unseen.sum() > _FEW * known.sum():
        raise InputError(
            f"The entry {quoted(entries.name)} is empty, or not before the time "
            f"{quoted(times.name)}, in {unseen.sum():,} of {known.sum():,} rows. Both count from "
            "the same start, as the ages at entry and at exit do. Write 0 for those who were "
            "observed from that start."
        )
    if unseen.any():
        notes.append(
            f"Never under observation, for want of an entry before their time ({unseen.sum():,}): "
            f"{listing(ids[unseen].tolist())}."
        )
    known = known & ~unseen
    entry = np.maximum(entry, start or 0.0)
    seen = known & (entry < time)
    moments = np.unique(time[seen & ended])
    sizes = at_risk(Order(time[seen], ended[seen], entry[seen]), np.ones(seen.sum()), moments)
    if (sizes >= FEWEST_AT_RISK).any() and (thin := int(np.argmax(sizes >= FEWEST_AT_RISK))):
        entry = np.maximum(entry, moments[thin - 1])
        seen &= entry < time
        notes.append(f"Up to time {moments[thin - 1]:g}, too few were observed to estimate a risk.")
    if not seen.any():
        raise InputError(f"All follow-up ends before {start:g}, where the study's risks begin.")
    first = entry[seen].min()
    notes.append(
        f"A sample is at risk only after its {quoted(entries.name)}. Observed risks are those of "
        f"someone who is free of the event at time {first:g}."
        + (f" The model's count from {start:g}." if start is not None and start < first else "")
    )
    if early := ids[known & ~seen].tolist():
        notes.append(f"Their follow-up had ended by then ({len(early):,}): {listing(early)}.")
    return np.where(seen, entry, 0.0), seen, notes


def ask_about_entry(layout: Layout, times: Times, options: DataOptions) -> None:
    """Stops at a column that never exceeds the time, although by its size it often would."""
    timed = ~np.isnan(times.values)
    rows, time, rising = layout.rows[timed], times.values[timed], np.sort(times.values[timed])
    for table in (each for each in layout.tables if not each.is_matrix):
        is_early = (table.cells[:, rows[:50]] <= time[:50]).mean(axis=1) > 0.9
        for column in np.flatnonzero(is_early).tolist():
            name, values = table.names[column], table.cells[column, rows]
            late = np.sum(~((values >= 0) & (values <= time)))
            # Another endpoint often has the outcome's own time.
            if late > len(rows) / 50 or np.mean(values == time) > _FEW:
                continue
            by_chance = np.searchsorted(rising, values[np.isfinite(values)]).sum() / len(rows)
            is_named = by_chance >= 1 and _NAME.fullmatch(name)
            if (is_named or by_chance >= _IMPROBABLE + 10 * late) and _is_open(
                name, layout, options
            ):
                choices = [
                    Choice("something else from the follow-up", {"exclude": [name]}),
                    Choice("a marker that was known at time 0", {"keep": [name]}),
                ]
                # An age starts far from 0, unlike the duration of a treatment.
                is_likely = is_named or np.nanmin(values) > np.median(time) / 4
                choices.insert(int(not is_likely), Choice("the time of entry", {"entry": name}))
                choices[0] = Choice(f"{choices[0].label} (safer if unsure)", choices[0].options)
                raise Stop.asking(
                    "entry",
                    f"{quoted(name)} lies before the time {quoted(times.name)} in every sample, "
                    "which is no chance. If it says when a sample came under observation, then "
                    "nobody was at risk earlier, and as a marker it would flatter the panel. What "
                    "is it?",
                    choices,
                    [name],
                )


def _is_open(name: str, layout: Layout, options: DataOptions) -> bool:
    """Whether neither an option nor its name says what the column is."""
    place = layout.column("--entry", name)
    if place in (layout.column("--entry", each) for each in options.named_columns):
        return False
    globs = [*options.keep, *options.exclude, *options.covariate]
    is_bookkeeping = place[0] is layout.tables[0] and place[1] in layout.bookkeeping
    # Another endpoint has a guard of its own.
    is_named = names.may_identify(name) or (
        vocabulary.is_survival(name) and not _NAME.fullmatch(name)
    )
    return not (is_bookkeeping or is_named or patterns.matched_by(globs, {name}))
