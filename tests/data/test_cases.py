"""Small inputs made after real files, each with its right answer in expect.json."""

import json
from pathlib import Path

import pytest
from typer.testing import CliRunner

from panelist.cli.main import app
from panelist.errors import Stop

CASES = sorted(Path(__file__).with_name("cases").iterdir())


@pytest.mark.parametrize("folder", CASES, ids=lambda folder: folder.name)
def test_a_case_gives_its_right_answer(folder, monkeypatch):
    monkeypatch.chdir(folder)
    expected = json.loads(Path("expect.json").read_text())
    arguments = ["inspect", *expected["command"], "--json"]
    if expected.get("stops"):
        with pytest.raises(Stop) as stopped:
            CliRunner().invoke(app, arguments, catch_exceptions=False)
        assert stopped.value.columns[0] in expected["right"]
        arguments += ["--exclude", stopped.value.columns[0]]
    found = json.loads(CliRunner().invoke(app, arguments, catch_exceptions=False).stdout)
    for key in expected.keys() & {"samples", "features", "classes", "gaps", "positive"}:
        assert found[key] == expected[key], key
    assert expected.get("kinds", {}).items() <= found["kinds"].items()
