"""What the speed benchmarks share: the data, the clock, the peers in R, and the table."""

import re
import subprocess
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits

from panelist.data.dataset import Columns, Dataset
from panelist.kinds.binary.outcome import Binary

LEAST_SECONDS = 3  # to repeat a job for, since a shared machine has slow spells


def planted(rows=222, features=448, positives=49, signals=10, shift=0.8, seed=0):
    """Gaussian features of which the first few differ between the classes."""
    rng = np.random.default_rng(seed)
    y = rng.permutation(np.arange(rows) < positives).astype(np.int64)
    X = rng.standard_normal((rows, features))
    X[:, :signals] += shift * y[:, None]
    return X, y


def doubly_bootstrapped(rows, count, seed=0):
    """Weights (count, rows) of `count` bootstraps of one bootstrap, as in paper 1's inner loop."""
    rng = np.random.default_rng(seed)
    outer = rng.integers(rows, size=rows)
    return np.array([np.bincount(rng.choice(outer, rows), minlength=rows) for _ in range(count)])


def seconds(work, repeats=3):
    """The least processor time of `work()` on one core, after a call that loads the kernels."""
    times = []
    with threadpool_limits(1):
        work()
        while len(times) < repeats or sum(times) < LEAST_SECONDS:
            start = time.process_time()
            work()
            times.append(time.process_time() - start)
    return min(times)


def seconds_in_r(libraries, call, X, y, weights, passes=3):
    """Mean processor time of the R expression `call` over the rows of `weights`.

    It repeats as `seconds` does, and takes the best pass.
    `call` sees the repeated rows as the matrix `x`, the factor `y` and the data frame `frame`.
    """
    script = f"""
        suppressMessages({{ {"; ".join(f"library({name})" for name in libraries)} }})
        numbers <- function(name, rows) matrix(readBin(name, "double", file.size(name) / 8), rows)
        all_x <- numbers("x", {len(y)}); all_y <- numbers("y", {len(y)})
        colnames(all_x) <- paste0("f", seq_len(ncol(all_x)))
        weights <- numbers("weights", {len(y)})
        one_bag <- function(bag) {{
            rows <- rep(seq_len(nrow(all_x)), weights[, bag])
            x <- all_x[rows, ]; y <- factor(all_y[rows]); frame <- data.frame(x, y)
            sum(system.time({{ {call} }})[1:2])
        }}
        invisible(one_bag(1))
        passes <- c(); until <- Sys.time() + {LEAST_SECONDS}
        while (length(passes) < {passes} || Sys.time() < until)
            passes <- c(passes, mean(sapply(seq_len(ncol(weights)), one_bag)))
        cat(min(passes))
    """
    with tempfile.TemporaryDirectory() as folder:
        for name, array in {"x": X.T, "y": y, "weights": weights}.items():
            np.ascontiguousarray(array, dtype=np.float64).tofile(Path(folder, name))
        Path(folder, "peer.R").write_text(script)
        command = ["env", "OPENBLAS_NUM_THREADS=1", "OMP_NUM_THREADS=1", "Rscript", "peer.R"]
        done = subprocess.run(command, cwd=folder, stdout=subprocess.PIPE, text=True, check=True)
    return float(done.stdout.split()[-1])


def print_ratio(job, ours, peer_name, peer):
    """One row of a Markdown table: job, our time, the peer, its time, the ratio."""
    times = f"{1000 * ours:,.1f} ms | {peer_name} | {1000 * peer:,.0f} ms"
    print(f"| {job} | {times} | {peer / ours:.1f}× |", flush=True)


def as_dataset(X, y):
    """A data set of X (rows, features), which it shares if that is in Fortran order."""
    samples = [f"s{row}" for row in range(len(y))]
    features = Columns([f"f{column}" for column in range(X.shape[1])], np.ascontiguousarray(X.T))
    none = Columns([], np.empty((0, len(y))))
    return Dataset(
        samples,
        features,
        none,
        Binary(y, ("control", "case")),
        "status",
        np.arange(len(y)),
        samples,
    )


def in_a_fresh_process(work, *arguments):
    """What `work(*arguments)` returns, and the peak memory of its process in MB."""
    with ProcessPoolExecutor(1, get_context("spawn")) as fresh:
        return fresh.submit(_with_peak_memory, work, *arguments).result()


def _with_peak_memory(work, *arguments):
    result = work(*arguments)
    peak = re.search(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())
    return result, int(peak[1]) * 1024 / 1e6
