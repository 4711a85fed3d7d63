"""How well several classes are told apart."""

from dataclasses import astuple
from itertools import combinations

import numpy as np
from msgspec import Struct

from panelist.arrays import Bools, Floats, Ints
from panelist.kinds.binary.intervals import (
    ProbabilityIntervals,
    ThresholdIntervals,
    probability_intervals,
    threshold_intervals,
)
from panelist.kinds.binary.outcome import Binary
from panelist.kinds.classes.metric import holds_both, log_odds
from panelist.kinds.classes.outcome import Classes
from panelist.validation.intervals import Interval, external_interval, intervals
from panelist.validation.measures.shares import Predictions
from panelist.validation.scores import HeldOut, shares_of_samples


class OneClass(Struct, frozen=True):
    """None stands where the cohort lacks the class, or nobody is called so."""

    label: str
    samples: int
    auc: Interval | None  # against the rest
    sensitivity: float | None
    ppv: float | None


class ClassPair(Struct, frozen=True):
    first: str
    second: str
    auc: Interval | None  # of the difference of their scores, among their own samples
    is_told_apart: bool  # whether the interval lies above 0.5


class ClassMeasures(Struct, frozen=True):
    accuracy: float
    balanced_accuracy: float
    brier: float  # summed over the classes
    confusion: list[list[float]]  # samples; a row is a true class, a column a predicted one
    classes: list[OneClass]
    pairs: list[ClassPair]


def class_measures(
    outcome: Classes,
    groups: Ints,
    row: Ints,
    resample: Ints,
    scores: Floats,
    probability: Floats,
    predicted: Ints,
) -> ClassMeasures:
    """`groups` has an entry for each sample, and the other arrays one for each prediction.

    A single resample that holds out every sample is an external cohort. The intervals make no
    allowance for having chosen the model.
    """
    labels, y, share = outcome.classes, outcome.y[row], shares_of_samples(row)
    count, odds = len(labels), log_odds(scores)
    confusion = np.bincount(count * y + predicted, share, count**2).reshape(count, count)
    right, actual, called = np.diag(confusion), confusion.sum(axis=1), confusion.sum(axis=0)

    def auc(code: int, among: Bools, score: Floats) -> Interval | None:
        return _auc(outcome.y == code, among, groups, row, resample, score)

    classes = [
        OneClass(
            label,
            round(actual[code]),
            auc(code, np.ones(len(outcome), bool), odds[:, code]),
            float(right[code] / actual[code]) if actual[code] else None,
            float(right[code] / called[code]) if called[code] else None,
        )
        for code, label in enumerate(labels)
    ]
    pairs = []
    for a, b in combinations(range(count), 2):
        found = auc(a, np.isin(outcome.y, (a, b)), scores[:, a] - scores[:, b])
        pairs.append(ClassPair(labels[a], labels[b], found, bool(found and found.low > 0.5)))
    squares = np.sum((probability - np.eye(count)[y]) ** 2, axis=1)
    return ClassMeasures(
        accuracy=float(right.sum() / actual.sum()),
        balanced_accuracy=float(np.mean(right[actual > 0] / actual[actual > 0])),
        brier=float(np.average(squares, weights=share)),
        confusion=confusion.astype(np.float64).round(9).tolist(),
        classes=classes,
        pairs=pairs,
    )


def _auc(
    is_positive: Bools, among: Bools, groups: Ints, row: Ints, resample: Ints, score: Floats
) -> Interval | None:
    """Of the two-class study that the samples `among` would make."""
    is_external = not np.ptp(resample) and len(row) == len(groups)
    kept = np.flatnonzero(among[row])
    kept = kept[np.argsort(resample[kept], kind="stable")]
    number = np.unique(resample[kept], return_inverse=True)[1]
    kept = kept[holds_both(is_positive[row[kept]].astype(np.int64), number)[number]]
    if not len(kept):
        return None
    outcome = Binary(is_positive[among].astype(np.int64))
    groups = np.unique(groups[among], return_inverse=True)[1]
    place = (np.cumsum(among) - 1)[row[kept]]
    if is_external:
        return external_interval(score[kept], outcome.take(place), groups[place])
    return intervals(HeldOut(outcome, groups, place, resample[kept], score[None, kept]))[0]


def accuracies(
    whose: Predictions, y: Ints, predicted: Ints, luck: float = 0.0
) -> tuple[Interval, Interval]:
    """The plain and the balanced one, whose limits combine the classes' as errors do."""
    is_right = predicted == y
    plain = whose.share(is_right)
    each = np.array([astuple(whose.take(y == x).share(is_right[y == x])) for x in np.unique(y)])
    mean, (_, below, above) = (
        each[:, 0].mean(),
        np.linalg.norm(each - each[:, :1], axis=0) / len(each),
    )
    return (
        Interval(plain.estimate, max(plain.low - luck, 0.0), plain.high),
        Interval(float(mean), max(float(mean - below) - luck, 0.0), float(mean + above)),
    )


def class_intervals(
    whose: Predictions, y: Ints, probability: Floats, predicted: Ints, luck: float = 0.0
) -> list[tuple[ThresholdIntervals, ProbabilityIntervals] | None]:
    """For each of several classes against the rest; None if the cohort has it alone or lacks it."""
    return [
        (
            threshold_intervals(whose, is_own, predicted == code, luck=luck),
            probability_intervals(whose, is_own, probability[:, code]),
        )
        if np.ptp(is_own := (y == code).astype(np.int64))
        else None
        for code in range(probability.shape[1])
    ]
