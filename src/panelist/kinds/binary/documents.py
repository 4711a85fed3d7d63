"""The parts of the documents that have a meaning for two classes only."""

from msgspec import Struct

from panelist.study.results.schema.details import PipelineDetails
from panelist.study.results.schema.markers import MapPoints
from panelist.study.results.schema.measures import (
    Bounded,
    BoundedIfDefined,
    Estimate,
    Measured,
)
from panelist.validation.intervals import Interval
from panelist.validation.questions.versus import RocBand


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
    roc: RocBand
    precision_recall: PrecisionRecallCurve
    decision_curve: DecisionCurve


class RlsSequence(Struct, kw_only=True):
    """The first five have an entry for each subspace, the full space first."""

    terms: list[int]
    features: list[int]
    apparent_error: list[float]
    loo_error: list[float]
    confusion: list[list[list[int]]]  # by true class, then by call
    best: int
    separable: list[int] | None  # the most and the fewest terms that separate the classes


class Node(Struct, kw_only=True, omit_defaults=True):
    """Of a tree. A leaf has only its counts."""

    counts: list[int]  # of the negative and the positive training rows
    term: str | None = None
    indicator: bool | None = None
    threshold: float | None = None  # in the user's units
    below: "Node | None" = None
    above: "Node | None" = None


class TwoClassDetails(PipelineDetails, kw_only=True):
    calibration: CalibrationCurve
    roc: RocBand
    precision_recall: PrecisionRecallCurve
    decision_curve: DecisionCurve
    sequence: RlsSequence | None
    tree: Node | None = None
    map: MapPoints | None = None
