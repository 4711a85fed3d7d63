"""Coverage and false panels of the default study, with competing events or late entry.

python -m benchmarks.competing.verdict [--external|--alone] [--only TEXT] [--runs N]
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
from panelist.validation.intervals import Interval

SCENARIOS = {
    "noise": Design(own=0, other=0),
    "competing event only": Design(own=0, other=0.8),
    "both events": Design(),
    "late entry": Design(competes=False, enters=True),
}
HORIZON, POPULATION = 1.0, 6000
MEASURES = ["uno_c", "wolbers_c", "horizon_auc", "brier"]


def outcome_of(frame, design):
    event = frame["status"].map({"censored": 0, "relapse": 1, "death": 2}).to_numpy()
    entry = frame["entry"].to_numpy() if design.enters else None
    return (Competing if design.competes else Survival)(frame["time"], event, entry=entry)


def drawn(design, seed, samples=None):
    frame = invented(design, seed, samples).frame
    return dataset(np.ascontiguousarray(frame.filter(regex=r"m\d").T), outcome_of(frame, design))


population = cache(lambda design: drawn(design, 10**6, POPULATION))


def judge(design, seed, **options):
    """Each interval against what the final model does in a large new cohort."""
    has_signal, (new, rows) = design.own > 0, (population(design), np.arange(POPULATION))
    options |= {"seed": seed, "horizon": HORIZON}
    with studied(drawn(design, seed), has_signal, **options) as (plan, _, found):
        chosen, figure = found.winner.chosen, found.verdict.performance
    scores = final_scores(plan, chosen, new)
    truth = new.target.metric(rows).value(scores, rows)
    record = {"panel": found.signal, "true C": truth, "estimate": figure.estimate}
    record["verdict"] = figure.low <= truth <= figure.high
    if has_signal:
        claimed = measure(plan, found.winner, figure).measures
        risks = chosen.final.calibration.predictions(scores)
        record |= covered(claimed, measures_of(new.target, scores, risks))
    return record


def measures_of(outcome, scores, risks):
    rows, blank = np.arange(len(outcome)), Interval(0.5, 0, 1)
    predicted = Predicted(outcome, rows, rows, 0 * rows, scores, risks, blank, None, HORIZON, True)
    return kind_named(outcome.kind).measure(predicted).measures


def covered(claimed, true, names=MEASURES):
    pairs = {x: (getattr(claimed, x), getattr(true, x)) for x in names if hasattr(true, x)}
    return {name: own.low <= truth.estimate <= own.high for name, (own, truth) in pairs.items()}


def in_new_cohorts(design, runs):
    """The same for the true model in a validation, which needs no study."""

    def measured(seed, samples=None):
        cohort = invented(design, seed, samples)
        scores, risk = np.log(cohort.hazards).T, cohort.risks(HORIZON)[0]
        risks = {"risk": risk, "group": np.ones(len(risk), int)}
        return measures_of(outcome_of(cohort.frame, design), scores[:, 0], risks)

    true, names = (
        measured(10**6, 10 * POPULATION),
        [*MEASURES, "observed_risk", "calibration_slope"],
    )
    return [covered(measured(seed), true, names) for seed in range(runs)]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--external", action="store_true", help="validate the true model instead")
    parser.add_argument("--alone", action="store_true", help="the favourite without its rivals")
    parser.add_argument("--only", default="", help="the scenarios whose names hold this")
    parser.add_argument("--runs", type=int, default=100)
    options = parser.parse_args()
    asked = {"selector": ["stagewise"], "bags": 0} if options.alone else {}
    for name, design in SCENARIOS.items():
        if options.only in name and (design.own or not options.external):
            studies = (judge(design, seed, **asked) for seed in range(options.runs))
            records = pd.DataFrame(
                in_new_cohorts(design, options.runs) if options.external else studies
            )
            print(name, records.mean().round(3).to_dict(), flush=True)


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
