"""Which work a study still needs, and the records of the work that is done."""

import hashlib
import json
import sys
from collections.abc import Callable, Sequence
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any

from panelist.data.dataset import Dataset
from panelist.data.preparation.normalisation import NORMALISERS
from panelist.source import checksum_of_files, modules_in
from panelist.study.config.settings import Pipeline, Settings
from panelist.study.execution.checkpoints import Checkpoints
from panelist.study.execution.progress import Progress
from panelist.study.execution.records import Record
from panelist.study.execution.tasks import Task
from panelist.study.execution.threads import Executor
from panelist.study.resample import Resample

# Read on import: an upgrade during a run must not lend its name to the old code's records.
FITTING_CODE = [
    checksum_of_files({*modules_in(".")} - {*modules_in("cli", "report")}),
    *map(version, ("numba", "numpy", "scikit-learn", "scipy")),
]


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
            getattr(dataset.target, "classes", dataset.target.kind),
            [[each.names, each.levels, sorted(each.genotypes)] for each in (features, covariates)],
            {name: members.tolist() for name, members in dataset.blocks.items()},
            *(
                [each.holds, each.columns.tolist()]
                for each in dataset.assays
                if each.holds in NORMALISERS
            ),
        ],
        features.values,
        covariates.values,
        *(each.values for each in dataset.versus + dataset.by),
        *dataset.target.arrays.values(),
        dataset.groups,
        *([] if dataset.is_candidate is None else [dataset.is_candidate]),
    )


def key_prefix(checksum: str) -> str:
    """How the keys start of all the records that this code computes from this data."""
    return _digest([FITTING_CODE, checksum])[:16]


def _code_of(estimator: Any) -> str:
    """The modules that define a user's estimator and its parts, which a pickle only names.

    What a script or a notebook defines itself is pickled whole.
    """
    parts = [estimator, *getattr(estimator, "get_params", dict)().values()]
    names = {
        getattr(each, "__module__", "") for part in parts for each in (part, *type(part).__mro__)
    }
    files = {getattr(sys.modules.get(name), "__file__", None) for name in names - {"__main__"}}
    return checksum_of_files(Path(file) for file in files if file and Path(file).is_file())


class Worklist:
    """A record's key covers all that decides it, so other data, settings or code never find it."""

    def __init__(
        self,
        checksum: str,
        settings: Settings,
        checkpoints: Checkpoints,
        executor: Executor,
        progress: Progress,
    ) -> None:
        self._checkpoints, self._executor, self._progress = checkpoints, executor, progress
        self._prefix = key_prefix(checksum)
        study = settings.fitting_key()
        self._of_resample = cache(
            lambda each: _digest(
                [study, each.name, each.is_inner, each.keeps, each.sizes, each.leave_one_out],
                *each.outcome.arrays.values(),
                each.weights,
                *([] if each.samples is None else [each.samples]),
            )[:20]
        )
        self._of_pipeline: dict[tuple[Any, ...], str] = {}

    def record(self, resample: Resample, pipeline: Pipeline) -> Record:
        return self._checkpoints[self._key(resample, pipeline)]

    def missing(
        self,
        resamples: Sequence[Resample],
        pipelines: Sequence[Pipeline],
        reach: Callable[[Pipeline], int] | None = None,
    ) -> list[Task]:
        """Tasks for all that has no record, with those that share a preparation side by side.

        `reach` says in how many of the resamples a pipeline is wanted.
        """
        tasks = []
        ordered = sorted(pipelines, key=lambda each: (each.block, each.impute, each.forced))
        counts = [reach(each) if reach else len(resamples) for each in ordered]
        for number, resample in enumerate(resamples):
            sharing: dict[tuple[Any, ...], list[Pipeline]] = {}
            for pipeline, count in zip(ordered, counts, strict=True):
                if number < count and self._key(resample, pipeline) not in self._checkpoints:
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
        if (form := (pipeline.name, pipeline.is_light, pipeline.forced)) not in self._of_pipeline:
            methods = [
                [each.table(), _code_of(each.estimator)]
                for each in (pipeline.selector, pipeline.classifier)
            ]
            identity = [pipeline.table() | {"name": ""}, pipeline.block, *form[1:], methods]
            self._of_pipeline[form] = _digest(identity)[:20]
        return self._prefix + self._of_resample(resample) + self._of_pipeline[form]
