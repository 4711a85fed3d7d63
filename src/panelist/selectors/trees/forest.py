"""Selection by a random forest's Gini importance."""

from typing import Any, ClassVar, Self

import numpy as np
from joblib import effective_n_jobs

from panelist.data.preparation.training import Training
from panelist.methods import Source, Traits
from panelist.models.trees.forest import RandomForest
from panelist.models.trees.growth import Growth, gini_importance
from panelist.selectors.base import Selection, Selector


class ForestSelector(Selector):
    """Ranks features by their mean decrease in Gini impurity, as R's randomForest does.

    >>> from sklearn.datasets import load_breast_cancer
    >>> X, y = load_breast_cancer(return_X_y=True)
    >>> ForestSelector(size=3, random_state=0).fit(X, y).get_support(indices=True)
    array([20, 22, 27])

    Parameters
    ----------
    size : the most features to keep; None keeps all that have any importance.
    trees, mtry, node_size, n_jobs, random_state, sample_size : as in
        `panelist.classifiers.RandomForest`.
    """

    traits = Traits(
        "random forest importance",
        source=Source("Breiman 2001", "Random forests. Machine Learning 45:5–32."),
        classifier="rf",
        bags=50,
        light={"sample_size": 300},
        lighter={"trees": 100},
    )
    constraints: ClassVar = RandomForest.constraints

    _threads = 1  # `fit` alone raises it: a study has threads of its own

    def __init__(
        self,
        size: int | None = 10,
        trees: int = 500,
        mtry: int | None = None,
        node_size: int = 1,
        n_jobs: int | None = None,
        random_state: Any = None,
        sample_size: int | None = None,
    ) -> None:
        self.size = size
        self.trees = trees
        self.mtry = mtry
        self.node_size = node_size
        self.n_jobs = n_jobs
        self.random_state = random_state
        self.sample_size = sample_size

    def select(self, data: Training, depth: int | None, rng: np.random.Generator) -> Selection:
        batches = Growth.plan(data, rng, self.mtry, self.node_size, self.sample_size).batches(
            int(self.trees), threads=self._threads, with_thresholds=False
        )
        importance = gini_importance((rule for rule, _ in batches), data.terms)
        return Selection.from_scores(data.best_of_terms(importance), depth)

    def fit(self, X: Any, y: Any, groups: Any = None, feature_of_term: Any = None) -> Self:
        self.check_parameters()
        self._threads = effective_n_jobs(self.n_jobs)
        try:
            return super().fit(X, y, groups, feature_of_term)
        finally:
            del self._threads
