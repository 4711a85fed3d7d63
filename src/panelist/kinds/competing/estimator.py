"""A study's model of competing events, as a scikit-learn estimator."""

import pandas as pd

from panelist.arrays import Floats
from panelist.kinds.survival.estimator import RiskModel


class IncidenceModel(RiskModel):
    """`predict_risk` gives the cumulative incidence. In `score`, only the event is true in y."""

    def predict(self, X: pd.DataFrame) -> Floats:
        """A score that is higher where the event's own hazard is."""
        return super().predict(X)[:, 0]

    def predict_competing_risk(self, X: pd.DataFrame) -> Floats:
        """The chance that the competing event comes first, by the `horizon`."""
        return self.fitted.calibration.predictions(self._scores(X))["competing_risk"]


KIND = IncidenceModel
