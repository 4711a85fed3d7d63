"""The columns beyond the panel that a model's normalisation reads."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from panelist.data.dataset import Columns
from panelist.data.preparation.normalisation import Normaliser
from panelist.data.reading.new_samples import Submission, read_new
from panelist.errors import InputError


@dataclass(frozen=True, eq=False)
class Profile:
    """An assay's columns, in the order in which its normaliser takes them."""

    names: list[str]
    normaliser: Normaliser

    @property
    def needed(self) -> list[str]:
        return [self.names[at] for at in np.flatnonzero(self.normaliser.reads)]


def needed_columns(columns: Columns, profiles: list[Profile]) -> list[str]:
    return [*dict.fromkeys(columns.names + [name for each in profiles for name in each.needed])]


def read_normalised(
    source: Any, columns: Columns, profiles: list[Profile], **options: Any
) -> Submission:
    """The model's own `columns` of new samples, as its scorer takes them."""
    names, own = needed_columns(columns, profiles), len(columns)
    wanted = replace(columns, names=names, values=np.empty((len(names), 0)))
    new = read_new(source, wanted, optional=names[own:], **options)
    raw, place = new.columns.values, {name: at for at, name in enumerate(names)}
    values, notes = raw[:own].copy(), []
    for profile in profiles:
        found = np.array([place.get(name, -1) for name in profile.names])
        given = np.where(found[:, None] >= 0, raw[found], np.nan)
        notes += _about_coverage(profile, profile.normaliser.coverage(given), new.files[0])
        is_own = (found >= 0) & (found < own)
        values[found[is_own]] = profile.normaliser.apply(given)[is_own]
    return replace(
        new,
        columns=replace(columns, values=values),
        notes=new.notes + notes,
        unseen=new.unseen[:own],
        strand_in_doubt=new.strand_in_doubt[:own],
    )


def _about_coverage(profile: Profile, coverage: np.ndarray, file: str) -> list[str]:
    normaliser, count = profile.normaliser, len(profile.needed)
    if not count:
        return []
    need = (
        f"The model normalises its {normaliser.kind} values over each sample's whole profile, "
        f"which is {count:,} columns of the study"
    )
    if (coverage < normaliser.least_coverage).all():
        raise InputError(
            f"{need}; {file} has only {coverage.max():.0%} of that. Give the whole table, as the "
            "study had it. A panel that needs only its own columns comes from a study with "
            "--ratios."
        )
    return [f"{need}."]
