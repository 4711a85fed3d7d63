"""The default study on one core, beside cv.glmnet in the same folds and an earlier release."""

import argparse
import os
import subprocess
import sys
from pathlib import Path

import numpy as np

import panelist
from benchmarks.harness import seconds, seconds_in_r
from panelist.validation.resamples import cross_validation

SETS = ["alzheimer_csf_apoe", "all_bcrabl", "vantveer"]
TIMED = """
import sys, time, panelist
data = panelist.read(sys.argv[1], outcome="outcome")
panelist.run(data, jobs=1, progress=False, folds=2, repeats=1, bags=1)  # loads the kernels
start = time.process_time()
panelist.run(data, jobs=1, progress=False)
print(time.process_time() - start)
"""


def seconds_of_release(source, file):
    environment = os.environ | {"PYTHONPATH": str(source)}
    command = [sys.executable, "-c", TIMED, str(file)]
    return float(subprocess.run(command, env=environment, capture_output=True, check=True).stdout)


def seconds_of_glmnet(dataset):
    """In the study's own 50 folds, on its numeric columns with gaps at the mean."""
    numbers = np.delete(dataset.features.values, list(dataset.features.levels), axis=0)
    numbers = numbers[np.isfinite(numbers).any(axis=1)]
    numbers = np.where(np.isfinite(numbers), numbers, np.nanmean(numbers, axis=1, keepdims=True))
    folds = np.array(cross_validation(dataset.target, dataset.groups, 10, 5, 0))
    call = 'cv.glmnet(x, y, family = "binomial")'
    return len(folds) * seconds_in_r(["glmnet"], call, numbers.T, dataset.y, folds, passes=1)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of public data sets")
    parser.add_argument("sets", nargs="*", default=SETS)
    parser.add_argument("--release", type=Path, help="the src folder of an earlier release")
    given = parser.parse_args()
    for name in given.sets:
        file = given.data / "tidy" / f"{name}.csv.gz"
        data = panelist.read(file, outcome="outcome")
        ours = seconds(lambda data=data: panelist.run(data, jobs=1, progress=False), repeats=1)
        peers = [seconds_of_glmnet(data)]
        peers += [seconds_of_release(given.release, file)] if given.release else []
        cells = " | ".join(f"{peer:,.0f} s ({peer / ours:.1f}×)" for peer in peers)
        print(f"| `{name}` | {ours:.1f} s | {cells} |", flush=True)
