"""The default study on one core, beside adelie and abess in its folds, and an earlier release."""

import argparse
import os
import pickle
import re
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

import panelist
from benchmarks.speed.scale import generated
from panelist.study.config.resolve import resolve
from panelist.study.plan import Plan

OF_CLASSES, OF_SURVIVAL = {"classes": "all"}, {"outcome": "event", "time": "time"}
REAL = {
    "tidy/cachexia": {},
    "tidy/alzheimer_csf_apoe": {},
    "tidy/t2d_qin": {},
    "tidy/gravier_breast": {},
    "tidy/singh_prostate": {},
    "continuous/eye_trim32": {},
    "continuous/riboflavin": {},
    "survival/gbsg": OF_SURVIVAL,
    "survival/breast_gse3143": OF_SURVIVAL,
    "survival/rotterdam": OF_SURVIVAL,
    "classes/breast_sorlie": OF_CLASSES,
}
SIMULATED = [
    *((rows, 50, "two classes") for rows in (5_000, 20_000)),
    *((2_000, 200, kind) for kind in ("continuous", "survival", "four classes")),
]
TIMED = """
import pickle, sys, time, panelist
source, options = pickle.load(open(sys.argv[1], "rb"))
data = panelist.read(source, **options)
panelist.run(data, jobs=1, progress=False, folds=2, repeats=1, size=2)  # loads the kernels
start = time.process_time()
panelist.run(data, jobs=1, progress=False)
print(time.process_time() - start)
"""
PATIENCE = 30  # seconds for a peer's two fits; one that has finished neither counts as this slow


def output(command, timeout=None, **environment):
    environment = os.environ | {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"} | environment
    try:
        printed = subprocess.check_output(command, env=environment, timeout=timeout)
    except subprocess.TimeoutExpired as late:
        printed = late.output or str(timeout)
    return float(printed.split()[-1])


def of_peers(python, source, options, folder):
    """The quicker of two of the study's own folds, times their number. Gaps get the mean."""
    data = panelist.read(source, **options)
    plan = Plan.of(data, resolve({}, data))
    X = np.nan_to_num(plan.with_strays(plan.pipelines[0]).features.values, nan=np.nan).T
    X = np.where(np.isnan(X), np.nan_to_num(np.nanmean(X, axis=0)), X)
    arrays = data.target.arrays
    y = next(arrays[name] for name in ("y", "values", "time") if name in arrays) * 1.0
    folds = [each.weights for each in plan.resamples[:2]]
    np.savez(file := folder / "fit.npz", X=X, y=y, event=arrays.get("event", y) * 1.0, folds=folds)
    script = Path(__file__).with_name("peers.py")
    return [
        len(plan.resamples) * output([python, "-P", script, name, data.target.kind, file], PATIENCE)
        for name in ("adelie", "abess")
    ]


def studies(data):
    for name, options in REAL.items():
        yield f"`{name.split('/')[1]}`", data / f"{name}.csv.gz", {"outcome": "outcome"} | options
    for rows, features, kind in SIMULATED:
        yield f"{rows:,} × {features}, {kind}", *generated(rows, features, 0, kind)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of public data sets")
    parser.add_argument("--only", default="", help="a pattern to find in the names")
    parser.add_argument("--peers", help="a Python interpreter that has adelie and abess")
    parser.add_argument("--release", help="the src folder of an earlier release")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        for name, source, options in studies(given.data):
            if re.search(given.only, name):
                (file := Path(scratch, "study")).write_bytes(pickle.dumps((source, options)))
                ours = output(timed := [sys.executable, "-c", TIMED, file])
                others = of_peers(given.peers, source, options, file.parent) if given.peers else []
                others += [output(timed, PYTHONPATH=given.release)] if given.release else []
                cells = " | ".join(f"{each:,.1f} s ({each / ours:.1f}×)" for each in others)
                print(f"| {name} | {ours:.1f} s | {cells} |", flush=True)
