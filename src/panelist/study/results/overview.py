"""A look at the samples: totals, gaps and principal components. It feeds no model."""

import numpy as np
from scipy.linalg import eigh

from panelist.arrays import Floats, Ints
from panelist.data.dataset import Columns, Dataset
from panelist.data.preparation.ratios import need_logs
from panelist.study.results.schema.overview import Batch, Components, Overview

MOST_SAMPLES = 600
MOST_FEATURES = 1_000
FEWEST_FEATURES = 5
NOTABLE_GAPS = 0.01  # between the samples with the most and the fewest


def overview(raw: Dataset, normalised: Dataset, bands: Ints) -> Overview:
    """Totals and gaps are those of `raw`, since normalising is meant to hide them."""
    rows = _shown(bands)
    values, found = raw.features.values[:, rows], Overview(bands=bands[rows].tolist())
    is_gap = np.isnan(values)
    for assay in sorted(raw.assays, key=lambda each: len(each.columns)):
        if assay.holds == "plain":
            continue
        own = values[assay.columns]
        is_gap[assay.columns] |= (own == 0) | (own == -np.inf)
        # Shares have one total, and a sum of logarithms is none.
        if assay.holds == "counts" or (assay.holds != "shares" and need_logs(own)):
            totals = own.sum(axis=0, where=np.isfinite(own))
            if np.ptp(totals) > 1e-3 * totals.max():
                found.assay, found.totals = assay.holds, _rounded(totals)
    if np.ptp(gaps := is_gap.mean(axis=0)) >= NOTABLE_GAPS:
        found.gaps = _rounded(gaps)
    found.components = _components(_z_scores(normalised.features, rows), bands[rows])
    if components := found.components:
        places = np.array([components.first, components.second])
        for batch in (_batch(each, rows) for each in raw.batches):
            if (share := _between(places, np.array(batch.codes))) > (components.by_batch or -1):
                components.batch, components.by_batch = batch, share
    return found


def _shown(bands: Ints) -> Ints:
    """All samples, or a random choice in which a rare class stays whole. Never in their order."""
    order, sizes = np.random.default_rng(0).permutation(len(bands)), np.bincount(bands + 1)
    rank_in_band = np.empty(len(bands), np.int64)
    rank_in_band[np.argsort(bands[order], kind="stable")] = np.concatenate(
        [np.arange(size) for size in sizes]
    )
    return order[np.sort(np.argsort(rank_in_band, kind="stable")[:MOST_SAMPLES])]


def _z_scores(features: Columns, rows: Ints) -> Floats:
    """Of the most variable features, with 0 for a gap. Sorted genotypes count an allele."""
    is_usable = np.ones(len(features), bool)
    for at, levels in features.levels.items():
        is_usable[at] = at in features.genotypes and len(levels) <= 3
    values = features.values[np.ix_(is_usable, rows)]
    is_known = np.isfinite(values)
    values[~is_known] = 0
    means = values.sum(axis=1) / np.maximum(is_known.sum(axis=1), 1)
    values -= means[:, None]
    values *= is_known
    spreads = np.sqrt(np.einsum("ij,ij->i", values, values) / len(rows))
    widest = np.argsort(-spreads, kind="stable")[:MOST_FEATURES]
    widest = widest[spreads[widest] > 1e-9 * np.abs(means[widest])]
    return values[widest] / spreads[widest, None]


def _components(z: Floats, bands: Ints) -> Components | None:
    if min(z.shape) < FEWEST_FEATURES:
        return None
    is_wide, size = len(z) > z.shape[1], min(z.shape)
    squares, vectors = eigh(z.T @ z if is_wide else z @ z.T, subset_by_index=(size - 2, size - 1))
    squares, vectors = squares[::-1].clip(0), vectors.T[::-1]
    places = vectors * np.sqrt(squares)[:, None] if is_wide else vectors @ z
    # A component's sign is arbitrary, and would differ between machines.
    places *= np.where((places**3).sum(axis=1) < 0, -1, 1)[:, None]
    return Components(
        first=_rounded(places[0]),
        second=_rounded(places[1]),
        shares=_rounded(squares / z.size),
        features=len(z),
        by_band=_between(places, bands),
    )


def _batch(column: Columns, rows: Ints) -> Batch:
    codes = np.nan_to_num(column.values[0, rows], nan=-1).astype(np.int64)
    return Batch(name=column.names[0], levels=list(column.levels[0]), codes=codes.tolist())


def _between(places: Floats, codes: Ints) -> float:
    """The share of the variance that lies between the levels, less what chance would put there."""
    places, codes = places[:, codes >= 0], codes[codes >= 0]
    parts = [places[:, codes == code] for code in np.unique(codes)]
    if not 1 < len(parts) < len(codes) or not (total := places.var(axis=1, ddof=1).sum()):
        return 0.0
    within = sum(part.var(axis=1).sum() * part.shape[1] for part in parts)
    return round(max(0.0, float(1 - within / (len(codes) - len(parts)) / total)), 3)


def _rounded(values: Floats) -> list[float]:
    return [float(f"{value:.4g}") for value in values]
