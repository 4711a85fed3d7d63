"""Selection by the lasso."""

from dataclasses import dataclass, field
from typing import Any, ClassVar

import numpy as np

from panelist.arrays import Floats, Ints
from panelist.data.preparation.training import Training
from panelist.methods import Source, Traits
from panelist.models.linear.lasso_path import LassoPath, LassoProblem, cross_validate
from panelist.parameters import at_least, one_of
from panelist.selectors.base import Selection, Selector


@dataclass(frozen=True, eq=False)
class PathSelection(Selection):
    """A selection whose panel of each size is a model of its own."""

    models: list[Ints] = field(default_factory=list)  # features, best first; by rising size

    def panel(self, size: int | None) -> Ints:
        return self.order if size is None or size > len(self.models) else self.models[size - 1]


class LassoSelector(Selector):
    """Ranks the features of one lasso model by the size of their standardised coefficients.

    A feature outside that model is never selected. It scores from 0 down to −1 by how late it
    enters the path, so `ranking_` continues in order of entry.

    >>> from sklearn.datasets import load_breast_cancer
    >>> X, y = load_breast_cancer(return_X_y=True)
    >>> LassoSelector(size=3, random_state=0).fit(X, y).get_support(indices=True)
    array([10, 20, 23])

    Parameters
    ----------
    size : int or None, default 10
        The most features to keep; None keeps the whole model.
    tuning : "cv" or "size", default "cv"
        Which model: that with the least cross-validated deviance, or the last before the path
        first holds more than `size` features.
    folds : int, default 10
        Folds of the cross-validation.
    random_state : int, RandomState or None
        Draws the folds.
    """

    traits = Traits(
        "the lasso",
        source=Source(
            "Tibshirani 1996",
            "Regression shrinkage and selection via the lasso. Journal of the Royal Statistical "
            "Society B 58:267–288.",
        ),
        classifier="lasso",
        bags=50,
    )
    constraints: ClassVar = {"tuning": one_of("cv", "size"), "folds": at_least(2)}

    def __init__(
        self, size: int | None = 10, tuning: str = "cv", folds: int = 10, random_state: Any = None
    ) -> None:
        self.size = size
        self.tuning = tuning
        self.folds = folds
        self.random_state = random_state

    def select(self, data: Training, depth: int | None, rng: np.random.Generator) -> Selection:
        if self.tuning == "cv":
            path, deviance = cross_validate(data, int(self.folds), rng)
            return Selection.from_scores(_scores_at(data, path, int(np.argmin(deviance))), depth)
        path = LassoProblem.of(data).path(most_features=depth)
        steps = _steps_by_size(path, int(path.sizes.max(initial=1)) if depth is None else depth)
        models = [_features_at(data, path, step)[:size] for size, step in enumerate(steps, 1)]
        return PathSelection(models[-1], _scores_at(data, path, steps[-1]), models=models)


def _steps_by_size(path: LassoPath, largest: int) -> Ints:
    """For sizes 1 to `largest`, the last step before the path first holds more features.

    Where it leaps from none to too many, that first model stands in, to be cut down.
    """
    reached = np.maximum.accumulate(path.sizes)
    steps = np.searchsorted(reached, np.arange(1, min(largest, reached[-1] + 1) + 1), "right") - 1
    return np.maximum(steps, np.argmax(reached > 0))


def _features_at(data: Training, path: LassoPath, step: int) -> Ints:
    """The features of a model, by falling coefficient."""
    terms, lengths = path.lengths(step)
    by_size = np.argsort(-lengths, kind="stable")
    return np.array(list(dict.fromkeys(data.feature_of_term[terms[by_size]].tolist())), np.int64)


def _scores_at(data: Training, path: LassoPath, step: int) -> Floats:
    terms, lengths = path.lengths(step)
    scores = path.entry_shares() - 1.0
    scores[terms] = lengths
    return data.best_of_terms(scores)
