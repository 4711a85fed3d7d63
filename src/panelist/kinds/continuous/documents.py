"""The parts of the documents that a continuous outcome has."""

from msgspec import Struct

from panelist.kinds.continuous.measures import PredictedValues
from panelist.study.results.schema.details import PipelineDetails
from panelist.study.results.schema.measures import (
    Bounded,
    BoundedIfDefined,
    Estimate,
    EstimateIfDefined,
    Measured,
)


class ValueMeasures(Measured, kw_only=True):
    rmse: Bounded
    mae: Estimate
    spearman: EstimateIfDefined
    slope: BoundedIfDefined
    bias: Bounded
    coverage: Estimate
    width: Estimate
    of_logarithm: bool = False  # then all of these, and the points, are of log10 values


class ValueCurves(Struct, kw_only=True):
    points: PredictedValues


class ValueDetails(PipelineDetails, kw_only=True):
    points: PredictedValues
