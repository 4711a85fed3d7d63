"""What recalibration gains where a site differs, and what it costs where none does.

python -m benchmarks.questions.recalibration crc DATA
python -m benchmarks.questions.recalibration simulated [KIND ...]
python -m benchmarks.questions.recalibration many
"""

import sys
import tempfile
import time
from itertools import permutations
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.special import expit, softmax

import panelist
from panelist.study.model.recalibration import recalibrate_model

HALVINGS, DRAWS = 2, 30
OUTCOMES = {
    "binary": {"outcome": "y", "positive": 1},
    "classes": {"outcome": "y", "classes": "all"},
    "continuous": {"outcome": "y"},
    "survival": {"outcome": "y", "time": "time", "positive": 1},
    "competing": {"outcome": "y", "time": "time", "positive": 1, "competing": 2},
}


def recalibrated(result, local, **options):
    models, known = result.finished.saved_models, result.finished.known_samples
    found = recalibrate_model(models, known, local, pipeline=models.best, **options)
    return panelist.Recalibration.of(found)


def figures(validation, *names):
    return {name: validation[name]["estimate"] for name in names}


def crc(data):
    """Each cohort's default study, recalibrated on a half of each other and judged on the rest."""
    table = pd.read_csv(Path(data, "cohorts/crc/all.csv.gz")).drop(columns=["age", "sex", "BMI"])
    cohorts = {name: each.drop(columns="study") for name, each in table.groupby("study")}
    told = {"outcome": "outcome", "positive": "CRC"}
    studies = {x: panelist.run(each, **told, jobs=1, progress=False) for x, each in cohorts.items()}
    rows, names = [], ("brier", "sensitivity", "specificity")
    for source, site in permutations(cohorts, 2):
        study, cohort = studies[source], cohorts[site]
        for seed in range(HALVINGS):
            half = cohort.groupby("outcome").sample(frac=0.5, random_state=seed)
            for local, rest in permutations([half, cohort.drop(half.index)]):
                try:
                    before = study.predict(rest, pipeline=study.verdict["pipeline"], **told)
                    found = recalibrated(study, local, **told)
                    after = found.predict(rest, pipeline=found.pipeline, **told)
                except panelist.InputError as error:
                    print(f"{source} at {site}: {error}"[:200])
                    continue
                for when, each in (("before", before), ("after", after), ("reported", found)):
                    own = figures(each.validation, *names) | {"called": each.scores.judged.mean()}
                    rows.append({"source": source, "site": site, "when": when} | own)
    found = pd.DataFrame(rows)
    for by in (["source", "site"], ["source"], np.zeros(len(found))):
        print(found.pivot_table([*names, "called"], by, "when").round(3).to_string())


def site(kind, samples, rng, level=0.0, slope=1.0):
    """Two of four markers matter. The outcome's `level` and `slope` differ from the study's."""
    frame = pd.DataFrame(rng.standard_normal((samples, 4))).add_prefix("m")
    index = level + slope * (frame["m0"] - frame["m1"]).to_numpy()
    if kind == "binary":
        frame["y"] = 1 * (rng.random(samples) < expit(index))
    elif kind == "classes":
        chances = softmax([index, slope * frame["m1"], np.zeros(samples)], axis=0)
        frame["y"] = np.array([*"abc"])[(rng.random(samples) > chances.cumsum(axis=0)).sum(axis=0)]
    elif kind == "continuous":
        frame["y"] = index + rng.standard_normal(samples)
    else:
        other = rng.exponential(3, samples) if kind == "competing" else np.full(samples, np.inf)
        times = np.array([rng.uniform(0, 4, samples), rng.exponential(np.exp(-0.7 * index)), other])
        frame["y"], frame["time"] = times.argmin(axis=0), times.min(axis=0)
    return frame.assign(sample=[f"{rng.integers(10**12)}x" for _ in range(samples)])


def simulated(*kinds):
    """The error in 1,500 later samples, of a study of 1,000 before and after a recalibration."""
    shifts = {"none": {}, "level": {"level": 1.5}, "slope": {"slope": 0.4}}
    for kind in kinds or OUTCOMES:
        rng, told, rows = np.random.default_rng(0), OUTCOMES[kind], []
        quick = {"selector": "stagewise", "size": 2, "repeats": 1, "jobs": 1, "progress": False}
        study = panelist.run(site(kind, 1000, rng), **told, **quick)
        # The sites' samples are new, and looking for the study's among them takes most of the time.
        object.__setattr__(study.finished, "known_samples", None)
        names = {"continuous": ["rmse", "coverage"], "binary": ["brier", "error"]}.get(
            kind, ["brier"]
        )
        for shift, how in shifts.items():
            later = site(kind, 1500, rng, **how)
            before = figures(study.predict(later, **told).validation, *names)
            rows.append({"shift": shift, "when": "before"} | before)
            for _ in range(DRAWS):
                try:
                    found = recalibrated(study, site(kind, 40, rng, **how), **told)
                except panelist.InputError as error:
                    print(str(error)[:120])
                    continue
                for when, each in (("after", found.predict(later, **told)), ("reported", found)):
                    rows.append({"shift": shift, "when": when} | figures(each.validation, *names))
        print(kind, pd.DataFrame(rows).pivot_table(names, "shift", "when").round(4), sep="\n")


def many():
    """Time and page size of validating 100,000 samples, with an existing test and subgroups."""
    for kind, told in OUTCOMES.items():
        rng, told = np.random.default_rng(0), told | {"versus": "test", "by": "sex"}
        first, later = (
            site(kind, n, rng).assign(test=rng.random(n), sex=rng.choice(["f", "m"], n))
            for n in (300, 100_000)
        )
        study = panelist.run(first, **told, selector="stagewise", size=2, progress=False)
        with tempfile.TemporaryDirectory() as folder:
            start = time.process_time()
            study.predict(later, **told).save(Path(folder, "scores.csv"))
            spent, (page,) = time.process_time() - start, Path(folder).glob("*.html")
            print(f"{kind}: {spent:.0f} s, {page.stat().st_size / 1e6:.1f} MB")


if __name__ == "__main__":
    {"crc": crc, "simulated": simulated, "many": many}[sys.argv[1]](*sys.argv[2:])
