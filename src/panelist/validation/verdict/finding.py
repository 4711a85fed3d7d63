"""What a study has shown: a usable panel, that it has no useful one, or neither."""

import math
from typing import Literal, NamedTuple

from panelist.outcomes.base import Metric
from panelist.validation.intervals import Interval

Finding = Literal["usable", "inconclusive", "none"]
USEFUL_GAIN = 0.05  # over the covariates, in any metric
RESERVE = 1.5  # on the samples that would decide, since the winner's luck widens an interval too


class Conclusion(NamedTuple):
    finding: Finding
    samples_to_decide: int | None = None


def conclude(
    metric: type[Metric],
    signal: bool,
    performance: Interval,
    added: Interval | None,
    samples: int,
    is_ruled_by_few: bool = False,
) -> Conclusion:
    """`added` is the gain over the covariates, if there are any.

    A few extreme outcomes mislead every model, so that its failure rules nothing out.
    """
    if signal:
        return Conclusion("usable")
    if is_ruled_by_few:
        return Conclusion("inconclusive")
    figure = _at_least(performance, metric.chance)
    gain = _at_least(added, 0.0) if added else None
    if figure.high < metric.useful or (gain and gain.high < USEFUL_GAIN):
        return Conclusion("none")
    if added and added.low <= 0:
        return Conclusion("inconclusive", _samples_to_decide(added, 0.0, USEFUL_GAIN, samples))
    needed = _samples_to_decide(performance, metric.chance, metric.useful, samples)
    return Conclusion("inconclusive", needed)


def _at_least(figure: Interval, nothing: float) -> Interval:
    """Doing worse than nothing is a small cohort's bad luck, which rules out no marker."""
    luck = max(nothing - figure.estimate, 0.0)
    return Interval(figure.estimate + luck, figure.low + luck, figure.high + luck)


def _samples_to_decide(figure: Interval, nothing: float, useful: float, samples: int) -> int:
    """So many make the interval too narrow to hold both no benefit and a useful one."""
    gap = max(useful, figure.estimate) - nothing  # a larger benefit shows sooner
    # R² has no least value, and how far it may fall says nothing of what it may reach.
    width = figure.high - max(figure.low, nothing - gap)
    needed = RESERVE * samples * max(width / gap, 1) ** 2
    step = 10 ** max(int(math.log10(needed)) - 1, 1)
    return math.ceil(needed / step) * step
