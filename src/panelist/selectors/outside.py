"""Lets any scikit-learn selector join a study."""

from typing import Any

import numpy as np

from panelist.arrays import Bools, Floats
from panelist.data.preparation.training import Training
from panelist.methods import Traits
from panelist.models.outside import fit_outside
from panelist.selectors.base import Selection, Selector


class OutsideSelector(Selector):
    """Takes the features that an estimator supports, ordered by whatever importance it shows."""

    traits = Traits("a selector", has_stop_rule=True)
    takes = "any"
    size = None

    def __init__(self, estimator: Any) -> None:
        self.estimator = estimator

    def select(self, data: Training, depth: int | None, rng: np.random.Generator) -> Selection:
        varying = np.flatnonzero(np.ptp(data.columns[:, data.weights > 0], axis=1))
        scores = np.full(data.terms, -np.inf)
        if len(varying):
            fitted = fit_outside(self.estimator, data.only(varying), rng)
            supported = fitted.get_support()
            scores[varying[supported]] = np.nan_to_num(_importance(fitted, supported))
        return Selection.from_scores(data.best_of_terms(scores), depth, floor=-np.inf)


def _importance(fitted: Any, supported: Bools) -> Floats:
    """The importance of each supported term; equal if the estimator shows none."""
    model: Any = getattr(fitted, "estimator_", None)
    if hasattr(fitted, "scores_"):
        shown = np.ravel(fitted.scores_)
    elif hasattr(model, "coef_"):
        shown = np.linalg.norm(np.atleast_2d(model.coef_), axis=0)
    else:
        shown = np.ravel(getattr(model, "feature_importances_", np.zeros(len(supported))))
    # RFE's model is refitted on the supported terms alone.
    return shown[supported] if len(shown) == len(supported) else shown


def as_selector(estimator: Any) -> Selector:
    return estimator if isinstance(estimator, Selector) else OutsideSelector(estimator)
