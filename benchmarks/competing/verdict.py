"""Coverage and false panels of the default study, with competing events or late entry.

python -m benchmarks.competing.verdict [--only TEXT] [--runs N]
"""

import argparse
from functools import cache

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from benchmarks.competing.cohorts import Design, invented
from benchmarks.questions.cohorts import dataset, final_scores, studied
from panelist.kinds.competing.outcome import Competing
from panelist.kinds.survival.outcome import Survival
from panelist.study.kind import Predicted, kind_named
from panelist.study.results.summary import measure

SCENARIOS = {
    "noise": Design(own=0, other=0),
    "competing event only": Design(own=0, other=0.8),
    "both events": Design(),
    "late entry": Design(competes=False, enters=True),
}
HORIZON, POPULATION = 1.0, 6000
MEASURES = ["uno_c", "wolbers_c", "horizon_auc", "brier"]


def drawn(design, seed, samples=None):
    frame = invented(design, seed, samples).frame
    event = frame["status"].map({"censored": 0, "relapse": 1, "death": 2}).to_numpy()
    entry = frame["entry"].to_numpy() if design.enters else None
    outcome = (Competing if design.competes else Survival)(frame["time"], event, entry=entry)
    return dataset(np.ascontiguousarray(frame.filter(regex=r"m\d").T), outcome)


population = cache(lambda design: drawn(design, 10**6, POPULATION))


def judge(design, seed):
    """Each interval against what the final model does in a large new cohort."""
    with studied(drawn(design, seed), seed=seed, horizon=HORIZON) as (plan, _, comparison):
        chosen, figure = comparison.winner.chosen, comparison.verdict.performance
        claimed = measure(plan, comparison.winner, figure).measures
    new, rows = population(design), np.arange(POPULATION)
    scores = final_scores(plan, chosen, new)
    risks = chosen.final.calibration.predictions(scores)
    predicted = Predicted(new.target, rows, rows, 0 * rows, scores, risks, figure, None, HORIZON)
    true = kind_named(new.target.kind).measure(predicted).measures
    truth = new.target.metric(rows).value(scores, rows)
    record = {"panel": comparison.signal, "true C": truth, "estimate": figure.estimate}
    record["verdict"] = figure.low <= truth <= figure.high
    for name in (each for each in MEASURES if hasattr(true, each)):
        own = getattr(claimed, name)
        record[name] = own.low <= getattr(true, name).estimate <= own.high
    return record


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", default="", help="the scenarios whose names hold this")
    parser.add_argument("--runs", type=int, default=100)
    options = parser.parse_args()
    for name, design in SCENARIOS.items():
        if options.only in name:
            records = pd.DataFrame([judge(design, seed) for seed in range(options.runs)])
            print(name, records.mean().round(3).to_dict(), flush=True)


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
