"""What a study needs of its data, with the remedy where it is lacking."""

from dataclasses import replace

import numpy as np

from panelist.data.dataset import Dataset
from panelist.data.preparation.cohort import Cohort
from panelist.data.preparation.prepare import PreparedBlock
from panelist.data.preparation.splits import LEAST_GROUPS_A_CLASS, groups_by_stratum
from panelist.data.reading.cells.magnitudes import LARGEST_FEATURE, require_computable
from panelist.errors import InputError
from panelist.kinds.binary.outcome import needed_for
from panelist.kinds.survival.outcome import Survival
from panelist.study.config.settings import Settings
from panelist.study.resample import Resample

LEAST_EVENTS, LEAST_SAMPLES = 8, 10


def require_enough_samples(dataset: Dataset) -> None:
    target, labels = dataset.target, list(dataset.class_sizes)
    if isinstance(target, Survival):
        count = len(set(dataset.groups[target.event == 1]))
        if count < LEAST_GROUPS_A_CLASS or target.event.sum() < LEAST_EVENTS:
            raise InputError(
                f"There are too few events: {target.event.sum()}, in {count} group(s). A study "
                f"needs at least {LEAST_EVENTS}. Check with --positive which label is the event, "
                "or add samples or follow-up."
            )
        _require_ordered_events(target, dataset.time)
    for each in (dataset.features, dataset.covariates, *dataset.versus):
        require_computable(each.names, each.values, dataset.samples, LARGEST_FEATURE)
    if not labels:
        if len(dataset.samples) < LEAST_SAMPLES or len(dataset.group_names) < LEAST_GROUPS_A_CLASS:
            raise InputError(
                f"A study needs at least {LEAST_SAMPLES} samples in {LEAST_GROUPS_A_CLASS} groups. "
                "Add samples, or use a finer --group."
            )
        return
    counts = groups_by_stratum(target.strata, dataset.groups)
    count, code = counts.min(), int(counts.argmin())
    if count >= LEAST_GROUPS_A_CLASS:
        return
    grouped = count < dataset.class_sizes[labels[code]]
    raise InputError(
        f"The class {labels[code]!r} is too small to resample: it has {count} "
        f"{f'group(s) of {dataset.group}' if grouped else 'sample(s)'}, and each class needs at "
        f"least {LEAST_GROUPS_A_CLASS}. Add samples"
        f"{', use a finer --group' if grouped else ''} or compare other classes."
    )


def _require_ordered_events(target: Survival, name: str | None) -> None:
    """An event teaches something only beside a sample that outlives it."""
    last, is_event = target.time.max(), target.event == 1
    if not np.ptp(target.time):
        raise InputError(
            f"The time {name!r} is {last:g} in every sample, so nothing happens sooner or later. "
            "Name another column in --time, or leave it out to predict the event alone."
        )
    is_outlived = (target.time < last) | (~is_event & (target.time == last)).any()
    if (count := np.count_nonzero(is_event & is_outlived)) < LEAST_GROUPS_A_CLASS:
        raise InputError(
            f"The events come last: only {count} of the {is_event.sum()} happen while another "
            f"sample is still followed, and the rest at {name!r} = {last:g}. Check --time, and "
            "with --positive which label is the event."
        )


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


def require_affordable_features(cohort: Cohort) -> None:
    if cohort.budget and cohort.budget < cohort.costs.min():
        raise InputError(
            f"--budget {cohort.budget:g} buys no feature: the cheapest costs "
            f"{cohort.costs.min():g}. A feature that --cost does not name costs 1."
        )


def require_enough_for_the_target(dataset: Dataset, settings: Settings) -> None:
    """The threshold is a quantile of the training rows' scores in one class."""
    share = 0.632 if settings.protocol == "bootstrap" else 1 - 1 / settings.folds
    for code, name in enumerate(("specificity", "sensitivity")):
        if target := getattr(settings, name):
            count = groups_by_stratum(dataset.y, dataset.groups)[code]
            if count < (needed := needed_for(target, share)):
                raise InputError(
                    f"--{name} {target:g} needs at least {needed:,} independent samples of "
                    f"{list(dataset.class_sizes)[code]!r}, and there are {count:,}. Give a lower "
                    "target, or add samples."
                )
