"""What a model remembers of its training columns, to hold new samples against. It has no rows."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from panelist.arrays import Bools, Floats, Ints
from panelist.data.dataset import Columns
from panelist.data.reading.new.strands import first_allele_shares
from panelist.study.kind import NO_BAND
from panelist.study.scorer import Scorer

MOST_WEIGHED = 200  # columns; in a wider model they count alike
MADE_UP_ROWS = 200
# The share of the reliance that a row may lack: more where the study's own rows often did.
GAP_LIMITS = 0.75, 0.9
# Values of both signs can come arbitrarily near zero; about 2% are below this share of the median.
NEAR_ZERO = 1 / 30
HIGHEST_GRADE, MOST_GRADES = 10, 5
FEWEST_FOR_A_COHORT = 5
SELDOM, BY_CHANCE = 0.05, 0.001
WILDEST = 3  # SDs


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
    band_means: Floats | None = None  # (terms, classes or bands) of the `tamed` terms
    smallest_band: int = 1  # its number of rows
    undetected: Floats | float = 0.25  # the highest share, in any class, of empty cells and zeros
    # The terms' means and SDs, where the rows are not those by which the terms were scaled.
    origin: Floats | float = 0.0
    unit: Floats | float = 1.0

    @classmethod
    def of(
        cls,
        columns: Columns,
        y: Ints,
        scorer: Scorer,
        raw: Floats,
        origin: Floats | float = 0.0,
        unit: Floats | float = 1.0,
    ) -> Self:
        """From the training rows, which are `raw` before any normalisation.

        `y` codes their classes, or bands of like outcome.
        """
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
        reliance = reliance_of(scorer, len(columns), origin, unit)
        usual_gaps = np.quantile(reliance @ np.isnan(columns.values), 0.99)
        gap_limit = float(np.clip(usual_gaps, *GAP_LIMITS))
        bands = [y == code for code in np.unique(y[y != NO_BAND])]
        means = _band_means(columns, bands, scorer, origin, unit)
        fewest = int(min(map(np.sum, bands)))
        blanks = [(is_blank(raw[:, rows]).sum(axis=1) + 0.5) / (rows.sum() + 1) for rows in bands]
        rest = usual, alleles, reliance, gap_limit, means, fewest, np.max(blanks, axis=0)
        return cls(*figures, *rest, origin, unit)  # type: ignore[call-arg]

    def moved_to(self, site: Self) -> Self:
        """With that site's means, and limits that hold its samples as well as the study's."""
        lower = {
            name: np.fmin(getattr(self, name), getattr(site, name))
            for name in ("least", "smallest", "narrowest")
        }
        usual = np.fmin(self.usual, site.usual)[:, 0], np.fmax(self.usual, site.usual)[:, 1]
        limits: dict[str, Any] = lower | {
            "most": np.fmax(self.most, site.most),
            "usual": np.column_stack(usual),
        }
        # What the study left without limits stays so.
        for name, each in limits.items():
            each[np.isnan(getattr(self, name))] = np.nan
        return replace(
            self,
            **limits,
            band_means=site.band_means,
            smallest_band=site.smallest_band,
            origin=site.origin,
        )

    def standardised(self, terms: Floats) -> Floats:
        return ((terms.T - self.origin) / self.unit).T

    def check(self, columns: int, terms: int) -> None:
        *parts, band_means, _, undetected, origin, unit = vars(self).values()
        fits = list(map(np.shape, parts)) == [(columns,)] * 7 + [(columns, 2)] * 2 + [
            (columns,),
            (),
        ]
        fits &= band_means is None or (band_means.ndim == 2 and len(band_means) == terms)
        fits &= {np.shape(origin), np.shape(unit)} <= {(), (terms,)}
        if not fits or np.shape(undetected) not in ((), (columns,)):
            raise ValueError("the reference does not match the columns")

    @property
    def largest(self) -> Floats:
        """In magnitude."""
        return np.fmax(-self.least, self.most)

    @property
    def is_seldom_blank(self) -> Bools:
        return np.broadcast_to(self.undetected, self.least.shape) < SELDOM

    def would_be_detected(self, rows: int) -> Bools:
        """In one of so many samples of any class, had it been measured. One sample cannot tell."""
        return (np.broadcast_to(self.undetected, self.least.shape) ** rows < BY_CHANCE) & (rows > 1)

    @property
    def is_signed(self) -> Bools:
        return (self.least < 0) & (self.most > 0)

    @property
    def is_graded(self) -> Bools:
        """The columns that look like yes and no, grades or stages."""
        is_whole = (self.least % 1 == 0) & (self.most % 1 == 0) & (self.largest <= HIGHEST_GRADE)
        return is_whole & (self.most - self.least < MOST_GRADES)

    @property
    def is_amount(self) -> Bools:
        """The columns whose values crowd against zero, and so cannot be negative."""
        is_skewed = (self.middle - self.least) < (self.most - self.least) / 4
        return (self.least == 0) | ((self.least > 0) & is_skewed)


def is_blank(raw: Floats) -> Bools:
    return np.isnan(raw) | (raw == 0)


def tamed(terms: Floats) -> Floats:
    """So that a few large values do not decide a mean."""
    return terms.clip(-WILDEST, WILDEST)


def _band_means(
    columns: Columns,
    bands: list[Bools],
    scorer: Scorer,
    origin: Floats | float,
    unit: Floats | float,
) -> Floats:
    known = ~np.isnan(columns.values)[scorer.preparation.encoding.column_of_term]
    terms = tamed((scorer.preparation.apply(columns.values.copy()).T - origin) / unit).T * known
    return terms @ np.transpose(bands) / (known @ np.transpose(bands).astype(int)).clip(1)


def quartile_range(values: Floats) -> float:
    """Of the values that are not zero; 0 if those are too few to tell."""
    return float(np.nan_to_num(np.ptp(_quartiles(values))))


def _quartiles(values: Floats) -> Floats:
    values = values[values != 0]
    return np.quantile(values, [0.25, 0.75]) if len(values) >= 8 else np.full(2, np.nan)


def reliance_of(
    scorer: Scorer, columns: int, origin: Floats | float = 0.0, unit: Floats | float = 1.0
) -> Floats:
    """How far the score of made-up rows moves when one column is drawn again, as shares."""
    preparation, moved = scorer.preparation, np.zeros(columns)
    if 1 < columns <= MOST_WEIGHED:
        shape = 2, len(preparation.factor), MADE_UP_ROWS
        draws = np.random.default_rng(0).standard_normal(shape)
        terms, others = np.reshape(origin, (-1, 1)) + np.reshape(unit, (-1, 1)) * draws
        scores = scorer.rule.score(terms)
        for at in range(columns):
            redrawn = (preparation.encoding.column_of_term == at) & (preparation.factor > 0)
            changed = scorer.rule.score(np.where(redrawn[:, None], others, terms))
            moved[at] = np.abs(changed - scores).mean()
    return moved / moved.sum() if moved.any() else np.ones(columns) / max(columns, 1)
