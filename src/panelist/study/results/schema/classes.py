"""The parts of the documents that several classes have."""

from panelist.study.results.schema.measures import Estimate, Measured
from panelist.validation.class_measures import ClassPair, OneClass


class CallMeasures(Measured, kw_only=True):
    accuracy: Estimate
    balanced_accuracy: Estimate
    brier: Estimate
    confusion: list[list[float]]  # samples; a row is a true class, a column a predicted one
    by_class: list[OneClass]
    pairs: list[ClassPair]
