"""The simulations behind docs/evidence/estimates.md.

Name one of discoveries, thresholds, external, comparisons and detection.
"""

import argparse

import numpy as np
import pandas as pd
from scipy.special import expit, ndtri

from benchmarks.questions.cohorts import (
    KINDS,
    columns,
    dataset,
    final_scores,
    outcome_of,
    studied,
    two_classes,
)
from panelist.kinds.binary.intervals import probability_intervals, threshold_intervals
from panelist.kinds.binary.outcome import Binary
from panelist.study.evaluation.scores import held_out
from panelist.validation.intervals import external_interval
from panelist.validation.measures.parts import Correction, Part
from panelist.validation.measures.shares import Predictions
from panelist.validation.questions.associations.table import associations
from panelist.validation.questions.existing_test import ExistingTest
from panelist.validation.questions.sample_size import detectable, validation_size
from panelist.validation.questions.subgroups import subgroups
from panelist.validation.questions.versus import external_versus, versus
from panelist.validation.resamples import cross_validation
from panelist.validation.scores import HeldOut

DESIGNS = ("independent", "repeated", "pairs", "mixed", "confounded", "skewed", "sites", "series")
STUDY = {"selector": ["stagewise"], "folds": 5, "repeats": 2}


def covers(interval, truth):
    return np.nan if interval is None or truth is None else interval.low <= truth <= interval.high


def discoveries(rng, kind, design):
    """40 of 400 markers matter; a tenth of the cells are gaps; markers differ in their ICC."""
    sizes = {"repeated": rng.integers(1, 7, 40), "pairs": [2] * 30, "mixed": rng.integers(1, 5, 40)}
    sizes |= {"sites": [15, 20, 30, 45], "series": [15] * 10}
    sizes = sizes.get(design, [1] * 80)
    groups = np.repeat(np.arange(len(sizes)), sizes)
    count, latent = len(groups), rng.standard_normal(len(sizes))[groups]
    if design == "mixed":
        latent = 0.8 * latent + 0.6 * rng.standard_normal(count)
    if design == "pairs":
        latent = np.tile([-1, 1], 30) * (0.3 + np.abs(rng.standard_normal(count)))
    if design in ("sites", "series"):
        latent = 0.4 * latent + 0.9 * (
            _drifting(rng, 1)[0] if design == "series" else rng.standard_normal(count)
        )
    outcome = outcome_of(kind, latent, rng)
    if design == "repeated" and kind == "survival":
        outcome = outcome.take(np.searchsorted(groups, groups))
    shared = rng.uniform(0, 0.95, (400, 1))
    values = shared**0.5 * rng.standard_normal((400, len(sizes)))[:, groups]
    own = _drifting(rng, 400) if design == "series" else rng.standard_normal((400, count))
    values += (1 - shared) ** 0.5 * own
    values[:40] += 0.5 * latent
    values = np.exp(values) if design == "skewed" else values
    age = latent + rng.standard_normal(count) if design == "confounded" else None
    values += 0 if age is None else 0.7 * age
    values *= (6 / rng.chisquare(6, (400, 1))) ** 0.5
    values[rng.random(values.shape) < 0.1] = np.nan
    found = associations(dataset(values, outcome, groups, age))
    is_null, is_called = np.array([int(name[1:]) >= 40 for name in found.feature]), found.q <= 0.05
    return {
        "false discovery rate": np.sum(is_called & is_null) / max(is_called.sum(), 1),
        "power": is_called[~is_null].mean(),
        "null p < 0.05": np.mean(found.p[is_null] < 0.05),
        "null AUC covered": np.mean(((found.auc_low <= 0.5) & (found.auc_high >= 0.5))[is_null]),
    }


def _drifting(rng, count):
    """Ten subjects' series of 15 visits, in which each value follows the one before."""
    series = rng.standard_normal((count, 10, 15))
    memory = np.linspace(0.9, 0.3, count)[rng.permutation(count), None]
    for visit in range(1, 15):
        series[..., visit] *= np.sqrt(1 - memory**2)
        series[..., visit] += memory * series[..., visit - 1]
    return series.reshape(count, -1)


def _figures(whose, y, probability, called, luck=0.0, target=None):
    calls = whose.at_a_target if target else whose
    own = threshold_intervals(calls, y, called, None, luck)
    rare = threshold_intervals(calls, y, called, 0.05, luck)
    line = probability_intervals(whose, y, probability)
    return {
        **{name: getattr(own, name) for name in own.__struct_fields__},
        **{"ppv 5%": rare.ppv, "npv 5%": rare.npv},
        **{name: getattr(line, name) for name in line.__struct_fields__},
    }


def _covered(found, truths):
    return {
        name: covers(each, truths[name] and truths[name].estimate) for name, each in found.items()
    }


def thresholds(rng, subjects, shift, repeats, target):
    """A real study, whose final model then meets 5,000 new subjects."""
    data, new = two_classes(rng, subjects, shift, repeats), two_classes(rng, 5000, shift)
    with studied(data, **STUDY | {"folds": 10}, **dict([target] if target else [])) as study:
        plan, _, comparison = study
    chosen = comparison.winner.chosen
    table, own = held_out(plan, [chosen]), chosen.predictions
    luck = table.means[0] - comparison.verdict.performance.estimate
    whose = Predictions.of_study(table.row, data.groups)
    found = _figures(whose, data.y[table.row], own["probability"], own["predicted"], luck, target)
    scores = final_scores(plan, chosen, new)
    later = chosen.final.calibration.predictions(scores)
    truths = _figures(Predictions.of_cohort(new.groups), new.y, *later.values())
    # An existing test with an AUC of 0.75, and a level that holds a quarter of the subjects.
    test = columns(rng.standard_normal(len(data.y)) + 2**0.5 * ndtri(0.75) * data.y)
    level = columns((rng.random(subjects) < 0.25)[data.groups])
    auc = new.target.metric(new.groups).value(scores, new.groups)
    weights, correction = [each.weights for each in plan.resamples], Correction(luck)
    gain = versus(table, test, data.covariates, weights, correction=correction).gain
    part = subgroups(table, level, correction=correction)[-1].performance
    return _covered(found, truths) | {
        "met": truths[target[0]].estimate if target else np.nan,
        "gain": covers(gain, auc - 0.75),
        "level": covers(part, auc),
        "level's bias": part.estimate - auc if part else np.nan,
    }


def external(rng, subjects, shift, repeats):
    """A fixed model that is somewhat too sure of itself."""

    def figures(count, repeats):
        groups = np.repeat(np.arange(count), repeats)
        y = (rng.random(count) < 0.4).astype(np.int64)[groups]
        noise = 0.8 * rng.standard_normal(count)[groups] + 0.6 * rng.standard_normal(len(y))
        probability = expit(1.2 * shift * (noise + shift * (y - 0.5)) - 0.2)
        return _figures(Predictions.of_cohort(groups), y, probability, probability > 0.6)

    if shift not in TRUTHS:
        TRUTHS[shift] = figures(200_000, 1)
    return _covered(figures(subjects, repeats), TRUTHS[shift])


TRUTHS = {}


def comparisons(rng, kind):
    """A fixed model, whose scores each fold shifts, against a reversed test with gaps."""

    def cohort(count):
        latent, own, other = rng.standard_normal((3, count))
        outcome, scores = outcome_of(kind, latent, rng), 0.5 * (latent + own)
        scores = (
            np.column_stack([-scores, -np.abs(scores), scores]) if kind == "classes" else scores
        )
        return (
            scores,
            outcome,
            np.arange(count),
            -(latent + 1.5 * other),
            columns(np.empty((0, count))),
        )

    scores, outcome, groups, test, none = cohort(150)
    test = columns(np.where(rng.random(150) < 0.2, np.nan, test))
    fitted = ExistingTest.fit(test, none, outcome, np.ones(150, np.int64))
    new = cohort(4000)
    truth = external_versus(*new[:3], columns(new[3]), new[4], fitted)
    weights = cross_validation(outcome, groups, 10, 3, 0)
    resample, row = np.nonzero(np.array(weights) == 0)
    shifts = rng.standard_normal(len(weights))[resample] * (kind != "continuous")
    table = HeldOut(outcome, groups, row, resample, (scores[row].T + shifts).T[None])
    level, whole = columns(groups < 30), Part.external(scores[None], outcome, groups)
    part, outside = (subgroups(each, level)[-1].performance for each in (table, whole))
    new = cohort(150)
    later = external_versus(*new[:3], columns(new[3]), new[4], fitted)
    planned = external_interval(
        *cohort(validation_size(table, truth.panel.estimate, 0.1).samples)[:3]
    )
    return {
        "gain": covers(versus(table, test, none, weights).gain, truth.gain.estimate),
        "external gain": covers(later.gain, truth.gain.estimate),
        "level": covers(part, truth.panel.estimate),
        "level's bias": part.estimate - truth.panel.estimate if part else np.nan,
        "external level": covers(outside, truth.panel.estimate),
        "width for 0.1": planned.high - planned.low,
    }


def detection(rng, subjects):
    """How often a study finds a marker that is as good as one of noise said it could detect."""
    with studied(two_classes(rng, subjects, 0), **STUDY) as (plan, _, comparison):
        auc = detectable(held_out(plan, [comparison.winner.chosen]))
    data = two_classes(rng, subjects, 0)
    data.features.values[0] += 2**0.5 * ndtri(auc) * data.y
    with studied(dataset(data.features, Binary(data.y)), **STUDY) as (*_, comparison):
        return {"detectable": auc, "found": comparison.signal}


SCENARIOS = {
    discoveries: [(kind, design) for kind in KINDS for design in DESIGNS],
    thresholds: [
        (60, 0.9, 1, None),
        (80, 0.9, 1, ("specificity", 0.95)),
        (200, 0.6, 1, ("sensitivity", 0.9)),
        (60, 0.8, 3, ("specificity", 0.9)),
    ],
    external: [(40, 1.5, 1), (200, 1.5, 1), (100, 3.0, 1), (40, 1.5, 3)],
    comparisons: [(kind,) for kind in KINDS],
    detection: [(60,), (200,)],
}


def means(simulate, scenario, runs):
    found = [simulate(np.random.default_rng([7, run]), *scenario) for run in range(runs)]
    return pd.DataFrame(found).astype(float).mean()


if __name__ == "__main__":
    by_name = {each.__name__: each for each in SCENARIOS}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="+", choices=by_name)
    parser.add_argument("--runs", type=int, default=100)
    parser.add_argument("--only", default="", help="the scenarios whose names hold this text")
    arguments = parser.parse_args()
    for simulate in map(by_name.get, arguments.parts):
        scenarios = [each for each in SCENARIOS[simulate] if arguments.only in str(each)]
        rows = {str(each): means(simulate, each, arguments.runs) for each in scenarios}
        print(pd.DataFrame(rows).T.round(3).to_string(), flush=True)
