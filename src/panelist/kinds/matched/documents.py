"""The parts of the documents that matched sets have."""

from msgspec import Struct

from panelist.kinds.matched.measures import Leads
from panelist.study.results.schema.details import PipelineDetails
from panelist.study.results.schema.measures import Bounded, BoundedIfDefined, Estimate, Measured
from panelist.validation.intervals import Interval
from panelist.validation.questions.associations.ratios import TermRatios


class SetMeasures(Measured, kw_only=True):
    auc: Interval  # the same as `performance`
    case_first: Bounded  # the share of cases that outscore all their controls
    case_first_by_chance: Estimate
    odds_ratio: BoundedIfDefined  # of one SD of the score
    calibration_slope: BoundedIfDefined  # of the relative odds


class SetCurves(Struct, kw_only=True):
    leads: Leads


class SetDetails(PipelineDetails, kw_only=True):
    leads: Leads
    odds_ratios: dict[str, TermRatios]  # by term; unadjusted for selection
