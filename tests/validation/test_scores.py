from dataclasses import replace

import numpy as np
import pytest
from sklearn.metrics import roc_auc_score
from validation.held_out_tables import proc_reference, table

from panelist.kinds.binary.outcome import Binary
from panelist.validation.resamples import bootstrap, cross_validation


@pytest.mark.parametrize("protocol", ["repeated", "once", "out of bag"])
def test_aucs_agree_with_scikit_learn_within_resamples(protocol):
    rng = np.random.default_rng(0)
    y, groups = (rng.random(50) < 0.3).astype(int), np.arange(50) // 2
    weights = {
        "repeated": cross_validation(Binary(y), groups, 4, 2, 0),
        "once": cross_validation(Binary(y), groups, 4, 1, 0),
        "out of bag": bootstrap(Binary(y), groups, 5, 0),
    }[protocol]
    scores = np.array([rng.normal(y), rng.integers(3, size=50), np.zeros(50), -y])
    held_out = table(scores, y, groups, weights)
    expected = [[roc_auc_score(y[w == 0], score[w == 0]) for w in weights] for score in scores]
    np.testing.assert_allclose(held_out.values, expected)
    assert held_out.means[2:].tolist() == [0.5, 0.0]
    np.testing.assert_array_equal(held_out.take([3, 0]).values, held_out.values[[3, 0]])


def test_covariance_is_procs_delong_and_copies_in_a_group_add_nothing():
    y, scores, figures = proc_reference()
    for copies in 1, 3:
        rows = np.arange(len(y)).repeat(copies)
        held_out = table(scores[:, rows], y[rows], rows, [np.zeros(len(rows))])
        np.testing.assert_allclose(held_out.means, figures["auc"])
        np.testing.assert_allclose(np.diag(held_out.covariance), figures["variance"])
        np.testing.assert_allclose(held_out.covariance[0], figures["covariance_with_smooth"])


def test_with_a_site_in_each_fold_the_variance_is_that_of_the_sites_mean():
    y, sites = np.arange(120) % 2, np.arange(120) // 20
    held_out = table([np.random.default_rng(0).normal(y)], y, sites, sites != np.c_[:6])
    assert held_out.covariance[0, 0] == pytest.approx(held_out.values.var(ddof=1) / 6)


def test_malformed_tables_are_refused():
    y = np.arange(20) % 2
    good = table([y], y)
    for change, message in [
        ({"scores": good.scores[:, 1:]}, "one entry for each"),
        ({"resample": good.resample[::-1]}, "sorted"),
        ({"scores": good.scores * np.nan}, "NaN"),
        ({"outcome": Binary(np.zeros(20, int))}, "both classes"),
    ]:
        with pytest.raises(ValueError, match=message):
            _ = replace(good, **change).values
