"""The choice of pipeline and size, and the chosen model's AUC corrected for that choice."""

from dataclasses import dataclass, replace

import numpy as np

from panelist.arrays import Floats, Ints
from panelist.validation.intervals import Interval, auc_interval, gain_interval
from panelist.validation.scores import HeldOut

SIZE_TOLERANCE = 0.005
RIVAL_MARGIN = 0.01
RIVAL_ERRORS = 1.5
NOISE = 1.5
SPLIT = 1.0
DRAWS = 2000


@dataclass(frozen=True, eq=False)
class Decision:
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
) -> Decision:
    """Choose among configurations, each labelled by its `pipeline` and `size`.

    `favourite` is the label of a pipeline that yields only to a clearly better one. `baseline`
    (cells,) holds the scores of a model of the covariates alone.
    """
    if baseline is not None:
        held_out = replace(held_out, scores=np.vstack([held_out.scores, baseline]))
    covariance = held_out.influence @ held_out.influence.T
    rule = _Rule.of(np.asarray(pipeline), np.asarray(size), favourite, covariance)
    observed = held_out.mean_aucs
    chosen = int(rule.winners(observed[None])[0])

    noise = NOISE * _gaussian_noise(covariance, np.random.default_rng(seed))
    winners = rule.winners(observed + SPLIT * noise)
    judged = observed - noise / SPLIT
    estimate = float(np.clip(judged[np.arange(len(winners)), winners].mean(), 0, observed[chosen]))

    auc = auc_interval(held_out, chosen, estimate)
    added = None
    if baseline is not None:
        added = gain_interval(held_out, chosen, -1, estimate - float(observed[-1]))
    signal = auc.low > 0.5 and (added is None or added.low > 0)
    return Decision(chosen, rule.finalists(observed[None])[0], auc, added, signal)


def search_statistic(held_out: HeldOut) -> float:
    """The best held-out AUC of the whole search, to compare with searches on shuffled outcomes."""
    return float(held_out.mean_aucs.max())


@dataclass(frozen=True, eq=False)
class _Rule:
    """The choice, made for many rows of AUCs (rows, configurations) at once."""

    ladders: list[Ints]  # each pipeline's configurations, smallest first
    favourite: int | None  # an index into `ladders`
    margins: Floats  # (configurations, configurations) the lead that counts as clear

    @classmethod
    def of(cls, pipeline: Ints, size: Ints, favourite: int | None, covariance: Floats) -> "_Rule":
        labels = np.unique(pipeline).tolist()
        by_size = np.argsort(size, kind="stable")
        variance = np.diag(covariance)
        paired_error = np.sqrt(np.maximum(variance[:, None] + variance - 2 * covariance, 0))
        return cls(
            [by_size[pipeline[by_size] == label] for label in labels],
            None if favourite is None else labels.index(favourite),
            RIVAL_MARGIN + RIVAL_ERRORS * paired_error,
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
            bar = (
                merit[:, [self.favourite]] + self.margins[finalists[:, [self.favourite]], finalists]
            )
            eligible = merit > bar
            eligible[:, self.favourite] = True
            merit = np.where(eligible, merit, -np.inf)
        return finalists[np.arange(len(aucs)), merit.argmax(axis=1)]


def _gaussian_noise(covariance: Floats, rng: np.random.Generator) -> Floats:
    """(DRAWS, configurations) Each draw comes with its negative, so the mean is exactly zero."""
    variances, axes = np.linalg.eigh(covariance)
    root = axes * np.sqrt(np.maximum(variances, 0)) @ axes.T
    half = rng.standard_normal((DRAWS // 2, len(root))) @ root
    return np.vstack([half, -half])
