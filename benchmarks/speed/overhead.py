"""Where a default study's time goes: in the kernels, in statistics, or elsewhere."""

import sys
import time
from collections import Counter

from numba.core.dispatcher import Dispatcher

import panelist
from benchmarks.harness import as_dataset, planted
from panelist.study.evaluation.choice import Comparison
from panelist.study.run import Study

spent = Counter()


def timed(function, account):
    def wrapper(*arguments, **keywords):
        start = time.perf_counter()
        result = function(*arguments, **keywords)
        spent[account] += time.perf_counter() - start
        return result

    return wrapper


def install_clocks():
    """Around every kernel that Python calls, and all that follows from the stored scores."""
    for name, module in list(sys.modules.items()):
        if name.startswith("panelist."):
            for attribute, value in list(vars(module).items()):
                if isinstance(value, Dispatcher):
                    setattr(module, attribute, timed(value, "kernels"))
    Comparison.of = timed(Comparison.of, "statistics")
    Study._finish = timed(Study._finish, "statistics")


def main():
    datasets = {
        "222 × 448": as_dataset(*planted()),
        "alzheimer": panelist.read(panelist.example("alzheimer"), outcome="outcome"),
        "leukemia": panelist.read(panelist.example("leukemia"), outcome="outcome"),
    }
    for dataset in datasets.values():
        panelist.run(dataset, progress=False)  # loads every kernel that is timed
    install_clocks()
    print("| Data | Time | Outside the kernels | Statistics |\n|---|---|---|---|")
    for name, dataset in datasets.items():
        spent.clear()
        timed(panelist.run, "all")(dataset, jobs=1, progress=False)
        outside, statistics = (
            1 - spent["kernels"] / spent["all"],
            spent["statistics"] / spent["all"],
        )
        print(f"| {name} | {spent['all']:.1f} s | {outside:.1%} | {statistics:.1%} |", flush=True)


if __name__ == "__main__":
    main()
