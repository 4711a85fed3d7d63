"""Selection by forward stagewise regression on softened z-scores."""

from typing import ClassVar

import numpy as np

from panelist.classifiers.stagewise import Contest
from panelist.data.preparation.training import Training
from panelist.methods import Source, Traits
from panelist.parameters import SHARE
from panelist.selectors.base import Selection, Selector


class StagewiseSelector(Selector):
    """Ranks features by their order of entry into a forward stagewise regression.

    This is a close relative of the lasso's path, made steadier in two ways: z-scores become
    asinh(z / 2), which tames outliers, and correlations between features are shrunk. A feature
    scores the gradient at which it entered; one that never did scores its absolute correlation
    with the outcome, less 1.

    >>> from sklearn.datasets import load_breast_cancer
    >>> X, y = load_breast_cancer(return_X_y=True)
    >>> StagewiseSelector(size=3).fit(X, y).get_support(indices=True)
    array([ 7, 22, 27])

    Parameters
    ----------
    size : int or None, default 10
        The most features to keep; None keeps all that ever enter.
    blend : float from 0 to 1, default 0.15
        A correlation r between features counts as (1 − blend) r + blend r⁵. Similar features
        then displace each other less by chance, while copies still exclude each other.
    """

    traits = Traits(
        "robust forward stagewise regression",
        source=Source(
            "Efron et al. 2004",
            "Least angle regression. Annals of Statistics 32:407–499.",
            is_variant=True,
        ),
        classifier="stagewise",
    )
    constraints: ClassVar = {"blend": SHARE}

    def __init__(self, size: int | None = 10, blend: float = 0.15) -> None:
        self.size = size
        self.blend = blend

    def select(self, data: Training, depth: int | None, rng: np.random.Generator) -> Selection:
        contest = Contest.of(data)
        _, entrants, levels = contest.walk(self.blend, depth)
        scores = data.best_of_terms(contest.strength - 1)
        scores[entrants] = np.minimum.accumulate(levels)
        return Selection(entrants[:depth], scores)
