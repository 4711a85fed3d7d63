"""What more subjects would bring, how many a validation needs, and what a cohort can detect."""

import math
from collections.abc import Sequence

import numpy as np
import scipy
from msgspec import Struct

from panelist.outcomes.base import Metric
from panelist.validation import constants
from panelist.validation.intervals import Interval, Z, errors_above_chance
from panelist.validation.scores import HeldOut

MULTIPLES = (1.5, 2, 3)  # of the cohort; the check on real data reaches no further
# The separation is taken to grow as (1 + h / n) ** −LEARNING. These are h over the cohort's size.
HALF_WAYS = np.geomspace(0.02, 5, 60)
SHAPE_ERROR = 0.5  # of a point beside the last, in typical standard errors of the whole cohort


class CurvePoint(Struct, frozen=True):
    samples: int  # that train the model
    groups: int
    performance: Interval


class ValidationSize(Struct, frozen=True):
    width: float  # of the 95% interval, from limit to limit
    samples: int
    groups: int
    limiting: int  # the groups of the smallest class, or with an event; else as `groups`


class Learning(Struct, frozen=True):
    """With no usable panel there is only `detectable`."""

    curve: list[CurvePoint] = []  # the last point is the verdict
    projection: list[CurvePoint] = []
    validation: list[ValidationSize] = []
    detectable: float | None = None
    failures: dict[str, str] = {}  # the cause, by the subsample's name


def project(
    metric: Metric, points: Sequence[CurvePoint], samples: int, groups: int
) -> list[CurvePoint]:
    """Beyond a cohort of that size. The last of `points` is the study's own verdict.

    Every curve through it has a say, by how well it meets the other points. The estimate takes
    half of their median growth, and the lower limit assumes that nothing more is learnt.
    """
    *earlier, last = points
    now = last.performance
    if not earlier or now.low <= metric.chance:
        return []
    value = min(now.estimate, metric.most - 1e-4)

    def blurs(count: float) -> list[float]:
        ratio = (1 + HALF_WAYS * samples / count) / (1 + HALF_WAYS * samples / last.samples)
        return (ratio**constants.LEARNING).tolist()

    misfit = np.zeros(len(HALF_WAYS))
    for point in earlier:
        expected = np.array([metric.sharpened(value, blur) for blur in blurs(point.samples)])
        seen = max(point.performance.estimate, metric.chance)
        variance = metric.design_effect * metric.typical_variance((seen + value) / 2)
        misfit += (expected - seen) ** 2 / (SHAPE_ERROR**2 * variance)
    # The points share their samples, so together they count as one.
    say = np.exp((misfit.min() - misfit) / (2 * len(earlier)))
    middle, hopeful = np.searchsorted(np.cumsum(say) / say.sum(), [0.5, 0.8])
    projected = []
    for multiple in MULTIPLES:
        blur = blurs(multiple * samples)
        estimate = max(metric.sharpened(value, math.sqrt(blur[middle])), now.estimate)
        high = metric.sharpened(now.high, blur[hopeful])
        sizes = round(multiple * samples), round(multiple * groups)
        projected.append(CurvePoint(*sizes, Interval(estimate, now.low, max(high, estimate))))
    return projected


def validation_size(table: HeldOut, performance: float, width: float) -> ValidationSize:
    """A cohort like the table's, in which a model of that performance gets so wide an interval."""
    if not 0 < width < 1:
        raise ValueError(f"The width of an interval must lie between 0 and 1, not {width}.")
    metric, groups = table.metric, len(np.unique(table.groups))
    # Near perfection the interval is lopsided, and its lower limit sets the width.
    value = max(min(performance, metric.most - width / 2), metric.chance)
    multiple = metric.design_effect * metric.typical_variance(value) * (2 * Z / width) ** 2
    counts = (math.ceil(multiple * each) for each in (len(table.groups), groups, metric.subjects))
    return ValidationSize(width, *counts)


def detectable(table: HeldOut, configuration: int = 0) -> float | None:
    """The least performance that the verdict would trust in full; None if even perfection fails.

    It is that of a panel learnt from this cohort. Markers may do better and yet not be found.
    """
    metric = table.metric

    def excess(value: float) -> float:
        return errors_above_chance(table, configuration, value) - constants.TRUST[1]

    best = metric.most - 1e-6
    return float(scipy.optimize.brentq(excess, metric.chance, best)) if excess(best) > 0 else None
