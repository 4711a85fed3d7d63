"""The parts of the documents that several classes have."""

from msgspec import Struct, field

from panelist.kinds.classes.measures import ClassPair, OneClass
from panelist.study.results.schema.measures import Bounded, Measured
from panelist.validation.intervals import Interval


class AgainstRest(Struct, kw_only=True):
    label: str
    sensitivity: Interval
    specificity: Interval
    ppv: Interval | None
    npv: Interval | None
    brier: Interval
    calibration_slope: Interval | None
    calibration_intercept: Interval | None


class CallMeasures(Measured, kw_only=True):
    accuracy: Bounded
    balanced_accuracy: Bounded
    brier: Bounded
    confusion: list[list[float]]  # samples; a row is a true class, a column a predicted one
    by_class: list[OneClass]
    pairs: list[ClassPair]
    against_rest: list[AgainstRest] = field(default_factory=list)  # of those in the cohort

    @property
    def unrecognised(self) -> list[OneClass]:
        """The classes whose AUC against the rest may be chance."""
        return [each for each in self.by_class if each.auc and each.auc.low <= 0.5]
