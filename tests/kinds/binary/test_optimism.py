import numpy as np
import pytest

from panelist.kinds.binary import optimism


def test_out_of_bag_error_weighs_samples_equally_and_skips_those_never_out():
    y, row = np.array([1, 0, 1]), np.array([0, 0, 0, 0, 2])
    assert optimism.out_of_bag_error(y, row, np.array([1, 1, 1, 0, 0])) == (0.25 + 1) / 2


def test_no_information_error_pairs_every_outcome_with_every_prediction():
    y, predicted = np.array([1, 0, 0, 0, 1]), np.array([1, 1, 1, 0, 1])
    assert optimism.no_information_error(y, predicted) == pytest.approx(
        np.mean(y[:, None] != predicted)
    )


def test_a_rule_that_memorises_noise_is_seen_through_only_by_632_plus():
    assert optimism.point632(0.0, 0.5) == pytest.approx(0.316)
    assert optimism.error_632_plus(0.0, 0.5, 0.5) == pytest.approx(0.5)
    assert optimism.error_632_plus(0.0, 0.6, 0.5) == pytest.approx(0.632 * 0.6 + 0.368 * 0.5)
    assert optimism.auc_632_plus(1.0, 0.45) == 0.5


def test_partial_overfitting_follows_the_published_weight():
    weight = 0.632 / (1 - 0.368 * 0.5)
    assert optimism.error_632_plus(0.1, 0.3, 0.5) == pytest.approx(
        (1 - weight) * 0.1 + weight * 0.3
    )
    assert optimism.auc_632_plus(0.9, 0.7) == pytest.approx((1 - weight) * 0.9 + weight * 0.7)


def test_without_overfitting_632_plus_is_632():
    assert optimism.error_632_plus(0.3, 0.2, 0.5) == optimism.point632(0.3, 0.2)
    assert optimism.error_632_plus(0.5, 0.6, 0.5) == optimism.point632(0.5, 0.6)
    assert optimism.auc_632_plus(0.7, 0.8) == pytest.approx(optimism.point632(0.7, 0.8))
