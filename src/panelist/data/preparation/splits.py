"""Folds and bootstrap draws over weighted rows. A group never straddles a split."""

import numpy as np

from panelist.arrays import Ints
from panelist.outcomes.base import Outcome

# One to hold out, and two for the inner folds that tune and calibrate.
LEAST_GROUPS_A_CLASS = 3


def groups_by_stratum(strata: Ints, groups: Ints) -> Ints:
    """The number of groups in which each stratum occurs."""
    return np.bincount(np.unique([strata, groups], axis=1)[0])


def assign_folds(
    strata: Ints,
    weights: Ints,
    groups: Ints,
    folds: int,
    rng: np.random.Generator,
    bands: Ints | None = None,
) -> Ints:
    """Each row's fold, or -1 where its weight is 0; strata are spread as evenly as groups allow.

    There are fewer than `folds` folds when a stratum occurs in fewer groups than that, and only
    one when it occurs in a single group. `bands` are finer strata, which are spread in their place.
    """
    present = np.flatnonzero(weights)
    _, group_of_row = np.unique(groups[present], return_inverse=True)
    count = int(group_of_row.max()) + 1

    def members_by(codes: Ints) -> Ints:
        kinds = int(codes.max()) + 1
        cells = np.bincount(kinds * group_of_row + codes[present], minlength=kinds * count)
        return cells.reshape(count, kinds)

    members = members_by(strata)
    folds = max(1, min(folds, int(np.count_nonzero(members, axis=0).min())))
    if bands is not None:
        members = members_by(bands)
    shuffled = rng.permutation(count)
    fold_of_group = np.empty(count, np.int64)
    if count == len(present):
        by_stratum = shuffled[np.argsort(members[shuffled].argmax(axis=1), kind="stable")]
        fold_of_group[by_stratum] = np.arange(count) % folds
    else:
        fold_of_group[shuffled] = _spread_groups(members[shuffled], folds)
    fold_of_row = np.full(len(strata), -1, np.int64)
    fold_of_row[present] = fold_of_group[group_of_row]
    return fold_of_row


def folds_within_cohorts(
    outcome: Outcome, groups: Ints, folds: int, rng: np.random.Generator
) -> Ints:
    """Each row's fold. What a fold holds of a cohort has every stratum that the cohort has, so a
    small cohort is in fewer folds. A group goes with the cohort of its first row."""
    if outcome.cohorts is None:
        everyone = np.ones(len(groups), np.int64)
        return assign_folds(outcome.strata, everyone, groups, folds, rng, outcome.bands)
    _, first, group = np.unique(groups, return_index=True, return_inverse=True)
    home, parts = outcome.cohorts[first][group], []
    for rows in (np.flatnonzero(home == code) for code in np.unique(home)):
        own, count = outcome.take(rows), min(folds, max(len(rows) // 3, 1))
        strata, bands = (np.unique(x, return_inverse=True)[1] for x in (own.strata, own.bands))
        found = assign_folds(strata, np.ones_like(rows), groups[rows], count, rng, bands)
        parts.append((own.can_fit(np.ones(len(rows))), rows, found))
    # No fold is left to the cohorts that could not be judged alone.
    folds = min(folds, sum(found.max() + 1 for varies, _, found in parts if varies) or folds)
    fold_of_row, start = np.empty(len(groups), np.int64), 0
    for _, rows, found in sorted(parts, key=lambda part: not part[0]):
        fold_of_row[rows] = (start + found) % folds
        start += found.max() + 1
    return fold_of_row


def _spread_groups(members: Ints, folds: int) -> Ints:
    """Put each group in the fold that lacks its strata most."""
    shares = members / members.sum(axis=0)
    load = np.zeros((folds, members.shape[1]))
    fold_of_group = np.empty(len(members), np.int64)
    # Groups with every stratum go first, so that every fold gets all; then the dominant ones.
    # Sorting the others by size would make all repeats alike.
    dominant = shares.max(axis=1) > 0.5 / folds
    is_lone = members.sum(axis=1) == 1
    order = np.lexsort((~dominant, members.min(axis=1) == 0))
    for group in order[~is_lone[order]]:
        fold = int(np.argmin(load @ shares[group] + 1e-12 * load.sum(axis=1)))
        load[fold] += shares[group]
        fold_of_group[group] = fold
    # Lone rows then top up the folds in the same way, all at once.
    for stratum, share in enumerate(1 / members.sum(axis=0)):
        lone = np.flatnonzero(is_lone & (members[:, stratum] > 0))
        levels = load[:, stratum] + 1e-12 * load.sum(axis=1) + share * np.c_[: len(lone)]
        fold_of_group[lone] = np.argsort(levels, axis=None, kind="stable")[: len(lone)] % folds
        load[:, stratum] += share * np.bincount(fold_of_group[lone], minlength=folds)
    return fold_of_group


def draw_bootstrap(outcome: Outcome, weights: Ints, groups: Ints, rng: np.random.Generator) -> Ints:
    """Weights of a plain bootstrap draw of whole groups, redrawn until it can be fitted.

    A group that is already repeated counts once for each copy.
    """
    copies = np.zeros(int(groups.max()) + 1, np.int64)
    np.maximum.at(copies, groups, weights)
    pool = np.repeat(np.arange(len(copies)), copies)
    present = weights > 0
    while True:
        drawn = np.bincount(pool[rng.integers(len(pool), size=len(pool))], minlength=len(copies))
        redrawn = drawn[groups] * present
        if outcome.can_fit(redrawn):
            return redrawn
