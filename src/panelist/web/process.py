"""A job in a process of its own, which can be cancelled or crash while the server goes on."""

import multiprocessing
import os
import signal
import sys
import threading
import traceback
from collections.abc import Callable, Iterator
from contextlib import suppress
from importlib import import_module
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

from panelist.errors import InputError, Stop
from panelist.web.wording import of_failure
from panelist.web.workspace import Entry, Problem

JOBS = "panelist.web.jobs"  # by name, so that the server loads no numeric library
# Forking from a process that has the libraries loaded saves seconds, but is safe on Linux alone.
_PROCESSES: Any = multiprocessing.get_context("forkserver" if sys.platform == "linux" else "spawn")
_PROCESSES.set_forkserver_preload(
    [JOBS, "panelist.api.studies", "panelist.api.folders", "matplotlib.figure"]
)


def warm_up() -> None:
    """Load the libraries while the user looks for a file."""
    threading.Thread(target=_PROCESSES.Process(daemon=True).start, daemon=True).start()


class Job:
    def __init__(self, name: str, entry: Entry, folder: Path) -> None:
        self.name, self.entry, self._folder = name, entry, folder
        self.progress: dict[str, Any] = {}
        self.is_cancelled = False
        self._process: Any = None
        self._changing = threading.Lock()

    def messages(self) -> Iterator[dict[str, Any]]:
        """Runs the job. The last message has the key `problem`, which is None if all went well."""
        ours, theirs = _PROCESSES.Pipe(duplex=False)
        with ours:
            with theirs, self._changing:
                if self.is_cancelled:
                    return
                arguments = self.name, self.entry, self._folder, theirs
                process = _PROCESSES.Process(target=_work, args=arguments)
                process.start()
                self._process = process
            message: dict[str, Any] = {}
            with suppress(EOFError, OSError):
                while "problem" not in message:
                    yield (message := ours.recv())
        with self._changing:
            process.join()
        if "problem" not in message:
            text = (
                f"The computation ended unexpectedly (exit code {process.exitcode}), perhaps for "
                "lack of memory. Finished work is saved, so you can try again."
            )
            yield {"problem": Problem(text)}

    def cancel(self) -> None:
        """Returns once the process is gone, and its folder is free."""
        with self._changing:
            self.is_cancelled = True
            if self._process:
                self._process.kill()
                self._process.join()


def _work(name: str, entry: Entry, folder: Path, server: Connection) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the server, which ends its jobs
    threading.Thread(target=_end_with_the_server, daemon=True).start()
    server.send({"problem": attempt(name, entry, folder, lambda **told: server.send(told))})
    os._exit(0)  # a normal exit would wait for the threads that are still inside a kernel


def attempt(name: str, entry: Entry, folder: Path, tell: Callable[..., None]) -> Problem | None:
    problem = None
    try:
        getattr(import_module(JOBS), name)(entry, folder, tell)
    except Stop as stop:
        problem = Problem(stop.question if stop.choices else str(stop), stop.choices, stop.cause)
        problem.others = [Problem(each.question, each.choices, each.cause) for each in stop.others]
    except InputError as error:
        problem = Problem(str(error))
    except Exception as error:
        with suppress(OSError):  # the log may be on the disk that is full
            traceback.print_exc()
        problem = Problem(of_failure(error))
    return problem


def _end_with_the_server() -> None:
    """An orphan would keep the study's folder locked against the next server."""
    multiprocessing.parent_process().join()  # type: ignore[union-attr]
    os._exit(1)
