"""Moves entries through their states. Studies run one at a time; reading and scoring pass them."""

import threading
import time
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from panelist.errors import InputError
from panelist.options.declaration import checked
from panelist.options.study import OPTIONS
from panelist.web.process import Job
from panelist.web.wording import of_failure
from panelist.web.workspace import Entry, Problem, State, Workspace

SHORT_JOBS_AT_ONCE, BRIEF_SECONDS = 3, 1.5


class Runner:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self.lock = threading.Condition()  # held for every change to an entry
        self._jobs: dict[str, Job] = {}
        self._studies = ThreadPoolExecutor(1)
        self._short_jobs = ThreadPoolExecutor(SHORT_JOBS_AT_ONCE)

    def resume(self) -> None:
        """Take up what an earlier server left unfinished, in its order."""
        with self.lock:
            for entry in sorted(self._workspace.entries.values(), key=lambda each: each.queued):
                if entry.state in ("queued", "running"):
                    self._submit(entry, "run", "queued")
                elif entry.is_busy:
                    self.start(entry, entry.run_when_read)

    def start(self, entry: Entry, run: bool = False) -> None:
        """Score or recalibrate; or read the data and then perhaps run the study."""
        with self.lock:
            try:
                checked(entry.options, OPTIONS, entry.options)
            except InputError as error:
                self._settle(entry, "open", Problem(str(error)))
                return
            if entry.task != "run":
                self._submit(entry, entry.task, "scoring")
            elif run and entry.summary and entry.is_read:
                self._queue(entry)
            else:
                entry.warned = entry.summary.get("warnings", [])
                entry.summary, entry.run_when_read = {}, run
                self._submit(entry, "read", "reading")

    def cancel(self, entry: Entry) -> None:
        with self.lock:
            if job := self._jobs.pop(entry.id, None):
                job.cancel()
                self._settle(entry, "cancelled")

    def close(self) -> None:
        """End every process, and leave the entries as they are for `resume`."""
        with self.lock:
            for job in self._jobs.values():
                job.cancel()

    def wait_briefly(self, entry: Entry) -> None:
        """Most readings and scorings end before a screen of progress could be read."""
        with self.lock:
            self.lock.wait_for(lambda: entry.state not in ("reading", "scoring"), BRIEF_SECONDS)

    def progress(self, entry: Entry) -> dict[str, Any]:
        job = self._jobs.get(entry.id)
        return job.progress if job else {}

    def _queue(self, entry: Entry) -> None:
        entry.queued = time.time()
        self._submit(entry, "run", "queued")

    def _submit(self, entry: Entry, name: str, state: State) -> None:
        job = self._jobs[entry.id] = Job(name, entry, self._workspace.folder(entry))
        self._settle(entry, state)
        if entry.is_busy:
            (self._studies if name == "run" else self._short_jobs).submit(self._follow, job)

    def _follow(self, job: Job) -> None:
        try:
            for message in job.messages():
                self._take(job, message)
        except Exception as error:  # such as no memory for another process
            self._take(job, {"problem": Problem(of_failure(error))})

    def _take(self, job: Job, message: dict[str, Any]) -> None:
        with self.lock:
            if job.is_cancelled:
                return
            if "problem" in message:
                self._finish(job, message["problem"])
            elif "progress" in message:
                job.progress, job.entry.state = message["progress"], "running"
            else:
                for name, value in message.items():
                    setattr(job.entry, name, value)

    def _finish(self, job: Job, problem: Problem | None) -> None:
        entry = self._jobs.pop(job.entry.id).entry
        entry.read_with = entry.data_options
        if job.name != "read":
            self._settle(entry, "open" if problem else "finished", problem)
        elif not (entry.run_when_read and entry.summary):
            self._settle(entry, "open", problem)
        elif {*entry.summary["warnings"]} <= {*entry.warned}:
            self._queue(entry)
        else:
            entry.notice = "The study has not started, so that you can read the warning below."
            self._settle(entry, "open")

    def _settle(self, entry: Entry, state: State, problem: Problem | None = None) -> None:
        entry.problem, entry.state = problem, state
        self.lock.notify_all()
        try:
            self._workspace.save(entry)
        except OSError as error:
            entry.problem, entry.state = problem or Problem(of_failure(error)), "open"
