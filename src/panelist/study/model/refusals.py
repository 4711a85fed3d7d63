"""What only a whole cohort shows to be wrong: a column in other units or codes, or empty."""

import numpy as np

from panelist.arrays import Bools, Floats
from panelist.data.reading.new.samples import Submission
from panelist.data.wording import listing, quoted
from panelist.errors import InputError
from panelist.study.model.limits import FAR_TOGETHER, IMPORTANT, UNITS, Bounds
from panelist.study.model.model import FinalModel
from panelist.study.model.reference import (
    FEWEST_FOR_A_COHORT,
    NEAR_ZERO,
    Reference,
    quartile_range,
)

FEWEST_FOR_A_SHARE = 10
FAR_IF_EXPLAINED = 0.1  # training ranges, where a change of units brings the values back
FACTOR = 2  # for a cohort's median, beyond the quartiles of both classes
NARROWER = 10  # times, for a cohort's spread


def in_other_units(model: FinalModel, new: Submission) -> Bools:
    """The cells of the columns in which the cohort as a whole is on another scale."""
    reference, values = model.reference, new.columns.values
    outside, suspect, far = (
        Bounds.at(each, reference).exclude(values) for each in (0, FAR_IF_EXPLAINED, FAR_TOGETHER)
    )
    foreign, is_asked = np.zeros(len(values), bool), np.isfinite(reference.sd)
    is_asked[list(new.rescaled)] = False
    for at in np.flatnonzero(is_asked & (reference.reliance > 0)).tolist():
        given = np.isfinite(values[at]) & (values[at] != 0)
        foreign[at] = _is_recoded(reference, values, at)
        if foreign[at] or len(np.unique(values[at, given])) < FEWEST_FOR_A_COHORT:
            continue
        is_narrow = 0 < NARROWER * quartile_range(values[at, given]) < reference.narrowest[at]
        foreign[at] = (
            far[at, given].mean() > 0.5
            # A cohort may well be older than the study's, so this is asked of markers alone.
            or (at >= model.covariates and _is_most(outside[at, given]))
            or _is_multiplied(reference, np.abs(values[at, given]), at)
            or _is_z_scored(reference, values, at)
            or (
                (is_narrow or suspect[at, given].mean() > 0.5)
                and model.limits.cause(values, np.arange(len(values))[:, None] == at) in UNITS
            )
        )
    return foreign[:, None] & np.isfinite(values)


def _is_most(chosen: Bools) -> bool:
    """More than half, by two standard errors."""
    return len(chosen) >= FEWEST_FOR_A_SHARE and bool(chosen.mean() > 0.5 + len(chosen) ** -0.5)


def _is_recoded(reference: Reference, values: Floats, at: int) -> bool:
    """Whether the study's grades are all moved by one, as 0 and 1 are in 1 and 2."""
    known, least, most = (
        values[at, np.isfinite(values[at])],
        reference.least[at],
        reference.most[at],
    )
    if not reference.is_graded[at] or len(known) < FEWEST_FOR_A_COHORT:
        return False
    is_up = known.min() >= least + 1 and known.max() == most + 1
    return bool(is_up or (known.min() == least - 1 and known.max() <= most - 1))


def _is_multiplied(reference: Reference, sizes: Floats, at: int) -> bool:
    """Whether a cohort lies a factor beyond the bulk of both classes, if still within the range."""
    low, high = reference.usual[at]
    if low == 0:  # an implied reference knows only the mean of a column with zeros
        low = (sizes.max() < NEAR_ZERO * abs(reference.mean[at])) * abs(reference.mean[at])
    return (_is_most(sizes > high) and bool(np.median(sizes) > FACTOR * high)) or (
        _is_most(sizes < low) and bool(np.median(sizes) < low / FACTOR)
    )


def _is_z_scored(reference: Reference, values: Floats, at: int) -> bool:
    """Whether a column has a mean of just 0 and an SD of just 1, unlike the study's."""
    known, mean, sd = values[at, np.isfinite(values[at])], reference.mean[at], reference.sd[at]
    if len(known) < FEWEST_FOR_A_COHORT or abs(known.mean()) > 0.002:
        return False
    has_unit_sd = min(abs(known.std(ddof=ddof) - 1) for ddof in (0, 1)) < 0.002
    return has_unit_sd and (abs(mean) > 0.25 * sd or abs(np.log(sd)) > np.log(1.5))


def require_a_fit_cohort(
    model: FinalModel, new: Submission, far: Bools, misled: Bools, lacking: Bools
) -> None:
    if len(new.samples) >= FEWEST_FOR_A_COHORT:
        _require_known_levels(model, new)
        _require_same_units(model, new, far, misled)
        _require_values(model, new, lacking)


def _require_same_units(model: FinalModel, new: Submission, far: Bools, misled: Bools) -> None:
    reference, values = model.reference, new.columns.values
    telling = (np.isfinite(values) & (values != 0)).any(axis=0)
    if misled.sum() <= max(telling.sum() / 2, FEWEST_FOR_A_COHORT / 2):
        return
    culprits = far.sum(axis=1) >= far.sum(axis=1).max() / 2
    at = int(np.argmax(reference.reliance * culprits))
    cause = model.limits.cause(values, far & culprits[:, None])
    if _is_recoded(reference, values, at):
        cause = "coded in another way"
    if _is_z_scored(reference, values, at):
        cause = "z-scores"
    shown = values[at, far[at]]
    raise InputError(
        f"The model cannot judge {misled.sum():,} of the {len(misled):,} samples in "
        f"{new.files[0]}: the values of {model.named(culprits)} are unlike the study's. "
        f"{quoted(model.columns.names[at])} runs from {shown.min():.3g} to {shown.max():.3g} here, "
        f"and from {reference.least[at]:.3g} to {reference.most[at]:.3g} in the study. They are "
        f"probably {cause + ', or else ' if cause else ''}in other units or from another platform. "
        "Convert them to the study's units; for another platform or batch, give --rescale. With "
        "their outcomes, `panelist recalibrate --rescale` makes a model for such samples."
    )


def _require_known_levels(model: FinalModel, new: Submission) -> None:
    """A covariate is exempt, since a new cohort may well come from a new site."""
    unknown = new.unseen.sum(axis=1) > np.isfinite(new.columns.values).sum(axis=1)
    unknown &= new.unseen.sum(axis=1) > FEWEST_FOR_A_COHORT / 2
    unknown[: model.covariates] = False
    if model.reference.reliance @ unknown >= IMPORTANT:
        at = int(np.argmax(model.reference.reliance * unknown))
        raise InputError(
            f"The model cannot judge {new.files[0]}: most values of {model.named(unknown)} are "
            f"levels that it never saw. In {quoted(model.columns.names[at])} it knows "
            f"{listing(model.columns.levels[at])}. They are probably coded in another way, or are "
            "another variant's. Spell them as the study did."
        )


def _require_values(model: FinalModel, new: Submission, lacking: Bools) -> None:
    if lacking.all():
        absent = (np.isnan(new.columns.values) | new.stand_ins).mean(axis=1)
        raise InputError(
            f"The model cannot judge {new.files[0]}: every sample lacks too much of what it relies "
            f"on, above all {model.named(absent >= absent.max() / 2)}. Fill in those columns."
        )
