"""A study's model of several classes, as a scikit-learn classifier."""

import numpy as np
import pandas as pd

from panelist.arrays import Floats
from panelist.kinds.binary.estimator import LabelledModel


class SeveralClassModel(LabelledModel):
    """`predict` gives the class whose probability most exceeds its share in the study."""

    def predict_proba(self, X: pd.DataFrame) -> Floats:
        probability = self.fitted.calibration.predictions(self._scores(X))["probability"]
        return probability[:, np.argsort(self._labels)]


KIND = SeveralClassModel
