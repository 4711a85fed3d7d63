import json
import os
import subprocess
import sys
import tomllib

import pandas as pd
import pytest
from cohorts import cohort, command
from typer.main import get_command
from typer.testing import CliRunner

import panelist
from panelist.cli.main import app
from panelist.errors import InputError
from panelist.options.study import OPTIONS

QUICK = ["--outcome", "status", "--selector", "auc", "--size", 3, "--repeats", 1]
HOSTILE = {"m0": "=1+1", "m1": "[red]x[/red]\x1b[2J", "m2": ":smile:"}


def invoke(*arguments):
    result = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result


@pytest.fixture(scope="module")
def place(tmp_path_factory):
    folder = tmp_path_factory.mktemp("commands")
    for name, seed in {"old": 0, "new": 1}.items():
        cohort(seed=seed).rename(columns=HOSTILE).to_csv(folder / f"{name}.csv", index=False)
    (folder / "said.txt").write_text(
        invoke("run", folder / "old.csv", *QUICK, "--out", folder / "study").stdout
    )
    return folder


def test_run_writes_the_documented_files(place):
    study = place / "study"
    assert json.loads((study / "result.json").read_text())["data"]["classes"] == {
        "control": 40,
        "case": 40,
    }
    assert tomllib.loads((study / "study.toml").read_text())["repeats"] == 1
    assert (study / "report.html").stat().st_size > 0
    headers = {
        "predictions": "sample,group,resample,pipeline,size,block,"
        "outcome,score,probability,predicted",
        "selections": "resample,pipeline,size,block,feature,rank",
    }
    for name, header in headers.items():
        assert ",".join(pd.read_csv(study / f"{name}.csv").columns) == header


def test_names_stay_text_in_the_terminal_and_in_spreadsheets(place):
    said = (place / "said.txt").read_text()
    assert "[red]x[/red]" in said
    assert "\x1b" not in said
    assert ":smile:" in said
    assert not pd.read_csv(place / "study/selections.csv")["feature"].str.startswith("=").any()


def test_inspect_prints_the_results_data_entry(place):
    printed = json.loads(
        invoke("inspect", place / "old.csv", "--outcome", "status", "--json").stdout
    )
    data = json.loads((place / "study/result.json").read_text())["data"]
    assert printed == {name: value for name, value in data.items() if name != "checksum"}


def test_inspect_without_an_outcome_lists_the_candidates(place):
    assert "status: " in invoke("inspect", place / "old.csv").stdout


def test_predict_scores_each_row_and_validates(place, tmp_path):
    arguments = ["predict", place / "study", place / "new.csv", "--out", tmp_path / "scores.csv"]
    invoke(*arguments)
    scores = pd.read_csv(tmp_path / "scores.csv")
    assert list(scores.columns) == ["sample", "score", "probability", "predicted", "flag"]
    assert scores["sample"].tolist() == cohort(seed=1)["sample"].tolist()
    assert "External AUC on 80" in invoke(*arguments, "--outcome", "status").stdout


@pytest.mark.parametrize("target", ["new.csv", "old.csv", "study/predictions.csv"])
def test_predict_overwrites_no_other_file(place, target):
    before = (place / target).read_bytes()
    with pytest.raises(InputError):
        invoke("predict", place / "study", place / "new.csv", "--out", place / target)
    assert (place / target).read_bytes() == before


def test_predict_writes_no_csv_text_under_a_workbooks_name(place, tmp_path):
    with pytest.raises(InputError, match=r"\.csv"):
        invoke("predict", place / "study", place / "new.csv", "--out", tmp_path / "scores.xlsx")
    assert list(tmp_path.iterdir()) == []


def test_report_rebuilds_the_page_and_exports(place, tmp_path):
    page = place / "study/report.html"
    before = page.read_text()
    page.unlink()
    invoke("report", place / "study", "--export", tmp_path, "--format", "pdf")
    assert page.read_text() == before
    assert {path.suffix for path in tmp_path.iterdir()} == {".pdf", ".csv", ".html"}


def test_bad_input_exits_2_with_a_message_and_no_traceback(place, tmp_path):
    done = command("run", place / "old.csv", "--outcome", "statsu", "--out", tmp_path / "study")
    assert done.returncode == 2
    assert "Did you mean 'status'" in done.stderr
    assert "Traceback" not in done.stderr
    assert not (tmp_path / "study").exists()


def test_help_loads_no_numeric_library():
    code = (
        "import sys; from panelist.cli.main import app;"
        "app(['run', '--help'], standalone_mode=False);"
        "assert not {'numpy', 'pandas', 'numba', 'sklearn'} & set(sys.modules)"
    )
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True)
    assert "Examples" in done.stdout


def test_scoring_one_sample_loads_neither_the_methods_nor_the_plots(tmp_path):
    panelist.run(cohort(), outcome="status", repeats=1, out=tmp_path / "study", progress=False)
    cohort(seed=1)[:1].to_csv(tmp_path / "one.csv", index=False)
    code = (
        "import sys; from panelist.cli.main import app;"
        "app(['predict', 'study', 'one.csv', '--out', 'scores.csv'], standalone_mode=False);"
        "assert not {'sklearn', 'matplotlib', 'scipy.stats'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], cwd=tmp_path, check=True)
    assert len(pd.read_csv(tmp_path / "scores.csv")) == 1


def test_the_shell_completes_method_names():
    words = {"COMP_WORDS": "panelist run --selector rf,la", "COMP_CWORD": "3"}
    environment = words | {"_PANELIST_COMPLETE": "complete_bash"}
    assert CliRunner().invoke(app, [], env=environment, prog_name="panelist").stdout.split() == [
        "rf,lasso"
    ]


def test_the_command_line_offers_every_option():
    commands = get_command(app).commands
    taken = {name: {each.name for each in commands[name].params} for name in commands}
    assert OPTIONS.keys() - taken["run"] == {
        "favourite",
        "other_horizons",
        "pipelines",
        "selectors",
        "classifiers",
    }
    with_outcome = [name for name in taken if "outcome" in taken[name]]
    assert with_outcome == ["inspect", "run", "predict", "recalibrate"]
    assert [name for name in taken if "seed" in taken[name]] == ["demo", "run"]
    assert "prevalence" in taken["predict"]


def test_a_cohort_in_other_units_exits_2_until_it_is_rescaled(place, tmp_path):
    new = pd.read_csv(place / "new.csv", index_col=["sample", "status"]) * 1000
    new.to_csv(tmp_path / "new.csv")
    arguments = "predict", place / "study", tmp_path / "new.csv", "--out", tmp_path / "scores.csv"
    refused = command(*arguments)
    assert (refused.returncode, "1,000 times too large" in refused.stderr) == (2, True)
    assert not (tmp_path / "scores.csv").exists()
    invoke(*arguments, "--rescale")
    assert pd.read_csv(tmp_path / "scores.csv")["predicted"].count() == 80


def test_letters_that_the_output_cannot_encode_are_escaped(tmp_path):
    cohort().rename(columns={"status": "στάδιο"}).to_csv(tmp_path / "greek.csv", index=False)
    environment = os.environ | {"PYTHONIOENCODING": "cp1252"}
    done = command("inspect", tmp_path / "greek.csv", env=environment)
    assert (done.returncode, r"\u03c3\u03c4" in done.stdout) == (0, True)
