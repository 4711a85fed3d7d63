"""What any study needs of its features, with the remedy where it is lacking."""

from dataclasses import replace

import numpy as np

from panelist.data.dataset import Dataset
from panelist.data.preparation.cohort import Cohort
from panelist.data.preparation.prepare import PreparedBlock
from panelist.data.reading.cells.magnitudes import LARGEST_FEATURE, require_computable
from panelist.errors import InputError
from panelist.study.resample import Resample


def require_computable_values(dataset: Dataset) -> None:
    for each in (dataset.features, dataset.covariates, *dataset.versus):
        require_computable(each.names, each.values, dataset.samples, LARGEST_FEATURE)


def require_a_usable_feature(cohort: Cohort, whole: Resample, max_gaps: float) -> None:
    # In parts, so that wide data is not copied whole for the first feature that will do.
    cohort = cohort.normalised(whole.outcome, whole.weights, "low")[0]
    features = np.arange(len(cohort.tie_breakers))
    for part in np.array_split(features, 1 + len(features) // 2000):
        some = replace(cohort, blocks={"some": part})
        if PreparedBlock.prepare(
            some, whole.outcome, whole.weights, "some", "mean", max_gaps
        ).training.terms:
            return
    raise InputError(
        f"No usable feature: each is constant, repeats a covariate, or has more than "
        f"{max_gaps:.0%} gaps. Check the file with `panelist inspect`, or raise --max-gaps."
    )


def require_affordable_features(cohort: Cohort, forced: tuple[int, ...]) -> None:
    if cohort.budget and (price := cohort.costs[list(forced)].sum()) > cohort.budget * (1 + 1e-9):
        raise InputError(
            f"The markers that you named cost {price:g}, which is above --budget "
            f"{cohort.budget:g}. Raise the budget, or name fewer."
        )
    if cohort.budget and cohort.budget < cohort.costs.min():
        raise InputError(
            f"--budget {cohort.budget:g} buys no feature: the cheapest costs "
            f"{cohort.costs.min():g}. A feature that --cost does not name costs 1."
        )
