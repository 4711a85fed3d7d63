"""Time and memory of reading wide and long tables.

python -m benchmarks.speed.reading DATA_FOLDER [--wide FORM ...] [--long] [--growth]

Memory is measured in a fresh process for each table, on Linux.
"""

import argparse
import gc
import gzip
import re
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from benchmarks.harness import print_ratio, seconds
from panelist.data.read import read

SAMPLES, FEATURES = 200, 500_000
FORMS = ("rows.csv", "columns.csv", "table.parquet", "DataFrame")
OUTCOME = ["case", "control"] * (SAMPLES // 2)


def resident(field):
    return 1024 * int(re.search(rf"{field}:\s+(\d+)", Path("/proc/self/status").read_text())[1])


def wide_frame():
    values = np.random.default_rng(0).standard_normal((FEATURES, SAMPLES)).round(3)
    frame = pd.DataFrame(values.T, columns=[f"f{i}" for i in range(FEATURES)], copy=False)
    frame.insert(0, "outcome", OUTCOME)
    return frame


def write_wide(path):
    rng = np.random.default_rng(0)
    if path.suffix == ".parquet":
        columns = {f"f{i}": rng.standard_normal(SAMPLES) for i in range(FEATURES)}
        pq.write_table(pa.table({"outcome": OUTCOME} | columns), path, use_dictionary=False)
        return
    numbers = np.array([f"{number:.3f}" for number in rng.standard_normal(10_000)], object)
    features, samples = [f"f{i}" for i in range(FEATURES)], [f"S{i}" for i in range(SAMPLES)]
    if path.name == "rows.csv":
        head, width = ",".join(["sample", "outcome", *features]), FEATURES
        starts = map(",".join, zip(samples, OUTCOME, strict=True))
    else:
        head = ",".join(["feature", *samples]) + "\n" + ",".join(["outcome", *OUTCOME])
        starts, width = features, SAMPLES
    with path.open("w") as file:
        print(head, file=file)
        for start in starts:
            row = numbers[rng.integers(len(numbers), size=width)].tolist()
            print(start, ",".join(row), sep=",", file=file)


def write_long(path, features):
    rng = np.random.default_rng(0)
    with path.open("w") as file:
        print("sample,outcome,analyte,value", file=file)
        for sample, outcome in enumerate(OUTCOME):
            for feature, value in enumerate(rng.standard_normal(features).tolist()):
                print(f"S{sample},{outcome},f{feature},{value:.3f}", file=file)
    return path


def measure(source):
    """Seconds, and the peak and the lasting growth of the process, in bytes."""
    source = wide_frame() if source == "DataFrame" else source
    Path("/proc/self/clear_refs").write_text("5")  # forget earlier peaks
    before, start = resident("VmRSS"), time.process_time()
    dataset = read(source, outcome="outcome")
    elapsed = time.process_time() - start
    gc.collect()
    return (
        elapsed,
        resident("VmHWM") - before,
        resident("VmRSS") - before,
        dataset.features.values.nbytes,
    )


def apart(function, argument):
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(function, argument).result()


def print_cost(name, source):
    elapsed, peak, left, matrix = apart(measure, source)
    sizes = f"{matrix / 1e6:,.0f} MB | {peak / 1e6:,.0f} MB ({peak / matrix:.2f}×)"
    print(f"| {name} | {elapsed:.1f} s | {sizes} | {left / matrix:.2f}× |", flush=True)


def widened(original, path, times):
    with gzip.open(original, "rt") as lines, path.open("w") as file:
        for number, line in enumerate(lines):
            sample, outcome, rest = line.rstrip("\n").split(",", 2)
            copies = [rest if number else re.sub(",|$", rf"_{i}\g<0>", rest) for i in range(times)]
            print(sample, outcome, *copies, sep=",", file=file)
    return path


def print_growth():
    """Four times the rows, and four times the columns, for each type of column."""
    rng = np.random.default_rng(0)
    types = {
        "numbers": rng.standard_normal(10_000).round(3),
        "counts": rng.negative_binomial(1, 0.01, 10_000),
        "yes and no": ["yes", "no"],
        "genotypes": ["AA", "AG", "GG"],
        "five levels": [f"grade {each}" for each in "abcde"],
    }

    def reading(cells, rows, columns):
        frame = pd.DataFrame(rng.choice(cells, (rows, columns))).add_prefix("m")
        frame["outcome"] = rng.choice(["case", "control"], rows)
        with tempfile.TemporaryDirectory() as scratch:
            frame.to_csv(path := Path(scratch, "table.csv"), index=False)
            return seconds(lambda: read(path, outcome="outcome"), 1)

    print("| Columns | 500 × 300 | 500 × 1,200 | 5,000 × 50 | 20,000 × 50 | 80,000 × 50 |")
    for name, cells in types.items():
        shapes = (500, 300), (500, 1200), (5000, 50), (20_000, 50), (80_000, 50)
        print(f"| {name} |", *(f"{reading(cells, *each):.1f} s |" for each in shapes), flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, nargs="?", help="holds tidy/vantveer.csv.gz")
    parser.add_argument("--wide", nargs="+", choices=FORMS, default=[], help="at 200 × 500,000")
    parser.add_argument("--long", action="store_true", help="at 100,000 to 1,600,000 rows")
    parser.add_argument("--growth", action="store_true", help="with rows and with columns")
    arguments = parser.parse_args()
    if arguments.growth:
        print_growth()
    with tempfile.TemporaryDirectory() as scratch:
        if arguments.folder:
            vantveer = arguments.folder / "tidy" / "vantveer.csv.gz"
            ours = seconds(lambda: read(vantveer, outcome="outcome"))
            peer = seconds(lambda: pd.read_csv(vantveer))
            print_ratio("Reading vantveer", ours, "pandas.read_csv", peer)
        print("\n| Table | Time | Matrix | Peak | Left |\n|---|---|---|---|---|")
        for times in (1, 10) if arguments.folder else ():
            print_cost(f"vantveer × {times}", widened(vantveer, Path(scratch, "wide.csv"), times))
        for features in (500, 2000, 8000) if arguments.long else ():
            long = write_long(Path(scratch, "long.csv"), features)
            print_cost(f"long, {SAMPLES * features:,} rows", long)
        for form in arguments.wide:
            source = form if form == "DataFrame" else Path(scratch, form)
            if form != "DataFrame":
                apart(write_wide, source)
            print_cost(f"{SAMPLES} × {FEATURES:,}, {form}", source)


if __name__ == "__main__":
    main()
