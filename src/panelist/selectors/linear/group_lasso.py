"""Selection by the Gaussian, Cox and grouped multinomial lasso."""

from dataclasses import replace

import numpy as np

from panelist.data.preparation.training import Training
from panelist.models.linear.group_lasso_path import GroupProblem, cross_validate
from panelist.selectors.base import Selection
from panelist.selectors.linear.lasso import (
    LassoSelector,
    PathSelection,
    features_at,
    scores_at,
    steps_by_size,
)


class _GroupLassoSelector(LassoSelector):
    def select(self, data: Training, depth: int | None, rng: np.random.Generator) -> Selection:
        if self.tuning == "cv":
            found, deviance = cross_validate(data, int(self.folds), rng)
            path = found.lengths(data.feature_of_term)
            return Selection.from_scores(scores_at(data, path, int(np.argmin(deviance))), depth)
        path = GroupProblem.of(data).path(most_features=depth).lengths(data.feature_of_term)
        steps = steps_by_size(path, int(path.sizes.max(initial=1)) if depth is None else depth)
        models = [features_at(data, path, step)[:size] for size, step in enumerate(steps, 1)]
        return PathSelection(models[-1], scores_at(data, path, steps[-1]), models=models)


class GaussianLassoSelector(_GroupLassoSelector):
    """`LassoSelector` for a continuous outcome, with the same parameters.

    >>> from sklearn.datasets import load_diabetes
    >>> X, y = load_diabetes(return_X_y=True)
    >>> GaussianLassoSelector(size=3, tuning="size").fit(X, y).get_support(indices=True)
    array([2, 3, 8])
    """

    takes = "continuous"


class CoxLassoSelector(_GroupLassoSelector):
    """`LassoSelector` for survival, with the same parameters.

    >>> import numpy as np
    >>> rng = np.random.default_rng(0)
    >>> X = rng.standard_normal((200, 5))
    >>> time = rng.exponential(np.exp(-X[:, 0]))
    >>> y = np.rec.fromarrays([time < 2, np.minimum(time, 2)])
    >>> CoxLassoSelector(size=1, random_state=0).fit(X, y).get_support(indices=True)
    array([0])
    """

    traits = replace(LassoSelector.traits, title="the Cox lasso")
    takes = "survival"


class MultinomialLassoSelector(_GroupLassoSelector):
    """`LassoSelector` for several classes. A feature scores the length of its coefficients.

    >>> from sklearn.datasets import load_wine
    >>> X, y = load_wine(return_X_y=True)
    >>> MultinomialLassoSelector(size=3, random_state=0).fit(X, y).get_support(indices=True)
    array([ 6,  9, 12])
    """

    traits = replace(LassoSelector.traits, title="the grouped multinomial lasso")
    takes = "classes"
