"""The choice of pipeline and size, and the chosen model's AUC corrected for that choice."""

from dataclasses import dataclass, replace

import numpy as np

from panelist.arrays import Floats, Ints
from panelist.validation.intervals import (
    Interval,
    auc_interval,
    difference_errors,
    difference_interval,
    errors_above_chance,
)
from panelist.validation.scores import HeldOut

# The constants come from benchmarks/verdict.py; docs/verdict.md explains them.
SIZE_TOLERANCE = 0.005  # the AUC that a smaller panel may give up
RIVAL_MARGIN = 0.01  # a rival must lead the favourite by this and one standard error
JITTER = 0.5  # in standard errors, on the AUCs from which a replay chooses
REPLAYS = 4000
OVERSHOOT = 0.5  # the share that is given back of what a replay falls below the average
TRUST = (2.25, 3.25)  # standard errors above chance at which trust in a winner starts, and is full


@dataclass(frozen=True, eq=False)
class Verdict:
    chosen: int  # a configuration
    chosen_of_pipeline: Ints  # a configuration for each pipeline, in rising order of label
    auc: Interval  # corrected for the choice
    added_auc: Interval | None  # the gain over the baseline, corrected likewise
    signal: bool


def decide(
    held_out: HeldOut,
    pipeline: Ints,
    size: Ints,
    *,
    favourite: int | None = None,
    baseline: Floats | None = None,
    seed: int,
) -> Verdict:
    """Choose among configurations, each labelled by its `pipeline` and `size`.

    `favourite` is the label of a pipeline that yields only to a clearly better one. `baseline`
    (cells,) holds the scores of a model of the covariates alone.
    """
    configurations = len(held_out.scores)
    if not len(pipeline) == len(size) == configurations:
        raise ValueError("pipeline and size need one entry for each configuration.")
    if baseline is not None:
        held_out = replace(held_out, scores=np.vstack([held_out.scores, baseline]))
    rule = _Rule.of(np.asarray(pipeline), np.asarray(size), favourite, held_out)
    observed = held_out.mean_aucs
    chosen = int(rule.winners(observed[None])[0])

    best, average = float(observed[chosen]), float(observed[:configurations].mean())
    replayed = float(np.clip(_replayed_auc(rule, held_out, seed), 0, best))
    # A winner is not expected to be worse than the average, so a replay that says so overshoots.
    replayed += OVERSHOOT * max(min(average, best) - replayed, 0)

    def by_trust(doubted: float, claimed: float) -> float:
        errors = errors_above_chance(held_out, chosen, claimed)
        return float(np.interp(errors, TRUST, (doubted, claimed)))

    # Replays undo only the luck that the scores show. Near chance the rest is large, and the
    # average configuration, which nobody picked, is the better guide.
    estimate = by_trust(min(average, replayed), replayed)
    # Doubt about the winner is no evidence against it, so the upper limit is corrected less.
    hopeful = by_trust(replayed, best)
    high = auc_interval(held_out, chosen, hopeful).high
    auc = replace(auc_interval(held_out, chosen, estimate), high=high)

    added = None
    if baseline is not None:
        gain = difference_interval(held_out, chosen, -1)
        low, high = max(gain.low + estimate - best, -1.0), gain.high + replayed - best
        added = Interval(gain.estimate + estimate - best, low, high)
    signal = auc.low > 0.5 and (added is None or added.low > 0)
    return Verdict(chosen, rule.finalists(observed[None])[0], auc, added, signal)


@dataclass(frozen=True, eq=False)
class _Rule:
    """The choice, made for many rows of AUCs (rows, configurations) at once."""

    ladders: list[Ints]  # each pipeline's configurations, smallest first
    favourite: int | None  # an index into `ladders`
    margins: Floats  # (configurations, configurations) the lead that counts as clear

    @classmethod
    def of(cls, pipeline: Ints, size: Ints, favourite: int | None, held_out: HeldOut) -> "_Rule":
        labels = np.unique(pipeline).tolist()
        by_size = np.argsort(size, kind="stable")
        return cls(
            [by_size[pipeline[by_size] == label] for label in labels],
            None if favourite is None else labels.index(favourite),
            RIVAL_MARGIN + difference_errors(held_out),
        )

    def finalists(self, aucs: Floats) -> Ints:
        """(rows, pipelines) Each pipeline's smallest size that is about as good as its best."""
        finalists = []
        for ladder in self.ladders:
            curve = aucs[:, ladder]
            good_enough = curve >= curve.max(axis=1, keepdims=True) - SIZE_TOLERANCE
            finalists.append(ladder[good_enough.argmax(axis=1)])
        return np.column_stack(finalists)

    def winners(self, aucs: Floats) -> Ints:
        finalists = self.finalists(aucs)
        merit = np.take_along_axis(aucs, finalists, axis=1)
        if self.favourite is not None:
            lead = merit - merit[:, [self.favourite]]
            eligible = lead > self.margins[finalists[:, [self.favourite]], finalists]
            eligible[:, self.favourite] = True
            merit = np.where(eligible, merit, -np.inf)
        return finalists[np.arange(len(aucs)), merit.argmax(axis=1)]


def _replayed_auc(rule: _Rule, held_out: HeldOut, seed: int) -> float:
    """The mean AUC of the rule's winner when it is chosen on one copy and judged on another.

    With noise that has the AUCs' own covariance, AUCs + JITTER × noise and AUCs − noise / JITTER
    have independent errors, like two halves of the samples.
    """
    variances, axes = np.linalg.eigh(held_out.covariance)
    root = axes * np.sqrt(np.maximum(variances, 0)) @ axes.T
    noise = np.random.default_rng(seed).standard_normal((REPLAYS // 2, len(root))) @ root
    # With each draw's negative, a winner that never changes gets no correction at all.
    noise = np.vstack([noise, -noise])
    winners = rule.winners(held_out.mean_aucs + JITTER * noise)
    luck = noise[np.arange(len(noise)), winners] / JITTER
    return float(np.mean(held_out.mean_aucs[winners] - luck))
