"""Whether a model can judge new samples: their gaps, far values, other units and shifts."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from panelist.arrays import Bools, Floats
from panelist.data.reading.new_samples import Submission
from panelist.data.wording import listing, quoted
from panelist.errors import InputError
from panelist.study.kinds import KINDS
from panelist.study.model.reference import NEAR_ZERO, Reference, quartile_range
from panelist.study.results.schema.new_samples import Shift

if TYPE_CHECKING:
    from panelist.study.model.model import FinalModel

Changes = dict[str, Callable[[Floats], Floats]]

FEWEST_FOR_A_COHORT = 5
FEWEST_FOR_A_SHARE = 10
# Distances outside the training range, in such ranges.
DOUBTFUL = 0.5  # one value gets a flag
FAR = 1.0  # one value is not believed
FAR_TOGETHER = 0.3  # the mean of a row, or the median of a cohort's column
FAR_IF_EXPLAINED = 0.1  # the same, where a change of units brings the values back
FACTOR = 2  # for a cohort's median, beyond the quartiles of both classes
NARROWER = 10  # times, for a cohort's spread
CONVINCING = 500  # a likelihood ratio
IMPORTANT = 0.1  # a share of the reliance, or a change in the probability
# Each cause, and what undoes it.
UNITS: Changes = {
    "1,000 times too large": lambda values: values / 1000,
    "1,000 times too small": lambda values: values * 1000,
    "logarithms (log2)": np.exp2,
    "logarithms (ln)": np.exp,
    "logarithms (log10)": lambda values: 10**values,
    "unlogged, where the study had log2": np.log2,
    "unlogged, where the study had log10": np.log10,
}
# These would explain almost any stray value, so they only name a cause and never condemn a row.
CAUSES: Changes = UNITS | {
    "some 10 times too large": lambda values: values / 10,
    "some 10 times too small": lambda values: values * 10,
    "some 100 times too large": lambda values: values / 100,
    "some 100 times too small": lambda values: values * 100,
}
# A term has shifted when the change is both this large, in training SDs, and beyond chance.
SHIFT = 0.5
SPREAD_RATIO = 2.0
BEYOND_CHANCE = 3.0


@dataclass(frozen=True, eq=False)
class Doubts:
    flags: list[str]  # each row's reasons; empty for none
    withheld: Bools  # the rows that get no prediction


def doubts_about(model: "FinalModel", new: Submission) -> Doubts:
    """Raises InputError for a cohort that the model cannot judge."""
    reference, values = model.reference, new.columns.values
    reliance, distances = reference.reliance, reference.distances(values)
    is_used = reliance[:, None] > 0
    rescaled = list(new.rescaled)
    distances[rescaled] = np.fmin(distances, reference.linear_distances(values))[rescaled]
    distances = np.where(is_used, distances, 0)
    other_scale = _in_other_units(reference, values, distances, model.covariates)
    other_scale[rescaled] = False
    foreign = other_scale[:, None] & is_used & np.isfinite(values)
    astray = _astray(reference, values, distances)
    logged = (reference.evidence_of_logarithms(values) > np.log(CONVINCING)) & (not rescaled)
    far = foreign | (distances > FAR) | (astray & (distances > 0))
    far |= logged & is_used & (reference.least[:, None] > 0) & np.isfinite(values)
    misled = astray | logged | _is_swayed(model, values, far)
    gaps = np.isnan(values)
    lacking = reliance @ gaps > reference.gap_limit + 1e-9
    if len(values) > model.covariates:
        lacking |= gaps[model.covariates :].all(axis=0)
    if len(new.samples) >= FEWEST_FOR_A_COHORT:
        _require_known_levels(model, new)
        _require_same_units(model, new, far, misled)
        _require_values(model, new, lacking)

    reasons = {
        "unlike the study's values, so check the units of": far,
        "outside the study's range in": (distances > DOUBTFUL) & ~far,
        "a level that the model never saw in": new.unseen & is_used,
        "DNA strand uncertain for": new.strand_in_doubt & is_used,
        "no value of": gaps & ~new.unseen & (lacking | (reliance @ gaps >= IMPORTANT)),
    }
    flags: list[list[str]] = [[] for _ in new.samples]
    for reason, cells in reasons.items():
        for row in np.flatnonzero(cells.any(axis=0)):
            flags[row].append(f"{reason} {_named(model, cells[:, row])}")
    for row in np.flatnonzero(misled):
        if cause := _units(reference, np.where(far[:, [row]], values[:, [row]], np.nan), CAUSES):
            flags[row][0] += f" (perhaps {cause})"
    for row in np.flatnonzero(lacking):
        flags[row].insert(0, "too few values")
    return Doubts(["; ".join(each) for each in flags], misled | lacking)


def _named(model: "FinalModel", chosen: Bools) -> str:
    """Those that the model relies on most come first."""
    order = np.argsort(-model.reference.reliance, kind="stable")
    return listing([model.columns.names[at] for at in order[chosen[order]]], 3)


def _units(reference: Reference, values: Floats, causes: Changes = UNITS) -> str | None:
    """The change of units that best brings `values` (columns, rows) back, if any brings most."""
    given, misfits = np.isfinite(values) & (values != 0), {}
    for cause, undo in causes.items() if given.any() else ():
        with np.errstate(all="ignore"):
            undone = undo(values)
            off_centre = np.abs(np.log(np.abs(undone) / reference.middle[:, None]))
        if (np.isfinite(undone) & (reference.distances(undone) == 0))[given].mean() >= 0.8:
            misfits[cause] = np.median(np.fmin(off_centre[given], np.inf))
            misfits[cause] += _spread_misfit(reference, np.where(given, undone, np.nan))
    return min(misfits, key=misfits.__getitem__, default=None)


def _spread_misfit(reference: Reference, values: Floats) -> float:
    """A factor and a logarithm may lead to the same centre, but not to the same spread."""
    with np.errstate(all="ignore"):
        spreads = pd.DataFrame(values).std(axis=1).where(np.isfinite(values).sum(axis=1) > 2)
        return float(np.nan_to_num(np.abs(np.log(spreads / reference.sd)).dropna().median()))


def _astray(reference: Reference, values: Floats, distances: Floats) -> Bools:
    """Rows that lie outside the range in most columns at once, though perhaps far in none."""
    telling = np.isfinite(values) & np.isfinite(reference.sd)[:, None]
    weights = reference.reliance[:, None] * (telling & ((values != 0) | (distances > 0)))
    weights /= weights.sum(axis=0).clip(1e-12)
    outside, mean = distances > 0, (weights * distances.clip(max=FAR)).sum(axis=0)
    mostly = (outside.sum(axis=0) > 1) & ((weights * outside).sum(axis=0) > 0.5)
    astray = mostly & (mean > FAR_TOGETHER)
    for row in np.flatnonzero(mostly & ~astray & (mean > FAR_IF_EXPLAINED)):
        astray[row] = bool(_units(reference, np.where(weights[:, [row]], values[:, [row]], np.nan)))
    return astray


def _in_other_units(
    reference: Reference, values: Floats, distances: Floats, covariates: int
) -> Bools:
    """Columns in which the cohort as a whole is on another scale than the study."""
    foreign = np.zeros(len(values), bool)
    for at in np.flatnonzero(np.isfinite(reference.sd)).tolist():
        given = np.isfinite(values[at]) & (values[at] != 0)
        if len(np.unique(values[at, given])) < FEWEST_FOR_A_COHORT:
            continue
        distance = np.median(distances[at, given])
        is_narrow = 0 < NARROWER * quartile_range(values[at, given]) < reference.narrowest[at]
        # A cohort may well be older than the study's, so this is asked of markers alone.
        has_left = at >= covariates and _is_most(distances[at, given] > 0)
        is_multiplied = _is_multiplied(reference, np.abs(values[at, given]), at)
        if (
            distance > FAR_TOGETHER
            or has_left
            or is_multiplied
            or _is_z_scored(reference, values, at)
        ):
            foreign[at] = True
        elif distance > FAR_IF_EXPLAINED or is_narrow:
            alone = np.where(np.arange(len(values))[:, None] == at, values, np.nan)
            foreign[at] = bool(_units(reference, alone))
    return foreign


def _is_most(chosen: Bools) -> bool:
    """More than half, by two standard errors."""
    return len(chosen) >= FEWEST_FOR_A_SHARE and bool(chosen.mean() > 0.5 + len(chosen) ** -0.5)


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


def _is_swayed(model: "FinalModel", values: Floats, far: Bools) -> Bools:
    """Rows whose far values matter: the model relies on them, or they move the prediction."""
    swayed = model.reference.reliance @ far >= IMPORTANT
    if len(rows := np.flatnonzero(far.any(axis=0) & ~swayed)):
        standing = KINDS[model.kind].standing
        given, without = (
            standing(model.calibration, model.scorer.score(each.take(rows, axis=1)))
            for each in (values, np.where(far, np.nan, values))
        )
        swayed[rows] = ~(np.abs(given - without) < IMPORTANT).reshape(len(rows), -1).all(axis=1)
    return swayed


def _require_same_units(model: "FinalModel", new: Submission, far: Bools, misled: Bools) -> None:
    reference, values = model.reference, new.columns.values
    telling = (np.isfinite(values) & (values != 0)).any(axis=0)
    if misled.sum() <= max(telling.sum() / 2, FEWEST_FOR_A_COHORT / 2):
        return
    culprits = far.sum(axis=1) >= far.sum(axis=1).max() / 2
    at = int(np.argmax(reference.reliance * culprits))
    cause = _units(reference, np.where(far & culprits[:, None], values, np.nan), CAUSES)
    if _is_z_scored(reference, values, at):
        cause = "z-scores"
    shown = values[at, far[at]]
    raise InputError(
        f"The model cannot judge {misled.sum():,} of the {len(misled):,} samples in "
        f"{new.files[0]}: the values of {_named(model, culprits)} are unlike the study's. "
        f"{quoted(model.columns.names[at])} runs from {shown.min():.3g} to {shown.max():.3g} here, "
        f"and from {reference.least[at]:.3g} to {reference.most[at]:.3g} in the study. They are "
        f"probably {cause + ', or else ' if cause else ''}in other units or from another platform. "
        "Convert them to the study's units; for another platform or batch, give --rescale."
    )


def _require_known_levels(model: "FinalModel", new: Submission) -> None:
    """A covariate is exempt, since a new cohort may well come from a new site."""
    unknown = new.unseen.sum(axis=1) > np.isfinite(new.columns.values).sum(axis=1)
    unknown &= new.unseen.sum(axis=1) > FEWEST_FOR_A_COHORT / 2
    unknown[: model.covariates] = False
    if model.reference.reliance @ unknown >= IMPORTANT:
        at = int(np.argmax(model.reference.reliance * unknown))
        raise InputError(
            f"The model cannot judge {new.files[0]}: most values of {_named(model, unknown)} are "
            f"levels that it never saw. In {quoted(model.columns.names[at])} it knows "
            f"{listing(model.columns.levels[at])}. They are probably coded in another way, or are "
            "another variant's. Spell them as the study did."
        )


def _require_values(model: "FinalModel", new: Submission, lacking: Bools) -> None:
    if lacking.all():
        absent = np.isnan(new.columns.values).mean(axis=1)
        raise InputError(
            f"The model cannot judge {new.files[0]}: every sample lacks too much of what it relies "
            f"on, above all {_named(model, absent >= absent.max() / 2)}. Fill in those columns."
        )


def shifted_terms(
    model: "FinalModel", terms: Floats, new: Submission, judged: Bools
) -> list[Shift]:
    """Terms are z-scores of the training rows, so an unshifted one has mean 0 and SD 1."""
    preparation, shifts = model.scorer.preparation, []
    known = ~np.isnan(new.columns.values)[preparation.encoding.column_of_term] & judged
    for name, values, has_value, factor in zip(
        model.term_names, terms, known, preparation.factor, strict=True
    ):
        count = len(set(new.groups[has_value]))
        if not factor or np.count_nonzero(has_value) < FEWEST_FOR_A_COHORT:
            continue
        mean, spread = float(values[has_value].mean()), float(values[has_value].std(ddof=1))
        chance = BEYOND_CHANCE / np.sqrt(count)
        # A rare level is often absent from a small cohort, which leaves no spread and is no shift.
        rescaled = spread > 0 and abs(np.log(spread)) > max(np.log(SPREAD_RATIO), 2 * chance)
        if abs(mean) > max(SHIFT, chance) or rescaled:
            shifts.append(Shift(term=name, mean_shift=mean, sd_ratio=spread))
    return shifts
