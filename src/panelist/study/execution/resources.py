"""The cores and memory that this process may use, and what a study will need."""

import math
import os
from dataclasses import dataclass
from pathlib import Path

import joblib
import numpy as np
import psutil

from panelist.data.preparation.cohort import Cohort
from panelist.errors import InputError
from panelist.study.config.settings import Pipeline

MEGABYTE = 2**20
LIBRARIES = 350 * MEGABYTE
# Prepared resamples beyond those that the threads need are kept only within this much.
SPARE_FOR_CACHE = 200 * MEGABYTE
CONTAINER_LIMITS = ("/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes")


def _slurm(name: str) -> int | None:
    value = os.environ.get(name, "")
    return int(value) if value.isdigit() and int(value) else None


def allowed_cores() -> int:
    """What affinity, the container and SLURM allow."""
    slurm = _slurm("SLURM_CPUS_PER_TASK") or _slurm("SLURM_CPUS_ON_NODE")
    return min(joblib.cpu_count(), slurm or joblib.cpu_count())


def allowed_memory() -> int:
    """Bytes that this process may grow to."""
    limits = [psutil.virtual_memory().available + psutil.Process().memory_info().rss]
    for path in map(Path, CONTAINER_LIMITS):
        if path.exists() and (text := path.read_text().strip()).isdigit():
            limits.append(int(text))
    if per_node := _slurm("SLURM_MEM_PER_NODE"):
        limits.append(per_node * MEGABYTE)
    if per_core := _slurm("SLURM_MEM_PER_CPU"):
        limits.append(per_core * (_slurm("SLURM_CPUS_ON_NODE") or allowed_cores()) * MEGABYTE)
    return min(limits)


def gigabytes(size: float) -> str:
    return f"{size / 2**30:.1f} GB"


@dataclass(frozen=True)
class Footprint:
    """A study's peak memory in bytes, by what it grows with."""

    fixed: int
    per_block: int
    per_thread: int
    tasks_per_block: int

    @classmethod
    def of(cls, cohort: Cohort, pipelines: list[Pipeline], held_out_scores: int) -> "Footprint":
        samples = len(cohort.groups)
        terms = 8 * samples * int(np.maximum(cohort.features.levels, 1).sum())
        traits = [each.traits for one in pipelines for each in (one.selector, one.classifier)]
        # Ranks and working copies add half again; nearest neighbours copy a block twice more.
        copies = 4 if any(each.impute == "nearest" for each in pipelines) else 1.5
        copies += 4 * bool(cohort.assays)
        per_thread = 20 * MEGABYTE + (0 if all(each.selects for each in traits) else 3 * terms)
        if any(each.compares_all_samples for each in traits):
            per_thread += 8 * samples**2
        return cls(
            fixed=LIBRARIES + cohort.features.values.nbytes + 250 * held_out_scores,
            per_block=int(copies * terms),
            per_thread=per_thread,
            tasks_per_block=len({each.selection for each in pipelines})
            // len({(each.block, each.impute) for each in pipelines}),
        )

    def cached(self, jobs: int) -> int:
        """How many prepared resamples to hold at once."""
        needed = math.ceil(jobs / self.tasks_per_block)
        return max(needed, min(jobs, SPARE_FOR_CACHE // max(1, self.per_block)))

    def peak(self, jobs: int) -> int:
        return self.fixed + self.cached(jobs) * self.per_block + jobs * self.per_thread

    def jobs_that_fit(self, asked: int | None) -> int:
        """The number of threads: as asked, or else as many as the cores and the memory allow."""
        allowed, wanted = allowed_memory(), asked or allowed_cores()
        fitting = next((jobs for jobs in range(wanted, 0, -1) if self.peak(jobs) <= allowed), 0)
        if fitting and (asked is None or fitting == asked):
            return fitting
        remedy = f"--jobs {fitting} would fit."
        if not fitting:
            share = max(0, allowed - LIBRARIES) / (self.peak(1) - LIBRARIES)
            remedy = (
                f"It would fit in {gigabytes(self.peak(1))} with --jobs 1, or here with about "
                f"{share:.0%} of the features (see --exclude)."
            )
        raise InputError(
            f"This study needs about {gigabytes(self.peak(wanted))} of memory, and "
            f"{gigabytes(allowed)} is available. {remedy}"
        )
