"""Risk sets, and what is summed over them: cumulative hazards and Cox's partial likelihood."""

from dataclasses import dataclass

import numpy as np

from panelist.arrays import Array, Floats, Ints

NEWTON_STEPS = 30


def from_here_on(values: Array) -> Floats:
    """Sums over each entry of the first axis and all later ones."""
    return np.cumsum(values[::-1], axis=0, dtype=np.float64)[::-1]


def cumulative_hazard(
    time: Floats, event: Ints, weights: Array, at: Floats, relative: Floats | float = 1.0
) -> Floats:
    """Breslow's baseline for these `relative` hazards; without them, Nelson and Aalen's."""
    times, moment = np.unique(time, return_inverse=True)
    events = np.bincount(moment, weights * event)
    at_risk = from_here_on(np.bincount(moment, weights * relative))
    steps = np.divide(events, at_risk, out=np.zeros(len(times)), where=events > 0)
    return np.append(0.0, np.cumsum(steps))[np.searchsorted(times, at, "right")]


@dataclass(frozen=True, eq=False)
class CoxFit:
    coefficients: Floats  # (terms,)
    covariance: Floats  # the inverse of the information
    influence: Floats  # (rows, terms) on the coefficients
    is_finite: Array  # (terms,) false where the likelihood keeps rising with the coefficient


def fit_cox(terms: Floats, time: Floats, event: Ints, ridge: float = 0.0) -> CoxFit:
    """With Efron's ties. `terms` (rows, terms) should be standardised."""
    likelihood, coefficients = _Efron(terms, time, event, ridge), np.zeros(terms.shape[1])
    height, residuals, information = likelihood.at(coefficients)
    for _ in range(NEWTON_STEPS):
        inverse = np.linalg.pinv(information, 1e-15, hermitian=True)
        newton = inverse @ (residuals.sum(axis=0) - ridge * coefficients)
        if np.abs(newton).max() < 1e-9:
            break
        step = newton / max(1.0, np.abs(terms @ newton).max() / 5)
        while not (trial := likelihood.at(coefficients + step))[0] >= height - 1e-9:
            step = step / 2
        gain = trial[0] - height
        coefficients, (height, residuals, information) = coefficients + step, trial
        if gain < 1e-10:
            break
    covariance = np.linalg.pinv(information, 1e-15, hermitian=True).astype(np.float64)
    is_finite = (np.abs(newton) < 1e-3) & (np.diag(covariance) > 0)
    return CoxFit(coefficients, covariance, residuals @ covariance, is_finite)


class _Efron:
    """Each event has its own risk set, from which a growing share of its ties has left."""

    def __init__(self, terms: Floats, time: Floats, event: Ints, ridge: float) -> None:
        self.terms, self.event, self.ridge = terms, event, ridge
        self.moment = np.unique(time, return_inverse=True)[1]
        self.ties = np.bincount(self.moment, event)
        self.when = np.sort(self.moment[event > 0])
        turn = np.arange(len(self.when)) - np.searchsorted(self.when, self.when)
        self.left = (turn / self.ties[self.when])[:, None]

    def at(self, coefficients: Floats) -> tuple[float, Floats, Floats]:
        """The log likelihood, each row's score residual, and the information."""
        terms, event, moment, when = self.terms, self.event[:, None], self.moment, self.when
        predictor = terms @ coefficients
        predictor -= predictor.max()
        relative = np.exp(np.maximum(predictor, -300))[:, None]
        weighted = relative * np.column_stack([np.ones(len(terms)), terms])
        sums = from_here_on(self._by_moment(moment, weighted))[when]
        sums -= self.left * self._by_moment(moment, event * weighted)[when]
        total, means = sums[:, :1], sums[:, 1:] / sums[:, :1]

        steps = sums / total**2
        met = np.cumsum(self._by_moment(when, steps), axis=0)[moment]
        met = relative * (met - event * self._by_moment(when, self.left * steps)[moment])
        expected = met[:, :1]
        own_mean = (self._by_moment(when, means) / np.maximum(self.ties, 1)[:, None])[moment]
        residuals = event * (terms - own_mean) - (expected * terms - met[:, 1:])
        information = terms.T @ (expected * terms) - means.T @ means
        penalty = self.ridge * coefficients @ coefficients / 2
        height = float(predictor @ self.event - np.log(total).sum() - penalty)
        return height, residuals, information + self.ridge * np.eye(len(coefficients))

    def _by_moment(self, moment: Ints, values: Floats) -> Floats:
        return np.column_stack([np.bincount(moment, each, len(self.ties)) for each in values.T])
