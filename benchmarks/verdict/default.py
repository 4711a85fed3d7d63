"""The default study itself, race included, as a search for the verdict's simulation."""

from dataclasses import replace

import numpy as np

from benchmarks.harness import as_dataset
from benchmarks.verdict.pipelines import Search
from panelist.study.config.resolve import resolve
from panelist.study.evaluation.race import Race
from panelist.study.evaluation.scores import held_out
from panelist.study.execution.checkpoints import Checkpoints
from panelist.study.execution.progress import Progress
from panelist.study.execution.tasks import TaskRunner
from panelist.study.execution.threads import threads
from panelist.study.execution.worklist import Worklist
from panelist.study.fitting import ClassifierTrainer
from panelist.study.plan import Plan


def default_study(cohort, weights, rng):
    """The study draws its own ten folds, as many times over as `weights` holds out each sample."""
    data = replace(as_dataset(cohort.columns.T.astype(float), cohort.y), groups=cohort.groups)
    options = {"repeats": int(np.sum(weights[:, 0] == 0)), "seed": int(rng.integers(2**31))}
    plan = Plan.of(data, resolve(options, data))
    configurations = [one for each in _raced(plan) for one in each.scores.configurations]
    names = [pipeline.name for pipeline in plan.pipelines]
    return Search(
        held_out(plan, configurations),
        pipeline=np.array([names.index(each.pipeline.name) for each in configurations]),
        size=np.array([each.size for each in configurations]),
        score=lambda new: np.array([_final_scores(plan, each, new) for each in configurations]),
        favourite=names.index(plan.settings.favourite),
    )


def _raced(plan):
    with threads(TaskRunner(plan.cohort, plan.settings, cached=2), 1) as executor:
        worklist = Worklist("", plan.settings, Checkpoints(), executor, Progress())
        resamples = [plan.whole, *plan.resamples]
        worklist.compute(
            worklist.missing(resamples, plan.pipelines, lambda each: plan.opening(each) + 1)
        )
        return Race(plan, worklist, Progress()).run().pipelines


def _final_scores(plan, configuration, new):
    whole, pipeline, panel = plan.whole, configuration.pipeline, configuration.final.panel
    streams = whole.streams(plan.settings.seed, pipeline.block)
    trainer = ClassifierTrainer(plan.cohort, whole.outcome, whole.weights, pipeline, streams)
    return trainer.fit(panel).score(new.columns[list(panel.features)].astype(float))
