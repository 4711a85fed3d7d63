"""The default study's race, on cohorts where the right winner is known."""

import numpy as np
import pytest
from cohorts import cohort, study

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
