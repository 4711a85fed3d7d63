"""The manual's examples run as written, and its links and tables are complete."""

import re
import runpy
import shlex
from dataclasses import replace
from pathlib import Path

import matplotlib
import pytest
from cohorts import cohort, study
from typer.main import get_command
from typer.testing import CliRunner

import panelist
from panelist.cli.main import app
from panelist.methods import CLASSIFIERS, SELECTORS
from panelist.study.plan import Plan

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
BLOCK = re.compile(r"(<!-- not run: [^\n]+ -->\s*)?^```(\w+)\n(.*?)^```", re.S | re.M)
SHELLS = ("sh", "bash", "shell")
# Their own tests check what these pages say of their results.
RUN_IN_FULL = ["README.md", "docs/tutorial.md", "docs/reference.md"]


def run_examples(page):
    """Runs Python blocks, TOML blocks and `panelist` commands in order; gives the variables."""
    matplotlib.use("agg")
    variables = {}
    for not_run, language, code in BLOCK.findall((ROOT / page).read_text("utf-8")):
        assert language in ("python", "toml", "json", "csv", "text", *SHELLS)
        if language == "python":
            program = compile(code, page, "exec")
            if not not_run:
                exec(program, variables)
        elif language == "toml" and not not_run:
            Path("example.toml").write_text(code)
            variables["configured"] = panelist.run(panelist.example(), config="example.toml")
        elif language in SHELLS:
            for line in re.findall(r"^panelist .*", code.replace("\\\n", " "), re.M):
                name, *arguments = shlex.split(line, comments=True)[1:]
                if not_run:
                    get_command(app).commands[name].make_context(name, arguments)
                else:
                    done = CliRunner().invoke(app, [name, *arguments], catch_exceptions=False)
                    assert done.exit_code == 0, done.output
    return variables


@pytest.fixture(autouse=True)
def empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def small_studies(monkeypatch):
    """Options are checked as they are written; then resamples, bags and trees are cut down."""

    def small(method):
        trees = {name: 10 for name in method.parameters if name.endswith("trees")}
        return replace(method, parameters=method.parameters | trees)

    def plan(dataset, settings, whole=Plan.of):
        pipelines = tuple(
            replace(
                each,
                bags=min(each.bags, 2),
                selector=small(each.selector),
                classifier=small(each.classifier),
            )
            for each in settings.pipelines
        )
        few = {"folds": 2, "repeats": 1, "resamples": 3}
        few["permutations"] = min(settings.permutations, 2)
        return whole(dataset, replace(settings, pipelines=pipelines, **few))

    monkeypatch.setattr(Plan, "of", plan)


def write_the_readers_files(text):
    """What the pages suppose that their reader has."""
    old, new = (cohort(60, 5, seed=seed).rename(columns={"status": "diagnosis"}) for seed in (0, 1))
    patients = cohort(30, 3, mixed=True).drop(columns="status")
    files = {
        "cohort.csv": old,
        "new_samples.csv": new,
        "next_cohort.csv": new,
        "strains.csv": old.rename(columns={"diagnosis": "origin"}),
        "patients.csv": patients.assign(CRP=old["m0"]),
    }
    for name, table in files.items():
        table.to_csv(name, index=False)
    if re.search(r"""(predict|report)[ (]"?study|load\("study""", text):
        study("cohort.csv", outcome="diagnosis", out="study")


def other_pages_with_code():
    names = [page.relative_to(ROOT).as_posix() for page in PAGES]
    with_code = [name for name in names if BLOCK.search((ROOT / name).read_text("utf-8"))]
    return [name for name in with_code if name not in RUN_IN_FULL]


@pytest.mark.parametrize("page", other_pages_with_code())
def test_the_examples_run(page, small_studies):
    code = "".join(block[2] for block in BLOCK.findall((ROOT / page).read_text("utf-8")))
    write_the_readers_files(re.split(r'--out study\b|out="study"', code)[0])
    run_examples(page)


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


def test_the_tables_of_options_are_current():
    page = (ROOT / "docs/reference.md").read_text("utf-8")
    refreshed = runpy.run_path(str(ROOT / "docs/option_tables.py"))["refreshed"]
    assert page == refreshed(page), "Run: python docs/option_tables.py"
    assert "| `--max-gaps SHARE` | 0.5 |" in page
    assert "| `--outcome COL` |" in page


def test_every_method_is_documented():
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
