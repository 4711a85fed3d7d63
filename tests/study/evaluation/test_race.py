"""The default study's race, on cohorts where the right winner is known."""

import numpy as np
import pandas as pd
import pytest
from cohorts import cohort, study

import panelist

DEFAULT = {"selector": None, "size": None, "folds": 4, "repeats": 3, "max_size": 3, "jobs": 1}


def folds_scored(result):
    return result.predictions.groupby("pipeline")["resample"].nunique().to_dict()


def test_rivals_that_trail_the_favourite_stop_after_one_repeat():
    result = study(cohort(120, 6, shift=1.0), **DEFAULT)
    folds = folds_scored(result)
    assert result.verdict["pipeline"] == "stagewise+stagewise"
    assert (folds["stagewise+stagewise"], folds["cart+cart"]) == (12, 4)


@pytest.mark.parametrize("difference", ["spread", "interaction"])
def test_a_rival_wins_what_the_favourite_cannot_see(difference):
    frame = cohort(120, 6, shift=0)
    is_case = frame["status"] == "case"
    if difference == "spread":
        frame.loc[is_case, ["m0", "m1"]] *= 4
    else:
        frame["m1"] = np.where(is_case, 1, -1) * frame["m0"] + 0.3 * frame["m1"]
    result = study(frame, **DEFAULT)
    winner = result.verdict["pipeline"]
    assert winner in ("rf+rf", "cart+cart")
    assert folds_scored(result)[winner] == 12
    assert result.verdict["signal"]
    assert {"m0", "m1"} <= set(result.panel)


@pytest.mark.parametrize("is_clearly_better", [False, True])
def test_in_a_large_cohort_the_lasso_runs_in_full_only_if_it_is_clearly_better(is_clearly_better):
    """The favourite softens large values, which costs the more where they are the more common."""
    rng = np.random.default_rng(0)
    values = rng.lognormal(0, 0.8, (2400, 2)) if is_clearly_better else rng.normal(size=(2400, 2))
    frame = pd.DataFrame(values, columns=["a", "b"])
    frame["y"] = frame.a - frame.b + 0.5 * rng.standard_normal(2400)
    result = panelist.run(frame, outcome="y", outcome_scale="plain", folds=3, progress=False)
    (lasso,) = [each for each in result.pipelines if each["name"] == "lasso+lasso"]
    assert lasso["is_light"] != is_clearly_better
    assert result.verdict["pipeline"].startswith("stagewise") != is_clearly_better
