"""With --json, standard output holds one document and nothing else."""

import json

import pytest
from cohorts import cohort, command
from typer.testing import CliRunner

import panelist
from panelist.cli.main import app

QUICK = ["--outcome", "status", "--selector", "auc", "--size", "3", "--repeats", "1"]


def printed(*arguments):
    done = CliRunner().invoke(app, [*arguments, "--json"])
    return json.loads(done.stdout), done.exception


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, seed in {"old": 0, "north": 1, "south": 2}.items():
        cohort(seed=seed).to_csv(f"{name}.csv", index=False)


def test_each_command_prints_its_result(tmp_path):
    verdict, _ = printed("run", "old.csv", *QUICK, "--out", "study")
    assert verdict == panelist.load("study").verdict and verdict["finding"] == "usable"
    new = ["north.csv", "south.csv", "--outcome", "status"]
    validation, _ = printed("predict", "study", *new, "--out", "scores.csv")
    saved = json.loads((tmp_path / "scores.validation.json").read_text())
    assert validation.items() >= saved.items() and validation["samples"] == 160
    mended, _ = printed("recalibrate", "study", *new, "--specificity", "0.8", "--out", "local")
    assert mended["before"]["brier"] == validation["brier"]
    assert mended["specificity"]["estimate"] == pytest.approx(0.8, abs=0.05)
    alone, _ = printed("predict", "local", "old.csv", "--out", "scores.csv")
    assert (alone["scored"], alone["site"]["samples"]) == (80, 160) and "auc" not in alone


def test_an_error_is_data_and_a_table_of_weights_is_never_replaced(tmp_path):
    (tmp_path / "weights.csv").write_text("feature,weight\nm0,1\n")
    arguments = "predict", "weights.csv", "old.csv", "--out", "weights.csv", "--overwrite"
    document, error = printed(*arguments)
    assert document == {"error": str(error)} and "is an input" in str(error)


def test_a_stop_is_data_whose_answers_run():
    frame = cohort()
    frame.assign(treated=frame["status"] == "case").to_csv("leaky.csv", index=False)
    done = command("run", "leaky.csv", *QUICK, "--out", "study", "--json")
    stop = json.loads(done.stdout)["stop"]
    assert done.returncode == 2 and stop["columns"] == ["treated"]
    answer = stop["choices"][0]["options"]
    assert "treated" not in panelist.read("leaky.csv", outcome="status", **answer).features.names
