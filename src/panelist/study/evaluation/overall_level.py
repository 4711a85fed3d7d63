"""How well the samples' overall level alone predicts, where values were not normalised."""

import numpy as np

from panelist.data.meaning.detectors.assays import PLAIN
from panelist.data.reading.cells.raw import chunks
from panelist.study.evaluation.scores import held_out_rows
from panelist.study.plan import Plan
from panelist.validation.intervals import Interval, intervals
from panelist.validation.scores import HeldOut

FEWEST_FEATURES = 10


def overall_level(plan: Plan) -> Interval | None:
    """The held-out performance of the mean z-score of all plain numbers, if it beats chance.

    Means, SDs and the score's slope come from each resample's training rows.
    """
    dataset, outcome = plan.dataset, plan.dataset.target
    plain = [each.columns for each in dataset.assays if each.holds == PLAIN]
    if sum(map(len, plain)) < FEWEST_FEATURES:
        return None
    columns, count = np.concatenate(plain), plan.repeat_ends[0]
    weights = np.array([each.weights for each in plan.resamples[:count]], np.float64)
    level, terms = np.zeros((2, *weights.shape))
    for part in chunks(len(columns), len(outcome)):
        values = dataset.features.values[columns[part]]
        known = np.isfinite(values).astype(np.float64)
        values = np.where(known > 0, values, 0)
        number = np.maximum(weights @ known.T, 1)
        mean = weights @ values.T / number
        variance = weights @ (values**2).T / number - mean**2
        varies = variance > 1e-12 * mean**2
        factor = varies / np.sqrt(np.where(varies, variance, 1))
        level += factor @ values - (factor * mean) @ known
        terms += varies @ known
    level /= np.maximum(terms, 1)
    scores = []
    for own, training in zip(level, weights, strict=True):
        response = outcome.response(training)
        covariance = np.cov([own, *response], aweights=training)[0]
        centred = own - np.average(own, weights=training)
        fitted = np.outer(centred[training == 0], covariance[1:] / (covariance[0] or 1))
        blank = outcome.blank_scores(training, len(fitted))
        scores.append((blank.reshape(len(fitted), -1) + fitted).reshape(blank.shape))
    resample, row = held_out_rows(plan, count)
    table = HeldOut(outcome, dataset.groups, row, resample, np.concatenate(scores)[None])
    (found,) = intervals(table)
    return found if found.low > table.metric.chance else None
