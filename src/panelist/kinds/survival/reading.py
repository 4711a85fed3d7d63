"""Reading an event and its time."""

from collections import Counter
from dataclasses import replace
from itertools import compress

import numpy as np

from panelist.arrays import Bools
from panelist.data.reading.cells.spelling import label_key
from panelist.data.reading.layout.tables import Layout
from panelist.data.reading.options import DataOptions
from panelist.data.reading.targets import labels as two
from panelist.data.reading.targets.kind import MOST_CLASSES, Kind, OutcomeColumn
from panelist.data.reading.targets.losses import FEW, lost_rows, thirds, uneven
from panelist.data.reading.targets.polarity import event_of
from panelist.data.reading.targets.target import Design, Target
from panelist.data.reading.targets.times import other_columns, read_times, with_event_times
from panelist.data.wording import listing, quoted
from panelist.errors import Choice, InputError, Stop
from panelist.kinds.survival.outcome import Survival
from panelist.outcomes.base import of_kind

_OPPOSITES = {"0": "1", "1": "0", "no": "yes", "yes": "no", "false": "true", "true": "false"}


class SurvivalReading(Kind):
    takes_time = True

    def asked_by(self, options: DataOptions) -> list[str]:
        return ["--time"] * (options.time is not None)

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
        censored, event = _censored_and_event(counts, marked, options, name, where, design)
        y = two.coded(labels, censored, event, where)
        follow_up = with_event_times(layout, follow_up, y == 1, y == 0, options)
        times, is_timed = follow_up.values, ~np.isnan(follow_up.values)
        if not (is_timed & (y >= 0)).any():
            raise InputError(f"{where} is empty wherever there is a time. Name other columns.")
        untimed = np.where(is_timed, -1, y)
        labels, y = np.where(is_timed, labels, "").tolist(), np.where(is_timed, y, -1)
        sides = [Counter(compress(labels, y == code)) for code in (0, 1)]
        note = (
            f"Survival over {quoted(follow_up.name)}. The event: {two.tally(sides[1]) or 'none'}; "
            f"censored: {two.tally(sides[0]) or 'none'}. --positive names another event."
        )
        written, notes = tuple(tuple(sorted(each)) for each in sides), [note, *follow_up.notes]
        outcome = Survival(np.nan_to_num(times), np.maximum(y, 0), written)
        if study:
            study.require_same_unit(outcome.take(y >= 0), f"The time {quoted(follow_up.name)}")
        return Target(name, outcome, y >= 0, labels, notes, times, None, follow_up.name, untimed)

    def check_incomplete(self, layout: Layout, target: Target) -> None:
        """Rows that have a status and no time."""
        assert target.untimed is not None and target.time
        untimed, outcome = target.untimed, of_kind(target.outcome, Survival)
        lost, events = untimed >= 0, (untimed == 1) | (outcome.event == 1)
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


def _censored_and_event(
    counts: Counter[str],
    marked: Counter[str],
    options: DataOptions,
    name: str,
    where: str,
    design: Design | None,
) -> tuple[str, str]:
    """`marked` counts the labels of the rows whose time is written as censored."""
    event = options.positive and two.named("--positive", options.positive, counts, where)
    censored = options.negative and two.named("--negative", options.negative, counts, where)
    if event or censored:
        return censored or two.REST, event or two.REST
    study, (first, *others) = design.events if design else None, sorted(counts)
    known = study.known_among(counts) if study else []
    if study and all(known):
        return two.REST, ", ".join(study.events_among(counts) or study.events)
    # Without the study's own labels, a lone 1 may be the censored of a 1/2 code.
    is_open = any(known) or (design and not others and label_key(first) == "1")
    if len(counts) <= 2 and not is_open:
        second = others[0] if others else _OPPOSITES.get(label_key(first), "unsaid")
        event = event_of(first, second, name)
        if not event and len(marked) == 1 and marked.items() <= counts.items():
            event = second if first in marked else first
        if event and event not in marked:
            return (two.REST, first) if event == first else (first, two.REST)
    remark = " A competing event then counts as censored." * (len(counts) > 2)
    if study:
        remark += f" The study's event was {listing(study.events)}."
    if marked:
        remark += f" The time is written as censored for {two.tally(marked)}."
    raise Stop.asking(
        "event",
        f"{where} has {two.tally(counts)}.{remark} Say which is the event",
        [
            Choice(f"{quoted(label)} is the event, and all else is censored", {"positive": label})
            for label in sorted(counts)[:MOST_CLASSES]
        ],
        [name],
    )


KIND = SurvivalReading()
