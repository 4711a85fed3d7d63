"""Turning complete columns into numeric terms."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from panelist.arrays import Bools, Floats, Ints

NUMERIC = -1


def starts_of_runs(codes: Ints) -> Bools:
    is_first = np.ones(len(codes), bool)
    is_first[1:] = codes[1:] != codes[:-1]
    return is_first


@dataclass(frozen=True, eq=False)
class Encoding:
    """A term for each numeric column, and an indicator for each level seen in training."""

    column_of_term: Ints
    level_of_term: Ints  # NUMERIC for a numeric column

    @classmethod
    def fit(cls, levels: Ints, is_genotype: Bools, seen: Bools) -> Self:
        """`seen` runs over the levels of all columns in turn."""
        if not len(seen):
            return cls(np.arange(len(levels)), np.full(len(levels), NUMERIC))
        slots = np.maximum(levels, 1)
        column = np.repeat(np.arange(len(levels)), slots)
        level = np.arange(len(column)) - (np.cumsum(slots) - slots)[column]
        is_numeric = levels[column] == 0
        level[is_numeric] = NUMERIC
        kept = is_numeric.copy()
        kept[~is_numeric] = seen
        column, level = column[kept], level[kept]
        # Two categories need one indicator. Genotypes get one each, as in Bobrowski et al.
        is_pair = (np.bincount(column, minlength=len(levels)) == 2) & ~is_genotype
        needed = ~(is_pair[column] & starts_of_runs(column))
        return cls(column[needed], level[needed])

    def only(self, terms: Bools | slice) -> Self:
        return type(self)(self.column_of_term[terms], self.level_of_term[terms])

    def apply(self, values: Floats) -> Floats:
        """Terms (terms, rows) of complete `values`; these themselves if all are numeric."""
        (indicators,) = (self.level_of_term != NUMERIC).nonzero()
        if not len(indicators) and len(self.column_of_term) == len(values):
            return values
        terms = values[self.column_of_term]
        step = 1 + 2**22 // max(1, values.shape[1])
        for start in range(0, len(indicators), step):
            part = indicators[start : start + step]
            terms[part] = terms[part] == self.level_of_term[part, None]
        return terms
