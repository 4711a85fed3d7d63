"""How often `predict` gives ordinary new samples a class, and how often it catches other units."""

import argparse
from collections import defaultdict
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

import panelist
from panelist.study.results.migrations.format_1 import implied_reference

SETS = [
    "alon_colon",
    "alzheimer_csf_apoe",
    "alzheimer_proteomics",
    "asthma_snps",
    "cachexia",
    "cfs_nmr",
    "crc_kostic",
    "crohn_ileum_16s",
    "famuss_crp",
    "golub_leukemia",
    "gravier_breast",
    "labor_train",
    "lung_serum_gcms",
    "lymphoma_shipp",
    "pneumo_penicillin",
    "sex_urine_lcms",
    "ssi_multiomics",
    "t2d_qin",
]
STUDY = {"selector": "stagewise", "folds": 3, "repeats": 1, "jobs": 1, "progress": False}
ERRORS = {
    "× 1000": lambda x: x * 1000,
    "÷ 1000": lambda x: x / 1000,
    "× 10": lambda x: x * 10,
    "÷ 18": lambda x: x / 18,
    "+ 4 SDs": lambda x: x + 4 * x.std(),
    "log2": lambda x: np.log2(x + (x.min() == 0)) if x.min() >= 0 else None,
    "log10": lambda x: np.log10(x + (x.min() == 0)) if x.min() >= 0 else None,
    "unlogged": lambda x: 2**x if x.abs().max() < 40 else None,
    "z-scored": lambda x: (x - x.mean()) / x.std(),
}
ROWS_ALONE = 10


def halves(folder, seed, format_1=False):
    """A model from each half of each set, one of 10 markers and one of 3, with the other half."""
    for name in SETS:
        frame = pd.read_csv(folder / f"{name}.csv.gz", dtype={"sample": str}, low_memory=False)
        frame = frame.drop(columns=["site", "country", "lineage", "subject"], errors="ignore")
        frame = frame.iloc[np.random.default_rng(seed).permutation(len(frame))]
        for half, size in enumerate((10, 3)):
            result = panelist.run(frame[half::2], outcome="outcome", size=size, **STUDY)
            model = result.models[result.verdict["pipeline"]]
            if format_1:
                implied = implied_reference(model.fitted.columns, model.fitted.scorer)
                model = type(model)(replace(model.fitted, reference=implied))
            yield name, model, frame[1 - half :: 2][["outcome", *model.panel]]


def withheld(model, frame):
    """Which rows get no class; None if the cohort is refused."""
    try:
        return pd.isna(model.predict(frame))
    except panelist.InputError:
        return None


def try_errors(model, new, caught):
    """Errors in every measured column, and in the one that the model relies on most."""
    by_reliance = np.array(model.panel)[np.argsort(-model.fitted.reference.reliance)]
    measured = [each for each in by_reliance if new[each].dtype.kind in "if"]
    measured = [each for each in measured if new[each].nunique() > 3]
    for error, change in ERRORS.items():
        changed = {each: change(new[each].astype(float)) for each in measured}
        for extent, columns in (("all", measured), ("one", measured[:1])):
            if not columns or any(changed[each] is None for each in columns):
                continue
            wrong = new.assign(**{each: changed[each] for each in columns})
            caught[error, "cohort", extent].append(withheld(model, wrong) is None)
            differs = ((wrong[columns] - new[columns]).abs() > 0).any(axis=1)
            for row in np.flatnonzero(differs)[:ROWS_ALONE]:
                caught[error, "row", extent].append(withheld(model, wrong[row : row + 1])[0])


def measure(models):
    caught, totals, refused = defaultdict(list), np.zeros(4, int), []
    print("| Set | Markers | Rows | No class | For want of values | Flagged |")
    for name, model, new in models:
        none = withheld(model, new)
        refused += [withheld(model, rows) is None for _, rows in new.groupby("outcome")]
        flags = pd.Series(["refused"] * len(new) if none is None else model.flags(new))
        counts = len(new), len(new) if none is None else none.sum()
        counts += flags.str.startswith("too few").sum(), (flags != "").sum()
        totals += counts
        print("", name, len(model.panel), *counts, "", sep=" | ")
        try_errors(model, new, caught)
    print("", "All", "", *totals, "", sep=" | ")
    print(f"\nCohorts of one class that were refused: {sum(refused)} of {len(refused)}\n")
    print("| Error | Cohort, all columns | Cohort, one | Row, all columns | Row, one |")
    for error in ERRORS:
        cells = [
            caught[error, who, extent] for who in ("cohort", "row") for extent in ("all", "one")
        ]
        print("", error, *(f"{np.mean(each):.0%} of {len(each)}" for each in cells), "", sep=" | ")


def validate_labor(folder):
    result = panelist.run(folder / "labor_train.csv.gz", outcome="outcome", **STUDY)
    for rescale in (False, True):
        new = folder / "labor_validation.csv.gz"
        found = result.predict(new, outcome="outcome", rescale=rescale).validation
        print(f"labor_validation, {rescale=}: {found['samples']} samples, AUC {found['auc']}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="of the tidy public data sets")
    parser.add_argument("--seed", type=int, default=2, help="of the split; 0 and 1 set the limits")
    parser.add_argument("--format-1", action="store_true", help="use only what that format holds")
    arguments = parser.parse_args()
    measure(halves(arguments.folder, arguments.seed, arguments.format_1))
    validate_labor(arguments.folder)
