"""The verdict in plain words."""

from itertools import accumulate

from panelist.data.preparation.cohort import ALL
from panelist.data.wording import counted
from panelist.report.exhibits.table import scale_start
from panelist.report.sections.markers.tables import REPLICATED, about_choice
from panelist.report.text import finding, wording
from panelist.report.text.names import shortened, told_apart
from panelist.report.text.wording import Context, decimal, listed, percent
from panelist.report.text.words import Words
from panelist.report.view import View
from panelist.validation.intervals import Interval

MOST_MARKERS, LONGEST_NAME = 20, 38
ROOM_FOR_NAMES = 80  # letters, for the markers that a phone shows under the figure
MOST_FAILURES_NAMED = 2
# These words mark a note on reading the data that casts doubt on a good result.
WARNING = "derived from the outcome"


def first_screen(study: View) -> Context:
    verdict, data, words = study.verdict, study.data, study.words
    split = data.split
    cut = "" if split is None else f", split at {wording.cut(split)}"
    return {
        "signal": verdict.signal,
        "source": data.source,
        "outcome": data.outcome,
        "metric": words.metric,
        "standing": words.standing,
        "direction_heading": words.direction_heading,
        "headline": finding.headline(study),
        "lead": (
            f"{counted(data.features, 'candidate marker')} measured in {study.samples}: "
            f"{words.make_up(data)}{cut}.{_search(study)}"
        ),
        "performance": performance_card(verdict.performance, words),
        "beside": finding.beside(study),
        "rates": words.rates(study.held_out) if verdict.signal else [],
        "explained": _explained(study),
        "markers": _markers(study) if verdict.signal else [],
        "more_markers": max(0, len(verdict.panel) - MOST_MARKERS),
        "in_brief": _in_brief([study.gene(name) or name for name in verdict.panel]),
        "replicated": REPLICATED if study.replication else "",
        "about_choice": about_choice(study),
        "meaning": [] if verdict.signal else _meaning_of_no_panel(study),
        "cautions": _cautions(study),
    }


def _cautions(study: View) -> list[str]:
    cautions = study.summary.cautions
    failed = {failure.pipeline for failure in study.summary.failures}
    if len(failed) > MOST_FAILURES_NAMED:
        others = [each for each in cautions if each.partition(" failed ")[0] not in failed]
        cautions = [f"{len(failed)} pipelines had fits that failed; see Failures.", *others]
    if not study.verdict.signal:
        return cautions
    warnings = [note for note in study.data.notes if WARNING in note]
    words, weak = study.words, []
    if round(study.verdict.performance.estimate, 2) < words.useful:
        weak = [f"{_opening(words)} below {words.useful} is weak: {words.if_weak}."]
    return list(dict.fromkeys([*warnings, *cautions, *weak, finding.for_whom(study)]))


def _opening(words: Words) -> str:
    return "A" + words.a_metric[1:]


def performance_card(figure: Interval, words: Words) -> Context:
    return {
        "figure": figure,
        "start": scale_start([figure], words.chance),
        "chance": words.chance,
        "at_chance": f"{words.chance:g} guessing",
        "estimate": decimal(figure.estimate),
        "limits": words.limits(figure),
    }


def _search(study: View) -> str:
    tried = len(study.summary.pipelines)
    if study.data.optimistic:
        return ""
    if study.is_given:
        return " The panel was given, and only its weights were fitted."
    if not study.verdict.signal:
        rival = "the covariates alone" if study.verdict.added_performance else "chance"
        if tried == 1:
            return f" The method tried did not do clearly better than {rival}."
        return f" None of the {tried} methods tried did clearly better than {rival}."
    block = study.entry.block
    within = "" if block == ALL else f" The panel comes from the block {block}."
    return (f" {tried} methods were tried." if tried > 1 else "") + within


def _explained(study: View) -> list[str]:
    verdict, words = study.verdict, study.words
    sentences = [f"{_opening(words)} of {words.chance:g} is {words.at_chance} and 1 is perfect."]
    if verdict.signal:
        sentences = [words.meaning(verdict.performance)]
        # A sentence that repeats the rates yields its room to other figures.
        if not (words.repeats_rates and finding.beside(study)):
            sentences.append(words.in_practice(study.held_out))
    elif round(verdict.performance.estimate, 2) < words.chance:
        sentences.append(
            f"A figure below {words.chance:g} is common when there is little or nothing to find."
        )
    if study.data.cohorts:
        sentences.append(
            f"Samples were compared only within their {study.data.cohort}, so a difference between "
            "the cohorts counts for nothing."
        )
    if verdict.added_performance and verdict.baseline:
        sentences.append(
            f"The covariates ({listed(study.data.covariates, 5)}) reach "
            f"{decimal(verdict.baseline.performance.estimate)} alone; the markers add "
            f"{wording.gain(verdict.added_performance)}."
        )
    sentences += filter(None, [finding.about_blocks(study)])
    if verdict.p_value is not None:
        is_least = round(verdict.p_value * (verdict.permutations + 1), 6) == 1
        sentences.append(
            f"Against {counted(verdict.permutations, 'run')} with shuffled "
            f"outcomes, p = {wording.measurement(verdict.p_value, 2)}"
            + (", the smallest possible with so many." if is_least else ".")
        )
    tries = verdict.configurations
    what = "tries (methods and panel sizes)" if tries > len(study.everyone) else "tries"
    scored = "Samples were scored only by models built without them"
    if words.is_optimistic:
        scored = "The figure comes from resampling the table as it was given"
    allowance = f", and {words.the_metric} allows for picking the best of {tries:,} {what}"
    return [*sentences, f"{scored}{allowance * (tries > 1)}."]


def _markers(study: View) -> list[Context]:
    markers = study.details.markers[:MOST_MARKERS]
    room = LONGEST_NAME // (2 if any(study.gene(marker.name) for marker in markers) else 1)
    names = told_apart([marker.name for marker in markers], room)
    return [
        {
            "name": marker.name,
            "short": short,
            "gene": shortened(study.gene(marker.name) or "", room),
            "direction": study.words.direction(marker),
            "replication": (share := study.replication.get(marker.name)),
            "percent": "required" if share is None else percent(share),
        }
        for marker, short in zip(markers, names, strict=True)
    ]


def _in_brief(panel: list[str]) -> str:
    names = told_apart(panel[:MOST_MARKERS], LONGEST_NAME)
    fitting = sum(end <= ROOM_FOR_NAMES for end in accumulate(len(name) + 2 for name in names))
    return listed([*names, *panel[MOST_MARKERS:]], fitting)


def _meaning_of_no_panel(study: View) -> list[tuple[str, str]]:
    if study.data.optimistic:
        remedy = "Run the study on the table as it was measured, or test a model on new samples."
        return [("Why", finding.reason(study)), ("What would decide", remedy)]
    left_open = (
        "It does not prove that no marker exists: a weak one, or one that these methods cannot "
        "see, can go unnoticed among the candidates."
    )
    if study.is_given:
        deciding = finding.what_would_decide(study)
        return [("Why", finding.reason(study)), *[("What would decide", deciding)] * bool(deciding)]
    return [
        ("Why", finding.reason(study)),
        ("What would decide", deciding)
        if (deciding := finding.what_would_decide(study))
        else ("What it leaves open", left_open),
        (
            "What not to do",
            "Do not report the full report's markers as findings: every method names some, even "
            "in pure noise. Trying other settings until one succeeds brings the luck back in.",
        ),
        (
            "What could help",
            f"{study.words.more_samples}; fewer candidates, chosen from prior "
            "knowledge; a check that the outcome and the columns were read as you meant.",
        ),
    ]
