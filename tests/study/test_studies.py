import numpy as np
import pandas as pd
import pytest
from cohorts import cohort, results_in, study
from scipy.stats import pearsonr
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.feature_selection import RFE, SelectKBest
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import brier_score_loss, get_scorer, roc_auc_score

import panelist
from panelist.methods import SELECTORS
from panelist.selectors import AUCSelector, Bagged

PLANTED = {"m0", "m1", "m2"}


def mean_auc(scores):
    folds = scores.groupby("resample")
    return np.mean([roc_auc_score(fold["outcome"] == "case", fold["score"]) for _, fold in folds])


def test_the_default_study_finds_planted_markers_at_any_number_of_threads(tmp_path):
    options = {"selector": None, "size": None, "bags": 3, "folds": 3}
    result = study(out=tmp_path / "one", jobs=1, **options)
    study(out=tmp_path / "three", jobs=3, **options)
    assert results_in(tmp_path / "one") == results_in(tmp_path / "three")
    assert {"cart", "rf", "svm", "lasso"} <= {each["selector"] for each in result.pipelines}
    assert result.verdict["signal"]
    assert len(PLANTED & set(result.panel)) >= 2


def test_the_figures_follow_from_the_table_of_scores():
    result = study(repeats=2)
    scores, held_out = result.predictions, result.pipelines[0]["held_out"]
    assert scores.groupby("sample").size().eq(2).all()
    assert held_out["auc"]["estimate"] == pytest.approx(mean_auc(scores))
    assert held_out["error"]["estimate"] == (scores["outcome"] != scores["predicted"]).mean()
    brier = brier_score_loss(scores["outcome"] == "case", scores["probability"])
    assert held_out["brier"]["estimate"] == pytest.approx(brier)
    assert (
        result.pipelines[0]["frequency"]
        == (result.selections["feature"].value_counts() / 8).to_dict()
    )


def test_the_bootstrap_holds_out_the_rows_that_it_did_not_draw():
    result = study(cohort(shift=0.6), protocol="bootstrap", resamples=12)
    entry = result.pipelines[0]
    figures = entry["optimistic"]
    assert entry["held_out"]["auc"]["estimate"] == pytest.approx(mean_auc(result.predictions))
    assert len(result.predictions) / (12 * 80) == pytest.approx(0.366, abs=0.04)
    assert figures["optimism"] == figures["bootstrap_auc"] - figures["validated_auc"] > 0
    expected = 0.368 * figures["apparent_auc"] + 0.632 * mean_auc(result.predictions)
    assert figures["auc_632"] == pytest.approx(expected)
    assert result.selections["resample"].nunique() == 12


def test_the_apparent_figures_are_the_saved_models_on_all_rows():
    frame = cohort(shift=0.7, mixed=True)
    result = study(frame, selector="rf", bags=0)
    scores = result.predict(frame, pipeline="rf+rf").table["score"]
    figures = result.pipelines[0]["optimistic"]
    assert figures["apparent_auc"] == pytest.approx(
        roc_auc_score(frame["status"] == "case", scores)
    )


@pytest.mark.parametrize("selector", sorted(SELECTORS.keys() - {"none"}))
def test_every_selector_finds_markers_whatever_the_columns_order_and_units(selector):
    frame = cohort(90, shift=2, mixed=True).assign(constant=7.0)
    changed = frame[frame.columns[::-1]].assign(m1=frame["m1"] * 1000 + 5, m7=frame["m7"] / 64)
    small = {"varselrf": {"trees": 300}, "rf": {"trees": 100}}
    options = {"selector": selector, "classifier": "logistic", "bags": 0, "size": 4, "folds": 2}
    first, second = (
        study(each, selectors=small, **options).pipelines[0] for each in (frame, changed)
    )
    assert first["panel"] == second["panel"]
    assert len(PLANTED & set(first["panel"])) >= 2
    assert "constant" not in first["frequency"]


def test_auto_size_stops_where_the_signal_does():
    entry = study(cohort(200, 60, shift=1.2), size="auto", repeats=2).pipelines[0]
    assert [point["size"] for point in entry["size_curve"]] == [1, 2, 3, 5, 7, 10, 15, 20]
    assert set(entry["panel"]) == PLANTED


def test_noise_gives_no_usable_panel_and_no_scores_unasked():
    frame = cohort(shift=0, features=40)
    result = study(frame, size="auto", permutations=200)
    assert (result.verdict["signal"], result.panel) == (False, [])
    assert result.verdict["p_value"] > 0.1
    assert result.verdict["permutations"] < 100
    with pytest.raises(panelist.InputError, match="--pipeline auc"):
        result.predict(frame)
    assert len(result.predict(frame, pipeline=result.verdict["pipeline"]).table) == 80


def test_a_real_signal_beats_every_permutation():
    assert study(permutations=19).verdict["p_value"] == 1 / 20


def test_a_lasso_that_selects_nothing_scores_a_half():
    frame = pd.DataFrame({"status": ["case", "control"] * 20, "marker": np.arange(40) // 2 % 5})
    frame["pair"] = np.arange(40) // 2
    result = study(frame, selector="lasso", bags=0, group="pair")
    assert result.pipelines[0]["panel"] == []
    assert result.pipelines[0]["held_out"]["auc"]["estimate"] == 0.5


def test_copies_of_a_covariate_add_nothing_but_a_new_marker_does():
    frame = cohort(200, shift=1.3)
    noise = 0.2 * np.random.default_rng(1).standard_normal(200)
    copies = study(frame.assign(m1=frame["m0"] + noise, m2=frame["m0"] * 2), covariate="m0")
    assert copies.verdict["auc"]["low"] > 0.5
    assert not copies.verdict["signal"]
    assert copies.verdict["added_auc"]["estimate"] < 0.01
    added = study(frame, covariate="m0", size=2)
    assert added.verdict["added_auc"]["low"] > 0
    assert set(added.panel) == {"m1", "m2"}
    assert added.model.feature_names_in_[0] == "m0"


def test_blocks_are_compared_on_the_same_resamples():
    result = study(cohort(160), block={"first": "m0", "second": "m[12]"})
    scores = dict(list(result.predictions.groupby("block")))
    assert set(scores) == {"all", "first", "second", "other"}
    for entry in result.document["blocks"]:
        gain = mean_auc(scores["all"]) - mean_auc(scores[entry["block"]])
        assert entry["gain"]["estimate"] == pytest.approx(gain)
    assert set(result.selections.query("block == 'second'")["feature"]) == {"m1", "m2"}


def test_correlated_markers_that_take_turns_are_named_as_stand_ins():
    frame = cohort(120, shift=0).drop(columns=["m1", "m2"])
    signal = frame.pop("m0") + 2 * (frame["status"] == "case")
    jitter = 0.15 * np.random.default_rng(5).standard_normal((3, 120))
    frame = frame.assign(a=signal + jitter[0], b=signal + jitter[1], c=signal + jitter[2])
    (found,) = study(frame, size=1, protocol="bootstrap", resamples=30).pipelines[0]["stand_ins"]
    assert found["frequency"] < found["joint_frequency"] == 1
    assert {found["feature"], *found["substitutes"]} <= {"a", "b", "c"}


def test_the_papers_analysis_gives_factors_and_a_map_that_add_up_to_the_score():
    frame = cohort(70, shift=0.8, mixed=True)
    frame["crp"] = (frame.pop("status") == "case") + np.linspace(0, 0.5, 70)
    result = study(frame, outcome="crp", split="median", selector="rls", protocol="loo", size=None)
    entry, details = result.pipelines[0], result.details["pipelines"]["rls+cpl"]
    sequence = details["sequence"]
    assert entry["optimistic"]["loo_error"] == pytest.approx(min(sequence["loo_error"]))
    assert entry["terms"] == sequence["terms"][sequence["best"]]
    factor = next(term for term in details["equation"]["terms"] if term["term"] in PLANTED)
    known = frame.dropna(subset=factor["term"])
    assert factor["p_value"] == pytest.approx(pearsonr(known[factor["term"]], known["crp"])[1])
    table = result.predict(frame, pipeline="rls+cpl").table
    place = table["map_x"] + table["map_y"] - details["map"]["boundary"]
    is_judged = table["score"].notna()
    assert is_judged.sum() > 50
    np.testing.assert_allclose(place[is_judged], table["score"][is_judged], atol=1e-9)
    places = pd.DataFrame({key: details["map"][key] for key in "xy"}, table["sample"])
    np.testing.assert_allclose(places[is_judged.to_numpy()], table[is_judged][["map_x", "map_y"]])
    distance = np.hypot(*(places - places.iloc[3]).T.values)
    named = places.index.get_indexer(table["precedents"][3].split("; "))
    np.testing.assert_allclose(distance[named], np.sort(distance)[:5], atol=1e-9)
    voters = frame["crp"][distance <= distance[named].max() + 1e-9]
    assert table["precedent_share"][3] == (voters > frame["crp"].median()).mean()


def test_the_equation_in_the_users_units_gives_the_score():
    frame = cohort().assign(m0=lambda each: 100 + 30 * each["m0"])
    result = study(frame)
    equation = result.details["pipelines"]["auc+logistic"]["equation"]
    by_hand = sum(term["coefficient"] * frame[term["term"]] for term in equation["terms"])
    np.testing.assert_allclose(
        by_hand + equation["intercept"], result.predict(frame).table["score"]
    )


def test_the_default_models_equation_gives_its_score():
    frame = cohort().assign(m0=lambda each: 100 + 30 * each["m0"], m5=lambda each: 7 + each["m5"])
    result = study(frame, selector="stagewise", covariate="m5")
    equation = result.details["pipelines"]["stagewise+stagewise"]["equation"]
    by_hand = equation["intercept"]
    for term in equation["terms"]:
        value = frame[term["term"]]
        if not term["covariate"]:
            value = np.arcsinh((value - term["centre"]) / term["scale"])
        by_hand += term["coefficient"] * value
    np.testing.assert_allclose(by_hand, result.predict(frame).table["score"])


@pytest.mark.parametrize("seed", [0, 2, 5])
def test_cpl_is_calibrated_where_the_classes_are_barely_separable(seed):
    result = study(cohort(80, 40, seed=seed), selector="rls", size=6)
    validation = result.predict(cohort(1000, 40, seed=99), outcome="status").validation
    assert 0.5 < validation["calibration_slope"]["estimate"] < 2


def test_a_costly_marker_gives_way_to_its_cheap_copy():
    frame = cohort(shift=3).drop(columns=["m1", "m2"]).assign(twin=lambda each: each["m0"])
    for costly, cheap in [("m0", "twin"), ("twin", "m0")]:
        assert study(frame, selector="rls", size=1, cost={costly: 20}).panel == [cheap]


def test_probabilities_are_calibrated_although_the_panel_was_selected():
    result = study(cohort(300, 300, shift=0.6), size=15, classifier="nb", folds=5)
    assert result.pipelines[0]["held_out"]["calibration_slope"]["estimate"] == pytest.approx(
        1, abs=0.35
    )


def test_scikit_learn_estimators_join_a_study_but_are_not_saved(tmp_path):
    selectors = [SelectKBest(k=3), RFE(LogisticRegression(), n_features_to_select=3)]
    classifiers = [LinearDiscriminantAnalysis(), "logistic"]
    result = study(selector=selectors, classifier=classifiers, size=None, out=tmp_path)
    assert all(set(each["panel"]) == PLANTED for each in result.pipelines)
    assert result.document["overlap"]["shared"] == [[3, 3], [3, 3]]
    new = cohort(seed=1)
    assert result.models["RFE+LinearDiscriminantAnalysis"].score(new, new["status"]) > 0.8
    assert set(panelist.load(tmp_path).models) == {
        "SelectKBest+logistic",
        "RFE+logistic",
        "compact",
    }


def test_our_own_estimators_mean_the_same_as_their_names():
    named = study(bags=4, size=2)
    built = study(selector=Bagged(AUCSelector(), size=2, bags=4), size=None)
    assert built.document == named.document


@pytest.mark.parametrize("labels", [("case", "control"), (1, 0), (True, False)])
def test_the_model_works_with_scikit_learns_scorers(labels):
    old, new = (cohort(seed=seed) for seed in (0, 1))
    for frame in (old, new):
        frame["status"] = np.where(frame["status"] == "case", *labels)
    model = study(old).model
    X = new[model.panel[::-1]]
    assert get_scorer("roc_auc")(model, X, new["status"]) > 0.9
    assert get_scorer("neg_log_loss")(model, X, new["status"]) > -0.4
    assert model.score(X, new["status"]) > 0.8


def test_permutations_test_the_gain_over_a_covariate_that_stays_strong():
    frame = cohort(300, shift=0.9)
    frame["m0"] += 0.9 * (frame["status"] == "case")
    assert study(frame, covariate="m0", size=2, permutations=19).verdict["p_value"] == 0.05
    useless = frame.drop(columns=["m1", "m2"])
    assert study(useless, covariate="m0", size=2, permutations=19).verdict["p_value"] > 0.05


def test_leave_one_out_leaves_out_whole_groups():
    people = cohort(40, shift=0)
    twice = pd.concat([people, people.assign(m11=people["m11"] + 0.01)], ignore_index=True)
    options = {"selector": "none", "protocol": "loo", "classifiers": {"knn": {"k": 1}}}
    (entry,) = study(twice, classifier="knn", **options).pipelines
    assert entry["optimistic"]["loo_error"] > 0.3


def test_a_model_too_small_to_calibrate_still_tells_the_classes_apart():
    result = study(cohort(23, shift=5), selector="cart", bags=0, folds=10)
    new = cohort(seed=1, shift=5)
    prediction = result.predict(new, pipeline="cart+cart")
    assert (prediction.table["predicted"] == new["status"]).mean() > 0.9
    assert any("could not be calibrated" in note for note in prediction.notes)


def test_an_estimator_may_hold_a_lambda():
    selector = SelectKBest(lambda X, y: X[y == 1].mean(axis=0), k=3)
    assert set(study(selector=selector).panel) == {"m0", "m1", "m2"}


class FailsOnSomeRows(ClassifierMixin, BaseEstimator):
    def __init__(self, rows=0):
        self.rows = rows

    def fit(self, X, y):
        if len(y) == self.rows:
            raise ArithmeticError("no luck")
        return self

    def decision_function(self, X):
        return X.sum(axis=1)


def test_a_failed_resample_is_reported_and_counts_as_chance():
    result = study(cohort(81), classifier=FailsOnSomeRows(60))
    (failure,) = result.document["failures"]
    assert failure["cause"] == "ArithmeticError: no luck"
    assert any("no luck" in caution for caution in result.document["cautions"])
    assert result.predictions["resample"].nunique() == 4
    assert 0.8 < result.pipelines[0]["held_out"]["auc"]["estimate"] <= (3 + 0.5) / 4


def test_a_pipeline_without_a_model_cannot_win():
    result = study(classifier=[FailsOnSomeRows(80), "cart"])
    assert result.verdict["pipeline"] == "auc+cart"
    with pytest.raises(panelist.InputError, match="no luck"):
        study(classifier=FailsOnSomeRows(80))


def test_the_smallest_classes_get_fewer_folds():
    frame = cohort(shift=3).query("status == 'control' or index < 6")
    result = study(frame, selector=None, bags=2, folds=None)
    assert (result.document["resamples"], result.document["failures"]) == (3, [])


def test_freeing_a_bulky_gram_matrix_changes_no_result(monkeypatch):
    options = {"selector": "svm,svm-rfe", "bags": 3}
    plain = study(**options)
    monkeypatch.setattr("panelist.data.preparation.training.BULKY_BYTES", 0)
    assert study(**options).document == plain.document
