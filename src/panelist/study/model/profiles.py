"""The columns beyond the panel that a model's normalisation reads."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from panelist.arrays import Bools, Floats
from panelist.data.dataset import Columns
from panelist.data.preparation.imputation import Imputer
from panelist.data.preparation.normalisation import Intensities, Normaliser, Shares
from panelist.data.preparation.ratios import LARGEST_LOGARITHM, LogRatios
from panelist.data.reading.new.samples import Submission, read_new
from panelist.data.wording import listing
from panelist.errors import InputError
from panelist.study.model.reference import FEWEST_FOR_A_COHORT, Reference, is_blank

FLATTER = 0.6  # of the study's spread; logarithms of counts have less than half of it
FEWEST_FOR_A_SPREAD = 20  # values, if one sample is to be judged by it


@dataclass(frozen=True, eq=False)
class Profile:
    """An assay's columns, in the order in which its normaliser takes them."""

    names: list[str]
    normaliser: Normaliser
    spread: float | None = None  # the study's median of `_spreads`

    @classmethod
    def of(cls, assay: Columns, normaliser: Normaliser, panel: list[str]) -> Self:
        spreads = _spreads(assay.values[(normaliser.reads > 0) | np.isin(assay.names, panel)])
        spreads = spreads[~np.isnan(spreads)]
        is_logged = getattr(normaliser, "base", 0) or not getattr(normaliser, "takes_logs", True)
        is_amount = not is_logged and len(spreads)
        return cls(assay.names, normaliser, float(np.median(spreads)) if is_amount else None)

    @property
    def needed(self) -> list[str]:
        return [self.names[at] for at in np.flatnonzero(self.normaliser.reads)]

    def looks_logged(self, values: Floats) -> Bools:
        """Normalising would hide it: any sample is brought to the study's depth or loading."""
        if self.spread is None:
            return np.zeros(values.shape[1], bool)
        values = np.where(np.isfinite(values), values, 0)
        is_negative = (values < 0).sum(axis=0) > (values != 0).sum(axis=0) / 10
        is_flat = _spreads(values) < FLATTER * self.spread
        if isinstance(self.normaliser, Shares):  # whose spread follows the community
            is_flat &= values.sum(axis=0) > 1.05 * self.normaliser.whole
        return is_negative | (is_flat & (values.max(axis=0) < LARGEST_LOGARITHM))


def _spreads(values: Floats) -> Floats:
    """The SD of the logarithms of each sample's positive values, which no depth changes much."""
    is_positive = np.isfinite(values) & (values > 0)
    logs, count = np.log(np.where(is_positive, values, 1)), is_positive.sum(axis=0)
    squares = ((logs - logs.sum(axis=0) / count.clip(1)) ** 2 * is_positive).sum(axis=0)
    return np.sqrt(squares / np.where(count > 1, count - 1, np.nan))


def needed_columns(columns: Columns, profiles: list[Profile]) -> list[str]:
    return [*dict.fromkeys(columns.names + [name for each in profiles for name in each.needed])]


def gaps_read_as_low(columns: Columns, profiles: list[Profile]) -> Bools:
    """The columns whose normalisation takes an empty cell for "not detected"."""
    chosen = [each for each in profiles if isinstance(each.normaliser, Intensities | LogRatios)]
    return np.isin(columns.names, [name for each in chosen for name in each.names])


def amounts(columns: Columns, profiles: list[Profile]) -> Bools:
    """The columns whose normalisation takes a negative value for "not detected"."""
    chosen = [each for each in profiles if each.spread is not None]
    return np.isin(columns.names, [name for each in chosen for name in each.names])


def read_normalised(
    source: Any,
    columns: Columns,
    profiles: list[Profile],
    reference: Reference,
    imputer: Imputer,
    **options: Any,
) -> Submission:
    """The model's own `columns` of new samples, as its scorer takes them."""
    names, own = needed_columns(columns, profiles), len(columns)
    wanted = replace(columns, names=names, values=np.empty((len(names), 0)))
    new = read_new(source, wanted, optional=names[own:], frequencies=reference.alleles, **options)
    raw, place = new.columns.values, {name: at for at, name in enumerate(names)}
    values, notes, logged = raw[:own].copy(), [], np.zeros(len(new.samples), bool)
    unmeasured, stand_ins = _wrongly_empty(values, columns, profiles, reference, imputer)
    for profile in profiles:
        found = np.array([place.get(name, -1) for name in profile.names])
        given, normaliser = np.where(found[:, None] >= 0, raw[found], np.nan), profile.normaliser
        notes += _about_coverage(profile, normaliser.coverage(np.abs(given)), new.files[0])
        logged |= _logged(profile, given, new.files[0])
        if isinstance(normaliser, Intensities | LogRatios):  # a low value would move the ratios
            is_absent = np.isin(found, np.flatnonzero(unmeasured))
            fillers = np.where(is_absent, normaliser.typical, normaliser.low)
            normaliser = replace(normaliser, low=fillers)
        is_own = (found >= 0) & (found < own)
        values[found[is_own]] = normaliser.apply(given)[is_own]
    values[unmeasured] = reference.mean[unmeasured, None]
    values[:, logged] = np.nan
    if absent := [names[at] for at in np.flatnonzero(unmeasured)]:
        notes.append(
            f"No sample has a value of {listing(absent)}, which the study detected too often for "
            "that to be chance. It counts as not measured, and the study's mean stands in for it."
        )
    return replace(
        new,
        columns=replace(columns, values=values),
        notes=new.notes + notes,
        unseen=new.unseen[:own],
        strand_in_doubt=new.strand_in_doubt[:own],
        stand_ins=stand_ins,
        logged=logged,
    )


def _wrongly_empty(
    raw: Floats, columns: Columns, profiles: list[Profile], reference: Reference, imputer: Imputer
) -> tuple[Bools, Bools]:
    """What would pass for a low value: the columns never measured, and all cells in doubt."""
    reads_low, (low, typical, _) = gaps_read_as_low(columns, profiles), imputer.fillers.T
    fills_low = (low == typical) & (reference.sd > 0)  # as with `--impute low`
    is_empty = (reads_low & is_blank(raw).all(axis=1)) | (fills_low & np.isnan(raw).all(axis=1))
    unmeasured = is_empty & reference.would_be_detected(raw.shape[1])
    is_missed = np.isnan(raw) & (reads_low & reference.is_seldom_blank)[:, None]
    is_negative = np.isfinite(raw) & (raw < 0) & amounts(columns, profiles)[:, None]
    return unmeasured, unmeasured[:, None] | is_missed | is_negative


def _logged(profile: Profile, values: Floats, file: str) -> Bools:
    """The samples that surely hold logarithms. Raises InputError if the cohort does."""
    logged = profile.looks_logged(values)
    if len(logged) >= FEWEST_FOR_A_COHORT and logged.mean() > 0.5:
        raise InputError(
            f"The model cannot judge {file}: {logged.sum():,} of its {len(logged):,} samples seem "
            f"to hold logarithms, with values from {np.nanmin(values[:, logged]):.3g} to "
            f"{np.nanmax(values[:, logged]):.3g}. The model normalises and takes logarithms "
            "itself. Give the values as they were measured, as the study had them."
        )
    # A lone sample of small whole numbers may only be shallow.
    with np.errstate(invalid="ignore"):
        fractions = (values[profile.normaliser.reads > 0] % 1 > 0).sum(axis=0)
    return logged & (fractions >= FEWEST_FOR_A_SPREAD)


def _about_coverage(profile: Profile, coverage: np.ndarray, file: str) -> list[str]:
    normaliser, count = profile.normaliser, len(profile.needed)
    if not count:
        return []
    need = (
        f"The model normalises its {normaliser.assay} values over each sample's whole profile, "
        f"which is {count:,} columns of the study"
    )
    if (coverage < normaliser.least_coverage).all():
        raise InputError(
            f"{need}; {file} has only {coverage.max():.0%} of that. Give the whole table, as the "
            "study had it. A panel that needs only its own columns comes from a study with "
            "--ratios."
        )
    return [f"{need}."]
