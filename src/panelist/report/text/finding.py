"""The verdict's finding in words, for pages, the terminal and the methods text."""

from panelist.report.text.wording import decimal
from panelist.report.view import View
from panelist.validation.verdict.finding import USEFUL_GAIN

IN_BRIEF = {"usable": "Usable panel", "inconclusive": "Inconclusive", "none": "No usable panel"}
NO_VERDICT = "No verdict: every figure is optimistic"
SAME_SOURCE = (
    "The figure is for new samples from the same source as these. Another site, assay or "
    "population can give much less, so test the panel there before relying on it."
)


def in_brief(study: View) -> str:
    return NO_VERDICT if study.data.optimistic else IN_BRIEF[study.verdict.finding]


def headline(study: View) -> str:
    verdict = study.verdict
    if study.data.optimistic:
        return NO_VERDICT
    if verdict.finding == "none":
        return "No usable panel was found"
    if verdict.finding == "inconclusive":
        if not verdict.samples_to_decide:
            return "Inconclusive: a few extreme outcomes outweigh the rest"
        return "Inconclusive: too few samples to tell"
    size, (verb, gerund, what) = (len(verdict.panel), study.words.achieved(study.held_out))
    panel = "One marker" if size == 1 else f"A panel of {size:,} markers"
    if verdict.added_performance:
        return f"{panel} adds to the covariates in {gerund} {what}"
    return f"{panel} helps to {verb} {what}"


def reason(study: View) -> str:
    """Why there is no usable panel."""
    if cause := study.data.optimistic:
        return (
            f"No sample was truly new to the models, because {cause}. Noise would score well too."
        )
    empty = "The best pipeline kept no marker when it was given all samples. "
    return empty * (not study.entry.panel) + _what_the_interval_says(study)


def _what_the_interval_says(study: View) -> str:
    verdict, words = study.verdict, study.words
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


def what_would_decide(study: View) -> str:
    if study.verdict.finding != "inconclusive":
        return ""
    if not (needed := study.verdict.samples_to_decide):
        return (
            "Correct the extreme outcomes if they are errors. If they are real, study the "
            "outcome's logarithm with --outcome-scale log, or two classes with --split."
        )
    data = study.data
    groups = f", in {round(data.groups * needed / data.samples):,} groups," if data.group else ""
    return f"About {needed:,} samples like these{groups} would probably decide."
