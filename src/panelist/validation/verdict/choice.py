"""The choice of pipeline and size, and the chosen model's performance corrected for that choice."""

from collections.abc import Callable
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
# From rows of values (rows, configurations) to a configuration for each.
Pick = Callable[[Floats], Ints]


@dataclass(frozen=True, eq=False)
class Verdict:
    chosen: int  # a configuration
    chosen_of_pipeline: Ints  # a configuration for each pipeline, in rising order of label
    performance: Interval  # corrected for the choice
    added: Interval | None  # the gain over the baseline, corrected likewise
    signal: bool
    compact: int  # the winner's smallest configuration that is nearly as good
    compact_performance: Interval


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
        held_out = replace(held_out, scores=np.concatenate([held_out.scores, baseline[None]]))
    rule = _Rule.of(np.asarray(pipeline), np.asarray(size), favourite, held_out)
    observed, metric = held_out.means, held_out.metric
    chosen, compact = (int(pick(observed[None])[0]) for pick in (rule.winners, rule.compact))
    tried, best = observed[:configurations], float(observed[chosen])
    performance, replayed = _corrected(held_out, rule.winners, tried, seed)
    estimate, of_compact = performance.estimate, performance
    if compact != chosen:
        of_compact = _corrected(held_out, rule.compact, tried, seed)[0]

    added = None
    if baseline is not None:
        gain = difference_interval(held_out, chosen, -1)
        low, high = (
            max(gain.low + estimate - best, metric.least - metric.most),
            gain.high + replayed - best,
        )
        added = Interval(gain.estimate + estimate - best, low, high)
    signal = performance.low > metric.chance and (added is None or added.low > 0)
    finalists = rule.finalists(observed[None])[0]
    return Verdict(chosen, finalists, performance, added, signal, compact, of_compact)


def _corrected(held_out: HeldOut, pick: Pick, tried: Floats, seed: int) -> tuple[Interval, float]:
    """The performance of what `pick` takes from the values `tried`, and what replays make of it."""
    chosen, metric = int(pick(held_out.means[None])[0]), held_out.metric
    own, average = float(tried[chosen]), float(tried.mean())
    if len(tried) == 1:
        return interval(held_out, chosen, own), own
    replayed = float(np.clip(_replayed(pick, held_out, seed), metric.least, own))
    # A winner is not expected to be worse than the average, so a replay that says so overshoots.
    replayed += constants.OVERSHOOT * max(min(average, own) - replayed, 0)
    errors = errors_above_chance(held_out, chosen, replayed)

    def by_trust(doubted: float, trusted: float) -> float:
        return float(np.interp(errors, constants.TRUST, (doubted, trusted)))

    # Replays undo only the luck that the scores show. Near chance the rest is large, and the
    # average configuration, which nobody picked, is the better guide.
    estimate = by_trust(min(average, replayed), replayed)
    # A useless ranking is at chance, not far below it. A metric with no least value has no floor.
    floor = min(estimate, metric.chance) - constants.BELOW_CHANCE * (metric.chance - metric.least)
    low = max(interval(held_out, chosen, estimate).low, floor)
    # Doubt about a winner is no evidence against it, but a clear one seldom beats its own figure.
    hopeful = by_trust((own + float(tried.max())) / 2, own)
    high = interval(held_out, chosen, hopeful, by_trust(1, constants.UPWARD_REACH)).high
    return Interval(estimate, low, high), replayed


@dataclass(frozen=True, eq=False)
class _Rule:
    """The choice, made for many rows of values (rows, configurations) at once."""

    ladders: list[Ints]  # each pipeline's configurations, smallest first
    size: Ints  # (configurations,)
    favourite: int | None  # an index into `ladders`
    margins: Floats  # (configurations, configurations) the lead that counts as clear

    @classmethod
    def of(cls, pipeline: Ints, size: Ints, favourite: int | None, held_out: HeldOut) -> "_Rule":
        labels = np.unique(pipeline).tolist()
        by_size = np.argsort(size, kind="stable")
        return cls(
            [by_size[pipeline[by_size] == label] for label in labels],
            size,
            None if favourite is None else labels.index(favourite),
            constants.RIVAL_MARGIN + difference_errors(held_out),
        )

    def finalists(self, values: Floats) -> Ints:
        """(rows, pipelines) Each pipeline's size.

        The peak of a flat curve jumps with the seed. So all sizes have a say, by how well they do
        for their price; but none is larger than the first that is as good as the best.
        """
        finalists = []
        for ladder in self.ladders:
            curve, size = values[:, ladder], self.size[ladder]
            good_enough = curve >= curve.max(axis=1, keepdims=True) - constants.SIZE_TOLERANCE
            merit = (curve - constants.SIZE_PRICE * size) / constants.SIZE_SOFTNESS
            say, log_size = np.exp(merit - merit.max(axis=1, keepdims=True)), np.log(size.clip(1))
            middle = np.abs((say @ log_size / say.sum(axis=1))[:, None] - log_size).argmin(axis=1)
            finalists.append(ladder[np.minimum(middle, good_enough.argmax(axis=1))])
        return np.column_stack(finalists)

    def compact(self, values: Floats) -> Ints:
        winners = self.winners(values)
        bar = values[np.arange(len(values)), winners] - constants.COMPACT_TOLERANCE
        for ladder in self.ladders:
            won = np.isin(winners, ladder)
            winners[won] = ladder[(values[won][:, ladder] >= bar[won, None]).argmax(axis=1)]
        return winners

    def winners(self, values: Floats) -> Ints:
        finalists = self.finalists(values)
        merit = np.take_along_axis(values, finalists, axis=1)
        if self.favourite is not None:
            lead = merit - merit[:, [self.favourite]]
            eligible = lead > self.margins[finalists[:, [self.favourite]], finalists]
            eligible[:, self.favourite] = True
            merit = np.where(eligible, merit, -np.inf)
        return finalists[np.arange(len(values)), merit.argmax(axis=1)]


def _replayed(pick: Pick, held_out: HeldOut, seed: int) -> float:
    """How the rule's winner does on average, if it is chosen on one copy and judged on another.

    With noise that has the values' own covariance, values + JITTER × noise and
    values − noise / JITTER have independent errors, like two halves of the samples.
    """
    variances, axes = np.linalg.eigh(held_out.covariance)
    root = axes * np.sqrt(np.maximum(variances, 0)) @ axes.T
    noise = np.random.default_rng(seed).standard_normal((REPLAYS // 2, len(root))) @ root
    # With each draw's negative, a winner that never changes gets no correction at all.
    noise = np.vstack([noise, -noise])
    winners = pick(held_out.means + constants.JITTER * noise)
    luck = noise[np.arange(len(noise)), winners] / constants.JITTER
    return float(np.mean(held_out.means[winners] - luck))
