"""`--rescale`: giving the panel's columns in a new cohort the means and SDs of the study."""

from dataclasses import replace

import numpy as np

from panelist.data.reading.new.samples import Submission
from panelist.data.wording import listing, quoted
from panelist.errors import InputError
from panelist.study.model.model import FinalModel

FEWEST_VALUES = 20
WILD = 30  # widths of the central 90%; one such value would squeeze all others together


def rescaled(model: FinalModel, new: Submission) -> Submission:
    reference, values, done = model.reference, new.columns.values.copy(), {}
    for at in range(model.covariates, len(values)):
        known = values[at, np.isfinite(values[at])]
        is_code = np.isin(known, (0, 1, 2)).all() and np.isin(reference.most[at], (1, 2))
        if is_code or np.isnan(reference.sd[at]) or not len(known):
            continue
        done[at] = model.columns.names[at]
        if len(known) < FEWEST_VALUES:
            raise InputError(
                f"--rescale needs at least {FEWEST_VALUES} samples to estimate a mean and an SD, "
                f"but {new.files[0]} has {len(known)} with a value of {quoted(done[at])}. Give "
                "the whole cohort, or convert the values to the study's units and leave it out."
            )
        low, high = np.quantile(known, [0.05, 0.95], method="nearest")
        if high > low:
            known = known[np.maximum(low - known, known - high) <= WILD * (high - low)]
        if not np.ptp(known):
            values[at] = np.nan  # a constant has no place on the study's scale
            continue
        z_scores = (values[at] - known.mean()) / known.std(ddof=1)
        values[at] = reference.mean[at] + reference.sd[at] * z_scores
    if not done:
        raise InputError(
            "--rescale has no effect here: the panel holds only genotypes, categories or codes. "
            "Leave it out."
        )
    alike, biased, extreme = "share of each class", "probabilities and calls", "only cases"
    if not model.classes:
        alike, biased, extreme = "outcomes", "predictions", "only the sickest"
    note = (
        f"--rescale gave {listing(list(done.values()))} the study's means and SDs. "
        f"This assumes that the cohort has the study's mix of people and {alike}, and that the two "
        f"scales are linearly related. Otherwise the {biased} are biased: a cohort of {extreme} is "
        "pulled towards the middle. Each score depends on the other samples."
    )
    columns = replace(new.columns, values=values)
    return replace(new, columns=columns, notes=[note, *new.notes], rescaled=tuple(done))
