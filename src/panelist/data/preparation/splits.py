"""Folds and bootstrap draws over weighted rows. A group never straddles a split."""

import numpy as np

from panelist.arrays import Ints


def assign_folds(
    y: Ints, weights: Ints, groups: Ints, folds: int, rng: np.random.Generator
) -> Ints:
    """Each row's fold, or -1 where its weight is 0; classes are spread as evenly as groups allow.

    There are fewer than `folds` folds when a class occurs in fewer groups than that, and only
    one when it occurs in a single group.
    """
    present = np.flatnonzero(weights)
    _, group_of_row = np.unique(groups[present], return_inverse=True)
    count = int(group_of_row.max()) + 1
    members = np.bincount(2 * group_of_row + y[present], minlength=2 * count).reshape(count, 2)
    folds = max(1, min(folds, int(np.count_nonzero(members, axis=0).min())))
    shuffled = rng.permutation(count)
    fold_of_group = np.empty(count, np.int64)
    if count == len(present):
        by_class = shuffled[np.argsort(members[shuffled, 1], kind="stable")]
        fold_of_group[by_class] = np.arange(count) % folds
    else:
        fold_of_group[shuffled] = _spread_groups(members[shuffled], folds)
    fold_of_row = np.full(len(y), -1, np.int64)
    fold_of_row[present] = fold_of_group[group_of_row]
    return fold_of_row


def _spread_groups(members: Ints, folds: int) -> Ints:
    """Put each group in the fold that lacks its classes most."""
    shares = members / members.sum(axis=0)
    load = np.zeros((folds, 2))
    fold_of_group = np.empty(len(members), np.int64)
    # Groups with both classes go first, so that every fold gets both; then the dominant ones.
    # Sorting the others by size would make all repeats alike.
    dominant = shares.max(axis=1) > 0.5 / folds
    for group in np.lexsort((~dominant, members.min(axis=1) == 0)):
        fold = int(np.argmin(load @ shares[group] + 1e-12 * load.sum(axis=1)))
        load[fold] += shares[group]
        fold_of_group[group] = fold
    return fold_of_group


def draw_bootstrap(y: Ints, weights: Ints, groups: Ints, rng: np.random.Generator) -> Ints:
    """Weights of a plain bootstrap draw of whole groups, redrawn until it holds both classes.

    A group that is already repeated counts once for each copy.
    """
    copies = np.zeros(int(groups.max()) + 1, np.int64)
    np.maximum.at(copies, groups, weights)
    pool = np.repeat(np.arange(len(copies)), copies)
    present = weights > 0
    while True:
        drawn = np.bincount(pool[rng.integers(len(pool), size=len(pool))], minlength=len(copies))
        redrawn = drawn[groups] * present
        if 0 < redrawn @ y < redrawn.sum():
            return redrawn
