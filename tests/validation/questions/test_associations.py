from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.stats import ttest_ind

from benchmarks.questions import cohorts
from benchmarks.questions import simulations as questions
from panelist.data.dataset import Assay
from panelist.kinds.binary.outcome import Binary
from panelist.kinds.classes.outcome import Classes
from panelist.kinds.continuous.outcome import Continuous
from panelist.kinds.survival.outcome import Survival
from panelist.validation.questions.associations.table import associations

REFERENCE = Path(__file__).parents[2] / "reference" / "limma"
DATA = pd.read_csv(REFERENCE / "data.csv")
FIGURES = pd.read_csv(REFERENCE / "figures.csv", index_col=0)
VALUES, STATUS = DATA[FIGURES.index].to_numpy().T, Binary(DATA["y"].to_numpy())


def table(values=VALUES, outcome=STATUS, **more):
    data = cohorts.dataset(values, outcome, **more)
    return associations(data).table().set_index("feature").loc[data.features.names]


def test_two_classes_equal_limma_and_proc():
    found = table().rename(columns={"effect_low": "low"})
    for name in ("effect", "low", "p", "q", "auc"):
        assert found[name].to_numpy() == pytest.approx(FIGURES[name].to_numpy(), rel=1e-4)


def test_covariates_and_values_equal_limma():
    adjusted, dose = table(covariates=DATA["age"]), table(outcome=Continuous(DATA["dose"]))
    assert adjusted.p.to_numpy() == pytest.approx(FIGURES.adjusted.to_numpy(), rel=1e-4)
    assert dose.p.to_numpy() == pytest.approx(FIGURES.dose.to_numpy(), rel=1e-4)
    assert dose.effect["f0"] == pytest.approx(np.polyfit(DATA["dose"], VALUES[0], 1)[0])


def test_pairs_and_several_classes_rank_as_in_limma():
    paired = table(groups=DATA["pair"].to_numpy() - 1)
    classes = table(outcome=Classes(DATA["class"].to_numpy(), ("a", "b", "c")))
    assert paired.p[:40].to_numpy() == pytest.approx(FIGURES.paired[:40].to_numpy(), rel=1e-4)
    assert paired.p.corr(FIGURES.paired, method="spearman") > 0.9
    assert classes.p.corr(FIGURES.classes, method="spearman") > 0.98
    assert classes.label[classes.p.idxmin()] == "b"


def test_hazard_ratios_and_concordance_equal_those_of_r():
    found = table(outcome=Survival(DATA["time"].to_numpy(), DATA["event"].to_numpy()))
    assert found.effect.to_numpy() == pytest.approx(FIGURES.hazard_ratio.to_numpy(), rel=1e-3)
    assert found.auc.to_numpy() == pytest.approx(FIGURES.harrell.to_numpy(), rel=1e-5)


def test_copies_of_samples_add_no_evidence():
    rows = np.repeat(np.arange(30), 4)
    copied = table(VALUES[:, rows], STATUS.take(rows), groups=rows)
    assert copied.p.to_numpy() == pytest.approx(FIGURES.p.to_numpy(), rel=1e-4)


def test_a_marker_in_other_units_is_not_lost():
    values = VALUES.copy()
    best = FIGURES.p.argmin()
    values[best] *= 1e-6
    own = ttest_ind(*(values[best, STATUS.y == label] for label in (0, 1))).pvalue
    assert table(values).p.iloc[best] == pytest.approx(own)


@pytest.mark.parametrize("kind", cohorts.KINDS)
def test_levels_and_columns_that_cannot_be_tested(kind):
    rng = np.random.default_rng(0)
    latent, age = rng.standard_normal((2, 200))
    doses = np.digitize(latent + rng.standard_normal(200), [0.3, 2])
    beyond = np.where(latent < -1, -np.inf, latent + rng.standard_normal(200))
    rows = [
        doses,
        doses,
        beyond,
        np.full(200, 0.1),
        np.full(200, np.nan),
        2 * age,
        np.arange(200) < 2,
    ]
    levels = {0: ("A/A", "A/G", "G/G"), 1: ("x", "y", "z"), 6: ("no", "yes")}
    features = cohorts.columns(rows, levels=levels, genotypes=frozenset([0]))
    found = table(features, cohorts.outcome_of(kind, latent, rng), covariates=age)
    assert (found.q[:3] < 1e-4).all()
    assert found.q[3:].isna().all()
    assert found.level[:3].tolist() == ["G", "x", ""]
    assert np.isneginf(features.values[2]).any()


def test_the_effect_is_named_in_the_assays_terms():
    data = replace(cohorts.dataset(VALUES, STATUS), assays=[Assay(None, "counts", np.arange(3))])
    scales = associations(data).table().set_index("feature").scale
    assert scales[["f2", "f3"]].tolist() == ["log2 fold change", "difference"]


@pytest.mark.parametrize(
    "design", ["repeated", "pairs", "mixed", "confounded", "skewed", "sites", "series"]
)
@pytest.mark.parametrize("kind", ["binary", "survival"])
def test_false_discoveries_stay_rare(kind, design):
    found = questions.means(questions.discoveries, (kind, design), 8)
    assert found["null p < 0.05"] < 0.065
    assert found["false discovery rate"] < 0.12
    assert found["power"] > 0.05


def sites(kind, sizes=(60, 80, 100, 120)):
    """Sites differ in every marker and in the outcome; the first 20 of 100 markers matter."""
    rng, site = np.random.default_rng(0), np.repeat(np.arange(len(sizes)), sizes)
    latent = rng.standard_normal(len(site)) + 0.3 * site
    values = rng.standard_normal((100, len(site))) + rng.standard_normal((100, len(sizes)))[:, site]
    values[:20] += 0.35 * latent
    return values, cohorts.outcome_of(kind, latent, rng), site


@pytest.mark.parametrize("kind", cohorts.KINDS)
def test_a_few_large_groups_are_sites_within_which_samples_are_compared(kind):
    values, outcome, site = sites(kind)
    values[50, 5:] = np.nan
    values[50, :5] = outcome.response(np.ones(len(site)))[0, :5] + np.arange(5) / 1e4
    found = table(values, outcome, groups=site)
    assert (found.q[:20] < 0.05).sum() >= 18
    assert (found.q[20:] < 0.05).sum() <= 3
    assert np.isnan(found.p.iloc[50])
    assert np.mean(found.auc[20:] - found.auc_low[20:] > np.abs(found.auc[20:] - 0.5)) > 0.8


def test_the_effect_among_sites_is_that_of_a_regression_with_them():
    values, outcome, site = sites("binary")
    design = np.column_stack([outcome.y, site[:, None] == np.arange(4)])
    expected = np.linalg.lstsq(design, values.T, rcond=None)[0][0]
    assert table(values, outcome, groups=site).effect.to_numpy() == pytest.approx(expected)


def test_large_groups_of_one_outcome_are_single_subjects():
    values, _, site = sites("binary", (30,) * 8)
    assert not (table(values[20:], Binary(site % 2), groups=site).q < 0.05).any()
