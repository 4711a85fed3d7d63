import numpy as np
import pytest

from panelist.validation.measures.stability import (
    StandIns,
    frequencies,
    nogueira,
    overlap,
    replication,
    stand_ins,
)


def dense_index(chosen):
    size = chosen.mean()
    return 1 - chosen.var(axis=0, ddof=1).mean() / (size * (1 - size))


def test_nogueira_matches_its_definition_and_the_jackknife():
    chosen = np.random.default_rng(0).random((200, 30)) < np.linspace(0, 0.95, 30) ** 3
    found = nogueira([np.flatnonzero(row) for row in chosen], 30)
    assert found.estimate == pytest.approx(dense_index(chosen))
    left_out = [dense_index(np.delete(chosen, row, axis=0)) for row in range(200)]
    assert found.estimate - found.low == pytest.approx(1.96 * 199**0.5 * np.std(left_out), rel=0.03)


def test_equal_panels_score_one_and_degenerate_ones_nothing():
    found = nogueira([[3, 499_999], [499_999, 3]], 500_000)
    assert (found.low, found.estimate, found.high) == (1, 1, 1)
    for panels in [[], []], [[0, 1], [0, 1]], [[0]]:
        assert nogueira(panels, 2) is None


def test_frequencies_and_overlap_count_empty_panels_too():
    panels = [[5, 9], [9], [], [9, 5, 2]]
    assert list(frequencies(panels).items()) == [(9, 0.75), (5, 0.5), (2, 0.25)]
    assert overlap(panels).tolist() == [[len({*a} & {*b}) for a in panels] for b in panels]


def test_stand_ins_are_correlated_and_take_the_members_place():
    panels = [[0, 7, 4]] * 4 + [[1, 7]] * 2 + [[2, 7]] * 3 + [[3, 7]]
    with_zero = np.array([1, 0.95, -0.8, 0.2, 0.99, 0, 0, 0.9])
    found = stand_ins(panels, [0, 7], lambda feature, others: with_zero[others])
    assert found == [StandIns(0, 0.4, [2, 1], [-0.8, 0.95], 0.9), StandIns(7, 1.0, [], [], 1.0)]


def test_replication_is_how_often_the_other_half_agrees():
    first, second = [[1, 2], [1, 3], [], [1, 2]], [[1, 2], [1], [3], [1]]
    assert replication(first, second, [1, 2, 3, 4]) == pytest.approx({1: 1, 2: 2 / 3, 3: 0, 4: 0})
