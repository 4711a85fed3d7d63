"""From the outcome's labels or numbers to two classes."""

from collections import Counter
from dataclasses import dataclass, field

import numpy as np

from panelist.arrays import Floats, Ints
from panelist.data.reading.cells import gaps, spelling
from panelist.data.reading.cells.reader import CellReader
from panelist.data.reading.cells.spelling import (
    Form,
    clean,
    is_gap,
    label_key,
    parsed,
    usual_spellings,
)
from panelist.data.reading.options import DataOptions
from panelist.data.reading.targets.polarity import positive_of
from panelist.data.wording import listing, quoted, some
from panelist.errors import Choice, InputError, Stop, suggestion

REST, EMPTY = "rest", "empty"  # in an option: all other labels, and the rows that have none
LOW, HIGH = "low", "high"


@dataclass
class TwoClasses:
    y: Ints  # 1, 0, or -1 for a row in neither class
    labels: list[str]  # of every row, empty for a gap
    negative: str
    positive: str
    measured: Floats | None = None
    threshold: float | None = None
    notes: list[str] = field(default_factory=list)


def labels_of(texts: list[str]) -> list[str]:
    usual = usual_spellings(texts)
    return ["" if is_gap(text) else usual[text] for text in texts]


def outcome_labels(texts: list[str], options: DataOptions) -> list[str]:
    """As `labels_of`, and empty too for 'Unknown' and the like, unless an option names it."""
    labels = labels_of(texts)
    asked, distinct = options.named_labels, set(labels) - {""}
    unknown = set(filter(spelling.is_unanswered, distinct))
    dashes, codes = (set(filter(each, distinct)) for each in (spelling.is_dash, gaps.is_code))
    others = distinct - unknown - dashes - codes
    if len(others) < 2:  # beside 'accepted', 'refused' is the other class
        unknown = {label for label in unknown if "refus" not in label.lower()}
    else:  # unless it is one of its like: a dash beside a plus, or 99 beside 50
        unknown |= set() if any("+" in label for label in others) else dashes
        unknown |= set() if any(abs(parsed(label).with_point) > 8 for label in others) else codes
    unknown = {"", *(label for label in unknown if label_key(label) not in asked)}
    blank = EMPTY if EMPTY in asked and EMPTY not in map(label_key, distinct) else ""
    return [blank if label in unknown else label for label in labels]


def read_two_classes(
    reader: CellReader, column: int, options: DataOptions, known: tuple[str, str] | None = None
) -> TwoClasses:
    """Classes of the reader's rows. With `known` classes, either may be absent."""
    table = reader.table
    where = f"The outcome {quoted(table.names[column])} of {table.file}"
    measured, threshold, notes = None, None, []
    if options.split is None:
        texts = table.words.spell(table.cells[column][reader.rows])
        labels = outcome_labels(texts, options)
        pairs = zip(texts, labels, strict=True)
        if merged := {text for text, label in pairs if label not in ("", EMPTY, text)}:
            notes.append(
                "Outcome labels that differ from another only in case or spaces were merged "
                f"with it: {listing(sorted(merged))}."
            )
    else:
        measured, threshold = _measured(reader, column, options.split, where)
        labels = np.where(
            np.isnan(measured), "", np.where(measured > threshold, HIGH, LOW)
        ).tolist()
        notes.append(
            f"The outcome was split at {threshold:g}: {HIGH!r} is above, {LOW!r} the rest."
        )
        notes += reader.notes()
    counts = Counter(filter(None, labels))
    if not counts:
        raise InputError(f"{where} is empty. Name another column in --outcome.")
    if known is None:
        if len(counts) == 1 and options.split is None and "" in labels:
            raise Stop.asking(
                "classes",
                f"{where} has one class only, {tally(counts)}, and is empty in the other "
                f"{labels.count(''):,} rows. Fill them in, or choose",
                [Choice("the empty rows are the other class", {"negative": EMPTY})],
                [table.names[column]],
            )
        is_plink = table.is_plink or table.names[column].upper() == "PHENOTYPE"
        negative, positive, why = _classes(counts, options, is_plink, table.names[column], where)
        notes.append(f"The positive class is {quoted(positive)}, {why}.")
    else:
        negative, positive = _known_classes(counts, options, known, where)
    y = coded(labels, negative, positive, where)
    for code, name in enumerate(known or (negative, positive)):
        members = Counter(label for label, own in zip(labels, y, strict=True) if own == code)
        if members and (
            name == REST
            or not {*map(label_key, members)} <= _members(name, {*map(label_key, counts)})
        ):
            notes.append(f"The class {quoted(name)} consists of {tally(members)}.")
    return TwoClasses(y, labels, negative, positive, measured, threshold, notes)


def measurements(reader: CellReader, column: int) -> Floats:
    reader.blank_undetermined(column, reader.distinct(column)[0])
    measured = reader.numbers(column)
    reader.blank_codes(np.array([column]), measured[None], np.array([True]))
    return measured


def numbers_of(reader: CellReader, column: int, where: str) -> Floats:
    if any(map(spelling.is_date, reader.distinct(column)[0])):
        raise InputError(f"{where} holds dates. Give the time from each sample's own start.")
    if not reader.is_numeric(*reader.distinct(column)):
        raise InputError(f"{where} does not hold numbers. Name another column.")
    return measurements(reader, column)


def _measured(
    reader: CellReader, column: int, split: str | float, where: str
) -> tuple[Floats, float]:
    measured = measurements(reader, column)
    if not np.isfinite(measured).any() or not reader.is_numeric(*reader.distinct(column)):
        raise InputError(f"{where} does not hold numbers, which --split needs. Leave --split out.")
    threshold = float(np.nanmedian(measured) if split == "median" else split)
    if not np.isfinite(threshold):
        raise InputError(f"{where} is mostly beyond its limits. Give --split a number.")
    return measured, threshold


def _classes(
    counts: Counter[str], options: DataOptions, is_plink: bool, name: str, where: str
) -> tuple[str, str, str]:
    """The negative class, the positive one, and the reason for the choice."""
    if len(counts) == 1:
        remedy = (
            "Add the samples of the other class, in this file or in another, or choose another "
            "outcome"
        )
        if options.split is not None or options.where:
            remedy = "Widen --where" if options.split is None else "Give --split another number"
        raise InputError(f"{where} has one class only, {tally(counts)}; two are needed. {remedy}.")
    positive = options.positive and named("--positive", options.positive, counts, where)
    negative = options.negative and named("--negative", options.negative, counts, where)
    if positive and negative:
        return negative, positive, "as named"
    if len(counts) > 2:
        raise _which_classes(counts, positive, where)
    first, second = sorted(counts)
    if label := positive or negative:
        if label not in counts:
            raise InputError(f"{where} has {tally(counts)}. Name one of them in --positive.")
        other = second if label == first else first
        return (other, label, "as named") if positive else (label, other, "as named")
    if is_plink and (label_key(first), label_key(second)) == ("1", "2"):
        return first, second, "as in PLINK (change it with --positive)"
    if positive := positive_of(first, second, name):
        negative = second if positive == first else first
        return negative, positive, "as the labels show (change it with --positive)"
    negative, positive = (second, first) if counts[first] < counts[second] else (first, second)
    why = "the rarer one" if counts[first] != counts[second] else "the later of two equal in size"
    return negative, positive, f"{why} (change it with --positive)"


def _which_classes(counts: Counter[str], positive: str | None, where: str) -> Stop:
    found = f"{where} has {len(counts):,} classes: {tally(counts)}."
    numeric = all(parsed(label).form != Form.WORD for label in counts)
    common = [label for label, _ in counts.most_common(4 if len(counts) < 13 else 0)]
    choices = [Choice("above against below the median", {"split": "median"})] if numeric else []
    choices += [Choice("the number itself", {"continuous": True})] * numeric
    choices += [Choice("all of these classes", {"classes": "all"})] * (len(counts) < 13)
    choices += [
        Choice(f"{first} against {second}", {"positive": first, "negative": second})
        for first in ([positive] if positive else common)
        for second in (*common, REST)
        if first != second
    ]
    rarer = [label for label, _ in counts.most_common()[len(common) :] if common and not positive]
    choices += [Choice(f"{x} against {REST}", {"positive": x, "negative": REST}) for x in rarer]
    return Stop(
        f"{found} Name two with --positive and --negative; each takes labels, or '{REST}' for all "
        "others. To tell several apart, give --classes A,B,C or --classes all."
        + " To cut numbers in two, give --split median or --split NUMBER; to predict the number "
        "itself, --continuous." * numeric,
        "classes",
        f"{found} What should be predicted?",
        choices,
    )


def named(option: str, typed: str, counts: Counter[str], where: str) -> str:
    """The class that an option names, in the file's spelling."""
    spelled = {label_key(label): label for label in counts}
    if (key := label_key(clean(typed))) in spelled or key == REST:
        return spelled.get(key, REST)
    for part in typed.split(","):
        if label_key(part) not in spelled:
            raise InputError(
                f"{where} has no label {part.strip()!r}, which {option} names. Its labels are "
                f"{tally(counts)}.{suggestion(part, counts)}"
            )
    return ", ".join(spelled[label_key(part)] for part in typed.split(","))


def _known_classes(
    counts: Counter[str], options: DataOptions, known: tuple[str, str], where: str
) -> tuple[str, str]:
    if options.split is not None and set(known) != {LOW, HIGH}:
        known = LOW, HIGH
    negative, positive = options.negative or known[0], options.positive or known[1]
    if label_key(positive) == label_key(known[0]) or label_key(negative) == label_key(known[1]):
        raise InputError(
            f"The model predicts {quoted(known[1])} against {quoted(known[0])}, and --positive or "
            "--negative says the reverse. Leave them out, or relabel this file's classes."
        )
    keys = set(map(label_key, counts))
    if bool(options.positive) != bool(options.negative):
        label = named(
            "--positive" if options.positive else "--negative",
            str(options.positive or options.negative),
            counts,
            where,
        )
        if len(others := counts.keys() - {label}) == 1:
            other = others.pop()
            return (other, positive) if options.positive else (negative, other)
    found = [bool(_members(name, keys) & keys) for name in (negative, positive)]
    unclaimed = keys - _members(negative, keys) - _members(positive, keys)
    if unclaimed and not all(found) and REST not in (negative, positive):
        raise InputError(
            f"{where} has the labels {tally(counts)}, but the classes are {quoted(positive)} and "
            f"{quoted(negative)}. Name its classes with --positive and --negative."
        )
    return negative, positive


def _members(name: str, keys: set[str]) -> set[str]:
    """The keys of the labels in a class."""
    return {label_key(name)} if label_key(name) in keys else set(map(label_key, name.split(",")))


def coded(labels: list[str], negative: str, positive: str, where: str) -> Ints:
    keys = {label_key(label) for label in labels if label}
    members = [_members(name, keys) for name in (negative, positive)]
    if members[0] & members[1]:
        raise InputError(f"{where}: --positive and --negative must name different labels.")
    code_of = {key: code for code, of_class in enumerate(members) for key in of_class}
    takes_rest = REST in (negative, positive) and REST not in keys
    otherwise = int(positive == REST) if takes_rest else -1
    return np.array(
        [code_of.get(label_key(label), otherwise) if label else -1 for label in labels], np.int64
    )


def tally(counts: Counter[str]) -> str:
    return some((f"{quoted(label)} ({n:,})" for label, n in counts.most_common()), len(counts), 12)
