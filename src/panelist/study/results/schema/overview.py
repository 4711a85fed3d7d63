"""The look at the samples, in details.json. Each list has an entry for each sample shown."""

from msgspec import Struct


class Batch(Struct, kw_only=True):
    name: str
    levels: list[str]
    codes: list[int]  # -1 for a gap


class Components(Struct, kw_only=True):
    first: list[float]
    second: list[float]
    shares: list[float]  # of the variance, for the two
    features: int  # how many they were computed from
    by_band: float  # the share of the two components' variance that lies between the bands
    batch: Batch | None = None  # the one that explains the most of it
    by_batch: float | None = None


class Overview(Struct, kw_only=True):
    bands: list[int]  # classes or bands of the outcome; -1 for none
    assay: str | None = None  # the one whose totals these are
    totals: list[float] | None = None  # as read
    gaps: list[float] | None = None  # the share of the features; an assay's zeros count
    components: Components | None = None
