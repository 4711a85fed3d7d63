"""What a study will compute: its pipelines in every block, and its resamples."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal, Self

import numpy as np

from panelist.arrays import Ints
from panelist.data.dataset import Dataset
from panelist.data.preparation.cohort import Cohort
from panelist.data.preparation.normalisation import Normaliser
from panelist.data.preparation.splits import LEAST_GROUPS_A_CLASS, groups_by_stratum
from panelist.data.preparation.strays import without_strays
from panelist.methods import available
from panelist.outcomes.base import Aim, Outcome
from panelist.study import requirements
from panelist.study.config.resolve import resolve
from panelist.study.config.settings import Pipeline, Settings
from panelist.study.inner_folds import (
    CALIBRATION_FOLDS,
    LIGHT_CALIBRATION_FOLDS,
    InnerFolds,
    own_folds,
    shared_folds,
)
from panelist.study.kind import kind_named
from panelist.study.resample import Resample
from panelist.validation.resamples import (
    bootstrap,
    cross_validation,
    distinct,
    matching_rows,
    shuffled,
)

BASELINE_CLASSIFIERS = ["logistic", "ridge", "svm", "rf"]  # those that take the kind of outcome
SPLITS_IN_HALF = 20


@dataclass(frozen=True, eq=False)
class Plan:
    dataset: Dataset  # with its outcome on the study's scale
    as_read: Dataset
    settings: Settings
    cohort: Cohort
    pipelines: list[Pipeline]
    baselines: list[Pipeline]  # models of the covariates alone
    whole: Resample  # all rows, for the final panels
    resamples: list[Resample]
    _normalised: dict[str, tuple[Dataset, Cohort, list[Normaliser]]] = field(default_factory=dict)
    _described: dict[str, Dataset] = field(default_factory=dict)
    _inner_folds: dict[int, dict[Resample, InnerFolds]] = field(default_factory=dict)

    @classmethod
    def of(cls, dataset: Dataset, settings: Settings) -> Self:
        as_read, kind = dataset, kind_named(dataset.target.kind)
        kind.require_enough(dataset, settings)
        requirements.require_computable_values(dataset)
        target = kind.on_scale(dataset.target, dataset.outcome, settings.outcome_scale)
        dataset = replace(dataset, target=target)
        cohort = Cohort.of(dataset, settings.cost, settings.budget)
        cohort = replace(cohort, limits_strays=settings.protocol == "cv" and not settings.preset)
        requirements.require_affordable_features(cohort, settings.pipelines[0].forced)
        pipelines = list(settings.pipelines)
        if (
            (dataset.blocks or settings.each_block)
            and len(cohort.blocks) > 1
            and not settings.panel
        ):
            pipelines += [
                each.within(name)
                for name in cohort.blocks
                if len(cohort.members(name))
                for each in settings.pipelines
            ]
        if settings.protocol == "cv":  # the papers' estimates are of the methods in full
            pipelines = [replace(each, is_light=settings.is_rival(each)) for each in pipelines]
        everyone, loo = np.ones(len(dataset.groups), np.int64), settings.protocol == "loo"
        aim = Aim(
            horizon=settings.horizon,
            other_horizons=settings.other_horizons,
            specificity=settings.specificity,
            sensitivity=settings.sensitivity,
        )
        whole = Resample(
            "all rows",
            dataset.target,
            everyone,
            "all",
            is_final=True,
            leave_one_out=loo,
            aim=aim,
        )
        requirements.require_a_usable_feature(cohort, whole, settings.max_gaps)
        keeps: Literal["all", "held-out"] = (
            "all" if settings.protocol == "bootstrap" else "held-out"
        )
        splits = _splits(dataset.target, dataset.groups, settings)
        first = splits[: len(splits) // settings.repeats]
        # With a few groups, each is a fold of its own however they are shuffled.
        if settings.protocol != "bootstrap" and len(distinct(splits)) == len(first):
            splits, settings = first, replace(settings, repeats=1)
        resamples = [
            Resample(f"resample {number}", dataset.target, weights, keeps, aim=aim)
            for number, weights in enumerate(splits, 1)
        ]
        baselines = _baselines(settings, dataset) if len(dataset.covariates) else []
        return cls(dataset, as_read, settings, cohort, pipelines, baselines, whole, resamples)

    def sizes(self, pipeline: Pipeline) -> list[int | None]:
        return pipeline.sizes(self.cohort.members(pipeline.block))

    def normalised(self, pipeline: Pipeline) -> tuple[Dataset, Cohort, list[Normaliser]]:
        """The data as the pipeline's final model sees it, and its normalisers."""
        whole = self.whole
        if pipeline.ratios:
            return self.dataset, self.cohort.for_ratios(whole.weights), []
        if pipeline.impute not in self._normalised:
            cohort, learnt = self.cohort.normalised(whole.outcome, whole.weights, pipeline.impute)
            features = replace(self.dataset.features, values=cohort.features.values)
            dataset = replace(self.dataset, features=features)
            self._normalised[pipeline.impute] = dataset, cohort, learnt
        return self._normalised[pipeline.impute]

    def with_strays(self, pipeline: Pipeline) -> Dataset:
        """Normalised on all samples; no held-out figure may come from this."""
        return self.normalised(replace(pipeline, ratios=False))[0]

    def described(self, pipeline: Pipeline) -> Dataset:
        """The same with strays at their limits, to describe markers as models see them."""
        if pipeline.impute not in self._described:
            dataset = self.with_strays(pipeline)
            if self.cohort.limits_strays:
                features, covariates = (
                    without_strays(each, dataset.target.tolerance)
                    for each in (dataset.features, dataset.covariates)
                )
                dataset = replace(dataset, features=features, covariates=covariates)
            self._described[pipeline.impute] = dataset
        return self._described[pipeline.impute]

    @cached_property
    def repeat_ends(self) -> list[int]:
        """After how many resamples each repeat of cross-validation ends."""
        count, settings = len(self.resamples), self.settings
        step = count if settings.protocol == "bootstrap" else count // settings.repeats
        return list(range(step, count + 1, step))

    def opening(self, pipeline: Pipeline) -> int:
        """The number of resamples that it is sure to be scored in."""
        is_rival = self.settings.is_rival(pipeline) and pipeline not in self.baselines
        return self.repeat_ends[0 if is_rival else -1]

    def inner_folds(self, outer: Resample, pipeline: Pipeline) -> InnerFolds:
        count = LIGHT_CALIBRATION_FOLDS if pipeline.is_light else CALIBRATION_FOLDS
        known, step = self._inner_folds.setdefault(count, {}), self.repeat_ends[0]
        if outer not in known and outer in self.resamples and self.settings.protocol != "bootstrap":
            start = self.resamples.index(outer) // step * step
            known |= shared_folds(self.resamples[start : start + step], count)
        if outer not in known:
            known[outer] = own_folds(outer, count, self.cohort.groups, self.settings.seed)
        return known[outer]

    def permutation(self, number: int) -> list[Resample]:
        """The study's resamples for one shuffle of the outcomes."""
        taken, groups = self._shuffled(0, number), self.dataset.groups
        outcome = self.dataset.target.take(taken)
        # Covariates go with the outcomes, so that their own model stays as hard to beat.
        rng = np.random.default_rng([self.settings.seed, 2, number])
        rows = matching_rows(self.dataset.target, taken, groups, rng) if self.baselines else None
        shuffle = Resample("", outcome, self.whole.weights, "value", covariate_rows=rows)
        return [
            replace(shuffle, name=f"permutation {number}.{index}", weights=weights)
            for index, weights in enumerate(_splits(outcome, groups, self.settings))
        ]

    @cached_property
    def audits(self) -> list[list[Resample]]:
        """For each of a few shuffles, all rows and then the resamples that the paper would use."""
        settings, audits = self.settings, []
        has_audit = kind_named(self.dataset.target.kind).has_audit
        shuffles = {"cv": 0, "loo": 3, "bootstrap": min(5, max(2, settings.resamples // 40))}
        for number in range(shuffles[settings.protocol] * has_audit):
            outcome = self.dataset.target.take(self._shuffled(1, number))
            whole = replace(self.whole, name=f"audit {number}", outcome=outcome, is_final=False)
            draws = []
            if settings.protocol == "bootstrap":
                draws = bootstrap(outcome, self.dataset.groups, 1, settings.seed + number)
            drawn = [replace(whole, name=f"audit {number}, drawn", weights=each) for each in draws]
            audits.append([whole, *drawn])
        return audits

    @cached_property
    def halves(self) -> list[Resample]:
        """Pair after pair, two stratified halves that share no group.

        There are none if a half would be too small for a study of its own.
        """
        outcome, groups = self.dataset.target, self.dataset.groups
        if groups_by_stratum(outcome.strata, groups).min() < 2 * LEAST_GROUPS_A_CLASS:
            return []
        splits = cross_validation(outcome, groups, 2, SPLITS_IN_HALF, self.settings.seed)
        return [
            Resample(f"half {number}", outcome, weights, keeps="panel")
            for number, weights in enumerate(splits, 1)
        ]

    def _shuffled(self, purpose: int, number: int) -> Ints:
        rng = np.random.default_rng([self.settings.seed, purpose, number])
        return shuffled(self.dataset.target, self.dataset.groups, rng)


def _splits(outcome: Outcome, groups: Ints, settings: Settings) -> list[Ints]:
    if settings.protocol == "bootstrap":
        return bootstrap(outcome, groups, settings.resamples, settings.seed)
    return cross_validation(outcome, groups, settings.folds, settings.repeats, settings.seed)


def _baselines(settings: Settings, dataset: Dataset) -> list[Pipeline]:
    """Flexible models too, lest a marker get credit for straightening a covariate's curve."""
    names = [
        each
        for each in BASELINE_CLASSIFIERS
        if each in available("classifier", dataset.target.kind)
    ]
    usual = resolve(
        {"selector": ["none"], "classifier": names, "impute": "mean"}, dataset
    ).pipelines
    classifiers = {each.classifier.name: each.classifier for each in (*usual, *settings.pipelines)}
    return [
        replace(usual[0], name=f"covariates+{name}", classifier=classifier, size=0)
        for name, classifier in classifiers.items()
    ]
