"""What the methods need of a kind of outcome. Each has it in its `methods.py`."""

from abc import ABC, abstractmethod
from typing import TYPE_CHECKING, Any, ClassVar, Generic, TypeVar

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.utils import Tags
from sklearn.utils.multiclass import check_classification_targets, type_of_target
from sklearn.utils.validation import validate_data

from panelist.arrays import Array, Floats, Ints
from panelist.errors import InputError
from panelist.kinds import DEFAULT, KINDS, part
from panelist.models.rules import Linear, LinearRule
from panelist.outcomes.base import Outcome

if TYPE_CHECKING:
    from panelist.models.base import Model
    from panelist.models.linear.loss import Loss

Own = TypeVar("Own", bound=Outcome)


class Kind(ABC, Generic[Own]):
    words: ClassVar[str]  # completes "this study has ..."
    # Completes "Leave it out, ...", for an option that needs a threshold.
    instead: ClassVar[str] = "or make two classes with --split, or --positive and --negative"
    interface: ClassVar[type["Model"]]  # how its models predict in scikit-learn
    target_type: ClassVar[str]  # of its y: "structured", or as `type_of_target` says
    rivals: ClassVar[tuple[str, ...]] = ("rf", "lasso", "auc")  # of the default study's favourite
    has_threshold: ClassVar[bool] = False  # and so the options that place or presume one
    node_size: ClassVar[int] = 1  # a forest's default
    useless_marker: ClassVar[float] = 0.5  # on the scale of `marker_scores`
    has_two_directions: ClassVar[bool] = False  # in which models from elsewhere may predict

    @abstractmethod
    def read(
        self, estimator: BaseEstimator, X: Any, y: Any, least_rows: int
    ) -> tuple[Floats, Own, Array | None]:
        """The checked X of a `fit`, the outcome in its y, and any labels in sorted order."""

    @abstractmethod
    def target(self, outcome: Own) -> Array:
        """The y that an estimator from elsewhere expects."""

    @abstractmethod
    def loss(self, outcome: Own, weights: Ints) -> "Loss":
        """What the lasso and ridge regression minimise."""

    @abstractmethod
    def link(self, coefficients: Floats, columns: Floats, outcome: Own, weights: Ints) -> Linear:
        """The rule on `columns`, from least squares (responses, terms) on `outcome.response`."""

    @abstractmethod
    def marker_scores(self, ranks: Array, outcome: Own, weights: Ints) -> Floats:
        """How well each term's ranks alone follow the outcome, in either direction."""

    def constant_rule(self, outcome: Own, weights: Ints) -> Linear:
        return LinearRule(np.empty(0), 0.0)

    def outside_scores(self, fitted: Any, X: Floats, outcome: Own) -> Floats:
        """As a rule's, from an estimator from elsewhere that was fitted to `outcome`."""
        return np.ravel(fitted.predict(X)).astype(np.float64)

    def tagged(self, tags: Tags) -> Tags:
        """A selector's tags in scikit-learn."""
        return tags

    def horizon(self, outcome: Own, asked: float | None) -> float | None:
        """The time that a study's risks are for."""
        if asked is not None:
            raise InputError("--horizon has no effect without --time. Leave it out.")
        return None


def kind_named(name: str) -> Kind:
    return part(name, "methods")


def kind_of(outcome: Outcome) -> Kind:
    return kind_named(outcome.kind)


def constant_rule(outcome: Outcome, weights: Ints) -> Linear:
    """The rule of a panel without terms."""
    return kind_of(outcome).constant_rule(outcome, weights)


def apparent_kind(y: Any) -> str:
    """For the estimators that take any kind of outcome. Whole numbers count as classes."""
    if y is None:
        return DEFAULT
    has_fields = getattr(getattr(y, "dtype", None), "names", None)
    found = "structured" if has_fields else type_of_target(y, input_name="y")
    return next((name for name in KINDS if kind_named(name).target_type == found), DEFAULT)


def read_labels(
    estimator: BaseEstimator, X: Any, y: Any, least_rows: int
) -> tuple[Floats, Ints, Array]:
    """X, each row's class as a code, and the labels in sorted order."""
    X, y = validate_data(estimator, X, y, dtype=np.float64, ensure_min_samples=least_rows)
    check_classification_targets(y)
    labels, codes = np.unique(y, return_inverse=True)
    if len(labels) < 2:
        raise ValueError("Two classes are needed, but y has only one class.")
    return X, codes.astype(np.int64), labels
