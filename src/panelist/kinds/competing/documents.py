"""The parts of the documents that competing events have."""

from panelist.kinds.survival.documents import HorizonMeasures, RiskDetails
from panelist.study.results.schema.measures import BoundedIfDefined
from panelist.validation.questions.associations.ratios import TermRatios


class IncidenceMeasures(HorizonMeasures, kw_only=True):
    wolbers_c: BoundedIfDefined
    calibration_intercept: BoundedIfDefined
    competing_risk: BoundedIfDefined  # observed


class IncidenceDetails(RiskDetails, kw_only=True):
    competing_hazard_ratios: dict[str, TermRatios]
