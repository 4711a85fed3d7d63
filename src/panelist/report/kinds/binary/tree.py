"""The drawing of a classification tree, from its root on the left to its leaves on the right."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count
from typing import Any

from panelist.kinds.binary.documents import Node
from panelist.report.exhibits import style
from panelist.report.exhibits.chart import Chart
from panelist.report.exhibits.style import Axes
from panelist.report.text import wording
from panelist.report.text.wording import percent
from panelist.report.view import View

DEEPEST = 5
LEAVES = 0.17  # the share of the width that is kept for the last leaves' text
LETTER = 0.07  # inches


@dataclass(frozen=True)
class Branch:
    term: str
    test: str  # what the term's value must be to reach this branch
    depth: int
    row: float
    node: Node
    children: list["Branch"]


def tree_chart(view: View) -> Chart | None:
    if not (root := view.own.tree):
        return None
    depth, rows = max(1, min(_depth(root), DEEPEST)), count()
    branches = list(_flat(_branch(root, "", "", 0, rows)))
    leaves = next(rows)

    def draw(ax: Axes) -> None:
        ax.set(xlim=(-0.02, depth / (1 - LEAVES)), ylim=(leaves - 0.5, -0.7))
        ax.set_axis_off()
        letters = int(ax.bbox.width / ax.figure.dpi * (1 - LEAVES) / depth / LETTER)
        # A shortened name must not pass for a feature outside the tree either.
        terms = [*(branch.term for branch in branches), *view.entry.frequency]
        names = dict(zip(terms, style.labels(terms, letters), strict=True))
        for branch in branches:
            for child in branch.children:
                x, y = [branch.depth, branch.depth, child.depth], [branch.row, child.row, child.row]
                ax.plot(x, y, color=style.FAINT, linewidth=1)
                for text, shift, side in (
                    (names[child.term], -0.06, "bottom"),
                    (child.test, 0.08, "top"),
                ):
                    ax.text(branch.depth + 0.04, child.row + shift, text, va=side, fontsize=8.5)
            if not branch.children:
                _leaf(ax, branch)
        classes = style.labels(view.classes)
        style.legend(ax, [(_dot(ax, [], [], code), f"Mostly {classes[code]}") for code in (1, 0)])

    guide = (
        "Follow the conditions that a sample meets from left to right; a leaf gives the share "
        f"of {view.classes[1]} among its training samples, which flatters"
    )
    guide += ", and … marks a branch that splits further." if _depth(root) > DEEPEST else "."
    return Chart(
        f"The tree of {view.name}",
        guide,
        draw,
        0.46 * leaves + 0.1,
        has_x_axis=False,
        narrows=False,
    )


def _depth(node: Node) -> int:
    return 1 + max(_depth(node.below), _depth(node.above)) if node.below and node.above else 0


def _branch(node: Node, term: str, test: str, depth: int, rows: Iterator[int]) -> Branch:
    if node.term is None or node.threshold is None or depth == DEEPEST:
        return Branch(term, test, depth, next(rows), node, [])
    cut = wording.cut(node.threshold)
    tests = ("is false", "is true") if node.indicator else (f"≤ {cut}", f"> {cut}")
    children = [
        _branch(child, node.term, outcome, depth + 1, rows)
        for child, outcome in zip((node.below, node.above), tests, strict=True)
        if child
    ]
    return Branch(term, test, depth, (children[0].row + children[1].row) / 2, node, children)


def _flat(branch: Branch) -> Iterator[Branch]:
    yield branch
    for child in branch.children:
        yield from _flat(child)


def _dot(ax: Axes, x: Any, y: Any, code: int) -> Any:
    return style.dots(ax, x, y, style.CLASS_COLOURS[code], style.CLASS_MARKERS[code])


def _leaf(ax: Axes, branch: Branch) -> None:
    counts = branch.node.counts
    code = int(counts[1] > counts[0])
    text = f"{counts[1]:.0f} of {sum(counts):.0f} ({percent(counts[1] / sum(counts))})"
    text += " …" if branch.node.below else ""
    _dot(ax, branch.depth, branch.row, code)
    place = branch.depth, branch.row
    ax.annotate(text, place, (8, 0), textcoords="offset points", va="center", fontsize=8.5)
