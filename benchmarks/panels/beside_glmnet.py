"""How good are the favourite's panels, beside those of glmnet's lasso?

    python -m benchmarks.panels.beside_glmnet DATA_FOLDER [--kind survival] [--half development]

Both see the same columns and the same folds, and impute, select and fit on the training rows alone.
glmnet's results are kept in `--out`, so a second run fits only the favourite.
"""

import argparse
import json
import subprocess
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.stats import rankdata
from threadpoolctl import threadpool_limits

from benchmarks.panels.sets import HALVES, load
from panelist.data.preparation.training import Training
from panelist.kinds.binary.outcome import Binary
from panelist.kinds.classes.outcome import Classes
from panelist.kinds.continuous.outcome import Continuous
from panelist.kinds.survival.outcome import Survival
from panelist.methods import available
from panelist.methods import load as load_method
from panelist.models.linear.stagewise import StagewiseModel
from panelist.selectors.linear.stagewise import StagewiseSelector
from panelist.validation.measures.stability import nogueira

SIZES = [3, 5, 10, 20]
SMALL = [3, 5, 10]
FOLDS = 5
REPEATS = {"binary": 4, "survival": 2, "classes": 2, "continuous": 2}
FAMILIES = {
    "binary": "binomial",
    "survival": "cox",
    "classes": "multinomial",
    "continuous": "gaussian",
}


def auc(is_case, scores):
    cases = is_case.sum()
    return (rankdata(scores)[is_case].mean() - (cases + 1) / 2) / (len(scores) - cases)


def performance(cohort, train, test, scores):
    """AUC, macro one-against-rest AUC, R² against the training mean, or Harrell's C."""
    y = cohort.y[test]
    if cohort.kind == "binary":
        return auc(y == 1, scores)
    if cohort.kind == "classes":
        return np.mean([auc(y == code, scores[:, code]) for code in np.unique(y)])
    if cohort.kind == "continuous":
        return 1 - np.sum((y - scores) ** 2) / np.sum((y - cohort.y[train].mean()) ** 2)
    event = cohort.event[test] == 1
    is_earlier = event[:, None] & ((y[:, None] < y) | (y[:, None] == y) & ~event)
    return (np.sign(scores[:, None] - scores)[is_earlier].mean() + 1) / 2


def glmnet(cohort, folds):
    """Its scores and panel for each fold and size."""
    held_out = np.array([np.isin(np.arange(len(cohort.y)), test) for _, test in folds])
    arrays = {"X": cohort.X.T, "y": cohort.y, "event": cohort.event, "held_out": held_out}
    script = Path(__file__).with_suffix(".R").resolve()
    command = ["Rscript", script, FAMILIES[cohort.kind], *map(str, SIZES)]
    with tempfile.TemporaryDirectory() as folder:
        for name, array in arrays.items():
            array.astype(float).tofile(Path(folder, name))
        done = subprocess.run(command, cwd=folder, stdout=subprocess.PIPE, text=True, check=True)
    lines = (np.array(line.split(), float) for line in done.stdout.splitlines())
    for _, test in folds:
        for _ in SIZES:
            yield next(lines).reshape(-1, len(test)).T.squeeze(), next(lines).astype(int)


def outcome_of(cohort):
    if cohort.kind == "survival":
        return Survival(cohort.y, cohort.event)
    if cohort.kind == "classes":
        return Classes(cohort.y, tuple(map(str, np.unique(cohort.y))))
    return Binary(cohort.y) if cohort.kind == "binary" else Continuous(cohort.y)


def favourite(cohort, folds):
    """Its scores and panel for each fold and size."""
    outcome, rng = outcome_of(cohort), np.random.default_rng(0)
    for train, test in folds:
        X = cohort.filled(train)
        data = Training.of(X[train], outcome.take(train))
        selection = StagewiseSelector().select(data, max(SIZES), rng)
        for size in SIZES:
            panel = np.sort(selection.panel(size))
            rule = StagewiseModel().train(data.only(panel), rng)
            yield rule.score(X[np.ix_(test, panel)].T.copy()), panel


def refitted(cohort, folds, panels):
    """The scores of glmnet's panels after a ridge refit, which undoes the lasso's shrinkage."""
    outcome, rng = outcome_of(cohort), np.random.default_rng(0)
    ridge = available("classifier", cohort.kind)["logistic" if cohort.kind == "binary" else "ridge"]
    for number, (train, test) in enumerate(folds):
        X = cohort.filled(train)
        for panel in panels[number * len(SIZES) :][: len(SIZES)]:
            own = X[:, panel or [0]]
            own = (own - own[train].mean(axis=0)) / np.maximum(own[train].std(axis=0), 1e-12)
            rule = load_method(ridge)().train(Training.of(own[train], outcome.take(train)), rng)
            yield rule.score(own[test].T.copy()), np.array(panel, int)


def records(method, cohort, folds, *more):
    places = [(fold, size) for fold in range(len(folds)) for size in SIZES]
    return [
        {
            "method": method.__name__,
            "fold": fold,
            "size": size,
            "performance": performance(cohort, *folds[fold], scores),
            "panel": panel.tolist(),
            "features": cohort.X.shape[1],
        }
        for (fold, size), (scores, panel) in zip(places, method(cohort, folds, *more), strict=True)
    ]


def compare(options, kind, name):
    """Each method's mean performance and its stability, by size."""
    cohort = load(options.data, kind, name)
    folds = cohort.folds(FOLDS, REPEATS[kind])
    saved = options.out / f"logged-{kind}-{name}-{REPEATS[kind]}.json"
    if not saved.exists():
        saved.write_text(json.dumps(records(glmnet, cohort, folds)))
    found = json.loads(saved.read_text())
    found += records(refitted, cohort, folds, [each["panel"] for each in found])
    found = pd.DataFrame(found + records(favourite, cohort, folds))

    def summary(part):
        # Stability has no meaning where a panel can hold every feature.
        features, panels = part["features"].iloc[0], part["panel"].tolist()
        stability = nogueira(panels, features).estimate if part.name[1] < features else np.nan
        return pd.Series({"performance": part["performance"].mean(), "stability": stability})

    return found.groupby(["method", "size"]).apply(summary, include_groups=False)


def report(title, summaries):
    """Means are over the sizes in SMALL. The standard error is that between sets."""
    by_size = pd.concat(summaries, names=["set"]).unstack("method")
    gain = by_size["performance", "favourite"] - by_size["performance", "glmnet"]
    gain = gain.unstack("size").loc[list(summaries)]
    gain["mean"] = gain[SMALL].mean(axis=1)
    small = by_size[by_size.index.isin(SMALL, level="size")].groupby("set").mean().loc[gain.index]
    error = gain["mean"].sem()
    over_refit = small["performance", "favourite"] - small["performance", "refitted"]
    gain.loc["**Mean**"], small.loc["**Mean**"] = gain.mean(), small.mean()
    cells = pd.DataFrame({"glmnet": small["performance", "glmnet"].map("{:.3f}".format)})
    for size in SIZES:
        cells[f"Gain at {size}"] = gain[size].map("{:+.3f}".format)
    cells["Gain, 3 to 10"] = gain["mean"].map("{:+.3f}".format)
    cells.loc["**Mean**", "Gain, 3 to 10"] += f" ± {error:.3f}"
    cells["Over a refit"] = over_refit.map("{:+.3f}".format)
    cells.loc["**Mean**", "Over a refit"] = f"{over_refit.mean():+.3f} ± {over_refit.sem():.3f}"
    cells["Stability"] = small["stability", "favourite"].map("{:.3f}".format)
    cells["glmnet's"] = small["stability", "glmnet"].map("{:.3f}".format)
    print(f"\n| {title} | {' | '.join(cells.columns)} |\n|---|{'---|' * cells.shape[1]}")
    for name, row in cells.iterrows():
        print(f"| {name} | {' | '.join(row)} |".replace("-", "−"))


def main():
    halves = ["development", "reporting"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds tidy/, native/ and the rest")
    parser.add_argument("--kind", choices=list(HALVES), help="default all")
    parser.add_argument("--half", choices=halves, help="default both")
    parser.add_argument("--out", type=Path, default=Path("build/panels"))
    options = parser.parse_args()
    options.out.mkdir(parents=True, exist_ok=True)
    for kind in [options.kind] if options.kind else HALVES:
        both = {}
        for half, names in zip(halves, HALVES[kind], strict=True):
            if options.half in (None, half):
                summaries = {name: compare(options, kind, name) for name in names.split()}
                report(f"{kind}, {half}", summaries)
                both |= summaries
        if not options.half:
            report(f"{kind}, both halves", both)


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
