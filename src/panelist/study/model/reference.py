"""What a model remembers of its training columns, to hold new samples against. It has no rows."""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np

from panelist.arrays import Bools, Floats, Ints
from panelist.data.dataset import Columns
from panelist.data.reading.strands import first_allele_shares
from panelist.study.scorer import Scorer

MOST_WEIGHED = 200  # columns; in a wider model they count alike
MADE_UP_ROWS = 200
# The share of the reliance that a row may lack: more where the study's own rows often did.
GAP_LIMITS = 0.75, 0.9
# Values of both signs can come arbitrarily near zero; about 2% are below this share of the median.
NEAR_ZERO = 1 / 30
SDS_IN_A_RANGE = 4.5
HIGHEST_CODE = 10


@dataclass(frozen=True, eq=False)
class Reference:
    """Each array has an entry for each column, which is NaN where it does not apply."""

    least: Floats
    most: Floats
    mean: Floats
    sd: Floats
    smallest: Floats  # in magnitude, zeros aside
    middle: Floats  # the median magnitude, zeros aside
    narrowest: Floats  # the smallest of the classes' interquartile ranges, zeros aside
    usual: Floats  # (columns, 2) the lowest and highest quartile of any class's magnitudes
    alleles: Floats  # (columns, 2) the first allele's frequency in the two classes most apart
    reliance: Floats  # each column's share in moving the score
    gap_limit: float

    @classmethod
    def of(cls, columns: Columns, y: Ints, scorer: Scorer) -> Self:
        """From the training rows. `y` codes their classes, or bands of like outcome."""
        figures, alleles = np.full((7, len(columns)), np.nan), np.full((len(columns), 2), np.nan)
        usual = alleles.copy()
        for at, values in enumerate(columns.values):
            classes = [values[np.isfinite(values) & (y == code)] for code in np.unique(y)]
            if at in columns.genotypes and all(map(len, classes)):
                shares = first_allele_shares(columns.levels[at])
                own = [shares[codes.astype(int)].mean() for codes in classes]
                alleles[at] = own if len(own) == 2 else (min(own), max(own))
            elif at not in columns.levels and len(np.unique(known := np.hstack(classes))) > 1:
                sizes = np.abs(known[known != 0])
                middle = np.median(sizes)
                smallest = NEAR_ZERO * middle if known.min() < 0 < known.max() else sizes.min()
                narrowest = min(map(quartile_range, classes))
                moments = known.mean(), known.std(ddof=1)
                figures[:, at] = known.min(), known.max(), *moments, smallest, middle, narrowest
                quartiles = [_quartiles(np.abs(each)) for each in classes]
                usual[at] = np.min(quartiles), np.max(quartiles)
        reliance = reliance_of(scorer, len(columns))
        usual_gaps = np.quantile(reliance @ np.isnan(columns.values), 0.99)
        gap_limit = float(np.clip(usual_gaps, *GAP_LIMITS))
        return cls(*figures, usual, alleles, reliance, gap_limit)  # type: ignore[call-arg]

    def check(self, columns: int) -> None:
        shapes = [np.shape(part) for part in vars(self).values()]
        if shapes != [(columns,)] * 7 + [(columns, 2)] * 2 + [(columns,), ()]:
            raise ValueError("the reference does not match the columns")

    @property
    def is_coded(self) -> Bools:
        """The columns that look like grades or stages."""
        return (self.least % 1 == 0) & (self.most % 1 == 0) & (self.most <= HIGHEST_CODE)

    def evidence_of_logarithms(self, values: Floats) -> Floats:
        """Each row's log likelihood ratio: logarithms of the study's values, or such values.

        Where concentrations spread widely, their logarithms lie within the range, near its foot.
        """
        chosen = (self.least > 0) & (self.reliance > 0) & ~self.is_coded
        low, middle, high = (
            np.log(part[chosen, None]) for part in (self.least, self.middle, self.most)
        )
        centre, scale = np.minimum(middle, (low + high) / 2), (high - low) / SDS_IN_A_RANGE

        def log_density(logs: Floats) -> Floats:
            """Of Student's t with five degrees of freedom, up to a constant."""
            return -3 * np.log1p(((logs - centre) / scale) ** 2 / 5)

        given = np.where(np.isfinite(values) & (values > 0), values, np.nan)[chosen]
        with np.errstate(all="ignore"):
            as_given = log_density(np.log(given)) - np.log(given)
            ratios = [
                log_density(given * unit) + np.log(unit) - as_given
                for unit in np.log([2, math.e, 10])
            ]
        return np.nansum(ratios, axis=1).max(axis=0)

    def linear_distances(self, values: Floats) -> Floats:
        """For rescaled values, whose zero is no longer the assay's."""
        least, most = self.least[:, None], self.most[:, None]
        values = np.where(np.isfinite(values), values, np.nan)
        return np.fmax(np.maximum(least - values, values - most) / (most - least), 0)

    def distances(self, values: Floats) -> Floats:
        """How far `values` (columns, rows) lie outside the training range, in such ranges.

        Concentrations spread by factors. So a large value counts on the linear or the log scale,
        whichever is kinder, and a small one on the log scale, where alone it stands out.
        """
        least, most, smallest, middle = (
            part[:, None] for part in (self.least, self.most, self.smallest, self.middle)
        )
        values = np.where(np.isfinite(values), values, np.nan)
        sizes, largest = np.where(values == 0, np.nan, np.abs(values)), np.fmax(-least, most)
        with np.errstate(all="ignore"):
            linear = np.maximum(least - values, values - most) / (most - least)
            # A few values beside many zeros understate their spread.
            floor = np.where(least * most == 0, np.log(10), 0)
            above = np.log(sizes / largest) / np.fmax(2 * np.log(largest / middle), floor)
            below = np.log(smallest / sizes) / np.fmax(np.log(largest / smallest), floor)
            # Grade 1 beside a study's 2 and 3 is the next code, and no change of scale.
            below[self.is_coded[:, None] & (values == least - 1)] = np.nan
            other_sign = ((least >= 0) & (values < 0)) | ((most <= 0) & (values > 0))
            kinder = np.where((sizes > largest) & ~other_sign, np.fmin(linear, above), linear)
            distances = np.fmax(kinder, np.where(least * most < 0, below.clip(max=0.9), below))
        return np.fmax(distances, 0.5 * other_sign)


def quartile_range(values: Floats) -> float:
    """Of the values that are not zero; 0 if those are too few to tell."""
    return float(np.nan_to_num(np.ptp(_quartiles(values))))


def _quartiles(values: Floats) -> Floats:
    values = values[values != 0]
    return np.quantile(values, [0.25, 0.75]) if len(values) >= 8 else np.full(2, np.nan)


def reliance_of(scorer: Scorer, columns: int) -> Floats:
    """How far the score of made-up rows moves when one column is drawn again, as shares."""
    preparation, moved = scorer.preparation, np.zeros(columns)
    if 1 < columns <= MOST_WEIGHED:
        shape = 2, len(preparation.factor), MADE_UP_ROWS
        terms, others = np.random.default_rng(0).standard_normal(shape)
        scores = scorer.rule.score(terms)
        for at in range(columns):
            redrawn = (preparation.encoding.column_of_term == at) & (preparation.factor > 0)
            changed = scorer.rule.score(np.where(redrawn[:, None], others, terms))
            moved[at] = np.abs(changed - scores).mean()
    return moved / moved.sum() if moved.any() else np.ones(columns) / max(columns, 1)
