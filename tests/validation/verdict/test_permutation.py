import numpy as np
import pytest

from panelist.validation.verdict.permutation import PermutationTest, permutation_test


def test_a_full_run_counts_the_real_outcomes_and_ties():
    assert permutation_test(0.8, [0.5] * 97 + [0.8, 0.9]) == PermutationTest(0.03, 99, 2)


def test_a_large_p_value_stops_the_reading():
    shuffles = iter([0.4, 0.6] * 500)
    assert permutation_test(0.5, shuffles) == PermutationTest(0.5, 20, 10)
    assert len(list(shuffles)) == 980


def test_p_values_are_uniform_without_signal_despite_the_stop():
    draws = np.random.default_rng(0).random((4000, 100)).tolist()
    p_values = np.array([permutation_test(first, rest).p_value for first, *rest in draws])
    for level in 0.01, 0.05, 0.2, 0.5:
        assert np.mean(p_values <= level) == pytest.approx(level, abs=3 * (level / 4000) ** 0.5)
