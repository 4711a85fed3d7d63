"""A table of weights in the place of a study's model."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from kind_cohorts import OUTCOMES, cohort_of
from scipy.special import expit, softmax

import panelist
from panelist import InputError

REFERENCE = Path(__file__).parents[2] / "reference" / "published"
DATA = pd.read_csv(REFERENCE / "data.csv")
IN_R = pd.read_csv(REFERENCE / "figures.csv", index_col="figure")["value"]
TERMS = {"crp": 0.41, "age": 0.0317, "smoker=current": 0.8, "grade=3": 0.5}
FORMULA = TERMS | {"(Intercept)": -4.4}
FOLLOW_UP = {"outcome": "died", "time": "months"}


def assert_as_in_r(validation, **names):
    for ours, theirs in names.items():
        assert validation[ours]["estimate"] == pytest.approx(IN_R[theirs], abs=1e-4), ours


def test_a_logistic_formula_gives_the_figures_of_r(tmp_path):
    found = panelist.predict(FORMULA, DATA, outcome="status", versus="psa", by="smoker")
    assert np.allclose(found.table["probability"], expit(DATA["score"]), equal_nan=True)
    names = IN_R["auc":"calibration_slope"].index
    assert_as_in_r(found.validation, **{name: name for name in names})
    assert_as_in_r(found.validation["versus"], psa="gain")
    by_level = {each["level"]: each["performance"] for each in found.validation["subgroups"]}
    assert_as_in_r(by_level, current="auc_of_smokers")
    assert found.validation["not_judged"] == 6
    assert found.table.loc[0, "flag"] == "no value of 'crp'"
    page = found.save(tmp_path / "scores.csv")[1].read_text()
    assert "had no part in choosing the panel" in page[: page.index("</header>")]
    assert {"roc", "calibration", "decision"} <= set(found.figures)


def test_equal_points_tie_and_a_published_threshold_is_reached():
    points = {"smoker=current": 2, "smoker=former": 1, "grade": 1, "(threshold)": 3}
    found = panelist.predict(points, DATA, outcome="status")
    assert_as_in_r(found.validation, auc="auc_of_points")
    assert ((found.table["predicted"] == "case") == (DATA["points"] >= 3)).all()
    alone = panelist.predict(points, DATA, positive="ill").table
    assert list(alone) == ["sample", "score", "predicted", "flag"]
    assert ((alone["predicted"] == "ill") == (DATA["points"] >= 3)).all()


def test_without_an_intercept_no_probability_rests_on_its_own_outcome():
    assert list(panelist.predict(TERMS, DATA).table) == ["sample", "score", "flag"]
    found = panelist.predict(TERMS, DATA, outcome="status")
    assert_as_in_r(found.validation, auc="auc", calibration_slope="calibration_slope")
    assert "do not test the published model" in found.notes[1]
    died = panelist.predict(TERMS, DATA, **FOLLOW_UP, horizon=24).table
    late = DATA.assign(months=DATA["months"].where(DATA.index != 10, 1.5 * DATA["months"].max()))
    changed = panelist.predict(TERMS, late, **FOLLOW_UP, horizon=24).table["risk"] != died["risk"]
    assert not changed[10] and changed[6:].mean() > 0.8


def test_a_linear_formula_gives_the_figures_of_r():
    found = panelist.predict(FORMULA, DATA, outcome="level")
    assert_as_in_r(found.validation, rmse="rmse", slope="slope")
    assert 0.9 < found.validation["coverage"]["estimate"] < 0.99
    alone = panelist.predict(FORMULA, DATA, continuous=True).table
    assert np.allclose(alone["predicted"], DATA["score"], equal_nan=True)


def test_a_cox_formula_gives_the_figures_of_r():
    found = panelist.predict(TERMS, DATA, **FOLLOW_UP)
    assert_as_in_r(found.validation, performance="concordance", calibration_slope="cox_slope")
    whole = FORMULA | {"(baseline survival)": 0.5}
    found = panelist.predict(whole, DATA, **FOLLOW_UP, horizon=24)
    assert_as_in_r(found.validation, predicted_risk="predicted_risk", observed_risk="observed_risk")
    risk = panelist.predict(whole, DATA[6:7], horizon=24).table["risk"].item()
    assert risk == pytest.approx(1 - 0.5 ** np.exp(DATA["score"][6]))


def test_a_formula_for_each_class():
    frame = cohort_of("classes")
    rows = [("m0", 2, "basal"), ("m1", -2, "luminal"), ("(intercept)", 1, "other")]
    table = pd.DataFrame(rows, columns=["feature", "weight", "class"])
    found = panelist.predict(table, frame, outcome="subtype")
    expected = softmax([2 * frame["m0"], -2 * frame["m1"], np.ones(len(frame))], axis=0)
    assert np.allclose(found.table.filter(like="probability_").T, expected)
    assert found.validation["performance"]["low"] > 0.7
    with pytest.raises(InputError, match="cannot tell several classes apart"):
        panelist.predict({"m0": 1}, frame, **OUTCOMES["classes"])


def test_the_published_model_of_breast_cancer_with_competing_deaths(real_data):
    table = pd.DataFrame(
        {
            "feature": ["age", "size", "ncat=positive", "hr_status=ER-/PR-"],
            "weight": [0.0153, 0.2510, 0.5090, 0.6433],
            "competing_weight": [0.1118, 0.2361, 0.1860, 0.2396],
        }
    )
    told = {"outcome": "status", "time": "time", "positive": "recurrence", "competing": "death"}
    cohort = real_data / "competing/breast_validate.csv.gz"
    found = panelist.predict(table, cohort, **told, horizon=5).validation
    figures = [found[name]["estimate"] for name in ("wolbers_c", "horizon_auc", "brier")]
    assert figures == pytest.approx([0.71, 0.71, 0.09], abs=0.005)


def test_a_recalibrated_formula_scores_one_sample_and_knows_its_site(tmp_path):
    panelist.recalibrate(TERMS, DATA[:120], outcome="status", out=tmp_path / "local")
    alone = panelist.predict(tmp_path / "local", DATA[200:201]).table
    assert alone["score"].item() == pytest.approx(DATA["score"][200] + 4.4)
    later = panelist.predict(tmp_path / "local", DATA[120:], outcome="status")
    assert later.table["probability"][80] == alone["probability"].item()
    assert later.validation["brier"]["estimate"] < 0.23 and later.validation["external"]
    assert not panelist.predict(tmp_path / "local", DATA[:130], outcome="status").validation[
        "external"
    ]


@pytest.mark.parametrize(
    "text",
    [
        "feature,weight\ncrp,0.41\nage,0.0317\nsmoker=current,0.8\ngrade=3,0.5\n(intercept),-4.4\n",
        "\ufeffWeight;Feature;source\r\n0,41;CRP;a\r\n0,0317;age;b\r\n0,8;smoker = Current;c\r\n"
        "0,5;grade=3;d\r\n0;not measured;e\r\n;;\r\n−4,4;Intercept;f\r\n",
    ],
)
def test_a_table_as_people_save_it(text, tmp_path):
    (path := tmp_path / "weights.csv").write_bytes(text.encode())
    assert np.allclose(panelist.predict(path, DATA).table["score"], DATA["score"], equal_nan=True)


def test_a_code_for_a_gap_gets_no_score():
    coded = DATA.assign(age=DATA["age"].where(DATA.index % 40 != 7, 999))
    assert panelist.predict(FORMULA, coded).table["score"].isna().sum() == 12


def test_a_score_that_runs_backwards_is_not_turned():
    found = panelist.predict({"crp": -1}, DATA, outcome="status")
    assert found.validation["auc"]["high"] < 0.5 and "wrong way" in found.notes[-1]


@pytest.mark.parametrize(
    ("table", "options", "message"),
    [
        (
            {"CRPP": 1, "agee": 1, "PSA2": 1, "smoke": 1, "zz": 1},
            {},
            "needs: 'CRPP', 'agee', 'PSA2', 'smoke', 'zz'.*'CRPP' and 'crp'.*'smoke' and 'smoker'",
        ),
        ({"log(psa)": 1, "age": 1}, {}, "transforms a marker"),
        ({"log_psa": 1, "log_age": 1, "log_crp": 1}, {}, "transforms a marker"),
        ({"smoker=yes": 1}, {}, "No sample has 'yes' in 'smoker'"),
        ({"smoker": 1}, {}, "needs a number"),
        ({"grade": 1, "grade=3": 1}, {}, "as a number and for a level"),
        ({"crp": "high"}, {}, "row 1: the weight of 'crp' is 'high'"),
        ({"crp": "<0.01"}, {}, "plain number"),
        ({"crp": 0, "(intercept)": 1}, {}, "no feature with a weight"),
        ({"crp": 1, "(intercep)": 1}, {}, "Did you mean"),
        (pd.DataFrame({"feature": ["crp", "crp"], "weight": [1, 2]}), {}, "repeats 'crp'"),
        (pd.DataFrame({"gene": ["crp"], "odds ratio": [2]}), {}, "'feature' and 'weight'"),
        (FORMULA | {"(threshold)": 3}, {}, "between 0 and 1"),
        (TERMS | {"(baseline survival)": 0.9}, FOLLOW_UP, "--horizon"),
        (TERMS | {"(baseline survival)": 0.9}, {"outcome": "status"}, "no meaning"),
        (TERMS, {"outcome": "status", "horizon": 3}, "--horizon has no effect"),
        (TERMS, {"rescale": True}, "--rescale needs a study's model"),
        (TERMS, {"by": "smoker"}, "without --outcome"),
    ],
)
def test_what_cannot_be_right_is_named(table, options, message):
    with pytest.raises(InputError, match=message):
        panelist.predict(table, DATA, **options)


def test_a_genotypes_weight_may_be_spelled_as_the_file_has_it():
    frame = pd.DataFrame({"sample": list("abcd"), "rs1": ["AA", "AG", "GG", "GA"]})
    assert list(panelist.predict({"rs1=AG": 2.0}, frame).table["score"]) == [0, 2, 0, 2]
