"""Dates as numbers, so that they can be put in order."""

import re
from collections.abc import Sequence

import numpy as np

from panelist.arrays import Floats

_DAY_FIRST = re.compile(r"\d\d?\.\d\d?\.|(1[3-9]|[23]\d)[-/]\d\d?[-/]")


def days_of(texts: Sequence[str]) -> Floats:
    """Days since 1970, or NaN for a text that is no date."""
    import pandas as pd

    day_first = any(map(_DAY_FIRST.match, texts))
    moments = pd.to_datetime(texts, format="mixed", dayfirst=day_first, errors="coerce", utc=True)
    return np.array((moments - pd.Timestamp(0, tz="UTC")) / pd.Timedelta(days=1), np.float64)
