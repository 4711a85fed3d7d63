"""Between scikit-learn's `y` and an outcome."""

from typing import Any

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.utils import check_array
from sklearn.utils.multiclass import check_classification_targets, type_of_target
from sklearn.utils.validation import validate_data

from panelist.arrays import Array, Floats
from panelist.outcomes.base import Outcome
from panelist.outcomes.binary import Binary, two_classes
from panelist.outcomes.classes import Classes
from panelist.outcomes.continuous import Continuous
from panelist.outcomes.survival import Survival


def validated(
    estimator: BaseEstimator, X: Any, y: Any, kind: str, least_rows: int = 1
) -> tuple[Floats, Outcome, Array | None]:
    """X, the outcome of this kind that y holds, and its labels in sorted order if it has any."""
    if kind == "survival":
        outcome = survival_of(y)
        X, _ = validate_data(estimator, X, outcome.time, dtype=np.float64, ensure_min_samples=2)
        if not outcome.event.any():
            raise ValueError("Every time in y is censored, but at least one event is needed.")
        return X, outcome, None
    X, y = validate_data(estimator, X, y, dtype=np.float64, ensure_min_samples=least_rows)
    if kind == "continuous":
        values = check_array(y, ensure_2d=False, dtype=np.float64, input_name="y")
        return X, Continuous(values), None
    check_classification_targets(y)
    labels, codes = np.unique(y, return_inverse=True)
    codes = codes.astype(np.int64)
    if kind == "binary" and len(labels) > 2:
        raise ValueError(f"Only binary classification is supported; y has {len(labels)} classes.")
    if len(labels) < 2:
        raise ValueError("Two classes are needed, but y has only one class.")
    return X, Binary(codes) if kind == "binary" else Classes(codes, tuple(map(str, labels))), labels


def apparent_kind(y: Any) -> str:
    """For the estimators that take any kind of outcome. Whole numbers count as classes."""
    if getattr(getattr(y, "dtype", None), "names", None):
        return "survival"
    target = "binary" if y is None else type_of_target(y, input_name="y")
    return {"continuous": "continuous", "multiclass": "classes"}.get(target, "binary")


def survival_of(y: Any) -> Survival:
    """From a structured array whose first field is the event and whose second is the time."""
    y = np.asarray(y)
    if len(y.dtype.names or ()) != 2 or y.ndim != 1 or y.dtype[0] != np.bool_:
        raise ValueError(
            "y must be a structured array of two fields: the event as true or false, and then "
            "the time. np.rec.fromarrays([event == 1, time]) makes one."
        )
    event, time = (y[name] for name in y.dtype.names)
    time = np.array(time, np.float64)
    if not (np.isfinite(time) & (time >= 0)).all():
        raise ValueError("Each time in y must be a finite number of at least 0.")
    return Survival(time, np.array(event))


def as_target(outcome: Outcome) -> Array:
    """The `y` that an estimator from elsewhere expects."""
    if isinstance(outcome, Survival):
        fields = np.dtype([("event", bool), ("time", np.float64)])
        return np.asarray(np.rec.fromarrays([outcome.event, outcome.time], fields))
    if isinstance(outcome, Continuous):
        return outcome.values
    return outcome.y if isinstance(outcome, Classes) else two_classes(outcome).y
