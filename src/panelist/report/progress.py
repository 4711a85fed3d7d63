"""Progress on standard error: a bar in a terminal or notebook, plain lines elsewhere."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

import rich.progress
from rich.console import Console

from panelist.data.dataset import Dataset
from panelist.study.execution.progress import Progress, duration
from panelist.study.kind import kind_named
from panelist.text import printable

SECONDS_BETWEEN_LINES = 10
WARMING_UP = 10  # tasks


class Introduced(Progress):
    def introduce(self, dataset: Dataset) -> None:
        outcome = kind_named(dataset.target.kind).introduction(dataset.target)
        features = dataset.summary()["features"]
        self.note(f"{len(dataset.samples):,} samples and {features:,} features: {outcome}.")
        for note in dataset.notes:
            self.note(f"Note: {note}")


class Lines(Introduced):
    def __init__(self, console: Console) -> None:
        self._console = console

    def note(self, text: str) -> None:
        self._console.print(
            printable(text), markup=False, emoji=False, highlight=False, soft_wrap=True
        )

    def start(self, stage: str, tasks: int) -> None:
        self._stage, self._tasks, self._done = stage, tasks, 0
        self._last_line, self._lately = time.monotonic(), 0
        self.note(f"{stage}: {tasks:,} tasks" if tasks else f"{stage}...")

    def advance(self, tasks: int = 1) -> None:
        self._done += tasks
        self._lately += tasks
        if (passed := time.monotonic() - self._last_line) >= SECONDS_BETWEEN_LINES:
            line = f"{self._stage}: {self._done:,}" + f" of {self._tasks:,}" * bool(self._tasks)
            # The first tasks may have waited for the compiler.
            if self._tasks > self._done >= self._lately + WARMING_UP and self._lately:
                line += f", {duration(passed * (self._tasks - self._done) / self._lately)} left"
            self._last_line, self._lately = time.monotonic(), 0
            self.note(line)


class Bar(Lines):
    def __init__(self, console: Console) -> None:
        super().__init__(console)
        self._bar = rich.progress.Progress(console=console, transient=True, refresh_per_second=4)

    def start(self, stage: str, tasks: int) -> None:
        for finished in self._bar.task_ids:
            self._bar.remove_task(finished)
        self._task = self._bar.add_task(stage, total=tasks or None)
        self._bar.start()

    def advance(self, tasks: int = 1) -> None:
        self._bar.advance(self._task, tasks)

    def stop(self) -> None:
        self._bar.stop()


@contextmanager
def shown_progress(wanted: bool) -> Iterator[Introduced]:
    console = Console(stderr=True)
    # Without ipywidgets, rich cannot redraw a bar in a notebook.
    kind = Bar if console.is_terminal and not console.is_jupyter else Lines
    progress = kind(console) if wanted else Introduced()
    try:
        yield progress
    finally:
        progress.stop()
