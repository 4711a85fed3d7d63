"""The parts of the documents that survival has."""

from msgspec import Struct, field

from panelist.kinds.survival.hazard_ratios import TermHazard
from panelist.kinds.survival.measures import RiskBin, RiskGroup
from panelist.study.results.schema.details import PipelineDetails
from panelist.study.results.schema.measures import (
    BoundedIfDefined,
    Estimate,
    EstimateIfDefined,
    Measured,
)


class RiskMeasures(Measured, kw_only=True):
    uno_c: EstimateIfDefined
    horizon_auc: EstimateIfDefined
    brier: BoundedIfDefined
    null_brier: EstimateIfDefined
    predicted_risk: Estimate
    observed_risk: EstimateIfDefined
    calibration_slope: BoundedIfDefined = field(default_factory=lambda: BoundedIfDefined(None))


class RiskCurves(Struct, kw_only=True):
    calibration: list[RiskBin]
    ticks: list[float]
    risk_groups: list[RiskGroup]


class RiskDetails(PipelineDetails, kw_only=True):
    calibration: list[RiskBin]
    ticks: list[float]
    risk_groups: list[RiskGroup]
    hazard_ratios: dict[str, TermHazard]  # by term; unadjusted for selection
