"""A study's model of matched sets, as a scikit-learn estimator."""

from typing import Any

import pandas as pd

from panelist.arrays import Floats
from panelist.kinds.matched.methods import concordance
from panelist.study.model.estimators import Model


class MatchedModel(Model):
    def predict(self, X: pd.DataFrame) -> Floats:
        """A score that is higher in a case than in its controls. It is no risk."""
        return self._scores(X, only_to_rank=True)

    def score(self, X: pd.DataFrame, y: Any) -> float:
        """The concordance within sets. `y` has two fields: true for a case, and the set."""
        return concordance(self.predict(X), y)


KIND = MatchedModel
