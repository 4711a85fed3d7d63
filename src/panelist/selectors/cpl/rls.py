"""Relaxed linear separability, the selector of Bobrowski et al. (2014)."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, ClassVar

import numpy as np
import pandas as pd

from panelist.arrays import Floats, Ints
from panelist.data.preparation.training import Training
from panelist.methods import Source, Traits
from panelist.models.base import generator
from panelist.models.cpl.solver import Criterion, checked_costs
from panelist.parameters import COSTS, POSITIVE, one_of
from panelist.selectors.base import Selection, Selector
from panelist.selectors.cpl.rls_sequence import Sequence, Subspace

_RAISES_COST = {"raise-cost": True, "smallest-weight": False}


@dataclass(frozen=True, eq=False)
class RLSSelection(Selection):
    """Panels are subspaces of the sequence, so one can be smaller than the size asked for."""

    sequence: Sequence = field(kw_only=True)
    feature_of_term: Ints = field(kw_only=True)

    @cached_property
    def _feature_counts(self) -> list[int]:
        subspaces = self.sequence.subspaces
        return [len(np.unique(self.feature_of_term[subspace.terms])) for subspace in subspaces]

    def _subspace(self, size: int | None) -> Subspace:
        subspaces = self.sequence.subspaces
        if size is None:
            return subspaces[self.sequence.best]
        fitting = (index for index, count in enumerate(self._feature_counts) if count <= size)
        return subspaces[next(fitting, -1)]

    def panel(self, size: int | None) -> Ints:
        subspace = self._subspace(size)
        by_weight = subspace.terms[np.argsort(-np.abs(subspace.weights), kind="stable")]
        return pd.unique(self.feature_of_term[by_weight])[:size]

    def terms(self, size: int | None) -> Ints:
        terms = self._subspace(size).terms
        return terms[np.isin(self.feature_of_term[terms], self.panel(size))]

    def term_counts(self) -> list[int]:
        smaller = self.sequence.subspaces[1:]
        return [len(self.feature_of_term), *(len(subspace.terms) for subspace in smaller)]

    def apparent_errors(self) -> list[float]:
        rows = int(self.sequence.problem.copies.sum())
        return [subspace.errors / rows for subspace in self.sequence.subspaces]

    def separable(self) -> list[int] | None:
        """The most and the fewest terms with which no training row is misclassified."""
        counts = np.array(self.term_counts())[np.array(self.apparent_errors()) == 0]
        return counts[[0, -1]].tolist() if len(counts) else None

    def details(self) -> dict[str, Any]:
        """Curves along the sequence, full space first. All errors here are optimistic."""
        confusions = self.sequence.confusions()
        errors = confusions[:, 0, 1] + confusions[:, 1, 0]
        return {
            "terms": self.term_counts(),
            "features": [len(self.scores), *self._feature_counts[1:]],
            "apparent_error": self.apparent_errors(),
            "loo_error": (errors / self.sequence.problem.copies.sum()).tolist(),
            "confusion": confusions.tolist(),
            "best": self.sequence.best,
            "separable": self.separable(),
        }


class RLS(Selector):
    """Delete terms one by one by raising their cost in the perceptron criterion.

    >>> from sklearn.datasets import load_breast_cancer
    >>> X, y = load_breast_cancer(return_X_y=True)
    >>> RLS(size=3).fit(X, y).get_support(indices=True)
    array([ 6, 22, 28])

    Parameters
    ----------
    size : int or None
        Take the first subspace with at most this many features. None takes the subspace with
        the lowest leave-one-out error.
    cost : float or None
        The cost level at which every subspace is fitted. None means 0.0005 over the rows.
    step : "raise-cost" or "smallest-weight"
        Delete the term whose weight vanishes first as the cost level rises, or the one with the
        smallest weight times cost (recursive elimination, which is not the paper's method).
    feature_costs : array of shape (columns,) or None
        Each column's cost, such as its assay's price. None means 1, or the costs of a study.

    Attributes
    ----------
    sequence_ : list of arrays
        The columns of each subspace, from the full space down.
    apparent_error_, loo_error_ : arrays of shape (subspaces,)
        Both optimistic: every row helped to choose the subspaces.
    confusion_ : array of shape (subspaces, 2, 2)
        Leave-one-out counts by true and predicted class.
    best_index_, best_subspace_ : int, array
        The place and the columns of the subspace with the lowest leave-one-out error.
    separable_ : [int, int] or None
        The most and the fewest terms with which no training row is misclassified.

    What needs leave-one-out is computed when it is first read.
    """

    traits = Traits(
        "relaxed linear separability",
        source=Source(
            "Bobrowski et al. 2014",
            "Selection of genetic and phenotypic features associated with inflammatory status "
            "of patients on dialysis using relaxed linear separability method. PLoS ONE "
            "9:e86630.",
        ),
        classifier="cpl",
        has_stop_rule=True,
        has_sequence=True,
        heeds_costs=True,
        imputes="nearest",
    )
    constraints: ClassVar = {
        "cost": POSITIVE.or_none(),
        "step": one_of(*_RAISES_COST),
        "feature_costs": COSTS,
    }

    def __init__(
        self,
        size: int | None = 10,
        cost: float | None = None,
        step: str = "raise-cost",
        feature_costs: Any = None,
    ) -> None:
        self.size = size
        self.cost = cost
        self.step = step
        self.feature_costs = feature_costs

    def select(self, data: Training, depth: int | None, rng: np.random.Generator) -> RLSSelection:
        sequence = Sequence(Criterion.of(data, self.cost, data.costs), _RAISES_COST[self.step])
        # A term scores the subspaces it outlasts; its share of the last one's weight breaks ties.
        scores = np.zeros(data.terms)
        for index, subspace in enumerate(sequence.subspaces):
            sizes = np.abs(subspace.weights)
            scores[subspace.terms] = index + sizes / sizes.sum()
        ranked = Selection.from_scores(data.best_of_terms(scores), depth)
        selection = RLSSelection(
            ranked.order, ranked.scores, sequence=sequence, feature_of_term=data.feature_of_term
        )
        return selection if depth else replace(selection, own_size=len(selection.panel(None)))

    def _column_costs(self) -> Floats:
        return checked_costs(self.feature_costs, self.n_features_in_)

    def _record(self, selection: Selection, data: Training, column_of_term: Ints) -> None:
        super()._record(selection, data, column_of_term)
        if not isinstance(selection, RLSSelection):  # every column is constant
            selection = self.select(data, self.size, generator(self))
        self._selection = selection
        subspaces = selection.sequence.subspaces
        smaller = [np.unique(column_of_term[subspace.terms]) for subspace in subspaces[1:]]
        self.sequence_ = [np.unique(column_of_term), *smaller]
        self.apparent_error_ = np.array(selection.apparent_errors())
        self.separable_ = selection.separable()

    @property
    def loo_error_(self) -> Floats:
        return np.array(self._selection.details()["loo_error"])

    @property
    def confusion_(self) -> Ints:
        return self._selection.sequence.confusions()

    @property
    def best_index_(self) -> int:
        return self._selection.sequence.best

    @property
    def best_subspace_(self) -> Ints:
        return self.sequence_[self.best_index_]
