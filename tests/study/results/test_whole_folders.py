"""A folder is one whole study, or says that it is not."""

import shutil
from itertools import count
from pathlib import Path

import pytest
from cohorts import cohort, results_in, study

import panelist
from panelist.study.results.finished import FinishedStudy
from panelist.study.results.integrity import FILES, MANIFEST

FORMAT_1 = Path(__file__).parents[2] / "formats" / "1" / "study"
OTHER_DATA = cohort(shift=1.0)


@pytest.fixture(scope="module")
def studies(tmp_path_factory):
    place = tmp_path_factory.mktemp("studies")
    study(out=place / "old")
    study(OTHER_DATA, out=place / "new", seed=1)
    return place


@pytest.fixture
def folder(studies, tmp_path):
    return Path(shutil.copytree(studies / "old", tmp_path / "study"))


@pytest.fixture
def released(tmp_path):
    return Path(shutil.copytree(FORMAT_1, tmp_path / "released"))


def assert_refused(folder, message):
    with pytest.raises(panelist.InputError, match=message):
        panelist.load(folder)
    with pytest.raises(panelist.InputError, match=message):
        panelist.predict(folder, cohort(seed=1))


def drop_last_lines(path, lines):
    path.write_bytes(b"".join(path.read_bytes().splitlines(keepends=True)[:-lines]))


@pytest.mark.parametrize("name", [*FILES, MANIFEST])
def test_a_file_that_is_cut_or_of_another_study_is_refused_and_mended(folder, studies, name):
    drop_last_lines(folder / name, 1)
    assert_refused(folder, name)
    shutil.copy(studies / "new" / name, folder / name)
    assert_refused(folder, "damaged")
    study(out=folder, overwrite=name == "result.json")
    assert results_in(folder) == results_in(studies / "old")
    assert panelist.load(folder).panel


@pytest.mark.parametrize("name", FILES)
def test_a_missing_file_is_refused(folder, released, name):
    for each in (folder, released):
        (each / name).unlink()
        assert_refused(each, f"{name}|unfinished")


@pytest.mark.parametrize("name", FILES)
def test_a_released_folder_with_a_file_of_another_study_is_refused(released, studies, name):
    shutil.copy(studies / "new" / name, released / name)
    shutil.copy(next(studies.glob("new/model/*.npz")), released / "model")
    assert_refused(released, "damaged")


@pytest.mark.parametrize("name", ["predictions.csv", "selections.csv", "study.toml"])
@pytest.mark.parametrize("lines", [0, 1, 40])
def test_a_released_folder_with_a_cut_file_is_refused(released, name, lines):
    if lines:
        drop_last_lines(released / name, lines)
    else:
        (released / name).write_bytes((released / name).read_bytes()[:-2])
    assert_refused(released, name)


def test_other_line_endings_and_further_files_do_no_harm(folder, released):
    for each in (folder, released):
        panel = panelist.load(each).panel
        for name in FILES:
            (each / name).write_bytes((each / name).read_bytes().replace(b"\n", b"\r\n"))
        (each / "notes.txt").write_text("mine")
        assert panelist.load(each).panel == panel


def test_a_model_predicts_beside_files_of_no_study(folder, tmp_path):
    shutil.copytree(folder / "model", tmp_path / "handed over" / "model")
    (tmp_path / "handed over" / "predictions.csv").write_text("mine")
    assert len(panelist.predict(tmp_path / "handed over", cohort(seed=1)).table) == 80


def test_an_overwrite_that_stops_anywhere_leaves_one_study_or_says_so(
    studies, tmp_path, monkeypatch
):
    new, replace, states = FinishedStudy.read(studies / "new"), Path.replace, []
    whole = {name: (studies / name / "result.json").read_bytes() for name in ("old", "new")}
    folder, moments = Path(shutil.copytree(studies / "old", tmp_path / "study")), count()

    def keep_what_a_kill_would_leave(self, target):
        shutil.copytree(folder, tmp_path / f"killed {next(moments):02}")
        return replace(self, target)

    with monkeypatch.context() as patch:
        patch.setattr(Path, "replace", keep_what_a_kill_would_leave)
        new.write(folder)
    for left in [*sorted(tmp_path.glob("killed *")), folder]:
        if (left / "result.json").exists():
            state = "old" if (left / "result.json").read_bytes() == whole["old"] else "new"
            assert panelist.load(left).document == panelist.load(studies / state).document
        else:
            assert_refused(left, state := "unfinished")
        assert (left / "report.html").exists() == (state == "old")
        states.append(state)
        new.write(left)
        assert panelist.load(left).finished.summary == new.summary
        assert len(list(left.glob("model/*"))) == 2
    # Nothing old goes while new files are still being written; then they are only renamed.
    assert states == ["old"] * 11 + ["unfinished"] * 11 + ["new"]


def test_an_overwrite_on_a_full_disk_keeps_the_old_study_and_its_work(folder, studies, monkeypatch):
    def full(_):
        raise OSError("No space left on device")

    log = folder / "work/checkpoints.log"
    before = log.read_bytes()
    with monkeypatch.context() as patch, pytest.raises(OSError, match="No space"):
        patch.setattr("panelist.study.results.finished.write_manifest", full)
        study(OTHER_DATA, out=folder, seed=1, overwrite=True)
    assert results_in(folder) == results_in(studies / "old")
    assert panelist.load(folder).panel
    after = log.read_bytes()
    assert after.startswith(before)
    study(OTHER_DATA, out=folder, seed=1, overwrite=True)
    assert results_in(folder) == results_in(studies / "new")
    assert log.read_bytes() == after.removeprefix(before)


def test_a_damaged_study_is_not_replaced_by_another_unasked(folder):
    (folder / "work/checkpoints.log").unlink()
    drop_last_lines(folder / "result.json", 1)
    with pytest.raises(panelist.InputError, match="other settings"):
        study(out=folder, seed=1)
