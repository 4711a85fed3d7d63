"""Cox models with Efron's ties, any number of them at once."""

from dataclasses import dataclass

import numpy as np

from panelist.arrays import Array, Bools, Floats, Ints

NEWTON_STEPS = 40
LONGEST_STEP = 5.0  # on any sample's log hazard
SETTLED = 1e-9  # a gain in the log likelihood


@dataclass(frozen=True, eq=False)
class CoxFits:
    coefficients: Floats  # (models, terms)
    covariance: Floats  # (models, terms, terms) the inverse of the information
    is_finite: Bools  # (models, terms) false where the likelihood keeps rising with a coefficient
    height: Floats  # (models,) the log likelihood
    first_height: Floats  # the same at the start


class Cox:
    """Models of one outcome. Terms are (models, terms, rows) and should be standardised.

    `known` (models, rows) says which rows a model has. Each stratum has its own baseline hazard,
    and a row is at risk after its `entry`.
    """

    def __init__(
        self, time: Floats, event: Array, strata: Ints | None = None, entry: Floats | None = None
    ) -> None:
        strata = np.zeros(len(time), np.int64) if strata is None else strata
        self._strata = [
            _RiskSets(np.flatnonzero(strata == each), time, event, entry)
            for each in np.unique(strata[event > 0])
        ]

    def fit(
        self,
        terms: Floats,
        known: Bools | None = None,
        start: Floats | float = 0.0,
        ridge: float = 0.0,
    ) -> CoxFits:
        known = np.ones(terms.shape[::2], bool) if known is None else known
        parts = [(each, *each.arranged(terms, known)) for each in self._strata]

        def at(models: Ints, point: Floats) -> list[Floats]:
            which = models if len(models) < len(terms) else slice(None)
            found = [each.at(own[which], has[which], point) for each, own, has in parts]
            height, score, information = (np.sum(each, axis=0) for each in zip(*found, strict=True))
            penalty = ridge * np.sum(point**2, axis=1) / 2
            return [height - penalty, score - ridge * point, information + ridge * identity]

        moving, identity = np.arange(len(terms)), np.eye(terms.shape[1])
        point, newton = np.zeros(terms.shape[:2]) + start, np.zeros(terms.shape[:2])
        height, score, information = at(moving, point)
        first_height, caution = height.copy(), np.ones(len(terms))
        farthest = np.abs(terms).max(axis=2)
        for _ in range(NEWTON_STEPS):
            newton[moving] = (_inverse(information[moving]) @ score[moving, :, None])[..., 0]
            reach = np.sum(np.abs(newton[moving]) * farthest[moving], axis=1) / LONGEST_STEP
            step = newton[moving] * (caution[moving] / np.maximum(reach, 1))[:, None]
            trial = at(moving, point[moving] + step)
            gain = trial[0] - height[moving]
            is_taken = gain > -SETTLED
            point[moving[is_taken]] += step[is_taken]
            for held, new in zip((height, score, information), trial, strict=True):
                held[moving[is_taken]] = new[is_taken]
            caution[moving] = np.where(is_taken, 1, caution[moving] / 2)
            if not len(moving := moving[~is_taken | (gain > SETTLED)]):
                break
        covariance = _inverse(information)
        is_finite = (np.abs(newton) < 1e-3) & (np.diagonal(covariance, 0, 1, 2) > 0)
        return CoxFits(point, covariance, is_finite, height, first_height)

    def influence(self, terms: Floats, fits: CoxFits, known: Bools | None = None) -> Floats:
        """(models, terms, rows) Of each row on the coefficients."""
        known = np.ones(terms.shape[::2], bool) if known is None else known
        residuals = np.zeros(terms.shape)
        for each in self._strata:
            own, has = each.arranged(terms, known)
            np.add.at(residuals.T, each.rows, each.residuals(own, has, fits.coefficients).T)
        return fits.covariance @ residuals

    def weighted(self, terms: Floats, fits: CoxFits, weights: Floats) -> tuple[Floats, Floats]:
        """One model's score and information, with each row's event taken `weights` times."""
        known = np.ones(terms.shape[::2], bool)
        found = [
            each.at(
                *each.arranged(terms, known), fits.coefficients, weights[each.rows[each.events]]
            )
            for each in self._strata
        ]
        return np.sum([x[1][0] for x in found], axis=0), np.sum([x[2][0] for x in found], axis=0)


def _inverse(information: Floats) -> Floats:
    if information.shape[1] == 1:  # the usual case, at a fraction of the cost
        return 1 / np.where(information > 1e-14, information, np.inf)
    return np.linalg.pinv(information, 1e-15, hermitian=True).astype(np.float64)


class _RiskSets:
    """Each event has its own, from which a growing share of its ties has left.

    Rows are in falling order of time, so a risk set is a run of leading rows. A row that enters
    late comes again at its entry, with a sign that takes it out.
    """

    def __init__(self, rows: Ints, time: Floats, event: Array, entry: Floats | None) -> None:
        time, signs = time[rows], np.ones(len(rows))
        if entry is not None:
            time, signs = np.append(time, entry[rows]), np.append(signs, -signs)
            rows = np.tile(rows, 2)
        order = np.argsort(-time, kind="stable")
        self.rows, self.signs, rising = rows[order], signs[order], -time[order]
        self.events = np.flatnonzero((event[self.rows] > 0) & (self.signs > 0))
        self.last = np.searchsorted(rising, rising[self.events], "right") - 1
        self.first_met = np.searchsorted(self.last, np.arange(len(rows)))
        _, self.tie_starts, self.tie = np.unique(self.last, return_index=True, return_inverse=True)
        self.has_ties = len(self.tie_starts) < len(self.events)

    def arranged(self, terms: Floats, known: Bools) -> tuple[Floats, Floats]:
        return terms.take(self.rows, axis=2), known.take(self.rows, axis=1) * self.signs

    def at(
        self, terms: Floats, known: Floats, point: Floats, by_event: Floats | float = 1.0
    ) -> tuple[Floats, Floats, Floats]:
        """The log likelihood; and its gradient and the information, with weights `by_event`."""
        height, relative, steps, means, left = self._sums(terms, known, point)
        expected = relative * self._met(steps * by_event, left)
        excess = terms[..., self.events] * known[:, None, self.events] - means
        information = _products(terms * expected, terms) - _products(means * by_event, means)
        return height, np.sum(excess * by_event, axis=2), information

    def residuals(self, terms: Floats, known: Floats, point: Floats) -> Floats:
        _, relative, steps, means, left = self._sums(terms, known, point)
        counts = 1.0 * known[:, None, self.events]
        found = relative * (self._met(steps * means, left) - terms * self._met(steps, left))
        own_mean = self._over_ties(means) / np.maximum(self._over_ties(counts), 1)
        found[..., self.events] += counts * (terms[..., self.events] - own_mean)
        return found

    def _sums(self, terms: Floats, known: Floats, point: Floats) -> tuple[Floats, ...]:
        """Beside the height and the rows' relative hazards: for each event the step of the hazard,
        the terms' means, and the share of its ties that has left.
        """
        predictor = np.einsum("mt,mtr->mr", point, terms)[:, None].clip(-300, 300)
        relative, counts = np.exp(predictor) * known[:, None], 1.0 * known[:, None, self.events]
        weighted = np.concatenate([relative, relative * terms], axis=1)
        sums, left = np.cumsum(weighted, axis=2).take(self.last, axis=2), np.zeros(1)
        if self.has_ties:
            before = np.cumsum(counts, axis=2) - counts
            turn = before - before[..., self.tie_starts[self.tie]]
            left = turn / np.maximum(self._over_ties(counts), 1)
            sums -= left * self._over_ties(weighted[..., self.events])
        # Where later entrants outweigh a risk set, rounding may leave less than its own event.
        total = np.where(
            counts > 0, np.fmax(sums[:, :1], (1 - left) * relative[..., self.events]), 1
        )
        height = np.sum(counts * (predictor[..., self.events] - np.log(total)), axis=(1, 2))
        steps = counts / total
        return height, relative, steps, sums[:, 1:] * steps, left

    def _met(self, steps: Floats, left: Floats) -> Floats:
        """For each row, the sum of the steps of the risk sets that hold it."""
        later = np.zeros((*steps.shape[:2], len(self.events) + 1))
        np.cumsum(steps[..., ::-1], axis=2, out=later[..., -2::-1])
        met = later.take(self.first_met, axis=2)
        if self.has_ties:
            met[..., self.events] -= self._over_ties(left * steps)
        return met

    def _over_ties(self, values: Array) -> Floats:
        return np.add.reduceat(values, self.tie_starts, axis=2).take(self.tie, axis=2)


def _products(first: Floats, second: Floats) -> Floats:
    return first @ second.transpose(0, 2, 1)
