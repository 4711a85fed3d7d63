from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.special import logit
from sklearn.naive_bayes import BernoulliNB, GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler, StandardScaler
from sklearn.svm import SVC
from svm_cases import e1071_data, e1071_table, shifted

from panelist.data.preparation.training import Training
from panelist.kinds.binary.methods import Classifier
from panelist.models.bayes import NaiveBayes
from panelist.models.neighbours import NearestNeighbours
from panelist.models.svm.linear import LinearSVM
from panelist.models.svm.radial import SVM

every_classifier = pytest.mark.parametrize(
    "classifier", [SVM(), LinearSVM(), NearestNeighbours(), NaiveBayes()], ids=repr
)
RNG = np.random.default_rng(0)  # none of these classifiers draws from it


def scores(classifier, X, y, weights=None, new=None):
    rule = classifier.train(Training.of(X, y, weights), RNG)
    return rule.score(np.array((X if new is None else new).T, order="C"))


def repeated(weights, *arrays):
    return [np.repeat(array, weights, axis=0) for array in arrays]


@pytest.mark.parametrize("sample", ["plain", "bag"])
@pytest.mark.parametrize(("kernel", "classifier"), [("radial", SVM()), ("linear", LinearSVM())])
def test_decision_values_equal_e1071s(kernel, classifier, sample):
    X, y, bag = e1071_data()
    ours = scores(classifier, X, y, bag if sample == "bag" else None)
    assert_allclose(ours, e1071_table("decisions")[f"{kernel}_{sample}"], atol=1e-4)


def test_linear_weights_equal_e1071s():
    X, y, _ = e1071_data()
    ours = LinearSVM().fit(X, y).rule_.coefficients * X.std(axis=0, ddof=1)
    assert_allclose(ours, e1071_table("weights")["linear_plain"], atol=1e-4)


@pytest.mark.parametrize("features", [4, 120])
@pytest.mark.parametrize(
    ("ours", "settings"),
    [
        (SVM(cost=3, gamma=0.02), {"C": 3, "gamma": 0.02}),
        (LinearSVM(cost=0.5), {"C": 0.5, "kernel": "linear"}),
        (LinearSVM(scaling="minmax"), {"kernel": "linear"}),
    ],
)
def test_decision_values_equal_svcs_under_weights(ours, settings, features):
    X, y, bag = shifted(80, features)
    (drawn,) = repeated(bag, X)
    by_range = getattr(ours, "scaling", None) == "minmax"
    Z = X / (np.ptp(drawn, axis=0) if by_range else drawn.std(axis=0, ddof=1))
    peer = SVC(tol=1e-8, **settings).fit(Z[bag > 0], y[bag > 0], sample_weight=bag[bag > 0])
    assert_allclose(scores(ours, X, y, bag), peer.decision_function(Z), atol=1e-4)


def test_linear_svm_barely_penalises_a_covariate():
    X, y, _ = shifted(80, 1, shift=2.0)
    forced = LinearSVM(cost=0.01).train(replace(Training.of(X, y), forced=1), RNG)
    unpenalised = SVC(kernel="linear", C=1000, tol=1e-8).fit(X, y).coef_[0]
    assert_allclose(forced.coefficients, unpenalised, rtol=0.01)


@pytest.mark.parametrize(
    ("scaling", "scaler"), [("standard", StandardScaler()), ("minmax", MinMaxScaler())]
)
def test_neighbours_vote_as_scikit_learns(scaling, scaler):
    X, y, _ = shifted(90, 5)
    X, new = np.exp(X), np.exp(shifted(300, 5, seed=1)[0])
    peer = make_pipeline(scaler, KNeighborsClassifier(5)).fit(X, y)
    ours = scores(NearestNeighbours(scaling=scaling), X, y, new=new)
    assert_allclose(ours, peer.predict_proba(new)[:, 1])


def test_all_neighbours_that_tie_with_the_last_vote():
    X, y = np.c_[[0.3, 0.2, 0.4, 0.4, 0.9]], np.array([1, 0, 1, 1, 0])
    assert scores(NearestNeighbours(k=2), X, y, new=X[:1]) == [0.75]


def test_all_rows_vote_when_there_are_fewer_than_k():
    X, y = np.c_[[0.0, 1.0, 2.0, 5.0]], np.array([1, 0, 0, 0])
    classifier = NearestNeighbours(k=9)
    assert_array_equal(scores(classifier, X, y), 0.25)
    assert_allclose(classifier.leave_one_out(Training.of(X, y), RNG) + 0.5, [0, *[1 / 3] * 3])


def test_naive_bayes_adds_scikit_learns_gaussian_and_bernoulli_evidence():
    X, y, _ = shifted(70, 600)
    numeric, binary = X[:, ::2], X[:, 1::2] > 0.4
    prior = (np.bincount(y) + 1) / (len(y) + 2)
    joint = (
        GaussianNB(priors=prior, var_smoothing=0).fit(numeric, y).predict_joint_log_proba(numeric)
    )
    joint += BernoulliNB(fit_prior=False).fit(binary, y).predict_joint_log_proba(binary)
    ours = scores(NaiveBayes(), np.c_[numeric, 7 - 3 * binary], y)
    assert_allclose(ours, joint[:, 1] - joint[:, 0], atol=1e-9)


def test_naive_bayes_floors_the_spread_of_a_class_with_one_value():
    X, y = np.c_[[0.0, 0, 0, 0, 1, 2]], np.array([0, 0, 0, 1, 1, 1])
    peer = GaussianNB(var_smoothing=0).fit(X, y)
    peer.var_[0] = (1 / 6) ** 2
    assert_allclose(scores(NaiveBayes(), X, y)[0], logit(peer.predict_proba(X[:1])[0, 1]))


def test_naive_bayes_does_not_extrapolate_a_two_valued_term():
    X, y = np.c_[[0.0, 0, 1, 0, 1, 1]], np.array([0, 0, 0, 1, 1, 1])
    ours = scores(NaiveBayes(), X, y, new=np.c_[[-5, 0, 0.5, 1, 9]])
    assert_allclose(ours, np.log(3 / 2) * np.array([-1, -1, 0, 1, 1]), atol=1e-12)


@every_classifier
def test_a_weight_means_repeated_rows(classifier):
    X, y, bag = e1071_data()
    expected = scores(classifier, *repeated(bag, X, y), new=X)
    spoilt = np.where(bag[:, None] > 0, X, 1e6)
    assert_allclose(scores(classifier, spoilt, y, bag, new=X), expected, atol=1e-4)


@every_classifier
def test_row_order_units_and_constant_terms_change_nothing(classifier):
    X, y, _ = e1071_data()
    X = np.round(X[:, [0, 5, 6]])
    changed = np.c_[X * [0.1, 30, 7] + 0.3, np.full(len(y), 0.1)]
    ours = scores(classifier, changed[::-1], y[::-1], new=changed + np.array([0, 0, 0, 5]))
    assert_allclose(ours, scores(classifier, X, y), atol=1e-4)


@every_classifier
def test_a_rows_score_does_not_depend_on_its_company(classifier):
    X, y, _ = shifted(50, 19)
    together = scores(classifier, X, y, new=np.tile(X, (7, 1)))
    assert_array_equal(together, np.tile(together[:50], 7))
    assert scores(classifier, X, y, new=X[[3]]) == together[3]


@every_classifier
def test_constant_terms_alone_give_the_larger_class(classifier):
    y = np.arange(12) < 4
    assert not classifier.fit(np.ones((12, 2)), y).predict(np.eye(2)).any()


@pytest.mark.parametrize("features", [1, 6, 90])
@pytest.mark.parametrize(
    "classifier", [LinearSVM(scaling="minmax"), NearestNeighbours(scaling="minmax")], ids=repr
)
def test_leave_one_out_equals_refitting_where_no_row_sets_the_range(classifier, features):
    X, y, bag = shifted(300 if features == 6 else 50, features)
    data = Training.of(np.clip(X, -1, 1), y, bag if features != 6 else None)
    refitted = Classifier.leave_one_out(classifier, data, RNG)
    assert_allclose(classifier.leave_one_out(data, RNG), refitted, atol=1e-4)


def test_naive_bayes_leave_one_out_equals_refitting():
    X, y, bag = e1071_data()
    awkward = np.zeros((len(y), 4))
    first, second, third = np.flatnonzero(bag)[:3]
    awkward[first, 0] = 1  # constant without that row
    awkward[:, 1], awkward[second, 1] = X[:, 5], 0.5  # two-valued without it
    awkward[:, 2], awkward[third, 2] = X[:, 0], 1e9
    data = Training.of(np.c_[X, awkward], y, bag)
    refitted = Classifier.leave_one_out(NaiveBayes(), data, RNG)
    assert_allclose(NaiveBayes().leave_one_out(data, RNG), refitted, rtol=1e-8)


@pytest.mark.parametrize("classifier", [LinearSVM(), NearestNeighbours(), NaiveBayes()], ids=repr)
def test_a_class_of_one_row_is_missed_when_left_out(classifier):
    X, _, _ = shifted(12, 3)
    assert classifier.leave_one_out(Training.of(X, np.arange(12) == 0), RNG)[0] < 0


@every_classifier
def test_a_rule_accepts_only_its_own_number_of_terms(classifier):
    rule = classifier.fit(*shifted(20, 3)[:2]).rule_
    rule.check(3)
    with pytest.raises(ValueError, match="terms"):
        rule.check(4)


@pytest.mark.parametrize(
    "damage", [{"k": 0}, {"k": 10**12}, {"y": np.zeros(3, int)}, {"weights": np.zeros(20, int)}]
)
def test_a_damaged_neighbour_rule_is_rejected(damage):
    rule = NearestNeighbours().fit(*shifted(20, 3)[:2]).rule_
    with pytest.raises(ValueError, match=r"k |rows|copies"):
        replace(rule, **damage).check(3)


@pytest.mark.parametrize(
    ("classifier", "name"),
    [
        (SVM(cost=0), "cost"),
        (SVM(gamma="auto"), "gamma"),
        (LinearSVM(cost=np.nan), "cost"),
        (LinearSVM(scaling="none"), "scaling"),
        (NearestNeighbours(k=2.5), "k"),
    ],
)
def test_a_bad_parameter_is_named(classifier, name):
    with pytest.raises(ValueError, match=f"{name} must be"):
        classifier.fit(*shifted(20, 3)[:2])
