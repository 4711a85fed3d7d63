from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone
from sklearn.feature_selection import RFE
from sklearn.svm import SVC
from svm_cases import e1071_data, e1071_table, shifted

from panelist.data.preparation.training import Training
from panelist.selectors.svm import rfe as svm_rfe
from panelist.selectors.svm.multiple_rfe import MultipleSVMRFE
from panelist.selectors.svm.rfe import SVMRFE
from panelist.selectors.svm.weights import SVMSelector

every_selector = pytest.mark.parametrize(
    "selector", [SVMSelector(3), SVMRFE(3), MultipleSVMRFE(3, random_state=0)], ids=repr
)


def select(selector, data, depth=None):
    return selector.select(data, depth, np.random.default_rng(0))


def svc(X, y, cost=10):
    return SVC(kernel="linear", C=cost, tol=1e-8).fit(X, y)


def plain_elimination(score, features, halve_above):
    """Best first; `score` maps the surviving features to their scores."""
    alive, removed = np.arange(features), []
    while len(alive) > 1:
        worst_first = alive[np.argsort(score(alive))]
        count = round(len(alive) / 2) if len(alive) > halve_above else 1
        removed += list(worst_first[:count])
        alive = np.sort(worst_first[count:])
    return [*alive, *removed[::-1]]


def test_scores_equal_e1071s_absolute_weights():
    X, y, _ = e1071_data()
    expected = e1071_table("weights")["linear_plain"].abs()
    assert_allclose(SVMSelector().fit(X, y).scores_, expected, atol=1e-4)


def test_scores_on_a_bag_equal_svcs_on_repeated_rows():
    X, y, bag = shifted(100, 200)
    peer = svc(np.repeat(X, bag, axis=0), np.repeat(y, bag), cost=1)
    ours = select(SVMSelector(), Training.of(X, y, bag)).scores
    assert_allclose(ours, np.abs(peer.coef_[0]), atol=1e-5)


def test_nothing_is_selected_when_the_best_weights_are_zero():
    X, y = np.c_[np.arange(21.0)], np.isin(np.arange(21), [4, 9, 15])
    assert abs(svc(X, y).coef_[0, 0]) < 1e-6
    assert not SVMSelector().fit(X, y).get_support().any()


@pytest.mark.parametrize(("rows", "features"), [(40, 90), (90, 25)])
def test_rfe_follows_scikit_learns_ranking(rows, features):
    X, y, _ = shifted(rows, features)
    peer = RFE(SVC(kernel="linear", C=10, tol=1e-8), n_features_to_select=1).fit(X, y)
    assert_array_equal(SVMRFE(size=5).fit(X, y).ranking_, peer.ranking_)


def test_rfe_halves_and_removes_whole_features_by_their_best_term(monkeypatch):
    monkeypatch.setattr(svm_rfe, "TERMS_AT_ONCE", 16)
    monkeypatch.setattr(svm_rfe, "GRAM_ENTRIES_PER_CALL", 2 * 60**2)
    X, y, bag = shifted(60, 90)
    data = replace(
        Training.of(X, y, bag), feature_of_term=np.arange(90) // 2, nominal=np.zeros(45, bool)
    )
    X, y = np.repeat(X, bag, axis=0), np.repeat(y, bag)

    def score(alive):
        return np.abs(svc(X[:, data.terms_of(alive)], y).coef_).reshape(-1, 2).max(axis=1)

    assert list(select(SVMRFE(halve_above=20), data).order) == plain_elimination(score, 45, 20)


def test_multiple_rfe_and_its_size_equal_a_plain_version():
    X, y, _ = shifted(50, 45)
    data, rng = Training.of(X, y), np.random.default_rng(0)

    def fits(features, folds):
        return [svc(X[folds != fold][:, features], y[folds != fold]) for fold in range(5)]

    def score(alive):
        squares = np.array([fit.coef_[0] ** 2 for fit in fits(alive, data.folds(5, rng))])
        shares = squares / squares.sum(axis=1, keepdims=True)
        return shares.mean(axis=0) / shares.std(axis=0, ddof=1)

    def margins(features, folds):
        values = np.array([fit.decision_function(X[:, features]) for fit in fits(features, folds)])
        return values[folds, np.arange(len(y))] * (2 * y - 1)

    order = plain_elimination(score, 45, 20)
    folds = data.folds(5, rng)
    held_out = np.array([margins(order[:size], folds) for size in range(1, 46)])
    ours = select(MultipleSVMRFE(folds=5, halve_above=20), data)
    assert list(ours.order) == order
    errors = ours.details()["inner_errors"]
    # A row within the solvers' tolerance of the boundary may fall on either side.
    assert np.all((held_out < -1e-6).mean(axis=1) <= errors)
    assert np.all(errors <= (held_out < 1e-6).mean(axis=1))
    assert ours.own_size == np.argmin(errors) + 1


def test_sizes_to_choose_from_reach_all_the_features():
    X, y, _ = shifted(20, 130)
    sizes = select(MultipleSVMRFE(), Training.of(X, y)).details()["sizes"]
    assert sizes == [*range(1, 101), 110, 121, 130]


def test_multiple_rfe_is_plain_rfe_when_a_class_cannot_be_split():
    data = Training.of(shifted(15, 30)[0], np.arange(15) == 0)
    assert_array_equal(select(MultipleSVMRFE(), data).order, select(SVMRFE(), data).order)


@every_selector
def test_depth_only_cuts_the_ranking_short(selector):
    data = Training.of(*shifted(40, 120))
    assert_array_equal(select(selector, data, 7).order, select(selector, data).order[:7])


@every_selector
def test_finds_planted_features_in_any_order_and_units(selector):
    X, y, _ = shifted(200, 60, shift=1.2)
    ranking = clone(selector).fit(X, y).ranking_
    assert set(ranking[:3]) == {1, 2, 3}
    changed = (X * np.geomspace(1e-3, 1e3, 60) + 5)[:, ::-1]
    assert_array_equal(clone(selector).fit(changed, y).ranking_[::-1], ranking)


@every_selector
def test_finds_a_text_column(selector):
    X, y, _ = shifted(60, 8, shift=0.0)
    frame = pd.DataFrame(X).add_prefix("x").assign(kind=np.where(y, "a", ["b", "c"] * 30))
    assert clone(selector).fit(frame, y).ranking_[-1] == 1


@every_selector
def test_absent_rows_change_nothing_and_a_constant_term_is_never_ranked(selector):
    X, y, bag = shifted(50, 12)
    X[bag > 0, 4] = 0.7
    order = select(selector, Training.of(X, y, bag)).order
    assert sorted(order) == [0, 1, 2, 3, *range(5, 12)]
    X[bag == 0] *= -3
    assert_array_equal(select(selector, Training.of(X, y, bag)).order, order)
    assert len(select(selector, Training.of(X[:, [4]], y, bag)).order) == 0


@every_selector
def test_of_two_copies_the_first_ranks_higher(selector):
    X, y, _ = shifted(40, 6)
    place = np.argsort(select(selector, Training.of(np.c_[X, -X], y)).order)
    assert np.all(place[:6] < place[6:])


@pytest.mark.parametrize(
    ("selector", "name"),
    [
        (SVMSelector(cost=-1), "cost"),
        (SVMRFE(halve_above=0), "halve_above"),
        (MultipleSVMRFE(folds=1), "folds"),
    ],
)
def test_a_bad_parameter_is_named(selector, name):
    with pytest.raises(ValueError, match=f"{name} must be"):
        selector.fit(*shifted(20, 3)[:2])


def test_twenty_of_24481_genes_separate_the_training_rows(real_data):
    table = pd.read_csv(real_data / "tidy" / "vantveer.csv.gz", engine="pyarrow")
    X, y = np.nan_to_num(table.iloc[:, 2:].to_numpy(float)), table["outcome"]
    chosen = SVMRFE(size=20).fit_transform(X, y)
    chosen /= chosen.std(axis=0)
    assert chosen.shape[1] == 20
    assert svc(chosen, y).score(chosen, y) == 1
