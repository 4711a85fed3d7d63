"""From the outcome's columns to an `Outcome` of the kind that the options or the values ask for."""

import re
from collections import Counter
from dataclasses import dataclass, field, replace
from itertools import compress

import numpy as np

from panelist.arrays import Bools, Floats, Ints
from panelist.data.reading.cells.magnitudes import LARGEST_OUTCOME, require_computable
from panelist.data.reading.cells.raw import RawTable
from panelist.data.reading.cells.reader import CellReader
from panelist.data.reading.cells.spelling import label_key, without_plus
from panelist.data.reading.layout.tables import Layout
from panelist.data.reading.options import DataOptions
from panelist.data.reading.targets import labels as two
from panelist.data.reading.targets.losses import check_losses
from panelist.data.reading.targets.polarity import event_of
from panelist.data.reading.targets.times import read_times, with_event_times
from panelist.data.wording import listing, quoted
from panelist.errors import Choice, InputError, Stop
from panelist.kinds.binary.outcome import Binary
from panelist.kinds.classes.outcome import Classes
from panelist.kinds.continuous.outcome import Continuous
from panelist.kinds.survival.events import StudyEvents
from panelist.kinds.survival.outcome import Survival
from panelist.outcomes.base import Outcome

MOST_CLASSES = 12  # whole numbers with more values are a measurement
_OPPOSITES = {"0": "1", "1": "0", "no": "yes", "yes": "no", "false": "true", "true": "false"}


@dataclass(frozen=True)
class Design:
    """How a study read its outcome and groups, which a validation repeats."""

    kind: str
    classes: tuple[str, ...] = ()  # of two, the negative first
    split: float | None = None
    grouping: dict[str, str] = field(default_factory=dict)  # options, by name
    events: StudyEvents | None = None


@dataclass(frozen=True, eq=False)
class Target:
    """The outcome of some rows, with what its reading found."""

    name: str
    outcome: Outcome
    is_known: Bools
    labels: list[str]  # as written, before any were pooled; empty for a gap
    notes: list[str]
    measured: Floats | None = None  # the values, the times, or the numbers that were split
    threshold: float | None = None
    time: str | None = None  # the name of its column
    untimed: Ints | None = None  # 1 for an event and 0 for a censored row that lacks its time

    def known(self) -> "Target":
        rows = np.flatnonzero(self.is_known)
        return replace(
            self,
            outcome=self.outcome.take(rows),
            is_known=self.is_known[rows],
            labels=[self.labels[row] for row in rows],
            measured=None if self.measured is None else self.measured[rows],
        )

    def left_out_notes(self, ids: list[str], fate: str) -> list[str]:
        unknown, notes = np.flatnonzero(~self.is_known), []
        if gaps := [ids[row] for row in unknown if not self.labels[row]]:
            notes.append(f"Rows without an outcome {fate} ({len(gaps):,}): {listing(gaps)}.")
        if others := Counter(filter(None, (self.labels[row] for row in unknown))):
            notes.append(f"Rows of other classes {fate}: {two.tally(others)}.")
        return notes


def read_target(
    layout: Layout, place: tuple[RawTable, int], options: DataOptions, design: Design | None = None
) -> Target:
    """Of all the layout's rows. With a study's `design`, of that study's kind."""
    target = _read(layout, place, options, design)
    if target.measured is not None and target.threshold is None:
        names, ids = [target.time or target.name], [layout.ids[row] for row in layout.rows]
        require_computable(names, target.measured[None], ids, LARGEST_OUTCOME)
    is_measured = isinstance(target.outcome, Continuous) or target.threshold is not None
    if not (is_measured or target.is_known.all()):
        texts = place[0].words.spell(place[0].cells[place[1], layout.rows])
        pairs = zip(texts, two.outcome_labels(texts, options), strict=True)
        if unknown := Counter(text for text, label in pairs if text and not label):
            target.notes.append(f"These say that the outcome is not known: {two.tally(unknown)}.")
    if design is None and not options.accept_loss:
        check_losses(layout, place, options, target)
    return target


def _read(
    layout: Layout, place: tuple[RawTable, int], options: DataOptions, design: Design | None
) -> Target:
    (table, column), kind = place, design.kind if design else _kind_asked_for(options)
    reader, name = CellReader(table, layout.rows, layout.ids), table.names[column]
    where = f"The outcome {quoted(name)} of {table.file}"
    if options.time is not None and kind != Survival.kind:
        raise InputError("--time has no effect: this model does not predict survival.")
    if kind == Survival.kind:
        return _survival(layout, reader, column, options, where, design)
    if kind == Continuous.kind or (kind is None and _is_measurement(reader, column)):
        if kind is None and sum(without_plus(t) != t for t in reader.distinct(column)[0]) > 2:
            raise Stop.asking(
                "event",
                f"{where} has numbers that end in a plus, as censored times do. Say what they are",
                [
                    Choice("times, and the event is wherever there is no plus", {"time": name}),
                    Choice("numbers to predict, and the plus means nothing", {"continuous": True}),
                ],
                [name],
            )
        return _continuous(reader, column, where, is_study=design is None)
    if kind == Classes.kind:
        labels = _labels(reader, column, options)
        classes = design.classes if design else _chosen_classes(labels, options, where)
        if len(classes) > 2:
            return _classes(name, labels, classes, where)
        if options.classes != "all":
            options = replace(options, negative=classes[0], positive=classes[1])
    # A new cohort's own median would define other classes than the model predicts.
    if design and design.split is not None and options.split in (None, "median"):
        is_measured = reader.is_numeric(*reader.distinct(column))
        options = replace(options, split=design.split if is_measured else None)
    known = (design.classes[0], design.classes[1]) if design else None
    found = two.read_two_classes(reader, column, options, known)
    outcome = Binary(np.maximum(found.y, 0), known or (found.negative, found.positive))
    return Target(
        name, outcome, found.y >= 0, found.labels, found.notes, found.measured, found.threshold
    )


def _kind_asked_for(options: DataOptions) -> str | None:
    asked = {
        "--time": (options.time, Survival.kind),
        "--classes": (options.classes, Classes.kind),
        "--continuous": (options.continuous or None, Continuous.kind),
        "--split": (options.split, Binary.kind),
    }
    if options.time is None and options.split is None:
        asked["--positive or --negative"] = options.positive or options.negative, Binary.kind
    given = {flag: kind for flag, (value, kind) in asked.items() if value is not None}
    if len(given) > 1:
        raise InputError(f"{' and '.join(given)} ask for different kinds of outcome. Give one.")
    return next(iter(given.values()), None)


def _labels(reader: CellReader, column: int, options: DataOptions) -> list[str]:
    texts = reader.table.words.spell(reader.table.cells[column][reader.rows])
    return two.outcome_labels(texts, options)


def _is_measurement(reader: CellReader, column: int) -> bool:
    texts, text_of_row = reader.distinct(column)
    if not reader.is_numeric(texts, text_of_row):
        return False
    values = CellReader(reader.table, reader.rows, reader.ids).numbers(column)
    distinct = np.unique(values[np.isfinite(values)])
    return len(distinct) > (MOST_CLASSES if (distinct % 1 == 0).all() else 5)


def _continuous(reader: CellReader, column: int, where: str, is_study: bool) -> Target:
    values = two.numbers_of(reader, column, where)
    if np.isinf(values).any():
        raise InputError(
            f"{where} has {reader.place(column, int(np.isinf(values).argmax()))}, which is no "
            "number to predict. Write the limit's value, or give --split."
        )
    is_known = ~np.isnan(values)
    if is_study and len(np.unique(values[is_known])) < 2:
        raise InputError(f"{where} is the same in all samples, so there is nothing to predict.")
    notes = ["The outcome is continuous; --split would make two classes of it."] * is_study
    outcome, labels = Continuous(np.nan_to_num(values)), [""] * len(values)
    name = reader.table.names[column]
    return Target(name, outcome, is_known, labels, notes + reader.notes(), values)


def _chosen_classes(labels: list[str], options: DataOptions, where: str) -> tuple[str, ...]:
    counts = Counter(filter(None, labels))
    if options.classes == "all":
        if len(counts) > max(MOST_CLASSES, counts.total() / 5):
            raise InputError(
                f"{where} has {len(counts):,} classes: {two.tally(counts)}. Name a few of them in "
                "--classes, or leave it out for a continuous outcome."
            )
        return tuple(sorted(counts))
    typed = str(options.classes)
    # A label may hold a comma itself.
    either = "|".join([*map(re.escape, sorted(counts, key=len, reverse=True)), "[^,]+"])
    pieces = re.findall(f"(?:^|,) *({either}) *(?=,|$)", typed)
    classes = tuple(dict.fromkeys(two.named("--classes", each, counts, where) for each in pieces))
    if len(classes) < 2 or not set(classes) <= set(counts):
        raise InputError(
            f"--classes takes two or more labels, or 'all'. {where} has {two.tally(counts)}."
        )
    return classes


def _classes(name: str, labels: list[str], classes: tuple[str, ...], where: str) -> Target:
    code_of = {label_key(label): code for code, label in enumerate(classes)}
    y = np.array([code_of.get(label_key(label), -1) for label in labels], np.int64)
    if (y < 0).all():
        raise InputError(f"{where} has none of the classes {listing(classes, 12)}.")
    notes = [f"The classes are {listing(classes, 12)}."]
    return Target(name, Classes(np.maximum(y, 0), classes), y >= 0, labels, notes)


def _survival(
    layout: Layout,
    reader: CellReader,
    column: int,
    options: DataOptions,
    where: str,
    design: Design | None,
) -> Target:
    study = design.events if design else None
    if options.time is None:
        raise InputError("The model predicts survival, so name the follow-up time with --time.")
    name, follow_up = reader.table.names[column], read_times(layout, "--time", options.time)
    if follow_up.name != name:
        had_blanks = study and two.EMPTY in study.censored and not options.negative
        labels = _labels(
            reader, column, replace(options, negative=two.EMPTY) if had_blanks else options
        )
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
