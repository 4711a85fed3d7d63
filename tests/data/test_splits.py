import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from panelist.data.preparation.splits import assign_folds, draw_bootstrap
from panelist.kinds.binary.outcome import Binary


def grouped(seed):
    rng = np.random.default_rng(seed)
    groups = np.r_[0:4, rng.integers(0, rng.integers(4, 30), 40)]
    y = np.r_[0, 0, 1, 1, rng.random(40) < 0.3].astype(int)
    return rng, y, groups


@given(st.integers(0, 10**6), st.integers(2, 10))
def test_groups_stay_whole_and_every_fold_holds_both_classes(seed, folds):
    rng, y, groups = grouped(seed)
    fold = assign_folds(y, np.ones(len(y), int), groups, folds, rng)
    assert all(len(set(fold[groups == group])) == 1 for group in set(groups))
    assert all(set(y[fold == each]) == {0, 1} for each in range(fold.max() + 1))


@given(st.integers(0, 10**6))
def test_a_bag_of_a_bag_draws_whole_groups_that_the_first_holds(seed):
    rng, y, groups = grouped(seed)
    outer = draw_bootstrap(Binary(y), np.ones(len(y), int), groups, rng)
    inner = draw_bootstrap(Binary(y), outer, groups, rng)
    assert not inner[outer == 0].any()
    assert all(len(set(inner[groups == group])) == 1 for group in set(groups))
    assert set(y[inner > 0]) == {0, 1}


def test_ungrouped_folds_are_stratified_and_fewer_when_a_class_is_small():
    y = (np.arange(64) < 4).astype(int)
    fold = assign_folds(y, np.ones(64, int), np.arange(64), 10, np.random.default_rng(0))
    assert np.bincount(fold, y).tolist() == [1] * 4
    assert np.bincount(fold).tolist() == [16] * 4
