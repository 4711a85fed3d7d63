"""Selection by forward stagewise regression on softened z-scores."""

from typing import Any, ClassVar

import numpy as np

from panelist.arrays import Floats, Ints
from panelist.data.preparation.training import Training
from panelist.kernels.glm.stagewise import forward_ranking
from panelist.methods import Source, Traits
from panelist.models.cpl.solver import checked_costs
from panelist.models.linear.stagewise import Contest
from panelist.parameters import COSTS, SHARE
from panelist.selectors.base import Selection, Selector

# The walk ends as this many features have entered, whatever size is asked for.
SHORTLIST = 21
# On the correlations' diagonal, as the shortlist is ranked. Less makes panels less stable.
RIDGE = 1.0
# Two terms count as copies by their correlation to this power, which is odd to keep its sign.
COPY_POWER = 9
# A feature that costs nothing counts as costing this share of the cheapest other one.
FREE = 0.1


class StagewiseSelector(Selector):
    """Shortlists features by forward stagewise regression, and ranks them by what each adds.

    The walk is a close relative of the lasso's path, made steadier in two ways: z-scores become
    asinh(z / 2), which tames outliers, and correlations between features are shrunk. Its first
    entrants tend to be alike, so its first 21 are ranked anew, by forward selection that favours
    those with large coefficients. Later ones follow in order of entry. A ranked feature scores
    1 / its rank, and any other its absolute correlation with the outcome, less 1.

    >>> from sklearn.datasets import load_breast_cancer
    >>> X, y = load_breast_cancer(return_X_y=True)
    >>> StagewiseSelector(size=3).fit(X, y).get_support(indices=True)
    array([10, 22, 27])

    Parameters
    ----------
    size : int or None, default 10
        The most features to keep; None keeps all that ever enter.
    blend : float from 0 to 1, default 0.35
        A correlation r between features counts as (1 − blend) r + blend r⁵. Similar features
        then displace each other less by chance, while copies still exclude each other.
    feature_costs : array of shape (columns,) or None
        Each column's cost, such as its assay's price. One that is twice as dear must explain twice
        as much to enter. None means 1, or the costs of a study.
    """

    traits = Traits(
        "robust forward stagewise regression",
        source=Source(
            "Efron et al. 2004",
            "Least angle regression. Annals of Statistics 32:407–499.",
            is_variant=True,
        ),
        classifier="stagewise",
        heeds_costs=True,
    )
    constraints: ClassVar = {"blend": SHARE, "feature_costs": COSTS}

    def __init__(
        self, size: int | None = 10, blend: float = 0.35, feature_costs: Any = None
    ) -> None:
        self.size = size
        self.blend = blend
        self.feature_costs = feature_costs

    def select(self, data: Training, depth: int | None, rng: np.random.Generator) -> Selection:
        contest = Contest.of(data, _discounts(data.costs))
        ranked = _ranked(contest, *contest.walk(SHORTLIST, self.blend))
        if depth is None or depth > SHORTLIST:
            ranked = np.append(ranked, contest.walk(depth or contest.features, self.blend)[1])
        order = np.fromiter(dict.fromkeys(contest.owners[ranked].tolist()), np.int64)
        scores = data.best_of_terms(contest.strength - 1)
        scores[order] = 1 / np.arange(1, len(order) + 1)
        return Selection(order[:depth], scores)

    def _column_costs(self) -> Floats:
        return checked_costs(self.feature_costs, self.n_features_in_)


def _discounts(costs: Floats) -> Floats:
    """The least cost over each term's."""
    if not costs.any():
        return np.ones(len(costs))
    costs = np.maximum(costs, FREE * costs[costs > 0].min())
    return costs.min() / costs


def _ranked(contest: Contest, beta: Floats, entrants: Ints) -> Ints:
    shortlist = contest.free[entrants]
    correlations = shortlist @ shortlist.T
    # Near copies share a coefficient, which would make each of them look weak.
    likeness = correlations**COPY_POWER
    order = forward_ranking(
        correlations + RIDGE * np.eye(len(entrants)),
        contest.relevance.take(entrants, axis=1),
        likeness,
        beta.take(entrants, axis=1) @ likeness,
        contest.discounts[entrants],
    )
    return entrants[order]
