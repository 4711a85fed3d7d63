"""Risk sets with strata and late entry, against sums that are written out in full."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.special import softmax

from panelist.kernels.glm.ridge import fit_ridge
from panelist.kernels.glm.terms import scaled
from panelist.models.linear.cox import cox_loss
from panelist.outcomes.harrell import term_concordances

DESIGNS = [(False, 0), (True, 0), (False, 3), (True, 3), (False, 20)]


def follow_up(rng, rows, is_late, strata):
    """With many ties, also between entries and events. The last is who is at risk for whom."""
    entry = rng.integers(0, 25, rows) * float(is_late)
    time, event = entry + rng.integers(1, 15, rows), rng.integers(0, 2, rows)
    stratum = rng.integers(0, strata or 1, rows)
    at_risk = (entry < time[:, None]) & (time >= time[:, None]) & (stratum == stratum[:, None])
    return time, event, entry if is_late else None, stratum if strata else None, at_risk


@pytest.mark.parametrize(("is_late", "strata"), DESIGNS)
def test_the_chains_hold_each_risk_set_once(is_late, strata):
    rng = np.random.default_rng(0)
    for rows in [*range(1, 30), 200]:
        *given, at_risk = follow_up(rng, rows, is_late, strata)
        sets = cox_loss(*given).target.risk_sets
        held = np.zeros((rows, rows), int)
        for row, node in zip(sets.row, sets.node, strict=True):
            end = sets.bounds[np.searchsorted(sets.bounds, node, "right")]
            held[sets.time_of_node[node:end], row] += 1
        failed = given[1] == 1
        assert np.array_equal(held[sets.time_of_row[failed]], at_risk[failed])


@pytest.mark.parametrize(("is_late", "strata"), DESIGNS)
@pytest.mark.parametrize("drift", [0, 3])
def test_ridge_ends_where_the_gradient_is_zero(is_late, strata, drift):
    """With a drift, those who enter late have hazards that would swamp a difference of sums."""
    rng = np.random.default_rng(1)
    time, event, entry, stratum, at_risk = follow_up(rng, 120, is_late, strata)
    X, weights = rng.standard_normal((3, 120)), rng.integers(0, 3, 120).astype(float)
    X[0] += event + drift * (0 if entry is None else entry)
    data, room = scaled(X, weights), np.zeros((5, 4, 1))
    target = cox_loss(time, event, entry, stratum).target
    fit_ridge(data, target, weights, np.full(4, 1e-4), weights.sum() / 4, room)
    z, beta = (X - data.centre[:, None]) * data.factor[:, None], room[0, :3, 0]
    failed = event * weights > 0
    logs = np.where(at_risk & (weights > 0), beta @ z + np.log(weights.clip(1)), -np.inf)
    means = softmax(logs[failed], axis=1) @ z.T
    assert_allclose(weights[failed] @ (z.T[failed] - means), 1e-4 * beta, atol=1e-5)


@pytest.mark.parametrize(("is_late", "strata"), DESIGNS)
def test_a_term_is_judged_on_the_pairs_that_were_followed_together(is_late, strata):
    rng = np.random.default_rng(2)
    time, event, entry, stratum, at_risk = follow_up(rng, 90, is_late, strata)
    ranks, weights = rng.integers(0, 30, (4, 90)).astype(np.uint16), rng.integers(0, 3, 90)
    is_tied = (time == time[:, None]) & (event == 1)
    pairs = (at_risk & ~is_tied) * np.outer(event * weights, weights)
    wins = (np.sign(1.0 * ranks[:, :, None] - ranks[:, None]) + 1) / 2
    expected = (wins * pairs).sum(axis=(1, 2)) / pairs.sum()
    found = term_concordances(ranks, weights, time, event, entry, stratum)
    assert_allclose(found, np.maximum(expected, 1 - expected))
