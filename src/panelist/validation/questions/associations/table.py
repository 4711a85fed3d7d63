"""The table of associations: a row for each feature."""

import numpy as np
import pandas as pd
from msgspec import Struct, structs

from panelist.arrays import Array, Floats, Ints
from panelist.data.dataset import Dataset
from panelist.validation.questions.associations.sampling import Sampling
from panelist.validation.questions.associations.terms import Terms
from panelist.validation.questions.kind import kind_of

FEWEST_SAMPLES = 10  # that have a feature, unless they are half of the cohort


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
    features, outcome = dataset.features, dataset.target
    terms, count = Terms.of(features), len(features)
    samples, sampling = np.sum(~np.isnan(features.values), axis=1), sampling_of(dataset)
    numbers, texts = np.full((7, count), np.nan), np.full((3, count), "", object)
    if len(terms.column):
        effects, of_tests, scales = (kind := kind_of(outcome)).effects(dataset, terms, sampling)
        owner = np.tile(terms.column, len(of_tests) // len(terms.column))
        of_tests[samples[owner] < min(FEWEST_SAMPLES, len(outcome) / 2)] = np.nan
        if dataset.is_candidate is not None:
            of_tests[~dataset.is_candidate[owner]] = np.nan
        tested, best, p = _simes(of_tests, owner)
        response, term = np.divmod(best, len(terms.column))
        numbers[:3, tested], numbers[6, tested] = effects[:, best], p
        for code, order in enumerate(orders := outcome.orders):
            if (own := response == code).any():
                values = terms.values[term[own]]
                numbers[3:6, tested[own]] = kind.concordances(values, outcome, order, sampling)
        texts[:2, tested] = scales[term], np.array(terms.level, object)[term]
        if len(orders) > 1:
            texts[2, tested] = np.array([*outcome.class_sizes], object)[response]
    rank = np.argsort(numbers[6], kind="stable")
    (effect, low, high, auc, auc_low, auc_high, p), (scale, level, label) = (
        each[:, rank] for each in (numbers, texts)
    )
    names = np.array(features.names, object)
    return Associations(
        *(names[rank], effect, low, high, scale, auc, auc_low, auc_high),
        *(p, _benjamini_hochberg(p), samples[rank], level, label),
    )


def sampling_of(dataset: Dataset) -> Sampling:
    return Sampling.of(dataset.features, dataset.target, dataset.groups)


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
