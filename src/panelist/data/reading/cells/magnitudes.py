"""Numbers too large or too small to compute with, which only an error or a code can be."""

import numpy as np

from panelist.arrays import Floats
from panelist.data.wording import quoted
from panelist.errors import InputError

# A feature is squared, and the variance of R² takes an outcome to the fourth power.
LARGEST_FEATURE, LARGEST_OUTCOME = 1e120, 1e50


def require_computable(names: list[str], values: Floats, samples: list[str], most: float) -> None:
    """No value of `values` (columns, samples) exceeds `most`, and no column is all below 1 / it."""
    sizes = np.fmax(np.fmax.reduce(values, axis=1), -np.fmin.reduce(values, axis=1))
    for at in np.flatnonzero((sizes > most) | ((sizes > 0) & (sizes < 1 / most))):
        own = np.where(np.isfinite(values[at]), np.abs(values[at]), 0)
        if (size := own.max()) > most or 0 < size < 1 / most:
            raise InputError(
                f"{quoted(names[at])} is too {'large' if size > most else 'small'} to compute "
                f"with: its most extreme value is {values[at, own.argmax()]:.3g}, in the sample "
                f"{quoted(samples[own.argmax()])}. Correct that, or give the column in other "
                "units or as logarithms."
            )
