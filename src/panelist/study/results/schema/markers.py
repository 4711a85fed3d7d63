"""What details.json shows of single markers and samples."""

from msgspec import UNSET, Struct, UnsetType


class MapPoints(Struct, kw_only=True):
    """The study's samples on the diagnostic map."""

    axes: list[str]
    boundary: float
    x: list[float]
    y: list[float]
    outcomes: list[int]


class ColumnByClass(Struct, kw_only=True, omit_defaults=True):
    """Each list but `levels` has an entry for each class or band; of two, the negative first."""

    name: str
    gaps: list[int]
    # Of numbers:
    values: list[list[float]] = []
    quartiles: list[list[float] | None] = []
    auc: float | None = None
    direction: str | UnsetType | None = UNSET
    # Of categories, and of numbers with two values:
    levels: list[str] = []
    counts: list[list[int]] = []
    level_of_positives: str | None = None
    # Among several classes, by their codes:
    highest: int | None = None  # for a category, the class that differs most
    lowest: int | None = None
    overall: "ColumnByClass | None" = None  # all samples as one, where some are in no band


class Misclassified(Struct, kw_only=True):
    sample: str
    outcome: str
    held_out: int
    wrong: int
    probability: float
