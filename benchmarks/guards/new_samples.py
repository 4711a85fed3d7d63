"""How often `predict` judges ordinary new samples, and how often it catches wrong ones."""

import argparse
from collections import defaultdict
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

import panelist
from panelist.study.results.migrations.format_1 import implied_reference

TWO_CLASSES = [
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
SURVIVAL = {"outcome": "event", "time": "time"}
SETS = {f"tidy/{name}": {"outcome": "outcome"} for name in TWO_CLASSES}
SETS |= {f"survival/{name}": SURVIVAL for name in ("pbc", "gbsg", "breast_gse7390", "dlbcl_chop")}
SETS |= {
    f"classes/{name}": {"outcome": "outcome", "classes": "all"}
    for name in ("breast_tcga_train", "breast_sorlie", "gastric_nmr")
}
SETS |= {
    f"continuous/{name}": {"outcome": "outcome", "continuous": True}
    for name in ("riboflavin", "eye_trim32", "vaginal_ph", "prostate_purity")
}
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
    "negative": lambda x: -x if x.min() > 0 else None,
    "3 × the highest": lambda x: 0 * x + 3 * x.max() if x.min() > 0 else None,
    "± 2 SDs": lambda x: x + 2 * x.std() * (-1 if x.min() > 2 * x.std() else 1),
}
OF_CODES = {"codes + 1": lambda x: x + 1, "a code 2 too high": lambda x: 0 * x + x.max() + 2}
ROWS_ALONE = 5


def table(folder, name):
    return pd.read_csv(folder / f"{name}.csv.gz", dtype={"sample": str}, low_memory=False)


def model_of(frame, **options):
    """Where the study asks a question, its first answer is taken."""
    try:
        result = panelist.run(frame, **STUDY | options)
    except panelist.Stop as stop:
        return model_of(frame, **options | stop.choices[0].options)
    return result.models[result.verdict["pipeline"]]


def alike_in_outcome(new, options):
    """Cohorts of one class, of the highest or lowest fifth, or of early events or survivors."""
    if "time" in options:
        fifth = len(new) // 5
        return [new[new["event"] == 1].nsmallest(fifth, "time"), new.nlargest(fifth, "time")]
    if "continuous" in options:
        return [pick(len(new) // 5, "outcome") for pick in (new.nsmallest, new.nlargest)]
    return [rows for _, rows in new.groupby("outcome")]


def halves(folder, seed, format_1=False):
    """A model from each half of each set, one of 10 markers and one of 3, with the other half."""
    for name, options in SETS.items():
        frame = table(folder, name)
        frame = frame.drop(columns=["site", "country", "lineage", "subject"], errors="ignore")
        frame = frame.iloc[np.random.default_rng(seed).permutation(len(frame))]
        if "classes" in options:  # so that each half has enough of a rare one
            frame = frame.sort_values("outcome", kind="stable")
        for half, size in enumerate((10, 3)):
            model = model_of(frame[half::2], size=min(size, frame.shape[1] - 3), **options)
            if format_1:
                implied = implied_reference(model.fitted.columns, model.fitted.scorer)
                model = type(model)(replace(model.fitted, reference=implied))
            new, needed = frame[1 - half :: 2], model.feature_names_in_
            yield (
                name,
                model,
                new[needed],
                [each[needed] for each in alike_in_outcome(new, options)],
            )


def fates(model, frame):
    """Which rows get no prediction, and which a flag. A cohort that is refused gets none."""
    with suppress(panelist.InputError):
        predict = getattr(model, "predict_risk", model.predict)
        return pd.isna(predict(frame)), model.flags(frame) != ""
    return np.ones((2, len(frame)), bool)


def mistakes(model, new):
    """Each error in all the columns that it suits, and in the one that is relied on most."""
    by_reliance = np.array(model.panel)[np.argsort(-model.fitted.reference.reliance)]
    numeric = [each for each in by_reliance if new[each].dtype.kind in "if"]
    measured = [each for each in numeric if new[each].nunique() > 3]
    coded = [each for each in numeric if set(new[each].dropna()) == {0, 1}]
    for errors, suited in ((ERRORS, measured), (OF_CODES, coded)):
        for error, change in errors.items():
            changed = {each: change(new[each].astype(float)) for each in suited}
            for extent, columns in (("all", suited), ("one", suited[:1])):
                if columns and all(changed[each] is not None for each in columns):
                    yield error, extent, new.assign(**{each: changed[each] for each in columns})
    if model.fitted.profiles:
        yield "a normalised profile logged", "all", np.log2(1 + new)
        yield "a normalised marker empty", "one", new.assign(**{measured[0]: np.nan})


def try_errors(model, new, caught):
    for error, extent, wrong in mistakes(model, new):
        caught[error, "cohort", extent].append(np.mean(fates(model, wrong), axis=1) > 0.5)
        differs = (wrong.ne(new) & new.notna()).any(axis=1)
        for row in np.flatnonzero(differs)[:ROWS_ALONE]:
            caught[error, "row", extent].append(np.ravel(fates(model, wrong[row : row + 1])))


def measure(models, with_errors=True):
    caught, totals = defaultdict(list), np.zeros(5, int)
    print("| Set | Markers | Rows | No prediction | Flagged | Cohorts of one kind | Refused |")
    for name, model, new, alike in models:
        refused = sum(fates(model, rows)[0].mean() > 0.5 for rows in alike)
        counts = len(new), *np.sum(fates(model, new), axis=1), len(alike), refused
        totals += counts
        print("", name, len(model.panel), *counts, "", sep=" | ")
        if with_errors:
            try_errors(model, new, caught)
    print("", "All", "", *totals, "", sep=" | ")
    print("\nStopped (stopped or flagged), of so many:")
    print("| Error | Cohort, all columns | Cohort, one | Row, all columns | Row, one |")
    for error in dict.fromkeys(error for error, _, _ in caught):
        cells = [
            caught.get((error, who, extent))
            for who in ("cohort", "row")
            for extent in ("all", "one")
        ]
        shown = (
            "{:.0%} ({:.0%}) of {}".format(*np.mean(each, axis=0), len(each)) if each else ""
            for each in cells
        )
        print("", error, *shown, "", sep=" | ")


def other_cohorts(folder):
    """Real second cohorts, of which some differ from the first by more than their outcomes."""
    crc = table(folder, "cohorts/crc/all").drop(columns=["age", "sex", "BMI"])
    cohorts = {name: rows.drop(columns="study") for name, rows in crc.groupby("study")}
    studies = [(name, rows, {"outcome": "outcome"}, cohorts) for name, rows in cohorts.items()]
    for first, second, options in (
        ("survival/rotterdam", "survival/gbsg", SURVIVAL),
        ("survival/dlbcl_chop", "survival/dlbcl_rchop", SURVIVAL),
        ("classes/breast_tcga_train", "classes/breast_tcga_test", SETS["classes/gastric_nmr"]),
        ("continuous/labor_train", "continuous/labor_validation", {"outcome": "outcome"}),
    ):
        studies.append((first, table(folder, first), options, {second: table(folder, second)}))
    print("\n| Study | Other cohort | Without a prediction |")
    for name, rows, options, others in studies:
        model = model_of(rows, **options)
        for other in sorted(others.keys() - {name}):
            print("", name, other, f"{fates(model, others[other])[0].mean():.0%}", "", sep=" | ")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="of the public data sets")
    parser.add_argument("--seed", type=int, default=2, help="of the split; 0 and 1 set the limits")
    parser.add_argument("--format-1", action="store_true", help="use only what that format holds")
    arguments = parser.parse_args()
    measure(halves(arguments.folder, arguments.seed, arguments.format_1))
    other_cohorts(arguments.folder)
