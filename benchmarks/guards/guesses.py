"""The default study on invented traps, and on the ordinary tables that resemble them.

A trap's questions get their first answer, which is the safer. An ordinary table's get the true one.
"""

import argparse
import re

import numpy as np

import panelist
from benchmarks.guards.invented_tables import ORDINARY, TRAPS
from benchmarks.guards.traps import answered


def trial(scenario, seed, repeats):
    """Whether it asked, whether it claimed a panel, its figure, and whether a marker was lost."""
    case = scenario(np.random.default_rng(seed))
    dataset, stops = answered(case.table, case.options)
    if stops and case.least:
        dataset, _ = answered(case.table, case.options | case.answer)
    if dataset.meaning.optimistic:
        return stops > 0, False, np.nan, False
    verdict = panelist.run(dataset, progress=False, jobs=1, repeats=repeats).verdict
    is_lost = not set(case.markers) <= set(dataset.features.names)
    return stops > 0, verdict["signal"], verdict["performance"]["estimate"], is_lost


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=40, help="of a trap; an eighth of the others")
    parser.add_argument("--repeats", type=int, default=2)
    parser.add_argument("--only", default="", help="a pattern to find in the tables' names")
    given = parser.parse_args()
    print("| Table | Runs | Asked | Panels | Figure | Least | Markers lost |\n" + "|---" * 7 + "|")
    for name, scenario in (TRAPS | ORDINARY).items():
        if re.search(given.only, name):
            least = scenario(np.random.default_rng(0)).least
            seeds = range(100, 100 + (max(1, given.runs // 8) if least else given.runs))
            asked, panels, figures, lost = np.transpose(
                [trial(scenario, x, given.repeats) for x in seeds]
            )
            known = [each for each in figures if each == each]
            figure = f"{np.mean(known):.2f}" if known else "no verdict"
            cells = (
                name,
                len(seeds),
                int(sum(asked)),
                int(sum(panels)),
                figure,
                least or "",
                int(sum(lost)),
            )
            print("| " + " | ".join(map(str, cells)) + " |", flush=True)
