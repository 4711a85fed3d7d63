"""A study's curves beside its final model's in a fresh cohort, and its markers' replication."""

import argparse
import time
from unittest.mock import patch

import numpy as np

from panelist.study.evaluation.replication import Replication
from tests.simulated_cohorts import Comparison, Population

POPULATIONS = {
    "noise": Population(40, 300),
    "one marker": Population(40, 300, markers=1),
    "several": Population(80, 100, markers=5, shift=1.0),
    "unbalanced": Population(100, 100, markers=3, shift=1.2, prevalence=0.2),
    "groups": Population(40, 100, markers=2, visits=3),
    "subtype": Population(80, 100, markers=1, shift=4, affected=0.5),
    "strong": Population(100, 100, markers=3),
}
QUICK = {"bags": 0, "repeats": 2}
HEADER = (
    "| Population | Sensitivity at 90%: truth, error | At 95% | Average precision | Coverage "
    "| Width | Replication of markers | Of noise | Frequency of noise |"
)


def report(name, cohorts, options):
    runs = [POPULATIONS[name].compare(seed, **options) for seed in range(cohorts)]
    found = Comparison(*zip(*runs, strict=True))
    errors = np.subtract(found.drawn, found.truth)
    figures = zip(np.mean(found.truth, 0), errors.mean(0), errors.std(0, ddof=1), strict=True)
    cells = [f"{true:.2f}, {bias:+.3f} ± {sd / cohorts**0.5:.3f}" for true, bias, sd in figures]
    cells += [f"{np.mean(found.covered):.0%}", f"{np.mean(found.width):.2f}"]
    for shares in map(np.concatenate, found[-3:]):
        cells.append(f"{shares.mean():.2f}" if len(shares) else "")
    print(f"| {name} | {' | '.join(cells)} |", flush=True)


def report_cost(name, options):
    """The halves' share of one study's processor time."""
    marks, replicate = [], Replication.of

    def timed(*arguments):
        marks.append(time.process_time())
        found = replicate(*arguments)
        marks.append(time.process_time())
        return found

    POPULATIONS[name].study(0, **options | {"repeats": 1, "folds": 2})  # loads the kernels
    with patch.object(Replication, "of", timed):
        start = time.process_time()
        winner = POPULATIONS[name].study(0, **options).verdict["pipeline"]
        whole = time.process_time() - start
    print(f"{name}, {winner}: {(marks[1] - marks[0]) / whole:.1%} of {whole:.1f} s", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cohorts", type=int, default=60)
    parser.add_argument("--only", nargs="+", choices=POPULATIONS, default=list(POPULATIONS))
    parser.add_argument("--default", action="store_true", help="run the whole default study")
    parser.add_argument("--cost", action="store_true", help="time the halves instead")
    arguments = parser.parse_args()
    options = {"selector": None} if arguments.default else QUICK
    if not arguments.cost:
        print(HEADER)
    for name in arguments.only:
        if arguments.cost:
            report_cost(name, options)
        else:
            report(name, arguments.cohorts, options)
