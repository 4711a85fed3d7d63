"""Runs of a scenario with their true AUCs, and how the verdict fares on them."""

import zlib
from dataclasses import dataclass

import numpy as np
import pandas as pd

from panelist.kinds.binary.outcome import Binary
from panelist.validation.intervals import difference_interval
from panelist.validation.scores import HeldOut
from panelist.validation.verdict.choice import decide
from panelist.validation.verdict.finding import conclude


@dataclass(frozen=True)
class Run:
    held_out: HeldOut
    pipeline: np.ndarray
    size: np.ndarray
    favourite: int
    baseline: np.ndarray | None
    truth: np.ndarray  # each configuration's true AUC, then the baseline's if there is one


def simulate(scenario, index):
    rng = np.random.default_rng([zlib.crc32(scenario.name.encode()), index])
    cohort, population = scenario.source(rng)
    weights = np.array(
        scenario.resamples(Binary(cohort.y), cohort.groups, seed=int(rng.integers(2**31)))
    )
    search = scenario.search(cohort, weights, rng)
    truth = np.full(len(search.size), 0.5)
    if population is not None:
        truth = _true_aucs(search.score(population), population.y)
    return Run(
        search.held_out, search.pipeline, search.size, search.favourite, search.baseline, truth
    )


def _true_aucs(scores, y):
    """Counted here, not by the code that is on trial."""
    negatives, positives = np.sort(scores[:, y == 0]), np.sort(scores[:, y == 1])
    below = [
        np.searchsorted(negative, positive, side).mean()
        for negative, positive in zip(negatives, positives, strict=True)
        for side in ("left", "right")
    ]
    return np.reshape(below, (-1, 2)).mean(axis=1) / negatives.shape[1]


def judge(run, seed):
    """A record of the verdict against the truth without the favourite, and one with it."""
    shared = {"difference_covered": np.nan}
    if len(run.size) > 1:
        a, b = np.random.default_rng(seed).choice(len(run.size), 2, replace=False)
        difference = difference_interval(run.held_out, a, b)
        shared["difference_covered"] = _covers(difference, run.truth[a] - run.truth[b])
    return [shared | _record(run, favourite, seed) for favourite in (None, run.favourite)]


def _record(run, favourite, seed):
    decision = decide(
        run.held_out, run.pipeline, run.size, favourite=favourite, baseline=run.baseline, seed=seed
    )
    truth, observed = run.truth[decision.chosen], run.held_out.means
    same_pipeline = np.flatnonzero(run.pipeline == run.pipeline[decision.chosen])
    record = {
        "favourite": favourite is not None,
        "truth": truth,
        "uncorrected": observed[decision.chosen],
        "estimate": decision.performance.estimate,
        "covered": _covers(decision.performance, truth),
        "width": decision.performance.high - decision.performance.low,
        "signal": decision.signal,
        **ruled_out(run.held_out, decision, truth),
        "rival_won": run.pipeline[decision.chosen] != run.favourite,
        "size": run.size[decision.chosen],
        "compact_size": run.size[decision.compact],
        "compact_truth": run.truth[decision.compact],
        "compact_estimate": decision.compact_performance.estimate,
        "compact_covered": _covers(decision.compact_performance, run.truth[decision.compact]),
        "size_loss": run.truth[same_pipeline[observed[same_pipeline].argmax()]] - truth,
    }
    if decision.added is not None:
        gain = truth - run.truth[-1]
        record |= {"true_gain": gain, "gain": decision.added.estimate}
        record["gain_covered"] = _covers(decision.added, gain)
    return record


def ruled_out(held_out, decision, truth):
    """Whether the finding is "none"; and the same, only where the model is clearly useful."""
    metric, figures = type(held_out.metric), (decision.performance, decision.added)
    is_none = conclude(metric, decision.signal, *figures, len(held_out.groups)).finding == "none"
    is_useful = truth >= metric.useful + 0.05 and decision.added is None
    return {"none": is_none, "none_if_useful": float(is_none) if is_useful else np.nan}


def _covers(interval, truth):
    return float(interval.low <= truth <= interval.high)


def summarise(records):
    """Means of a scenario's records, in a row without the favourite and a row with it."""
    rules = pd.DataFrame(records).groupby("favourite")
    summary = rules.mean()
    summary["runs"] = rules.size()
    summary["estimate_error"] = rules["estimate"].sem()
    summary["ideal_width"] = [
        _narrowest_window(runs["truth"] - runs["estimate"]) for _, runs in rules
    ]
    summary["width_ratio"] = summary["width"] / summary["ideal_width"]
    return summary


def _narrowest_window(errors):
    """The least fixed width that covers 95%, with hindsight and at any offset from the estimate."""
    errors = np.sort(errors)
    inside = int(np.ceil(0.95 * len(errors)))
    return np.min(errors[inside - 1 :] - errors[: len(errors) - inside + 1])
