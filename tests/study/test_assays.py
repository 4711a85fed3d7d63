"""Counts, shares and intensities: recognised, normalised, and saved in the model."""

from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd
import pytest
from cohorts import study

import panelist
from benchmarks.guards import trap_tables as tables
from panelist.data.preparation.cohort import Cohort
from panelist.data.preparation.normalisation import Intensities
from panelist.errors import InputError

KINDS = {
    "counts": "counts, cases at 20% depth",
    "shares": "shares, cases at 20% depth",
    "intensity": "intensities with gaps, cases loaded 1.5×",
}
FOREST = {"selector": "rf", "bags": 0, "size": 10, "selectors": {"rf": {"trees": 100}}}


def table(kind, seed=0, **design):
    return tables.DEPTHS[KINDS[kind]](tables.Design(np.random.default_rng(seed), **design))[0]


def kinds_of(frame, **options):
    return [each.holds for each in panelist.read(frame, outcome="outcome", **options).assays]


def with_outcome(values):
    return tables.as_table(np.arange(len(values)) % 2, values.astype(float))[0]


@pytest.mark.parametrize("kind", KINDS)
def test_an_assay_is_recognised_and_printed_and_clinical_columns_stay_out_of_it(kind):
    rng = np.random.default_rng(0)
    frame = table(kind).assign(age=rng.integers(30, 80, 60), sex=rng.choice(["F", "M"], 60))
    dataset = panelist.read(frame, outcome="outcome")
    assert dataset.summary()["assays"] == [{"block": None, "kind": kind, "features": 200}]
    assert repr(kind) in dataset.notes[0]


def test_normalised_values_and_clinical_whole_numbers_are_left_alone():
    rng = np.random.default_rng(0)
    counts = table("counts").iloc[:, 2:].to_numpy()
    per_million = 1e6 * counts / counts.sum(axis=1, keepdims=True)
    for values in (
        per_million,
        np.log2(per_million + 1),
        rng.integers(0, rng.integers(2, 300, 60), (80, 60)),
        rng.binomial(4, rng.random((80, 1)), (80, 60)),
        rng.binomial(2, 0.3, (80, 200)),
        rng.random((80, 300)) < 0.1,
        rng.lognormal(rng.normal(3, 1, 40), 0.5, (80, 40)),
    ):
        assert kinds_of(with_outcome(values)) == ["plain"]


def test_each_block_has_its_own_assay():
    frame = table("counts").join(table("intensity").iloc[:, 2:].add_prefix("p"))
    blocks = {"rna": "m*", "protein": "p*"}
    assert kinds_of(frame, block=blocks) == ["counts", "intensity"]
    assert kinds_of(frame, block=blocks, assay="rna=plain") == ["plain", "intensity"]
    with pytest.raises(InputError, match="Did you mean 'rna'"):
        kinds_of(frame, block=blocks, assay="rnaa=plain")
    with pytest.raises(InputError, match="--assay plain"):
        kinds_of(with_outcome(np.random.default_rng(0).normal(size=(30, 30))), assay="counts")


@pytest.mark.parametrize("kind", KINDS)
def test_depth_and_loading_give_no_panel_although_raw_values_do(kind):
    def mean_auc(**options):
        frames = [table(kind, seed, samples=120) for seed in range(3)]
        found = [study(frame, outcome="outcome", **FOREST, **options) for frame in frames]
        return np.mean([each.verdict["auc"]["estimate"] for each in found])

    assert mean_auc() < 0.58
    assert mean_auc(assay="plain") > 0.7


@pytest.mark.parametrize("kind", KINDS)
def test_held_out_rows_teach_the_normaliser_nothing(kind):
    dataset = panelist.read(table(kind), outcome="outcome")
    cohort, weights = Cohort.of(dataset, {}), (np.arange(60) % 5 > 0).astype(np.int64)
    changed = replace(cohort.features, values=cohort.features.values * np.where(weights, 1, 7))
    flipped = replace(dataset.target, y=dataset.y ^ (1 - weights))
    (first,), (second,) = (
        each.normalised(outcome, weights, "low")[1]
        for each, outcome in (
            (cohort, dataset.target),
            (replace(cohort, features=changed), flipped),
        )
    )
    np.testing.assert_equal(vars(first), vars(second))


@pytest.mark.parametrize("kind", KINDS)
def test_a_saved_model_scores_as_in_the_study_alone_or_in_a_batch(kind, tmp_path):
    frame = table(kind, signal=True, samples=80)
    result = study(frame, outcome="outcome")
    assert set(result.panel) == set(tables.TRUE_MARKERS)
    held_out = result.predictions.query("resample == 1")
    is_new = frame["sample"].isin(held_out["sample"])
    model = study(frame[~is_new], outcome="outcome", out=tmp_path).model
    new = frame[is_new].iloc[:, ::-1]
    scores = panelist.predict(tmp_path, new).table["score"]
    np.testing.assert_allclose(scores, held_out["score"])
    assert panelist.predict(tmp_path, new[:1]).table["score"][0] == scores[0]
    np.testing.assert_array_equal(model.predict(new[model.feature_names_in_]), model.predict(new))
    with pytest.raises(InputError, match="whole profile"):
        panelist.predict(tmp_path, new[["sample", *model.panel]])


def test_counts_are_logged_shares_of_a_low_depth():
    frame = tables.counts(tables.Design(np.random.default_rng(0)), depth=1)[0]
    dataset, counts = panelist.read(frame, outcome="outcome"), frame.iloc[:, 2:].to_numpy()
    found = Cohort.of(dataset, {}).normalised(dataset.target, np.ones(60, np.int64), "mean")[0]
    depths = counts.sum(axis=1, keepdims=True)
    expected = np.log2(1 + counts / depths * np.quantile(depths, 0.05))
    np.testing.assert_allclose(found.features.values.T, expected)


def test_a_gap_is_a_low_value_among_intensities_and_on_request():
    frame = table("intensity")
    frame.loc[frame["outcome"] == "control", "m0"] = np.nan
    assert study(frame, outcome="outcome", size=1).panel == ["m0"]
    few = frame.iloc[:, :8]
    assert study(few, outcome="outcome", size=1, impute="low").panel == ["m0"]
    assert study(few, outcome="outcome", size=1).panel != ["m0"]


def test_a_gap_lies_just_below_the_faintest_tenth_of_its_column():
    logs = np.full((9, 40), 20.0)
    logs[0] = logs[1] = 10 + np.arange(40) / 4
    logs[1, 30:] = np.nan
    fitted = Intensities.fit(2**logs, None, np.ones(40, np.int64), fills_low=True)
    whole, gappy = fitted.apply(2**logs)[:2]
    np.testing.assert_allclose(whole, logs[0])
    np.testing.assert_allclose(gappy, np.r_[[10.75] * 3, logs[1, 3:30], [10.65] * 10])


@pytest.mark.parametrize("kind", ["counts", "intensity"])
def test_a_panel_of_ratios_needs_only_its_own_columns_at_any_depth(kind, tmp_path):
    design = tables.Design(np.random.default_rng(0), samples=120, signal=True)
    make = {"counts": partial(tables.counts, depth=0.2, reads=2_000)}.get(kind)
    frame = (make or tables.DEPTHS[KINDS[kind]])(design)[0]
    new = frame[:30]
    result = study(frame, outcome="outcome", ratios=True, size=4, out=tmp_path)
    assert result.verdict["signal"]
    assert set(tables.TRUE_MARKERS) < set(result.panel) == set(result.model.feature_names_in_)
    scored = [panelist.predict(tmp_path, new[result.panel] * factor).table for factor in (1, 1e-3)]
    pd.testing.assert_frame_equal(*scored)
    assert scored[0]["predicted"].notna().all()
    terms = result.finished.details.pipelines[result.verdict["pipeline"]].equation
    assert sum(term.coefficient for term in terms.terms) == pytest.approx(0, abs=1e-9)
    weights = pd.Series({term.term: term.coefficient for term in terms.terms})
    is_whole = (new[result.panel] > 0).all(axis=1).to_numpy()
    by_hand = np.log2(new.loc[is_whole, weights.index]) @ weights + terms.intercept
    np.testing.assert_allclose(by_hand, scored[0]["score"][is_whole])


def test_a_profile_of_several_ranks_keeps_the_species():
    species = table("shares").iloc[:, 2:42]
    species.columns = [f"k__B|f__F{at // 10}|s__S{at}" for at in range(40)]
    families = species.T.groupby(lambda name: name.rpartition("|")[0]).sum().T
    frame = table("shares")[["outcome"]].join([families, species]).assign(k__B=species.sum(axis=1))
    assert panelist.read(frame, outcome="outcome").features.names == list(species.columns)


def test_plain_values_that_all_rise_keep_that_and_the_overall_level_is_given():
    rng, y = np.random.default_rng(0), np.arange(80) % 2
    risen = study(with_outcome(rng.normal(size=(80, 30)) + 0.6 * y[:, None]), outcome="outcome")
    assert risen.verdict["overall_level"]["estimate"] > max(0.9, risen.verdict["auc"]["estimate"])
    noise = study(with_outcome(rng.normal(size=(80, 30))), outcome="outcome")
    assert noise.verdict["overall_level"] is None


def test_a_preset_takes_the_values_as_they_are():
    options = {"preset": "double-bootstrap", "selector": "auc", "resamples": 2, "bags": 0}
    dataset = panelist.read(table("counts"), outcome="outcome")
    result = panelist.run(dataset, progress=False, **options)
    assert result.data["assays"][0]["kind"] == "plain"
