"""The parts of the documents that survival has. Older studies lack those with defaults."""

from msgspec import Struct, field

from panelist.kinds.survival.measures import AtHorizon, NetBenefit, RiskBin, RiskGroup
from panelist.kinds.survival.proportionality import Proportionality
from panelist.study.results.schema.details import PipelineDetails
from panelist.study.results.schema.measures import BoundedIfDefined, Estimate, Measured
from panelist.validation.questions.associations.ratios import TermRatios


def undefined() -> BoundedIfDefined:
    return BoundedIfDefined(None)


class HorizonMeasures(Measured, kw_only=True):
    """Of the risks by the first horizon, but for `horizons`."""

    horizon_auc: BoundedIfDefined
    brier: BoundedIfDefined
    null_brier: BoundedIfDefined
    scaled_brier: BoundedIfDefined = field(default_factory=undefined)
    predicted_risk: Estimate
    observed_risk: BoundedIfDefined
    observed_expected: BoundedIfDefined = field(default_factory=undefined)
    calibration_slope: BoundedIfDefined = field(default_factory=undefined)
    median_follow_up: BoundedIfDefined = field(default_factory=undefined)
    start: float | None = None  # of the risks, where samples enter late
    horizons: list[AtHorizon] = field(default_factory=list)


class RiskMeasures(HorizonMeasures, kw_only=True):
    uno_c: BoundedIfDefined


class RiskCurves(Struct, kw_only=True):
    calibration: list[RiskBin]
    ticks: list[float]
    risk_groups: list[RiskGroup]
    decision_curve: NetBenefit | None = None


class RiskDetails(PipelineDetails, kw_only=True):
    calibration: list[RiskBin]
    ticks: list[float]
    risk_groups: list[RiskGroup]
    decision_curve: NetBenefit | None = None
    hazard_ratios: dict[str, TermRatios]  # by term; unadjusted for selection
    proportional_hazards: Proportionality | None = None
