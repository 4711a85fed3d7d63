import numpy as np
import pandas as pd
import pytest
from cohorts import cohort, study
from scipy.special import expit, ndtr
from scipy.stats import binomtest
from validation.held_out_tables import REFERENCE, proc_reference

from benchmarks.questions import cohorts
from benchmarks.questions import simulations as questions
from panelist.kinds.binary.intervals import probability_intervals, threshold_intervals
from panelist.kinds.binary.measures import measures
from panelist.kinds.binary.outcome import Binary, Calibration, needed_for
from panelist.kinds.classes.measures import accuracies, class_intervals
from panelist.kinds.continuous.measures import value_intervals
from panelist.kinds.survival.measures import Judged
from panelist.kinds.survival.outcome import Survival
from panelist.outcomes.base import Aim
from panelist.validation.measures.shares import Predictions

GRID = np.linspace(-8, 8, 8001)


@pytest.mark.parametrize("shift", [0.0, 1.5])
@pytest.mark.parametrize("name", ["specificity", "sensitivity"])
def test_a_target_is_met_on_new_samples(name, shift):
    rng, y, met = np.random.default_rng(0), np.arange(50) % 2, []
    for _ in range(200):
        scores = rng.standard_normal(50) + shift * y
        fitted = Calibration.fit(scores, Binary(y), np.ones_like(y), Aim(**{name: 0.9}))
        cut = GRID[fitted.predicted(GRID).argmax()]
        met.append(ndtr(cut) if name == "specificity" else ndtr(shift - cut))
    assert np.mean(met) == pytest.approx(0.9, abs=0.012)


def test_tied_scores_fall_on_the_targets_side():
    y, scores = np.repeat([0, 0, 1, 1], 20), np.repeat([0.0, 1, 1, 2], 20)
    for name, expected in ("specificity", scores > 1), ("sensitivity", scores > 0):
        fitted = Calibration.fit(scores, Binary(y), np.ones_like(y), Aim(**{name: 0.9}))
        assert (fitted.predicted(scores) == expected).all()


def test_the_number_that_a_target_needs():
    assert [needed_for(each) for each in (0.5, 0.9, 0.95, 0.99)] == [1, 9, 19, 99]
    assert needed_for(0.95, training_share=0.9) == 22
    for wrong in {"specificity": 95}, {"specificity": 0.9, "sensitivity": 0.9}:
        with pytest.raises(ValueError, match="either"):
            Aim(**wrong)


def test_external_intervals_agree_with_proc_and_wilson():
    y, (score, *_), _ = proc_reference()
    whose, called = Predictions.of_cohort(np.arange(len(y))), score > 0.55
    found = threshold_intervals(whose, y, called, y.mean())
    for name, limits in pd.read_csv(REFERENCE / "thresholds.csv", index_col=0).iterrows():
        own = getattr(found, name)
        assert [own.low, own.high] == pytest.approx(limits.tolist(), abs=0.025)
    exact = binomtest(int(called[y == 1].sum()), 50).proportion_ci(method="wilson")
    assert [found.sensitivity.low, found.sensitivity.high] == pytest.approx(exact, abs=0.003)
    line = probability_intervals(whose, y, expit(score))
    plain = measures(score, expit(score), called, y, np.zeros_like(y))
    assert (found.ppv.estimate, line.brier.estimate) == pytest.approx(
        (plain["ppv"], plain["brier"])
    )
    assert line.slope.estimate == pytest.approx(plain["calibration"]["slope"])


def test_copies_narrow_nothing_and_the_undefined_is_none():
    y, rows = np.arange(40) % 2, np.repeat(np.arange(40), 5)
    once, copied = Predictions.of_cohort(np.arange(40)), Predictions.of_cohort(rows)
    nobody = threshold_intervals(copied, y[rows], np.zeros(200, bool))
    assert nobody.ppv is None
    assert nobody.specificity.low == pytest.approx(once.take(y == 0).share(np.ones(20)).low)
    assert probability_intervals(once, y, 0.1 + 0.8 * y).slope is None


def test_the_other_kinds_intervals_cover():
    rng, covered, whose = np.random.default_rng(0), [], Predictions.of_cohort(np.arange(100))
    for _ in range(60):
        x, noise = rng.standard_normal((2, 100))
        values = value_intervals(whose, 0.8 * x + 0.6 * noise, 0.8 * x + 0.1)
        time, end = rng.exponential(np.exp(-x)), rng.exponential(3, 100)
        outcome = Survival(np.minimum(time, end), time <= end)
        judged, risks = Judged(outcome, whose, 0 * whose.row), -np.expm1(-0.1 * np.exp(x))
        risk = -np.expm1(-0.1 * np.exp(GRID))
        brier = np.average(risk * (1 - risk), weights=np.exp(-(GRID**2) / 2))
        y = cohorts.outcome_of("classes", x, rng).y
        calls = rng.integers(4, size=100)
        guessed, *_, absent = class_intervals(whose, y, np.full((100, 4), 0.25), calls)
        assert absent is None
        found = (
            values.rmse,
            values.bias,
            values.slope,
            judged.slope(risks),
            judged.at_horizon(0.1, x, risks).brier,
            guessed[0].sensitivity,
            *accuracies(whose, y, calls),
        )
        covered.append(
            list(map(questions.covers, found, (0.37**0.5, 0.1, 1, 1, brier, *[0.25] * 3)))
        )
    assert np.mean(covered, axis=0).min() > 0.86


def test_external_intervals_cover_with_repeated_samples():
    assert questions.means(questions.external, (40, 1.5, 3), 60).min() > 0.85


def test_a_studys_intervals_cover_and_its_target_is_met():
    found = questions.means(questions.thresholds, (80, 0.9, 1, ("specificity", 0.9)), 10)
    assert found.met == pytest.approx(0.9, abs=0.05)
    assert found.drop(["met", "level's bias"]).mean() > 0.88


@pytest.mark.parametrize(("target", "widening"), [({}, 1.4), ({"sensitivity": 0.9}, 1.75)])
def test_a_study_reports_wilsons_interval_for_fewer_samples_at_a_target(target, widening):
    result = study(cohort(120, 4), **target)
    found = result.pipelines[0]["held_out"]["specificity"]
    controls = np.count_nonzero(result.predictions["outcome"] == "control") / widening**2
    for limit in (found["low"], found["high"]):
        error = np.sqrt(limit * (1 - limit) / controls)
        assert abs(found["estimate"] - limit) / error == pytest.approx(1.96, abs=0.03)
