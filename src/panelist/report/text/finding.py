"""The verdict's finding in words, for pages, the terminal and the methods text."""

from typing import NamedTuple

from panelist.data.wording import counted
from panelist.report.text.wording import decimal, gain, listed
from panelist.report.view import View
from panelist.validation.verdict.finding import USEFUL_GAIN

IN_BRIEF = {"usable": "Usable panel", "inconclusive": "Inconclusive", "none": "No usable panel"}
NO_VERDICT = "No verdict: every figure is optimistic"
SAME_SOURCE = (
    "The figure is for new samples from the same source as these. Another site, assay or "
    "population can give much less, so test the panel there before relying on it."
)


def for_whom(study: View) -> str:
    if not study.verdict.new_cohort:
        return (
            "The cohorts are too small to be left out one by one. " * bool(study.data.cohorts)
            + SAME_SOURCE
        )
    found, words = study.verdict.new_cohort, study.words
    own = f"The main figure is for new samples from these {study.data.sites} cohorts."
    if (found.prediction or found.mean).low > words.chance:
        return f"{own} For another site, go by the figure for a new cohort."
    return (
        f"{own} They cannot tell whether the panel works at another site, where it could be no "
        f"better than {words.at_chance}."
    )


class Beside(NamedTuple):
    name: str
    figure: str
    about: str = ""  # for those who point at it


def beside(study: View) -> list[Beside]:
    """The figures that the panel's should be held against."""
    verdict, words, others = study.verdict, study.words, []
    if found := verdict.new_cohort:
        about = "Each cohort was left out in turn, and the whole search repeated without it"
        others.append(Beside("In a new cohort, on average", words.interval(found.mean), about))
        if found.prediction:
            name, about = "In any one new cohort, expect", "The 95% prediction interval"
            others.append(Beside(name, words.limits(found.prediction), about))
    if other := verdict.yardstick:
        name, figure = f"A fresh search for {counted(len(other.panel), 'marker')}", ""
        if not study.is_given:
            name, figure = f"{listed(other.panel, 3)} alone", f"; the others add {gain(other.gain)}"
        others.append(Beside(name, words.interval(other.performance) + figure, listed(other.panel)))
    if (compact := verdict.compact) and compact.size < len(verdict.panel):
        names = [study.known_as(name) for name in compact.panel]
        is_head = set(compact.panel) == set(verdict.panel[: compact.size])
        first = "The first marker" if compact.size == 1 else f"The first {compact.size} markers"
        name = first if is_head else f"A compact panel of {compact.size}"
        name += " with the covariates" if study.data.covariates else " alone" * is_head
        others.append(Beside(name, words.interval(compact.performance), listed(names)))
    if verdict.overall_level:
        name = "A plain average of all markers, with none chosen"
        about = "Samples of one outcome are higher or lower in most markers at once"
        others.append(Beside(name, words.interval(verdict.overall_level), about))
    return others


def about_blocks(study: View) -> str:
    """Whether the other assays are worth measuring, beside the one that does best alone."""
    family = study.name.removesuffix(f"@{study.entry.block}")
    if (
        not (own := [x for x in study.summary.blocks if x.pipeline == family])
        or not study.verdict.signal
    ):
        return ""
    best = min(own, key=lambda each: each.gain.estimate)
    others, found = listed([each.block for each in own if each is not best]), best.gain
    worth = f"These samples do not show that measuring {others} is worth its cost"
    if found.low > 0:
        worth = f"So {others} clearly adds something"
    elif found.high < USEFUL_GAIN:
        worth = f"So measuring {others} as well is not worth its cost"
    alone = decimal(study.at(best.alone).at_chosen_size.estimate)
    return f"Alone, {best.block} reaches {alone}, and {others} adds {gain(found)}. {worth}."


def in_brief(study: View) -> str:
    return NO_VERDICT if study.data.optimistic else IN_BRIEF[study.verdict.finding]


def headline(study: View) -> str:
    verdict = study.verdict
    if study.data.optimistic:
        return NO_VERDICT
    if verdict.finding == "none":
        return "Your panel is of no use here" if study.is_given else "No usable panel was found"
    if verdict.finding == "inconclusive":
        if not verdict.samples_to_decide:
            return "Inconclusive: a few extreme outcomes outweigh the rest"
        return "Inconclusive: too few samples to tell"
    size, (verb, gerund, what) = (len(verdict.panel), study.words.achieved(study.held_out))
    panel = "One marker" if size == 1 else f"A panel of {size:,} markers"
    if study.is_given:
        panel = "Your marker" if size == 1 else f"Your panel of {size:,} markers"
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
        which = "this panel" if study.is_given else "the best model that was found"
        return f"For {which}, the interval rules out {useful}."
    if added and added.low <= 0:
        return (
            "The data neither show that the markers add to the covariates, nor rule out a gain "
            f"of {decimal(max(added.high, USEFUL_GAIN))}."
        )
    unlucky = (
        f" The figure fell below {words.at_chance} by bad luck, so its interval is too low by "
        "as much."
    )
    return (
        f"The data neither show that {'the' if study.is_given else 'a'} panel beats "
        f"{words.at_chance}, nor rule out {words.a_metric} of "
        f"{decimal(max(figure.high, words.useful))}."
    ) + unlucky * (round(figure.high, 2) < words.useful and figure.estimate < words.chance)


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
