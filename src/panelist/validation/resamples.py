"""A study's outer resamples, as training weights (0 means held out), and shuffled outcomes."""

from collections.abc import Sequence

import numpy as np

from panelist.arrays import Ints
from panelist.data.preparation.splits import draw_bootstrap, folds_within_cohorts, groups_by_stratum
from panelist.errors import InputError
from panelist.outcomes.base import Outcome

FOLD_DRAWS = 20
BOOTSTRAP_DRAWS = 10_000


def cross_validation(
    outcome: Outcome, groups: Ints, folds: int, repeats: int, seed: int
) -> list[Ints]:
    """Stratified folds of whole groups, repeat after repeat; fewer folds if a stratum is small."""
    _require_two_groups_a_stratum(outcome, groups)
    if folds < 2:
        raise InputError(f"Cross-validation needs at least 2 folds, not {folds}.")
    everyone, folds = np.ones(len(groups), np.int64), min(folds, outcome.most_folds)
    resamples: list[Ints] = []
    for repeat in range(repeats):
        fold_of_row = _folds_that_can_be_fitted(outcome, groups, folds, _stream(seed, repeat))
        resamples.extend(everyone * (fold_of_row != fold) for fold in range(fold_of_row.max() + 1))
    return resamples


def bootstrap(outcome: Outcome, groups: Ints, count: int, seed: int) -> list[Ints]:
    """Draws of whole groups with replacement, redrawn until the outcome varies on both sides."""
    _require_two_groups_a_stratum(outcome, groups)
    return [_draw_that_can_be_scored(outcome, groups, _stream(seed, draw)) for draw in range(count)]


def distinct(resamples: Sequence[Ints]) -> list[int]:
    """The places of those that repeat no earlier one."""
    first: dict[bytes, int] = {}
    for at, weights in enumerate(resamples):
        first.setdefault(weights.tobytes(), at)
    return list(first.values())


def shuffled(outcome: Outcome, groups: Ints, rng: np.random.Generator) -> Ints:
    """For each row, the row whose outcome it takes. That keeps the outcome's tie to the groups.

    Groups with a single outcome swap outcomes, whatever their sizes; the others are shuffled
    within. Each class thus stays in as many groups as before and allows as many folds. No outcome
    leaves its cohort.
    """
    groups = groups if outcome.matched_sets is None else outcome.matched_sets
    _, first, group = np.unique(groups, return_index=True, return_inverse=True)
    levels = outcome.levels
    is_pure = np.bincount(group, levels != levels[first][group]) == 0
    source = first.copy()
    for code in np.unique(cohorts := outcome.cohort_codes):
        swapping = is_pure & (cohorts[first] == code)
        source[swapping] = rng.permutation(first[swapping])
    within = np.empty(len(groups), np.int64)
    within[np.lexsort((cohorts, groups))] = np.lexsort((rng.random(len(groups)), cohorts, groups))
    return np.where(is_pure[group], source[group], within)


def matching_rows(outcome: Outcome, taken: Ints, groups: Ints, rng: np.random.Generator) -> Ints:
    """For each row a random one that really has the outcome that it has `taken`, group by group."""
    levels = outcome.levels
    at_random = np.lexsort((rng.permutation(groups.max() + 1)[groups], levels))
    takers, sizes = np.lexsort((groups, levels[taken])), np.bincount(levels)
    wanted = levels[taken][takers]
    turn = np.arange(len(takers)) - np.searchsorted(wanted, wanted)
    found = np.empty(len(groups), np.int64)
    found[takers] = at_random[(np.cumsum(sizes) - sizes)[wanted] + turn % sizes[wanted]]
    return found


def _stream(seed: int, index: int) -> np.random.Generator:
    return np.random.default_rng(np.random.SeedSequence(seed, spawn_key=(0x5A3B1E, index)))


def _folds_that_can_be_fitted(
    outcome: Outcome, groups: Ints, folds: int, rng: np.random.Generator
) -> Ints:
    """Groups that mix several classes can leave all of a rare one in the same fold."""
    everyone = np.ones(len(groups), np.int64)
    for _ in range(FOLD_DRAWS):
        fold_of_row = folds_within_cohorts(outcome, groups, folds, rng)
        if all(outcome.can_fit(everyone * (fold_of_row != k)) for k in np.unique(fold_of_row)):
            return fold_of_row
    raise InputError(outcome.shortage.to_split)


def _draw_that_can_be_scored(outcome: Outcome, groups: Ints, rng: np.random.Generator) -> Ints:
    for _ in range(BOOTSTRAP_DRAWS):
        weights = draw_bootstrap(outcome, np.ones(len(groups), np.int64), groups, rng)
        if outcome.can_fit((weights == 0).astype(np.int64)):
            return weights
    raise InputError(
        "Too few samples or groups differ in outcome for bootstrap draws. Use cross-validation."
    )


def _require_two_groups_a_stratum(outcome: Outcome, groups: Ints) -> None:
    is_constant = not outcome.can_fit(np.ones(len(groups), np.int64))
    if is_constant or groups_by_stratum(outcome.strata, groups).min() < 2:
        raise InputError(outcome.shortage.to_split)
