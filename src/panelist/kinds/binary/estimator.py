"""A study's model of two classes, as a scikit-learn classifier."""

from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import ClassifierMixin

from panelist.arrays import Array, Floats
from panelist.study.model.estimators import Model


class LabelledModel(ClassifierMixin, Model):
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


class TwoClassModel(LabelledModel):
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


KIND = TwoClassModel
