"""Time and peak memory of the default pipelines as samples and features grow."""

import time

import numpy as np
from harness import as_dataset, in_a_fresh_process

import panelist

SHAPES = [(222, 448), (2220, 448), (222, 4480), (222, 44_800), (200, 500_000), (5000, 5000)]
FEWER = {"folds": 2, "repeats": 1, "bags": 2, "size": 10, "progress": False}


def generated(rows, features):
    rng = np.random.default_rng(0)
    y = (np.arange(rows) < 0.22 * rows).astype(np.int64)
    columns = rng.standard_normal((features, rows))
    columns[:10] += 0.8 * y
    return as_dataset(columns.T, y)


def timed_study(rows, features):
    panelist.run(generated(40, 40), **FEWER)
    dataset, start = generated(rows, features), time.perf_counter()
    panelist.run(dataset, **FEWER)
    return time.perf_counter() - start


if __name__ == "__main__":
    print("| Samples × features | Time | Peak memory | 3 × matrix + 500 MB |\n|---|---|---|---|")
    for rows, features in SHAPES:
        seconds, peak = in_a_fresh_process(timed_study, rows, features)
        bound = 3 * 8 * rows * features / 1e6 + 500
        print(
            f"| {rows:,} × {features:,} | {seconds:.1f} s | {peak:,.0f} MB | {bound:,.0f} MB |",
            flush=True,
        )
