"""`--rescale`: giving the panel's columns in a new cohort the means and SDs of the study."""

import numpy as np

from panelist.arrays import Floats
from panelist.data.reading.new.samples import Submission
from panelist.data.wording import listing, quoted
from panelist.errors import InputError
from panelist.study.model.model import FinalModel

FEWEST_VALUES = 20
WILD = 30  # widths of the central 90%; one such value would squeeze all others together


def rescaling(model: FinalModel, values: Floats) -> Floats:
    """A `FinalModel.conversion` for the cohort that has these `values`."""
    reference, lines = model.reference, np.tile([0.0, 1.0], (len(values), 1))
    for at, known in _to_rescale(model, values).items():
        low, high = np.quantile(known, [0.05, 0.95], method="nearest")
        if high > low:
            known = known[np.maximum(low - known, known - high) <= WILD * (high - low)]
        # A constant has no place on the study's scale.
        stretch = known.std(ddof=1) / reference.sd[at] if np.ptp(known) else np.nan
        lines[at] = known.mean() - stretch * reference.mean[at], stretch
    return lines


def _to_rescale(model: FinalModel, values: Floats) -> dict[int, Floats]:
    """The known values of each marker that is a measurement."""
    reference, found = model.reference, {}
    for at in range(model.covariates, len(values)):
        known = values[at, np.isfinite(values[at])]
        is_code = np.isin(known, (0, 1, 2)).all() and np.isin(reference.most[at], (1, 2))
        if len(known) and not is_code and not np.isnan(reference.sd[at]):
            found[at] = known
    return found


def about_rescaling(model: FinalModel, new: Submission, has_outcomes: bool) -> str:
    """Raises InputError unless it can be done. `has_outcomes` to mend the level afterwards."""
    columns = _to_rescale(model, new.columns.values)
    counts = {model.columns.names[at]: len(known) for at, known in columns.items()}
    for name, count in counts.items():
        if count < FEWEST_VALUES:
            raise InputError(
                f"--rescale needs at least {FEWEST_VALUES} samples to estimate a mean and an SD, "
                f"but {new.files[0]} has {count} with a value of {quoted(name)}. Give "
                "the whole cohort, or convert the values to the study's units and leave it out."
            )
    if not counts:
        raise InputError(
            "--rescale has no effect here: the panel holds only genotypes, categories or codes. "
            "Leave it out."
        )
    done = f"--rescale gave {listing(list(counts))} the study's means and SDs. "
    if has_outcomes:
        return f"{done}The new model converts every later sample alike, without the option."
    alike, biased, extreme = "share of each class", "probabilities and calls", "only cases"
    if not model.classes:
        alike, biased, extreme = "outcomes", "predictions", "only the sickest"
    return (
        f"{done}This assumes that the cohort has the study's mix of people and {alike}, and that "
        f"the two scales are linearly related. Otherwise the {biased} are biased: a cohort of "
        f"{extreme} is pulled towards the middle. Each score depends on the other samples."
    )
