"""How often the default study is right about matched sets, from reading the table to the verdict.

python -m benchmarks.verdict.matched [--only TEXT] [--runs N]
"""

import argparse
from dataclasses import dataclass

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

import panelist
from panelist.study.config.resolve import resolve
from panelist.study.evaluation.race import Race
from panelist.study.execution.checkpoints import Checkpoints
from panelist.study.execution.progress import Progress
from panelist.study.execution.tasks import TaskRunner
from panelist.study.execution.threads import threads
from panelist.study.execution.worklist import Worklist
from panelist.study.fitting import ClassifierTrainer
from panelist.study.plan import Plan

NEW_SETS = 3_000  # from which a model's true concordance is taken


@dataclass(frozen=True)
class Scenario:
    sets: int
    controls: tuple[int, ...]  # a set has one of these numbers
    markers: int
    shift: float = 0.0  # of a case in three markers, in SDs within sets
    between: float = 1.5  # the SD of what the members of a set share

    def table(self, rng, sets=None):
        sizes = 1 + rng.choice(self.controls, sets or self.sets)
        codes = np.repeat(np.arange(len(sizes)), sizes)
        is_case = np.diff(codes, prepend=-1) != 0
        values = rng.standard_normal((len(codes), self.markers))
        values += self.between * rng.standard_normal((len(sizes), self.markers))[codes]
        values[:, :3] += self.shift * is_case[:, None]
        frame = pd.DataFrame(values).add_prefix("m")
        return frame.assign(status=np.where(is_case, "case", "control"), set=codes)


SCENARIOS = {
    "noise, 20 pairs": Scenario(20, (1,), 50),
    "noise, 50 pairs": Scenario(50, (1,), 200),
    "noise, 40 sets of 1 to 4 controls": Scenario(40, (1, 2, 3, 4), 100),
    "signal, 50 pairs": Scenario(50, (1,), 200, 0.8),
}


def judged(scenario, seed):
    """The default study as far as its verdict, beside the truth."""
    rng = np.random.default_rng(seed)
    data = panelist.read(scenario.table(rng), outcome="status", matched="set", independent=True)
    plan = Plan.of(data, resolve({"seed": seed}, data))
    with threads(TaskRunner(plan.cohort, plan.settings, cached=2), 1) as executor:
        worklist = Worklist("", plan.settings, Checkpoints(), executor, Progress())
        resamples = [plan.whole, *plan.resamples]
        worklist.compute(
            worklist.missing(resamples, plan.pipelines, lambda each: plan.opening(each) + 1)
        )
        found = Race(plan, worklist, Progress()).run()
    figure, truth = found.verdict.performance, 0.5
    if scenario.shift:
        truth = true_concordance(plan, found.winner.chosen, scenario.table(rng, NEW_SETS))
    return {
        "panel": found.signal,
        "coverage": figure.low <= truth <= figure.high,
        "too high": figure.low > truth,
        "estimate": figure.estimate,
        "truth": truth,
    }


def true_concordance(plan, chosen, new):
    whole, pipeline, panel = plan.whole, chosen.pipeline, chosen.final.panel
    streams = whole.streams(plan.settings.seed, pipeline.block)
    scorer = ClassifierTrainer(plan.cohort, whole.outcome, whole.weights, pipeline, streams).fit(
        panel
    )
    names = [plan.dataset.features.names[at] for at in panel.features]
    scores = scorer.score(np.array(new[names].T, order="C"))
    is_case = (new["status"] == "case").to_numpy()
    leads = (scores[is_case][new["set"]] - scores)[~is_case]
    return np.mean(np.sign(leads) + 1) / 2


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", default="", help="the scenarios whose names hold this")
    parser.add_argument("--runs", type=int, default=200)
    options = parser.parse_args()
    with threadpool_limits(1):
        for name, scenario in SCENARIOS.items():
            if options.only in name:
                means = pd.DataFrame(judged(scenario, seed) for seed in range(options.runs)).mean()
                print(name, *(f"{key} {value:.3f}" for key, value in means.items()), sep=" | ")
