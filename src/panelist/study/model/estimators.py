"""A study's model as the scikit-learn estimator that suits its kind of outcome."""

from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin

from panelist.arrays import Array, Floats
from panelist.data.reading.new.samples import Submission
from panelist.errors import InputError
from panelist.models.kinds.survival import survival_of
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
        return self.fitted.read(X)

    def _scores(self, X: pd.DataFrame, only_to_rank: bool = False) -> Floats:
        new = self._read(X)
        doubts = doubts_about(self.fitted, new)
        scores = self.fitted.scorer.score(new.columns.values)
        scores[doubts.unfit if only_to_rank else doubts.withheld] = np.nan
        return scores


class _Classifier(ClassifierMixin, Model):
    """As in scikit-learn, `classes_` is sorted and orders the columns of `predict_proba`."""

    @property
    def classes_(self) -> Array:
        return np.sort(self._labels)

    def predict(self, X: pd.DataFrame) -> Array:
        scores = self._scores(X)
        labels = self._labels[self.fitted.calibration.predictions(scores)["predicted"].astype(int)]
        if (withheld := np.isnan(scores).reshape(len(labels), -1).any(axis=1)).any():
            labels = labels.astype(object)
            labels[withheld] = None
        return labels

    def score(self, X: pd.DataFrame, y: Any, sample_weight: Any = None) -> float:
        """Accuracy, in which a row without a class counts as wrong."""
        return float(np.average(self.predict(X) == np.ravel(y), weights=sample_weight))

    @property
    def _labels(self) -> Array:
        """By their codes, as the numbers or truth values that they may have been."""
        labels = self.fitted.classes
        if set(labels) == {"False", "True"}:
            return np.array([label == "True" for label in labels])
        if all(label.removeprefix("-").isdecimal() for label in labels):
            return np.array([int(label) for label in labels])
        return np.array(labels, object)


class TwoClassModel(_Classifier):
    def decision_function(self, X: pd.DataFrame) -> Floats:
        """Above 0 where `predict` gives `classes_[1]`."""
        margins = self.fitted.calibration.margin(self._scores(X, only_to_rank=True))
        return margins if self._positive_is_last else -margins

    def predict_proba(self, X: pd.DataFrame) -> Floats:
        positive = self.fitted.calibration.probability(self._scores(X))
        last = positive if self._positive_is_last else 1 - positive
        return np.column_stack([1 - last, last])

    @property
    def _positive_is_last(self) -> bool:
        return bool(self._labels[1] > self._labels[0])


class SeveralClassModel(_Classifier):
    """`predict` gives the class whose probability most exceeds its share in the study."""

    def predict_proba(self, X: pd.DataFrame) -> Floats:
        probability = self.fitted.calibration.predictions(self._scores(X))["probability"]
        return probability[:, np.argsort(self._labels)]


class ValueModel(RegressorMixin, Model):
    def predict(self, X: pd.DataFrame) -> Floats:
        return self.fitted.calibration.predictions(self._scores(X))["predicted"]

    def predict_interval(self, X: pd.DataFrame) -> Floats:
        """(rows, 2) The limits between which 95% of the true values lie."""
        found = self.fitted.calibration.predictions(self._scores(X))
        return np.column_stack([found["low"], found["high"]])


class RiskModel(Model):
    @property
    def horizon(self) -> float:
        return self.fitted.calibration.horizon

    def predict(self, X: pd.DataFrame) -> Floats:
        """A score that is higher where the event is expected sooner."""
        return self._scores(X, only_to_rank=True)

    def predict_risk(self, X: pd.DataFrame) -> Floats:
        """The chance of an event by the `horizon`."""
        return self.fitted.calibration.predictions(self._scores(X))["risk"]

    def score(self, X: pd.DataFrame, y: Any) -> float:
        """Harrell's C of the rows that are judged. `y` has the fields event and time."""
        scores = self.predict(X)
        rows = np.flatnonzero(~np.isnan(scores))
        return survival_of(y).metric(np.arange(len(scores))).value(scores[rows], rows)


_BY_KIND: dict[str, type[Model]] = {
    "binary": TwoClassModel,
    "classes": SeveralClassModel,
    "continuous": ValueModel,
    "survival": RiskModel,
}


def estimator_of(fitted: FinalModel) -> Model:
    return _BY_KIND[fitted.kind](fitted)
