"""details.json: the curves, model descriptions and marker values behind the report's figures."""

from typing import Generic, Literal, TypeVar

from msgspec import Struct

from panelist.study.results.schema.base import Open
from panelist.study.results.schema.markers import ColumnByClass, Misclassified
from panelist.study.results.schema.overview import Overview
from panelist.study.results.storage import FORMAT

Own = TypeVar("Own")  # a pipeline's details, by the kind of outcome
# A panel that is not capped can be long; only its head is described.
MOST_DESCRIBED = 40
MOST_TERMS = 500  # of an equation


class Procedure(Struct, kw_only=True):
    """What the methods text quotes or presumes, as it was when the study ran."""

    size_tolerance: float
    rival_margin: float
    calibration_folds: int
    training_gaps: Literal["mean", "draws"]
    size_price: float | None = None  # None where the smallest size within the tolerance was taken
    compact_tolerance: float | None = None
    races: bool = False  # whether a favourite's rivals could be dropped
    stray_gap: float | None = None  # None where no value was limited
    extrapolates: bool = True
    # A gap among intensities lies so far, in log2, below this quantile. Studies that do not say
    # had the defaults.
    faint: float = 0.1
    below_faint: float = 0.1


class Term(Struct, kw_only=True, omit_defaults=True):
    """Adds coefficient × value, or with a scale, coefficient × asinh((value − centre) / scale)."""

    term: str
    covariate: bool
    coefficient: float
    factor: float  # for each standard deviation
    correlation: float | None
    p_value: float | None
    example: float | None  # its value in a made-up, typical sample
    centre: float | None = None
    scale: float | None = None
    least: float | None = None  # a value beyond these counts as the nearer one
    most: float | None = None


class Equation(Struct, kw_only=True):
    """The score in the user's units."""

    intercept: float
    terms: list[Term]
    softened: bool


class Normalisation(Struct, kw_only=True, omit_defaults=True):
    """What a model does to the values of one assay before it scores them."""

    assay: str
    members: list[str]  # of the panel
    reads: int  # the columns that it needs of each sample
    levels_detection: bool  # it thins counts, or censors intensities
    fills_low: bool = False
    depth: float | None = None
    whole: float | None = None
    takes_logs: bool | None = None  # of a panel of ratios


class Band(Struct):
    """Samples of like outcome, by which markers are described where there are no classes."""

    label: str
    samples: int


class PipelineDetails(Struct, kw_only=True, omit_defaults=True):
    size_search: Open | None  # what the selector tells of it
    equation: Equation | None = None
    class_equations: list[Equation] = []  # for several classes, in their order
    normalisations: list[Normalisation] = []


class Details(Struct, Generic[Own], kw_only=True):
    format: int = FORMAT
    procedure: Procedure
    labels: dict[str, str] = {}  # a gene or the like, for members of panels
    bands: list[Band] = []
    overview: Overview | None = None
    markers: list[ColumnByClass]  # the head of the verdict's panel
    covariates: list[ColumnByClass]
    misclassified: list[Misclassified]
    pipelines: dict[str, Own]
