"""The metrics against direct counts, and the folds on which they are computed."""

from itertools import permutations

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.special import softmax
from sklearn.metrics import r2_score, roc_auc_score

from panelist.errors import InputError
from panelist.kinds.classes.outcome import Classes
from panelist.kinds.continuous.outcome import Continuous
from panelist.kinds.survival.outcome import Survival
from panelist.validation.intervals import external_interval, intervals
from panelist.validation.resamples import bootstrap, cross_validation
from panelist.validation.scores import HeldOut

RNG = np.random.default_rng(0)
ROWS = np.arange(60)
TIME = RNG.exponential(4, 60).round()
OUTCOMES = {
    "skewed": Continuous(RNG.lognormal(0, 1.5, 60)),
    "mostly zero": Continuous(np.where(ROWS % 7, 0, ROWS)),
    "the same within a subject": Continuous(ROWS // 5),
    "two censored": Survival(TIME, ROWS > 1),
    "heavy censoring": Survival(TIME, ROWS % 5 == 0),
    "classes": Classes(ROWS % 3, ("A", "B", "C")),
}


def random_table(outcome, groups, resamples):
    resample, row = np.nonzero(np.array(resamples) == 0)
    shape = outcome.blank_scores(np.ones(len(outcome)), len(row)).shape
    scores = np.random.default_rng(1).normal(size=(2, *shape)).round(1)
    return HeldOut(outcome, groups, row, resample, scores)


@pytest.mark.parametrize("name", OUTCOMES)
@pytest.mark.parametrize("groups", [ROWS, ROWS // 5], ids=["single", "grouped"])
def test_ten_folds_pool_to_the_tables_mean(name, groups):
    outcome = OUTCOMES[name]
    resamples = cross_validation(outcome, groups, 10, 2, seed=0)
    assert len(resamples) == 20
    table, rows = random_table(outcome, groups, resamples), [ROWS[w == 0] for w in resamples]
    values = [
        [table.metric.value(each[table.resample == at], rows[at]) for each in table.scores]
        for at in range(20)
    ]
    assert_allclose(values, table.values.T)
    assert_allclose(table.metric.pooled(np.array(values), rows), table.means)
    assert all(each.low < each.estimate < each.high for each in intervals(table))


@pytest.mark.parametrize("name", OUTCOMES)
def test_a_model_that_knows_nothing_scores_chance(name):
    outcome = OUTCOMES[name]
    resamples = cross_validation(outcome, ROWS, 10, 2, seed=0)
    resample, row = np.nonzero(np.array(resamples) == 0)
    scores = np.concatenate([outcome.blank_scores(w, np.sum(w == 0)) for w in resamples])
    table = HeldOut(outcome, ROWS, row, resample, scores[None])
    assert table.means[0] == pytest.approx(table.metric.chance, abs=1e-9)


@pytest.mark.parametrize("name", OUTCOMES)
def test_a_weight_is_a_number_of_copies(name):
    outcome, weights = OUTCOMES[name], np.random.default_rng(2).integers(0, 3, 60)
    copies = np.repeat(ROWS, weights)
    expected = outcome.take(copies).response(np.ones(len(copies)))
    assert_allclose(outcome.response(weights)[:, copies], expected, atol=1e-12)


def test_harrells_c_and_its_influence_equal_a_count_of_pairs():
    outcome, groups = Survival(TIME, ROWS % 3 > 0), ROWS // 2
    table = random_table(outcome, groups, bootstrap(outcome, groups, 4, seed=0))
    pairs = []
    for i, j in permutations(range(len(table.row)), 2):
        a, b = table.row[[i, j]]
        outlives = TIME[b] > TIME[a] or (TIME[b] == TIME[a] and not outcome.event[b])
        if table.resample[i] == table.resample[j] and outcome.event[a] and outlives:
            win = (np.sign(table.scores[0, i] - table.scores[0, j]) + 1) / 2
            pairs.append((win, {groups[a], groups[b]}))
    mean = np.mean([win for win, _ in pairs])
    influence = [sum(win - mean for win, owners in pairs if g in owners) for g in range(30)]
    assert table.means[0] == pytest.approx(mean)
    assert table.covariance[0, 0] == pytest.approx(np.sum(np.square(influence)) / len(pairs) ** 2)


def test_typical_variance_of_harrells_c_is_that_of_random_scores():
    metric = OUTCOMES["heavy censoring"].metric(ROWS)
    values = metric.tally(np.random.default_rng(3).random((4000, 60)), ROWS, 0 * ROWS).values
    assert values.var() == pytest.approx(metric.typical_variance(0.5), rel=0.07)


def test_r_squared_and_its_variance_on_a_new_cohort():
    rng, rows = np.random.default_rng(4), np.arange(5000)
    scores = rng.normal(size=5000)
    values = 1e6 + scores + rng.normal(size=5000)
    table = HeldOut(Continuous(values), rows, rows, 0 * rows, 1e6 + scores[None])
    assert table.means[0] == pytest.approx(r2_score(values, 1e6 + scores))
    assert table.covariance[0, 0] == pytest.approx(4 * 0.5 * 0.5**2 / 5000, rel=0.1)


@pytest.mark.parametrize("error", [0, 1, 1000])
def test_r_squared_has_finite_limits_however_good_or_bad(error):
    found = external_interval(ROWS[:12] + error * 1.0, Continuous(ROWS[:12]), ROWS[:12])
    assert -np.inf < found.low < found.estimate <= found.high <= 1


def test_macro_auc_equals_scikit_learns():
    outcome = OUTCOMES["classes"]
    scores = outcome.response(ROWS).T + np.random.default_rng(5).normal(size=(60, 3))
    scores += ROWS[:, None]  # a constant for each row changes no probability
    expected = roc_auc_score(outcome.y, softmax(scores, axis=1), multi_class="ovr")
    assert external_interval(scores, outcome, ROWS).estimate == pytest.approx(expected)


def test_folds_of_groups_that_mix_classes_may_lack_one():
    y, groups = np.array([0, 1, 1, 2, 2, 0] * 2), np.repeat([0, 1, 2, 3, 4, 5], 2)
    outcome = Classes(y, ("A", "B", "C"))
    resample, row = np.nonzero(np.array(cross_validation(outcome, groups, 10, 3, seed=0)) == 0)
    assert HeldOut(outcome, groups, row, resample, np.eye(3)[None, y[row]]).means[0] == 1


def test_too_few_groups_are_refused():
    with pytest.raises(InputError, match="have an event"):
        cross_validation(Survival(TIME, ROWS < 5), ROWS // 5, 10, 1, seed=0)
    with pytest.raises(InputError, match="differ in outcome"):
        cross_validation(Continuous(ROWS < 5), ROWS // 5, 10, 1, seed=0)
    with pytest.raises(InputError, match="Use cross-validation"):
        bootstrap(Continuous(ROWS // 20), ROWS // 20, 1, seed=0)
