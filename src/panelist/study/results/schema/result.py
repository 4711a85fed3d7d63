"""result.json, whose keys docs/report.md explains, and timing.json."""

from msgspec import Struct

from panelist.outcomes.binary import Calibration
from panelist.study.execution.records import Failure
from panelist.study.results.schema.base import Open
from panelist.study.results.schema.two_classes import Audit, Measures, Optimistic
from panelist.study.results.storage import FORMAT
from panelist.validation.intervals import Interval


class AssayEntry(Struct, kw_only=True):
    block: str | None
    kind: str
    features: int


class Data(Struct, kw_only=True):
    """`Dataset.summary`, and the checksum."""

    samples: int
    features: int
    classes: dict[str, int]
    positive: str
    negative: str
    outcome: str
    source: str | None
    kinds: dict[str, int]
    gaps: int
    covariates: list[str]
    group: str | None
    groups: int
    blocks: dict[str, int]
    reading: Open  # each file format tells other things
    notes: list[str]
    warnings: list[str]
    assays: list[AssayEntry] = []
    checksum: str

    @property
    def split(self) -> float | None:
        """Where a continuous outcome was cut."""
        return self.reading.get("split")

    @property
    def rows_left_out(self) -> int:
        return self.reading.get("rows_left_out", 0)


class Baseline(Struct, kw_only=True):
    name: str
    auc: Interval


class Compact(Struct, kw_only=True):
    """The smallest panel that is nearly as good as the verdict's."""

    size: int
    panel: list[str]
    auc: Interval
    performance: Interval


class VerdictEntry(Struct, kw_only=True):
    signal: bool
    pipeline: str
    panel: list[str]
    auc: Interval
    p_value: float | None
    permutations: int
    added_auc: Interval | None
    baseline: Baseline | None
    configurations: int
    compact: Compact | None = None
    overall_level: Interval | None = None  # where it alone beats chance


class StandInEntry(Struct, kw_only=True):
    feature: str
    frequency: float
    substitutes: list[str]
    correlations: list[float]
    joint_frequency: float


class SizePoint(Struct, kw_only=True):
    size: int
    auc: Interval


class SizeGrid(Struct, kw_only=True):
    all_rows: list[int]
    resamples: list[int]


class PipelineEntry(Struct, kw_only=True):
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


class Summary(Struct, kw_only=True):
    """result.json."""

    format: int = FORMAT
    data: Data
    verdict: VerdictEntry
    cautions: list[str]
    pipelines: list[PipelineEntry]
    blocks: list[BlockGain]
    overlap: Overlap | None
    failures: list[Failure]
    resamples: int
    settings: Open
    data_options: Open
    versions: dict[str, str]  # by package

    @property
    def best(self) -> PipelineEntry:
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
