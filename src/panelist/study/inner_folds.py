"""The resamples that score a resample's own training rows, so that its model can be calibrated.

An inner resample trains on some of those rows and on no others. A fit without three folds of a
cross-validation can thus serve each of the three, and ten folds need 18 fits instead of 50.
"""

from collections.abc import Sequence
from functools import cache
from itertools import combinations

import numpy as np

from panelist.arrays import Ints
from panelist.data.preparation.cohort import ALL
from panelist.data.preparation.splits import assign_folds
from panelist.study.resample import Resample

CALIBRATION_FOLDS = 5
LIGHT_CALIBRATION_FOLDS = 3
# With fewer folds, a fit without two would have too few rows. More than the most go in bundles.
FEWEST_SHARING, MOST_SHARING = 5, 10

InnerFolds = list[tuple[Resample, Ints]]  # each with the training rows that it scores


def own_folds(outer: Resample, count: int, groups: Ints, seed: int) -> InnerFolds:
    """There are none if the groups are too few."""
    rows, rng = np.flatnonzero(outer.weights), outer.streams(seed, ALL)("inner folds")
    own, fold_of_row = outer.outcome.take(rows), np.full(len(groups), -1)
    fold_of_row[rows] = assign_folds(
        own.strata, outer.weights[rows], groups[rows], count, rng, own.bands
    )
    name, folds = f"{outer.name}, inner fold", fold_of_row.max() + 1
    return [
        (
            _inner(outer, f"{name} {fold + 1} of {count}", outer.weights * (fold_of_row != fold)),
            np.flatnonzero(fold_of_row == fold),
        )
        for fold in range(folds if folds > 1 else 0)
    ]


def shared_folds(repeat: Sequence[Resample], count: int) -> dict[Resample, InnerFolds]:
    """For each fold of one repeat, fits about as large as those of so many inner folds.

    There are none if the folds are too few, or if some of them together hold all of a stratum.
    """
    if len(repeat) < FEWEST_SHARING:
        return {}
    first, bundles = repeat[0], min(len(repeat), MOST_SHARING)
    bundle_of_row = np.argmin([each.weights for each in repeat], axis=0) % bundles
    training_share = (1 - 1 / count) * (1 - 1 / len(repeat))
    inner = {}
    for left_out in _covering(bundles, max(2, round(bundles * (1 - training_share)))):
        name = f"{first.name} and its repeat, without folds {[each + 1 for each in left_out]}"
        inner[left_out] = _inner(first, name, 1 * ~np.isin(bundle_of_row, left_out))
    if not all(each.outcome.can_fit(each.weights) for each in inner.values()):
        return {}
    found: dict[Resample, InnerFolds] = {}
    for fold, outer in enumerate(repeat):
        is_unscored, found[outer] = outer.weights > 0, []
        for left_out, each in inner.items():
            if fold % bundles in left_out:
                rows = np.flatnonzero(is_unscored & (each.weights == 0))
                found[outer] += [(each, rows)] if len(rows) else []
                is_unscored[rows] = False
    return found


@cache
def _covering(folds: int, size: int) -> list[tuple[int, ...]]:
    """Few sets of so many folds, such that every two folds are together in one."""
    pairs = {each: {*combinations(each, 2)} for each in combinations(range(folds), size)}
    apart, chosen = {*combinations(range(folds), 2)}, []
    while apart:
        chosen.append(max(pairs, key=lambda each: len(pairs[each] & apart)))
        apart -= pairs[chosen[-1]]
    return chosen


def _inner(outer: Resample, name: str, weights: Ints) -> Resample:
    return Resample(name, outer.outcome, weights, is_inner=True)
