"""The projection from a third of a real cohort, beside the default study of all of it.

python -m benchmarks.questions.projection DATA_FOLDER [--draws N]
"""

import argparse
import time
from pathlib import Path

import numpy as np
import pandas as pd

import panelist
from benchmarks.questions.cohorts import some_samples, studied
from panelist.data.preparation.splits import assign_folds
from panelist.study.execution.progress import Progress
from panelist.study.questions.learning import learning
from panelist.validation.questions.associations.table import associations

SETS = ["alzheimer_csf_apoe", "sex_urine_lcms", "crc_kostic", "pneumo_penicillin"]
SETS += ["gravier_breast", "alzheimer_proteomics"]
NO_MARKERS = {"pneumo_penicillin": ["lineage"], "alzheimer_proteomics": ["site"]}


def projections(folder, name, draws):
    path = folder / "tidy" / f"{name}.csv.gz"
    data = panelist.read(path, outcome="outcome", assay="plain", exclude=NO_MARKERS.get(name))
    with studied(data) as (plan, worklist, comparison):
        truth, start = comparison.verdict.performance.estimate, time.process_time()
        learning(plan, worklist, Progress(), comparison)
        associations(data)
        print(
            f"{name}: curve and associations take {time.process_time() - start:.2f} s", flush=True
        )
    for draw in range(draws):
        rng = np.random.default_rng(draw // 3)
        third = assign_folds(data.y, np.ones_like(data.y), data.groups, 3, rng) == draw % 3
        with studied(some_samples(data, np.flatnonzero(third))) as (plan, worklist, comparison):
            found = learning(plan, worklist, Progress(), comparison)
        if found and found.projection:
            projected = found.projection[-1].performance
            yield {
                "set": name,
                "whole": truth,
                "error": projected.estimate - truth,
                "absolute": abs(projected.estimate - truth),
                "absolute if flat": abs(comparison.verdict.performance.estimate - truth),
                "covered": projected.low <= truth <= projected.high,
                "width": projected.high - projected.low,
            }


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--draws", type=int, default=3)
    parser.add_argument("--sets", nargs="+", default=SETS)
    arguments = parser.parse_args()
    folder, draws = arguments.folder, arguments.draws
    rows = [row for name in arguments.sets for row in projections(folder, name, draws)]
    table = pd.DataFrame(rows).set_index("set").astype(float)
    print(table.round(3).to_string(), table.mean().round(3).to_string(), sep="\n")
