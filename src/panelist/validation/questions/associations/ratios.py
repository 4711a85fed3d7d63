"""Hazard or odds ratios of a panel's terms. They make no allowance for the terms' selection."""

import numpy as np
from msgspec import Struct

from panelist.arrays import Floats, Ints
from panelist.data.dataset import Columns
from panelist.validation.questions.associations.linear import Effects

LARGEST_LOG = 100.0  # a limit beyond this says nothing


class Ratio(Struct, frozen=True):
    ratio: float  # for a rise of `per`
    low: float
    high: float
    p: float
    per: float  # the SD; for a term with two values, the step between them
    coefficient: float  # the log ratio for a rise of 1
    error: float  # its standard error
    samples: int | None = None  # that the fit had


class TermRatios(Struct, frozen=True):
    """None where a term is constant, follows from earlier ones, or has no finite ratio."""

    univariable: Ratio | None
    panel: Ratio | None  # beside all the other terms


def terms_of(columns: Columns) -> dict[str, Floats]:
    """Each level of a category is set against the commonest."""
    terms = {}
    for at, (name, values) in enumerate(zip(columns.names, columns.values, strict=True)):
        if not (levels := columns.levels.get(at)):
            terms[name] = values
            continue
        counts = np.array([np.sum(values == code) for code in range(len(levels))])
        for code in np.flatnonzero(counts):
            if code != counts.argmax():
                terms[f"{name}={levels[code]}"] = np.where(np.isnan(values), np.nan, values == code)
    return terms


def ratios_of(found: Effects, rise: Floats, samples: Ints) -> list[Ratio | None]:
    logs = (found.with_limits() * rise).T
    others = np.column_stack([found.p, rise, found.estimate, found.error]).tolist()
    return [
        Ratio(*[*np.exp(own).tolist(), *more, count]) if (np.abs(own) < LARGEST_LOG).all() else None
        for own, more, count in zip(logs, others, samples.tolist(), strict=True)
    ]


def independent(terms: Floats) -> list[int]:
    """The terms that no constant and earlier ones explain, as they do a category's last level."""
    free, basis = [], np.empty((0, terms.shape[1]))
    for at in np.flatnonzero(np.ptp(terms, axis=1)):
        centred = terms[at] - terms[at].mean()
        rest = centred - basis @ centred @ basis
        if np.linalg.norm(rest) > 1e-5 * np.linalg.norm(centred):
            free.append(int(at))
            basis = np.vstack([basis, rest / np.linalg.norm(rest)])
    return free
