"""Columns that restate the outcome, and that a new patient would not have."""

from collections.abc import Sequence

import numpy as np

from panelist.arrays import Bools, Floats, Ints
from panelist.data.dataset import Columns
from panelist.data.guards import vocabulary
from panelist.data.guards.annotations import Annotation, Use
from panelist.data.guards.batches import correlations
from panelist.data.guards.profiles import normal_scores
from panelist.data.reading.cells import chunks
from panelist.data.reading.spelling import label_key
from panelist.data.reading.targets import Target
from panelist.data.wording import listing, quoted
from panelist.errors import Choice, Stop
from panelist.outcomes.binary import Binary
from panelist.outcomes.classes import Classes
from panelist.outcomes.survival import Survival

FOLLOW_UP, ONE_CLASS = "part of the follow-up", "recorded in one class only"

_TYPOS = 0.05  # the share of samples in which a copy may differ
_BY_CHANCE = 1e-3
_FEW_SAMPLES = 24
_NOTHING = {"none", "no", "na", "notapplicable", "nil", "-", "normal", "control", "healthy", "0"}


def _splits(target: Target) -> list[Ints]:
    """The outcome as two classes, in each way that a column could repeat."""
    outcome, found = target.outcome, []
    if isinstance(outcome, Binary):
        found = [outcome.y]
    elif isinstance(outcome, Classes):
        found = [(outcome.y == code).astype(np.int64) for code in range(len(outcome.classes))]
    elif isinstance(outcome, Survival):
        found = [outcome.event]
    return [each for each in found if np.ptp(each)]


def find_consequences(annotations: Sequence[Annotation], target: Target) -> dict[Annotation, str]:
    """Columns that were only known after the outcome, and what each is."""
    found, splits = {}, _splits(target)
    for column in annotations:
        if _is_follow_up(column, target):
            found[column] = FOLLOW_UP
        elif column.is_category and any(_is_of_one_class(column, y) for y in splits):
            found[column] = ONE_CLASS
    return found


def _is_event(column: Annotation) -> bool:
    by_name = vocabulary.is_event(column.name) or label_key(column.name) == "status"
    by_labels = column.is_text and any(map(vocabulary.is_event, column.levels[:3]))
    return 2 <= len(column.levels) <= 3 and not column.in_bulk and (by_name or by_labels)


def _is_follow_up(column: Annotation, target: Target) -> bool:
    name = column.name
    if vocabulary.is_survival(name):
        return not column.in_bulk or len(vocabulary.words(name)) > 1  # pfs is a gene too
    if vocabulary.is_time(name) and not column.is_text and not vocabulary.is_trait(name):
        # A few values are a design, such as a time course.
        is_bare = vocabulary.is_bare_time(name) and not column.is_category
        return is_bare or vocabulary.share_a_word(name, target.name)
    is_event = any(map(vocabulary.is_event, {target.name, *target.labels}))
    is_of_follow_up = is_event or target.time is not None or _is_time_outcome(target)
    return is_of_follow_up and (_is_event(column) or (column.is_text and vocabulary.is_event(name)))


def _is_of_one_class(column: Annotation, y: Ints) -> bool:
    recorded = np.bincount(y, column.codes >= 0) / np.bincount(y)
    return not column.in_bulk and bool(
        recorded.min() == 0 and recorded.max() >= 0.8 and np.bincount(y).min() >= 5
    )


def _is_time_outcome(target: Target) -> bool:
    name = target.name
    return target.measured is not None and (
        vocabulary.is_survival(name) or vocabulary.is_bare_time(name)
    )


def refuse_censored_time(annotations: Sequence[Annotation], target: Target) -> None:
    """A short follow-up is no early event, unless everybody that it concerns had the event."""
    if target.measured is None or target.time:
        return
    events = [
        column
        for column in annotations
        if _is_event(column)
        if _is_time_outcome(target)
        or (vocabulary.is_time(target.name) and vocabulary.share_a_word(column.name, target.name))
    ]
    events.sort(key=lambda column: not vocabulary.share_a_word(column.name, target.name))
    is_early = target.measured <= (np.inf if target.threshold is None else target.threshold)
    if events and len(np.unique(events[0].codes[is_early])) > 1:
        event, time = events[0].name, target.name
        undone = {} if target.threshold is None else {"split": None}
        raise Stop.asking(
            "censored time",
            f"{quoted(time)} is a follow-up time, and {quoted(event)} shows that some of the short "
            "ones were censored. Predicting or splitting it would count them as early events. "
            "Instead",
            [
                Choice("study survival", {"outcome": event, "time": time} | undone),
                Choice("predict the event alone", {"outcome": event} | undone),
            ],
            [time, event],
        )


def check_restatements(
    features: Columns, annotations: Sequence[Annotation], target: Target, may_stop: Bools, file: str
) -> list[str]:
    """Stop at features that restate the outcome; give a note on others that separate it."""
    how: dict[int, str] = {}
    separating: set[int] = set()
    place = {name: column for column, name in enumerate(features.names)}
    candidates = [
        column
        for column in annotations
        if column.use is Use.FEATURE and column.name in place and not column.in_bulk
    ]
    for y in _splits(target):
        apart, copies = _separating(features, y)
        separating.update(apart)
        how |= dict.fromkeys(copies, "map one to one onto the outcome")
        for column in candidates:
            if found := _restates(column, y, target.labels):
                how.setdefault(place[column.name], found)
    for at in separating:
        if vocabulary.share_a_word(features.names[at], target.name):
            how.setdefault(at, "are what the outcome was cut from")
    if target.measured is not None:
        for at in _transforms(features, target.measured, target.time or target.name):
            how[at] = "rise or fall in step with the outcome's numbers"
    if stopping := [at for at in sorted(how) if may_stop[at]]:
        alike = [features.names[at] for at in stopping if how[at] == how[stopping[0]]]
        raise Stop.asking(
            "restatement",
            f"In {file}, the values of {listing(alike)} {how[stopping[0]]}. Say what that is",
            [
                Choice("the outcome in another form, or a consequence of it", {"exclude": alike}),
                Choice("a real marker, known before the outcome is", {"keep": alike}),
            ],
            alike,
        )
    perfect = [features.names[at] for at in sorted(separating)]
    if not perfect:
        return []
    return [
        f"Features that alone separate the classes perfectly ({len(perfect):,}): "
        f"{listing(perfect)}. Check that none was derived from the outcome."
    ]


def _separating(features: Columns, y: Ints) -> tuple[list[int], list[int]]:
    """Features whose values in the two classes do not overlap, and those with one value in each."""
    separating, copies = [], []
    for part in chunks(*features.values.shape):
        block = features.values[part]
        by_class = [block[:, y == code] for code in (0, 1)]
        low = np.array([np.fmin.reduce(each, axis=1) for each in by_class])
        high = np.array([np.fmax.reduce(each, axis=1) for each in by_class])
        apart = (high[0] < low[1]) | (high[1] < low[0])
        apart &= 2 * np.isnan(block).sum(axis=1) <= len(y)
        separating += (part.start + np.flatnonzero(apart)).tolist()
        copies += (part.start + np.flatnonzero(apart & (low == high).all(axis=0))).tolist()
    return separating, copies


def _restates(column: Annotation, y: Ints, written: list[str]) -> str | None:
    from scipy.special import chdtrc

    known = column.codes >= 0
    codes, y = column.codes[known], y[known]
    if not column.is_category or 2 * len(y) < len(known) or y.min() == y.max():
        return None
    table = np.array(
        [np.bincount(codes[y == code], minlength=len(column.levels)) for code in (0, 1)]
    )
    labels = np.array(written)[known]
    if len({*zip(codes, labels, strict=True)}) == len(column.levels) == len({*labels}):
        return "map one to one onto the outcome"
    chi_square = len(y) * ((table**2 / table.sum(0) / table.sum(1)[:, None]).sum() - 1)
    if chdtrc(len(column.levels) - 1, chi_square) > _BY_CHANCE:
        return None
    typos = max(1, _TYPOS * len(y))
    # A rare class must be matched too, and not just outnumbered.
    differing = table.min(axis=0).sum()
    is_close = differing <= min(typos, max(1, table.sum(axis=1).min() / 5))
    # A few samples can fall into the grades of a real marker as neatly.
    is_close &= differing > 0 or len(column.levels) == 2 or len(y) >= _FEW_SAMPLES
    if is_close and (column.is_text or len(column.levels) <= 3):
        return "are a near copy of the outcome" if differing else "each occur in one class only"
    for own, other in (table, table[::-1]):
        level = int(own.argmax())
        is_blank = label_key(column.levels[level]) in _NOTHING - {"no", "0"}
        apart = 1 - other[level] / other.sum()
        needed = 0.25 if is_blank else 0.5 if column.is_text and len(own) > 2 else 0.9
        is_telling = len(y) >= _FEW_SAMPLES or label_key(column.levels[level]) in _NOTHING
        if is_telling and own.sum() - own[level] <= own.sum() // 50 and apart >= needed:
            return f"are {quoted(column.levels[level])} in one class, and vary in the other only"
    return None


def _transforms(features: Columns, measured: Floats, outcome: str) -> list[int]:
    """Features that are the outcome's numbers logged, rescaled, rounded or binned."""
    if len(measured) < 10:
        return []
    ranks, found = normal_scores(measured[None])[0], []
    for part in chunks(*features.values.shape):
        close = np.abs(correlations(features.values[part], ranks)) > 0.3
        for at in (part.start + np.flatnonzero(close)).tolist():
            known = ~np.isnan(features.values[at])
            values = features.values[at][known]
            rho = abs(correlations(normal_scores(values[None]), ranks[known])[0])
            is_namesake = vocabulary.share_a_word(features.names[at], outcome)
            is_close = rho > (0.9 if is_namesake else 0.99) or _are_bins(values, measured[known])
            if is_close and 2 * len(values) >= len(measured):
                found.append(at)
    return found


def _are_bins(values: Floats, measured: Floats) -> bool:
    """Whether each value stands for one stretch of the measured numbers."""
    steps = np.diff(values[np.argsort(measured, kind="stable")])
    varies = len(values) - np.unique(values, return_counts=True)[1].max() >= 5
    return bool(varies and ((steps >= 0).all() or (steps <= 0).all()))
