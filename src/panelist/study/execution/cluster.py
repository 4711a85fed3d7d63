"""Running tasks on a Dask cluster."""

import ctypes
import os
import platform
from collections import deque
from collections.abc import Hashable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any
from uuid import uuid4

from distributed import Client, KilledWorker, WorkerPlugin, as_completed, get_worker
from msgspec import json
from threadpoolctl import threadpool_limits

import panelist
from panelist.errors import InputError
from panelist.study.execution.progress import Progress
from panelist.study.execution.records import Record
from panelist.study.execution.tasks import Task, TaskRunner
from panelist.study.execution.threads import Executor, Finished

CONNECT_SECONDS = 10
BATCH_SECONDS = 1.0  # of work in one message, since a scheduler passes only some hundred a second
FEWEST_IN_FLIGHT = 256  # batches, so that workers who join find work
ATTEMPTS = 3
# glibc's numbers for two of malloc's settings, and the range within which it adapts the second.
M_TRIM_THRESHOLD, M_MMAP_THRESHOLD = -1, -3
LEAST_MAPPED, MOST_MAPPED = 2**17, 2**25


def _keep_freed_memory(keep: bool) -> None:
    """Dask makes malloc hand freed memory back at once. Kernels then spend a fifth of their time
    on getting their scratch arrays again, so a study sets the limits that malloc would reach."""
    trim = os.environ.get("MALLOC_TRIM_THRESHOLD_", "")
    if trim.isdigit() and platform.libc_ver()[0] == "glibc":
        mallopt = ctypes.CDLL(None).mallopt
        mallopt(M_TRIM_THRESHOLD, 2 * MOST_MAPPED if keep else int(trim))
        mallopt(M_MMAP_THRESHOLD, MOST_MAPPED if keep else LEAST_MAPPED)


class _Study(WorkerPlugin):
    """Carries the data. The scheduler hands it once to every worker, also to those who join."""

    def __init__(self, runner: TaskRunner) -> None:
        self.runner = runner

    def setup(self, worker: Any) -> None:
        self._limits = threadpool_limits(1)
        _keep_freed_memory(True)

    def teardown(self, worker: Any) -> None:
        self._limits.restore_original_limits()
        _keep_freed_memory(False)


def _mismatch(address: str, found: str, expected: str) -> InputError:
    return InputError(
        f"The Dask worker {address} has {found}, but this is panelist {expected}. "
        "Install the same version on every worker, and restart them."
    )


def _work(study: str, version: str, batch: list[Task]) -> bytes:
    """The records of each task, which the client reads far faster as JSON than as a pickle."""
    worker = get_worker()
    if panelist.__version__ != version:
        raise _mismatch(worker.address, f"panelist {panelist.__version__}", version)
    plugin: Any = worker.plugins[study]
    return json.encode([plugin.runner.run(task) for task in batch])


def _check_versions(client: Client) -> None:
    # A local function travels as code, so it also runs where panelist is absent or different.
    def installed() -> str:
        import panelist

        return panelist.__version__

    for address, found in client.run(installed, on_error="return").items():
        if found != panelist.__version__:
            has = f"panelist {found}" if isinstance(found, str) else f"no panelist ({found})"
            raise _mismatch(address, has, panelist.__version__)


def _sort(task: Task) -> Hashable:
    return task.pipelines[0].selection, task.resample.keeps, task.resample.is_inner


class Cluster:
    def __init__(self, client: Client, study: str) -> None:
        self._client, self._study = client, study
        self._pending: dict[Any, tuple[list[Task], int]] = {}
        self._seconds: dict[Hashable, float] = {}  # that the last task of each sort took
        self.workers = max(1, sum(client.nthreads().values()))

    def run(self, tasks: list[Task]) -> Finished:
        waiting, arrivals = deque(tasks), as_completed(loop=self._client.loop)

        def send_more() -> None:
            # Until every sort has been timed, a batch is one task; so only a few of those go out.
            is_timed = not waiting or _sort(waiting[0]) in self._seconds
            most = max(2 * self.workers, FEWEST_IN_FLIGHT * is_timed)
            while waiting and len(self._pending) < most:
                arrivals.add(self._submit(self._batch(waiting), 1))

        send_more()
        for future in arrivals:
            batch, attempt = self._pending.pop(future)
            try:
                results = json.decode(future.result(), type=list[list[Record]])
            except KilledWorker as error:
                if attempt == ATTEMPTS:
                    raise ConnectionError(
                        "Workers keep dying on the same task; they may lack memory"
                    ) from error
                arrivals.add(self._submit(batch, attempt + 1))
                continue
            except BaseException as error:
                if future.cancelled():
                    raise ConnectionError("The Dask scheduler was lost") from error
                raise
            for task, records in zip(batch, results, strict=True):
                shared = records[0].preparing_seconds + records[0].selector_seconds
                self._seconds[_sort(task)] = shared + sum(each.seconds for each in records)
                yield task, records
            send_more()

    def _batch(self, waiting: deque[Task]) -> list[Task]:
        """Neighbours, which often share a preparation. The last batches are smaller."""
        batch, seconds, most = list[Task](), 0.0, max(1, len(waiting) // self.workers)
        while len(batch) < most and seconds < BATCH_SECONDS:
            batch.append(waiting.popleft())
            seconds += self._seconds.get(_sort(batch[-1]), BATCH_SECONDS)
        return batch

    def _submit(self, batch: list[Task], attempt: int) -> Any:
        future = self._client.submit(_work, self._study, panelist.__version__, batch, pure=False)
        self._pending[future] = batch, attempt
        return future

    def close(self) -> None:
        if self._client.status == "running":
            self._client.cancel(list(self._pending))
            self._client.unregister_worker_plugin(self._study)


@contextmanager
def cluster(runner: TaskRunner, scheduler: Any, progress: Progress) -> Iterator[Executor]:
    """`scheduler` is an address, or a `Client`, which stays open."""
    with ExitStack() as stack:
        client = scheduler
        if not isinstance(scheduler, Client):
            client = stack.enter_context(_connect(str(scheduler)))
        if not client.nthreads():
            progress.note("The Dask scheduler has no worker yet; waiting for one.")
            client.wait_for_workers(1)
        _check_versions(client)
        name = f"panelist-{uuid4().hex}"
        client.register_plugin(_Study(runner), name=name)
        executor = Cluster(client, name)
        stack.callback(executor.close)
        yield executor


def _connect(address: str) -> Client:
    try:
        return Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError, TypeError, RuntimeError) as error:
        raise InputError(
            f"Cannot reach the Dask scheduler at {address}: {error}. Start one with "
            "`dask scheduler`, and check the address, the firewall and any TLS settings."
        ) from error
