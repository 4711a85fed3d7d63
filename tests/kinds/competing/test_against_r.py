"""Competing events and late entry against survival, cmprsk and riskRegression.

See reference/survival/make.R.
"""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from panelist.kinds.competing import outcome as competing
from panelist.kinds.competing.measures import calibration_line, wolbers_c
from panelist.kinds.competing.outcome import Competing, IncidenceCalibration
from panelist.kinds.survival.hazard_ratios import hazard_ratios
from panelist.kinds.survival.hazards import cumulative_hazard
from panelist.kinds.survival.life_table import LifeTable, median_follow_up
from panelist.kinds.survival.measures import Judged
from panelist.kinds.survival.proportionality import proportionality
from panelist.outcomes.base import Aim
from panelist.validation.measures.shares import Predictions
from panelist.validation.questions.associations.sampling import Sampling

REFERENCE = Path(__file__).parents[2] / "reference" / "survival"
FROM_THE_START, LATE = ["competing", "competing, tied"], ["late", "both, tied"]
every_cohort = pytest.mark.parametrize("name", FROM_THE_START + LATE)
HORIZON = 6.0


def stored(name):
    tables = (pd.read_csv(REFERENCE / f"clinical_{x}.csv") for x in ("data", "figures", "curves"))
    data, figures, curves = (each[each.cohort == name] for each in tables)
    entry = data.entry.to_numpy() if name in LATE else None
    outcome = Competing(data.time.to_numpy(), data.event.to_numpy(), entry=entry)
    return outcome, data, figures.iloc[0], curves


def judged(outcome):
    rows = np.arange(len(outcome))
    return Judged(outcome, Predictions.of_cohort(rows), 0 * rows)


def close(found, expected):
    assert_allclose(np.array(found, float), np.array(expected, float), rtol=0, atol=1e-6)


@every_cohort
def test_cumulative_incidence_and_follow_up(name):
    outcome, _, figures, curve = stored(name)
    table = LifeTable(outcome)
    close([table.risk_by(time) for time in curve.time], curve.risk)
    close(np.linalg.norm(table.influence(HORIZON)), figures.observed_error)
    close(median_follow_up(outcome), figures.median_follow_up)
    if name in FROM_THE_START:
        close(np.sqrt(table.variance), curve.error)
    failed, weights = judged(outcome).states(HORIZON, np.zeros(len(outcome)))
    close([weights.mean(), (weights * failed).mean()], [1, figures.observed])


@every_cohort
def test_cause_specific_cox_models(name):
    outcome, data, figures, _ = stored(name)
    terms, rows = data[["a", "b"]].to_numpy().T, np.arange(len(data))
    (a, b), (paired, _) = (
        [each.panel for each in hazard_ratios(terms, outcome, Sampling(0 * rows, subjects))]
        for subjects in (rows, rows // 2)
    )
    close(
        [a.coefficient, b.coefficient, a.error, paired.error],
        figures[["a", "b", "error", "robust_error"]],
    )
    test = proportionality(dict(zip("ab", terms, strict=True)), outcome, Sampling(0 * rows, rows))
    close([test.terms["a"].p, test.terms["b"].p, test.p], figures[["zph_a", "zph_b", "zph"]])
    close(outcome.metric(rows).value(terms.T, rows), figures.harrell_c)
    close(outcome.response(np.ones(len(rows)))[0], data.martingale)
    hazard = cumulative_hazard(outcome.order, np.ones(len(rows)), HORIZON, np.exp(0.8 * terms[0]))
    close(hazard, figures.hazard)


@pytest.mark.parametrize("name", FROM_THE_START)
def test_measures_of_the_risks(name):
    outcome, data, figures, _ = stored(name)
    found, risk = judged(outcome), data.risk.to_numpy()
    at, curve = found.at_horizon(HORIZON, risk, risk), found.net_benefit(HORIZON, risk)
    estimated = at.auc, at.brier, wolbers_c(found, HORIZON, risk)
    estimated += calibration_line(found, HORIZON, risk)
    close(
        [x.estimate for x in estimated],
        figures[["auc", "brier", "wolbers_c", "intercept", "slope"]],
    )
    close(at.null_brier, figures.null_brier)
    close(curve.net_benefit[curve.threshold.index(0.3)], figures.net_benefit)


@pytest.mark.parametrize("name", [*FROM_THE_START, "both, tied"])
def test_predicted_incidences(name):
    outcome, data, _, _ = stored(name)
    scores, horizons = data[["a", "b"]].to_numpy(), np.array([HORIZON, 3.0])
    model = IncidenceCalibration.with_slopes(scores, outcome, (0, 0), (0.8, 0.5), horizons)
    found = model.predictions(scores[:5])
    close(
        [found["risk"], found["competing_risk"]], data[["incidence", "competing_incidence"]][:5].T
    )
    assert (found["risk_by_3"] < found["risk"]).all()
    wild = model.predictions(np.array([[900.0, 900], [900, -900], [-900, 900], [-900, -900]]))
    assert (wild["risk"] >= 0).all() and (wild["risk"] + wild["competing_risk"] <= 1).all()


def test_merging_steps_of_a_large_cohort_changes_no_risk_that_matters(monkeypatch):
    rng = np.random.default_rng(0)
    scores = rng.standard_normal((2000, 2))
    times = rng.exponential(np.exp(-scores))
    outcome, ones = Competing(times.min(axis=1), 1 + times.argmin(axis=1)), np.ones(2000, int)
    merged = IncidenceCalibration.fit(scores, outcome, ones, Aim(horizon=1.0))
    monkeypatch.setattr(competing, "MOST_STEPS", 10**6)
    exact = IncidenceCalibration.fit(scores, outcome, ones, Aim(horizon=1.0))
    assert len(merged.steps) <= 252 < len(exact.steps)
    assert_allclose(*(each.predictions(scores)["risk"] for each in (merged, exact)), atol=0.004)


def test_late_entry_gives_the_figures_of_the_whole_population():
    rng, count = np.random.default_rng(0), 30_000
    x = rng.standard_normal(count)
    times, entry = (
        rng.exponential([np.exp(-x), np.ones(count)]),
        rng.uniform(-0.3, 1, count).clip(0),
    )
    time, event = times.min(axis=0), 1 + times.argmin(axis=0)
    risk = -np.expm1(-0.8 * (1 + np.exp(x))) / (1 + np.exp(-x))
    seen = entry < time
    late, whole = (
        judged(Competing(time, event, entry=entry).take(seen)),
        judged(Competing(time, event)),
    )

    def figures(found, risk):
        at = found.at_horizon(0.8, risk, risk)
        each = at.observed, at.auc, at.brier, wolbers_c(found, 0.8, risk)
        return [
            at.predicted,
            *(x.estimate for x in each),
            calibration_line(found, 0.8, risk)[1].estimate / 5,
        ]

    assert_allclose(figures(late, risk[seen]), figures(whole, risk), atol=0.012)


def test_true_risks_are_found_true_although_those_at_high_risk_enter_later():
    rng, count = np.random.default_rng(0), 30_000
    x = rng.standard_normal(count)
    time, entry = rng.exponential(2 * np.exp(-x)), (0.4 * x + rng.uniform(-1, 1.5, count)).clip(0)
    seen = entry < time
    risk = -np.expm1(-0.5 * np.exp(x[seen]))
    outcome = Competing(time, np.ones(count, int), entry=entry).take(seen)
    failed, weights = judged(outcome).states(1.0, risk)
    for rows in (risk < 0.3, risk > 0.6):
        assert abs(np.average((failed - risk)[rows], weights=weights[rows])) < 0.03
