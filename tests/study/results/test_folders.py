import importlib
import json
import shutil
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from cohorts import cohort, results_in, study

import panelist
from panelist.methods import CLASSIFIERS
from panelist.study.execution import worklist as worklist
from panelist.study.execution.tasks import TaskRunner
from panelist.study.results.folder import claimed

FORMAT_1 = Path(__file__).parents[2] / "formats" / "1"


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    folder = tmp_path_factory.mktemp("finished")
    study(out=folder)
    return folder


@pytest.fixture
def folder(finished, tmp_path):
    return Path(shutil.copytree(finished, tmp_path / "study"))


# Four folds and all rows, each with five inner folds; the halves; and the learning curve.
FITS = 5 * (1 + 5) + 40 + 16


@pytest.fixture
def computed(monkeypatch):
    """The resample and pipeline of each fit that is computed."""
    seen, run = [], TaskRunner.run

    def spy(self, task):
        seen.extend((task.resample.name, pipeline.name) for pipeline in task.pipelines)
        return run(self, task)

    monkeypatch.setattr(TaskRunner, "run", spy)
    return seen


def test_a_saved_study_loads_whole_and_scores_as_it_did_in_memory(tmp_path):
    frame = cohort(mixed=True).rename(columns={"m0": "=m0", "m1": "NA"})
    frame["sample"] = [f"{row:03}" if row % 2 else f"@{row}" for row in range(80)]
    result = study(frame, out=tmp_path, classifier=list(CLASSIFIERS), size=5, impute="nearest")
    loaded = panelist.load(tmp_path)
    assert loaded.document == result.document
    pd.testing.assert_frame_equal(loaded.predictions, result.predictions)
    pd.testing.assert_frame_equal(loaded.selections, result.selections)
    for name in result.models:
        tables = (each.predict(frame, pipeline=name).table for each in (loaded, result))
        pd.testing.assert_frame_equal(*tables, check_exact=True)


def test_a_folder_of_format_1_opens_and_gives_the_scores_it_gave(tmp_path):
    result = panelist.load(FORMAT_1 / "study")
    expected = pd.read_csv(FORMAT_1 / "scores.csv")
    assert set(result.models) == set(expected["pipeline"])
    for name, rows in expected.groupby("pipeline"):
        table = result.predict(FORMAT_1 / "new.csv", pipeline=name).table
        np.testing.assert_allclose(table[["score", "probability"]], rows[["score", "probability"]])
    result.write_report(tmp_path / "report.html")
    assert result.panel[0] in (tmp_path / "report.html").read_text()


def test_the_model_folder_works_alone_and_names_no_sample_or_other_column(folder, tmp_path):
    alone = Path(shutil.copytree(folder / "model", tmp_path / "handed over"))
    text = (alone / "model.json").read_text()
    assert "s0-0" not in text
    assert [f'"m{column}"' in text for column in range(12)] == [True] * 3 + [False] * 9
    assert all(80 not in array.shape for array in np.load(next(alone.glob("*.npz"))).values())
    new = cohort(seed=1)
    assert panelist.predict(alone, new).table.equals(panelist.predict(folder, new).table)


@pytest.mark.parametrize("name", ["result.json", "model/model.json"])
def test_a_newer_format_asks_for_an_upgrade(folder, name):
    (folder / name).write_text(json.dumps(json.loads((folder / name).read_text()) | {"format": 99}))
    with pytest.raises(panelist.InputError, match="Upgrade panelist"):
        panelist.load(folder)


@pytest.mark.parametrize(
    "pattern", ["result.json", "details.json", "samples.json", "model/*.json", "model/*.npz"]
)
def test_a_damaged_file_is_named(folder, pattern):
    path = next(folder.glob(pattern))
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    with pytest.raises(panelist.InputError, match="damaged"):
        panelist.load(folder)


def test_a_changed_digit_in_a_model_is_noticed(folder):
    path = folder / "model/model.json"
    path.write_text(path.read_text().replace('"neutral": 0.0', '"neutral": 1.0'))
    with pytest.raises(panelist.InputError, match="checksum"):
        panelist.predict(folder, cohort())


def test_more_repeats_and_pipelines_reuse_what_is_there(folder, tmp_path, computed):
    study(out=folder, repeats=2, classifier="logistic,nb")
    assert len(computed) == (9 * 2 - 5) * (1 + 5)  # each with its inner folds
    study(out=tmp_path / "fresh", repeats=2, classifier="logistic,nb")
    assert results_in(folder) == results_in(tmp_path / "fresh")


def test_a_torn_checkpoint_is_computed_again(folder, finished, computed):
    log = folder / "work/checkpoints.log"
    log.write_bytes(log.read_bytes().replace(b'"scores":[', b'"scores":[1', 1)[:-20])
    study(out=folder)
    assert len(computed) == 2
    assert results_in(folder) == results_in(finished)
    study(out=folder)
    assert len(computed) == 2


@pytest.mark.parametrize(
    "change",
    [{"seed": 1}, {"size": 2}, {"folds": 3}, {"frame": cohort().assign(m5=np.arange(80) % 7)}],
)
def test_another_study_needs_overwrite_and_mixes_nothing(folder, finished, tmp_path, change):
    with pytest.raises(panelist.InputError, match="--overwrite"):
        study(out=folder, **change)
    assert results_in(folder) == results_in(finished)
    study(out=folder, overwrite=True, **change)
    study(out=tmp_path / "fresh", **change)
    assert results_in(folder) == results_in(tmp_path / "fresh")


def test_reordered_costs_are_another_study_and_study_toml_keeps_their_order(tmp_path):
    options = {"selector": "rls", "size": 1, "out": tmp_path / "study"}
    frame = cohort(features=3).rename(columns={"m0": "a0", "m1": "b1", "m2": "b2"})
    costs = ["a*=1", "*=50", "b*=7"]
    assert study(frame, cost=costs, **options).panel != ["a0"]
    with pytest.raises(panelist.InputError, match=r"other settings \(cost\)"):
        study(frame, cost=costs[::-1], **options)
    assert study(frame, cost=costs[::-1], overwrite=True, **options).panel == ["a0"]
    again = panelist.run(frame, config=tmp_path / "study/study.toml", progress=False)
    assert list(again.document["settings"]["cost"]) == ["b*", "*", "a*"]
    assert study(frame, cost=[*costs, "a*=1"], **options | {"out": None}).panel == ["a0"]


def test_checkpoints_of_other_code_are_dropped(folder, computed, monkeypatch):
    monkeypatch.setattr(worklist, "FITTING_CODE", ["changed"])
    study(out=folder)
    assert len(computed) == FITS
    assert (folder / "work/checkpoints.log").read_bytes().count(b"\n") == FITS


def test_checkpoints_follow_the_code_of_a_users_estimator(tmp_path, computed, monkeypatch):
    code = "from sklearn.naive_bayes import GaussianNB\nclass Mine(GaussianNB):\n    version = "
    (tmp_path / "my_estimators.py").write_text(code + "1")
    monkeypatch.syspath_prepend(tmp_path)
    mine = importlib.import_module("my_estimators").Mine()
    for version, fits in ("1", FITS), ("1", FITS), ("2", 2 * FITS):
        (tmp_path / "my_estimators.py").write_text(code + version)
        study(out=tmp_path / "study", classifier=mine)
        assert len(computed) == fits
    del sys.modules["my_estimators"]


def test_a_folder_of_other_files_is_left_alone(tmp_path):
    (tmp_path / "report.html").write_text("my thesis")
    (tmp_path / "notes.txt").write_text("mine")
    with pytest.raises(panelist.InputError, match="other files"):
        study(out=tmp_path)
    assert sorted(each.name for each in tmp_path.iterdir()) == ["notes.txt", "report.html"]
    study(out=tmp_path, overwrite=True)
    assert (tmp_path / "notes.txt").read_text() == "mine"


def test_not_even_overwrite_replaces_the_data(tmp_path):
    cohort().to_csv(data := tmp_path / "predictions.csv", index=False)
    with pytest.raises(panelist.InputError, match="is an input"):
        study(data, out=tmp_path, overwrite=True)


def test_a_second_run_on_the_same_folder_is_refused(folder):
    document = panelist.load(folder).document
    with (
        claimed(folder, document["data"]["checksum"], document["settings"], False),
        pytest.raises(panelist.InputError, match="Another run"),
    ):
        study(out=folder, overwrite=True)
