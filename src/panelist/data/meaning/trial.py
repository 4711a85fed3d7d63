"""Quick statistics, by which detectors look at a table and a guess is tried."""

from dataclasses import dataclass

import numpy as np

from panelist.arrays import Array, Floats, Ints
from panelist.data.preparation.splits import assign_folds
from panelist.data.reading.cells.raw import chunks

PANEL = 10


def normal_scores(values: Floats) -> Floats:
    """Centred normal scores (columns, samples) of mid-ranks, with 0 for a gap.

    They are not rescaled, so a column that is nearly constant counts for little.
    """
    from scipy.special import ndtri

    order = np.argsort(values, axis=1)
    ordered = np.take_along_axis(values, order, axis=1)
    is_known = ~np.isnan(ordered)
    known = np.maximum(is_known.sum(axis=1), 1)
    starts, ends = runs(ordered)
    # Most columns have as many values, and so share one table of scores.
    counts, which = np.unique(known, return_inverse=True)
    table = ndtri(np.minimum(np.arange(2 * values.shape[1] + 1) / (2 * counts[:, None]), 1))
    in_order = np.where(is_known, table[which[:, None], starts + ends], 0.0)
    in_order -= is_known * (in_order.sum(axis=1) / known)[:, None]
    scores = np.empty(values.shape)
    np.put_along_axis(scores, order, in_order, axis=1)
    return scores


def runs(ordered: Floats) -> tuple[Ints, Ints]:
    """For each cell of sorted rows, where its run of equal values starts and ends."""
    is_new = np.ones(ordered.shape, bool)
    is_new[:, 1:] = ordered[:, 1:] != ordered[:, :-1]
    firsts = np.flatnonzero(is_new)
    lengths = np.diff(firsts, append=ordered.size)
    starts = firsts % ordered.shape[1]
    return (
        starts.repeat(lengths).reshape(ordered.shape),
        (starts + lengths).repeat(lengths).reshape(ordered.shape),
    )


def correlations(values: Floats, others: Floats) -> Floats:
    """Of each row of `values` with one other, or with each of several.

    A gap counts as the mean, and a constant gives 0.
    """
    others = (others - others.mean(axis=-1, keepdims=True)).T
    others = others / np.maximum(np.linalg.norm(others, axis=0), 1e-300)
    found = np.zeros((len(values), *others.shape[1:]))
    for part in chunks(*values.shape):
        known = np.isfinite(values[part])
        centred = np.where(known, values[part], 0.0)
        with np.errstate(all="ignore"):
            centred -= known * (centred.sum(axis=1) / known.sum(axis=1))[:, None]
            found[part] = ((centred @ others).T / np.sqrt(np.vecdot(centred, centred))).T
    return np.nan_to_num(found, posinf=0, neginf=0)


def rank_correlation(first: Floats, second: Floats) -> float:
    known = np.isfinite(first) & np.isfinite(second)
    if known.sum() < 3:
        return 0.0
    scores = normal_scores(np.array([first[known], second[known]]))
    return float(correlations(scores[:1], scores[1])[0])


def within_classes(values: Floats, classes: Ints) -> Floats:
    members = np.eye(classes.max() + 1)[classes]
    return values - values @ members / np.maximum(members.sum(axis=0), 1) @ members.T


def stretches(positions: Floats, count: int) -> Ints:
    """Which of a few equally long stretches of an order each sample lies in."""
    return np.searchsorted(np.sort(positions), positions) * count // len(positions)


@dataclass(frozen=True, eq=False)
class Fit:
    """What a column leads one to expect of the response that it predicts best."""

    rows: Ints
    y: Floats
    expected: Floats
    level: Ints | None  # of each row, unless the column is an amount
    p: float
    effect: float  # a correlation, or Cramér's V, less what chance gives to many small levels

    def predicts(self, p: float, effect: float = 0.1) -> bool:
        return self.p < p and self.effect >= effect


def fitted(stake: Array, responses: Floats, rows: Ints) -> Fit:
    """Whole numbers are levels, and others are amounts whose ranks give a trend."""
    from scipy.special import chdtrc

    rows = rows[np.isfinite(stake[rows])]
    values, ys, level = stake[rows], responses[:, rows], None
    if len(rows) < 3 or not np.ptp(values):
        return Fit(rows, ys[0], ys[0], None, 1.0, 0.0)
    ys = ys - ys.mean(axis=1, keepdims=True)
    if values.dtype.kind == "i":
        level = np.unique(values, return_inverse=True)[1]
        expected = np.array([np.bincount(level, y) / np.bincount(level) for y in ys])[:, level]
    else:
        ranks = normal_scores(values[None])[0]
        expected = np.outer(ys @ ranks / (ranks @ ranks), ranks)
    explained = expected.var(axis=1) / np.maximum(ys.var(axis=1), 1e-300)
    best, freedom = int(explained.argmax()), 1 if level is None else int(level.max())
    chi_square = len(rows) * explained[best]
    is_copy = freedom == 1 and explained[best] > 1 - 1e-9
    p = 0.0 if is_copy else float(len(ys) * chdtrc(freedom, chi_square))
    effect = float(np.sqrt(max(chi_square - freedom, 0) / len(rows)))
    return Fit(rows, ys[best], expected[best], level, p, effect)


def figure(scores: Floats, responses: Floats, strata: Ints, groups: Ints) -> float:
    """How well a small linear panel does on held-out groups, as a correlation with the outcome."""
    ones = np.ones(len(groups), np.int64)
    folds = assign_folds(strata, ones, groups, 5, np.random.default_rng(0))
    predicted, observed = np.zeros((2, *responses.shape))
    for fold in range(folds.max() + 1 if folds.max() else 0):
        out = folds == fold
        weights = correlations(scores[:, ~out], responses[:, ~out]).T
        weights *= np.abs(weights) >= np.sort(np.abs(weights))[:, -PANEL:][:, :1]
        for whole, part in ((predicted, weights @ scores[:, out]), (observed, responses[:, out])):
            whole[:, out] = part - part.mean(axis=1, keepdims=True)
    return float(np.diag(correlations(predicted, observed)).mean())
