"""Small inputs made after real files, each with its right answer in expect.json."""

import json
from pathlib import Path

import pandas as pd
import pytest
from typer.testing import CliRunner

from panelist.cli.main import app
from panelist.errors import InputError, Stop

CASES = sorted(Path(__file__).with_name("cases").iterdir())
PRINTED = {"samples", "features", "classes", "gaps", "positive", "events", "groups"}


@pytest.mark.parametrize("folder", CASES, ids=lambda folder: folder.name)
def test_a_case_gives_its_right_answer(folder, monkeypatch, tmp_path):
    monkeypatch.chdir(folder)
    expected = json.loads(Path("expect.json").read_text())
    arguments = ["inspect", *expected["command"], "--json", "--export", str(tmp_path / "read.csv")]
    if expected.get("stops"):
        with pytest.raises(InputError) as stopped:
            CliRunner().invoke(app, arguments, catch_exceptions=False)
        assert all(name in str(stopped.value) for name in expected.get("names", []))
        if not isinstance(stopped.value, Stop):
            return
        assert stopped.value.columns[0] in expected["right"]
        arguments += ["--exclude", stopped.value.columns[0]]
    found = json.loads(CliRunner().invoke(app, arguments, catch_exceptions=False).stdout)
    for key in expected.keys() & PRINTED:
        assert found[key] == expected[key], key
    assert expected.get("kinds", {}).items() <= found["kinds"].items()
    table = pd.read_csv(tmp_path / "read.csv")
    assert set(expected.get("present", [])) <= set(table)
    assert set(expected.get("absent", [])).isdisjoint(table)
    if "lowest" in expected:
        assert table.iloc[:, 2:].min(axis=None) >= expected["lowest"]
