"""The CPL solver and the RLS sequence beside SciPy's HiGHS on the same linear programmes."""

import argparse
import runpy
import time
import tracemalloc
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.model_selection import RepeatedStratifiedKFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, StandardScaler

from benchmarks.harness import planted, print_ratio, seconds
from panelist.models.cpl.classifier import CPL
from panelist.selectors.cpl.rls import RLS

highs_fit = runpy.run_path(Path(__file__).parents[2] / "tests/reference/cpl_highs.py")["highs_fit"]
SAMPLE = 100


def left_out_problems(X, y, subspaces):
    """The (columns, row) that need a fit: the row is classified rightly, on or inside the margin.

    HiGHS is granted every skip that panelist makes, and is not charged for raising the cost.
    """
    for columns in subspaces:
        margins = (2 * y - 1) * CPL().fit(X[:, columns], y).decision_function(X[:, columns])
        for row in np.flatnonzero((margins > 0) & (margins < 1 + 1e-7)):
            yield columns, row


def sequence_with_curve(rng):
    X, y = planted(rows=225, features=285, positives=112, signals=0)
    X = StandardScaler().fit_transform(X)
    ours = seconds(lambda: RLS().fit(X, y).loo_error_, repeats=2)
    subspaces = RLS().fit(X, y).sequence_
    problems = [(columns, []) for columns in subspaces] + list(left_out_problems(X, y, subspaces))
    start = time.process_time()
    for index in rng.choice(len(problems), SAMPLE, replace=False):
        columns, row = problems[index]
        highs_fit(np.delete(X[:, columns], row, axis=0), np.delete(y, row))
    peer = (time.process_time() - start) / SAMPLE * len(problems)
    name = f"HiGHS, scaled up from {SAMPLE} of {len(problems):,} fits drawn at random"
    print_ratio("RLS sequence with its leave-one-out curve, 225 × 285", ours, name, peer)


def vantveer(folder):
    table = pd.read_csv(folder / "tidy" / "vantveer.csv.gz")
    genes = table.iloc[:, 2:].dropna(axis=1, how="all").to_numpy(float)
    return genes, pd.factorize(table["outcome"])[0]


def z_scores():
    """Gaps get the mean."""
    return make_pipeline(StandardScaler(), FunctionTransformer(np.nan_to_num))


def twelve_genes(genes, y):
    model = make_pipeline(z_scores(), RLS(size=12), CPL()).fit(genes, y)
    folds = RepeatedStratifiedKFold(n_splits=10, n_repeats=3, random_state=0)
    held_out = 1 - cross_val_score(model, genes, y, cv=folds).mean()
    print(
        f"\nvantveer, {model[1].get_support().sum()} genes: apparent error "
        f"{1 - model.score(genes, y):.2f}, held-out error {held_out:.2f}"
    )


def one_wide_fit(genes, y):
    X = z_scores().fit_transform(genes)
    ours = seconds(lambda: CPL().fit(X, y))
    tracemalloc.start()
    objective = CPL().fit(X, y).objective_
    megabytes = tracemalloc.get_traced_memory()[1] / 1e6
    tracemalloc.stop()
    start = time.process_time()
    expected = highs_fit(X, y)[0]
    peer = time.process_time() - start
    np.testing.assert_allclose(objective, expected, rtol=1e-6)
    print_ratio(f"One CPL fit, vantveer ({megabytes:.0f} MB beyond X)", ours, "HiGHS", peer)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of public data sets")
    folder = parser.parse_args().data
    sequence_with_curve(np.random.default_rng(0))
    patients = vantveer(folder)
    one_wide_fit(*patients)
    twelve_genes(*patients)
