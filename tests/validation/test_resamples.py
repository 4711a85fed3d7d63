import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from panelist.errors import InputError
from panelist.kinds.binary.metric import groups_by_class
from panelist.kinds.binary.outcome import Binary
from panelist.validation.resamples import (
    bootstrap,
    cross_validation,
    matching_rows,
    shuffled,
)

samples = st.lists(st.tuples(st.integers(0, 1), st.integers(0, 9)), min_size=6, max_size=40)


@given(samples)
def test_both_sides_hold_both_classes_and_whole_groups_even_after_a_shuffle(pairs):
    y, groups = np.array(pairs).T
    assume(groups_by_class(y, groups).min() >= 2)
    for outcome in y, y[shuffled(Binary(y), groups, np.random.default_rng(0))]:
        folds = cross_validation(Binary(outcome), groups, 10, 2, 0)
        assert (np.sum(np.array(folds) == 0, axis=0) == 2).all()
        for weights in folds + bootstrap(Binary(outcome), groups, 3, 0):
            assert set(outcome[weights == 0]) == set(outcome[weights > 0]) == {0, 1}
            assert len(set(zip(groups, weights, strict=True))) == len(set(groups))


def test_asking_for_more_keeps_the_earlier_resamples_and_the_seed_changes_them():
    y, groups = np.arange(40) % 2, np.arange(40)
    for draw in (
        lambda count, seed: cross_validation(Binary(y), groups, 5, count, seed),
        lambda count, seed: bootstrap(Binary(y), groups, count, seed),
    ):
        few, many = draw(2, 7), draw(4, 7)
        assert np.array_equal(few, many[: len(few)])
        assert len(np.unique(many, axis=0)) == len(many)
        assert not np.array_equal(few, draw(2, 8))


def test_a_class_in_one_group_is_refused():
    y, groups = np.array([1, 1, 0, 0, 0]), np.array([0, 0, 1, 2, 3])
    with pytest.raises(InputError, match="fewer than two"):
        cross_validation(Binary(y), groups, 5, 1, 0)
    with pytest.raises(InputError, match="fewer than two"):
        bootstrap(Binary(y), groups, 5, 0)


def test_pure_groups_swap_and_mixed_groups_are_shuffled_within():
    groups = np.array([0, 1, 1, 2, 2, 2, 3, 4, 3, 4, 4])
    y = np.array([1, 0, 0, 0, 0, 0, 1, 1, 0, 0, 1])
    rng = np.random.default_rng(0)
    draws = np.array([y[shuffled(Binary(y), groups, rng)] for _ in range(900)])
    assert np.array_equal(draws[:, [1, 3, 3]], draws[:, [2, 4, 5]])
    assert (draws[:, [0, 1, 3]].sum(axis=1) == 1).all()
    assert (draws[:, groups == 3].sum(axis=1) == 1).all()
    assert (draws[:, groups == 4].sum(axis=1) == 2).all()
    expected = np.array([1 / 3, 1 / 3, 1 / 3, 1 / 2, 2 / 3])[groups]
    assert draws.mean(axis=0) == pytest.approx(expected, abs=0.06)


def test_donors_have_the_shuffled_outcome_and_keep_groups_together():
    rng, groups = np.random.default_rng(0), np.arange(60) // 3
    y = groups % 2
    new_y = y[taken := shuffled(Binary(y), groups, rng)]
    rows = matching_rows(Binary(y), taken, groups, rng)
    assert (y[rows] == new_y).all()
    assert sorted(rows) == list(range(60))
    assert np.ptp(groups[rows].reshape(20, 3), axis=1).max() == 0
