"""Genotypes that one cohort reports from the other DNA strand."""

from dataclasses import replace

import numpy as np

from panelist.arrays import Ints
from panelist.data.dataset import Columns
from panelist.data.reading.cells.genotypes import alleles_of, on_other_strand
from panelist.data.wording import listing


def on_one_strand(columns: Columns, cohorts: Ints, notes: list[str]) -> Columns:
    """That of the largest cohort. A/T and C/G read alike on both, and stay as they are."""
    levels, turned = dict(columns.levels), []
    largest, *others = (cohorts == code for code in np.argsort(-np.bincount(cohorts)))
    for at in sorted(each for each in columns.genotypes if len(alleles_of(levels[each])) > 2):
        codes = np.nan_to_num(columns.values[at], nan=-1).astype(np.int64)
        calls = np.array([*levels[at], ""], object)[codes]
        usual = alleles_of(set(calls[largest & (codes >= 0)]))
        for rows in (each & (codes >= 0) for each in others):
            mirrored = [*map(on_other_strand, calls[rows])]
            if (
                not alleles_of(set(calls[rows])) & usual
                and 0 < len(alleles_of(mirrored) | usual) < 3
            ):
                calls[rows] = mirrored
                turned.append(columns.names[at])
        names, place = np.unique(calls[codes >= 0], return_inverse=True)
        levels[at], columns.values[at, codes >= 0] = tuple(names), place
    if turned:
        shown = listing([*dict.fromkeys(turned)])
        notes.append(f"Read from the other DNA strand in some cohorts, and matched: {shown}.")
    return replace(columns, levels=levels)
