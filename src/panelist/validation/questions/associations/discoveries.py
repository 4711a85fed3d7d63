"""How many features go with the outcome."""

from typing import Self

import numpy as np
from msgspec import Struct

from panelist.arrays import Floats

DISCOVERY_RATE = 0.05


class Discoveries(Struct, kw_only=True):
    """What associations.csv comes to."""

    tested: int
    found: int  # with a q of at most `rate`
    rate: float
    within_sites: bool = False  # the groups were taken as sites, and not as subjects

    @classmethod
    def of(cls, q: Floats, within_sites: bool) -> Self:
        tested, found = int(np.sum(~np.isnan(q))), int(np.sum(q <= DISCOVERY_RATE))
        return cls(tested=tested, found=found, rate=DISCOVERY_RATE, within_sites=within_sites)
