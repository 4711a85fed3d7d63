"""The parts of result.json that answer the questions after the panel."""

from msgspec import Struct

from panelist.validation.intervals import Interval

DISCOVERY_RATE = 0.05


class Discoveries(Struct, kw_only=True):
    """What associations.csv comes to."""

    tested: int
    found: int  # with a q of at most `rate`
    rate: float
    within_sites: bool = False  # the groups were taken as sites, and not as subjects


class PricedPanel(Struct, kw_only=True):
    pipeline: str
    panel: list[str]  # on all samples
    price: float
    performance: Interval  # before any allowance for the choice
    chosen: bool  # whether it is the verdict's
