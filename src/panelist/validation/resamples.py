"""A study's outer resamples, as training weights (0 means held out), and shuffled outcomes."""

import numpy as np

from panelist.arrays import Ints
from panelist.data.preparation.splits import assign_folds, draw_bootstrap
from panelist.errors import InputError


def cross_validation(y: Ints, groups: Ints, folds: int, repeats: int, seed: int) -> list[Ints]:
    """Stratified folds of whole groups, repeat after repeat; fewer folds if a class is small."""
    _require_two_groups_a_class(y, groups)
    if folds < 2:
        raise InputError(f"Cross-validation needs at least 2 folds, not {folds}.")
    everyone = np.ones(len(y), np.int64)
    resamples: list[Ints] = []
    for repeat in range(repeats):
        fold_of_row = assign_folds(y, everyone, groups, folds, _stream(seed, repeat))
        resamples.extend(everyone * (fold_of_row != fold) for fold in range(fold_of_row.max() + 1))
    return resamples


def bootstrap(y: Ints, groups: Ints, count: int, seed: int) -> list[Ints]:
    """Draws of whole groups with replacement, redrawn until both sides hold both classes."""
    _require_two_groups_a_class(y, groups)
    return [_draw_with_both_classes_out(y, groups, _stream(seed, draw)) for draw in range(count)]


def shuffled(y: Ints, groups: Ints, rng: np.random.Generator) -> Ints:
    """Outcomes with no tie to the features, but the same tie to the groups.

    Groups with a single outcome swap outcomes, whatever their sizes; the others are shuffled
    within. Each class thus stays in as many groups as before and allows as many folds.
    """
    sizes, positives = np.bincount(groups), np.bincount(groups, y)
    is_pure = (sizes > 0) & ((positives == 0) | (positives == sizes))
    outcome_of_group = np.zeros(len(sizes), np.int64)
    outcome_of_group[is_pure] = rng.permutation(positives[is_pure] > 0)
    within = np.empty(len(y), np.int64)
    within[np.argsort(groups, kind="stable")] = y[np.lexsort((rng.random(len(y)), groups))]
    return np.where(is_pure[groups], outcome_of_group[groups], within)


def matching_rows(y: Ints, new_y: Ints, groups: Ints, rng: np.random.Generator) -> Ints:
    """For each row a random one whose real outcome is its shuffled one, group by group."""
    by_group = np.argsort(groups, kind="stable")
    at_random = np.argsort(rng.permutation(groups.max() + 1)[groups], kind="stable")
    found = np.empty(len(y), np.int64)
    for label in (0, 1):
        takers = by_group[new_y[by_group] == label]
        found[takers] = np.resize(at_random[y[at_random] == label], len(takers))
    return found


def groups_by_class(y: Ints, groups: Ints) -> Ints:
    """The number of groups in which each of the two classes occurs."""
    return np.array([np.count_nonzero(np.bincount(groups[y == label])) for label in (0, 1)])


def _stream(seed: int, index: int) -> np.random.Generator:
    return np.random.default_rng(np.random.SeedSequence(seed, spawn_key=(0x5A3B1E, index)))


def _draw_with_both_classes_out(y: Ints, groups: Ints, rng: np.random.Generator) -> Ints:
    while True:
        weights = draw_bootstrap(y, np.ones(len(y), np.int64), groups, rng)
        left_out = y[weights == 0]
        if 0 < left_out.sum() < len(left_out):
            return weights


def _require_two_groups_a_class(y: Ints, groups: Ints) -> None:
    if groups_by_class(y, groups).min() < 2:
        raise InputError(
            "A class occurs in fewer than two samples or groups, so it cannot be both learnt and "
            "held out. Add samples of that class, or use a finer grouping."
        )
