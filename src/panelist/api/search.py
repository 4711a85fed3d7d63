"""The whole study as a scikit-learn estimator."""

import warnings
from inspect import Parameter, Signature
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator
from sklearn.feature_selection import SelectorMixin
from sklearn.metrics import accuracy_score, r2_score
from sklearn.utils import ClassifierTags, RegressorTags, Tags, check_array, column_or_1d
from sklearn.utils.metaestimators import available_if
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_consistent_length, check_is_fitted, validate_data

from panelist.api.studies import run
from panelist.arrays import Array, Bools, Floats
from panelist.data.reading.cells.spelling import label_key
from panelist.data.reading.targets.target import Design
from panelist.errors import InputError, suggestion
from panelist.options.study import OPTIONS
from panelist.study.model.drift import doubts_about
from panelist.study.model.model import FinalModel

# `y` is the outcome, and the other options concern files or would relabel it.
NOT_TAKEN = (
    *("outcome", "samples", "negative", "split", "classes", "where", "landmark", "overwrite"),
)
TAKEN = [name for name in OPTIONS if name not in NOT_TAKEN]
OUTCOME, TIME, GROUP = "(outcome)", "(time)", "(group)"


def _gives_classes(search: "PanelSearch") -> bool:
    is_other = search.continuous or search.time or search.matched
    return not (is_other or getattr(search, "_gives_scores", False))


class PanelSearch(SelectorMixin, BaseEstimator):
    """The search, its honest figure and the final model, with the options of `panelist.run`.

    It is a classifier, or with `continuous=True` a regressor. For survival, `y` is the event and
    `time` a column of `X`; or `y` is a structured array of the event and the time. With
    `matched`, a column of `X`, `y` tells cases from controls and `predict` gives a score.

    >>> import panelist
    >>> cohort = panelist.example()
    >>> X, y = cohort.drop(columns=["sample", "outcome"]), cohort["outcome"]
    >>> search = panelist.PanelSearch(selector="auc", size=3, repeats=1).fit(X, y)
    >>> int(search.get_support().sum()), search.result_.verdict["finding"]
    (3, 'usable')
    """

    def __init__(self, **options: Any) -> None:
        for name in options.keys() - TAKEN:
            raise TypeError(f"PanelSearch takes no option {name!r}.{suggestion(name, TAKEN)}")
        for name in TAKEN:
            setattr(self, name, options.get(name))

    # scikit-learn finds an estimator's parameters in its signature.
    __init__.__signature__ = Signature(  # type: ignore[attr-defined]
        [
            Parameter("self", Parameter.POSITIONAL_OR_KEYWORD),
            *(Parameter(name, Parameter.KEYWORD_ONLY, default=None) for name in TAKEN),
        ]
    )

    def fit(self, X: Any, y: Any, groups: Any = None) -> Self:
        """Run the study. Samples with equal `groups` stay on one side of every split."""
        table = self._table(X, reset=True)
        if y is None:
            raise ValueError("PanelSearch requires y to be passed, but the target y is None.")
        check_consistent_length(table, y, groups)
        options = {name: each for name, each in self.get_params(False).items() if each is not None}
        columns, outcome_options = self._outcome(y)
        if groups is not None:
            columns[GROUP], options["group"] = np.asarray(groups), GROUP
        options |= outcome_options
        table = pd.concat([table, pd.DataFrame(columns)], axis=1)
        self.result_ = run(table, outcome=OUTCOME, progress=False, **options)
        if not self.result_.verdict["signal"]:
            warnings.warn(
                "The study found no usable panel. The predictions are those of its best attempt, "
                "and may mean nothing.",
                stacklevel=2,
            )
        return self

    def _outcome(self, y: Any) -> tuple[dict[str, Array], dict[str, Any]]:
        """Its columns, and the options that say how to read them."""
        fields = np.asarray(y).dtype.names
        self._gives_scores = bool(fields or self.time or self.matched)
        if fields:
            event, time = (np.asarray(y)[name] for name in fields)
            return {OUTCOME: 1 * event, TIME: time}, {"time": TIME, "positive": "1"}
        y = column_or_1d(y, warn=True)
        if not _gives_classes(self):
            return {OUTCOME: check_array(y, ensure_2d=False, dtype=None, input_name="y")}, {}
        try:
            check_classification_targets(y)
        except ValueError as error:
            raise InputError(f"{error} To predict a number, give continuous=True.") from None
        self.classes_, codes = np.unique(y, return_inverse=True)
        self._labels = labels = [str(each) for each in self.classes_]
        if len(labels) < 2:
            raise InputError("y has one class only, so there is nothing to tell apart.")
        read_as = (
            {"classes": "all"} if len(labels) > 2 else {"positive": self.positive or labels[1]}
        )
        return {OUTCOME: np.array(labels, object)[codes]}, read_as

    def predict(self, X: Any) -> Array:
        """The class or the value; for survival, a score that is higher if the event is sooner."""
        scores = self._scores(X)
        if self._gives_scores:  # a second score is that of a competing event
            return scores.reshape(len(scores), -1)[:, 0]
        predicted = self._model.calibration.predictions(scores)["predicted"]
        return self.classes_[self._places[1 * predicted]] if _gives_classes(self) else predicted

    @available_if(_gives_classes)
    def predict_proba(self, X: Any) -> Floats:
        """In the order of `classes_`. `predict` follows the study's threshold, and not 0.5."""
        scores = self._scores(X)
        found = self._model.calibration.predictions(scores)["probability"]
        by_code = found if found.ndim == 2 else np.column_stack([1 - found, found])
        return by_code[:, np.argsort(self._places)]

    def score(self, X: Any, y: Any) -> float:
        """Accuracy, R² or a concordance. The study's own figure is in `result_.verdict`."""
        check_is_fitted(self)
        if not self._gives_scores:
            return (accuracy_score if _gives_classes(self) else r2_score)(y, self.predict(X))
        columns, options = self._outcome(y)
        model, table = self._model, pd.concat([self._table(X), pd.DataFrame(columns)], axis=1)
        given = {name: getattr(self, name) for name in ("time", "entry")} | options
        design = Design(model.kind, tuple(model.classes), events=model.events)
        new = model.read(table, outcome=OUTCOME, design=design, **given)
        assert new.target is not None
        rows = np.flatnonzero(new.has_outcome)
        return new.target.metric(new.groups).value(self._scores(X)[rows], rows)

    @property
    def _model(self) -> FinalModel:
        models = self.result_.finished.saved_models
        return models.pick(models.best)

    @property
    def _places(self) -> Array:
        """Of the model's classes, among `classes_`."""
        keys = [*map(label_key, self._labels)]
        return np.array([keys.index(label_key(label)) for label in self._model.classes])

    def _scores(self, X: Any) -> Floats:
        """scikit-learn wants an answer for every row, so doubts become warnings."""
        check_is_fitted(self)
        model = self._model
        new = model.converted(model.read(self._table(X)))
        try:
            doubts = doubts_about(model, new)
            if doubts.withheld.any():
                raise InputError(
                    f"The model cannot judge {doubts.withheld.sum():,} sample(s), for example: "
                    f"{doubts.flags[doubts.withheld.argmax()]}. `result_.predict` names them."
                )
        except InputError as error:
            warnings.warn(f"These predictions deserve doubt. {error}", stacklevel=3)
        return model.scorer.score(new.columns.values)

    def _table(self, X: Any, reset: bool = False) -> pd.DataFrame:
        if isinstance(X, pd.DataFrame):  # whose text and gaps the study reads itself
            validate_data(self, X, reset=reset, skip_check_array=True)
        else:
            rules = {"ensure_all_finite": "allow-nan", "ensure_min_samples": 1 + reset}
            X = pd.DataFrame(validate_data(self, X, reset=reset, **rules))
        return X.set_axis(self._names, axis=1).reset_index(drop=True)

    @property
    def _names(self) -> list[str]:
        numbered = (f"x{at}" for at in range(self.n_features_in_))
        return [*getattr(self, "feature_names_in_", numbered)]

    def _get_support_mask(self) -> Bools:
        """The verdict's panel, which is empty if none is usable."""
        check_is_fitted(self)
        return np.isin(self._names, self.result_.panel)

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "result_")

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.target_tags.required = True
        if self.continuous:
            tags.estimator_type, tags.regressor_tags = "regressor", RegressorTags()
        elif _gives_classes(self):
            tags.estimator_type, tags.classifier_tags = "classifier", ClassifierTags()
        return tags
