"""The time that a study says it will take, beside the time that it then takes.

Each study is a first run: it has a process of its own, and no compiled kernel.
"""

import argparse
import os
import re
import tempfile
import time

import panelist
from benchmarks.harness import in_a_fresh_process
from benchmarks.speed.scale import generated
from panelist.study.execution import forecast

STUDIES = [
    (200, 50_000, "two classes", {}),
    (50_000, 50, "two classes", {}),
    (300, 20_000, "survival", {}),
    (20_000, 200, "continuous", {}),
    (200, 10_000, "four classes", {}),
    (222, 448, "two classes", {"preset": "double-bootstrap", "resamples": 10}),
    (120, 100, "two classes", {"preset": "rls-comparison", "repeats": 1}),
]


def estimated_and_taken(rows, features, kind, options, jobs):
    frame, own = generated(rows, features, 0, kind)
    said = []
    forecast.LONG_SECONDS = 0
    forecast.duration = lambda seconds: said.append((seconds, time.perf_counter()))
    panelist.run(frame, jobs=jobs, progress=False, **own, **options)
    return said[0][0], time.perf_counter() - said[0][1]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", default="", help="a pattern to find in the names")
    parser.add_argument("--jobs", type=int, default=1)
    given = parser.parse_args()
    for rows, features, kind, options in STUDIES:
        name = f"{rows:,} × {features:,}, {options.get('preset', kind)}"
        if re.search(given.only, name):
            with tempfile.TemporaryDirectory() as os.environ["NUMBA_CACHE_DIR"]:
                study = rows, features, kind, options, given.jobs
                (said, taken), _ = in_a_fresh_process(estimated_and_taken, *study)
            print(f"| {name} | {said:.0f} s | {taken:.0f} s | {taken / said:.2f}× |", flush=True)
