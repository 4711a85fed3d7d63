"""--max-size, --budget, --specificity and --sensitivity, and the columns of --versus and --by."""

import numpy as np
import pytest
from cohorts import cohort, study

import panelist
from panelist.errors import InputError


def test_no_panel_is_larger_than_the_cap():
    result = study(size="auto", max_size=4)
    assert set(result.selections["size"]) == {1, 2, 3, 4}
    assert study(selector="cfs", size="own", max_size=2).selections["rank"].max() == 2
    with pytest.raises(InputError, match="above --max-size"):
        study(size=5, max_size=4)


@pytest.mark.parametrize("selector", ["stagewise", "auc"])
def test_every_resamples_panel_keeps_to_the_budget(selector):
    prices = {"m0": 9, "m1": 4, "m2": 2}
    result = study(selector=selector, size="auto", cost=prices, budget=7)
    chosen = result.selections.assign(price=lambda rows: rows["feature"].map(prices).fillna(1))
    assert chosen.groupby(["resample", "size"])["price"].sum().max() == 7
    assert {"m1", "m2"} <= set(result.panel)
    with pytest.raises(InputError, match="buys no feature"):
        study(budget=0.5)


@pytest.mark.parametrize("name", ["specificity", "sensitivity"])
def test_a_target_is_met_on_new_samples(name):
    new = cohort(1_000, shift=0.7, seed=99)
    reached = [
        study(cohort(120, shift=0.7, seed=seed), **{name: 0.9})
        .predict(new, outcome="status", pipeline="auc+logistic")
        .validation[name]["estimate"]
        for seed in range(20)
    ]
    assert np.mean(reached) == pytest.approx(0.9, abs=0.03)


def test_a_target_beyond_the_cohort_is_refused_with_the_number_needed():
    with pytest.raises(InputError, match=r"at least \d+ independent samples of 'control'.* 40"):
        study(specificity=0.99)
    with pytest.raises(InputError, match="each place the threshold"):
        study(specificity=0.9, sensitivity=0.9)


def test_the_test_to_beat_and_the_subgroups_are_no_candidates():
    frame = cohort(mixed=True)
    dataset = panelist.read(frame, outcome="status", versus="m0", by="smoker", covariate="smoker")
    assert {"m0", "smoker"}.isdisjoint(dataset.features.names)
    assert [each.names for each in (*dataset.versus, *dataset.by)] == [["m0"], ["smoker"]]
    assert dataset.covariates.names == ["smoker"]
    for name in ("m1", "sample"):
        with pytest.raises(InputError, match="--by"):
            panelist.read(frame, outcome="status", by=name)
