"""Reading an event and its time."""

from collections import Counter
from dataclasses import replace
from itertools import compress
from typing import ClassVar

import numpy as np

from panelist.arrays import Bools
from panelist.data.reading.layout.tables import Layout
from panelist.data.reading.options import DataOptions
from panelist.data.reading.targets import labels as two
from panelist.data.reading.targets.kind import Kind, OutcomeColumn
from panelist.data.reading.targets.losses import FEW, lost_rows, thirds, uneven
from panelist.data.reading.targets.target import Target
from panelist.data.reading.targets.times import other_columns, read_times, with_event_times
from panelist.data.wording import listing, quoted
from panelist.errors import Choice, InputError
from panelist.kinds.survival.entries import ask_about_entry, read_entries
from panelist.kinds.survival.outcome import CENSORED, COMPETING, EVENT, Survival
from panelist.kinds.survival.statuses import Statuses
from panelist.outcomes.base import of_kind


class SurvivalReading(Kind):
    takes_time = True
    outcome: ClassVar[type[Survival]] = Survival

    def asked_by(self, options: DataOptions) -> list[str]:
        return ["--time"] * (options.time is not None and options.competing is None)

    def competing(
        self, counts: Counter[str], column: OutcomeColumn, options: DataOptions
    ) -> list[str]:
        """The labels of the events that rule out the one to be predicted."""
        if options.competing is not None:
            raise InputError(
                "This model was fitted without competing events, so its risks are those of a world "
                "that has none. Count them as censored with --negative, or run the study again "
                "with --competing."
            )
        return []

    def read(self, column: OutcomeColumn, options: DataOptions) -> Target:
        layout, where, design = column.layout, column.where, column.design
        study = design.events if design else None
        if options.time is None:
            raise InputError("The model predicts survival, so name the follow-up time with --time.")
        name, follow_up = column.name, read_times(layout, "--time", options.time)
        if follow_up.name != name:
            had_blanks = study and two.EMPTY in study.censored and not options.negative
            labels = column.labels(replace(options, negative=two.EMPTY) if had_blanks else options)
        elif follow_up.is_open_ended.any():
            marks = np.where(follow_up.is_open_ended, "censored", "event")
            labels = np.where(np.isnan(follow_up.values), "", marks).tolist()
        else:
            raise InputError("--outcome names the event, and --time another column with its time.")
        counts = Counter(filter(None, labels))
        if not counts:
            raise InputError(f"{where} is empty. Name another column in --outcome.")
        marked = Counter(filter(None, compress(labels, follow_up.is_open_ended)))
        competing = self.competing(counts, column, options)
        rest = Counter({label: n for label, n in counts.items() if label not in competing})
        statuses = Statuses(column, rest, marked, competing)
        censored, event = statuses.censored_and_event(options) if rest else (two.REST, "unsaid")
        y = np.where(
            np.isin(labels, competing), COMPETING, two.coded(labels, censored, event, where)
        )
        follow_up = with_event_times(layout, follow_up, y > CENSORED, y == CENSORED, options)
        is_timed, notes = ~np.isnan(follow_up.values), follow_up.notes
        if not (is_known := is_timed & (y >= 0)).any():
            raise InputError(f"{where} is empty wherever there is a time. Name other columns.")
        untimed = np.where(is_timed, -1, np.minimum(y, EVENT))
        origins = 0.0 if layout.origins is None else layout.origins[layout.rows]
        follow_up = replace(follow_up, values=follow_up.values - origins)
        times, entry = follow_up.values, None
        if options.entry:
            start = study and study.start
            entry, is_seen, more = read_entries(
                layout, options.entry, follow_up, y > 0, is_known, start
            )
            is_timed, notes = is_timed & (is_seen | ~is_known), notes + more
        elif study and study.start is not None:
            raise InputError(
                "The study's samples entered late. Name the column that says when these did with "
                "--entry; it holds 0 for a sample that was observed from the start."
            )
        elif not design and options.landmark in (None, "all"):
            ask_about_entry(layout, follow_up, options)
        labels, y = np.where(is_timed, labels, "").tolist(), np.where(is_timed, y, -1)
        sides = [Counter(compress(labels, y == code)) for code in (CENSORED, EVENT, COMPETING)]
        note = (
            f"Survival over {quoted(follow_up.name)}. The event: {two.tally(sides[1]) or 'none'}; "
            + f"competing with it: {two.tally(sides[2])}; " * bool(sides[2])
            + f"censored: {two.tally(sides[0]) or 'none'}. --positive names another event."
        )
        written = tuple(tuple(sorted(each)) for each in sides[: 2 + bool(competing)])
        entry = entry if entry is not None and entry.any() else None
        outcome = self.outcome(np.nan_to_num(times), np.maximum(y, 0), written, entry)
        if study:
            study.require_same_unit(outcome.take(y >= 0), f"The time {quoted(follow_up.name)}")
        notes = [note, *notes]
        return Target(name, outcome, y >= 0, labels, notes, times, None, follow_up.name, untimed)

    def check_incomplete(self, layout: Layout, target: Target) -> None:
        """Rows that have a status and no time."""
        assert target.untimed is not None and target.time
        untimed, outcome = target.untimed, of_kind(target.outcome, Survival)
        lost, events = untimed >= 0, (untimed == 1) | (outcome.event > CENSORED)
        classes, rows = (
            np.where(events, "with the event", "that are censored"),
            lost | target.is_known,
        )
        if shares := uneven(classes[rows], lost[rows]):
            raise lost_rows(
                f"The time {quoted(target.time)} is missing or unreadable for {shares}.",
                other_columns(layout, target.time, lost, events),
                [target.time],
                can_go_on=bool(events[target.is_known].any()),
            )

    def check_unlabelled(self, target: Target, lost: Bools, found: str) -> None:
        """Rows that have a time and no status."""
        assert target.measured is not None
        lost = lost & ~np.isnan(target.measured)
        kept, rows = target.is_known, target.is_known | lost
        labels = {target.labels[row] for row in np.flatnonzero(kept)}
        if len(labels) == 1 and lost.sum() >= FEW[0]:
            side, label = ("negative", "censored")
            if not of_kind(target.outcome, Survival).event[kept].any():
                side, label = "positive", "events"
            raise lost_rows(
                f"{found}, and all others have {listing(labels)}.",
                [Choice(f"the empty rows are {label}", {side: two.EMPTY})],
                [target.name],
            )
        if shares := uneven(thirds(target.measured[rows], "time"), lost[rows]):
            raise lost_rows(f"{found}: {shares}.", columns=[target.name])


KIND = SurvivalReading()
