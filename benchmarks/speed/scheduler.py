"""Whether Dask's scheduler would keep 100 workers busy. This is a simulation.

The scheduler and the workers are real, but each task only sleeps for the time that it took here.
"""

import time
from dataclasses import dataclass, replace

from distributed import Client, LocalCluster

from benchmarks.harness import as_dataset, planted
from panelist.study.config.options import layered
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
    return records[0].preparing_seconds + records[0].selector_seconds + records[0].seconds


def recorded(options, seconds):
    """A study's tasks, repeated until they hold so many seconds of work, and their records."""
    data = as_dataset(*planted())
    plan = Plan.of(data, resolve(layered(options, None, []), data))
    first = plan.resamples[0]
    for _ in range(2):  # the first pass loads the kernels
        runner = TaskRunner(plan.cohort, plan.settings, 1)
        records = {each.name: runner.run(Task(first, (each,))) for each in plan.pipelines}
    count = int(seconds / sum(map(seconds_of, records.values())))
    resamples = (replace(first, name=f"resample {at}") for at in range(count))
    return [Task(own, (each,)) for own in resamples for each in plan.pipelines], records


def simulate(client, name, options, seconds, batch_seconds):
    cluster.BATCH_SECONDS, (tasks, records) = batch_seconds, recorded(options, seconds)
    work = sum(seconds_of(records[task.pipelines[0].name]) for task in tasks)
    with cluster.cluster(Sleeper(records), client, Progress()) as executor:
        start, scheduling = time.perf_counter(), -client.run_on_scheduler(time.thread_time)
        count = sum(1 for _ in executor.run(tasks))
        busy = work / (time.perf_counter() - start)
        scheduling += client.run_on_scheduler(time.thread_time)
    cells = f"{1000 * work / count:.0f} ms | {busy:.0f} | {work / scheduling:,.0f}"
    print(f"| {name} | {cells} |", flush=True)


if __name__ == "__main__":
    local = {"n_workers": PROCESSES, "threads_per_worker": THREADS, "dashboard_address": None}
    with (
        LocalCluster(host="127.0.0.1", **local) as workers,
        Client(workers.scheduler_address) as client,
    ):
        print("| Study | A task | Workers kept busy | Workers that the scheduler could serve |")
        simulate(client, "default, one by one", {}, 20, 1e-9)
        simulate(client, "default", {}, 600, 1.0)
        simulate(client, "double-bootstrap", {"preset": "double-bootstrap"}, 3000, 1.0)
