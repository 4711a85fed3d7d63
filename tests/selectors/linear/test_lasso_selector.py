from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from panelist.classifiers import LogisticLasso
from panelist.data.preparation.training import Training
from panelist.selectors.linear.lasso import LassoSelector

REFERENCE = Path(__file__).parents[2] / "reference" / "lasso"


@pytest.fixture
def data():
    table = pd.read_csv(REFERENCE / "wide_data.csv")
    return Training.of(table.iloc[:, 3:].to_numpy(), table.y)


@pytest.fixture
def glmnet_sizes(data):
    """|standardised coefficient| (steps, features) along glmnet's path."""
    path = pd.read_csv(REFERENCE / "wide_path.csv").iloc[:, 3:].to_numpy()
    return np.abs(path) * data.columns.std(axis=1)


def select(data, depth, **parameters):
    return LassoSelector(**parameters).select(data, depth, np.random.default_rng(0))


def ranked(sizes):
    return np.argsort(-sizes)[: np.count_nonzero(sizes)]


def test_selects_the_classifiers_terms_by_standardised_size(data):
    rule = LogisticLasso().train(data, np.random.default_rng(0))
    sizes = np.abs(rule.coefficients) * data.columns.std(axis=1)
    selection = select(data, None)
    assert len(selection.order) > 2
    assert_array_equal(selection.order, ranked(sizes))
    assert_allclose(selection.scores[selection.order], sizes[selection.order])
    assert_array_equal(select(data, 2).order, selection.order[:2])


def test_other_features_follow_in_order_of_entry(data, glmnet_sizes):
    scores = select(data, None).scores
    entry = np.where(glmnet_sizes.any(axis=0), np.argmax(glmnet_sizes > 0, axis=0), 100)
    others = np.argsort(-scores)[np.count_nonzero(scores > 0) :]
    assert len(set(entry[others])) > 5
    assert (np.diff(entry[others]) >= 0).all()


def test_each_size_gets_the_last_model_that_fits(data, glmnet_sizes):
    deep = select(data, 15, tuning="size")
    counts = np.count_nonzero(glmnet_sizes, axis=1)
    for size in range(counts[1], 16):
        expected = ranked(glmnet_sizes[np.argmax(counts > size) - 1])
        assert_array_equal(deep.panel(size), expected)
        assert_array_equal(select(data, size, tuning="size").order, expected)


@pytest.mark.parametrize("depth", [None, 10**9])
def test_without_a_binding_size_the_path_runs_to_its_end(data, glmnet_sizes, depth):
    assert set(select(data, depth, tuning="size").panel(depth)) == set(ranked(glmnet_sizes[-1]))


def test_size_counts_features_not_terms(data):
    paired = replace(data, feature_of_term=np.arange(60) // 4, nominal=np.zeros(15, bool))
    order = select(paired, 6, tuning="size").order
    assert len(order) == len(set(order)) == 6


def test_features_that_enter_together_still_fill_a_panel_of_one():
    X = np.array([[0, 0], [1, 0], [0, 1], [1, 1]] * 5)
    assert len(select(Training.of(X, X.all(axis=1)), 1, tuning="size").order) == 1


@pytest.mark.parametrize("tuning", ["cv", "size"])
def test_selecting_nothing_is_a_result(tuning):
    data = Training.of(np.c_[[0, 1] * 6], [0, 0, 1, 1] * 3)
    selection = select(data, 3, tuning=tuning)
    assert len(selection.panel(3)) == len(selection.panel(1)) == 0
    assert np.isfinite(selection.scores).all()
