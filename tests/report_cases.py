"""The data and options of the studies whose reports are tested."""

import numpy as np
from cohorts import cohort
from kind_cohorts import cohort_of

from panelist.report.sections import OF_A_STUDY

SCRIPT, MATHEMATICS, FOREIGN = "<script>alert(1)</script>", "$x^$", "_白血球 " + "long_name_" * 12
POSITIVE = "_ill <img src=x onerror=alert(2)> $y_$"
FEW = {"folds": 3, "repeats": 1}
SMALL_FOREST = {"rf": {"trees": 20}}


def hostile_cohort(seed=0):
    frame = cohort(mixed=True, seed=seed)
    frame["status"] = frame["status"].replace("case", POSITIVE)
    frame["sample"] = "</td><script>alert(3)</script>" + frame["sample"]
    return frame.rename(columns={"m0": SCRIPT, "m1": MATHEMATICS, "m2": FOREIGN})


def hostile_cohort_of(kind, samples, seed):
    frame = cohort_of(kind, samples, seed=seed).rename(columns={"m0": SCRIPT, "m1": MATHEMATICS})
    plates = np.array(["P1", "P2", "P3"])[3 * np.arange(samples) // samples]
    return frame.replace("basal", POSITIVE).assign(plate=plates)


def manuscript(view, references=False):
    """The paragraphs of the methods text, or its references."""
    _, text, *_ = OF_A_STUDY[-1].parts(view)
    if references:
        return [each.content for each in text.content if not isinstance(each, str)]
    return [each for each in text.content if isinstance(each, str)]


_SMALL_FORESTS = {"selectors": SMALL_FOREST, "classifiers": SMALL_FOREST}
STUDIES = {
    "default": (cohort(features=25), FEW | _SMALL_FORESTS | {"bags": 2}),
    "noise": (cohort(shift=0), FEW | {"selector": "auc,lasso", "bags": 0}),
    "double-bootstrap": (
        cohort(),
        {
            "preset": "double-bootstrap",
            "resamples": 3,
            "bags": 2,
            "selectors": SMALL_FOREST | {"varselrf": {"trees": 20, "refit_trees": 20}},
            "classifiers": SMALL_FOREST,
        },
    ),
    "rls-comparison": (
        cohort(samples=40, features=4, mixed=True),
        {"preset": "rls-comparison", "folds": 2, "repeats": 1, "classifiers": {"rf": {"trees": 5}}},
    ),
    "hostile": (
        hostile_cohort(),
        FEW
        | {"selector": "auc,cart,rls", "size": 4, "bags": 0, "permutations": 2}
        | {"positive": POSITIVE, "covariate": ["m5"], "block": {"<i>$b^$": ["rs*"]}},
    ),
}
