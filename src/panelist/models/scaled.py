"""The scaling that the classifiers built on distances fit to their training rows."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np

from panelist.arrays import Array, Floats, Ints
from panelist.data.preparation.training import Training
from panelist.kernels.stats.distances import squared_distances
from panelist.kernels.stats.scaling import standardise
from panelist.parameters import one_of

QUERIES_AT_ONCE = 256
SCALING = one_of("standard", "minmax")


@dataclass(frozen=True, eq=False)
class Scaled:
    """The rows of positive weight as (value - centre) × factor. A constant term has factor 0."""

    rows: Ints
    columns: Floats
    centre: Floats
    factor: Floats

    @classmethod
    def of(cls, data: Training, scaling: str) -> Self:
        rows = np.flatnonzero(data.weights)
        columns = data.columns.take(rows, axis=1)
        weights = data.weights[rows].astype(np.float64)
        centre, spread, _ = standardise(columns, weights, weights)
        if scaling == "minmax":
            # Where the range starts changes no distance and no decision value.
            spread *= np.ptp(columns, axis=1)
        factor = 1 / np.where(spread > 0, spread, np.inf)
        # Redone as for new rows, so that a new row equal to a training row is so after scaling.
        data.columns.take(rows, axis=1, out=columns, mode="clip")
        columns -= centre[:, None]
        columns *= factor[:, None]
        return cls(rows, columns, centre, factor)


def distances_in_blocks(
    stored: Floats, centre: Floats, factor: Floats, columns: Floats
) -> Iterator[tuple[slice, Floats]]:
    """Squared distances from the rows of `columns`, once scaled, to the scaled rows `stored`."""
    for start in range(0, columns.shape[1], QUERIES_AT_ONCE):
        block = slice(start, start + QUERIES_AT_ONCE)
        queries = (columns[:, block] - centre[:, None]) * factor[:, None]
        yield block, squared_distances(stored, np.ascontiguousarray(queries))


def check_scaled(centre: Floats, factor: Floats, stored: Floats, by_row: Array, terms: int) -> None:
    """Raise ValueError unless saved rows fit their scaling and `by_row`, a value for each."""
    if not centre.shape == factor.shape == (terms,):
        raise ValueError("the scaling does not match the terms")
    if by_row.ndim != 1 or stored.shape != (terms, len(by_row)):
        raise ValueError("the stored rows do not match the terms or their own values")
