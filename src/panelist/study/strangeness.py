"""How new samples differ from those that a model learnt from: gaps, far values and shifts."""

from typing import Any

import numpy as np

from panelist.arrays import Floats
from panelist.data.dataset import NewSamples
from panelist.data.wording import listing, quoted
from panelist.study.model import Fitted

# A shift is flagged when it is both this large, in training SDs, and beyond chance.
SHIFT = 0.5
SPREAD_RATIO = 2.0
BEYOND_CHANCE = 3.0
FEWEST_FOR_A_SHIFT = 5
FAR = 3.0  # training ranges beyond the training range


def gap_notes(new: NewSamples) -> list[str]:
    gaps = np.isnan(new.columns.values)
    if not gaps.any():
        return []
    notes = []
    if empty := [new.samples[sample] for sample in np.flatnonzero(gaps.mean(axis=0) > 0.5)]:
        notes.append(
            f"These lack most of the model's columns, so their scores say little: {listing(empty)}."
        )
    if absent := [new.columns.names[column] for column in np.flatnonzero(gaps.all(axis=1))]:
        notes.append(f"No sample has a value of {listing(absent)}, which the model relies on.")
    return [*notes, f"{gaps.any(axis=0).sum()} sample(s) have gaps, which the model filled."]


def range_notes(model: Fitted, new: NewSamples) -> list[str]:
    """Other units show in a single sample, where no distribution can be compared."""
    low, _, high = model.scorer.preparation.imputer.fillers.T[:, :, None]
    values, reach = new.columns.values, FAR * (high - low)
    is_far = np.isfinite(values) & (reach > 0) & ((values < low - reach) | (values > high + reach))
    is_far[list(new.columns.levels)] = False
    if not is_far.any():
        return []
    column, sample = np.argwhere(is_far)[0]
    names = [new.columns.names[each] for each in np.flatnonzero(is_far.any(axis=1))]
    return [
        f"{is_far.any(axis=0).sum()} sample(s) lie far outside all that the study saw in "
        f"{listing(names)}, such as {quoted(new.samples[sample])} with {values[column, sample]:g}. "
        "Check the units before trusting their scores."
    ]


def shifted_terms(model: Fitted, terms: Floats, new: NewSamples) -> list[dict[str, Any]]:
    """Terms are z-scores of the training rows, so an unshifted one has mean 0 and SD 1."""
    preparation, shifts = model.scorer.preparation, []
    known = ~np.isnan(new.columns.values)[preparation.encoding.column_of_term]
    for name, values, has_value, factor in zip(
        model.term_names, terms, known, preparation.factor, strict=True
    ):
        count = len(set(new.groups[has_value]))
        if not factor or np.count_nonzero(has_value) < FEWEST_FOR_A_SHIFT:
            continue
        mean, spread = float(values[has_value].mean()), float(values[has_value].std(ddof=1))
        chance = BEYOND_CHANCE / np.sqrt(count)
        # A rare level is often absent from a small cohort, which leaves no spread and is no shift.
        rescaled = spread > 0 and abs(np.log(spread)) > max(np.log(SPREAD_RATIO), 2 * chance)
        if abs(mean) > max(SHIFT, chance) or rescaled:
            shifts.append({"term": name, "mean_shift": mean, "sd_ratio": spread})
    return shifts
