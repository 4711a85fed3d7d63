"""Which work a study still needs, and the records of the work that is done."""

import hashlib
import json
from collections.abc import Callable, Sequence
from functools import cache
from typing import Any

import panelist
from panelist.data.dataset import Dataset
from panelist.study.checkpoints import Checkpoints
from panelist.study.executors import Executor
from panelist.study.progress import Progress
from panelist.study.settings import Pipeline, Settings
from panelist.study.tasks import Record, Resample, Task


def _digest(plain: Any, *arrays: Any) -> str:
    digest = hashlib.sha256(json.dumps(plain, sort_keys=True, default=repr).encode())
    for array in arrays:
        digest.update(array.ravel())
    return digest.hexdigest()


def checksum_of(dataset: Dataset) -> str:
    """SHA-256 of the data as it was understood, whatever file it came from."""
    features, covariates = dataset.features, dataset.covariates
    return _digest(
        [
            dataset.samples,
            [dataset.negative, dataset.positive],
            [[each.names, each.levels, sorted(each.genotypes)] for each in (features, covariates)],
            {name: members.tolist() for name, members in dataset.blocks.items()},
        ],
        features.values,
        covariates.values,
        dataset.y,
        dataset.groups,
    )


class Ledger:
    """A record's key covers all that decides it, so other data or settings never find it."""

    def __init__(
        self,
        checksum: str,
        settings: Settings,
        checkpoints: Checkpoints,
        executor: Executor,
        progress: Progress,
    ) -> None:
        self._checkpoints, self._executor, self._progress = checkpoints, executor, progress
        study = [panelist.__version__, checksum, settings.seed, settings.max_gaps, settings.cost]
        self._of_resample = cache(
            lambda each: _digest(
                [study, each.name, each.calibrate, each.scores, each.leave_one_out],
                each.y,
                each.weights,
            )[:20]
        )
        self._of_pipeline: dict[str, str] = {}

    def record(self, resample: Resample, pipeline: Pipeline) -> Record:
        return self._checkpoints[self._key(resample, pipeline)]

    def missing(self, resamples: Sequence[Resample], pipelines: Sequence[Pipeline]) -> list[Task]:
        """Tasks for all that has no record, with those that share a preparation side by side."""
        tasks = []
        for resample in resamples:
            sharing: dict[tuple[Any, ...], list[Pipeline]] = {}
            for pipeline in sorted(pipelines, key=lambda each: (each.block, each.impute)):
                if self._key(resample, pipeline) not in self._checkpoints:
                    sharing.setdefault(pipeline.selection, []).append(pipeline)
            tasks += [Task(resample, tuple(together)) for together in sharing.values()]
        return tasks

    def compute(
        self, tasks: list[Task], watch: Callable[[Task, list[Record]], None] | None = None
    ) -> None:
        for task, records in self._executor.run(tasks):
            for pipeline, record in zip(task.pipelines, records, strict=True):
                self._checkpoints.add(self._key(task.resample, pipeline), record)
            self._progress.advance()
            if watch:
                watch(task, records)

    def _key(self, resample: Resample, pipeline: Pipeline) -> str:
        if pipeline.name not in self._of_pipeline:
            methods = [each.table() for each in (pipeline.selector, pipeline.classifier)]
            identity = [pipeline.table() | {"name": ""}, pipeline.block, methods]
            self._of_pipeline[pipeline.name] = _digest(identity)[:20]
        return self._of_resample(resample) + self._of_pipeline[pipeline.name]
