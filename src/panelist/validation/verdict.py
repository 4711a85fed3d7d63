"""The choice of pipeline and size, and the chosen model's performance corrected for that choice."""

from dataclasses import dataclass, replace

import numpy as np

from panelist.arrays import Floats, Ints
from panelist.validation import constants
from panelist.validation.intervals import (
    Interval,
    difference_errors,
    difference_interval,
    errors_above_chance,
    interval,
)
from panelist.validation.scores import HeldOut

REPLAYS = 4000


@dataclass(frozen=True, eq=False)
class Verdict:
    chosen: int  # a configuration
    chosen_of_pipeline: Ints  # a configuration for each pipeline, in rising order of label
    performance: Interval  # corrected for the choice
    added: Interval | None  # the gain over the baseline, corrected likewise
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
    (predictions,) holds the scores of a model of the covariates alone.
    """
    configurations = len(held_out.scores)
    if not len(pipeline) == len(size) == configurations:
        raise ValueError("pipeline and size need one entry for each configuration.")
    if baseline is not None:
        held_out = replace(held_out, scores=np.vstack([held_out.scores, baseline]))
    rule = _Rule.of(np.asarray(pipeline), np.asarray(size), favourite, held_out)
    observed, metric = held_out.means, held_out.metric
    chosen = int(rule.winners(observed[None])[0])

    best, average = float(observed[chosen]), float(observed[:configurations].mean())
    replayed = float(np.clip(_replayed(rule, held_out, seed), metric.least, best))
    # A winner is not expected to be worse than the average, so a replay that says so overshoots.
    replayed += constants.OVERSHOOT * max(min(average, best) - replayed, 0)

    def by_trust(doubted: float, claimed: float) -> float:
        errors = errors_above_chance(held_out, chosen, claimed)
        return float(np.interp(errors, constants.TRUST, (doubted, claimed)))

    # Replays undo only the luck that the scores show. Near chance the rest is large, and the
    # average configuration, which nobody picked, is the better guide.
    estimate = by_trust(min(average, replayed), replayed)
    # Doubt about the winner is no evidence against it, so the upper limit is corrected less.
    hopeful = by_trust(replayed, best)
    high = interval(held_out, chosen, hopeful).high
    performance = replace(interval(held_out, chosen, estimate), high=high)

    added = None
    if baseline is not None:
        gain = difference_interval(held_out, chosen, -1)
        low, high = (
            max(gain.low + estimate - best, metric.least - metric.most),
            gain.high + replayed - best,
        )
        added = Interval(gain.estimate + estimate - best, low, high)
    signal = performance.low > metric.chance and (added is None or added.low > 0)
    return Verdict(chosen, rule.finalists(observed[None])[0], performance, added, signal)


@dataclass(frozen=True, eq=False)
class _Rule:
    """The choice, made for many rows of values (rows, configurations) at once."""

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
            constants.RIVAL_MARGIN + difference_errors(held_out),
        )

    def finalists(self, values: Floats) -> Ints:
        """(rows, pipelines) Each pipeline's smallest size that is about as good as its best."""
        finalists = []
        for ladder in self.ladders:
            curve = values[:, ladder]
            good_enough = curve >= curve.max(axis=1, keepdims=True) - constants.SIZE_TOLERANCE
            finalists.append(ladder[good_enough.argmax(axis=1)])
        return np.column_stack(finalists)

    def winners(self, values: Floats) -> Ints:
        finalists = self.finalists(values)
        merit = np.take_along_axis(values, finalists, axis=1)
        if self.favourite is not None:
            lead = merit - merit[:, [self.favourite]]
            eligible = lead > self.margins[finalists[:, [self.favourite]], finalists]
            eligible[:, self.favourite] = True
            merit = np.where(eligible, merit, -np.inf)
        return finalists[np.arange(len(values)), merit.argmax(axis=1)]


def _replayed(rule: _Rule, held_out: HeldOut, seed: int) -> float:
    """How the rule's winner does on average, if it is chosen on one copy and judged on another.

    With noise that has the values' own covariance, values + JITTER × noise and
    values − noise / JITTER have independent errors, like two halves of the samples.
    """
    variances, axes = np.linalg.eigh(held_out.covariance)
    root = axes * np.sqrt(np.maximum(variances, 0)) @ axes.T
    noise = np.random.default_rng(seed).standard_normal((REPLAYS // 2, len(root))) @ root
    # With each draw's negative, a winner that never changes gets no correction at all.
    noise = np.vstack([noise, -noise])
    winners = rule.winners(held_out.means + constants.JITTER * noise)
    luck = noise[np.arange(len(noise)), winners] / constants.JITTER
    return float(np.mean(held_out.means[winners] - luck))
