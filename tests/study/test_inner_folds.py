"""The fits that calibrate a resample's model, and the work that sizes share."""

import numpy as np
import pytest
from cohorts import cohort, study
from sklearn.linear_model import LogisticRegression

from panelist.kinds.binary.outcome import Binary
from panelist.study.inner_folds import own_folds, shared_folds
from panelist.study.resample import Resample
from panelist.validation.resamples import cross_validation

GROUPS = np.arange(600) // 2


def repeat(folds, outcome=None):
    outcome = outcome or Binary(GROUPS % 2)
    splits = cross_validation(outcome, GROUPS, folds, 1, 0)
    return [Resample(f"fold {at}", outcome, each) for at, each in enumerate(splits)]


@pytest.mark.parametrize("count", [3, 5])
@pytest.mark.parametrize("folds", [2, 4, 5, 6, 7, 8, 9, 10, 11, 25, 100])
def test_each_training_row_is_scored_once_by_a_fit_to_other_training_groups(folds, count):
    resamples = repeat(folds)
    shared = shared_folds(resamples, count)
    assert bool(shared) == (folds >= {3: 4, 5: 6}[count])
    for outer in resamples:
        inner_folds = shared[outer] if shared else own_folds(outer, count, GROUPS, 0)
        scored = np.concatenate([rows for _, rows in inner_folds])
        np.testing.assert_array_equal(np.sort(scored), np.flatnonzero(outer.weights))
        for inner, rows in inner_folds:
            trained = np.flatnonzero(inner.weights)
            trained = trained if inner.samples is None else inner.samples[trained]
            assert outer.weights[trained].all()
            assert not set(GROUPS[rows]) & set(GROUPS[trained])
        share = np.mean([inner.weights.sum() for inner, _ in inner_folds]) / outer.weights.sum()
        assert share > 1 - 1 / count - (0.03 if folds <= 10 else 0.07)  # bundles differ in size


def test_ten_folds_need_eighteen_fits():
    shared = shared_folds(repeat(10), 5)
    assert len({inner for own in shared.values() for inner, _ in own}) == 18


def test_folds_that_together_hold_every_case_share_no_fit():
    outcome, fold = Binary(1 * (GROUPS < 2)), GROUPS % 10
    assert not shared_folds([Resample(str(k), outcome, 1 * (fold != k)) for k in range(10)], 5)


def test_probabilities_are_platts_sigmoid_of_scores_from_the_shared_fits():
    frame = cohort(100, 3)
    X, y = frame.filter(regex=r"^m\d").to_numpy(), 1 * (frame["status"] == "case").to_numpy()
    found = study(frame, selector="none", size=None, folds=6).predictions
    fold = found.set_index("sample")["resample"][frame["sample"]].to_numpy()
    scores = np.zeros(100)
    for other in range(2, 7):
        train = (fold != 1) & (fold != other)
        Z = (X - X[train].mean(axis=0)) / X[train].std(axis=0)
        model = LogisticRegression(tol=1e-10).fit(Z[train], y[train])
        scores[fold == other] = model.decision_function(Z[fold == other])
    scores, y = scores[fold != 1, None], y[fold != 1]
    targets = np.where(y, (y.sum() + 1) / (y.sum() + 2), 1 / (len(y) - y.sum() + 2))
    platt = LogisticRegression(C=1e12, tol=1e-10).fit(
        np.r_[scores, scores], np.repeat([1, 0], len(y)), np.r_[targets, 1 - targets]
    )
    first = found.query("resample == 1")
    expected = platt.predict_proba(first[["score"]].to_numpy())[:, 1]
    np.testing.assert_allclose(first["probability"], expected, atol=1e-4)


class Fussy(LogisticRegression):
    def fit(self, X, y):
        if len(y) < 55:
            raise ValueError("too few rows")
        return super().fit(X, y)


def test_a_failed_inner_fit_is_listed_and_costs_no_held_out_score():
    result = study(cohort(80, shift=2.0), classifier=Fussy())
    failed = {each["resample"] for each in result.document["failures"]}
    assert "resample 1, inner fold 1 of 5" in failed and "resample 1" not in failed
    assert result.verdict["auc"]["estimate"] > 0.8
    assert result.pipelines[0]["failed_resamples"] == 0
    assert "counts as chance" not in " ".join(result.document["cautions"])


@pytest.mark.parametrize("impute", ["mean", "low", "nearest"])
def test_a_size_scores_the_same_alone_and_among_larger_ones(impute):
    frame = cohort(mixed=True)
    frame.loc[5, "m1"] = 1e4
    options = {"selector": "stagewise", "covariate": "m11", "impute": impute, "classifier": "rf"}
    among = study(frame, size="auto", classifiers={"rf": {"trees": 10}}, **options).predictions
    for size in (1, 3, 7):
        alone = study(frame, size=size, classifiers={"rf": {"trees": 10}}, **options).predictions
        own = among[among["size"] == size]
        for column in ("score", "probability"):
            np.testing.assert_array_equal(own[column], alone[column].iloc[: len(own)])
