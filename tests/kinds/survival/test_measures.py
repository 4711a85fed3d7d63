"""Survival statistics against R's survival and riskRegression; see reference/survival/make.R."""

from dataclasses import astuple
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from panelist.kinds.survival.hazard_ratios import hazard_ratios as ratios_of
from panelist.kinds.survival.measures import Judged
from panelist.kinds.survival.outcome import Survival
from panelist.validation.measures.shares import Predictions
from panelist.validation.questions.associations.sampling import Sampling
from panelist.validation.scores import HeldOut


def hazard_ratios(terms, outcome, groups):
    return ratios_of(terms, outcome, Sampling(np.zeros_like(groups), groups))


REFERENCE = Path(__file__).parents[2] / "reference" / "survival"


@pytest.fixture(params=["distinct", "tied"])
def stored(request):
    def table(name):
        whole = pd.read_csv(REFERENCE / f"{name}.csv")
        return whole[whole.cohort == request.param]

    return table


def outcome_of(data):
    return Survival(data.time.to_numpy(), data.event.to_numpy())


def judged(data, repeats=1):
    """With each column of the data, once for each prediction."""
    samples = np.arange(len(data))
    row, resample = np.tile(samples, repeats), np.repeat(np.arange(repeats), len(data))
    columns = {name: data[name].to_numpy()[row] for name in data}
    return Judged(outcome_of(data), Predictions(row, row), resample), SimpleNamespace(**columns)


@pytest.mark.parametrize("repeats", [1, 5])
def test_concordance_auc_and_brier_score(stored, repeats):
    (found, own), expected = judged(stored("data"), repeats), stored("figures").iloc[0]
    at = found.at_horizon(6.0, own.score, own.risk)
    assert_allclose(
        [found.uno_c(own.score).estimate, at.auc.estimate, at.brier.estimate, at.null_brier],
        expected[["uno_c", "auc", "brier", "null_brier"]].astype(float),
        atol=1e-9,
    )


def test_repeats_and_copies_of_a_subject_narrow_no_interval(stored):
    data = stored("data")
    (once, own), (repeated, again) = judged(data), judged(data, 5)
    copies = pd.concat([data] * 5)
    copied = Judged(
        outcome_of(copies),
        Predictions(np.arange(len(copies)), repeated.whose.row),
        0 * repeated.resample,
    )
    first = once.at_horizon(6.0, own.score, own.risk)
    for other in (each.at_horizon(6.0, again.score, again.risk) for each in (repeated, copied)):
        for name in ("observed", "auc", "brier"):
            assert_allclose(astuple(getattr(other, name)), astuple(getattr(first, name)))


def test_variance_of_harrells_c(stored):
    data, expected = stored("data"), stored("figures").iloc[0]
    rows = np.arange(len(data))
    held_out = HeldOut(outcome_of(data), rows, rows, 0 * rows, data.score.to_numpy()[None])
    assert held_out.means[0] == pytest.approx(expected.harrell_c)
    assert held_out.covariance[0, 0] == pytest.approx(expected.harrell_variance)


def test_martingale_residuals(stored):
    data = stored("data")
    assert_allclose(outcome_of(data).response(np.ones(len(data)))[0], data.martingale, atol=1e-9)


@pytest.mark.parametrize("repeats", [1, 5])
def test_kaplan_meier_counts_each_sample_once(stored, repeats):
    found, own = judged(stored("data"), repeats)
    groups = found.risk_groups(6.0, own.group)
    for group, (_, expected) in zip(groups, stored("curves").groupby("group"), strict=True):
        for name in ("time", "survival", "low", "high", "censored"):
            # R gives no limits where the curve is 0 or 1.
            assert_allclose(getattr(group.curve, name), expected[name].fillna(expected.survival))
        assert_allclose(group.curve.median or np.nan, expected["median"].iloc[0])
        at_risk = np.append(expected.at_risk, 0)[np.searchsorted(expected.time, found.ticks)]
        assert group.at_risk == at_risk.tolist()
        assert group.risk == pytest.approx(1 - expected.survival[expected.time <= 6].iloc[-1])


@pytest.mark.parametrize("error", ["error", "robust_error"])
def test_cox_coefficients_and_errors(stored, error):
    data = stored("data")
    groups = data.subject.to_numpy() if error == "robust_error" else np.arange(len(data))
    found = hazard_ratios(data[["a", "b", "c"]].to_numpy().T, outcome_of(data), groups)
    for expected in stored("ratios").itertuples():
        ratio = getattr(found["abc".index(expected.term)], expected.model)
        assert ratio.coefficient == pytest.approx(expected.coefficient, rel=1e-6)
        assert ratio.error == pytest.approx(getattr(expected, error), rel=1e-6)
        per = 1 if expected.term == "c" else data[expected.term].std()
        assert ratio.ratio == pytest.approx(np.exp(per * expected.coefficient), rel=1e-6)
        if error == "error":
            high = np.exp(per * (expected.coefficient + 1.959964 * expected.error))
            assert ratio.high == pytest.approx(high, rel=1e-5)


def test_terms_without_a_ratio_leave_the_others_theirs(stored):
    data = stored("data")
    outcome, groups = outcome_of(data), np.arange(len(data))
    never_fail = (data.event == 0) & (groups % 3 == 0)
    terms = np.array([data.a, data.c, 1 - data.c, np.ones(len(data)), never_fail], float)
    terms[0, :5] = np.nan
    found = hazard_ratios(terms, outcome, groups)
    assert [each.panel is None for each in found] == [False, False, True, True, True]
    assert [each.univariable is None for each in found] == [False, False, False, True, True]
    kept = ~never_fail.to_numpy() & (groups >= 5)
    limit = hazard_ratios(terms[:2, kept], outcome.take(kept), groups[kept])
    assert found[0].panel.coefficient == pytest.approx(limit[0].panel.coefficient, rel=1e-5)


def test_a_horizon_beyond_follow_up_has_no_figures():
    data = pd.DataFrame({"time": [1, 2, 3, 4], "event": [1, 0, 1, 0], "score": [4.0, 3, 2, 1]})
    found, own = judged(data.assign(risk=0.5))
    at = found.at_horizon(9, own.score, own.risk)
    assert (at.auc, at.brier, at.observed, found.net_benefit(9, own.risk)) == (None,) * 4
    assert found.uno_c(own.score).estimate == 1 > found.uno_c(own.score).low


def test_true_risks_are_found_calibrated_despite_censoring():
    rng = np.random.default_rng(0)
    score = rng.normal(size=20_000)
    failure, end = rng.exponential(np.exp(-score)), rng.exponential(1.0, len(score))
    data = pd.DataFrame({"time": np.minimum(failure, end), "event": failure < end, "score": score})
    bins = judged(data)[0].calibration(0.5, -np.expm1(-0.5 * np.exp(score)))
    assert len(bins) == 10
    assert max(abs(each.observed - each.predicted) for each in bins) < 0.035
