"""The table of associations: a row for each feature."""

import numpy as np
import pandas as pd
from msgspec import Struct, structs
from scipy.special import stdtr, stdtrit

from panelist.arrays import Array, Floats, Ints
from panelist.data.dataset import Dataset
from panelist.data.preparation.normalisation import NORMALISERS
from panelist.outcomes.classes import Classes
from panelist.outcomes.continuous import Continuous
from panelist.outcomes.survival import Survival
from panelist.validation.associations.concordance import concordances
from panelist.validation.associations.cox import cox_effects
from panelist.validation.associations.linear import linear_effects
from panelist.validation.associations.terms import Terms, covariate_basis
from panelist.validation.parts import orders


class Associations(Struct, frozen=True, eq=False):
    """Columns in rising order of p. Features that cannot be tested come last, with NaN."""

    feature: Array
    effect: Floats
    effect_low: Floats
    effect_high: Floats
    scale: Array  # what the effect is, such as "log2 fold change"
    auc: Floats  # the concordance for a value or a time; below 0.5 where high means less
    auc_low: Floats
    auc_high: Floats
    p: Floats
    q: Floats
    samples: Ints  # that have a value
    level: Array  # of a category the most telling level, and of a genotype the counted allele
    label: Array  # of several classes, the one that differs most from the rest

    def table(self) -> pd.DataFrame:
        return pd.DataFrame(structs.asdict(self))


def associations(dataset: Dataset) -> Associations:
    """`dataset` holds normalised values. Effects and p are adjusted for covariates; AUCs not."""
    features, outcome, groups = dataset.features, dataset.target, dataset.groups
    terms, count = Terms.of(features), len(features)
    numbers, texts = np.full((7, count), np.nan), np.full((3, count), "", object)
    if len(terms.column):
        estimate, error, freedom = _effects(dataset, terms)
        of_tests = 2 * stdtr(freedom, -np.abs(estimate) / error)
        tested, best, p = _simes(
            of_tests, np.tile(terms.column, len(estimate) // len(terms.column))
        )
        response, term = np.divmod(best, len(terms.column))
        distinct, place = np.unique(freedom[best], return_inverse=True)
        reach = stdtrit(distinct, 0.975)[place] * error[best]
        effect = estimate[best] + np.outer([0, -1, 1], reach)
        is_ratio = isinstance(outcome, Survival)
        numbers[:3, tested] = np.exp(effect.clip(-100, 100)) if is_ratio else effect
        numbers[6, tested] = p
        for code, order in enumerate(orders(outcome)):
            if (own := response == code).any():
                numbers[3:6, tested[own]] = concordances(terms.values[term[own]], order, groups)
        texts[:2, tested] = _scales(dataset, terms)[term], np.array(terms.level, object)[term]
        if isinstance(outcome, Classes):
            texts[2, tested] = np.array(outcome.classes, object)[response]
    rank = np.argsort(numbers[6], kind="stable")
    (effect, low, high, auc, auc_low, auc_high, p), (scale, level, label) = (
        each[:, rank] for each in (numbers, texts)
    )
    names, samples = np.array(features.names, object), np.sum(~np.isnan(features.values), axis=1)
    return Associations(
        *(names[rank], effect, low, high, scale, auc, auc_low, auc_high),
        *(p, _benjamini_hochberg(p), samples[rank], level, label),
    )


def _effects(dataset: Dataset, terms: Terms) -> Floats:
    """(3, responses × terms)"""
    outcome, groups = dataset.target, dataset.groups
    covariates, is_number = covariate_basis(dataset.covariates), np.array(terms.unit) == ""
    if isinstance(outcome, Survival):
        return np.array(cox_effects(terms.values, outcome, covariates, groups, is_number))
    assay = np.zeros(len(dataset.features), np.int64)
    for number, each in enumerate(dataset.assays, 1):
        assay[each.columns] = number
    family = np.where(is_number, assay[terms.column], -1)
    responses = outcome.response(np.ones_like(groups))
    found = [linear_effects(terms.values, each, covariates, groups, family) for each in responses]
    return np.concatenate(found, axis=1)


def _scales(dataset: Dataset, terms: Terms) -> Array:
    unit = np.array(terms.unit, object)
    if isinstance(dataset.target, Survival):
        per = {"": " per SD", "alleles": " per allele", "share": ""}
        return np.array([f"hazard ratio{per[each]}" for each in unit], object)
    scale = np.where(unit == "", "difference", "difference in " + unit)
    for assay in dataset.assays:
        if assay.kind in NORMALISERS:
            scale[np.isin(terms.column, assay.columns)] = "log2 fold change"
    return scale + " per unit of outcome" if isinstance(dataset.target, Continuous) else scale


def _simes(p: Floats, feature: Ints) -> tuple[Ints, Ints, Floats]:
    """The features that have a test, the best test of each, and one p for all of its tests."""
    tests = np.flatnonzero(~np.isnan(p))
    tests = tests[np.lexsort((p[tests], feature[tests]))]
    tested, starts, sizes = np.unique(feature[tests], return_index=True, return_counts=True)
    rank = 1 + np.arange(len(tests)) - starts.repeat(sizes)
    return tested, tests[starts], np.minimum.reduceat(p[tests] * sizes.repeat(sizes) / rank, starts)


def _benjamini_hochberg(rising: Floats) -> Floats:
    scaled = rising * np.count_nonzero(~np.isnan(rising)) / np.arange(1, len(rising) + 1)
    return np.fmin.accumulate(scaled[::-1])[::-1]
