"""What `run` and `predict` print."""

from collections.abc import Iterator, Sequence

from panelist.data.wording import counted
from panelist.report.exhibits.exhibit import Subject
from panelist.report.sections import OF_A_STUDY, of_new_samples
from panelist.report.sections.base import Line, Rows, Section
from panelist.report.text import finding
from panelist.report.text.wording import typed
from panelist.report.view import NewSamples, View

MOST_PIPELINES, MOST_NAMED = 12, 20


def study_lines(study: View) -> Iterator[Line]:
    yield from _verdict(study)
    yield from _pipelines(study)
    yield from _of_sections(OF_A_STUDY, study)
    for caution in study.summary.cautions:
        yield f"Caution: {caution}"
    if study.verdict.signal:
        yield finding.for_whom(study)


def scores_lines(new: NewSamples) -> Iterator[Line]:
    return _of_sections(of_new_samples(new), new)


def _of_sections(sections: Sequence[Section[Subject]], subject: Subject) -> Iterator[Line]:
    for section in sections:
        if section.applies(subject):
            yield from filter(None, section.in_terminal(subject))


def _pipelines(study: View) -> Iterator[Line]:
    words = study.words
    papers = [each] if (each := words.flattering(study.settings["protocol"])).in_terminal else []
    best_first = sorted(study.everyone, key=lambda view: -view.performance.estimate)
    figures = [f"{words.standing} {words.metric}", words.foremost(study.held_out).name, "Stability"]
    others = len(best_first) - 1
    if not papers and (not others or study.settings.get("favourite")):
        if others and study.verdict.signal:
            yield f"{counted(others, 'other method')} did not do clearly better; see the report."
        return
    yield Rows(
        [
            "Pipeline",
            "Size",
            *figures,
            *(f"Optimistic: {each.in_terminal}" for each in papers),
        ],
        [
            [
                view.name + " (chosen)" * view.is_best,
                str(view.entry.size),
                typed(view.performance),
                words.foremost(view.held_out).shown,
                _number(view.entry.stability),
                *(_number(each.of(view.entry)) for each in papers),
            ]
            for view in best_first[:MOST_PIPELINES]
        ],
    )
    if len(best_first) > MOST_PIPELINES:
        yield f"The report has all {len(best_first)} pipelines.\n"


def _verdict(study: View) -> Iterator[str]:
    verdict, words = study.verdict, study.words
    if verdict.signal:
        yield f"{finding.in_brief(study)} of {len(verdict.panel)}: {_named(verdict.panel)}"
    else:
        yield f"{finding.headline(study)}. {finding.reason(study)}"
    allowance = ", allowing for the choice" * (verdict.configurations > 1)
    figure = typed(verdict.performance)
    yield f"{words.standing} {verdict.metric} (95% interval){allowance}: {figure}"
    if verdict.signal:
        yield words.in_practice(study.held_out)
    for other in finding.beside(study):
        yield f"{other.name}: {other.figure.replace('−', '-')}"
    if gain := verdict.added_performance:
        yield f"Gain over the covariates alone: {typed(gain, '+')}"
    if verdict.p_value is not None:
        yield f"Permutation test: p = {verdict.p_value:.3g} ({verdict.permutations} shuffles)"


def _number(value: float | None) -> str:
    return "-" if value is None else f"{value:.2f}"


def _named(panel: list[str]) -> str:
    more = f" and {len(panel) - MOST_NAMED:,} more" if len(panel) > MOST_NAMED else ""
    return ", ".join(panel[:MOST_NAMED]) + more
