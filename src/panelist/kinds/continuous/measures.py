"""How close predicted values come to a continuous outcome."""

import numpy as np
from msgspec import Struct

from panelist.arrays import Array, Floats, Ints
from panelist.kinds.continuous.outcome import Continuous
from panelist.outcomes.ranks import midranks
from panelist.validation.intervals import Interval
from panelist.validation.measures.shares import Predictions
from panelist.validation.scores import shares_of_samples


class PredictedValues(Struct, frozen=True):
    """An entry for each sample that has a prediction; several of them are averaged."""

    row: list[int]
    observed: list[float]
    predicted: list[float]
    low: list[float]
    high: list[float]


class ContinuousMeasures(Struct, frozen=True):
    rmse: float
    mae: float
    spearman: float | None  # None if either side is constant
    slope: float | None  # of observed on predicted; 1 is ideal
    bias: float  # predicted less observed
    coverage: float  # of the 95% intervals
    width: float  # their mean
    points: PredictedValues


def continuous_measures(
    outcome: Continuous, row: Ints, predicted: Floats, low: Floats, high: Floats
) -> ContinuousMeasures:
    """Every array has an entry for each prediction. An external cohort has one for each row."""
    observed, share = outcome.values[row], shares_of_samples(row)
    samples = np.unique(row)

    def mean(values: Array) -> float:
        return float(np.average(values, weights=share))

    def by_sample(values: Floats) -> list[float]:
        return [float(each) for each in np.bincount(row, share * values)[samples]]

    spearman = slope = None
    if np.ptp(predicted) and np.ptp(observed):
        ranks = np.cov(midranks(predicted, share), midranks(observed, share), aweights=share)
        spearman = float(ranks[0, 1] / np.sqrt(ranks[0, 0] * ranks[1, 1]))
        moments = np.cov(predicted, observed, aweights=share)
        slope = float(moments[0, 1] / moments[0, 0])
    return ContinuousMeasures(
        rmse=mean((predicted - observed) ** 2) ** 0.5,
        mae=mean(np.abs(predicted - observed)),
        spearman=spearman,
        slope=slope,
        bias=mean(predicted - observed),
        coverage=mean(1.0 * ((low <= observed) & (observed <= high))),
        width=mean(high - low),
        points=PredictedValues(
            samples.tolist(),
            outcome.values[samples].tolist(),
            *map(by_sample, (predicted, low, high)),
        ),
    )


class ValueIntervals(Struct, frozen=True):
    rmse: Interval
    bias: Interval
    slope: Interval | None


def value_intervals(whose: Predictions, observed: Floats, predicted: Floats) -> ValueIntervals:
    errors = predicted - observed
    count, square = len(errors), float(np.mean(errors**2))
    # On the log scale; normal errors would give it the least variance that is believed.
    influence = (errors**2 / (square or 1.0) - 1) / (2 * count)
    log = whose.around(0.0, influence, 0.5 / len(np.unique(whose.row)))
    rmse = Interval(*(float(square**0.5 * np.exp(each)) for each in (0, log.low, log.high)))
    slope = None
    if np.ptp(predicted):
        x, centred = predicted - predicted.mean(), observed - observed.mean()
        estimate = x @ centred / (x @ x)
        slope = whose.around(estimate, x * (centred - estimate * x) / (x @ x))
    return ValueIntervals(
        rmse, whose.around(errors.mean(), (errors - errors.mean()) / count), slope
    )
