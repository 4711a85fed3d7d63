import numpy as np
import pytest
from scipy.special import ndtr
from validation.held_out_tables import proc_reference, table

from panelist.kinds.binary.outcome import Binary
from panelist.validation.intervals import difference_interval, external_interval, intervals


def test_external_interval_is_close_to_procs():
    y, scores, figures = proc_reference()
    for score, expected in zip(scores, figures.itertuples(), strict=True):
        found = external_interval(score, Binary(y), np.arange(len(y)))
        assert found.estimate == pytest.approx(expected.auc)
        assert found.high - found.low == pytest.approx(expected.high - expected.low, rel=0.03)
        assert (found.low, found.high) == pytest.approx((expected.low, expected.high), abs=0.015)


@pytest.mark.parametrize(("subjects", "copies", "shift"), [(21, 1, 2.3), (60, 1, 1), (30, 4, 1)])
def test_external_interval_covers(subjects, copies, shift):
    rng = np.random.default_rng(0)
    groups = np.arange(subjects).repeat(copies)
    y = (groups % 3 == 0).astype(int)
    cohorts = shift * y + rng.standard_normal((300, subjects))[:, groups]
    intervals = [external_interval(score, Binary(y), groups) for score in cohorts]
    assert np.mean([each.low <= ndtr(shift / 2**0.5) <= each.high for each in intervals]) >= 0.92


def test_perfect_and_constant_scores_leave_doubt():
    y = np.arange(20) % 2
    held_out = table([y, -y, 0 * y, y], y)
    perfect, backwards, constant, _ = intervals(held_out)
    assert 0.5 < perfect.low < 0.9 < perfect.estimate == perfect.high == 1
    assert 0 == backwards.low == backwards.estimate < 0.1 < backwards.high
    assert constant.low < 0.4 < constant.estimate == 0.5 < 0.6 < constant.high
    tie = difference_interval(held_out, 0, 3)
    assert tie.low < tie.estimate == 0 < tie.high


def test_pairing_detects_a_difference_that_separate_intervals_hide():
    rng = np.random.default_rng(0)
    y = np.arange(200) % 2
    score = rng.normal(0.8 * y)
    held_out = table([score + 0.2 * y, score], y)
    better, worse = intervals(held_out)
    difference = difference_interval(held_out, 0, 1)
    assert better.low < worse.estimate
    assert 0 < difference.low < ndtr(1 / 2**0.5) - ndtr(0.8 / 2**0.5) < difference.high
    assert difference_interval(held_out, 1, 0).high == pytest.approx(-difference.low)
