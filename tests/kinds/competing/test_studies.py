"""Whole studies with competing events, late entry and several horizons."""

import os
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import panelist
from benchmarks.competing.cohorts import ASKED, Design, invented

QUICK = {"selector": "stagewise", "size": 3, "folds": 4, "repeats": 1, "jobs": 1, "progress": False}
DESIGN = Design(samples=400, markers=8, own=0.6, other=0.6)
HORIZONS = [1.0, 0.5, 2.0]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    out = tmp_path_factory.mktemp("competing") / "study"
    frame = invented(DESIGN, 0).frame.assign(ward=["east", "west"] * 200)
    asked = {"covariate": ["m2", "m3"], "versus": "m7", "by": "ward", "horizon": HORIZONS}
    panelist.run(frame, **ASKED, **QUICK, **asked, out=out)
    return out


def test_risks_are_the_true_cumulative_incidences(folder):
    new = invented(DESIGN, 1, samples=1000)
    found = panelist.predict(folder, new.frame).table
    for name, horizon in ("risk", 1.0), ("risk_by_0.5", 0.5), ("risk_by_2", 2.0):
        assert (found[name] - new.risks(horizon)[0]).abs().mean() < 0.06
    assert (found["risk"] + found["competing_risk"]).max() <= 1
    model = panelist.load(folder).model
    assert_allclose(model.predict_risk(new.frame, 2), found["risk_by_2"])
    assert_allclose(model.predict_competing_risk(new.frame), found["competing_risk"])
    with pytest.raises(panelist.InputError, match="not by 3"):
        model.predict_risk(new.frame, 3)


def test_the_report_says_its_question_and_has_every_horizon(folder):
    result = panelist.load(folder)
    assert (result.verdict["kind"], result.verdict["finding"]) == ("competing", "usable")
    assert {"m0", "m1"} <= {*result.panel} and result.verdict["versus"]["m7"]["low"] > 0
    horizons = result.table("horizons")
    assert horizons["horizon"].tolist() == sorted(HORIZONS)
    assert (horizons["observed_low"] < horizons["predicted"]).all()
    assert (horizons["predicted"] < horizons["observed_high"]).all()
    page = re.sub(r"(?s)<(style|script).*?</\1>|<[^>]*>", " ", (folder / "report.html").read_text())
    for words in ("cause-specific question", "Median follow-up was", "hazards proportional?"):
        assert words in page
    assert "Decision curve at time 1" in page and not re.search(r"\b(nan|inf)\b", page)


def test_the_printed_steps_give_the_risk_of_predict(folder):
    result = panelist.load(folder)
    example = result.table("example").set_index("term")["value"].dropna()
    sample = {term.removesuffix(" (covariate)"): value for term, value in example.items()}
    expected = result.predict(pd.DataFrame([sample])).table["risk"][0]
    relative = np.array(result.table("risk")["example"][1].split("; "), float)
    free, risk = 1.0, 0.0
    for row in result.table("baseline").itertuples():
        a, b = relative * [row.event, row.competing]
        left = free * -np.expm1(-a - b)
        free, risk = free - left, risk + (left and left * a / (a + b))
        if row.horizon == 1:
            break
    assert risk == pytest.approx(expected, abs=1e-4)


def test_a_validation_recalls_the_labels_and_asks_about_new_ones(folder):
    new = invented(DESIGN, 2).frame
    asked = {"outcome": "status", "time": "time", "versus": "m7"}
    found = panelist.predict(folder, new, **asked).validation
    assert len(found["horizons"]) == 3 and found["versus"]["m7"]["low"] > 0
    assert found["observed_expected"]["low"] < 1 < found["observed_expected"]["high"]
    renamed = new.replace({"death": "fatal"})
    with pytest.raises(panelist.InputError, match="--competing fatal"):
        panelist.predict(folder, renamed, **asked)
    assert panelist.predict(folder, renamed, **asked, competing="fatal").validation == found


def test_the_settings_give_the_same_horizons_again(folder):
    frame = invented(DESIGN, 0).frame.assign(ward=["east", "west"] * 200)
    again = panelist.run(frame, config=folder / "study.toml", jobs=1, progress=False)
    pd.testing.assert_frame_equal(again.table("horizons"), panelist.load(folder).table("horizons"))
    with pytest.raises(panelist.InputError, match="--horizon 900 is beyond follow-up"):
        panelist.run(frame, **ASKED, **QUICK, horizon=[1, 900])


def test_markers_of_the_competing_event_alone_give_no_panel():
    frame = invented(Design(samples=400, markers=8, own=0, other=1.0), 0).frame
    assert not panelist.run(frame, **ASKED, **QUICK).verdict["signal"]
    swapped = ASKED | {"positive": "death", "competing": "relapse"}
    assert panelist.run(frame, **swapped, **QUICK).verdict["signal"]


def test_one_competing_event_and_a_forest_make_a_model_that_is_saved(tmp_path):
    frame = invented(DESIGN, 0, samples=150).frame.replace({"death": "censored"})
    frame.loc[0, "status"] = "death"
    options = QUICK | {"classifier": "stagewise,ridge,rf", "classifiers": {"rf": {"trees": 20}}}
    result = panelist.run(frame, **ASKED, **options, out=tmp_path)
    assert not result.document["failures"]
    saved, kept = (
        panelist.predict(tmp_path, frame, pipeline="stagewise+rf"),
        result.predict(frame, pipeline="stagewise+rf"),
    )
    pd.testing.assert_frame_equal(saved.table, kept.table)


def test_with_late_entry_risks_are_those_from_the_start():
    design = Design(samples=1200, markers=8, own=0.6, other=0, competes=False, enters=True)
    asked = {"outcome": "status", "time": "time", "entry": "entry"}
    result = panelist.run(invented(design, 0).frame, **asked, **QUICK, horizon=HORIZONS)
    new = invented(design, 1)
    found = result.predict(new.frame, **asked)
    assert (found.table["risk_by_2"] - new.risks(2.0)[0]).abs().mean() < 0.04
    assert found.validation["observed_expected"]["estimate"] == pytest.approx(1, abs=0.12)
    with pytest.raises(panelist.InputError, match="--entry"):
        result.predict(new.frame, outcome="status", time="time")


def test_a_hazard_ratio_that_fades_is_reported():
    frame = invented(Design(samples=500, markers=8, own=0.5, other=0, competes=False), 0).frame
    early = np.random.default_rng(0).exponential(2 * np.exp(-2 * frame["m5"]))
    is_early = early < np.minimum(frame["time"], 0.3)
    frame.loc[is_early, "status"], frame.loc[is_early, "time"] = "relapse", early[is_early]
    result = panelist.run(frame, outcome="status", time="time", **QUICK)
    table = result.table("proportional_hazards").set_index("term")
    assert table.loc["m5", "drift"] == "fades with time" and table.loc["(all terms)", "p"] < 0.01


def test_the_verdict_is_that_of_survival_with_the_competing_event_as_censoring():
    frame, options = invented(DESIGN, 3, samples=120).frame, QUICK | {"selector": "stagewise,lasso"}
    folded = ASKED | {"competing": None, "negative": "rest"}
    own, plain = (
        panelist.run(frame, **each, **options, bags=0).verdict for each in (ASKED, folded)
    )
    assert (own["panel"], own["performance"]) == (plain["panel"], plain["performance"])


def test_cohorts_that_differ_only_in_their_hazard_give_no_panel_and_a_true_one_travels():
    def stacked(design):
        frames = [invented(design, seed).frame.assign(site=f"site {seed}") for seed in range(3)]
        for seed, each in enumerate(frames):
            each["time"], each["m5"] = each["time"] / 2**seed, each["m5"] + 2 * seed
        return panelist.run(pd.concat(frames), **ASKED, **QUICK, cohort="site", horizon=0.5)

    assert not stacked(Design(samples=120, markers=8, own=0)).verdict["signal"]
    result = stacked(Design(samples=120, markers=8, own=0.8))
    assert result.verdict["new_cohort"]["estimate"] > 0.68 and len(result.table("cohorts")) >= 3


@pytest.mark.skipif("PANELIST_DATA" not in os.environ, reason="needs the real data sets")
def test_the_published_validation_of_the_breast_cohorts_is_reproduced():
    develop, validate = (
        Path(os.environ["PANELIST_DATA"], "competing", f"breast_{each}.csv.gz")
        for each in ("develop", "validate")
    )
    asked = {"outcome": "status", "time": "time", "positive": "recurrence", "competing": "death"}
    given = {"panel": "age,size,ncat,hr_status", "classifier": "ridge", "horizon": 5, "repeats": 1}
    found = panelist.run(develop, **asked, **given, jobs=1, progress=False).predict(
        validate, **asked
    )
    published = {"wolbers_c": 0.71, "horizon_auc": 0.71, "observed_expected": 0.81, "brier": 0.09}
    published |= {"scaled_brier": 0.06, "calibration_intercept": -0.15}
    figures = {name: found.validation[name]["estimate"] for name in published}
    assert figures == pytest.approx(published, abs=0.02)
    assert found.validation["calibration_slope"]["estimate"] == pytest.approx(1.22, abs=0.1)
