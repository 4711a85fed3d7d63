"""Results, models and pages of a continuous outcome, survival and several classes."""

import html
import re
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from kind_cohorts import OUTCOMES, cohort_of, study_of
from scipy import stats
from sklearn import metrics
from sklearn.base import is_classifier, is_regressor

import panelist

FORMAT_2 = Path(__file__).parents[1] / "formats" / "2"
METRICS = {"continuous": "R²", "survival": "Harrell's C", "classes": "macro AUC"}
PROBABILITIES = [f"probability_{each}" for each in ("basal", "luminal", "other", "twin of other")]
ANSWERS = {
    "continuous": ["predicted", "low", "high"],
    "survival": ["score", "risk", "risk_group"],
    "classes": ["predicted", *PROBABILITIES],
}
FIGURES = {
    "continuous": ["predicted", "errors"],
    "survival": ["kaplan_meier", "calibration", "hazard_ratios"],
    "classes": ["confusion", "classes"],
}
every_kind = pytest.mark.parametrize("kind", OUTCOMES)
studied = cache(study_of)


@cache
def validated(kind):
    # Without the few rows that lie too far out for a model of 90 samples to judge.
    new = cohort_of(kind, samples=606, seed=1)
    new = new[pd.notna(studied(kind).model.predict(new))][:600]
    return new, studied(kind).predict(new, **OUTCOMES[kind])


def text_of(page):
    return html.unescape(re.sub(r"(?s)<(style|script).*?</\1>|<[^>]*>", " ", page))


@every_kind
def test_a_study_is_saved_and_read_back_whole(kind, tmp_path):
    result = studied(kind)
    verdict = result.verdict
    assert (verdict["kind"], verdict["metric"], verdict["auc"]) == (kind, METRICS[kind], None)
    assert verdict["signal"] and {"m0", "m1"} <= set(result.panel)
    result.save(tmp_path)
    again = panelist.load(tmp_path)
    assert (again.document, again.details) == (result.document, result.details)
    pd.testing.assert_frame_equal(again.predictions, result.predictions)
    page = text_of((tmp_path / "report.html").read_text())
    assert f"Held-out {METRICS[kind]}" in page
    assert ("AUC" in page) == (kind != "continuous")
    assert not re.search(r"\b(nan|inf)\b|None(?! was)", page)
    assert {"pipelines", "measures", "equation", "risk", "example"} <= again.tables.keys()
    exported = {path.name for path in again.export(tmp_path / "export")}
    assert {f"{name}.svg" for name in FIGURES[kind]} | {"measures.csv"} <= exported
    assert f"held-out {METRICS[kind]}" in repr(again)
    assert "A panel of 3 markers" in again._repr_html_()


@every_kind
def test_noise_with_a_covariate_and_a_bootstrap_gives_no_panel(kind, tmp_path):
    frame = cohort_of(kind, effect=0)
    options = {"protocol": "bootstrap", "resamples": 6, "folds": None, "repeats": None}
    result = study_of(kind, frame, covariate=["smoker"], out=tmp_path, **options)
    assert result.verdict["added_performance"]["low"] <= 0
    assert result.verdict["added_auc"] is result.verdict["baseline"]["auc"] is None
    assert "none of it is a finding" in (tmp_path / "report.html").read_text()
    with pytest.raises(panelist.InputError, match="no usable panel"):
        result.predict(frame)


@every_kind
def test_a_committed_folder_opens_and_scores_as_it_did(kind):
    folder, expected = FORMAT_2 / kind / "study", pd.read_csv(FORMAT_2 / kind / "scores.csv")
    assert panelist.load(folder).tables["panel"]["marker"].tolist() == panelist.load(folder).panel
    for each in (folder, folder / "model"):
        found = panelist.predict(each, FORMAT_2 / kind / "new.csv").table
        pd.testing.assert_frame_equal(found[ANSWERS[kind]], expected[ANSWERS[kind]])


@every_kind
def test_a_validation_has_its_columns_and_files(kind, tmp_path):
    _, prediction = validated(kind)
    columns = ["sample", *ANSWERS[kind], "flag"]
    assert list(prediction.table.columns[: len(columns)]) == columns
    assert prediction.validation["external"] and prediction.validation["samples"] == 600
    (tmp_path / "scores.csv").write_text(",".join(prediction.table.columns) + "\n")
    _, page, _ = prediction.save(tmp_path / "scores.csv")
    assert "External validation" in page.read_text()


@every_kind
def test_training_samples_cannot_validate(kind):
    with pytest.raises(panelist.InputError, match="90 of 90 samples were in training"):
        studied(kind).predict(cohort_of(kind), **OUTCOMES[kind])


@every_kind
def test_other_units_cost_a_row_its_prediction_and_a_cohort_needs_rescaling(kind):
    result, new = studied(kind), cohort_of(kind, seed=2)
    expected = result.predict(new, rescale=True).table
    new.loc[0, "m0"] = 500
    table = result.predict(new).table
    assert table.loc[0, ANSWERS[kind]].isna().all() and "m0" in table.loc[0, "flag"]
    assert table.loc[1:, ANSWERS[kind]].notna().all(axis=None)
    assert pd.isna(result.model.predict(new)).tolist() == [True] + [False] * 89
    new["m0"] = 1000 * cohort_of(kind, seed=2)["m0"] + 5000
    with pytest.raises(panelist.InputError, match="--rescale"):
        result.predict(new)
    pd.testing.assert_frame_equal(result.predict(new, rescale=True).table, expected)


@every_kind
def test_the_worked_example_is_what_predict_gives(kind):
    result = studied(kind)
    example = result.table("example").set_index("term")["value"].dropna()
    sample = {term: value for term, value in example.items() if "=" not in term}
    sample |= dict(term.split("=") for term, value in example.items() if "=" in term and value)
    row = result.predict(pd.DataFrame([sample])).table.iloc[0]
    steps = result.table("risk")["example"].str.replace("−", "-").tolist()
    if kind == "continuous":
        found, expected = [steps[0], *steps[-2:]], row[ANSWERS[kind]]
    elif kind == "survival":
        found, expected = [steps[0], steps[1].rstrip("%")], [row["score"], 100 * row["risk"]]
    else:
        found, expected = steps[2].split(";"), row[PROBABILITIES]
    assert list(map(float, found)) == pytest.approx(list(expected), rel=1e-4, abs=1e-5)


def test_values_and_their_intervals_hold_in_a_new_cohort():
    (new, prediction), model = validated("continuous"), studied("continuous").model
    found, predicted = prediction.validation, model.predict(new)
    assert is_regressor(model) and isinstance(model, panelist.Model)
    assert found["performance"]["estimate"] == pytest.approx(model.score(new, new["level"]))
    error = metrics.root_mean_squared_error(new["level"], predicted)
    assert found["rmse"]["estimate"] == pytest.approx(error)
    assert found["spearman"]["estimate"] == pytest.approx(
        stats.spearmanr(new["level"], predicted)[0]
    )
    covered = new["level"].between(*model.predict_interval(new).T).mean()
    assert found["coverage"]["estimate"] == pytest.approx(covered)
    assert 0.9 < covered < 0.995
    in_other_units = studied("continuous").predict(
        new.assign(level=new["level"] * 18), outcome="level"
    )
    assert any("outcome has the study's units" in note for note in in_other_units.notes)
    assert not any("study's units" in note for note in prediction.notes)


def test_risks_and_hazard_ratios_follow_the_truth():
    (new, prediction), result = validated("survival"), studied("survival")
    model, score = result.model, prediction.table["score"].to_numpy()
    truth = 1 - np.exp(-model.horizon / 30 * np.exp(new["m0"] - new["m1"]))
    assert np.abs(model.predict_risk(new) - truth).mean() < 0.1
    time, died = new["months"].to_numpy(), new["died"].to_numpy() == 1
    pairs = died[:, None] & ((time[:, None] < time) | ((time[:, None] == time) & ~died))
    concordance = (score[:, None] > score)[pairs].mean()
    assert prediction.validation["performance"]["estimate"] == pytest.approx(concordance)
    assert model.score(new, np.rec.fromarrays([died, time])) == pytest.approx(concordance)
    ratios = result.table("hazard_ratios").set_index("term")
    for marker, ratio in {"m0": np.e, "m1": 1 / np.e}.items():
        low, high = ratios.loc[marker, ["unadjusted_together_low", "unadjusted_together_high"]]
        assert low < ratio < high
    assert result.table("panel").set_index("marker")["direction"]["m1"] == "lower"
    assert result.table("risk_groups")["observed_risk"].is_monotonic_increasing
    in_years = result.predict(new.assign(months=new["months"] / 12), **OUTCOMES["survival"])
    assert any("times have the study's units" in note for note in in_years.notes)
    assert not any("study's units" in note for note in prediction.notes)


def test_classes_that_are_alike_are_named():
    (new, prediction), result = validated("classes"), studied("classes")
    model, found, truth = result.model, prediction.validation, new["subtype"]
    assert is_classifier(model)
    assert found["confusion"] == metrics.confusion_matrix(truth, model.predict(new)).tolist()
    balanced = metrics.balanced_accuracy_score(truth, model.predict(new))
    assert found["balanced_accuracy"]["estimate"] == pytest.approx(balanced)
    macro = metrics.roc_auc_score(truth, model.predict_proba(new), multi_class="ovr")
    assert found["performance"]["estimate"] == pytest.approx(macro, abs=0.01)
    pairs = result.table("pairs").query("told_apart != 'yes'")
    assert pairs[["first", "second"]].to_numpy().tolist() == [["other", "twin of other"]]
    assert "not shown to tell “other” from “twin of other”" in result._repr_html_()
    assert (
        result.table("panel").set_index("marker")["direction"]["m0"].startswith("high in “basal”")
    )
