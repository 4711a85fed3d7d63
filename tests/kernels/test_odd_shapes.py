"""Every kernel on sizes around its vectors and words. `make test-bounds` checks each index."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from scipy.special import expit

from panelist.data.preparation.imputation import Imputer
from panelist.data.preparation.training import Candidates, Training
from panelist.kernels.glm.sigmoid import fit_sigmoid
from panelist.kernels.stats.gaps import count_gaps, gather
from panelist.kinds import KINDS, SAME_METHODS
from panelist.kinds.binary.outcome import Binary
from panelist.kinds.classes.outcome import Classes
from panelist.kinds.continuous.outcome import Continuous
from panelist.kinds.matched.outcome import Matched
from panelist.kinds.survival.outcome import Survival
from panelist.methods import available, load

ROWS = st.sampled_from([3, 4, 5, 7, 8, 9, 15, 16, 17, 31, 32, 33, 65, 129])
TERMS = st.sampled_from([1, 2, 3, 4, 5, 7, 8, 9, 17, 33, 70])
SEEDS = st.integers(0, 2**16)
shapes = given(rows=ROWS, terms=TERMS, seed=SEEDS)


def every(role):
    kinds = [each for each in KINDS if each not in SAME_METHODS]
    methods = [(kind, each) for kind in kinds for each in available(role, kind).values()]
    return pytest.mark.parametrize(("kind", "location"), methods)


def built(location, rng):
    method = load(location)()
    odd = {"trees": 7, "refit_trees": 5, "folds": 3, "mtry": int(rng.choice([1, 3, 4, 5, 9, 99]))}
    return method.set_params(**{name: odd[name] for name in odd.keys() & method.get_params()})


def odd_columns(rows, terms, rng):
    """(terms, rows) Continuous, tied, of a few levels, rare, copied or constant."""
    normal = rng.standard_normal((terms, rows))
    forms = normal, normal.round(), normal // 2 % 3, normal > 0, normal > 1.5, normal[:1], 0
    chosen = rng.choice(len(forms), terms) if rng.random() < 0.7 else rng.choice(len(forms), 1)
    return np.choose(chosen[:, None], forms).astype(float)


def odd_training(kind, rows, terms, rng):
    """Rows have no copies, one, or more than the 15 that fit into an entry of a tree."""
    weights = rng.choice([0, 1, 1, 1, 2, rng.choice([3, 16, 31])], rows)
    codes = rng.integers(3, size=rows)
    weights[:3], codes[:3] = np.maximum(weights[:3], 1), range(3)
    outcome = {
        "binary": Binary(codes % 2),
        "classes": Classes(codes, ("a", "b", "c")),
        "continuous": Continuous(codes + rng.choice([0, 1]) * rng.random(rows)),
        "matched": Matched(codes % 2, sets=np.arange(rows) // 3),
        "survival": Survival(
            codes + rng.choice([0, 1]) * rng.random(rows), np.arange(rows) % 3 < 2
        ),
    }[kind]
    return Training.of(odd_columns(rows, terms, rng).T, outcome, weights)


@every("classifier")
@shapes
def test_a_model_ignores_rows_of_no_weight_and_scores_each_row_alone(
    kind, location, rows, terms, seed
):
    rng = np.random.default_rng(seed)
    data, model = odd_training(kind, rows, terms, rng), built(location, rng)
    spoilt = replace(data, columns=np.where(data.weights, data.columns, 7.0), _memo={})
    rule, other = (model.train(each, np.random.default_rng(0)) for each in (data, spoilt))
    rule.check(terms)
    new = odd_columns(rows + 1, terms, rng)
    scores = rule.score(new)
    assert len(scores) == rows + 1 and np.isfinite(scores).all()
    np.testing.assert_allclose(other.score(new), scores, rtol=1e-6, atol=1e-6)
    np.testing.assert_array_equal(rule.score(new[:, -1:].copy()), scores[-1:])


@pytest.mark.parametrize("name", ["linear-svm", "knn", "nb", "cpl"])
@shapes
def test_the_shortcuts_to_leaving_one_out_give_each_row_a_margin(name, rows, terms, seed):
    rng = np.random.default_rng(seed)
    data = odd_training("binary", rows, terms, rng)
    assume(np.bincount(data.y, data.weights > 0).min() > 1)
    margins = built(available("classifier", "binary")[name], rng).leave_one_out(data, rng)
    assert np.isfinite(margins).all() and not margins[data.weights == 0].any()


@every("selector")
@shapes
def test_a_selector_names_each_feature_at_most_once(kind, location, rows, terms, seed):
    rng = np.random.default_rng(seed)
    data = Candidates.arrange(odd_training(kind, rows, terms, rng), np.arange(terms)).training
    assume(data.terms)
    selection = built(location, rng).select(data, [None, 1, 5, 99][seed % 4], rng)
    order = selection.order.tolist()
    assert len(set(order)) == len(order) and set(order) <= set(range(data.features))
    assert selection.scores.shape == (data.features,) and not np.isnan(selection.scores).any()


@pytest.mark.parametrize("nearest", [False, True])
@shapes
def test_gaps_are_counted_and_filled_and_no_value_changes(nearest, rows, terms, seed):
    rng = np.random.default_rng(seed)
    levels, weights = rng.choice([0, 0, 3], terms), rng.integers(1, 4, rows)
    whole = np.where(levels[:, None], rng.integers(3, size=(terms, rows)), rng.random(rows))
    is_gap = rng.random(whole.shape) < rng.random((terms, 1))
    is_gap[np.arange(terms), rng.integers(rows, size=terms)] = False
    values = gather(np.where(is_gap, np.nan, whole), np.arange(terms), np.arange(rows))
    _, gaps = count_gaps(values, np.arange(terms), weights, 1.0)
    np.testing.assert_array_equal(gaps, is_gap.sum(axis=0))
    Imputer.fit(values, weights, levels, nearest).fill(values, weights)
    assert np.isfinite(values).all()
    np.testing.assert_array_equal(values[~is_gap], whole[~is_gap])


@given(rows=ROWS, seed=SEEDS)
def test_the_auc_and_the_sigmoid_meet_their_definitions(rows, seed):
    rng = np.random.default_rng(seed)
    y, scores, everyone = np.arange(rows) % 2, odd_columns(rows, 1, rng)[0], np.arange(rows)
    wins = (np.sign(scores[y == 1, None] - scores[y == 0]) + 1) / 2
    assert Binary(y).metric(everyone).value(scores, everyone) == pytest.approx(wins.mean())
    targets = 0.1 + 0.8 * y
    slope, intercept = fit_sigmoid(scores, targets, np.ones(rows), 0.0)
    residuals = targets - expit(slope * scores + intercept)
    np.testing.assert_allclose([residuals.sum(), residuals @ scores], 0, atol=1e-4)
