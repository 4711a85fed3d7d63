"""Curves and replication against the truth; benchmarks.panels.figures is the long version."""

from copy import deepcopy
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from cohorts import cohort, results_in, study
from simulated_cohorts import Population, best_entry
from sklearn.metrics import roc_curve

import panelist
from panelist.study.execution.tasks import TaskRunner
from panelist.study.results.migrations.format_1 import recompute_curves
from panelist.validation.measures.stability import nogueira

FORMAT_1 = Path(__file__).parents[2] / "formats" / "1" / "study"
QUICK = {"selector": "auc", "classifier": "logistic", "bags": 0, "repeats": 1}


@pytest.fixture
def resamples_run(monkeypatch):
    seen, run = [], TaskRunner.run

    def watched(self, task):
        seen.append(task.resample)
        return run(self, task)

    monkeypatch.setattr(TaskRunner, "run", watched)
    return seen


def test_noise_gets_the_diagonal_and_does_not_replicate():
    runs = [Population(40, 300).compare(seed, size=3, **QUICK) for seed in range(16)]
    assert np.abs(np.mean([run.drawn - run.truth for run in runs], axis=0)).max() < 0.07
    assert np.mean([run.replication_of_noise for run in runs]) < 0.3
    assert np.max([run.frequency_of_noise for run in runs]) >= 0.9


def test_a_true_marker_gets_its_sensitivity_and_replicates():
    population = Population(60, 20, markers=1, shift=1.6)
    runs = [population.compare(seed, size=1, **QUICK) for seed in range(24)]
    assert np.abs(np.mean([run.drawn - run.truth for run in runs], axis=0)).max() < 0.07
    assert np.mean([run.covered for run in runs]) >= 0.9
    assert np.mean([run.replication_of_markers for run in runs]) > 0.8


@pytest.mark.parametrize(
    "options",
    [{"size": "auto"}, {"protocol": "bootstrap", "resamples": 4, "folds": None, "repeats": None}],
)
def test_the_curves_follow_from_the_saved_predictions(options):
    frame = Population(24, 6, markers=2, visits=2).draw(np.random.default_rng(0))
    result = study(frame, selector="auc,none", classifier="logistic", group="person", **options)
    document, details = deepcopy(result.document), deepcopy(result.details)
    for entry in document["pipelines"]:
        del entry["held_out"]["average_precision"]
        for name in "roc", "precision_recall":
            del details["pipelines"][entry["name"]][name]
    recompute_curves(document, details, result.predictions)
    assert (document, details) == (result.document, result.details)


def test_a_released_folder_gets_curves_that_its_predictions_bear_out():
    result = panelist.load(FORMAT_1)
    for entry in result.pipelines:
        roc = result.details["pipelines"][entry["name"]]["roc"]
        area = np.trapezoid(roc["sensitivity"], roc["false_positive_rate"])
        assert area == pytest.approx(entry["held_out"]["auc"]["estimate"], abs=0.01)
    name = result.verdict["pipeline"]
    cells = result.predictions.query("pipeline == @name")
    pooled = np.interp(0.1, *roc_curve(cells["outcome"] == "case", cells["probability"])[:2])
    roc = result.details["pipelines"][name]["roc"]
    assert roc["low"][10] < pooled <= roc["high"][10]
    assert result.plot("roc").collections


def test_halves_share_no_group_and_leave_nobody_out(resamples_run):
    frame = Population(21, 8, markers=1, prevalence=0.3, visits=3).draw(np.random.default_rng(0))
    entry = best_entry(study(frame, group="person", jobs=1))
    halves = [each.weights > 0 for each in resamples_run if each.name.startswith("half")]
    assert len({each.tobytes() for each in halves}) == 40
    for first, second in zip(halves[::2], halves[1::2], strict=True):
        assert (first ^ second).all()
        assert not set(frame["person"][first]) & set(frame["person"][second])
        assert frame["person"][first & (frame["status"] == "case")].nunique() == 3
    assert list(entry["replication"]) == entry["panel"]


def test_a_study_stopped_among_the_halves_resumes_there(tmp_path, monkeypatch, resamples_run):
    study(out=tmp_path / "plain", jobs=1)
    run = TaskRunner.run

    def stopping(self, task):
        if task.resample.name == "half 25":
            raise KeyboardInterrupt
        return run(self, task)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(TaskRunner, "run", stopping)
        study(out=tmp_path / "stopped", jobs=1)
    resamples_run.clear()
    study(out=tmp_path / "stopped", jobs=1)
    names = [each.name for each in resamples_run]
    assert "half 25" in names and "half 1" not in names
    assert results_in(tmp_path / "stopped") == results_in(tmp_path / "plain")


@pytest.mark.parametrize("cases", [3, 5, 6])
def test_replication_needs_three_of_a_class_in_each_half(cases):
    frame = cohort(40, shift=3)
    kept = (frame["status"] == "control") | (pd.RangeIndex(40) < 2 * cases)
    result = study(frame[kept])
    assert (best_entry(result)["replication"] is None) == (cases < 6)
    assert not result.document["failures"]


def test_a_panel_of_everything_has_no_replication():
    assert best_entry(study(selector="none", classifier="nb", size=None))["replication"] is None


@pytest.mark.parametrize("sites", [4, 5])
def test_repeats_of_the_same_splits_add_no_stability(sites):
    frame = cohort(120, 30, shift=0.3).assign(site=np.arange(120) // 2 % sites)
    options = {"group": "site", "folds": 4, "jobs": 1}
    once, often = (study(frame, repeats=repeats, **options) for repeats in (1, 12))
    splits = often.predictions.groupby("resample")["group"].agg(frozenset).drop_duplicates()
    panels = often.selections.groupby("resample")["feature"].agg(list)[splits.index]
    expected = nogueira([[int(name[1:]) for name in each] for each in panels], 30)
    assert often.pipelines[0]["stability"] == pytest.approx(expected.estimate)
    assert (often.verdict == once.verdict) == (sites == 4)
