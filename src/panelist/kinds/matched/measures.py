"""What a score does within matched sets, beside its concordance."""

import numpy as np
from msgspec import Struct

from panelist.arrays import Floats, Ints
from panelist.kinds.matched.conditional import Conditional
from panelist.validation.intervals import Z

BINS = 10  # on each side of 0


class Leads(Struct, kw_only=True):
    """A histogram of each case's score less that of each of its controls."""

    edges: list[float]
    shares: list[float]

    @classmethod
    def of(cls, leads: Floats) -> "Leads":
        """Half of the ties lie on either side of 0, so the share above it is the concordance."""
        reach = np.quantile(np.abs(leads), 0.99) or np.abs(leads).max() or 1.0
        steps = (BINS * leads / reach).clip(0.5 - BINS, BINS - 0.5)
        places = np.concatenate([np.floor(steps), np.ceil(steps) - 1]).astype(np.int64) + BINS
        shares = np.bincount(places, minlength=2 * BINS) / len(places)
        return cls(edges=np.linspace(-reach, reach, 2 * BINS + 1).tolist(), shares=shares.tolist())


def come_first(leads: Floats, case: Ints) -> Floats:
    """Each case's chance to lie above all its controls, if lots decide a tie."""
    return (np.bincount(case, leads < 0) == 0) / (1 + np.bincount(case, leads == 0))


def slope_of(model: Conditional, scores: Floats) -> Floats:
    """The log odds ratio of a rise of 1 and its limits; empty where it is not finite."""
    if not np.ptp(scores):
        return np.empty(0)
    fit = model.fit((scores - scores.mean())[None, None] / scores.std())
    logs = fit.coefficients.item() + Z * np.sqrt(abs(fit.covariance.item())) * np.array([0, -1, 1])
    is_usable = fit.is_finite.item() and np.abs(logs).max() < 100
    return logs / scores.std() if is_usable else np.empty(0)
