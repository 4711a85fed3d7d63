"""How often noise in an ordinary study's shape is called a usable panel, and a signal is found.

A question gets its first answer, which is the safer, and the study then runs.
"""

import argparse
import re
from contextlib import chdir
from functools import cache, partial
from pathlib import Path

import numpy as np
import pandas as pd

import panelist
from benchmarks.guards.trap_tables import TRAPS, TRUE_MARKERS, Design, as_table
from panelist.errors import Stop

SIZES = [(60, 200), (120, 40), (60, 1_000), (180, 100)]  # samples and markers, taken in turn
# The favourite, and the forest that finds what a line cannot.
QUICK = {"selector": "stagewise,rf", "bags": 0, "size": 5, "repeats": 1}


def answered(frame, options):
    """The data set once every stop has its answer, and how many there were."""
    for stops in range(5):
        try:
            return panelist.read(frame, **options), stops
        except Stop as stop:
            for question in stop.questions:
                options = question.choices[0].applied(options)
    raise RuntimeError("The answers did not end the stops.")


def trial(make, seed, signal, study):
    """Whether the run stopped, and whether it gave a panel (a true one, if there is a signal)."""
    design = Design(np.random.default_rng(seed), *SIZES[seed % len(SIZES)], signal)
    dataset, stops = answered(*make(design))
    verdict = panelist.run(dataset, progress=False, jobs=1, **study).verdict
    is_true = not signal or not set(verdict["panel"]).isdisjoint(TRUE_MARKERS)
    return stops > 0, verdict["signal"] and is_true


def labor_without_subjects(folder, design):
    """Real repeated samples, with the outcome shuffled by subject and nothing to mark them."""
    frame = pd.read_csv(folder / "tidy" / "labor_train.csv.gz")
    person = pd.factorize(frame.pop("subject"))[0]
    y = design.classes(person.max() + 1)[person]
    values = frame.iloc[:, 2:].to_numpy()
    values = (values - values.mean(axis=0)) / values.std(axis=0)
    order = design.rng.permutation(len(y))
    return design.table(y[order], values[order]), {"outcome": "outcome"}


EXPORTS = {
    "counts_geuvadis": ("geuvadis.tsv.gz", {"samples": "geuvadis_sheet.csv", "outcome": "sex"}),
    "counts_cervical": ("cervical.txt", {"outcome": "id prefix"}),
    "mothur_baxter": (
        "glne007.final.an.unique_list.0.03.subsample.0.03.filter.shared",
        {
            "samples": "metadata.tsv",
            "outcome": "dx",
            "classes": "all",
            "exclude": ["Site", "Location"],
        },
    ),
    "maxquant_liver": (
        "proteinGroups.txt.gz",
        {"samples": "metadata.xlsx", "outcome": "disease", "classes": "all"},
    ),
}


@cache
def export_values(folder, name):
    file, options = EXPORTS[name]
    with chdir(folder / "exports" / name):
        return np.nan_to_num(panelist.read(file, independent=True, **options).features.values.T)


def uneven_export(folder, name, factor, design):
    """Real values with random classes, and the cases thinned or loaded by a factor."""
    values = export_values(folder, name)
    values = values[:, np.argsort(-np.median(values, axis=0), kind="stable")]
    y = design.classes(len(values))
    values[:, :3] *= 1 + 7 * design.signal * y[:, None]
    factors = np.where(y, factor, 1)[:, None]
    if factor > 1:
        return as_table(y, values * factors)
    return as_table(y, design.rng.binomial(values.astype(np.int64), factors).astype(float))


def real_traps(folder):
    traps = {"labor_train": partial(labor_without_subjects, folder)}
    for name in EXPORTS:
        for factor in (1.5,) if name.startswith("maxquant") else (0.6, 0.2):
            traps[f"{name}, cases × {factor}"] = partial(uneven_export, folder, name, factor)
    return traps


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--runs", type=int, default=40, help="on noise; a fifth as many with signal"
    )
    parser.add_argument("--data", type=Path, help="the folder of real data, for more traps")
    parser.add_argument("--only", default="", help="a pattern to find in the names of traps")
    parser.add_argument("--default", action="store_true", help="run the whole default study")
    given = parser.parse_args()
    traps, study = dict(TRAPS), {} if given.default else QUICK
    if given.data:
        traps |= real_traps(given.data.resolve())
    print("| Trap | Stopped | False panels | Signal found |\n|---|---|---|---|")
    for name, make in traps.items():
        if re.search(given.only, name):
            noise = [trial(make, seed, False, study) for seed in range(given.runs)]
            real = [trial(make, seed, True, study) for seed in range(max(4, given.runs // 5))]
            (stopped, false), found = np.sum(noise, axis=0), np.sum(real, axis=0)[1]
            print(
                f"| {name} | {stopped} | {false} of {len(noise)} | {found} of {len(real)} |",
                flush=True,
            )
