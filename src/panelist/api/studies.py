"""Running a study, and the bundled data to try it on."""

from collections.abc import Sequence
from contextlib import ExitStack, nullcontext
from pathlib import Path
from typing import Any

import pandas as pd

from panelist.data.dataset import Dataset
from panelist.data.read import read
from panelist.data.reading.options import DATA_OPTIONS
from panelist.errors import InputError
from panelist.examples import locate
from panelist.options.declaration import checked
from panelist.options.study import OPTIONS, SETTING_OPTIONS
from panelist.report.progress import Introduced, shown_progress
from panelist.report.result import FilePath, Result
from panelist.study.config.idle_options import refuse_idle_options, without_idle_costs
from panelist.study.config.options import configuration, layered
from panelist.study.config.resolve import resolve
from panelist.study.execution.checkpoints import Checkpoints
from panelist.study.execution.worklist import checksum_of, key_prefix
from panelist.study.plan import Plan
from panelist.study.results.finished import TABLES
from panelist.study.results.folder import claimed
from panelist.study.results.outputs import protect_inputs
from panelist.study.run import Study


def example(name: str = "alzheimer") -> pd.DataFrame:
    """A bundled real data set, "alzheimer" or "leukemia": `sample`, `outcome`, then markers."""
    return pd.read_csv(locate(name), dtype={"sample": str})


def run(
    data: Dataset | pd.DataFrame | FilePath | Sequence[pd.DataFrame | FilePath],
    *,
    out: FilePath | None = None,
    config: FilePath | None = None,
    overwrite: bool = False,
    jobs: int | None = None,
    scheduler: Any = None,
    progress: bool | Introduced = True,
    **options: Any,
) -> Result:
    """Run a study. Keywords are the options of `panelist run`, with `_` for `-`.

    A list of files or DataFrames is joined as assays of the same samples, or stacked as cohorts.
    With `out`, finished work is saved there as it arrives, and the same call resumes it.
    `selector` and `classifier` take names, scikit-learn estimators, or a list of both.
    """
    typed = checked(options, SETTING_OPTIONS, DATA_OPTIONS)
    filed = configuration(config, DATA_OPTIONS)
    merged = layered(typed, filed, DATA_OPTIONS)
    refuse_idle_options(typed, filed, resolve(merged))  # before a large file is read
    jobs = checked({"jobs": jobs}, OPTIONS).get("jobs")
    if jobs and scheduler:
        raise InputError("--jobs has no effect with --scheduler, whose workers have their threads.")
    if out is not None:
        protect_inputs((Path(out, name) for name in TABLES), data, merged.get("samples"))
    display = (
        shown_progress(progress) if not isinstance(progress, Introduced) else nullcontext(progress)
    )
    with display as shown, ExitStack() as held:
        # The papers take values as they are.
        if as_given := "preset" in merged and "assay" not in merged:
            merged["assay"] = "plain"
        if not isinstance(data, Dataset):
            data = read(data, **{name: merged[name] for name in DATA_OPTIONS if name in merged})
        elif given := [name for name in DATA_OPTIONS if options.get(name) is not None]:
            raise InputError(f"This Dataset is already read. Give {given[0]} to panelist.read.")
        elif as_given and "assay" not in data.options:
            data = data.without_normalisation()
        settings = resolve(merged, data)
        shown.introduce(data)
        for note in refuse_idle_options(typed, filed, settings, data):
            shown.note(note)
        settings, checksum = without_idle_costs(settings), checksum_of(data)
        study = Study(Plan.of(data, settings), checksum, jobs, scheduler, shown)
        log = None
        if out is not None:
            log = held.enter_context(claimed(Path(out), checksum, settings.document(), overwrite))
        checkpoints = Checkpoints(log)
        result = Result(study.run(checkpoints))
        if out is not None:
            result.write(Path(out))
            checkpoints.keep_only(key_prefix(checksum))
    return result
