"""The sections of each page, from the top down, below its first screen."""

from panelist.report.sections.added import AddedValue
from panelist.report.sections.associations import Associations
from panelist.report.sections.base import Section
from panelist.report.sections.cohorts import Cohorts
from panelist.report.sections.compact import CompactPanel
from panelist.report.sections.comparison import Comparison
from panelist.report.sections.data import Samples
from panelist.report.sections.failures import Failures
from panelist.report.sections.markers import Markers
from panelist.report.sections.methods import Methods
from panelist.report.sections.models import Models
from panelist.report.sections.new_samples import Recalibrated, Scored, Validated
from panelist.report.sections.optimistic import OptimisticFigures
from panelist.report.sections.performance import Performance
from panelist.report.sections.price import Price
from panelist.report.sections.rls import Rls
from panelist.report.sections.sample_size import SampleSize
from panelist.report.sections.subgroups import Subgroups
from panelist.report.sections.versus import ExistingTests
from panelist.report.view import NewSamples, View

_FINDINGS: list[Section[View]] = [
    Performance(),
    Cohorts(),
    ExistingTests(),
    Subgroups(),
    Comparison(),
    Price(),
    AddedValue(),
    OptimisticFigures(),
    Markers(),
    Associations(),
    SampleSize(),
    Models(),
    CompactPanel(),
    Rls(),
    Samples(),
    Failures(),
]
OF_A_STUDY = [*_FINDINGS, Methods(_FINDINGS)]
_OF_A_VALIDATION: list[Section[NewSamples]] = [Validated(), ExistingTests(), Subgroups()]


def of_new_samples(new: NewSamples) -> list[Section[NewSamples]]:
    if new.scores.is_recalibration:
        return [Recalibrated(), *_OF_A_VALIDATION, Scored()]
    return [Scored(), *_OF_A_VALIDATION * bool(new.scores.validation)]
