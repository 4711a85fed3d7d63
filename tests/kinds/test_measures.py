"""The measures of continuous outcomes and of several classes."""

import msgspec
import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.special import softmax
from scipy.stats import linregress, spearmanr
from sklearn import metrics

from panelist.kinds.classes.measures import ClassMeasures, class_measures
from panelist.kinds.classes.outcome import Classes
from panelist.kinds.continuous.measures import ContinuousMeasures, continuous_measures
from panelist.kinds.continuous.outcome import Continuous
from panelist.validation.resamples import cross_validation


def test_continuous_measures_count_each_sample_once():
    rng = np.random.default_rng(0)
    predicted = rng.normal(size=60).round(1)
    values = (predicted + rng.normal(size=60)).round(1)
    row = np.repeat(np.arange(60), rng.integers(1, 5, 60))
    each = predicted[row]
    found = continuous_measures(Continuous(values), row, each, each - 1.05, each + 1.05)
    assert found.rmse == pytest.approx(metrics.root_mean_squared_error(values, predicted))
    assert found.mae == pytest.approx(metrics.mean_absolute_error(values, predicted))
    assert found.spearman == pytest.approx(spearmanr(values, predicted).statistic)
    assert found.slope == pytest.approx(linregress(predicted, values).slope)
    assert found.coverage == pytest.approx(np.mean(np.abs(values - predicted) < 1.05))
    assert_allclose([found.points.observed, found.points.predicted], [values, predicted])
    assert msgspec.json.decode(msgspec.json.encode(found), type=ContinuousMeasures) == found


def test_a_constant_prediction_has_no_correlation():
    same = np.ones(5)
    found = continuous_measures(Continuous(np.arange(5)), np.arange(5), same, same, same)
    assert (found.spearman, found.slope, found.bias) == (None, None, -1)


def twin_classes(count):
    """B and C are the same in all but name."""
    y = np.arange(count) % 3
    means = np.array([[2, 0, 0], [0, 1, 1], [0, 1, 1]])
    return y, means[y] + np.random.default_rng(1).normal(size=(count, 3))


def measured(outcome, scores, row, resample):
    groups, scores = np.arange(len(outcome)), scores[row]
    probability, predicted = softmax(scores, axis=1), scores.argmax(axis=1)
    return class_measures(outcome, groups, row, resample, scores, probability, predicted)


@pytest.mark.parametrize("is_external", [True, False])
def test_class_measures(is_external):
    y, scores = twin_classes(120)
    outcome, row, resample = Classes(y, ("A", "B", "C")), np.arange(120), np.zeros(120, int)
    if not is_external:
        resample, row = np.nonzero(np.array(cross_validation(outcome, row, 10, 5, 0)) == 0)
    found, called = measured(outcome, scores, row, resample), scores.argmax(axis=1)
    assert_allclose(found.confusion, metrics.confusion_matrix(y, called))
    assert found.balanced_accuracy == pytest.approx(metrics.balanced_accuracy_score(y, called))
    for code, each in enumerate(found.classes):
        expected = metrics.roc_auc_score(y == code, softmax(scores, axis=1)[:, code])
        assert each.auc.estimate == pytest.approx(expected, abs=1e-9 if is_external else 0.03)
    assert [each.first + each.second for each in found.pairs if not each.is_told_apart] == ["BC"]
    assert msgspec.json.decode(msgspec.json.encode(found), type=ClassMeasures) == found


def test_an_external_cohort_may_lack_a_class():
    y, scores = twin_classes(90)
    outcome = Classes(y[y < 2], ("A", "B", "C"))
    found = measured(outcome, scores[y < 2], np.arange(60), np.zeros(60, int))
    assert [each.auc is None for each in found.classes] == [False, False, True]
    assert [each.auc is None for each in found.pairs] == [False, True, True]
    assert found.balanced_accuracy == pytest.approx(found.accuracy)
