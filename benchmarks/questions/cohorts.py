"""Simulated cohorts of every kind, and studies of them that stop at the verdict."""

from contextlib import contextmanager
from dataclasses import replace

import numpy as np

from panelist.data.dataset import Columns, Dataset
from panelist.kinds.binary.outcome import Binary
from panelist.kinds.classes.outcome import Classes
from panelist.kinds.continuous.outcome import Continuous
from panelist.kinds.survival.outcome import Survival
from panelist.study.config.resolve import resolve
from panelist.study.evaluation.race import Race
from panelist.study.execution.checkpoints import Checkpoints
from panelist.study.execution.progress import Progress
from panelist.study.execution.tasks import TaskRunner
from panelist.study.execution.threads import threads
from panelist.study.execution.worklist import Worklist
from panelist.study.fitting import ClassifierTrainer
from panelist.study.plan import Plan

KINDS = ("binary", "classes", "continuous", "survival")


def columns(values, prefix="f", **more):
    values = np.ascontiguousarray(np.atleast_2d(values), np.float64)
    return Columns([f"{prefix}{at}" for at in range(len(values))], values, **more)


def dataset(values, outcome, groups=None, covariates=None):
    count = len(outcome)
    groups = np.arange(count) if groups is None else groups
    covariates = columns(np.empty((0, count)) if covariates is None else covariates, "c")
    features = values if isinstance(values, Columns) else columns(values)
    names = [f"s{row}" for row in range(count)]
    return Dataset(
        names, features, covariates, outcome, "outcome", groups, names[: groups.max() + 1]
    )


def outcome_of(kind, latent, rng):
    """An outcome that rises, or comes sooner, with a standard normal `latent`."""
    if kind == "binary":
        return Binary((latent > 0.3).astype(np.int64))
    if kind == "classes":
        return Classes(np.digitize(latent, [-0.5, 0.5]).astype(np.int64), ("a", "b", "c"))
    if kind == "continuous":
        return Continuous(latent)
    time, end = np.exp(-latent), rng.exponential(3, len(latent))
    return Survival(np.minimum(time, end), time <= end)


def two_classes(rng, subjects, shift, repeats=1, features=60, share=0.4):
    """Five markers differ by `shift`. A subject's samples share half of their variance."""
    groups = np.repeat(np.arange(subjects), repeats)
    y = (np.arange(subjects) < share * subjects).astype(np.int64)[groups]
    own = rng.standard_normal((features, subjects))[:, groups]
    values = (own + rng.standard_normal(own.shape)) / 2**0.5
    values[:5] += shift * y
    return dataset(values, Binary(y), groups)


@contextmanager
def studied(data, calibrated=True, **options):
    """The plan, its worklist and the comparison."""
    plan = Plan.of(data, resolve(options, data))
    with threads(TaskRunner(plan.cohort, plan.settings, 2), 1) as executor:
        worklist = Worklist("", plan.settings, Checkpoints(), executor, Progress())
        pipelines, resamples = plan.pipelines + plan.baselines, [plan.whole, *plan.resamples]
        worklist.compute(worklist.missing(resamples, pipelines, lambda p: plan.opening(p) + 1))
        race = Race(plan, worklist, Progress())
        yield plan, worklist, race.compare() if calibrated else race.run()


def final_scores(plan, chosen, new):
    """What the model of all rows makes of new samples; the data must need no normalising."""
    streams = plan.whole.streams(plan.settings.seed, chosen.pipeline.block)
    rows = plan.dataset.target, plan.whole.weights
    trainer = ClassifierTrainer(plan.cohort, *rows, chosen.pipeline, streams)
    panel = chosen.final.panel
    return trainer.fit(panel).score(new.features.values[list(panel.features)])


def some_samples(data, rows):
    def taken(each):
        return replace(each, values=np.ascontiguousarray(each.values[:, rows]))

    groups = np.unique(data.groups[rows], return_inverse=True)[1]
    return dataset(taken(data.features), data.target.take(rows), groups)
