"""Columns that restate the outcome, and that a new patient would not have."""

from collections.abc import Iterator

import numpy as np

from panelist.arrays import Floats, Ints
from panelist.data.dataset import Columns
from panelist.data.meaning import vocabulary
from panelist.data.meaning.account import Proposal, Standing, Topic
from panelist.data.meaning.annotations import Annotation
from panelist.data.meaning.table import Table
from panelist.data.meaning.trial import correlations, normal_scores, rank_correlation
from panelist.data.reading.cells.raw import chunks
from panelist.data.reading.cells.spelling import label_key
from panelist.data.wording import listing, quoted

RESTATED = "the outcome in another form, or a consequence of it"
ONE_TO_ONE = "map one to one onto the outcome"

_TYPOS = 0.05  # the share of samples in which a copy may differ
_BY_CHANCE = 1e-3
_FEW_SAMPLES = 24
_NOTHING = {"none", "no", "na", "notapplicable", "nil", "-", "normal", "control", "healthy", "0"}


def _splits(table: Table) -> list[Ints]:
    """The outcome as two classes, in each way that a column could repeat."""
    arrays = table.target.outcome.arrays
    if (codes := arrays.get("y", arrays.get("event"))) is None:
        return []
    found = [(codes == code).astype(np.int64) for code in np.unique(codes)[int(codes.max() == 1) :]]
    return [each for each in found if np.ptp(each)]


def recorded_in_one_class(table: Table) -> Iterator[Proposal]:
    for y in _splits(table):
        for column in table.annotations if np.bincount(y).min() >= 5 else ():
            recorded = np.bincount(y, column.codes >= 0) / np.bincount(y)
            is_lopsided = recorded.min() == 0 and recorded.max() >= 0.8
            if is_lopsided and column.is_category and not column.in_bulk:
                evidence = "it is recorded in one class only"
                yield Proposal(
                    Topic.RESTATEMENT, RESTATED, evidence, [column.name], Standing.EVIDENT
                )


def restatements(table: Table) -> Iterator[Proposal]:
    features, target = table.features, table.target
    how: dict[str, str] = {}
    separating: list[str] = []
    labels = np.unique(target.labels, return_inverse=True)[1]
    for y in _splits(table):
        apart, copies = _separating(features, y)
        separating += [features.names[at] for at in apart]
        how |= {features.names[at]: ONE_TO_ONE for at in copies}
        for column in table.annotations:
            is_candidate = column.name in table.place and not column.in_bulk
            if is_candidate and (found := _restates(column, y, labels)):
                how.setdefault(column.name, found)
    for name in separating:
        if vocabulary.share_a_word(name, target.name):
            how.setdefault(name, "are what the outcome was cut from")
    if target.measured is not None and not table.is_matrix:
        for at in _transforms(features, target.measured, target.time or target.name):
            how[features.names[at]] = "rise or fall in step with the outcome's numbers"
    how = {} if table.is_matrix else {x: how[x] for x in how if x not in table.roles}
    for found in dict.fromkeys(how.values()):
        alike = [name for name in how if how[name] == found]
        yield Proposal(Topic.RESTATEMENT, RESTATED, f"the values {found}", alike)
    if perfect := [name for name in dict.fromkeys(separating) if name not in table.roles]:
        table.notes.append(
            f"Features that alone separate the classes perfectly ({len(perfect):,}): "
            f"{listing(perfect)}. Check that none was derived from the outcome."
        )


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


def _restates(column: Annotation, y: Ints, labels: Ints) -> str | None:
    from scipy.special import chdtrc

    known = column.codes >= 0
    codes, y = column.codes[known], y[known]
    if not column.is_category or 2 * len(y) < len(known) or y.min() == y.max():
        return None
    table = np.array(
        [np.bincount(codes[y == code], minlength=len(column.levels)) for code in (0, 1)]
    )
    if (
        len({*zip(codes.tolist(), labels[known].tolist(), strict=True)})
        == len(column.levels)
        == len(np.unique(labels[known]))
    ):
        return ONE_TO_ONE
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
    for at in np.flatnonzero(np.abs(correlations(features.values, ranks)) > 0.3).tolist():
        known = ~np.isnan(features.values[at])
        values = features.values[at][known]
        least = 0.9 if vocabulary.share_a_word(features.names[at], outcome) else 0.99
        is_close = abs(rank_correlation(values, ranks[known])) > least
        if (is_close or _are_bins(values, measured[known])) and 2 * len(values) >= len(measured):
            found.append(at)
    return found


def _are_bins(values: Floats, measured: Floats) -> bool:
    """Whether each value stands for one stretch of the measured numbers."""
    steps = np.diff(values[np.argsort(measured, kind="stable")])
    varies = len(values) - np.unique(values, return_counts=True)[1].max() >= 5
    return bool(varies and ((steps >= 0).all() or (steps <= 0).all()))
