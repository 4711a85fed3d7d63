"""result.json, whose keys docs/reference/results.md explains, and timing.json."""

from typing import Generic, TypeVar

from msgspec import Struct, field

from panelist.data.meaning.account import Entry
from panelist.data.wording import NOT_RECORDED
from panelist.kinds import DEFAULT
from panelist.study.execution.records import Failure
from panelist.study.results.schema.base import Open
from panelist.study.results.schema.cohorts import CohortEntry, MarkerByCohort, NewCohort
from panelist.study.results.schema.measures import (
    Census,
)
from panelist.study.results.storage import FORMAT
from panelist.validation.intervals import Interval
from panelist.validation.questions.associations.discoveries import Discoveries
from panelist.validation.questions.sample_size import Learning
from panelist.validation.questions.subgroups import Subgroup
from panelist.validation.questions.versus import Versus
from panelist.validation.verdict.finding import Finding

# Both follow the kind of outcome. Each `auc` repeats `performance` for two classes, or is None.
Measures = TypeVar("Measures")
Calibration = TypeVar("Calibration")


class AssayEntry(Struct, kw_only=True):
    block: str | None
    kind: str
    features: int


class Data(Census, kw_only=True):
    """`Dataset.summary`, and the checksum."""

    kind: str = DEFAULT
    features: int
    positive: str | None = None
    negative: str | None = None
    time: str | None = None  # the column's name
    sets: int | None = None  # of a matched study
    range: list[float] | None = None  # the least, the median and the greatest value or time
    competing_events: int | None = None
    outcome: str
    source: str | None
    kinds: dict[str, int]
    gaps: int
    covariates: list[str]
    group: str | None
    groups: int
    cohort: str | None = None  # the column of the sites or studies
    cohorts: dict[str, int] = field(default_factory=dict)  # their samples
    blocks: dict[str, int]
    reading: Open  # each file format tells other things
    notes: list[str]
    warnings: list[str]
    assays: list[AssayEntry] = field(default_factory=list)
    meaning: list[Entry] = field(default_factory=list)
    optimistic: str | None = None  # why no figure of this study counts as held out
    checksum: str

    @property
    def labels(self) -> list[str]:
        """The classes, by their codes."""
        if self.negative is None or self.positive is None:
            return list(self.classes or ())
        return [self.negative, self.positive]

    @property
    def sites(self) -> int:
        """The number of cohorts, without the samples whose cohort is not known."""
        return len(self.cohorts.keys() - {NOT_RECORDED})

    @property
    def split(self) -> float | None:
        """Where a continuous outcome was cut."""
        return self.reading.get("split")

    @property
    def rows_left_out(self) -> int:
        return self.reading.get("rows_left_out", 0)


class Baseline(Struct, kw_only=True):
    name: str
    auc: Interval | None
    performance: Interval


class Compact(Struct, kw_only=True):
    """The smallest panel that is nearly as good as the verdict's."""

    size: int
    panel: list[str]
    auc: Interval | None
    performance: Interval


class Yardstick(Struct, kw_only=True):
    """The forced markers alone or, for a panel that was given, a fresh search of its size."""

    panel: list[str]
    performance: Interval
    gain: Interval  # of the verdict's panel over it


class VerdictEntry(Struct, kw_only=True):
    kind: str
    metric: str
    finding: Finding
    signal: bool  # whether the finding is "usable"
    samples_to_decide: int | None = None  # where it is "inconclusive" for want of samples
    pipeline: str
    panel: list[str]
    performance: Interval
    auc: Interval | None
    p_value: float | None
    permutations: int
    added_performance: Interval | None  # the gain over the baseline
    added_auc: Interval | None
    baseline: Baseline | None
    configurations: int
    compact: Compact | None = None
    overall_level: Interval | None = None  # where it alone beats chance
    versus: dict[str, Interval | None] = {}  # the gain over each existing test
    price: float | None = None  # of the panel, where there are costs or a budget
    yardstick: Yardstick | None = None
    new_cohort: NewCohort | None = None


class Optimistic(Struct, kw_only=True):
    """The papers' figures; None where the protocol gives none."""

    apparent_performance: float | None = None  # for other outcomes, which have no more
    apparent_auc: float | None = None
    apparent_error: float | None = None
    bootstrap_auc: float | None = None
    validated_auc: float | None = None
    optimism: float | None = None
    corrected_auc: float | None = None
    auc_632: float | None = None
    auc_632_plus: float | None = None
    error_632: float | None = None
    error_632_plus: float | None = None
    loo_error: float | None = None
    loo_sd: float | None = None


class Audit(Optimistic, kw_only=True):
    """Their means over shuffles of the outcome."""

    shuffles: int


class PricedPanel(Struct, kw_only=True):
    pipeline: str
    panel: list[str]  # on all samples
    price: float
    performance: Interval  # before any allowance for the choice
    chosen: bool  # whether it is the verdict's


class StandInEntry(Struct, kw_only=True):
    feature: str
    frequency: float
    substitutes: list[str]
    correlations: list[float]
    joint_frequency: float


class SizePoint(Struct, kw_only=True):
    size: int
    auc: Interval | None
    performance: Interval


class SizeGrid(Struct, kw_only=True):
    all_rows: list[int]
    resamples: list[int]


class PipelineEntry(Struct, Generic[Measures, Calibration], kw_only=True):
    name: str
    selector: str
    classifier: str
    block: str
    bags: int
    size_rule: int | str
    chosen_size: int | None
    size: int
    terms: int
    panel: list[str]
    frequency: dict[str, float]
    replication: dict[str, float] | None
    stability: float | None
    stability_interval: list[float] | None
    stand_ins: list[StandInEntry]
    held_out: Measures
    optimistic: Optimistic
    audit: Audit | None
    size_curve: list[SizePoint]
    size_grid: SizeGrid | None
    calibration: Calibration
    usable_features: int
    dropped_samples: list[str]
    resamples: int | None = None  # for a rival that was dropped, those that it was scored in
    is_light: bool = False  # a rival that never came close enough to be run in full
    failed_resamples: int
    model_holds_training_values: bool | None


class BlockGain(Struct, kw_only=True):
    pipeline: str
    block: str
    alone: str
    gain: Interval


class Overlap(Struct, kw_only=True):
    pipelines: list[str]
    shared: list[list[int]]
    common: list[str]


class Summary(Struct, Generic[Measures, Calibration], kw_only=True):
    """result.json."""

    format: int = FORMAT
    data: Data
    verdict: VerdictEntry
    cautions: list[str]
    pipelines: list[PipelineEntry[Measures, Calibration]]
    compact: PipelineEntry[Measures, Calibration] | None = None  # if it is the smaller panel
    blocks: list[BlockGain]
    overlap: Overlap | None
    comparisons: list[Versus] = []
    subgroups: list[Subgroup] = []
    associations: Discoveries | None = None
    learning: Learning | None = None
    cohorts: list[CohortEntry[Measures]] = []
    markers_by_cohort: list[MarkerByCohort] = []
    prices: list[PricedPanel] = []
    failures: list[Failure]
    resamples: int
    settings: Open
    data_options: Open
    versions: dict[str, str]  # by package

    @property
    def best(self) -> PipelineEntry[Measures, Calibration]:
        return next(each for each in self.pipelines if each.name == self.verdict.pipeline)

    @property
    def own_version(self) -> str:
        return self.versions["panelist"]


class SelectorSeconds(Struct, kw_only=True):
    """Of the processor."""

    all_rows: float | None
    study: float


class Timing(Struct, kw_only=True):
    """timing.json: apart, since nothing else differs between two runs."""

    format: int = FORMAT
    selectors: dict[str, SelectorSeconds]  # by pipeline
    seconds: float
    workers: int
