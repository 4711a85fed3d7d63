import numpy as np
import pytest
from msgspec import json
from scipy.special import expit
from validation.held_out_tables import proc_reference, table

from benchmarks.questions import cohorts
from benchmarks.questions import simulations as questions
from panelist.kinds.binary.outcome import Binary
from panelist.validation.measures.parts import Correction, Part
from panelist.validation.questions.existing_test import ExistingTest
from panelist.validation.questions.subgroups import levels_of, subgroups
from panelist.validation.questions.versus import Versus, external_versus, versus
from panelist.validation.resamples import cross_validation

Y, (SMOOTH, TIED, REVERSED), FIGURES = proc_reference()
EACH, NONE = np.arange(len(Y)), cohorts.columns(np.empty((0, len(Y))))
WEIGHTS = cross_validation(Binary(Y), EACH, 5, 2, 0)


def against(column, covariates=NONE, **more):
    held_out = table([SMOOTH], Y)
    return versus(held_out, column, covariates, WEIGHTS, expit(held_out.scores[0]), **more)


def test_an_external_gain_is_procs_paired_delong():
    found = external_versus(SMOOTH, Binary(Y), EACH, cohorts.columns(TIED), NONE)
    variance = FIGURES.variance[:2].sum() - 2 * FIGURES.covariance_with_smooth["tied"]
    assert found.gain.estimate == pytest.approx(FIGURES.auc["smooth"] - FIGURES.auc["tied"])
    assert found.gain.high - found.gain.estimate == pytest.approx(1.96 * variance**0.5, rel=0.03)
    assert found.fitted_here


def test_the_direction_comes_from_training_rows_alone():
    learnt = ExistingTest.fit(cohorts.columns(-TIED), NONE, Binary(Y), np.ones_like(Y))
    saved = json.decode(json.encode(learnt), type=ExistingTest)
    found = external_versus(SMOOTH, Binary(Y), EACH, cohorts.columns(TIED), NONE, saved)
    assert found.test.estimate == pytest.approx(1 - FIGURES.auc["tied"])
    spoilt = cohorts.columns(np.where(WEIGHTS[0], TIED, -1e6 * Y))
    fits = [
        ExistingTest.fit(each, NONE, Binary(Y), WEIGHTS[0])
        for each in (spoilt, cohorts.columns(TIED))
    ]
    assert fits[0] == fits[1]


def test_a_test_that_equals_the_panel_gains_nothing_whatever_its_gaps():
    column = cohorts.columns(np.where(EACH % 4, -np.exp(SMOOTH), np.nan))
    found, corrected = against(column), against(column, correction=Correction(0.03, 0.01))
    assert (found.gain.estimate, found.samples, found.left_out) == (0, 120, 40)
    assert corrected.gain.low == pytest.approx(found.gain.low - 0.03)
    assert corrected.gain.high == pytest.approx(found.gain.high - 0.01)
    assert against(cohorts.columns(np.where(Y, TIED, np.nan))).obstacle == "one class only"
    assert against(cohorts.columns(np.full(160, np.nan))).obstacle == "no samples"


def test_without_gaps_the_panels_figure_is_the_studys():
    weights = cross_validation(Binary(Y), EACH, 7, 1, 0)  # folds of unequal size
    held_out = table([SMOOTH], Y, weights=weights)
    found = versus(held_out, cohorts.columns(TIED), NONE, weights)
    assert found.panel.estimate == pytest.approx(held_out.means[0], abs=1e-12)


def test_the_covariates_serve_the_test_too():
    column = cohorts.columns(REVERSED)
    assert against(column).gain.estimate > 0.05
    assert against(column, cohorts.columns(SMOOTH)).gain.estimate < 0.01


def test_a_two_valued_test_is_a_point():
    found = against(cohorts.columns(SMOOTH < 0.55, levels={0: ("abnormal", "normal")}))
    assert found.point.sensitivity.estimate == pytest.approx(FIGURES.sensitivity["smooth"])
    assert found.point.specificity.estimate == pytest.approx(FIGURES.specificity["smooth"])
    assert questions.covers(found.point.panel_sensitivity, found.point.sensitivity.estimate)
    assert json.decode(json.encode(found), type=Versus) == found


def test_levels_without_a_figure_say_why():
    codes = np.where(EACH < 20, 0, np.where(EACH % 25 == 0, 1, 2.0))
    codes[-1] = np.nan
    column, held_out = (
        cohorts.columns(codes, levels={0: ("a", "b", "c", "d")}),
        table([SMOOTH, TIED], Y),
    )
    a, b, c, unknown = subgroups(held_out, column, held_out.scores[0] > 0.55)
    assert (a.obstacle, b.obstacle) == ("one class only", "fewer than 5 subjects of a class")
    assert a.specificity.estimate == pytest.approx(np.mean(SMOOTH[:20] <= 0.55))
    assert c.added.estimate > 0
    assert (unknown.level, unknown.samples) == ("(not recorded)", 1)
    assert json.decode(json.encode(c), type=type(c)) == c


def test_an_external_level_is_its_own_cohort():
    whole = Part.external(SMOOTH[None], Binary(Y), EACH)
    (found,) = subgroups(whole, cohorts.columns(np.ones(160)))
    assert found.performance.estimate == pytest.approx(FIGURES.auc["smooth"])


def test_many_values_are_cut_into_thirds():
    levels = levels_of(cohorts.columns(np.arange(1, 31)))
    assert {name: among.sum() for name, among in levels.items()} == {
        "≤ 10": 10,
        "> 10, ≤ 20": 10,
        "> 20": 10,
    }


@pytest.mark.parametrize("kind", cohorts.KINDS)
def test_gains_and_small_levels_are_covered(kind):
    found = questions.means(questions.comparisons, (kind,), 8)
    assert found[["gain", "external gain", "level", "external level"]].mean() > 0.8
    assert abs(found["level's bias"]) < 0.12
    assert 0.07 < found["width for 0.1"] < 0.115
