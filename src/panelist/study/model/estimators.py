"""A study's model as the scikit-learn estimator that suits its kind of outcome."""

from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator

from panelist.arrays import Array, Floats
from panelist.data.reading.new.samples import Submission
from panelist.errors import InputError
from panelist.kinds import part
from panelist.study.model.drift import doubts_about
from panelist.study.model.model import FinalModel
from panelist.study.model.profiles import needed_columns


class Model(BaseEstimator):
    """A fitted scikit-learn estimator of DataFrames, which finds its columns by name.

    Each kind of outcome has a subclass: a classifier, a regressor or a survival model.
    A row that the model cannot judge gets NaN for a number and None for a class, and `flags` says
    why. A cohort that it cannot judge raises InputError.

    >>> import panelist
    >>> cohort = panelist.example()
    >>> quick = {"selector": "auc", "size": 3, "repeats": 1, "progress": False}
    >>> model = panelist.run(cohort[:250], outcome="outcome", **quick).model
    >>> model.classes_.tolist()
    ['Control', 'Impaired']
    >>> model.predict_proba(cohort[250:]).shape
    (83, 2)
    """

    def __init__(self, fitted: FinalModel) -> None:
        self.fitted = fitted

    @property
    def panel(self) -> list[str]:
        return self.fitted.columns.names[self.fitted.covariates :]

    @property
    def feature_names_in_(self) -> Array:
        """The covariates, the panel, and whatever its normalisation reads."""
        return np.array(needed_columns(self.fitted.columns, self.fitted.profiles), object)

    @property
    def n_features_in_(self) -> int:
        return len(self.feature_names_in_)

    def flags(self, X: pd.DataFrame) -> Array:
        """Why each row deserves doubt; empty where nothing does."""
        return np.array(doubts_about(self.fitted, self._read(X)).flags, object)

    def fit(self, X: Any, y: Any) -> "Model":
        raise TypeError(
            "A study's model is already fitted, and refitting it on a panel chosen from the same "
            "rows would give optimistic figures. Call panelist.run instead."
        )

    def __sklearn_is_fitted__(self) -> bool:
        return True

    def _read(self, X: pd.DataFrame) -> Submission:
        if isinstance(X, np.ndarray):
            raise InputError("A model finds its columns by name, so it needs a DataFrame.")
        return self.fitted.converted(self.fitted.read(X))

    def _scores(self, X: pd.DataFrame, only_to_rank: bool = False) -> Floats:
        new = self._read(X)
        doubts = doubts_about(self.fitted, new)
        scores = self.fitted.scorer.score(new.columns.values)
        scores[doubts.unfit if only_to_rank else doubts.withheld] = np.nan
        return scores


def estimator_of(fitted: FinalModel) -> Model:
    return part(fitted.kind, "estimator")(fitted)
