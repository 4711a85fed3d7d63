"""A sample that the model cannot judge gets no class, and an ordinary one does."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from cohorts import cohort, study

import panelist
from panelist.report.pages.scores import scores_page
from panelist.study.results.migrations.format_1 import implied_reference

PANEL = ["m0", "m1", "m2"]
FORMAT_1 = Path(__file__).parents[2] / "formats" / "1"
OTHER_UNITS = {
    "log2": np.log2,
    "log10": np.log10,
    "1,000 times too large": lambda values: values * 1000,
    "1,000 times too small": lambda values: values / 1000,
    "other units": lambda values: values * 88.4,
    "z-scores": lambda values: (values - values.mean()) / values.std(),
}


def concentrations(samples=80, seed=0):
    frame = cohort(samples, seed=seed).set_index(["sample", "status"])
    return (200 * np.exp(0.4 * frame)).reset_index()


def changed(frame, change, columns=PANEL):
    return frame.assign(**{name: change(frame[name]) for name in columns})


@pytest.fixture(scope="module")
def current():
    return study(concentrations())


@pytest.fixture(scope="module", params=["with a reference", "as format 1 has it"])
def result(request, current):
    if request.param == "with a reference":
        return current
    models = current.finished.saved_models
    bare = {
        name: replace(each, reference=implied_reference(each.columns, each.scorer))
        for name, each in models.by_name.items()
    }
    return panelist.Result(replace(current.finished, saved_models=replace(models, by_name=bare)))


def test_ordinary_samples_get_a_class(result):
    new = concentrations(1000, seed=1)
    table = result.predict(new).table
    assert table["predicted"].notna().mean() >= 0.99
    assert (table["flag"] == "").mean() >= 0.97
    for _, one_class in new.groupby("status"):
        assert result.predict(one_class).table["predicted"].notna().mean() >= 0.99


@pytest.mark.parametrize("columns", [PANEL, ["m1"]])
@pytest.mark.parametrize("cause", OTHER_UNITS)
def test_a_cohort_in_other_units_is_refused_with_the_cause(result, cause, columns):
    new = changed(concentrations(seed=1), OTHER_UNITS[cause], columns)
    for predict in (result.predict, result.model.predict):
        with pytest.raises(panelist.InputError, match=f"'m1'.*probably.*{cause}.*--rescale"):
            predict(new)


@pytest.mark.parametrize("cause", list(OTHER_UNITS)[:-1])
def test_one_row_in_other_units_gets_no_class_and_changes_no_other(result, cause):
    new = concentrations(seed=1)
    expected = result.predict(new).table
    new.loc[1, PANEL] = OTHER_UNITS[cause](new.loc[1, PANEL].astype(float))
    prediction = result.predict(new, outcome="status")
    table = prediction.table
    assert table.loc[1, ["predicted", "probability"]].isna().all()
    assert "check the units" in table["flag"][1]
    pd.testing.assert_frame_equal(table[expected.columns].drop(1), expected.drop(1))
    assert (prediction.validation["samples"], prediction.validation["not_judged"]) == (79, 1)
    assert result.predict(new[1:2]).table["predicted"].isna().all()


def test_logarithms_within_a_wide_range_are_noticed():
    old, new = (cohort(200, seed=seed).set_index(["sample", "status"]) for seed in (0, 1))
    model, new = study(np.exp(old + 3).reset_index(), size=10).model, np.exp(new + 3)
    assert pd.notna(model.predict(new)).mean() >= 0.99
    new.iloc[:20] = np.log2(new.iloc[:20])
    assert pd.isna(model.predict(new))[:20].all()


def test_a_cohort_ten_times_higher_is_refused_though_within_the_range():
    old, new = (cohort(200, seed=seed).set_index(["sample", "status"]) for seed in (0, 1))
    model, new = study(np.exp(old).reset_index()).model, np.exp(new)
    assert pd.notna(model.predict(new[1::2])).mean() >= 0.99
    with pytest.raises(panelist.InputError, match="some 10 times too large"):
        model.predict(new * 10)


def test_a_row_without_values_gets_no_class_anywhere(result):
    new = concentrations(seed=1)
    new.loc[0, PANEL] = new.loc[1, "m0"] = np.nan
    prediction, model = result.predict(new), result.model
    table = prediction.table
    assert table["predicted"].isna().tolist() == [True] + [False] * 79
    assert table["flag"][0].startswith("too few values")
    assert table["flag"][1] == "no value of 'm0'"
    assert model.flags(new).tolist() == table["flag"].tolist()
    assert model.predict(new).tolist() == [None, *table["predicted"][1:]]
    assert np.isnan(model.predict_proba(new)).any(axis=1).tolist() == [True] + [False] * 79
    page = scores_page(prediction.scores)
    assert "1 without a call" in page
    assert "too few values" in page


def test_a_cohort_without_values_is_refused(result):
    with pytest.raises(panelist.InputError, match="every sample lacks"):
        result.predict(changed(concentrations(seed=1), lambda values: np.nan))


def test_a_released_model_is_protected():
    new = pd.read_csv(FORMAT_1 / "new.csv")
    wrong = changed(pd.concat([new] * 3, ignore_index=True), lambda values: values * 1000)
    assert panelist.predict(FORMAT_1 / "study", new).table["predicted"].notna().all()
    assert panelist.predict(FORMAT_1 / "study", wrong[:1]).table["predicted"].isna().all()
    with pytest.raises(panelist.InputError, match="cannot judge"):
        panelist.predict(FORMAT_1 / "study", wrong)


def test_rescaling_gives_the_studys_means_and_sds(result):
    old, new = concentrations(), concentrations(200, seed=1)
    by_hand = changed(new, lambda x: (x - x.mean()) / x.std() * old[x.name].std())
    by_hand = changed(by_hand, lambda x: x + old[x.name].mean())
    prediction = result.predict(changed(new, lambda values: 37 * values + 900), rescale=True)
    expected = result.predict(by_hand).table["score"]
    np.testing.assert_allclose(prediction.table["score"], expected, atol=0.05)
    assert "This assumes" in scores_page(prediction.scores)


@pytest.mark.parametrize("cause", OTHER_UNITS)
def test_rescaling_is_the_remedy(result, cause):
    new = concentrations(400, seed=1)
    calls = result.predict(changed(new, OTHER_UNITS[cause]), rescale=True).table["predicted"]
    assert calls.notna().mean() >= 0.99
    assert (calls == result.predict(new).table["predicted"]).mean() > 0.9


def test_a_wild_value_does_not_spoil_the_rescaling(result):
    new = concentrations(seed=1)
    expected = result.predict(new[1:], rescale=True).table["score"]
    new.loc[0, PANEL] *= 1000
    table = result.predict(new, rescale=True).table
    assert table["predicted"].isna().tolist() == [True] + [False] * 79
    np.testing.assert_allclose(table["score"][1:], expected)


def test_rescaling_needs_a_cohort(result):
    with pytest.raises(panelist.InputError, match="at least 20 samples"):
        result.predict(concentrations(19, seed=1), rescale=True)


def test_a_panel_column_that_occurs_twice_is_asked_about(current):
    new = concentrations(seed=1)
    expected = current.predict(new).table
    for harmless in (new["m1"], new["m5"].rename("m7")):
        assert current.predict(pd.concat([new, harmless], axis=1)).table.equals(expected)
    with pytest.raises(panelist.InputError, match=r"2 columns named 'm1'.*Which one"):
        current.predict(pd.concat([new, new["m5"].rename("m1")], axis=1))


def test_a_grade_next_to_those_of_the_study_is_flagged_but_judged():
    frame = cohort()
    frame["grade"] = 2 + (frame.pop("m0") > 0.75)
    model = study(frame).model
    new = frame[:3].assign(grade=[2, 1, 30])
    assert pd.isna(model.predict(new)).tolist() == [False, False, True]
    assert model.flags(new)[:2].tolist() == ["", "outside the study's range in 'grade'"]


def test_values_that_trail_off_towards_zero_are_not_taken_for_unlogged():
    old, new = (
        changed(each, lambda x: x.clip(0)) for each in (cohort(seed=3), cohort(2000, seed=1))
    )
    assert pd.notna(study(old).model.predict(new)).mean() >= 0.998


def test_an_implied_reference_judges_columns_with_zeros():
    old, new = (changed(cohort(seed=seed), lambda values: values.clip(0)) for seed in (0, 1))
    model = study(old).model
    implied = implied_reference(model.fitted.columns, model.fitted.scorer)
    bare = type(model)(replace(model.fitted, reference=implied))
    assert pd.notna(bare.predict(new)).all()
    assert (bare.predict(new) == model.predict(new)).mean() > 0.95
