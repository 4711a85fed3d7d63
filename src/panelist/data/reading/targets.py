"""From the outcome's columns to an `Outcome` of the kind that the options or the values ask for."""

import re
from collections import Counter
from dataclasses import dataclass, field, replace

import numpy as np

from panelist.arrays import Bools, Floats
from panelist.data.reading import labels as two
from panelist.data.reading.cells import RawTable
from panelist.data.reading.kinds import CellReader
from panelist.data.reading.layout import Layout
from panelist.data.reading.options import DataOptions
from panelist.data.reading.spelling import is_date, label_key
from panelist.data.wording import listing, quoted
from panelist.errors import Choice, InputError, Stop
from panelist.outcomes.base import Outcome
from panelist.outcomes.binary import Binary
from panelist.outcomes.classes import Classes
from panelist.outcomes.continuous import Continuous
from panelist.outcomes.survival import Survival

MOST_CLASSES = 12  # whole numbers with more values are a measurement
# Under such a name, 1 may as well mean that nothing happened.
_SAYS_NO_EVENT = re.compile(r"(?i).*(cens|cnsr|alive|living|survived|free).*")


@dataclass(frozen=True)
class Design:
    """How a study read its outcome and groups, which a validation repeats."""

    kind: str
    classes: tuple[str, ...] = ()  # of two, the negative first
    split: float | None = None
    grouping: dict[str, str] = field(default_factory=dict)  # options, by name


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
    (table, column), kind = place, design.kind if design else _kind_asked_for(options)
    reader, name = CellReader(table, layout.rows, layout.ids), table.names[column]
    where = f"The outcome {quoted(name)} of {table.file}"
    if options.time is not None and kind != Survival.kind:
        raise InputError("--time has no effect: this model does not predict survival.")
    if kind == Survival.kind:
        return _survival(layout, reader, column, options, where)
    if kind == Continuous.kind or (kind is None and _is_measurement(reader, column)):
        return _continuous(reader, column, where, is_study=design is None)
    if kind == Classes.kind:
        labels = _labels(reader, column)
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


def _labels(reader: CellReader, column: int) -> list[str]:
    return two.labels_of(reader.table.words.spell(reader.table.cells[column][reader.rows]))


def _is_measurement(reader: CellReader, column: int) -> bool:
    texts, text_of_row = reader.distinct(column)
    if not reader.is_numeric(texts, text_of_row):
        return False
    values = CellReader(reader.table, reader.rows, reader.ids).numbers(column)
    distinct = np.unique(values[np.isfinite(values)])
    return len(distinct) > (MOST_CLASSES if (distinct % 1 == 0).all() else 5)


def _numbers(reader: CellReader, column: int, where: str) -> Floats:
    if any(map(is_date, reader.distinct(column)[0])):
        raise InputError(f"{where} holds dates. Give the time from each sample's own start.")
    if not reader.is_numeric(*reader.distinct(column)):
        raise InputError(f"{where} does not hold numbers. Name another column.")
    return two.measurements(reader, column)


def _continuous(reader: CellReader, column: int, where: str, is_study: bool) -> Target:
    values = _numbers(reader, column, where)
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
    layout: Layout, reader: CellReader, column: int, options: DataOptions, where: str
) -> Target:
    if options.time is None:
        raise InputError("The model predicts survival, so name the follow-up time with --time.")
    table, at = layout.column("--time", options.time)
    name, clock = reader.table.names[column], CellReader(table, layout.rows, layout.ids)
    if table.names[at] == name:
        raise InputError("--outcome names the event, and --time another column with its time.")
    times = _numbers(clock, at, f"The time {quoted(table.names[at])} of {table.file}")
    if (is_wrong := (times < 0) | np.isinf(times)).any():
        raise InputError(
            f"{table.file} has {clock.place(at, int(is_wrong.argmax()))}, but a follow-up time is "
            "a number from 0. Correct it, or leave the cell empty."
        )
    written = zip(_labels(reader, column), np.isnan(times), strict=True)
    labels = ["" if is_gap else label for label, is_gap in written]
    counts = Counter(filter(None, labels))
    if not counts:
        raise InputError(f"{where} is empty wherever there is a time. Name other columns.")
    censored, event = _censored_and_event(counts, options, name, where)
    y = two.coded(labels, censored, event, where)
    sides = [
        two.tally(Counter(label for label, own in zip(labels, y, strict=True) if own == code))
        for code in (0, 1)
    ]
    note = (
        f"Survival over {quoted(table.names[at])}. The event: {sides[1] or 'none'}; censored: "
        f"{sides[0] or 'none'}. --positive names another event."
    )
    outcome = Survival(np.nan_to_num(times), np.maximum(y, 0))
    return Target(
        name, outcome, y >= 0, labels, [note, *clock.notes()], times, None, table.names[at]
    )


def _censored_and_event(
    counts: Counter[str], options: DataOptions, name: str, where: str
) -> tuple[str, str]:
    event = options.positive and two.named("--positive", options.positive, counts, where)
    censored = options.negative and two.named("--negative", options.negative, counts, where)
    if event or censored:
        return censored or two.REST, event or two.REST
    first, *others = sorted(counts)
    if len(counts) <= 2:
        keys = {label_key(label) for label in counts}
        second = others[0] if others else {"1": "0", "0": "1"}.get(label_key(first), "unsaid")
        lead = two.leaning(first, second) - two.leaning(second, first)
        is_coded = keys <= {"0", "1", "2", "true", "false", "yes", "no", "y", "n"}
        if not (is_coded and _SAYS_NO_EVENT.fullmatch(name)):
            if keys == {"1", "2"}:
                return first, second
            if lead:
                return (two.REST, first) if lead > 0 else (first, two.REST)
    competing = " A competing event then counts as censored." * (len(counts) > 2)
    raise Stop.asking(
        "event",
        f"{where} has {two.tally(counts)}.{competing} Say which is the event",
        [
            Choice(f"{quoted(label)} is the event, and all else is censored", {"positive": label})
            for label in sorted(counts)[:MOST_CLASSES]
        ],
        [name],
    )
