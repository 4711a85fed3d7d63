"""Backward elimination with random forests, as in R's varSelRF."""

from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from panelist.arrays import Floats
from panelist.data.preparation.training import Training
from panelist.kernels.trees.descent import add_permutation_losses
from panelist.methods import Source, Traits
from panelist.models.trees.growth import Growth, OutOfBag
from panelist.parameters import COUNT, NOT_NEGATIVE, SHARE
from panelist.selectors.base import Selection, Selector


@dataclass(frozen=True, eq=False)
class Elimination(Selection):
    """A ranking with the out-of-bag error at each size tried, which selection makes optimistic."""

    sizes: tuple[int, ...] = ()
    errors: tuple[float, ...] = ()

    def details(self) -> dict[str, Any]:
        return {"sizes": list(self.sizes), "optimistic_oob_error": list(self.errors)}


class VarSelRF(Selector):
    """Ranks once by out-of-bag permutation importance, then refits on ever fewer features.

    >>> from sklearn.datasets import load_breast_cancer
    >>> X, y = load_breast_cancer(return_X_y=True)
    >>> VarSelRF(size=3, trees=500, random_state=0).fit(X, y).get_support(indices=True)
    array([20, 22, 23])

    Parameters
    ----------
    size : the most features to keep; None keeps the smallest set whose out-of-bag error is
        within `standard_errors` of the lowest.
    trees : trees in the first forest, which gives the ranking.
    refit_trees : trees in each later forest.
    drop : the share of the features dropped at each step; at least one goes.
    standard_errors : the tolerance of the stop rule.
    random_state : the seed.
    """

    traits = Traits(
        "varSelRF",
        source=Source(
            "Díaz-Uriarte and Alvarez de Andrés 2006",
            "Gene selection and classification of microarray data using random forest. BMC "
            "Bioinformatics 7:3.",
        ),
        classifier="rf",
        has_stop_rule=True,
    )
    constraints: ClassVar = {
        "trees": COUNT,
        "refit_trees": COUNT,
        "drop": SHARE,
        "standard_errors": NOT_NEGATIVE,
    }

    def __init__(
        self,
        size: int | None = 10,
        trees: int = 5000,
        refit_trees: int = 2000,
        drop: float = 0.2,
        standard_errors: float = 1.0,
        random_state: Any = None,
    ) -> None:
        self.size = size
        self.trees = trees
        self.refit_trees = refit_trees
        self.drop = drop
        self.standard_errors = standard_errors
        self.random_state = random_state

    def select(self, data: Training, depth: int | None, rng: np.random.Generator) -> Selection:
        importance, first_error = _importance_and_error(data, int(self.trees), rng)
        ranked = Selection.from_scores(data.best_of_terms(importance), depth)
        if depth is not None:
            return ranked
        order = np.argsort(-ranked.scores, kind="stable")
        drop, refit_trees = float(self.drop), int(self.refit_trees)
        sizes, errors = [data.features], [first_error]
        while (size := sizes[-1]) > 2:
            sizes.append(max(2, size - max(1, round(drop * size))))
            errors.append(_error(data.only(data.terms_of(order[: sizes[-1]])), refit_trees, rng))
        # A forest too small to leave any row out has shown nothing.
        errors = np.nan_to_num(errors, nan=1.0).tolist()
        lowest = min(errors)
        bar = lowest + self.standard_errors * np.sqrt(lowest * (1 - lowest) / data.weights.sum())
        own_size = min(size for size, error in zip(sizes, errors, strict=True) if error <= bar)
        own_size = min(own_size, len(ranked.order))
        return Elimination(ranked.order, ranked.scores, own_size, tuple(sizes), tuple(errors))


def _importance_and_error(
    data: Training, trees: int, rng: np.random.Generator
) -> tuple[Floats, float]:
    growth = Growth.plan(data, rng)
    out_of_bag = OutOfBag(data, trees * (data.weights > 0))
    losses, seed, grown = np.zeros(data.terms), int(rng.integers(2**63)), 0
    for rule, in_bag in growth.batches(trees):
        out_of_bag.add((rule, in_bag))
        add_permutation_losses(
            rule.nodes, data.columns, data.y, growth.pool, in_bag, seed, grown, losses
        )
        grown += len(in_bag)
    return losses / trees, out_of_bag.error()


def _error(data: Training, trees: int, rng: np.random.Generator) -> float:
    out_of_bag = OutOfBag(data, trees * (data.weights > 0))
    for batch in Growth.plan(data, rng).batches(trees):
        out_of_bag.add(batch)
    return out_of_bag.error()
