"""Checks of the methods' numeric parameters."""

from numbers import Integral, Real
from typing import Any

import numpy as np


def whole_number(name: str, value: Any, least: int = 1) -> int:
    """A parameter's value as the kernels take it, or a ValueError."""
    if (
        isinstance(value, bool)
        or not isinstance(value, Integral)
        or not least <= int(value) < 2**31
    ):
        raise ValueError(f"{name} must be a whole number, at least {least}, not {value!r}.")
    return int(value)


def real_number(name: str, value: Any, highest: float = np.inf) -> float:
    """Likewise, for a number from 0 to `highest`."""
    if isinstance(value, bool) or not isinstance(value, Real) or not 0 <= float(value) <= highest:
        raise ValueError(f"{name} must be a number from 0 to {highest:g}, not {value!r}.")
    return float(value)


def positive_number(name: str, value: Any) -> float:
    if isinstance(value, bool) or not isinstance(value, Real) or not 0 < float(value) < np.inf:
        raise ValueError(f"{name} must be a positive number, not {value!r}.")
    return float(value)
