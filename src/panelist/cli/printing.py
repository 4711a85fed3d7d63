"""What the commands print. Users' text is never read as markup or as terminal codes."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

from rich import box
from rich.console import Console
from rich.table import Table

from panelist.text import printable

if TYPE_CHECKING:
    from panelist.report.result import Prediction
    from panelist.report.words.base import Words
    from panelist.study.results.schema.result import Summary
    from panelist.validation.intervals import Interval
    from panelist.validation.questions.subgroups import Subgroup
    from panelist.validation.questions.versus import Versus

MOST_NAMED = 20
_TOLD_APART = ("notes", "candidates", "reading", "assays", "meaning")


def say(text: str) -> None:
    print(printable(text))


def warn(text: str) -> None:
    print(printable(text), file=sys.stderr, flush=True)


def _table(headers: list[str], rows: list[list[str]]) -> None:
    table = Table(*headers, box=box.SIMPLE_HEAD, pad_edge=False)
    for column in table.columns:
        column.overflow = "fold"
    for row in rows:
        table.add_row(*map(printable, row))
    width = None if sys.stdout.isatty() else 200
    Console(markup=False, emoji=False, highlight=False, width=width).print(table)


def _interval(figure: "Interval", sign: str = "") -> str:
    return f"{figure.estimate:{sign}.2f} ({figure.low:{sign}.2f} to {figure.high:{sign}.2f})"


def _number(value: float | None) -> str:
    return "-" if value is None else f"{value:.2f}"


def _listed(names: list[str]) -> str:
    more = f" and {len(names) - MOST_NAMED:,} more" if len(names) > MOST_NAMED else ""
    return ", ".join(names[:MOST_NAMED]) + more


def study(document: dict[str, Any], folder: Path) -> None:
    # Imported here, so that `panelist --help` loads no numeric library.
    from panelist.report import finding
    from panelist.report.words import of_study
    from panelist.study.kind import summary_of

    summary = summary_of(document)
    _pipelines(summary, of_study(summary))
    verdict = summary.verdict
    if verdict.signal:
        say(f"Panel of {len(verdict.panel)}, by {verdict.pipeline}: " + _listed(verdict.panel))
    else:
        say(f"{finding.headline(summary)}. {finding.reason(summary)}")
    figure = _interval(verdict.performance)
    standing = of_study(summary).standing
    say(f"{standing} {verdict.metric} (95% interval), allowing for the choice: {figure}")
    if verdict.signal and verdict.kind != "binary":
        say(of_study(summary).in_practice(summary.best.held_out))
    if (compact := verdict.compact) and compact.size < len(verdict.panel):
        say(
            f"Compact panel of {compact.size}{' and the covariates' * bool(verdict.baseline)}, "
            f"with {_interval(compact.performance)}: "
            f"{_listed(compact.panel)}. `predict --pipeline compact` uses it."
        )
    if verdict.overall_level:
        say(f"The samples' overall level alone: {_interval(verdict.overall_level)}")
    top = max(summary.pipelines, key=lambda each: each.held_out.performance.estimate).name
    if verdict.signal and top != verdict.pipeline == summary.settings.get("favourite"):
        say(f"{top} is not clearly better than the favourite; `predict --pipeline` can use it.")
    if verdict.added_performance:
        say(f"Gain over the covariates alone: {_interval(verdict.added_performance, '+')}")
    if verdict.p_value is not None:
        say(f"Permutation test: p = {verdict.p_value:.3g} ({verdict.permutations} shuffles)")
    for entry in summary.blocks:
        if entry.pipeline in (verdict.pipeline, verdict.pipeline.rpartition("@")[0]):
            say(f"Gain of all blocks over {entry.block} alone: {_interval(entry.gain, '+')}")
    _answers(summary, of_study(summary))
    for caution in summary.cautions:
        say(f"Caution: {caution}")
    if verdict.signal:
        say(finding.SAME_SOURCE)
    say(f"Report: {folder / 'report.html'}")


def _answers(summary: "Summary", words: "Words") -> None:
    from panelist.report import questions

    for sentence in filter(None, (questions.target(summary), questions.price(summary))):
        say(sentence)
    _compared(summary.comparisons, summary.subgroups, words)
    if (found := summary.associations) and found.tested:
        say(f"{questions.discoveries(found)} That is descriptive; see associations.csv.")
    for sentence in questions.sample_size(summary, words):
        say(sentence)


def _compared(tests: list["Versus"], levels: list["Subgroup"], words: "Words") -> None:
    from panelist.report.questions import against

    for test in tests:
        say(against(test, words))
    if levels:
        rows = [
            [
                f"{each.column}: {each.level}",
                f"{each.samples:,}",
                _interval(each.performance) if each.performance else str(each.obstacle),
            ]
            for each in levels
        ]
        _table(["Subgroup", "Samples", words.heading], rows)


def _pipelines(summary: "Summary", words: "Words") -> None:
    # The papers' figures exist for two classes only.
    protocol = summary.settings["protocol"] if summary.verdict.kind == "binary" else ""
    papers = {
        "bootstrap": ["Optimistic: 'validated' AUC"],
        "loo": ["Optimistic: leave-one-out error"],
    }.get(protocol, [])
    best_first = sorted(summary.pipelines, key=lambda each: -each.held_out.performance.estimate)
    other = words.foremost(summary.best.held_out).name
    _table(
        ["Pipeline", "Size", f"{words.standing} {words.metric}", other, "Stability", *papers],
        [
            [
                each.name + " (dropped early)" * bool(each.resamples),
                str(each.size),
                _interval(each.held_out.performance),
                words.foremost(each.held_out).shown,
                _number(each.stability),
                *[_number(each.optimistic.validated_auc)] * (protocol == "bootstrap"),
                *[_number(each.optimistic.loo_error)] * (protocol == "loo"),
            ]
            for each in best_first[:12]
        ],
    )
    if len(best_first) > 12:
        say(f"The report has all {len(best_first)} pipelines.\n")


def description(summary: dict[str, Any]) -> None:
    for name, value in summary.items():
        if name not in _TOLD_APART and value not in (None, [], {}):
            say(f"{name.replace('_', ' ').capitalize()}: {_plain(value)}")
    for name, value in summary.get("reading", {}).items():
        if value not in (None, [], {}):
            say(f"{name.replace('_', ' ').capitalize()}: {_plain(value)}")
    standing = {each["sentence"]: each["standing"] for each in summary.get("meaning", [])}
    for note in summary["notes"]:
        say(f"{standing.get(note, 'note').capitalize()}: {note}")
    if "candidates" in summary:
        say("Candidates for --outcome:")
        for name, classes in summary["candidates"].items():
            say(f"  {name}: {_plain(classes)}")


def _plain(value: Any) -> str:
    if isinstance(value, dict):
        return ", ".join(f"{name} {_plain(entry)}" for name, entry in value.items())
    return _listed([_plain(entry) for entry in value]) if isinstance(value, list) else str(value)


def prediction(found: "Prediction", files: list[Path]) -> None:
    from panelist.report.words import of_scores
    from panelist.study.kind import kind_named

    scores, words = found.scores, of_scores(found.scores)
    for note in scores.notes:
        warn(f"Note: {note}")
    say(f"Scored {len(scores.table):,} sample(s) with {scores.pipeline}.")
    if withheld := (~scores.judged).sum():
        answer = kind_named(scores.kind).answer
        say(f"No {answer} for {withheld:,} of them; the column 'flag' says why.")
    if validation := scores.validation:
        figure = _interval(validation.measures.performance)
        found_here = f"on {validation.samples} samples (95% interval): {figure}"
        if validation.external:
            say(f"External {words.metric} {found_here}")
        else:
            doubt = "They are not shown to be a new cohort, so it may be optimistic."
            say(f"{words.heading} {found_here}. {doubt}")
        if scores.study:
            say(f"The study's own held-out {words.metric}: {_interval(scores.study.performance)}")
        say(words.in_brief(validation.measures))
        _compared(validation.comparisons, validation.subgroups, words)
    say(f"Written: {', '.join(map(str, files))}")
