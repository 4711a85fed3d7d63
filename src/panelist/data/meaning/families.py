"""Columns that are named and written alike, and so may come from one instrument."""

import re
from collections import Counter
from collections.abc import Sequence

import numpy as np

from panelist.arrays import Bools, Floats, Ints

LEAST_FAMILY = 10
_STEM = re.compile(r"[a-z]__|([^\W\d_]*)")  # the ranks of taxa share one
_MOST_STEMS = 8  # more are words that names happen to share, as genes' do
_ROWS = 24  # that show how a column is written
_MOST_APART = 50


def stems_of(names: Sequence[str]) -> list[str]:
    return [found[1] for found in map(_STEM.match, names) if found]


def families(names: Sequence[str], values: Floats) -> Ints:
    """A code for each column of `values`, from the stem of its name and its decimals."""
    stems = stems_of(names)
    common = {stem: count for stem, count in Counter(stems).items() if count >= LEAST_FAMILY}
    if len(common) > _MOST_STEMS or sum(common.values()) < 0.6 * len(names):
        common = {}
    code_of = {stem: code for code, stem in enumerate(common, 1)}
    family = np.array([code_of.get(stem, 0) for stem in stems], np.int64)
    some = values[:, :: 1 + values.shape[1] // _ROWS]
    some = np.where(np.abs(some) < 1e12, some, 0)
    form = np.zeros(len(names), np.int64)
    for scale in (1, 100):
        form += (np.abs(some * scale - np.rint(some * scale)) > 1e-6).any(axis=1)
    # A column of zeros and gaps shows little, and is taken to be written as its namesakes are.
    is_sparse = np.mean(some == some.min(axis=1, keepdims=True), axis=1) > 0.5
    for code in np.unique(family[is_sparse]).tolist():
        own = family == code
        form[own & is_sparse] = np.bincount(
            form[own & (np.ptp(some, axis=1) > 0)], None, 1
        ).argmax()
    return 3 * family + form


def set_apart(names: Sequence[str], values: Floats) -> Bools:
    """The few columns that stand beside an assay's many."""
    family = families(names, values)
    is_apart = np.bincount(family)[family] < 2 * LEAST_FAMILY
    return is_apart & (is_apart.sum() <= min(_MOST_APART, 0.3 * len(names)))
