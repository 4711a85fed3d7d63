"""One study at 222 × 448 on one thread, two threads, and two one-thread Dask workers."""

import time

from distributed import Client, LocalCluster

import panelist
from benchmarks.harness import as_dataset, planted

OPTIONS = {"repeats": 2}
ROUNDS = 3  # the least time of each counts
TINY = {"folds": 2, "repeats": 1}


def timed(dataset, **options):
    panelist.run(dataset, progress=False, **TINY | options)
    start = time.perf_counter()
    result = panelist.run(dataset, progress=False, **OPTIONS | options)
    return time.perf_counter() - start, result


def main():
    dataset = as_dataset(*planted())
    local = {"n_workers": 2, "threads_per_worker": 1, "dashboard_address": "127.0.0.1:0"}
    times = []
    for _ in range(ROUNDS):
        one, plain = timed(dataset, jobs=1)
        two, _ = timed(dataset, jobs=2)
        with LocalCluster(host="127.0.0.1", **local) as cluster, Client(cluster) as client:
            dask, spread = timed(dataset, scheduler=client)
            times.append((one, two, dask))
    one, two, dask = map(min, zip(*times, strict=True))
    assert spread.document == plain.document
    print(f"One thread {one:.1f} s; two {two:.1f} s ({one / two:.2f}×)")
    print(f"Two Dask workers {dask:.1f} s ({dask / two - 1:+.0%} against two threads)")


if __name__ == "__main__":
    main()
