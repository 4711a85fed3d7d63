"""Odds ratios and concordances within sets, against R's survival."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import panelist
from panelist.classifiers import ConditionalLasso, ConditionalRidge, MatchedStagewise
from panelist.kinds.matched.odds_ratios import odds_ratios
from panelist.kinds.matched.outcome import Matched
from panelist.selectors import MatchedConcordanceSelector
from panelist.validation.questions.associations.sampling import Sampling
from panelist.validation.questions.associations.table import associations, sampling_of

FOLDER, TERMS = Path(__file__).parents[2] / "reference" / "clogit", ["a", "b", "c"]
every_study = pytest.mark.parametrize("study", ["pairs", "uneven", "several"])


def stored(table, study):
    return pd.read_csv(FOLDER / f"{table}.csv").query("study == @study").drop(columns="study")


def read(study, **options):
    return panelist.read(stored("data", study), outcome="case", matched="set", **options)


def structured(data):
    return np.rec.fromarrays([data["case"] == 1, data["set"]])


@every_study
def test_odds_ratios_are_those_of_the_exact_likelihood(study):
    dataset = read(study)
    found = odds_ratios(dataset.features.values, dataset.target, sampling_of(dataset))
    for row in stored("ratios", study).itertuples():
        own = getattr(found[TERMS.index(row.term)], row.model)
        expected = row.coefficient, row.error, row.p
        assert (own.coefficient, own.error, own.p) == pytest.approx(expected, rel=1e-5)
        assert own.ratio == pytest.approx(np.exp(row.coefficient * own.per), rel=1e-5)


@every_study
def test_the_associations_are_within_sets(study):
    found = associations(read(study)).table().set_index("feature").loc[TERMS]
    np.testing.assert_allclose(found["auc"], stored("figures", study)["concordance"])
    assert ((found["auc_low"] < found["auc"]) & (found["auc"] < found["auc_high"])).all()
    alone = stored("ratios", study).query("model == 'univariable'")
    np.testing.assert_allclose(found["p"], alone["p"], rtol=1e-5)
    adjusted = associations(read(study, covariate=["a", "b"])).table().iloc[0]
    if study != "uneven":  # where a covariate's gaps are filled, and R drops their rows
        assert adjusted["effect"] == pytest.approx(np.exp(stored("ratios", study).iloc[-1, 2]))
        assert adjusted["scale"] == "odds ratio"


@every_study
def test_the_metric_and_the_filter_count_pairs_within_sets(study):
    data, dataset = stored("data", study), read(study)
    expected = stored("figures", study).set_index("term")["concordance"]
    metric, rows = dataset.target.metric(dataset.groups), np.arange(len(data))
    scores = data[["a", "c"]].to_numpy(float).T.copy()
    assert [metric.value(each, rows) for each in scores] == pytest.approx([*expected[["a", "c"]]])
    np.testing.assert_allclose(
        metric.tally(scores, rows, 0 * rows).values.T[0], expected[["a", "c"]]
    )
    chosen = MatchedConcordanceSelector().fit(scores.T, structured(data))
    np.testing.assert_allclose(chosen.scores_, expected[["a", "c"]])


def test_a_model_without_a_penalty_is_clogit():
    data, expected = stored("data", "pairs"), stored("ratios", "pairs").query("model == 'panel'")
    model = ConditionalRidge(penalty=1e-8).fit(data[TERMS], structured(data))
    np.testing.assert_allclose(model.coef_, expected["coefficient"], rtol=1e-4)


@pytest.mark.parametrize("model", [ConditionalRidge, ConditionalLasso, MatchedStagewise])
def test_what_a_set_shares_cannot_mislead_a_model(model):
    """Sets with more cases have higher values, although a case lies below its own controls."""
    rng, sets = np.random.default_rng(0), np.arange(300) // 5
    is_case = np.arange(300) % 5 < 1 + 3 * (sets % 2)
    X = (4.0 * (sets % 2) - is_case + rng.standard_normal(300))[:, None]
    assert X[is_case].mean() > X[~is_case].mean() + 1
    y = np.rec.fromarrays([is_case, sets])
    assert model().fit(X, y).score(X, y) > 0.7


def test_copies_of_a_set_do_not_narrow_an_interval():
    dataset, rows = read("pairs"), np.tile(np.arange(90), 3)
    once = odds_ratios(dataset.features.values, dataset.target, sampling_of(dataset))
    copies = Matched(dataset.y[rows], sets=3 * dataset.target.sets[rows] + np.arange(270) // 90)
    sampling = Sampling(0 * rows, dataset.groups[rows])
    thrice = odds_ratios(dataset.features.values[:, rows], copies, sampling)
    for first, second in zip(once, thrice, strict=True):
        assert second.univariable.error == pytest.approx(first.univariable.error, rel=0.2)
