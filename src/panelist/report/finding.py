"""The verdict's finding in words, for pages, the terminal and the methods text."""

from panelist.report.wording import decimal
from panelist.report.words import of_study
from panelist.study.results.schema.result import Summary
from panelist.validation.verdict.finding import USEFUL_GAIN

IN_BRIEF = {"usable": "Usable panel", "inconclusive": "Inconclusive", "none": "No usable panel"}
NO_VERDICT = "No verdict: every figure is optimistic"
SAME_SOURCE = (
    "The figure is for new samples from the same source as these. Another site, assay or "
    "population can give much less, so test the panel there before relying on it."
)


def in_brief(summary: Summary) -> str:
    return NO_VERDICT if summary.data.optimistic else IN_BRIEF[summary.verdict.finding]


def headline(summary: Summary) -> str:
    verdict = summary.verdict
    if summary.data.optimistic:
        return NO_VERDICT
    if verdict.finding == "none":
        return "No usable panel was found"
    if verdict.finding == "inconclusive":
        if not verdict.samples_to_decide:
            return "Inconclusive: a few extreme outcomes outweigh the rest"
        return "Inconclusive: too few samples to tell"
    size, (verb, gerund, what) = (
        len(verdict.panel),
        of_study(summary).achieved(summary.best.held_out),
    )
    panel = "One marker" if size == 1 else f"A panel of {size:,} markers"
    if verdict.added_performance:
        return f"{panel} adds to the covariates in {gerund} {what}"
    return f"{panel} helps to {verb} {what}"


def reason(summary: Summary) -> str:
    """Why there is no usable panel."""
    if cause := summary.data.optimistic:
        return f"No sample was truly held out, because {cause}. Noise would score well too."
    empty = "The best pipeline kept no marker when it was given all samples. "
    return empty * (not summary.best.panel) + _what_the_interval_says(summary)


def _what_the_interval_says(summary: Summary) -> str:
    verdict, words = summary.verdict, of_study(summary)
    figure, added = verdict.performance, verdict.added_performance
    if verdict.finding == "none":
        useful = f"{words.a_metric} of {decimal(words.useful)} or more"
        if figure.high >= words.useful:
            useful = f"a gain of {USEFUL_GAIN:g} or more over the covariates"
        return f"For the best model that was found, the interval rules out {useful}."
    if added and added.low <= 0:
        return (
            "The data neither show that the markers add to the covariates, nor rule out a gain "
            f"of {decimal(max(added.high, USEFUL_GAIN))}."
        )
    return (
        f"The data neither show that a panel beats {words.at_chance}, nor rule out "
        f"{words.a_metric} of {decimal(max(figure.high, words.useful))}."
    )


def what_would_decide(summary: Summary) -> str:
    if summary.verdict.finding != "inconclusive":
        return ""
    if not (needed := summary.verdict.samples_to_decide):
        return (
            "Correct the extreme outcomes if they are errors. If they are real, study the "
            "outcome's logarithm with --outcome-scale log, or two classes with --split."
        )
    data = summary.data
    groups = f", in {round(data.groups * needed / data.samples):,} groups," if data.group else ""
    return f"About {needed:,} samples like these{groups} would probably decide."
