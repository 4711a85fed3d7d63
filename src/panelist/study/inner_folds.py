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
MOST_BUNDLES = 10  # more folds than so many are left out in bundles
# The share of all rows by which a shared fit may be the smaller. At 0.04, thresholds erred further.
SHORTFALL = 0.025

InnerFolds = list[tuple[Resample, Ints]]  # each with the training rows that it scores


def own_folds(outer: Resample, count: int, groups: Ints, seed: int) -> InnerFolds:
    """They hold the outer's training rows alone. There are none if the groups are too few."""
    rows, rng = np.flatnonzero(outer.weights), outer.streams(seed, ALL)("inner folds")
    outcome, weights = outer.outcome.take(rows), outer.weights[rows]
    fold_of_row = assign_folds(outcome.strata, weights, groups[rows], count, rng, outcome.bands)
    folds, found = fold_of_row.max() + 1, []
    for fold in range(folds if folds > 1 else 0):
        name, kept = f"{outer.name}, inner fold {fold + 1} of {count}", fold_of_row != fold
        inner = Resample(name, outcome, weights * kept, is_inner=True, samples=rows)
        found.append((inner, rows[~kept]))
    return found


def shared_folds(repeat: Sequence[Resample], count: int) -> dict[Resample, InnerFolds]:
    """For each fold of one repeat, fits about as large as those of so many inner folds.

    There are none if the folds are too few, or if some of them together hold all of a stratum or
    of a cohort. An absent cohort's scale would come from all its rows, the outer fold's included.
    """
    first, bundles = repeat[0], min(len(repeat), MOST_BUNDLES)
    training_share = (1 - 1 / count) * (1 - 1 / len(repeat))
    if (together := int(bundles * (1 - training_share + SHORTFALL))) < 2:
        return {}
    bundle_of_row = np.argmin([each.weights for each in repeat], axis=0) % bundles
    inner, cohorts = {}, first.outcome.cohort_codes
    for left_out in _covering(bundles, together):
        name = f"{first.name} and its repeat, without folds {[each + 1 for each in left_out]}"
        kept = ~np.isin(bundle_of_row, left_out)
        if not first.outcome.can_fit(1 * kept) or not np.isin(cohorts, cohorts[kept]).all():
            return {}
        inner[left_out] = Resample(name, first.outcome, kept.astype(np.int64), is_inner=True)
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
