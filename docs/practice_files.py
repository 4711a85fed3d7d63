"""Writes the invented files that the manual uses into the current folder.

Six of 400 genes differ between cases and controls, and three of them shorten survival.
"""

from pathlib import Path

import numpy as np
import pandas as pd

GENES = [f"gene{number:03}" for number in range(1, 401)]


def cohort(prefix, size, seed):
    levels = np.random.default_rng(0).normal(5, 1.2, len(GENES))
    rng = np.random.default_rng(seed)
    case = rng.permutation(size) % 2 == 1
    departures = rng.normal(size=(size, len(GENES)))
    departures[:, :6] += np.outer(case, [1.3, -1.2, 1.1, 1, -0.8, 0.8])
    depth = rng.lognormal(0, 0.3, (size, 1))
    ids = pd.Index([f"{prefix}{number:03}" for number in range(1, size + 1)], name="sample")
    counts = pd.DataFrame(rng.poisson(depth * np.exp(levels + departures / 2)), ids, GENES)
    burden = departures[:, :3] @ [0.6, -0.6, 0.6]
    death, last_visit = rng.exponential(60 * np.exp(-burden)), rng.uniform(12, 72, size)
    sheet = {
        "status": np.where(case, "case", "control"),
        "age": rng.normal(60 + 3 * case, 9).round().astype(int),
        "sex": rng.choice(["female", "male"], size),
        "crp": rng.lognormal(1 + 0.5 * case, 0.7).round(1),
        "months": np.minimum(death, last_visit).round(1),
        "died": np.where(death < last_visit, "yes", "no"),
        "score": (20 + 4 * burden + rng.normal(0, 3, size)).round(1),
        "stage": pd.qcut(burden + rng.normal(0, 0.4, size), 3, ["early", "middle", "late"]),
    }
    return counts.T.rename_axis("gene"), pd.DataFrame(sheet, ids)


if __name__ == "__main__":
    cohorts = {"": cohort("S", 100, 1), "new_": cohort("N", 60, 2), "large_": cohort("L", 600, 3)}
    for name, (counts, sheet) in cohorts.items():
        counts.to_csv(f"{name}counts.csv")
        sheet.to_csv(f"{name}sheet.csv")
    # Another laboratory's assay reads some genes too high, and others too low.
    counts, sheet = cohort("C", 60, 4)
    bias = np.r_[1.4, 0.7, 1.4, 1.4, 0.7, 1.4, np.ones(len(GENES) - 6)]
    counts.mul(bias, axis=0).round().astype(int).to_csv("clinic_counts.csv")
    sheet.to_csv("clinic_sheet.csv")
    for seed, name in enumerate(("north", "south", "west"), 5):
        counts, sheet = cohort(name[0].upper() + "H", 60, seed)
        sheet[["status"]].join(counts.T).to_csv(f"{name}.csv")
    genes = cohorts[""][0]
    proteins = np.random.default_rng(8).normal(10, 1, (30, genes.shape[1])).round(3)
    names = pd.Index([f"protein{number:02}" for number in range(1, 31)], name="protein")
    pd.DataFrame(proteins, names, genes.columns).to_csv("proteins.csv")
    Path("assayable.txt").write_text("\n".join(GENES[:40:2]))
    weights = "feature,weight\n(intercept),-3.4\nage,0.04\ncrp,0.2\nsex=male,0.1\n"
    Path("weights.csv").write_text(weights)
    sheet = cohorts[""][1]
    by_age = sheet.groupby("status")["age"].rank(method="first").astype(int)
    sheet[["status", "crp"]].assign(set=by_age).to_csv("matched_sheet.csv")
    swapped = np.arange(len(sheet)) % 8 == 0
    sheet.assign(plate=np.where((sheet["status"] == "case") ^ swapped, "P1", "P2")).to_csv(
        "plates.csv"
    )
