"""Whole studies on real data, and the first paper's at its own shape: time, memory and AUC."""

import argparse
import tempfile
import time
from pathlib import Path

import pandas as pd

import panelist
from benchmarks.harness import as_dataset, in_a_fresh_process, planted
from panelist.methods import SELECTORS

FAMUSS = {"exclude": ["Center", "Term", "Status"]}
RLS = {"selector": "rls", "protocol": "loo"}
BLOCKS = {"each_block": True, "repeats": 1}
# name: (data set, rows drawn at random or None for all, options)
STUDIES = {
    "default-alzheimer": ("alzheimer_csf_apoe", None, {}),
    "default-leukemia": ("all_bcrabl", None, {}),
    "default-vantveer": ("vantveer", None, {}),
    "paper-1-shape": (None, None, {"preset": "double-bootstrap", "selector": "cart,rf,svm,lasso"}),
    "paper-1-colon": ("alon_colon", None, {"preset": "double-bootstrap"}),
    "paper-1-pneumo": (
        "pneumo_penicillin",
        None,
        {"preset": "double-bootstrap", "exclude": "lineage"},
    ),
    "rls-vantveer": ("vantveer", None, RLS | {"size": 12}),
    "rls-famuss": ("famuss_crp", None, RLS | FAMUSS | BLOCKS),
    "rls-asthma": (
        "asthma_snps",
        None,
        RLS | BLOCKS | {"outcome": "bmi", "split": "median", "exclude": "country"},
    ),
    "selectors-vantveer": (
        "vantveer",
        None,
        {"selector": list(SELECTORS), "protocol": "loo", "bags": 0, "folds": 2, "repeats": 1},
    ),
    "paper-2-famuss": ("famuss_crp", 225, FAMUSS | {"preset": "rls-comparison"}),
}


def run(name, data, out, jobs):
    data_set, rows, options = STUDIES[name]
    if data_set is None:
        source = as_dataset(*planted())
    else:
        source, options = data / "tidy" / f"{data_set}.csv.gz", {"outcome": "outcome"} | options
    if rows:
        drawn = pd.read_csv(source, dtype=str, keep_default_na=False).sample(rows, random_state=0)
        drawn.to_csv(source := out / f"{name}.csv", index=False)
    start = time.process_time()
    result = panelist.run(source, out=out / name, jobs=jobs, **options)
    return time.process_time() - start, result.verdict


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of public data sets")
    parser.add_argument("studies", nargs="*", default=list(STUDIES))
    parser.add_argument("--out", type=Path, help="keep the studies' folders here")
    parser.add_argument("--jobs", type=int)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        out = arguments.out or Path(scratch)
        out.mkdir(exist_ok=True)
        for name in arguments.studies:
            (seconds, verdict), peak = in_a_fresh_process(
                run, name, arguments.data, out, arguments.jobs
            )
            auc = "{estimate:.3f} ({low:.2f} to {high:.2f})".format(**verdict["auc"])
            print(
                f"| {name} | {seconds:,.0f} s | {peak:,.0f} MB | {verdict['pipeline']} | {auc} |",
                flush=True,
            )
