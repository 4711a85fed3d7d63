"""Running tasks on the threads of this process."""

from collections.abc import Generator, Iterator
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import contextmanager
from typing import Protocol

from panelist.study.execution.records import Record
from panelist.study.execution.tasks import Task, TaskRunner

Finished = Generator[tuple[Task, list[Record]], None, None]


class Executor(Protocol):
    workers: int

    def run(self, tasks: list[Task]) -> Finished:
        """Each task with its records, in the order in which they finish."""


class Threads:
    """The kernels release the GIL, so threads use every core and share one copy of the data."""

    def __init__(self, runner: TaskRunner, pool: ThreadPoolExecutor, workers: int) -> None:
        self._runner, self._pool, self.workers = runner, pool, workers

    def run(self, tasks: list[Task]) -> Finished:
        pending = {self._pool.submit(self._runner.run, task): task for task in tasks}
        for future in as_completed(pending):
            yield pending.pop(future), future.result()


@contextmanager
def threads(runner: TaskRunner, workers: int) -> Iterator[Executor]:
    pool = ThreadPoolExecutor(workers, "panelist")
    try:
        yield Threads(runner, pool, workers)
    finally:
        # Waiting for the tasks under way would keep Ctrl-C waiting too.
        pool.shutdown(wait=False, cancel_futures=True)
