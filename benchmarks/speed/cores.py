"""One study at 222 × 448 on one thread, two threads, and two one-thread Dask workers."""

import pickle
import time

from distributed import Client, LocalCluster

import panelist
from benchmarks.harness import as_dataset, planted
from panelist.study.config.options import layered
from panelist.study.config.resolve import resolve
from panelist.study.execution.tasks import Task
from panelist.study.plan import Plan

OPTIONS = {"repeats": 2}
ROUNDS = 3  # the least time of each counts
TINY = {"folds": 2, "repeats": 1, "bags": 1}


def timed(dataset, **options):
    panelist.run(dataset, progress=False, **TINY | options)
    start = time.perf_counter()
    result = panelist.run(dataset, progress=False, **OPTIONS | options)
    return time.perf_counter() - start, result


def seconds_to_schedule(client, task, count=1000):
    """The round trip of a real task's message when there is nothing to compute."""
    start = time.perf_counter()
    client.gather([client.submit(bool, task, pure=False) for _ in range(count)])
    return (time.perf_counter() - start) / count


def main():
    dataset = as_dataset(*planted())
    plan = Plan.of(dataset, resolve(layered(OPTIONS, None, [])))
    task, tasks = (
        Task(plan.resamples[0], (plan.pipelines[0],)),
        (len(plan.resamples) + 1) * len(plan.pipelines),
    )
    local = {"n_workers": 2, "threads_per_worker": 1, "dashboard_address": "127.0.0.1:0"}
    times = []
    for _ in range(ROUNDS):
        one, plain = timed(dataset, jobs=1)
        two, _ = timed(dataset, jobs=2)
        with LocalCluster(host="127.0.0.1", **local) as cluster, Client(cluster) as client:
            dask, spread = timed(dataset, scheduler=client)
            times.append((one, two, dask, seconds_to_schedule(client, task)))
    one, two, dask, overhead = map(min, zip(*times, strict=True))
    assert spread.document == plain.document
    print(f"One thread {one:.1f} s; two {two:.1f} s ({one / two:.2f}×)")
    print(f"Two Dask workers {dask:.1f} s ({dask / two - 1:+.0%} against two threads)")
    print(f"{tasks} tasks of {one / tasks:.2f} s and {len(pickle.dumps(task)) / 1000:.0f} kB")
    print(f"Scheduling takes {1000 * overhead:.1f} ms a task")


if __name__ == "__main__":
    main()
