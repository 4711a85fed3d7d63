"""Recursive feature elimination around a linear support vector machine (Guyon et al. 2002)."""

from collections.abc import Callable
from typing import ClassVar

import numpy as np

from panelist.arrays import Floats, Ints
from panelist.data.preparation.training import Training
from panelist.kernels.svm.elimination import eliminate, score_terms
from panelist.methods import Source, Traits
from panelist.models.svm.radial import signs_and_limits
from panelist.parameters import COUNT, POSITIVE
from panelist.selectors.base import Selection, Selector
from panelist.selectors.svm.weights import without_rounding_noise

TERMS_AT_ONCE = 2048
GRAM_ENTRIES_PER_CALL = 2e7  # over all the steps of one kernel call, to keep it interruptible


def add_products(gram: Floats, data: Training, terms: Ints) -> Floats:
    """Add the rows' products over `terms` to `gram`, without copying all those terms at once."""
    for start in range(0, len(terms), TERMS_AT_ONCE):
        block = data.columns[terms[start : start + TERMS_AT_ONCE]]
        gram += block.T @ block
    return gram


def rank_by_elimination(
    data: Training, cost: float, halve_above: int, draw_folds: Callable[[], Ints]
) -> Ints:
    """All features that vary, the last to be removed first. Each step draws its own folds."""
    signs, limit = signs_and_limits(data, cost)
    rows, present = len(signs), data.weights > 0
    varies = ((data.columns != data.columns[:, [present.argmax()]]) & present).any(axis=1)
    terms, dual = np.flatnonzero(varies), np.zeros(rows)
    removed: list[Ints] = []
    while len(features := np.unique(data.feature_of_term[terms])) > 1:
        # Built afresh whenever half the features have gone, before subtraction costs it digits.
        gram = add_products(np.zeros((rows, rows)), data, terms)
        if len(features) > halve_above:
            scores = np.zeros(data.terms)
            scores[terms] = score_terms(gram, data.columns, terms, signs, limit, dual, draw_folds())
            scores = without_rounding_noise(data.best_of_terms(scores)[features])
            worst_first = features[np.argsort(-scores, kind="stable")[::-1]]
            removed.append(worst_first[: round(len(features) / 2)])
        else:
            removed.append(_remove_half_singly(data, gram, terms, cost, dual, draw_folds))
        terms = _without(data, terms, removed[-1])
    return np.concatenate([*removed, features])[::-1]


def _remove_half_singly(
    data: Training,
    gram: Floats,
    terms: Ints,
    cost: float,
    dual: Floats,
    draw_folds: Callable[[], Ints],
) -> Ints:
    signs, limit = signs_and_limits(data, cost)
    steps = len(np.unique(data.feature_of_term[terms])) // 2
    per_call = max(1, int(GRAM_ENTRIES_PER_CALL / gram.size))
    removed = []
    for start in range(0, steps, per_call):
        folds = np.array([draw_folds() for _ in range(min(per_call, steps - start))])
        removed.append(
            eliminate(
                gram, data.columns, terms.copy(), data.feature_of_term, signs, limit, dual, folds
            )
        )
        terms = _without(data, terms, removed[-1])
    return np.concatenate(removed)


def _without(data: Training, terms: Ints, features: Ints) -> Ints:
    stays = np.ones(data.features, bool)
    stays[features] = False
    return terms[stays[data.feature_of_term[terms]]]


def survival_scores(order: Ints, features: int) -> Floats:
    """1 for the first feature removed, 2 for the next, and so on; 0 for a constant one."""
    scores = np.zeros(features)
    scores[order] = np.arange(len(order), 0, -1)
    return scores


class SVMRFE(Selector):
    """Removes the feature with the least weight in a linear SVM, refits, and repeats.

    >>> from sklearn.datasets import load_breast_cancer
    >>> X, y = load_breast_cancer(return_X_y=True)
    >>> SVMRFE(size=3).fit(X, y).get_support(indices=True)
    array([ 0,  7, 23])

    Parameters
    ----------
    size : int or None, default 10
        The number of features to keep; None keeps all that vary.
    cost : float, default 10
        The price of a unit of margin violation.
    halve_above : int, default 5000
        While more features than this remain, a step removes the worse half.
    """

    traits = Traits(
        "SVM-RFE",
        source=Source(
            "Guyon et al. 2002",
            "Gene selection for cancer classification using support vector machines. Machine "
            "Learning 46:389–422.",
        ),
        classifier="linear-svm",
        compares_all_samples=True,
    )
    constraints: ClassVar = {"cost": POSITIVE, "halve_above": COUNT}

    def __init__(self, size: int | None = 10, cost: float = 10.0, halve_above: int = 5000) -> None:
        self.size = size
        self.cost = cost
        self.halve_above = halve_above

    def select(self, data: Training, depth: int | None, rng: np.random.Generator) -> Selection:
        no_folds = np.empty(0, np.int64)
        order = rank_by_elimination(data, self.cost, self.halve_above, lambda: no_folds)
        return Selection(order[:depth], survival_scores(order, data.features))
