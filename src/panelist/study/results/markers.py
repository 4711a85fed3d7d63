"""What the data itself shows about a panel's members. None of it is adjusted for selection."""

from typing import Any

import numpy as np
from scipy import stats

from panelist.arrays import Floats, Ints
from panelist.data.dataset import Columns, Dataset
from panelist.data.preparation.encoding import NUMERIC
from panelist.outcomes.auc import auc
from panelist.study.evaluation.scores import Configuration
from panelist.study.results.schema.details import MOST_DESCRIBED
from panelist.study.results.schema.markers import ColumnByClass
from panelist.study.results.schema.result import StandInEntry
from panelist.validation.measures.stability import stand_ins

# Nearer than this to 0.5, a marker's own AUC gives it no direction.
LEAST_DIFFERENCE = 0.03
SIGNIFICANCE = 0.05  # unless its p is at most this


def by_class(columns: Columns, y: Ints, count: int = 2) -> list[ColumnByClass]:
    """Each column's gaps, and its values or counts, for each of `count` codes in `y`."""
    described = []
    for index, (name, values) in enumerate(zip(columns.names, columns.values, strict=True)):
        classes = [values[y == code] for code in range(count)]
        column = ColumnByClass(name=name, gaps=[int(np.isnan(each).sum()) for each in classes])
        if index in columns.levels:
            _count_levels(column, columns.levels[index], classes)
        else:
            _describe_numbers(column, values, y, classes)
        if (y < 0).any():
            (column.overall,) = by_class(columns.take([index]), np.zeros_like(y), 1)
            column.overall.values = [[]] * len(column.overall.values)  # only figures need them
        described.append(column)
    return described


def give_direction(marker: ColumnByClass, row: Any, labels: list[str], no_effect: float) -> None:
    """From its `row` of the associations, so that no two tables give it different ones.

    There is none where the effect, which follows means, and the AUC, which follows ranks, disagree.
    """
    if len(marker.levels) > 2 or np.isnan(row.p):
        return
    rises = row.auc > 0.5
    is_clear = abs(row.auc - 0.5) >= LEAST_DIFFERENCE or row.p <= SIGNIFICANCE
    is_clear &= np.isnan(row.effect) or rises == (row.effect > no_effect)
    if marker.levels:
        counted = marker.levels.index(row.level) if row.level in marker.levels else 1
        if row.level and row.level not in marker.levels:  # an allele
            counted = int(np.argmax([each.split("/").count(row.level) for each in marker.levels]))
        level = marker.levels[counted if rises else 1 - counted]
        marker.level_of_positives = level if is_clear else None
    if not row.label:
        marker.direction = ("higher" if rises else "lower") if is_clear else None
        return
    own = labels.index(row.label)
    high, low = (each if each != own else None for each in (marker.highest, marker.lowest))
    marker.highest, marker.lowest = (own, low) if rises or marker.levels else (high, own)
    if not is_clear:
        marker.highest = marker.lowest = None


def _count_levels(column: ColumnByClass, levels: tuple[str, ...], classes: list[Floats]) -> None:
    counts = np.array([[np.sum(each == code) for code in range(len(levels))] for each in classes])
    shares = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
    column.levels, column.counts = list(levels), counts.tolist()
    excess = shares - shares.mean(axis=0)
    if len(classes) == 2:
        column.level_of_positives = levels[int(np.argmax(shares[1] - shares[0]))]
    else:
        column.highest, level = divmod(int(excess.argmax()), len(levels))
        column.level_of_positives = levels[level]


def _describe_numbers(
    column: ColumnByClass, values: Floats, y: Ints, classes: list[Floats]
) -> None:
    measured = [np.sort(each[np.isfinite(each)]) for each in classes]
    known = ~np.isnan(values) & (y >= 0)
    column.values = [each.tolist() for each in measured]
    column.quartiles = [
        np.quantile(each, [0.25, 0.5, 0.75]).tolist() if len(each) else None for each in measured
    ]

    def against_the_rest(code: int) -> float:
        is_own = (y[known] == code).astype(np.int64)
        return auc(values[known], is_own) if len(set(is_own)) == 2 else 0.5

    if len(classes) == 2:
        column.auc = against_the_rest(1)
        direction = "higher" if column.auc > 0.5 else "lower"
        column.direction = direction if abs(column.auc - 0.5) >= LEAST_DIFFERENCE else None
    elif np.ptp(aucs := list(map(against_the_rest, range(len(classes))))) >= 2 * LEAST_DIFFERENCE:
        column.highest, column.lowest = int(np.argmax(aucs)), int(np.argmin(aucs))
    # Quartiles say little of a column such as a gene's presence.
    if len(distinct := np.unique(values[~np.isnan(values)])) == 2:
        codes = [np.searchsorted(distinct, each[~np.isnan(each)]).astype(float) for each in classes]
        _count_levels(column, tuple(f"{value:.12g}" for value in distinct), codes)


def typical_positive(columns: Columns, y: Ints) -> Floats:
    """Each column's commonest level among the positives, or their median as a lab would give it."""
    typical = np.zeros(len(columns))
    for index, values in enumerate(columns.values):
        known = np.isfinite(values)
        own = values[known & (y == 1)] if y[known].any() else values[known]
        if not len(own):
            continue
        if index in columns.levels:
            typical[index] = np.bincount(own.astype(int)).argmax()
        else:
            median = float(np.quantile(own, 0.5, method="lower"))
            finest = min(abs(median), values[known].std()) or abs(median) or 1
            typical[index] = round(median, 2 - int(np.floor(np.log10(finest))))
    return typical


def pearson(
    columns: Columns, column: int, level: int, outcome: Floats
) -> tuple[float | None, float | None]:
    """A term's correlation with the outcome and its p-value, over the samples that have it."""
    known = np.isfinite(columns.values[column]) & np.isfinite(outcome)
    term, outcome = columns.values[column, known], outcome[known]
    term = term if level == NUMERIC else (term == level).astype(float)
    if len(term) < 3 or not np.ptp(term) or not np.ptp(outcome):
        return None, None
    correlation, p_value = stats.pearsonr(term, outcome)
    return float(correlation), float(p_value)


def substitutes(dataset: Dataset, configuration: Configuration) -> list[StandInEntry]:
    features, names = dataset.features, dataset.features.names

    def correlation(feature: int, others: Ints) -> Floats:
        own = _unit_terms(features, feature)
        pairs = [(own @ _unit_terms(features, other).T).ravel() for other in others.tolist()]
        return np.array([each[np.abs(each).argmax()] for each in pairs])

    panel = configuration.final.panel.features[:MOST_DESCRIBED]
    return [
        StandInEntry(
            feature=names[found.feature],
            frequency=found.frequency,
            substitutes=[names[each] for each in found.substitutes],
            correlations=found.correlations,
            joint_frequency=found.joint_frequency,
        )
        for found in stand_ins(configuration.panels, panel, correlation)
    ]


def _unit_terms(features: Columns, feature: int) -> Floats:
    """Centred terms of unit length, with 0 for a gap: their products are correlations."""
    values = features.values[feature]
    known = np.isfinite(values)
    levels = len(features.levels.get(feature, ()))
    terms = np.where(known, values == np.c_[:levels] if levels else values[None], 0.0)
    terms = known * (terms - terms.sum(axis=1, keepdims=True) / max(1, known.sum()))
    return terms / np.maximum(np.linalg.norm(terms, axis=1, keepdims=True), 1e-300)
