"""Outside its own folder and its presentation, no code asks which kind an outcome is."""

import ast
import re
from pathlib import Path

import panelist
from panelist.kinds import KINDS
from panelist.report.kinds import PRESENTATIONS

SOURCE = Path(panelist.__file__).parent
# Old formats are what they were, and the report has a file of its own for each kind.
EXEMPT = ("kinds/", "report/kinds/", "study/results/migrations/")
OUTCOMES = {kind.capitalize() for kind in KINDS}


def names_a_kind(node):
    if isinstance(node, ast.Constant):
        return node.value in KINDS
    if isinstance(node, ast.Name):
        return node.id in OUTCOMES
    parts = ast.Tuple | ast.List | ast.Set | ast.BinOp | ast.Attribute
    return isinstance(node, parts) and any(map(names_a_kind, ast.iter_child_nodes(node)))


def branches(code):
    """The lines that test for a kind, and the tables that are keyed by kinds."""
    for node in ast.walk(ast.parse(code)):
        match node:
            case ast.Call(func=ast.Name("isinstance" | "issubclass"), args=[_, tested]):
                found = names_a_kind(tested)
            case ast.Compare(left=left, comparators=others):
                found = any(map(names_a_kind, [left, *others]))
            case ast.MatchValue(value=tested) | ast.MatchClass(cls=tested):
                found = names_a_kind(tested)
            case ast.Dict(keys=keys):
                # Two of the names are those of options and of documents' fields too.
                found = sum(map(names_a_kind, keys)) > 1
            case _:
                found = False
        if found:
            yield node.lineno


def test_every_form_of_branch_is_found():
    code = """isinstance(target, Binary | Classes)
    outcome.kind == "survival"
    kind in ("binary", "classes")
    kind != Survival.kind
    {"binary": 1, "survival": 2}
    {"classes": counts, "samples": 3}
    isinstance(target, Outcome)"""
    assert sorted(branches(code.replace("    ", ""))) == [1, 2, 3, 4, 5]


def test_nothing_else_branches_on_the_kind():
    files = {path.relative_to(SOURCE).as_posix(): path for path in SOURCE.rglob("*.py")}
    found = [
        f"{name}:{line}"
        for name, path in files.items()
        if not name.startswith(EXEMPT)
        for line in branches(path.read_text(encoding="utf-8"))
    ]
    assert found == []


def test_no_template_or_script_asks_for_the_kind():
    asks = re.compile(rf"(model|verdict|summary)\.kind\b|== .({'|'.join(KINDS)})\b")
    files = [*SOURCE.rglob("*.html"), *SOURCE.rglob("*.js")]
    assert files
    assert [path.name for path in files if asks.search(path.read_text(encoding="utf-8"))] == []


def test_the_table_names_every_folder():
    folders = {path.parent.name for path in SOURCE.glob("kinds/*/outcome.py")}
    assert folders == set(KINDS) == set(PRESENTATIONS)
