"""A study of an earlier format reads as one of today's, and still says what was done to it."""

import json
import shutil
from pathlib import Path

import pandas as pd
import pytest
from cohorts import study
from report_cases import manuscript

import panelist
from panelist.report.kinds import view_of
from panelist.study.results.integrity import write_manifest
from panelist.study.results.migrations import STEPS
from panelist.study.results.storage import FORMAT
from panelist.validation import constants

FORMAT_1 = Path(__file__).parents[2] / "formats" / "1"
FORMAT_2 = FORMAT_1.parent / "2"


def methods_of(folder):
    return " ".join(manuscript(view_of(panelist.load(folder).finished)))


def test_every_earlier_format_has_a_step():
    assert list(STEPS) == list(range(1, FORMAT))


def test_a_released_study_keeps_its_figures_and_can_be_saved_in_the_present_format(tmp_path):
    old = panelist.load(FORMAT_1 / "study")
    released = json.loads((FORMAT_1 / "study/result.json").read_text())["verdict"]
    assert released.pop("baseline").items() <= old.verdict["baseline"].items()
    assert released.items() <= old.verdict.items()
    assert old.verdict["finding"] == "usable"
    old.save(tmp_path)
    new = panelist.load(tmp_path)
    assert json.loads((tmp_path / "result.json").read_text())["format"] == FORMAT
    assert (new.document, new.details) == (old.document, old.details)
    expected = old.predict(FORMAT_1 / "new.csv").table
    for folder in (tmp_path, tmp_path / "model", FORMAT_1 / "study/model"):
        found = panelist.predict(folder, FORMAT_1 / "new.csv").table
        pd.testing.assert_frame_equal(found, expected)


@pytest.mark.parametrize("name", ["binary", "noise", "classes", "continuous", "survival"])
def test_a_study_of_format_2_gains_a_finding_and_loses_nothing(name, tmp_path):
    folder, new = FORMAT_2 / name / "study", FORMAT_2 / name / "new.csv"
    old, released = panelist.load(folder), json.loads((folder / "result.json").read_text())
    assert released["verdict"].items() <= old.verdict.items()
    assert old.verdict["finding"] == ("inconclusive" if name == "noise" else "usable")
    assert (old.verdict["samples_to_decide"] is not None) == (name == "noise")
    old.save(tmp_path)
    assert json.loads((tmp_path / "result.json").read_text())["format"] == FORMAT
    saved = panelist.load(tmp_path)
    assert (saved.document, saved.details) == (old.document, old.details)
    expected = pd.read_csv(FORMAT_2 / name / "scores.csv").drop(columns="flag")
    for each in (tmp_path, tmp_path / "model", folder, folder / "model"):
        found = panelist.predict(each, new, pipeline=old.verdict["pipeline"]).table
        # One ordinary sample got only a score from that version, and now gets a class too.
        pd.testing.assert_frame_equal(found[expected.columns].where(expected.notna()), expected)


def test_a_released_warning_becomes_a_caution(tmp_path):
    folder = Path(shutil.copytree(FORMAT_1 / "study", tmp_path / "study"))
    document = json.loads((folder / "result.json").read_text())
    document["data"]["notes"].append(note := "Give --group-pattern, or performance is overstated.")
    (folder / "result.json").write_text(json.dumps(document))
    expected = [note, *document["cautions"]]
    assert panelist.load(folder).document["cautions"][: len(expected)] == expected


def test_the_methods_text_is_of_the_procedure_that_made_the_study(tmp_path, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(constants, "SIZE_TOLERANCE", 0.0123)
        study(size="auto", out=tmp_path)
    assert "within 0.0123 of the best" in methods_of(tmp_path)
    assert "with seeded random draws" in methods_of(tmp_path)
    released = methods_of(FORMAT_1 / "study")
    assert "outcome, with the training mean or commonest level" in released
    assert "draws" not in released


def test_a_value_of_the_wrong_type_is_named(tmp_path):
    document = study(out=tmp_path).document
    document["verdict"]["auc"]["low"] = "high"
    (tmp_path / "result.json").write_text(json.dumps(document))
    write_manifest(tmp_path)
    with pytest.raises(panelist.InputError, match=r"result\.json .*verdict\.auc\.low"):
        panelist.load(tmp_path)
