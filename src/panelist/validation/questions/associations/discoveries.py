"""How many features go with the outcome."""

from msgspec import Struct

DISCOVERY_RATE = 0.05


class Discoveries(Struct, kw_only=True):
    """What associations.csv comes to."""

    tested: int
    found: int  # with a q of at most `rate`
    rate: float
    within_sites: bool = False  # the groups were taken as sites, and not as subjects
