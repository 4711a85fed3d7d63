"""What scoring new samples finds, and what a model recalls of its study to compare with."""

from msgspec import Struct

from panelist.study.results.schema.base import Open, plain
from panelist.study.results.schema.two_classes import Curves, Measures
from panelist.validation.intervals import Interval


class Origin(Struct, kw_only=True):
    """The study, as `model/` recalls it."""

    source: str | None
    classes: dict[str, int]
    auc: dict[str, Interval]  # held out, by pipeline


class StudyCohort(Struct, kw_only=True):
    """The same, for the pipeline that scored."""

    source: str | None
    classes: dict[str, int]
    auc: Interval


class Shift(Struct, kw_only=True):
    term: str
    mean_shift: float  # in the study's SDs
    sd_ratio: float


class Validation(Struct, kw_only=True):
    samples: int  # those that count
    classes: dict[str, int]
    in_training: int
    not_judged: int
    related: int
    measures: Measures
    curves: Curves
    external: bool

    def document(self) -> Open:
        """As users get it, with each measure beside the counts."""
        document = plain(self)
        measures = document.pop("measures")
        return document | measures
