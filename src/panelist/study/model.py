"""A fitted pipeline, which needs only its panel and covariates to score a sample."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClassifierMixin

from panelist.arrays import Array, Floats
from panelist.data.cohort import Table
from panelist.data.dataset import Columns
from panelist.data.encoding import NUMERIC
from panelist.data.new_samples import read_new
from panelist.errors import InputError, suggestion
from panelist.study.diagnostic_map import DiagnosticMap
from panelist.study.fitting import Calibration, Scorer


@dataclass(frozen=True, eq=False)
class Fitted:
    """All that is saved of one pipeline's model."""

    name: str
    classes: list[str]  # negative, positive
    columns: Columns = field(repr=False)  # the covariates, then the panel; no samples
    covariates: int = field(repr=False)
    scorer: Scorer = field(repr=False)
    calibration: Calibration = field(repr=False)
    map: DiagnosticMap | None = field(repr=False)

    @property
    def term_names(self) -> list[str]:
        encoding, names = self.scorer.preparation.encoding, self.columns.names
        return [
            names[column] + ("" if level == NUMERIC else f"={self.columns.levels[column][level]}")
            for column, level in zip(encoding.column_of_term, encoding.level_of_term, strict=True)
        ]

    @property
    def holds_training_values(self) -> bool:
        has_donors = self.scorer.preparation.imputer.donors is not None
        return has_donors or self.scorer.rule.holds_training_values or self.map is not None

    def check(self) -> None:
        """Raise ValueError unless the parts fit together."""
        self.scorer.preparation.check(Table.of(self.columns).levels)
        self.scorer.rule.check(len(self.term_names))
        if self.map:
            self.map.check(len(self.term_names))


class Model(ClassifierMixin, BaseEstimator):
    """A fitted scikit-learn classifier of DataFrames, which finds its columns by name.

    As in scikit-learn, `classes_` is sorted and orders the columns of `predict_proba`.
    """

    def __init__(self, fitted: Fitted) -> None:
        self.fitted = fitted

    @property
    def panel(self) -> list[str]:
        return self.fitted.columns.names[self.fitted.covariates :]

    @property
    def feature_names_in_(self) -> Array:
        return np.array(self.fitted.columns.names, object)

    @property
    def n_features_in_(self) -> int:
        return len(self.fitted.columns)

    @property
    def classes_(self) -> Array:
        return np.sort(self._labels)

    def decision_function(self, X: pd.DataFrame) -> Floats:
        """Above 0 where `predict` gives `classes_[1]`."""
        margins = self.fitted.calibration.margin(self._scores(X))
        return margins if self._positive_is_last else -margins

    def predict_proba(self, X: pd.DataFrame) -> Floats:
        positive = self.fitted.calibration.probability(self._scores(X))
        last = positive if self._positive_is_last else 1 - positive
        return np.column_stack([1 - last, last])

    def predict(self, X: pd.DataFrame) -> Array:
        return self._labels[self.fitted.calibration.predicted(self._scores(X)).astype(int)]

    def fit(self, X: Any, y: Any) -> "Model":
        raise TypeError(
            "A study's model is already fitted, and refitting it on a panel chosen from the same "
            "rows would give optimistic figures. Call panelist.run instead."
        )

    def __sklearn_is_fitted__(self) -> bool:
        return True

    def _scores(self, X: pd.DataFrame) -> Floats:
        if isinstance(X, np.ndarray):
            raise InputError("A model finds its columns by name, so it needs a DataFrame.")
        return self.fitted.scorer.score(read_new(X, self.fitted.columns).columns.values)

    @property
    def _labels(self) -> Array:
        """Negative and positive, as the numbers or truth values that they may have been."""
        labels = self.fitted.classes
        if set(labels) == {"False", "True"}:
            return np.array([label == "True" for label in labels])
        if all(label.removeprefix("-").isdecimal() for label in labels):
            return np.array([int(label) for label in labels])
        return np.array(labels, object)

    @property
    def _positive_is_last(self) -> bool:
        return bool(self._labels[1] > self._labels[0])


@dataclass(frozen=True, eq=False)
class Models:
    """The models of a study, as `model/` holds them."""

    by_name: dict[str, Fitted]
    best: str
    signal: bool
    split: float | None  # where a continuous outcome was cut

    def pick(self, pipeline: str | None) -> Fitted:
        """The pipeline of that name, or else the verdict's."""
        if pipeline is None and not self.signal:
            raise InputError(
                "This study found no usable panel, so its scores would mean little. To score "
                f"samples anyway, name a pipeline: --pipeline {self.best}"
            )
        name = pipeline or self.best
        if name not in self.by_name:
            raise InputError(
                f"There is no model for the pipeline {name!r}.{suggestion(name, self.by_name)} "
                f"The models are: {', '.join(self.by_name) or 'none'}. One that uses your own "
                "estimator as its classifier is not saved, and predicts in memory only."
            )
        return self.by_name[name]
