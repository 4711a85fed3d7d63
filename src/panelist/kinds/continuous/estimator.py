"""A study's model of a continuous outcome, as a scikit-learn regressor."""

import numpy as np
import pandas as pd
from sklearn.base import RegressorMixin

from panelist.arrays import Floats
from panelist.study.model.estimators import Model


class ValueModel(RegressorMixin, Model):
    def predict(self, X: pd.DataFrame) -> Floats:
        return self.fitted.calibration.predictions(self._scores(X))["predicted"]

    def predict_interval(self, X: pd.DataFrame) -> Floats:
        """(rows, 2) The limits between which 95% of the true values lie."""
        found = self.fitted.calibration.predictions(self._scores(X))
        return np.column_stack([found["low"], found["high"]])


KIND = ValueModel
