"""Time one fit of each rival of the default study as the samples grow, on one core.

Selectors get 50 numeric features, and then also a text column of 800 levels that means nothing.
Classifiers get the first ten features, and score a tenth as many samples.
"""

from dataclasses import replace

import numpy as np

from benchmarks.harness import planted, seconds
from panelist.classifiers import CART, SVM, LinearSVM, LogisticLasso, RandomForest
from panelist.data.preparation.training import Training
from panelist.selectors import CARTSelector, ForestSelector, LassoSelector, SVMSelector

FEATURES, LEVELS = 50, 800
SAMPLES = [2_000, 20_000]


def cohort(samples, features=FEATURES, levels=0):
    X, y = planted(samples, FEATURES, 3 * samples // 10, shift=0.5)
    level = np.random.default_rng(1).integers(max(levels, 1), size=samples)
    X = np.column_stack([X[:, :features], level[:, None] == np.unique(level)[:levels]])
    data = Training.of((X - X.mean(axis=0)) / X.std(axis=0), y)
    feature_of_term = np.minimum(np.arange(data.terms), features)
    nominal = np.unique(feature_of_term) == features
    return replace(data, feature_of_term=feature_of_term, nominal=nominal)


def fit(method, data):
    data, rng = data.only(np.arange(data.terms)), np.random.default_rng(0)  # shares nothing
    if hasattr(method, "select"):
        method.select(data, 20, rng)
    else:
        method.train(data, rng).score(data.columns[:, ::10].copy())


def print_row(method, note="", samples=SAMPLES, **shape):
    cohorts = [cohort(count, **shape) for count in samples]
    few, many = (seconds(lambda data=data: fit(method, data), 1) for data in cohorts)
    print(f"| {type(method).__name__}{note} | {few:.3f} s | {many:.3f} s | {many / few:.1f}× |")


if __name__ == "__main__":
    print("| Method | 2,000 samples | 20,000 samples | Ratio |\n|---|---|---|---|")
    selectors = [CARTSelector(), ForestSelector(), SVMSelector(), LassoSelector()]
    for selector in selectors:
        print_row(selector)
    for classifier in [CART(), RandomForest(), LinearSVM(), LogisticLasso()]:
        print_row(classifier, features=10)
    print_row(SVM(), ", 2,000 and 5,000 samples", [2_000, 5_000], features=10)
    for selector in selectors:
        print_row(selector, f", {LEVELS} levels", levels=LEVELS)
