"""No selection: the yardstick for every selector."""

import numpy as np

from panelist.data.preparation.training import Training
from panelist.methods import Traits
from panelist.selectors.base import Selection, Selector


class AllFeatures(Selector):
    """Keeps every feature that is not constant.

    >>> from sklearn.datasets import load_breast_cancer
    >>> X, y = load_breast_cancer(return_X_y=True)
    >>> AllFeatures().fit(X, y).transform(X).shape
    (569, 30)
    """

    traits = Traits("no selection", has_stop_rule=True, selects=False)
    takes = "any"
    size = None

    def select(self, data: Training, depth: int | None, rng: np.random.Generator) -> Selection:
        return Selection(np.arange(data.features), np.zeros(data.features))
