import json

import numpy as np
import pytest
from scipy.special import expit
from sklearn import metrics
from sklearn.calibration import calibration_curve
from sklearn.linear_model import LogisticRegression
from validation.held_out_tables import proc_reference

from panelist.kinds.binary.measures import measures
from panelist.outcomes.auc import auc

Y, SCORES, PROC = proc_reference()


def measured(score, resample=0, prevalence=None):
    return measures(score, expit(score), score > 0.55, Y, resample + 0 * Y, prevalence)


def test_weighted_auc_agrees_with_scikit_learn():
    weights = np.random.default_rng(0).integers(3, size=len(Y))
    for score in SCORES:
        expected = metrics.roc_auc_score(Y, score, sample_weight=weights)
        assert auc(score, Y, weights) == pytest.approx(expected)


@pytest.mark.parametrize("which", range(3))
def test_one_cohort_agrees_with_proc_and_scikit_learn(which):
    score = SCORES[which]
    found = measured(score)
    for name in "auc", "sensitivity", "specificity", "ppv", "npv":
        assert found[name] == pytest.approx(PROC[name].iloc[which])
    assert found["error"] == pytest.approx(metrics.zero_one_loss(Y, score > 0.55))
    assert found["brier"] == pytest.approx(metrics.brier_score_loss(Y, expit(score)))
    observed, predicted = calibration_curve(Y, expit(score), n_bins=10, strategy="quantile")
    fit = LogisticRegression(C=1e12, tol=1e-10).fit(score[:, None], Y)
    calibration = found["calibration"]
    assert calibration["observed"] == pytest.approx(observed)
    assert calibration["predicted"] == pytest.approx(predicted)
    assert calibration["slope"] == pytest.approx(fit.coef_.item(), abs=1e-5)
    assert calibration["intercept"] == pytest.approx(fit.intercept_.item(), abs=1e-5)
    roc = found["roc"]
    area = np.trapezoid(roc["sensitivity"], roc["false_positive_rate"])
    assert area == pytest.approx(found["auc"], abs=0.005)
    assert found["average_precision"] == pytest.approx(metrics.average_precision_score(Y, score))
    precision, recall, _ = metrics.precision_recall_curve(Y, score)
    curve = found["precision_recall"]
    assert curve["precision"] == pytest.approx(
        [precision[recall >= r][-1] for r in curve["recall"]]
    )


def test_the_auc_is_averaged_within_resamples():
    resample = np.arange(len(Y)) % 4
    score = SCORES[1] + 10 * resample
    each = [metrics.roc_auc_score(Y[resample == at], score[resample == at]) for at in range(4)]
    assert measured(score, resample)["auc"] == pytest.approx(np.mean(each))


def test_predictive_values_are_those_of_a_cohort_with_that_prevalence():
    found = measured(SCORES[0], prevalence=0.02)
    weights = np.where(Y, 0.02 / Y.sum(), 0.98 / (1 - Y).sum())
    expected = metrics.precision_score(Y, SCORES[0] > 0.55, average=None, sample_weight=weights)
    assert [found["npv"], found["ppv"]] == pytest.approx(expected)
    with pytest.raises(ValueError, match="prevalence"):
        measured(SCORES[0], prevalence=2)


def test_net_benefit_counts_true_positives_less_weighted_false_ones():
    curve = measured(SCORES[1])["decision_curve"]
    for threshold, benefit, of_all in zip(*curve.values(), strict=True):
        worth = np.where(Y, 1, -threshold / (1 - threshold))
        assert benefit == pytest.approx(np.mean(worth * (expit(SCORES[1]) >= threshold)))
        assert of_all == pytest.approx(worth.mean())


def test_what_is_undefined_is_none_and_all_is_valid_json():
    constant, separating = measured(0.0 * Y), measured(2000.0 * Y - 1000)
    assert (constant["auc"], constant["ppv"]) == (0.5, None)
    for found in constant, separating:
        assert found["calibration"]["slope"] is None
        assert json.loads(json.dumps(found, allow_nan=False)) == found
