"""Cheap searches on any kind of outcome, and their verdicts against the truth."""

import zlib
from dataclasses import dataclass
from functools import cache

import numpy as np
from scipy.special import softmax

from benchmarks.questions.cohorts import dataset, final_scores, studied
from benchmarks.verdict.scoring import ruled_out
from panelist.study.evaluation.scores import held_out
from panelist.validation.scores import HeldOut
from panelist.validation.verdict.choice import decide

SIZES = np.array([1, 2, 3, 5, 8, 12])
# A transform of the features and a ridge penalty. The first is the favourite.
RECIPES = [(np.asarray, 0.4), (np.asarray, 0.02), (np.sign, 0.2), (np.abs, 0.2)]
POPULATION = 20_000


@dataclass(frozen=True)
class Run:
    held_out: HeldOut
    baseline: np.ndarray | None
    models: list  # fitted to all samples: one for each configuration, and then the baseline
    mean: float  # of the first response, which for a continuous outcome is the value


def simulate(scenario, index):
    """Ridge regressions of the outcome's response on the features that correlate most with it."""
    rng = np.random.default_rng([zlib.crc32(scenario.name.encode()), index])
    cohort = scenario.draw(rng)
    outcome, forced = cohort.outcome, len(cohort.covariates)
    weights = np.array(scenario.resamples(outcome, cohort.groups, seed=int(rng.integers(2**31))))
    resample, row = np.nonzero(weights == 0)
    weights = np.vstack([weights, np.ones(len(outcome), np.int64)])
    shares = (weights / weights.sum(axis=1, keepdims=True)).astype(np.float32)
    responses = np.array([outcome.response(each) for each in weights], np.float32)
    if outcome.kind == "classes":
        responses *= len(outcome.classes)  # to about the scale of log probabilities
    means = responses @ shares[:, :, None]
    contrasts = (responses - means) * shares[:, None]
    covariates = np.broadcast_to(cohort.covariates, (len(weights), *cohort.covariates.shape))
    scores, models = [], []

    def add(transform, panels, ridge, sizes):
        terms = np.concatenate([covariates, transform(cohort.columns)[panels]], axis=1)
        centres = terms @ shares[:, :, None]
        slopes = _nested_fits(terms - centres, shares, contrasts, ridge)[:, :, forced + sizes - 1]
        intercepts = means[:, None].swapaxes(1, 2) - slopes @ centres[:, None]
        scores.extend(
            (slopes @ terms[:, None] + intercepts)[resample, :, :, row].transpose(2, 0, 1)
        )
        for at in range(len(sizes)):
            models.append((transform, panels[-1], slopes[-1, :, at], intercepts[-1, :, at]))

    for transform, ridge in RECIPES:
        add(transform, _strongest(transform(cohort.columns), shares, contrasts), ridge, SIZES)
    if forced:
        add(np.asarray, np.empty((len(weights), 0), np.int64), 0.02, np.array([0]))
    table = np.array(scores, np.float64)
    table = table if outcome.kind == "classes" else table[:, :, 0]
    scored = HeldOut(outcome, cohort.groups, row, resample, table[: len(table) - forced])
    return Run(scored, table[-1] if forced else None, models, float(means[-1, 0, 0]))


def _strongest(columns, shares, contrasts):
    variance = np.abs(shares @ (columns**2).T - (shares @ columns.T) ** 2) + 1e-4
    merit = np.sum((contrasts @ columns.T) ** 2, axis=1) / variance
    return np.argsort(-merit, axis=1)[:, : SIZES[-1]]


def _nested_fits(centred, shares, contrasts, ridge):
    """(resamples, responses, sizes, terms) The slopes on the first 1, 2, ... terms."""
    covariance = centred * shares[:, None] @ centred.transpose(0, 2, 1)
    covariance += np.eye(centred.shape[1], dtype=np.float32) * (ridge * covariance + 1e-4)
    whiten = np.linalg.inv(np.linalg.cholesky(covariance))
    along = contrasts @ (whiten @ centred).transpose(0, 2, 1)
    return np.cumsum(whiten[:, None] * along[..., None], axis=2)


@cache
def _population(scenario):
    subjects = POPULATION // scenario.samples
    return scenario.draw(np.random.default_rng(zlib.crc32(scenario.name.encode())), subjects)


def true_performance(scenario, run, configuration):
    new, (transform, panel, slopes, intercepts) = _population(scenario), run.models[configuration]
    scores = slopes @ np.vstack([new.covariates, transform(new.columns[panel])]) + intercepts
    return performance_of(scenario, scores, run.mean)


def performance_of(scenario, scores, training_mean):
    """Of scores (responses, population). Counted here, not by the code that is on trial."""
    outcome = _population(scenario).outcome
    if outcome.kind == "continuous":
        errors = (outcome.values - scores[0]) ** 2
        return 1 - errors.mean() / np.mean((outcome.values - training_mean) ** 2)
    if outcome.kind == "survival":
        first, second = _comparable_pairs(scenario)
        return (np.sign(scores[0, first] - scores[0, second]).mean() + 1) / 2
    shares_below = []
    for code, each in enumerate(softmax(scores.astype(np.float64), axis=0)):
        own, rest = np.sort(each[outcome.y == code]), np.sort(each[outcome.y != code])
        shares_below += [
            np.searchsorted(rest, own, s).mean() / len(rest) for s in ("left", "right")
        ]
    return np.mean(shares_below)


@cache
def _comparable_pairs(scenario):
    outcome = _population(scenario).outcome
    first, second = np.random.default_rng(0).integers(len(outcome), size=(2, 300_000))
    gap = outcome.time[second] - outcome.time[first]
    kept = (outcome.event[first] == 1) & ((gap > 0) | ((gap == 0) & (outcome.event[second] == 0)))
    return first[kept], second[kept]


def judge_default_study(scenario, index):
    """A record of the default study's own verdict: its pipelines, 5 × 10 folds and the race."""
    rng = np.random.default_rng([zlib.crc32(scenario.name.encode()), index])
    cohort, new = scenario.draw(rng), _population(scenario)
    data = dataset(cohort.columns, cohort.outcome, cohort.groups)
    answer = {"outcome_scale": "plain"} if getattr(scenario.outcome, "skew", 0) else {}
    with studied(data, calibrated=False, seed=index, **answer) as (plan, _, comparison):
        chosen, verdict = comparison.winner.chosen, comparison.verdict
    scores = final_scores(plan, chosen, dataset(new.columns, new.outcome))
    mean = cohort.outcome.response(plan.whole.weights)[0].mean()
    truth, table = performance_of(scenario, np.atleast_2d(scores.T), mean), held_out(plan, [chosen])
    return {"favourite": True} | _record(table, verdict, table.means[0], truth)


def _record(table, verdict, uncorrected, truth):
    found = verdict.performance
    return {
        "truth": truth,
        "uncorrected": uncorrected,
        "estimate": found.estimate,
        "covered": found.low <= truth <= found.high,
        "too_high": truth < found.low,
        "width": found.high - found.low,
        "signal": verdict.signal,
        **ruled_out(table, verdict, truth),
    }


def judge(scenario, run, seed):
    """A record of the verdict against the truth without the favourite, and one with it."""
    pipeline, size = np.repeat(np.arange(len(RECIPES)), len(SIZES)), np.tile(SIZES, len(RECIPES))
    truth_of = cache(lambda configuration: true_performance(scenario, run, configuration))
    records = []
    for favourite in (None, 0):
        verdict = decide(
            run.held_out, pipeline, size, favourite=favourite, baseline=run.baseline, seed=seed
        )
        truth, own = truth_of(verdict.chosen), run.held_out.means[verdict.chosen]
        record = {"favourite": favourite is not None} | _record(run.held_out, verdict, own, truth)
        if (added := verdict.added) is not None:
            gain = truth - truth_of(-1)
            record |= {"true_gain": gain, "gain": added.estimate}
            record["gain_covered"] = added.low <= gain <= added.high
        records.append(record)
    return records
