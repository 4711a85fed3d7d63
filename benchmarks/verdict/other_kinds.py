"""How often the verdict is right for continuous, survival and several-class outcomes.

python -m benchmarks.verdict.other_kinds [--tuning|--default] [--only TEXT] [--runs N]
"""

import argparse

import pandas as pd
from threadpoolctl import threadpool_limits

from benchmarks.verdict.other_scenarios import (
    checking_scenarios,
    default_scenarios,
    tuning_scenarios,
)
from benchmarks.verdict.other_scoring import judge, judge_default_study, simulate
from benchmarks.verdict.scoring import summarise
from benchmarks.verdict.two_classes import COLUMNS, GAIN_COLUMNS, print_table


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tuning", action="store_true", help="the scenarios that set constants")
    parser.add_argument("--default", action="store_true", help="run the default study itself")
    parser.add_argument("--only", default="", help="the scenarios whose names hold this")
    parser.add_argument("--runs", type=int, default=400)
    options = parser.parse_args()
    summaries = {}
    cheap = tuning_scenarios if options.tuning else checking_scenarios
    for scenario in default_scenarios() if options.default else cheap():
        if options.only in scenario.name:
            runs = (judge(scenario, simulate(scenario, at), at) for at in range(options.runs))
            if options.default:
                runs = ([judge_default_study(scenario, at)] for at in range(options.runs))
            summaries[scenario.name] = summarise([record for run in runs for record in run])
    table = pd.concat(summaries)
    print_table(table, COLUMNS | {"truth": ("Truth", "{:.2f}")})
    if "gain" in table:
        print_table(table.dropna(subset="gain"), GAIN_COLUMNS)


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
