"""Matched studies, from the table to the report and to new samples."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from report.test_calculator import ASK, calculator, typed  # noqa: F401
from report.test_in_a_browser import opened  # noqa: F401
from study.test_leakage import fits, scrambled

import panelist
from benchmarks.verdict.matched import Scenario, judged
from panelist.methods import available
from panelist.validation.resamples import shuffled

QUICK = {"outcome": "status", "folds": 4, "repeats": 1, "jobs": 1, "progress": False}


def table(seed=0, sets=60, shift=1.0):
    """What a set shares hides the signal from any comparison between sets."""
    rng = np.random.default_rng(seed)
    frame = Scenario(sets, (1, 2, 3), 12, shift, between=3).table(rng)
    is_case, shared = frame["status"] == "case", rng.standard_normal(sets)[frame["set"]]
    frame["age"], frame["sex"] = (60 + 8 * shared).round(), np.where(frame["set"] % 2, "f", "m")
    frame["bmi"] = 25 + 3 * rng.standard_normal(len(frame)) + is_case
    frame["crp"] = 4 * shared + rng.standard_normal(len(frame)) + 0.7 * is_case
    frame["smoker"] = rng.choice(["yes", "no"], len(frame))
    return frame.assign(sample=[f"s{seed}-{row}" for row in range(len(frame))]).round(3)


def within_sets(frame, score, keys=("set",), outcome="outcome"):
    pairs = frame[frame[outcome] == "case"].merge(frame[frame[outcome] != "case"], on=[*keys])
    return (np.sign(pairs[f"{score}_x"] - pairs[f"{score}_y"]).mean() + 1) / 2


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("matched") / "study"


@pytest.fixture(scope="module")
def result(folder):
    options = {"covariate": ["age", "bmi"], "versus": "crp", "by": ["sex", "smoker"]}
    return panelist.run(table(), matched="set", out=folder, **options, **QUICK)


def held_out(result):
    best = next(each for each in result.pipelines if each["name"] == result.verdict["pipeline"])
    scores = result.predictions.query(
        f"pipeline == {best['name']!r} and size == {best['chosen_size']}"
    )
    return scores.merge(table().drop(columns="set"), on="sample")


def test_the_default_study_finds_what_an_unmatched_one_misses(result):
    assert (result.verdict["kind"], result.verdict["finding"]) == ("matched", "usable")
    assert {"m0", "m1", "m2"} <= set(result.panel)
    assert result.document["failures"] == []
    unmatched = panelist.run(table(), group="set", selector="stagewise", **QUICK)
    assert result.verdict["performance"]["low"] > unmatched.verdict["performance"]["estimate"]


def test_every_figure_counts_the_held_out_pairs_within_sets(result):
    scores, summary = held_out(result), result.document
    assert scores.groupby("set")["resample"].nunique().max() == 1
    luck = within_sets(scores, "score") - result.verdict["performance"]["estimate"]
    assert -1e-9 < luck < 0.03
    for each in summary["subgroups"]:
        own = scores[scores[each["column"]] == each["level"]]
        assert each["performance"]["estimate"] == pytest.approx(within_sets(own, "score") - luck)
    (versus,) = summary["comparisons"]
    assert versus["test"]["estimate"] == pytest.approx(within_sets(scores, "crp"), abs=0.05)


def test_the_other_measures_follow_from_the_same_pairs(result):
    scores = held_out(result)
    own = next(x for x in result.pipelines if x["name"] == result.verdict["pipeline"])["held_out"]
    highest = scores.loc[scores.groupby("set")["score"].idxmax(), "outcome"]
    assert own["case_first"]["estimate"] == pytest.approx(np.mean(highest == "case"))
    by_lot = np.mean(1 / scores.groupby("set").size())
    assert own["case_first_by_chance"]["estimate"] == pytest.approx(by_lot)
    shares = result.details["pipelines"][result.verdict["pipeline"]]["leads"]["shares"]
    assert sum(shares[10:]) == pytest.approx(within_sets(scores, "score"))


def test_no_page_or_table_gives_a_risk(result, folder):
    scores = result.predict(table(1).drop(columns=["status", "set"]))
    assert list(scores.table) == ["sample", "score", "flag"]
    assert not {"probability", "predicted", "risk"} & set(result.predictions)
    assert not hasattr(result.model, "predict_proba")
    page = (folder / "report.html").read_text("utf-8")
    assert "no absolute risk" in page and "Odds ratios of the terms" in page
    assert not re.search(r"\bAUC\b|[Pp]robability|ensitivity", re.sub(r"<[^>]*>", "", page))
    with pytest.raises(panelist.InputError, match="a score, and no probability"):
        result.predict(table(1), prevalence=0.1)
    with pytest.raises(panelist.InputError, match="neither a probability nor a call"):
        panelist.run(table(), matched="set", specificity=0.9, **QUICK)


def test_a_saved_model_is_validated_within_the_new_sets(result, folder):
    new, saved = table(1), panelist.load(folder)
    scores = saved.predict(new, outcome="status", versus="crp", by="sex")
    found = scores.validation
    assert found["performance"]["estimate"] == pytest.approx(within_sets(scores.table, "score"))
    assert found["external"] and not found["related"]  # although both number their sets from 0
    assert found["odds_ratio"]["low"] > 1
    y = np.rec.fromarrays([new["status"] == "case", new["set"]])
    assert saved.model.score(new, y) == pytest.approx(found["performance"]["estimate"])
    renamed = new.rename(columns={"set": "pair"})
    with pytest.raises(panelist.InputError, match="lacks the study's column 'set'"):
        saved.predict(renamed, outcome="status")
    again = saved.predict(renamed, outcome="status", matched="pair").validation
    assert again["performance"] == found["performance"]


def test_the_calculator_gives_the_score_and_says_that_it_is_no_risk(result, calculator):  # noqa: F811
    new, page = table(1).head(5), calculator(result)
    for (_, row), score in zip(new.iterrows(), result.predict(new).table["score"], strict=True):
        answer = page.evaluate(ASK, typed(row))
        assert answer["numbers"] == pytest.approx([score])
        assert "no risk" in answer["text"] and "%" not in answer["text"]


@pytest.mark.parametrize("name", available("selector", "matched"))
def test_held_out_sets_change_nothing_that_was_fitted(name):
    rng = np.random.default_rng(0)
    dataset = panelist.read(table(), outcome="status", matched="set", covariate=["age", "bmi"])
    weights = np.bincount(rng.integers(60, size=60), minlength=60)[dataset.target.sets]
    changed = np.flatnonzero(weights == 0)[::2]
    taken = np.where(
        weights, np.arange(len(weights)), shuffled(dataset.target, dataset.groups, rng)
    )
    other = replace(
        dataset,
        target=dataset.target.take(taken),
        features=scrambled(dataset.features, changed, rng),
        covariates=scrambled(dataset.covariates, changed, rng),
    )
    assert (other.y != dataset.y).any()
    options = {"selector": name, "size": 4, "classifier": [*available("classifier", "matched")]}
    both = (fits(each, weights, bags=0, **options) for each in (dataset, other))
    for (first,), (second,) in zip(*both, strict=True):
        scores = [np.delete(each.scores, changed) for each in (first, second)]
        first.scores = second.scores = []
        assert first == second
        np.testing.assert_array_equal(*scores)
        assert np.ptp(scores[0])


def test_outcomes_are_shuffled_within_sets_and_sets_stay_within_groups():
    frame = table().assign(ward=lambda f: f["set"] % 12)
    dataset = panelist.read(frame, outcome="status", matched="set", group="ward")
    assert len(dataset.group_names) == 12
    mixed = dataset.target.take(shuffled(dataset.target, dataset.groups, np.random.default_rng(0)))
    assert (mixed.sets == dataset.target.sets).all() and (mixed.y != dataset.y).any()
    options = {"selector": "stagewise", "size": 3, "permutations": 9}
    found = panelist.run(frame, matched="set", group="ward", **options, **QUICK)
    assert found.verdict["p_value"] == pytest.approx(0.1)
    assert found.predictions.groupby("group")["resample"].nunique().max() == 1


def test_a_given_panel_is_judged_within_the_sets_of_each_cohort():
    frame = table().assign(site=lambda f: f["set"] % 3, set=lambda f: f["set"] // 3)
    found = panelist.run(frame, matched="set", cohort="site", panel="m0,m1,m2", **QUICK)
    assert (found.data["sets"], found.panel) == (60, ["m0", "m1", "m2"])
    truth = within_sets(frame.eval("sum = m0 + m1 + m2"), "sum", ("site", "set"), "status")
    for figure in ("performance", "new_cohort"):
        assert found.verdict[figure]["estimate"] == pytest.approx(truth, abs=0.06)


def test_a_published_score_is_validated_within_sets_and_nothing_is_recalibrated(folder, result):
    new, weights = table(1), pd.DataFrame({"feature": ["m0", "m1"], "weight": [1.0, 0.5]})
    scores = panelist.predict(weights, new, outcome="status", matched="set")
    expected = within_sets(new.eval("sum = m0 + m1 / 2"), "sum", outcome="status")
    assert scores.validation["performance"]["estimate"] == pytest.approx(expected)
    assert "probability" not in scores.table
    for model in (folder, weights):
        with pytest.raises(panelist.InputError, match="nothing to recalibrate"):
            panelist.recalibrate(model, new, outcome="status", matched="set", out=folder / "new")


def test_matched_noise_gives_no_panel():
    runs = pd.DataFrame(judged(Scenario(25, (1, 2), 30), seed) for seed in range(3))
    assert not runs["panel"].any() and runs["coverage"].all()


def test_the_infertility_study_agrees_with_clogit(real_data):
    path = real_data / "matched" / "infert.csv.gz"
    with pytest.raises(panelist.Stop, match="--matched stratum"):
        panelist.read(path, outcome="outcome")
    found = panelist.run(path, **QUICK | {"outcome": "outcome"}, matched="stratum")
    assert found.panel == ["spontaneous", "induced"]
    ratios = found.table("odds_ratios")
    logs = np.log(ratios["unadjusted_together"]) / ratios["per"]
    np.testing.assert_allclose(logs, [1.985876, 1.409012], rtol=1e-6)
