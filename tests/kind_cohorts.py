"""Made-up cohorts with a continuous outcome, survival or several classes."""

import numpy as np
import pandas as pd

import panelist

OUTCOMES = {
    "continuous": {"outcome": "level"},
    "survival": {"outcome": "died", "time": "months"},
    "classes": {"outcome": "subtype", "classes": "all"},
}


def cohort_of(kind, samples=90, effect=1.0, seed=0):
    """Of eight markers and a category, m0 raises the outcome or the hazard and m1 lowers it."""
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(rng.standard_normal((samples, 8)), columns=[f"m{at}" for at in range(8)])
    index = effect * (frame["m0"] - frame["m1"])
    if kind == "continuous":
        frame["level"] = (50 + 10 * index + 7 * rng.standard_normal(samples)).round(2)
    elif kind == "survival":
        time, end = rng.exponential(30 * np.exp(-index)), rng.uniform(10, 100, samples)
        frame["months"], frame["died"] = np.minimum(time, end).round(1), 1 * (time <= end)
    else:
        code = np.arange(samples) % 4
        frame["subtype"] = np.array(["basal", "luminal", "other", "twin of other"])[code]
        frame["m0"] += 2.5 * effect * (code == 0)
        frame["m1"] -= 2.5 * effect * (code == 1)
    frame["smoker"] = rng.choice(["never", "former", "current"], samples)
    frame.insert(0, "sample", [f"s{seed}-{row:04}" for row in range(samples)])
    return frame.round(4)


def study_of(kind, frame=None, **options):
    quick = {"selector": "stagewise", "size": 3, "folds": 4, "repeats": 1, "bags": 0}
    frame = cohort_of(kind) if frame is None else frame
    return panelist.run(frame, **OUTCOMES[kind] | quick | options, jobs=1, progress=False)
