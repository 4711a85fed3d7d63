"""A study's model of survival, as a scikit-learn estimator."""

from typing import Any

import numpy as np
import pandas as pd

from panelist.arrays import Floats
from panelist.errors import InputError
from panelist.kinds.survival.methods import survival_of
from panelist.kinds.survival.outcome import risk_names
from panelist.study.model.estimators import Model


class RiskModel(Model):
    @property
    def horizon(self) -> float:
        return self.fitted.calibration.horizon

    def predict(self, X: pd.DataFrame) -> Floats:
        """A score that is higher where the event is expected sooner."""
        return self._scores(X, only_to_rank=True)

    @property
    def horizons(self) -> list[float]:
        return [self.horizon, *self.fitted.calibration.other_horizons]

    def predict_risk(self, X: pd.DataFrame, horizon: float | None = None) -> Floats:
        """The chance of the event by one of the `horizons`, or else by the first."""
        if horizon not in (None, *(horizons := self.horizons)):
            raise InputError(f"The model gives risks by {horizons}, and not by {horizon}.")
        name = risk_names(horizons[1:])[horizons.index(horizon or self.horizon)]
        return self.fitted.calibration.predictions(self._scores(X))[name]

    def score(self, X: pd.DataFrame, y: Any) -> float:
        """Harrell's C of the rows that are judged. `y` has the fields event and time."""
        scores = self.predict(X)
        rows = np.flatnonzero(~np.isnan(scores))
        return survival_of(y).metric(np.arange(len(scores))).value(scores[rows], rows)


KIND = RiskModel
