"""How good are the default study's ten markers, beside three simple peers in R?

    python benchmarks/panels.py DATA_FOLDER [--sets a,b] [--jobs N]

Every method sees the same numeric columns and the same stratified outer folds, and does all its
imputing, selecting and choosing on the training rows. Finished folds are kept in `--out`, so the
same command resumes; empty that folder after changing a method.
"""

import argparse
import json
import subprocess
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from functools import cache, lru_cache, partial
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import StratifiedKFold
from threadpoolctl import threadpool_limits

import panelist
from panelist.classifiers import Stagewise
from panelist.selectors import StagewiseSelector
from panelist.validation.stability import nogueira

SIZE = 10
GROUPS = {
    "Development sets": [
        "vantveer",
        "alon_colon",
        "cachexia",
        "alzheimer_csf_apoe",
        "all_bcrabl",
        "ssi_multiomics",
    ],
    "Other sets": [
        "gravier_breast",
        "golub_leukemia",
        "alzheimer_proteomics",
        "singh_prostate",
        "pneumo_penicillin",
    ],
}
PEERS = ["lasso", "t + ridge", "ranger"]
OURS = ["study", "favourite"]


@lru_cache(1)
def load(folder, name):
    """The numeric columns, and the outcome as 0 and 1."""
    table = pd.read_csv(folder / "tidy" / f"{name}.csv.gz", low_memory=False)
    numbers = table.drop(columns=["sample", "outcome"]).select_dtypes("number")
    X = pd.DataFrame(numbers.to_numpy(float), columns=numbers.columns).dropna(axis=1, how="all")
    return X, pd.factorize(table["outcome"], sort=True)[0]


def mean_imputed(train, test):
    means = train.mean().fillna(0).to_numpy()
    return (np.where(part.isna(), means, part) for part in (train, test))


def run_peers(train, y, test, seed):
    """Each peer's scores, panel and processor time."""
    with tempfile.TemporaryDirectory() as folder:
        for name, array in zip(("train", "test"), mean_imputed(train, test), strict=True):
            array.T.tofile(Path(folder, name))
        y.astype(float).tofile(Path(folder, "y"))
        script = Path(__file__).with_suffix(".R").resolve()
        command = ["env", "OPENBLAS_NUM_THREADS=1", "Rscript", script, str(SIZE), str(seed)]
        done = subprocess.run(command, cwd=folder, stdout=subprocess.PIPE, text=True, check=True)
    lines = iter(np.array(line.split(), float) for line in done.stdout.splitlines())
    return {
        peer: {"scores": scores, "panel": [int(each) - 1 for each in panel], "seconds": spent[0]}
        for peer, scores, panel, spent in zip(PEERS, lines, lines, lines, strict=True)
    }


def run_favourite(train, y, test):
    """The favourite has no setting to cheapen, so this is what a full study would fit."""
    train, test = mean_imputed(train, test)
    panel = StagewiseSelector(size=SIZE).fit(train, y).get_support(indices=True)
    scores = Stagewise().fit(train[:, panel], y).decision_function(test[:, panel])
    return {"scores": scores, "panel": panel.tolist()}


def run_study(train, y, test, seed, options):
    result = panelist.run(
        train.assign(outcome=y),
        outcome="outcome",
        positive="1",
        size=SIZE,
        folds=options.inner_folds,
        repeats=options.inner_repeats,
        bags=options.bags,
        seed=seed,
        jobs=1,
        progress=False,
    )
    winner = result.verdict["pipeline"]
    return {
        "scores": result.predict(test, pipeline=winner).table["score"],
        "panel": train.columns.get_indexer(result.models[winner].panel).tolist(),
        "winner": winner,
    }


def timed(method, *arguments):
    start = time.process_time()
    return method(*arguments) | {"seconds": time.process_time() - start}


@cache
def load_kernels():
    """Keeps compiling and loading out of the first fold's times."""
    X = pd.DataFrame(np.random.default_rng(0).standard_normal((40, 30))).add_prefix("f")
    y = np.arange(40) % 2
    run_favourite(X, y, X)
    run_study(X, y, X, 0, argparse.Namespace(inner_folds=2, inner_repeats=1, bags=2))


def run_fold(options, task):
    """One record for each method, read back if this fold was finished before."""
    name, repeat, fold = task
    inner = f"{options.inner_repeats}x{options.inner_folds}-{options.bags}"
    saved = options.out / f"{name}-{options.seed}-{repeat}-{fold}of{options.folds}-{inner}.json"
    if not saved.exists():
        X, y = load(options.data, name)
        seed = 1000 * options.seed + repeat
        splitter = StratifiedKFold(options.folds, shuffle=True, random_state=seed)
        inside, outside = list(splitter.split(X, y))[fold]
        parts = X.iloc[inside], y[inside], X.iloc[outside]
        with threadpool_limits(1):
            load_kernels()
            found = run_peers(*parts, seed)
            found["study"] = timed(run_study, *parts, seed, options)
            found["favourite"] = timed(run_favourite, *parts)
        for method, record in found.items():
            auc = roc_auc_score(y[outside], record.pop("scores"))
            record.update(auc=auc, method=method, features=X.shape[1])
        draft = saved.with_suffix(".part")
        draft.write_text(json.dumps(list(found.values())))
        draft.replace(saved)
    place = {"set": name, "repeat": repeat, "fold": fold}
    return [place | record for record in json.loads(saved.read_text())]


def print_table(title, cells):
    print(f"\n{title}\n\n| Set | {' | '.join(cells.columns)} |\n|---|{'---|' * cells.shape[1]}")
    for name, row in cells.iterrows():
        print(f"| {name} | {' | '.join(row)} |")


def with_mean(table, digits):
    table.loc["**mean**"] = table.mean()
    return table.map(f"{{:.{digits}f}}".format)


def paired_differences(records, folds):
    """Standard errors allow for the overlap of training sets (Nadeau and Bengio, 2003)."""
    auc = records.pivot(index=["set", "repeat", "fold"], columns="method", values="auc")
    pairs = {f"{ours} − {peer}": auc[ours] - auc[peer] for ours in OURS for peer in PEERS}
    by_set = pd.DataFrame(pairs).groupby("set")
    variance = by_set.var() * (1 / by_set.count() + 1 / (folds - 1))
    mean, variance = (table.loc[records["set"].unique()] for table in (by_set.mean(), variance))
    mean.loc["**mean**"], variance.loc["**mean**"] = mean.mean(), variance.mean() / len(variance)
    return mean.map("{:+.3f}".format) + " ± " + np.sqrt(variance).map("{:.3f}".format)


def report(records, folds):
    def by_set(measure):
        cells = records.groupby(["set", "method"]).apply(measure, include_groups=False).unstack()
        return cells.loc[records["set"].unique(), OURS + PEERS]

    def stability(part):
        return nogueira(part["panel"].tolist(), part["features"].iloc[0]).estimate

    print_table("Held-out AUC", with_mean(by_set(lambda part: part["auc"].mean()), 3))
    print_table("Paired differences in AUC ± standard error", paired_differences(records, folds))
    print_table("Nogueira's stability", with_mean(by_set(stability), 2))
    seconds = by_set(lambda part: part["seconds"].mean())
    print_table("Processor seconds for one outer fold", with_mean(seconds, 2))
    studies = records[records["method"] == "study"]
    wins = pd.crosstab(studies["set"], studies["winner"]).loc[studies["set"].unique()]
    print_table("Outer folds won by each pipeline of the study", wins.astype(str))


def main():
    every_set = [name for names in GROUPS.values() for name in names]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds tidy/NAME.csv.gz")
    parser.add_argument("--sets", type=lambda names: names.split(","), default=every_set)
    parser.add_argument("--out", type=Path, default=Path("build/panels"))
    numbers = {"folds": 10, "repeats": 3, "inner-folds": 5, "inner-repeats": 1, "bags": 3}
    for name, default in (numbers | {"seed": 7, "jobs": 1}).items():
        parser.add_argument(f"--{name}", type=int, default=default, help=f"default {default}")
    options = parser.parse_args()
    if unknown := set(options.sets) - set(every_set):
        parser.error(f"unknown sets {sorted(unknown)}; choose from {', '.join(every_set)}")
    options.out.mkdir(parents=True, exist_ok=True)
    splits = list(np.ndindex(options.repeats, options.folds))
    tasks = [(name, *split) for name in options.sets for split in splits]
    with ProcessPoolExecutor(options.jobs) as pool:
        finished = pool.map(partial(run_fold, options), tasks)
        records = pd.DataFrame([record for fold in finished for record in fold])
    print(
        f"{SIZE} markers; {options.repeats} × {options.folds} outer folds, seed {options.seed}. "
        f"The study has {options.inner_repeats} × {options.inner_folds} inner folds and "
        f"{options.bags} bags."
    )
    for title, names in GROUPS.items():
        if set(names) & set(options.sets):
            print(f"\n## {title}")
            report(records[records["set"].isin(names)], options.folds)


if __name__ == "__main__":
    main()
