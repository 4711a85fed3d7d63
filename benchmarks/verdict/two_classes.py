"""Simulate whole searches, and print how often the verdict is right, as Markdown tables.

    python -m benchmarks.verdict.two_classes --data FOLDER --store FOLDER --jobs 2

Held-out scores are kept in the store, so a later call resumes, or only judges them again. Empty the
store after changing a scenario or a pipeline.
"""

import argparse
import pickle
import re
from ast import literal_eval
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

import pandas as pd
from threadpoolctl import threadpool_limits

from benchmarks.verdict.scenarios import checking_scenarios, tuning_scenarios
from benchmarks.verdict.scoring import judge, simulate, summarise
from panelist.validation import constants

BATCH = 50
COLUMNS = {
    "truth": ("True AUC", "{:.2f}"),
    "uncorrected": ("Uncorrected", "{:.2f}"),
    "estimate": ("Verdict", "{:.3f}"),
    "covered": ("Coverage", "{:.1%}"),
    "width_ratio": ("Width ratio", "{:.2f}"),
    "signal": ("Usable", "{:.1%}"),
    "none": ("None", "{:.1%}"),
    "none_if_useful": ("None, of useful models", "{:.1%}"),
}
CHOICE_COLUMNS = {
    "runs": ("Runs", "{}"),
    "rival_won": ("A rival wins", "{:.0%}"),
    "size": ("Size", "{:.1f}"),
    "compact_size": ("Compact size", "{:.1f}"),
    "compact_truth": ("Its true AUC", "{:.3f}"),
    "compact_estimate": ("Its verdict", "{:.3f}"),
    "compact_covered": ("Its coverage", "{:.1%}"),
}
GAIN_COLUMNS = {
    "true_gain": ("True gain", "{:.3f}"),
    "gain": ("Verdict", "{:.3f}"),
    "gain_covered": ("Coverage", "{:.1%}"),
    "signal": ("Signal", "{:.1%}"),
}


def judged_batch(scenario, store, first):
    path = store / f"{re.sub(r'[^a-z0-9.]+', '-', scenario.name)}-{first}.pickle"
    if not path.exists():
        runs = [simulate(scenario, index) for index in range(first, first + BATCH)]
        unfinished = path.with_suffix(".part")
        unfinished.write_bytes(pickle.dumps(runs))
        unfinished.replace(path)
    runs = pickle.loads(path.read_bytes())
    return [record for index, run in enumerate(runs, first) for record in judge(run, index)]


def print_table(summaries, columns):
    """Each cell gives the figure without a favourite, then with one."""
    print("\n| Scenario |", " | ".join(title for title, _ in columns.values()), "|")
    print("|---" * (len(columns) + 1) + "|")
    for name, rules in summaries.groupby(level=0, sort=False):
        cells = [" / ".join(map(form.format, rules[key])) for key, (_, form) in columns.items()]
        print(f"| {name} |", " | ".join(cells), "|")


def print_totals(summaries):
    covered, differences = summaries["covered"], summaries["difference_covered"]
    print(
        f"\nCoverage: mean {covered.mean():.1%}, least {covered.min():.1%}.",
        f"Width ratio: mean {summaries['width_ratio'].mean():.2f},",
        f"of the mean widths {summaries['width'].mean() / summaries['ideal_width'].mean():.2f}.",
        f"\nCoverage of the compact panel: least {summaries['compact_covered'].min():.1%}.",
        f"\nCoverage of differences: mean {differences.mean():.1%}, least {differences.min():.1%}.",
        f"\nTrue AUC lost to the smaller panel: at most {summaries['size_loss'].max():.3f}.",
        f"\nStandard error of a mean verdict: at most {summaries['estimate_error'].max():.3f}.",
        flush=True,
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, help="the public data sets; else they are left out")
    parser.add_argument("--store", type=Path, required=True, help="takes about 2 GB")
    parser.add_argument("--runs", type=int, help=f"a multiple of {BATCH}; else each scenario's own")
    parser.add_argument("--jobs", type=int, default=1)
    parser.add_argument("--only", default="", help="a pattern to find in 'SET: SCENARIO'")
    parser.add_argument(
        "--set", action="append", default=[], metavar="NAME=VALUE", help="a constant"
    )
    options = parser.parse_args()
    for name, _, value in (each.partition("=") for each in options.set):
        getattr(constants, name)  # a mistyped name must fail
        setattr(constants, name, literal_eval(value))
    options.store.mkdir(parents=True, exist_ok=True)
    sets = {"Checking": checking_scenarios(options.data), "Tuning": tuning_scenarios(options.data)}

    with ProcessPoolExecutor(options.jobs, initializer=threadpool_limits, initargs=(1,)) as pool:

        def summary(scenario):
            work = partial(judged_batch, scenario, options.store)
            batches = pool.map(work, range(0, options.runs or scenario.runs, BATCH))
            return summarise([record for batch in batches for record in batch])

        for title, scenarios in sets.items():
            wanted = [one for one in scenarios if re.search(options.only, f"{title}: {one.name}")]
            if not wanted:
                continue
            summaries = pd.concat({scenario.name: summary(scenario) for scenario in wanted})
            print(f"\n### {title} scenarios")
            print_table(summaries, COLUMNS | {"width": ("Width", "{:.3f}")})
            print_table(summaries.xs(True, level=1, drop_level=False), CHOICE_COLUMNS)
            if "gain" in summaries:
                print_table(summaries.dropna(subset="gain"), GAIN_COLUMNS)
            print_totals(summaries)


if __name__ == "__main__":
    main()
