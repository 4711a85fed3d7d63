import json
import shutil
import warnings
from xml.etree import ElementTree

import pandas as pd
import pytest
from cohorts import cohort, study
from report_cases import MATHEMATICS, SCRIPT

import panelist
from panelist.report.exhibits.chart import Chart


def test_a_rebuilt_report_equals_the_first(folder_of, result_of, tmp_path):
    result_of("hostile").write_report(tmp_path / "again.html")
    first = folder_of("hostile") / "report.html"
    assert (tmp_path / "again.html").read_bytes() == first.read_bytes()


def test_export_writes_each_figure_and_table_with_names_as_text(result_of, tmp_path):
    result = result_of("hostile")
    with warnings.catch_warnings(action="error"):
        paths = result.export(tmp_path / "new")
    assert set(paths) == set((tmp_path / "new").iterdir())
    assert {path.stem for path in paths if path.suffix == ".csv"} == set(result.tables)
    drawn = {path.stem: ElementTree.parse(path) for path in paths if path.suffix == ".svg"}
    assert {stem.partition("-")[0] for stem in drawn} == set(result.figures)
    assert {SCRIPT, MATHEMATICS} <= set(drawn["frequency"].getroot().itertext())
    written = pd.read_csv(tmp_path / "new" / "pipelines.csv")
    pd.testing.assert_frame_equal(written, result.table("pipelines"), check_dtype=False)


@pytest.mark.parametrize(("figure_format", "start"), [("pdf", b"%PDF"), ("png", b"\x89PNG")])
def test_export_in_other_formats(figure_format, start, tmp_path):
    frame = cohort().rename(columns={"m0": "白血球 $x^$"})
    with warnings.catch_warnings(action="error"):
        paths = study(frame).export(tmp_path, figure_format)
    starts = {path.read_bytes()[:4] for path in paths if path.suffix not in (".csv", ".html")}
    assert starts == {start}


def test_export_refuses_another_format_before_writing(result_of, tmp_path):
    with pytest.raises(panelist.InputError, match="svg, pdf or png"):
        result_of("noise").export(tmp_path / "new", "jpg")
    assert not (tmp_path / "new").exists()


@pytest.mark.parametrize(
    "damage",
    [
        lambda document: document.pop("settings"),
        lambda document: document["verdict"].update(pipeline="gone"),
        lambda document: document["verdict"]["auc"].update(low="text"),
        lambda document: document["pipelines"][1].pop("held_out"),
        lambda document: document["pipelines"][0]["held_out"]["auc"].pop("high"),
    ],
)
def test_a_damaged_result_gives_a_message(folder_of, tmp_path, damage):
    folder = shutil.copytree(folder_of("noise"), tmp_path / "study")
    document = json.loads((folder / "result.json").read_text())
    damage(document)
    (folder / "result.json").write_text(json.dumps(document))
    with pytest.raises(panelist.InputError, match="damaged"):
        panelist.load(folder).write_report(folder / "report.html")
    assert (folder / "report.html").read_bytes() == (
        folder_of("noise") / "report.html"
    ).read_bytes()


def test_a_drawing_error_loses_no_result(monkeypatch, tmp_path):
    monkeypatch.setattr(Chart, "inline", lambda chart: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        study(out=tmp_path)
    assert len(panelist.load(tmp_path).panel) == 3


def test_an_export_replaces_no_different_file_unasked(result_of, tmp_path):
    result = result_of("noise")
    files = result.export(tmp_path)
    assert result.export(tmp_path) == files
    files[0].unlink()
    files[-1].write_text("mine")
    with pytest.raises(panelist.InputError, match="--overwrite"):
        result.export(tmp_path)
    assert (files[0].exists(), files[-1].read_text()) == (False, "mine")
    result.export(tmp_path, overwrite=True)
    assert files[-1].read_text() != "mine"


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("new.csv", "sample,score,probability,predicted,my note\n"),
        ("new.report.html", "<p>mine</p>"),
        ("new.validation.json", "{}"),
    ],
)
def test_scores_replace_nothing_of_the_users(result_of, tmp_path, name, text):
    (tmp_path / name).write_text(text)
    with pytest.raises(panelist.InputError, match="--overwrite"):
        result_of("default").predict(cohort(features=25)).save(tmp_path / "new.csv")
    assert [each.read_text() for each in tmp_path.iterdir()] == [text]


def test_scores_are_saved_with_their_page_and_only_their_own_validation(result_of, tmp_path):
    result, new, path = result_of("default"), cohort(features=25, seed=1), tmp_path / "new.csv"
    validated = result.predict(new, outcome="status")
    names = [each.name for each in validated.save(path)]
    assert names == ["new.csv", "new.report.html", "new.validation.json"]
    assert json.loads((tmp_path / names[2]).read_text())["auc"] == validated.validation["auc"]
    assert set(result.predict(new).save(path)) == set(tmp_path.iterdir())
    path.write_text("my,own,table\n")
    with pytest.raises(panelist.InputError, match="--overwrite"):
        validated.save(path)
