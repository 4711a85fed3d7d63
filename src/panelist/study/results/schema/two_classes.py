"""The parts of the documents that have a meaning for two classes only."""

from msgspec import UNSET, Struct, UnsetType

from panelist.study.results.schema.measures import (
    Bounded,
    BoundedIfDefined,
    Estimate,
    Measured,
)
from panelist.validation.intervals import Interval


class ErrorRate(Estimate):
    sd: float  # of one sample's error


class Measures(Measured, kw_only=True):
    auc: Interval
    error: ErrorRate
    sensitivity: Bounded
    specificity: Bounded
    prevalence: Estimate
    ppv: BoundedIfDefined
    npv: BoundedIfDefined
    brier: Bounded
    average_precision: Estimate
    calibration_slope: BoundedIfDefined
    calibration_intercept: BoundedIfDefined


class CalibrationCurve(Struct, kw_only=True):
    slope: float | None
    intercept: float | None
    predicted: list[float]
    observed: list[float]
    cells: list[int]  # the predictions in each bin


class RocCurve(Struct, kw_only=True):
    false_positive_rate: list[float]
    sensitivity: list[float]
    low: list[float]
    high: list[float]


class PrecisionRecallCurve(Struct, kw_only=True):
    recall: list[float]
    precision: list[float]
    low: list[float]
    high: list[float]


class DecisionCurve(Struct, kw_only=True):
    threshold: list[float]
    net_benefit: list[float]
    treat_all: list[float]


class Curves(Struct, kw_only=True):
    calibration: CalibrationCurve
    roc: RocCurve
    precision_recall: PrecisionRecallCurve
    decision_curve: DecisionCurve


class Optimistic(Struct, kw_only=True):
    """The papers' figures; None where the protocol gives none."""

    apparent_performance: float | None = None  # for other outcomes, which have no more
    apparent_auc: float | None = None
    apparent_error: float | None = None
    bootstrap_auc: float | None = None
    validated_auc: float | None = None
    optimism: float | None = None
    corrected_auc: float | None = None
    auc_632: float | None = None
    auc_632_plus: float | None = None
    error_632: float | None = None
    error_632_plus: float | None = None
    loo_error: float | None = None
    loo_sd: float | None = None


class Audit(Optimistic, kw_only=True):
    """Their means over shuffles of the outcome."""

    shuffles: int


class RlsSequence(Struct, kw_only=True):
    """The first five have an entry for each subspace, the full space first."""

    terms: list[int]
    features: list[int]
    apparent_error: list[float]
    loo_error: list[float]
    confusion: list[list[list[int]]]  # by true class, then by call
    best: int
    separable: list[int] | None  # the most and the fewest terms that separate the classes


class MapPoints(Struct, kw_only=True):
    """The study's samples on the diagnostic map."""

    axes: list[str]
    boundary: float
    x: list[float]
    y: list[float]
    outcomes: list[int]


class Node(Struct, kw_only=True, omit_defaults=True):
    """Of a tree. A leaf has only its counts."""

    counts: list[int]  # of the negative and the positive training rows
    term: str | None = None
    indicator: bool | None = None
    threshold: float | None = None  # in the user's units
    below: "Node | None" = None
    above: "Node | None" = None


class ColumnByClass(Struct, kw_only=True, omit_defaults=True):
    """Each list but `levels` has an entry for each class or band; of two, the negative first."""

    name: str
    gaps: list[int]
    # Of numbers:
    values: list[list[float]] = []
    quartiles: list[list[float] | None] = []
    auc: float | None = None
    direction: str | UnsetType | None = UNSET
    # Of categories, and of numbers with two values:
    levels: list[str] = []
    counts: list[list[int]] = []
    level_of_positives: str | None = None
    # Among several classes, by their codes:
    highest: int | None = None  # for a category, the class that differs most
    lowest: int | None = None
    overall: "ColumnByClass | None" = None  # all samples as one, where some are in no band


class Misclassified(Struct, kw_only=True):
    sample: str
    outcome: str
    held_out: int
    wrong: int
    probability: float
