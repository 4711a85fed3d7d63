"""The docs' examples run as written and print what is shown; links, tables and version agree."""

import contextlib
import json
import os
import re
import runpy
import shlex
import shutil
import subprocess
import sysconfig
from dataclasses import replace
from functools import partial
from pathlib import Path

import matplotlib
import pandas as pd
import pytest
from cohorts import cohort
from typer.main import get_command
from typer.testing import CliRunner

import panelist
from panelist.cli.main import app
from panelist.methods import CLASSIFIERS, SELECTORS
from panelist.study.plan import Plan

ROOT = Path(__file__).parents[1]
PAGES = {
    path.relative_to(ROOT).as_posix(): path.read_text("utf-8")
    for path in [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted(ROOT.glob("docs/**/*.md"))]
}
BLOCK = re.compile(r"(?:<!-- (not run|stops): [^\n]+ -->\s*)?^```(\w+)\n(.*?)^```", re.S | re.M)
NUMBER = r"(?<!\w)[+-]?\d+(?:\.\d+)?"
FIRST_STUDY = "docs/manual/first-study.md"
VERDICT = "docs/manual/verdict.md"


def run_examples(page):
    """Runs Python blocks, TOML blocks and `panelist` commands in order; gives what they print."""
    matplotlib.use("agg")
    variables, printed = {}, ""
    for mark, language, code in BLOCK.findall(PAGES[page]):
        assert language in ("python", "toml", "json", "csv", "text", "sh", "r", "snakemake")
        if language == "python":
            program = compile(code, page, "exec")
            if mark != "not run":
                exec(program, variables)
        elif language == "toml" and mark != "not run":
            Path("example.toml").write_text(code)
            panelist.run(panelist.example(), config="example.toml", out="configured")
        elif language == "sh":
            for line in re.findall(r"^panelist .*", code.replace("\\\n", " "), re.M):
                name, *arguments = shlex.split(line, comments=True)[1:]
                if mark == "not run":
                    get_command(app).commands[name].make_context(name, arguments)
                    continue
                invoke = partial(
                    CliRunner().invoke, app, [name, *arguments], catch_exceptions=False
                )
                if mark == "stops":
                    with pytest.raises(panelist.Stop) as stop:
                        invoke()
                    printed += str(stop.value)
                else:
                    done = invoke()
                    assert done.exit_code == 0, done.output
                    printed += done.output
    return printed


def assert_shown(page, printed, figures=True):
    """Each line of the page's `text` blocks was printed, with nearly the same figures."""
    printed = " ".join(printed.split())
    shown = "".join(code for _, language, code in BLOCK.findall(PAGES[page]) if language == "text")
    for line in shown.splitlines():
        # Only a terminal numbers the answers.
        line = re.sub(r"^\d\. ", "", " ".join(line.split()))
        wording = f"({NUMBER})".join(map(re.escape, re.split(NUMBER, line)))
        found = [list(map(float, each.groups())) for each in re.finditer(wording, printed)]
        assert found, line
        if figures:
            expected = list(map(float, re.findall(NUMBER, line)))
            assert pytest.approx(expected, abs=0.02, rel=0.02) in found, line


@pytest.fixture(scope="module")
def practice_files(tmp_path_factory):
    """What the pages suppose that their reader has."""
    with contextlib.chdir(tmp_path_factory.mktemp("practice")):
        runpy.run_path(str(ROOT / "docs/practice_files.py"), run_name="__main__")
        people = cohort(60, 5)
        people.rename(columns={"status": "diagnosis"}).to_csv("cohort.csv", index=False)
        people.rename(columns={"status": "origin"}).to_csv("strains.csv", index=False)
        patients = cohort(30, 3, mixed=True).drop(columns="status")
        patients.assign(CRP=people["m0"]).to_csv("patients.csv", index=False)
        return Path.cwd()


@pytest.fixture(scope="module")
def first_study(practice_files, tmp_path_factory):
    """Its folder, and what it printed."""
    folder = shutil.copytree(practice_files, tmp_path_factory.mktemp("first") / "work")
    with contextlib.chdir(folder):
        return folder, run_examples(FIRST_STUDY)


@pytest.fixture
def readers_folder(practice_files, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(practice_files, tmp_path / "work"))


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
        few = {"folds": 3, "repeats": 1, "resamples": 3}
        few["permutations"] = min(settings.permutations, 2)
        return whole(dataset, replace(settings, pipelines=pipelines, **few))

    monkeypatch.setattr(Plan, "of", plan)


def test_the_first_study_finds_the_planted_genes_and_validates_them(first_study):
    folder, printed = first_study
    assert_shown(FIRST_STUDY, printed)
    assert set(panelist.load(folder / "study").panel) <= {f"gene00{n}" for n in range(1, 7)}
    assert (folder / "validation.report.html").exists()
    assert list(folder.glob("figures/**/roc.pdf"))


def test_the_three_findings(first_study, readers_folder):
    assert_shown(VERDICT, first_study[1] + run_examples(VERDICT))
    findings = [panelist.load(name).verdict["finding"] for name in ("small", "large")]
    assert findings == ["inconclusive", "none"]


def test_new_samples(first_study, readers_folder, small_studies):
    shutil.copytree(first_study[0] / "study", "study")
    run_examples("docs/manual/new-samples.md")
    scores = pd.read_csv("scores.csv", index_col="sample")
    assert list(scores.loc[["N001", "N003"], "predicted"]) == ["case", "control"]
    assert Path("ratios/calculator.html").exists()
    mended = json.loads(Path("clinic/recalibration.json").read_text())
    assert mended["before"]["specificity"]["estimate"] < mended["specificity"]["estimate"] - 0.1


@pytest.mark.parametrize(
    ("language", "file", "command"),
    [("r", "recipe.R", "Rscript recipe.R"), ("snakemake", "Snakefile", "snakemake --cores 1")],
)
def test_the_recipes_for_other_programs(language, file, command, first_study, readers_folder):
    tool, *arguments = command.split()
    if not (tool := shutil.which(tool)):
        pytest.skip(f"{command} cannot be run here")
    if language == "r" and subprocess.run([tool, "-e", "library(jsonlite)"]).returncode:
        pytest.skip("R lacks jsonlite")
    shutil.copytree(first_study[0] / "study", "study")  # whose finished work is resumed
    blocks = BLOCK.findall(PAGES["docs/manual/other-programs.md"])
    Path(file).write_text(next(code for _, own, code in blocks if own == language))
    path = {"PATH": os.pathsep.join([sysconfig.get_path("scripts"), os.environ["PATH"]])}
    done = subprocess.run([tool, *arguments], capture_output=True, text=True, env=os.environ | path)
    assert done.returncode == 0, done.stderr
    auc = json.loads(Path("scores.validation.json").read_text())["auc"]["estimate"]
    printed = done.stdout if language == "r" else Path("validation.json").read_text()
    assert auc > 0.85 and f"{auc:.7f}"[:6] in printed


def test_the_readme(readers_folder, small_studies):
    run_examples("README.md")
    demo = panelist.load("panelist-demo/alzheimer")
    assert {"tau", "Ab_42"} <= set(demo.panel)
    assert demo.verdict["auc"]["low"] > 0.75
    assert len(pd.read_csv("scores.csv")) == 60


def test_the_configuration_file(readers_folder, small_studies):
    run_examples("docs/reference/commands.md")
    names = [each["name"] for each in panelist.load("configured").pipelines]
    assert names == ["auc+logistic", "quotient+rf"]


TESTED_ABOVE = {
    *(FIRST_STUDY, VERDICT, "docs/manual/new-samples.md"),
    *("README.md", "docs/reference/commands.md"),
}


@pytest.mark.parametrize(
    "page", [page for page in PAGES if BLOCK.search(PAGES[page]) and page not in TESTED_ABOVE]
)
def test_the_other_examples(page, readers_folder, small_studies):
    printed = run_examples(page)
    if page.startswith("docs/manual/"):
        assert_shown(page, printed, figures=False)


def test_the_tables_of_options_are_current():
    page = PAGES["docs/reference/commands.md"]
    refreshed = runpy.run_path(str(ROOT / "docs/option_tables.py"))["refreshed"]
    assert page == refreshed(page), "Run: python docs/option_tables.py"
    assert "| `--max-gaps SHARE` | 0.5 |" in page
    assert "| `--outcome COL` |" in page


def test_every_method_is_documented():
    methods = PAGES["docs/reference/methods.md"]
    assert [name for name in SELECTORS | CLASSIFIERS if f"`{name}`" not in methods] == []


def test_the_version_heads_the_changelog():
    releases = re.findall(r"^## (.*)", PAGES["CHANGELOG.md"], re.M)
    assert releases[0] == panelist.__version__
    numbers = [tuple(map(int, each.split("."))) for each in releases]
    assert numbers == sorted(set(numbers), reverse=True)


def test_the_cited_benchmarks_exist():
    cited = set(re.findall(r"-m (benchmarks[.a-z_]*[a-z])\b(?!\.[A-Z])", "".join(PAGES.values())))
    assert cited
    assert [name for name in cited if not (ROOT / f"{name.replace('.', '/')}.py").exists()] == []


def test_the_readme_links_to_every_page():
    assert [page for page in PAGES if f"]({page})" not in PAGES["README.md"]] == ["README.md"]


def test_the_pages_that_the_code_cites_exist():
    files = [*ROOT.glob("src/**/*.py"), *ROOT.glob("benchmarks/**/*.py")]
    code = "".join(path.read_text("utf-8") for path in files)
    assert set(re.findall(r"docs/[\w/-]+\.md", code)) <= set(PAGES)


@pytest.mark.parametrize("page", PAGES)
def test_links_lead_somewhere(page):
    path = ROOT / page
    for file, heading in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", PAGES[page]):
        target = path.parent / file if file else path
        assert target.exists(), file
        if heading:
            titles = re.findall(r"^#+ (.*)", target.read_text("utf-8").lower(), re.M)
            assert heading in [re.sub(r"[^\w -]", "", title).replace(" ", "-") for title in titles]
