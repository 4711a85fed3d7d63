"""Processor time and peak memory of the default study, by the data's shape and kind of outcome."""

import argparse
import re
import time

import numpy as np
import pandas as pd

import panelist
from benchmarks.harness import in_a_fresh_process

KINDS = ["two classes", "continuous", "survival", "four classes"]
# Samples, features, the levels of a text column that means nothing, and the kind of outcome.
STUDIES = [
    *((200, 500, 0, kind) for kind in KINDS),
    *((200, 5000, 0, kind) for kind in KINDS),
    (200, 50_000, 0, KINDS[0]),
    (2000, 50, 0, KINDS[0]),
    (2000, 50, 800, KINDS[0]),
    (20_000, 50, 0, KINDS[0]),
]


def generated(rows, features, levels, kind):
    """Ten of the features and as much noise make the burden, which decides the outcome."""
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.standard_normal((rows, features))).add_prefix("m")
    burden = frame.iloc[:, :10].sum(axis=1) / 10**0.5 + rng.normal(0, 0.7, rows)
    onset, visit = rng.exponential(np.exp(-burden)), rng.exponential(2, rows)
    columns, options = {
        "two classes": ({"outcome": burden > burden.quantile(0.7)}, {}),
        "continuous": ({"outcome": burden}, {}),
        "survival": (
            {"outcome": onset < visit, "time": np.minimum(onset, visit)},
            {"time": "time"},
        ),
        "four classes": ({"outcome": pd.qcut(burden, 4, list("ABCD"))}, {"classes": "all"}),
    }[kind]
    if levels:
        columns["town"], options = (
            [f"t{at}" for at in rng.integers(levels, size=rows)],
            {"keep": "town"},
        )
    return pd.concat([frame, pd.DataFrame(columns)], axis=1), options | {"outcome": "outcome"}


def timed_study(rows, features, levels, kind):
    frame, options = generated(80, 40, 0, kind)
    panelist.run(frame, repeats=1, progress=False, **options)  # loads the kernels
    frame, options = generated(rows, features, levels, kind)
    start = time.process_time()
    panelist.run(frame, jobs=1, progress=False, **options)
    return time.process_time() - start


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", default="", help="a pattern to find in the first two cells")
    given = parser.parse_args()
    print("| Samples × features | Outcome | Time | Peak memory |\n|---|---|---|---|")
    for rows, features, levels, kind in STUDIES:
        name = f"{rows:,} × {features:,}{f' and {levels} levels' * bool(levels)} | {kind}"
        if re.search(given.only, name):
            seconds, peak = in_a_fresh_process(timed_study, rows, features, levels, kind)
            print(f"| {name} | {seconds:,.1f} s | {peak:,.0f} MB |", flush=True)
