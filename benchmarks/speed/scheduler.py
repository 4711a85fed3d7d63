"""Whether Dask's scheduler would keep 100 workers busy. This is a simulation.

The scheduler and the workers are real, but each task only sleeps for the time that it took here.
"""

import argparse
import time
from dataclasses import dataclass, replace

from distributed import Client, LocalCluster

from benchmarks.harness import as_dataset, planted
from panelist.study.config.resolve import resolve
from panelist.study.execution import cluster
from panelist.study.execution.progress import Progress
from panelist.study.execution.tasks import Task, TaskRunner
from panelist.study.plan import Plan

PROCESSES, THREADS = 4, 25


@dataclass
class Sleeper:
    records: dict

    def run(self, task):
        records = self.records[task.pipelines[0].name]
        time.sleep(seconds_of(records))
        return records


def seconds_of(records):
    return records[0].selector_seconds + records[0].seconds


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--resamples", type=int, default=10_000)
    resamples, data = parser.parse_args().resamples, as_dataset(*planted())
    plan = Plan.of(data, resolve({}, data))
    runner, first = TaskRunner(plan.cohort, plan.settings, 1), plan.resamples[0]
    for _ in range(2):  # the first pass loads the kernels
        records = {each.name: runner.run(Task(first, (each,))) for each in plan.pipelines}
    tasks = [
        Task(own, (each,))
        for own in (replace(first, name=f"resample {at}") for at in range(resamples))
        for each in plan.pipelines
    ]
    local = {"n_workers": PROCESSES, "threads_per_worker": THREADS, "dashboard_address": None}
    with LocalCluster(host="127.0.0.1", **local) as workers, Client(workers) as client:
        for cluster.BATCH_SECONDS, some in ((1e-9, tasks[: len(tasks) // 20]), (1.0, tasks)):
            work = sum(seconds_of(records[task.pipelines[0].name]) for task in some)
            with cluster.cluster(Sleeper(records), client, Progress()) as executor:
                start = time.perf_counter()
                count = sum(1 for _ in executor.run(some))
                busy = work / (time.perf_counter() - start)
            print(
                f"Batches of {cluster.BATCH_SECONDS:.0f} s: {count:,} tasks of "
                f"{1000 * work / count:.0f} ms kept {busy:.0f} of {executor.workers} workers busy"
            )
