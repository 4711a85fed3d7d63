"""What scoring new samples finds, and what a model recalls of its study to compare with."""

from typing import Any

from msgspec import Struct

from panelist.study.results.schema.base import Open, plain
from panelist.study.results.schema.measures import Census
from panelist.validation.intervals import Interval
from panelist.validation.questions.subgroups import Subgroup
from panelist.validation.questions.versus import Versus


class Origin(Census, kw_only=True):
    """The study, as `model/` recalls it."""

    source: str | None
    performance: dict[str, Interval]  # by pipeline
    optimistic: bool = False  # or else those figures are held out


class StudyCohort(Census, kw_only=True):
    """The same, for the pipeline that scored."""

    source: str | None
    auc: Interval | None
    performance: Interval
    optimistic: bool = False


class Site(Census, kw_only=True):
    """The samples on which a model was recalibrated."""

    files: list[str]


class Shift(Struct, kw_only=True):
    term: str
    mean_shift: float  # in the study's SDs
    sd_ratio: float


class Validation(Census, kw_only=True):
    """Of the samples that count."""

    kind: str
    metric: str
    in_training: int
    not_judged: int
    related: int
    measures: Any  # these two follow the kind of outcome
    curves: Any
    external: bool
    versus: dict[str, Interval | None]  # the gain over each existing test
    comparisons: list[Versus]
    subgroups: list[Subgroup]

    def document(self) -> Open:
        """As users get it, with each measure beside the counts."""
        document = plain(self)
        measures = document.pop("measures")
        return document | measures
