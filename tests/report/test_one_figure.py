"""A quantity that stands twice in a report is the same in both places."""

import re
from functools import cache

import numpy as np
import pytest
from cohorts import cohort, study
from kind_cohorts import OUTCOMES, cohort_of, study_of

from panelist.report.kinds import view_of
from panelist.report.pages.study import study_page
from panelist.report.text.wording import decimal

every_kind = pytest.mark.parametrize("kind", ["binary", *OUTCOMES])

OPTIONS = {"survival": {"horizon": 6}}


@cache
def awkward(kind):
    """With ties, gaps, a 0/1 column, and skewed markers whose means and ranks can disagree."""
    rng = np.random.default_rng(0)
    frame = cohort(150, 8, 0.8) if kind == "binary" else cohort_of(kind, 150, 0.7)
    frame["m0"] = np.exp(0.3 * frame["m0"])
    frame["m1"] = 1 * (frame["m1"] > 0.4)
    frame[["m4", "m5", "m6", "m7"]] = np.exp(1.5 * frame[["m4", "m5", "m6", "m7"]])
    frame["m3"] = frame["m3"].mask(rng.random(150) < 0.1)
    frame["sex"] = rng.choice(["f", "m"], 150, p=[0.3, 0.7])
    if kind == "binary":
        return study(frame, selector="auc", size=9, jobs=1)
    if kind == "survival":
        frame["months"] = np.ceil(frame["months"] / 6)
        # One patient with the highest value outlives nearly everyone.
        frame.loc[frame["months"].idxmax(), "m0"] = 1.3 * frame["m0"].max()
    return study_of(kind, frame, selector="auc", size=10, **OPTIONS.get(kind, {}))


@cache
def text_of(result):
    page = study_page(view_of(result.finished))
    return re.sub(r"(?s)<(style|script|svg).*?</\1>|<[^>]*>", " ", page)


@every_kind
def test_directions_agree_with_the_associations(kind):
    result = awkward(kind)
    singly, compared = result.table("associations").set_index("feature"), 0
    for marker, said in result.table("panel")[["marker", "direction"]].to_numpy():
        row = singly.loc[marker]
        if said == "no clear direction" or marker == "smoker":
            continue
        rises, compared = row.effect > (kind == "survival"), compared + 1
        assert rises == (row.auc > 0.5)
        label = result.finished.summary.data.labels and row.get("label")
        if said.startswith("more often"):
            counted = "1" if marker == "m1" else row.level
            assert said.startswith(f"more often {counted}") == rises
            assert not label or said.endswith(f"{label}”")
        elif label:
            assert f"{'high' if rises else 'low'} in “{label}”" in said
        else:
            assert said == ("higher" if rises else "lower")
    assert compared >= 3


@every_kind
def test_the_verdicts_figure_is_that_of_every_table(kind):
    result = awkward(kind)
    figure, key = result.verdict["performance"], "auc" if kind == "binary" else "performance"
    first = result.table("pipelines").iloc[0]
    assert first[[key, f"{key}_low", f"{key}_high"]].tolist() == list(figure.values())
    assert result.table("learning_curve").query("basis == 'the study'")[key].item() == first[key]
    assert f"of {decimal(figure['estimate'])} (95% interval" in text_of(result)


@every_kind
def test_the_characteristics_cover_every_sample(kind):
    result = awkward(kind)
    sizes = list(map(int, re.findall(r"\(n\xa0=\xa0(\d+)\)", text_of(result))))
    assert 150 in (sum(sizes), sizes[0])
    gaps = result.table("characteristics").set_index("column")["gaps"]
    assert gaps["m3"] == result.data["gaps"]
    if kind == "survival":
        assert f"{150 - sum(sizes[1:3])} left follow-up before the horizon" in text_of(result)


def test_a_hazard_ratio_is_computed_once():
    result = awkward("survival")
    singly = result.table("associations").set_index("feature")
    singly.index += ("=" + singly["level"]).fillna("")
    ratios = result.table("hazard_ratios").set_index("term")
    shared = ratios.index.intersection(singly.index)
    assert {"m0", "m1", "m3", "sex=f"} <= set(shared)
    alone = ratios.loc[shared, [f"unadjusted_alone{end}" for end in ("", "_low", "_high", "_p")]]
    listed = singly.loc[shared, ["effect", "effect_low", "effect_high", "p"]]
    simple = ~shared.str.startswith("smoker")  # its p is for all of its levels
    np.testing.assert_allclose(alone[simple], listed[simple], rtol=1e-9)
    assert singly.p["m0"] < 0.01
    assert ((listed.p < 0.05) == ~listed.eval("effect_low < 1 < effect_high"))[simple].all()
    assert ratios["together_samples"].max() == 150 - result.data["gaps"]


def test_one_marker_has_one_hazard_ratio():
    row = study_of("survival", size=1).table("hazard_ratios").iloc[0]
    for end in ("", "_low", "_high", "_p"):
        assert row[f"unadjusted_alone{end}"] == pytest.approx(row[f"unadjusted_together{end}"])


@pytest.mark.parametrize("kind", ["continuous", "survival"])
def test_only_classes_are_called_classes(kind):
    result = study_of(kind, classifier="stagewise,ridge", by="smoker")
    found = re.findall(
        r"(?s).{30}\b(?:[Cc]lass(?:es|if(?:y|iers?))?|calls)\b.{30}", text_of(result)
    )
    assert [each for each in found if not re.search("Class imbalance|--split", each)] == []


@pytest.mark.parametrize("kind", ["binary", "survival"])
def test_chances_that_are_far_off_get_a_caution(kind):
    """The chance jumps at one value of the marker, which a smooth curve cannot follow."""
    rng, frame = np.random.default_rng(0), cohort_of("survival", 400)
    is_ill = rng.random(400) < np.where(frame["m0"] > 0.3, 0.75, 0.05)
    frame["died"], frame["months"] = 1 * is_ill, np.where(is_ill, rng.uniform(1, 30, 400), 60)
    if kind == "binary":
        result = study(frame.drop(columns="months"), outcome="died", size=1)
    else:
        result = study_of(kind, frame, horizon=40, size=1)
    assert re.search(r"where \d+% is predicted, \d+% is observed", result._repr_html_())
    ordinary = study() if kind == "binary" else study_of(kind)
    assert "poorly calibrated" not in ordinary._repr_html_()
