"""Several cohorts: comparisons within them, each one left out, and their scales."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from cohorts import cohort, study
from kind_cohorts import OUTCOMES, cohort_of, study_of
from sklearn.metrics import roc_auc_score

import panelist
from panelist.errors import InputError
from panelist.validation.measures.pooling import random_effects

NAMES = ["east", "north", "south"]
MARKERS = [f"m{at}" for at in range(12)]


def three(offsets=(0, 0, 0), stretches=(1, 1, 1), samples=60, shift=1.2):
    parts = [
        cohort(samples, shift=shift, seed=seed).assign(study=x) for seed, x in enumerate(NAMES)
    ]
    for part, offset, stretch in zip(parts, offsets, stretches, strict=True):
        part[MARKERS] = offset + stretch * part[MARKERS]
    return pd.concat(parts, ignore_index=True)


def search(frame, **options):
    return study(frame, **{"selector": "stagewise", "size": "auto", "max_size": 5} | options)


@pytest.fixture(scope="module")
def platforms():
    frame = three((0, 8, -300), (1, 0.2, 50))
    return frame, search(frame)


def test_pooling_agrees_with_metafor():
    folder = Path(__file__).parents[2] / "reference" / "metafor"
    effects, expected = pd.read_csv(folder / "effects.csv"), pd.read_csv(folder / "pooled.csv")
    assert len(expected) == 4
    for (_, own), row in zip(effects.groupby("set"), expected.to_numpy(), strict=True):
        found = random_effects(own["effect"].to_numpy(), own["variance"].to_numpy())
        np.testing.assert_allclose(found, row, atol=1e-5)


def test_the_verdict_compares_samples_only_within_their_cohort():
    frame = three()
    result = study(frame)
    scores = result.predictions.merge(frame[["sample", "study"]])
    cells = scores.groupby(["resample", "study"]).apply(
        lambda cell: roc_auc_score(cell["outcome"] == "case", cell["score"]), include_groups=False
    )
    assert result.data["cohorts"] == dict.fromkeys(NAMES, 60)
    assert result.verdict["auc"]["estimate"] == pytest.approx(cells.mean())


def test_a_site_with_more_cases_gives_no_panel_and_no_association():
    frame = three((0, 1.5, 3), shift=0, samples=80)
    share = frame["study"].map({"east": 0.15, "north": 0.5, "south": 0.85})
    frame["status"] = np.where(np.random.default_rng(0).random(240) < share, "case", "control")
    assert roc_auc_score(frame["status"] == "case", frame["m0"]) > 0.7
    result = search(frame, permutations=9)
    assert not result.verdict["signal"]
    assert result.verdict["p_value"] > 0.1
    assert result.document["associations"]["found"] == 0


def test_scales_do_not_matter_and_the_tables_have_every_cohort(platforms):
    _, result = platforms
    plain, found = search(three()).verdict["new_cohort"], result.verdict["new_cohort"]
    assert found["estimate"] == pytest.approx(plain["estimate"], abs=0.02)
    assert found["prediction_low"] <= found["low"] < found["estimate"] < found["high"]
    table = result.table("cohorts")
    assert list(table)[:5] == ["cohort", "samples", "estimate", "low", "high"]
    assert list(table["cohort"]) == NAMES
    assert table[["sensitivity", "specificity"]].min(axis=None) > 0.7
    assert {"cohorts", "markers_by_cohort"} <= set(result.figures)


def test_a_cohort_that_is_left_out_shapes_neither_the_search_nor_the_model():
    frame = three()
    is_out = frame["study"] == "north"
    flipped, scrambled = frame.copy(), frame.copy()
    flipped.loc[is_out, "status"] = frame["status"].map({"case": "control", "control": "case"})
    scrambled.loc[is_out, MARKERS] = np.random.default_rng(1).normal(9, 30, (60, 12))
    options = {"selector": None, "size": None, "repeats": 2}
    first, second, third = (
        search(each, **options).document["cohorts"][1] for each in (frame, flipped, scrambled)
    )
    assert len({(each["pipeline"], *each["panel"]) for each in (first, second, third)}) == 1
    own, other = first["measures"], second["measures"]
    assert own["auc"]["estimate"] == pytest.approx(1 - other["auc"]["estimate"])
    assert own["sensitivity"]["estimate"] == pytest.approx(1 - other["specificity"]["estimate"])


def test_a_left_out_figure_is_what_predict_gives_after_a_study_of_the_others(platforms):
    frame, _ = platforms
    is_out = frame["study"] == "south"
    alone = search(frame[~is_out], size=3).predict(frame[is_out], outcome="status")
    entry = search(frame, size=3).document["cohorts"][2]
    assert alone.validation["auc"] == pytest.approx(entry["measures"]["auc"])
    assert any("common scale" in note for note in alone.notes)


def test_a_saved_model_scores_one_sample_only_if_it_knows_its_cohort(platforms, tmp_path):
    frame, result = platforms
    result.save(tmp_path)
    everyone = panelist.predict(tmp_path, frame).table
    one = panelist.predict(tmp_path, frame[70:71]).table
    assert one["probability"][0] == pytest.approx(everyone["probability"][70])
    assert (everyone["predicted"] == frame["status"]).mean() > 0.75
    with pytest.raises(InputError, match="say which in a column 'study'"):
        panelist.predict(tmp_path, frame[70:71].drop(columns="study"))
    assert not (tmp_path / "calculator.html").exists()


def test_cohorts_of_one_scale_leave_a_set_of_cases_where_it_is():
    cases = cohort(80, shift=1.2, seed=9).query("status == 'case'")
    called = search(three()).predict(cases).table["predicted"]
    assert (called == "case").mean() > 0.75


def test_the_first_screen_names_the_cohort_that_fails_and_the_marker_that_turns(tmp_path):
    frame = three(samples=80, shift=1.5)
    frame.loc[frame["study"] == "south", ["m0", "m1"]] *= -1
    result = search(frame, size=3, panel=None)
    turns = result.table("markers_by_cohort").set_index("marker")["turns_in"].dropna()
    assert len(turns) and set(turns) == {"south"} and "m2" not in turns
    result.write_report(tmp_path / "report.html")
    screen = (tmp_path / "report.html").read_text().split("</header>")[0]
    assert "In a new cohort" in screen
    assert "was not confirmed in" in screen and "does not travel" in screen


def test_two_files_are_two_cohorts_without_a_prediction_interval():
    frames = [cohort(50, seed=seed) for seed in (0, 1)]
    found = panelist.run(frames, outcome="status", selector="auc", repeats=1, progress=False)
    assert set(found.verdict["new_cohort"]) == {"estimate", "low", "high"}
    assert found.verdict["new_cohort"]["estimate"] > 0.85


@pytest.mark.parametrize("kind", OUTCOMES)
def test_every_kind_travels_between_sites_that_differ_in_scale(kind, tmp_path):
    parts = [cohort_of(kind, 64, seed=seed).assign(site=x) for seed, x in enumerate(NAMES)]
    parts[1]["m0"] = 40 + 6 * parts[1]["m0"]
    if kind == "continuous":
        parts[2]["level"] += 40
    result = study_of(kind, pd.concat(parts), out=tmp_path)
    verdict = result.verdict
    assert set(verdict["panel"][:2]) == {"m0", "m1"}
    assert verdict["performance"]["estimate"] > 0.6
    assert verdict["new_cohort"]["estimate"] == pytest.approx(
        verdict["performance"]["estimate"], abs=0.07
    )
    assert panelist.load(tmp_path).table("cohorts").equals(result.table("cohorts"))


def test_controls_look_alike_whatever_a_cohorts_scale_and_share_of_cases():
    def sites(samples):
        frame = three((0, 0, 20), (1, 1, 3), samples, shift=1.5)
        return frame[(frame["study"] != "south") | (frame["status"] == "control")]

    new = sites(400).query("status == 'control'")
    called = search(sites(80), cohort="study").predict(new).table["predicted"].to_numpy()
    # A cohort of controls that was given the common mean would have about half called cases.
    assert pd.Series(called == "case").groupby(new["study"].to_numpy()).mean().max() < 0.25


@pytest.mark.parametrize("role", [{"covariate": "age"}, {"force": "age"}])
def test_an_age_means_the_same_in_every_cohort(role):
    frame, rng = three(samples=100), np.random.default_rng(0)
    frame["age"] = frame["study"].map({"east": 45, "north": 60, "south": 75}) + rng.normal(
        0, 8, 300
    )
    frame["age"] += 5 * (frame["status"] == "case")
    twins = frame[:1].loc[[0] * 3].assign(study=NAMES, sample=NAMES, age=60)
    assert np.ptp(search(frame, **role).predict(twins).table["probability"]) < 1e-9


def test_a_cohort_can_have_a_level_of_its_own():
    parts = [cohort_of("continuous", 60, seed=seed).assign(site=x) for seed, x in enumerate(NAMES)]
    parts[2]["level"] += 40
    result = study_of("continuous", pd.concat(parts), cohort="site", covariate="site")
    assert result.pipelines[0]["held_out"]["rmse"]["estimate"] < 9


def test_a_validation_compares_within_sites_too():
    frame = three((0, 1.5, 3), shift=0, samples=80)
    share = frame["study"].map({"east": 0.15, "north": 0.5, "south": 0.85})
    frame["status"] = np.where(np.random.default_rng(0).random(240) < share, "case", "control")
    found = panelist.predict({"m0": 1.0}, frame, outcome="status").validation["auc"]
    assert found["low"] < 0.5 < found["high"]


def test_genotypes_of_the_other_strand_are_matched():
    frames = [cohort(60, seed=seed, mixed=True) for seed in (0, 1)]
    plain = panelist.read(frames, outcome="status").features
    frames[1]["rs0"] = frames[1]["rs0"].map({"AA": "TT", "AG": "TC", "GG": "CC"})
    turned = panelist.read(frames, outcome="status").features
    assert turned.levels == plain.levels
    np.testing.assert_array_equal(turned.values, plain.values)


def test_a_marker_that_one_cohort_lacks_is_a_caution():
    frame = three()
    frame.loc[frame["study"] == "south", "m0"] = np.nan
    cautions = search(frame, size=3).document["cautions"]
    assert "'m0' has no values in 'south', and was filled in." in cautions
