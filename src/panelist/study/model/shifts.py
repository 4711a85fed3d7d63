"""How a cohort in the study's units differs from the study, and whether that spoils its calls."""

from dataclasses import dataclass

import numpy as np

from panelist.arrays import Bools, Floats
from panelist.data.reading.new.samples import Submission
from panelist.data.wording import quoted
from panelist.study.kind import kind_named
from panelist.study.model.limits import IMPORTANT
from panelist.study.model.model import FinalModel
from panelist.study.model.reference import FEWEST_FOR_A_COHORT, tamed
from panelist.study.results.schema.new_samples import Shift

# A term has shifted when the change is both this large, in training SDs, and beyond chance.
SHIFT = 0.5
SPREAD_RATIO = 2.0
BEYOND_CHANCE = 3.0


@dataclass(frozen=True)
class Displacement:
    flag: str
    note: str


def displacement(model: FinalModel, new: Submission, rows: Bools) -> Displacement | None:
    """If markers lie where no mix of the study's classes could put them, and that moves the calls.

    The mean of any mix lies between the means of the classes, so a cohort of only cases passes.
    """
    reference, kind, preparation = model.reference, kind_named(model.kind), model.scorer.preparation
    if reference.band_means is None or len(set(new.groups[rows])) < FEWEST_FOR_A_COHORT:
        return None
    column, values = preparation.encoding.column_of_term, new.columns.values.compress(rows, axis=1)
    known = ~(np.isnan(values) | new.stand_ins[:, rows])[column]
    terms, counts = preparation.apply(values), known.sum(axis=1).clip(1)
    means = (tamed(reference.standardised(terms)) * known).sum(axis=1) / counts
    low, high = reference.band_means.min(axis=1), reference.band_means.max(axis=1)
    reach = kind.overreach * (high - low)
    excess = means - means.clip(low - reach, high + reach)
    # The model allows for its covariates, and a cohort may well be older than the study's.
    excess[(column < model.covariates) | (counts < FEWEST_FOR_A_COHORT)] = 0
    subjects = counts.clip(max=len(set(new.groups[rows])))
    chance = BEYOND_CHANCE * np.sqrt(1 / subjects + 1 / reference.smallest_band)
    if not (is_beyond := np.abs(excess) > np.maximum(SHIFT, chance)).any():
        return None
    # Nothing tells where those markers should have been, so they go back to the study's mean.
    given, put_back = (
        kind.standing(model.calibration, model.scorer.rule.score(each)).mean(axis=0)
        for each in (terms, terms - (means * reference.unit * is_beyond)[:, None] * known)
    )
    if np.abs(given - put_back).max() < IMPORTANT:
        return None
    named = model.named(np.isin(np.arange(len(values)), column[is_beyond]))
    worst = int(np.argmax(np.abs(excess) * is_beyond * reference.reliance[column]))
    return Displacement(
        f"the cohort as a whole is unlike the study in {named}",
        f"No sample gets a {kind.answer}. In {named}, this cohort lies where no mix of the study's "
        f"outcomes could put it, and that moves the predictions: {quoted(model.term_names[worst])} "
        f"is on average {abs(means[worst]):.1f} SDs {'above' if means[worst] > 0 else 'below'} the "
        "study. The cause may be another batch, assay or population. The scores still rank these "
        "samples among themselves. If you know the outcomes of a few dozen, `panelist recalibrate` "
        "adapts the model to this site. If not, and they are people like the study's, give "
        "--rescale.",
    )


def shifted_terms(model: FinalModel, terms: Floats, new: Submission, judged: Bools) -> list[Shift]:
    """Terms are z-scores of the training rows, so an unshifted one has mean 0 and SD 1."""
    preparation, shifts = model.scorer.preparation, []
    known = ~np.isnan(new.columns.values)[preparation.encoding.column_of_term] & judged
    for name, values, has_value, factor in zip(
        model.term_names,
        model.reference.standardised(terms),
        known,
        preparation.factor,
        strict=True,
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
