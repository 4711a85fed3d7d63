"""The parts of the documents that a continuous outcome has."""

from msgspec import Struct

from panelist.study.results.schema.details import PipelineDetails
from panelist.study.results.schema.measures import Estimate, EstimateIfDefined, Measured
from panelist.validation.continuous_measures import PredictedValues


class ValueMeasures(Measured, kw_only=True):
    rmse: Estimate
    mae: Estimate
    spearman: EstimateIfDefined
    slope: EstimateIfDefined
    bias: Estimate
    coverage: Estimate
    width: Estimate


class ValueCurves(Struct, kw_only=True):
    points: PredictedValues


class ValueDetails(PipelineDetails, kw_only=True):
    points: PredictedValues
