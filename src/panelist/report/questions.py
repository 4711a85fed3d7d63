"""The answers to the questions after the panel, in sentences for pages and the terminal."""

from panelist.data.wording import counted
from panelist.report import wording
from panelist.report.finding import what_would_decide
from panelist.report.words.base import Words
from panelist.study.results.schema.result import Summary
from panelist.validation.questions.associations.discoveries import Discoveries
from panelist.validation.questions.versus import Versus

DESCRIPTIVE = (
    "These associations describe the whole cohort, and never feed the panel. A small q makes a "
    "marker neither a cause nor a member of the panel."
)
USUAL_WIDTH = 0.1


def discoveries(found: Discoveries) -> str:
    return (
        f"{f'{found.found:,}' if found.found else 'None'} of the "
        f"{counted(found.tested, 'feature')} tested one by one "
        f"{'has' if found.found < 2 else 'have'} q ≤ {found.rate:g}."
    )


def about_associations(summary: Summary) -> list[str]:
    if not (found := summary.associations):
        return []
    data = summary.data
    grouped = f"Each of the {data.groups:,} groups counts as one subject."
    if found.within_sites:
        grouped = f"Samples are compared within each of the {data.groups:,} groups, taken as sites."
    return [discoveries(found), *[grouped] * bool(data.group), DESCRIPTIVE]


def against(test: Versus, words: Words) -> str:
    if not (test.gain and test.panel and test.test):
        return f"The samples that have {test.column} allow no comparison: {test.obstacle}."
    gain, rival = test.gain, test.column + " with the covariates" * test.with_covariates
    reading = (
        "beats" if gain.low > 0 else "is worse than" if gain.high < 0 else "is not shown to beat"
    )
    sentences = [
        f"The panel {reading} {rival}: {words.metric} {wording.decimal(test.panel.estimate)} "
        f"against {wording.decimal(test.test.estimate)}, a gain of {wording.gain(gain)}"
        + (f", in the {test.samples:,} samples that have it." if test.left_out else ".")
    ]
    if point := test.point:
        sentences.append(
            f"That test has only two values, so its AUC understates it. At its specificity of "
            f"{wording.interval(point.specificity)}, its sensitivity is "
            f"{wording.interval(point.sensitivity)} and the panel's "
            f"{wording.interval(point.panel_sensitivity)}."
        )
    if test.fitted_here:
        sentences.append(
            "The study did not include that test, so it was fitted to these samples, which "
            "favours it."
        )
    return " ".join(sentences)


def sample_size(summary: Summary, words: Words) -> list[str]:
    deciding = list(filter(None, [what_would_decide(summary)]))
    if not (learning := summary.learning):
        return deciding
    if not summary.verdict.signal:
        if learning.detectable is None:
            return ["This cohort is too small to show even a perfect panel clearly.", *deciding]
        return [
            f"This cohort could have detected a panel with {words.a_metric} of about "
            f"{wording.decimal(learning.detectable)} or more. A weaker one may exist.",
            *deciding,
        ]
    sentences = []
    if learning.projection:
        last = learning.projection[-1]
        sentences.append(
            f"With {last.samples:,} samples, a cautious projection gives {words.a_metric} of "
            f"{words.interval(last.performance)}."
        )
    return sentences + [
        f"A validation cohort needs about {each.samples:,} samples for a 95% interval "
        f"{each.width:g} wide."
        for each in learning.validation
        if each.width == USUAL_WIDTH
    ]


def target(summary: Summary) -> str:
    """What came of --specificity or --sensitivity."""
    measures = summary.best.held_out
    for name in ("specificity", "sensitivity"):
        if aim := summary.settings.get(name):
            return (
                f"With the threshold set for a {name} of {wording.fine_percent(aim)}, the held-out "
                f"sensitivity was {wording.bounded(measures.sensitivity)} and the specificity "
                f"{wording.bounded(measures.specificity)}."
            )
    return ""


def price(summary: Summary) -> str:
    if summary.verdict.price is None:
        return ""
    budget = summary.settings.get("budget")
    within = f", of a budget of {wording.cut(budget)}" if budget else ""
    return f"The panel's price is {wording.cut(summary.verdict.price)}{within}."


def for_methods(summary: Summary, words: Words) -> list[str]:
    learning, metric = summary.learning, words.metric
    covariates = " and the covariates" if summary.data.covariates else ""
    tests = wording.listed([each.column for each in summary.comparisons])
    columns = wording.listed(list(dict.fromkeys(each.column for each in summary.subgroups)))
    sentences = [
        _associations(summary),
        tests
        and f"The panel was compared with {tests} by the paired difference in held-out {metric}, "
        "among the samples that had the test and with the same correction for the choice. The "
        f"direction or model of the test{covariates} was learnt from training samples.",
        *(against(each, words) for each in summary.comparisons),
        columns
        and f"The held-out {metric} was also computed within each level of {columns}, without "
        "refitting, and with no allowance for the number of levels.",
    ]
    if learning and len(learning.curve) > 1:
        sizes = wording.listed([each.samples for each in learning.curve[:-1]])
        sentences.append(
            f"A learning curve repeated the chosen pipeline on subsamples of about {sizes} "
            "samples. Its projection takes half of the growth of a power law through the points."
        )
    return sentences + sample_size(summary, words)


def _associations(summary: Summary) -> str:
    if not (found := summary.associations) or not found.tested:
        return ""
    data = summary.data
    test = "a Cox model" if data.kind == "survival" else "a moderated t-test (Smyth 2004)"
    groups = "the groups as sites" if found.within_sites else "the groups"
    allowing = ["the covariates"] * bool(data.covariates) + [groups] * bool(data.group)
    return (
        f"For description only, each feature was tested on all samples by {test}"
        + (f", allowing for {wording.listed(allowing)}" if allowing else "")
        + "; q-values control the false discovery rate (Benjamini and Hochberg 1995). These tests "
        f"had no part in choosing the panel. {discoveries(found)}"
    )
