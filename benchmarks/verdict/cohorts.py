"""Does the prediction interval hold a new cohort's true AUC, and do site effects give a panel?

Each run is a default study of 3 to 10 cohorts that differ in effect, scale and share of cases.
"""

import argparse

import numpy as np
import pandas as pd
from sklearn.metrics import roc_auc_score

import panelist

FEATURES, SIGNALS = 30, 5
NEW_COHORTS, NEW_SAMPLES = 5, 1500  # for each run's truth


def drawn(rng, samples, effect, name):
    """The cohort's whole effect varies by 30%, and each marker's by 0.15 SD more."""
    y = np.arange(samples) < rng.uniform(0.25, 0.75) * samples
    shifts = effect * rng.normal(1, 0.3) + rng.normal(0, 0.15 * bool(effect), SIGNALS)
    values = rng.standard_normal((samples, FEATURES))
    values[:, :SIGNALS] += np.outer(y, shifts)
    # The site's level follows its share of cases, which is what fools a pooled study.
    offsets = rng.normal(0, 0.7, FEATURES) + 3 * y.mean() * (np.arange(FEATURES) % 3 == 0)
    frame = pd.DataFrame((values + offsets) * rng.lognormal(0, 0.4)).add_prefix("m")
    return frame.assign(outcome=np.where(y, "case", "control"), study=name)


def one_run(seed, effect, repeats):
    rng = np.random.default_rng([seed, bool(effect)])
    count = 3 + seed % 8
    table = pd.concat(drawn(rng, rng.integers(40, 100), effect, f"c{at}") for at in range(count))
    options = {"outcome": "outcome", "cohort": "study", "repeats": repeats, "seed": seed}
    result = panelist.run(table.reset_index(drop=True), **options, jobs=1, progress=False)
    found = result.verdict["new_cohort"]
    truths = []
    for _ in range(NEW_COHORTS * bool(effect)):
        new = drawn(rng, NEW_SAMPLES, effect, "new")
        scores = result.predict(new, pipeline=result.verdict["pipeline"]).table["score"]
        is_scored = scores.notna()
        truths.append(roc_auc_score(new["outcome"][is_scored] == "case", scores[is_scored]))
    low, high = found["prediction_low"], found["prediction_high"]
    return {
        "cohorts": "3 to 4" if count < 5 else "5 to 7" if count < 8 else "8 to 10",
        "panel": result.verdict["signal"],
        "covered": np.mean([low <= each <= high for each in truths or [0.5]]),
        "width": high - low,
        "bias": found["estimate"] - np.mean(truths or [0.5]),
    }


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=120)
    parser.add_argument("--repeats", type=int, default=5)
    parser.add_argument("--effects", type=float, nargs="*", default=[0.6, 0.0])
    given = parser.parse_args()
    for effect in given.effects:
        runs = pd.DataFrame(one_run(seed, effect, given.repeats) for seed in range(given.runs))
        print(f"Effect {effect}, {given.runs} runs\n", runs.groupby("cohorts").mean().round(3))
        print(runs.mean(numeric_only=True).round(3).to_dict(), flush=True)
