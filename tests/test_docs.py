"""The manual's examples run as written, and its links and tables are complete."""

import re
import shlex
from pathlib import Path

import matplotlib
import pytest
from typer.testing import CliRunner

import panelist
from panelist.cli import options
from panelist.cli.main import app
from panelist.methods import CLASSIFIERS, SELECTORS

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]


def run_examples(page):
    """Runs Python blocks, TOML blocks and `panelist` commands in order; gives the variables."""
    matplotlib.use("agg")
    variables = {}
    for language, code in re.findall(r"```(\w+)\n(.*?)```", (ROOT / page).read_text(), re.S):
        if language == "python":
            exec(code, variables)
        elif language == "toml":
            Path("example.toml").write_text(code)
            variables["configured"] = panelist.run(panelist.example(), config="example.toml")
        elif language == "sh":
            for line in re.findall(r"^panelist .*", code.replace("\\\n", " "), re.M):
                done = CliRunner().invoke(
                    app, shlex.split(line, comments=True)[1:], catch_exceptions=False
                )
                assert done.exit_code == 0, done.output
    return variables


@pytest.fixture(autouse=True)
def empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_the_readme():
    people = panelist.example().rename(columns={"outcome": "diagnosis"})
    people = people[["sample", "diagnosis", "tau", "Ab_42", "GRO_alpha", "VEGF"]]
    people[::4].to_csv("cohort.csv", index=False)
    people[1:4].to_csv("new_samples.csv", index=False)
    run_examples("README.md")
    demo = panelist.load("panelist-demo/alzheimer")
    assert {"tau", "Ab_42"} <= set(demo.panel)
    assert demo.verdict["auc"]["low"] > 0.75
    assert len(Path("scores.csv").read_text().splitlines()) == 4


def test_the_tutorial():
    result = run_examples("docs/tutorial.md")["result"]
    assert result.verdict["signal"]
    assert panelist.load("added").verdict["p_value"] == 0.05
    assert Path("validation.report.html").exists()


def test_the_reference():
    variables = run_examples("docs/reference.md")
    assert [each["name"] for each in variables["configured"].pipelines] == [
        "auc+logistic",
        "quotient+rf",
    ]
    assert len(variables["result"].pipelines) == 4


def test_every_option_and_method_is_documented():
    manual = "".join(
        (ROOT / "docs" / page).read_text() for page in ("reference.md", "input-files.md")
    )
    groups = options.OUTCOME, options.COLUMNS, options.FILE, options.STUDY, options.RUNNING
    assert [
        name for group in groups for name in group if f"--{name.replace('_', '-')}" not in manual
    ] == []
    methods = (ROOT / "docs/methods.md").read_text()
    assert [name for name in SELECTORS | CLASSIFIERS if f"`{name}`" not in methods] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for file, heading in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / file if file else page
        assert target.exists(), file
        if heading:
            titles = re.findall(r"^#+ (.*)", target.read_text().lower(), re.M)
            assert heading in [re.sub(r"[^\w -]", "", title).replace(" ", "-") for title in titles]
