"""Small made-up cohorts and quick settings for the tests of whole studies."""

import subprocess
import sys

import numpy as np
import pandas as pd

import panelist

QUICK = {"selector": "auc", "size": 3, "folds": 4, "repeats": 1}
COMMAND = [sys.executable, "-m", "panelist"]


def cohort(samples=80, features=12, shift=1.5, seed=0, mixed=False):
    """Markers m0 to m2 differ between the classes. `mixed` adds genotypes, text and gaps."""
    rng = np.random.default_rng(seed)
    y = np.arange(samples) % 2
    values = rng.standard_normal((samples, features))
    values[:, :3] += shift * y[:, None]
    frame = pd.DataFrame(values, columns=[f"m{column}" for column in range(features)])
    if mixed:
        frame = frame.mask(rng.random(frame.shape) < 0.08)
        for number in range(3):
            alleles = rng.binomial(2, 0.2 + 0.5 * y * (number == 0 and shift > 0))
            genotypes = pd.Series(np.array(["AA", "AG", "GG"])[alleles])
            frame[f"rs{number}"] = genotypes.mask(rng.random(samples) < 0.08)
        frame["smoker"] = rng.choice(["never", "former", "current"], samples)
    ids = [f"s{seed}-{row:03}" for row in range(samples)]
    return pd.concat(
        [pd.DataFrame({"sample": ids, "status": np.where(y, "case", "control")}), frame], axis=1
    )


def study(frame=None, **options):
    frame = cohort() if frame is None else frame
    quick = dict(QUICK)
    if options.get("protocol") == "bootstrap":
        del quick["folds"], quick["repeats"]
    if options.get("selector") == "none":
        del quick["size"]
    return panelist.run(frame, **{"outcome": "status", "progress": False} | quick | options)


def command(*arguments, **options):
    return subprocess.run(
        [*COMMAND, *map(str, arguments)], capture_output=True, text=True, **options
    )


def results_in(folder):
    """Every file of a study that must not depend on how it was computed."""
    names = ["result.json", "details.json", "predictions.csv", "selections.csv", "model/model.json"]
    return {name: (folder / name).read_bytes() for name in names}
