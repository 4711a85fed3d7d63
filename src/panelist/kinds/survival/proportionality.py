"""Grambsch and Therneau's test of proportional hazards, as R's cox.zph has it."""

import numpy as np
from msgspec import Struct
from scipy.special import chdtrc

from panelist.arrays import Floats
from panelist.kinds.survival.hazard_ratios import fittable
from panelist.kinds.survival.life_table import LifeTable
from panelist.kinds.survival.outcome import Survival
from panelist.validation.questions.associations.sampling import Sampling
from panelist.validation.questions.associations.terms import centred, within_range


class Drift(Struct, frozen=True):
    p: float
    grows: bool  # whether the ratio moves away from 1 with time


class Proportionality(Struct, frozen=True):
    p: float  # of all terms together
    terms: dict[str, Drift]


def proportionality(
    named: dict[str, Floats], outcome: Survival, sampling: Sampling
) -> Proportionality | None:
    """A score test of coefficients that change with the Kaplan–Meier risk, in one Cox model."""
    if not named:
        return None
    terms = within_range(np.array([*named.values()], np.float64))
    rows, free = fittable(terms, outcome)
    if not free:
        return None
    outcome, terms, count = outcome.take(rows), terms[free][:, rows], len(free)
    cox = outcome.cox(sampling.sites[rows])
    design = centred(terms)[None] / terms.std(axis=1)[:, None]
    if not (fits := cox.fit(design)).is_finite.all():
        return None
    table = LifeTable(Survival(outcome.time, 1 * outcome.failed, entry=outcome.entry))
    clock = np.append(0.0, table.risk)[np.searchsorted(table.times, outcome.time)]
    clock -= clock[outcome.failed].mean()
    (score, mixed), (_, own) = (cox.weighted(design, fits, clock**power) for power in (1, 2))
    variance = own - mixed @ fits.covariance[0] @ mixed
    if np.linalg.eigvalsh(variance)[0] < 1e-9:
        return None
    # At worst, a subject's samples are copies.
    variance *= len(rows) / len(np.unique(sampling.subjects[rows]))
    each = chdtrc(1, score**2 / np.diag(variance)).tolist()
    grows, names = (score * fits.coefficients[0] > 0).tolist(), list(named)
    return Proportionality(
        float(chdtrc(count, score @ np.linalg.solve(variance, score))),
        {names[at]: Drift(*found) for at, *found in zip(free, each, grows, strict=True)},
    )
