"""Whether predicted chances mean what they say."""

from collections.abc import Sequence

import numpy as np
from scipy.special import chdtrc

NOTABLE = 0.1  # between a predicted chance and the observed one
SIGNIFICANCE = 0.05


def worst_bin(
    bins: Sequence[tuple[float, float, float]], samples: int
) -> tuple[float, float] | None:
    """The predicted and the observed chance that differ most, if Hosmer and Lemeshow's test fails.

    Each of `bins` has those two and a size; together they hold `samples` with a known outcome.
    """
    if not bins:
        return None
    predicted, observed, sizes = np.transpose(bins)
    counts = samples * sizes / sizes.sum()
    # The second term keeps one event in a bin of next to no risk from deciding.
    variance = predicted * (1 - predicted) / counts + 0.25 / counts**2
    statistic = np.sum((observed - predicted) ** 2 / variance)
    at = np.abs(observed - predicted).argmax()
    if chdtrc(max(len(bins) - 2, 2), statistic) > SIGNIFICANCE:
        return None
    is_notable = abs(observed[at] - predicted[at]) >= NOTABLE
    return (float(predicted[at]), float(observed[at])) if is_notable else None
