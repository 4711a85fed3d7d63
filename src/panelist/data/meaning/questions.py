"""Entries in the lab's words: what was done, what is asked, and the options that answer."""

from collections.abc import Mapping
from typing import Any

from panelist.data.meaning import vocabulary
from panelist.data.meaning.account import ROLES, Proposal, Standing, Topic
from panelist.data.meaning.annotations import Annotation, Use
from panelist.data.meaning.cohorts import Cohorts
from panelist.data.meaning.detectors.batches import SITE
from panelist.data.meaning.table import Table
from panelist.data.wording import counted, listing
from panelist.errors import Choice, Stop

SAW_THE_OUTCOME = "the outcome of these samples played a part in making the table"
TOO_FEW_CLUSTERS = "the samples come from too few animals, batches or populations to hold some out"

_NO_VERDICT = "every figure is labelled optimistic, and there is no verdict"
# What an assay's values are to a lab, and what is done to them.
_ASSAYS = {
    "counts": ("sequencing reads", "freed of sequencing depth and logged"),
    "shares": ("relative abundances", "logged in a way that suits zeros"),
    "scaled": ("reads that were scaled or logged", "turned back into reads, and freed of depth"),
    "intensity": (
        "an instrument's raw signals",
        "logged and freed of loading; a zero or a gap means not detected",
    ),
    "plain": ("", "not normalised across markers"),
}
_TOLD = {
    "kept": "competes as a marker",
    "covariate": "is a covariate",
    "group": "keeps samples together",
    "excluded": "is left out",
    "related": "each cluster stays on one side of every split, where there are enough of them",
    "biology": "they are taken for real differences between people",
    "blind": "the table is taken as made without the outcome of these samples",
    "saw-outcome": _NO_VERDICT,
}


def sentence(proposal: Proposal, answer: str | None, uses: Mapping[str, Use]) -> str | None:
    """What was done about it, unless nothing was."""
    topic, reading, evidence = proposal.topic, proposal.reading, proposal.evidence
    names = listing(proposal.columns)
    if topic in ROLES and answer:
        told = _TOLD.get(answer)
        return told and f"As told, {names} {told}. It looked like {reading} ({evidence})."
    if answer:
        return f"{_capital(evidence)}. As told, {_TOLD[answer]}."
    is_idle = proposal.standing is Standing.GUESSED
    if topic in ROLES:
        if all(uses[name] is not Use.FEATURE for name in proposal.columns):
            return None
        return (
            f"Left out as {reading}, and so no feature unless --keep names it: {names} "
            f"({evidence}{'; it does not predict the outcome' * is_idle})."
        )
    if topic is Topic.ASSAY:
        block = f" of {proposal.block!r}" if proposal.block else ""
        return (
            f"The assay{block} is {reading!r} in {counted(len(proposal.columns), 'column')} "
            f"({evidence}): values are {_ASSAYS[reading][1]}."
            + " A quick trial found no signal that this removes." * is_idle
            + " --assay changes that." * (evidence != "as asked")
        )
    if topic is Topic.COHORTS:
        return (
            f"{names} names the cohorts ({evidence}). Samples are compared only within their "
            "cohort, and each that is large enough is left out in turn."
        ) + " --exclude turns this off." * (proposal.standing is not Standing.TOLD)
    if topic is Topic.MATCHING:
        return (
            f"{names} names the matched sets ({evidence}). A case is compared only with the "
            "controls of its set, and a set stays on one side of every split."
        )
    if topic is Topic.GROUPS:
        return f"{evidence} --independent turns this off."
    return f"{_capital(evidence)}. A quick trial found that the result does not depend on that."


def warning(proposal: Proposal, answer: str | None, table: Table) -> str | None:
    """Of a batch that the user has let pass."""
    fates = {"kept": "competed as a feature", "excluded": "was left out"}
    if proposal.topic is not Topic.BATCH:
        return None
    if answer == "group" and table.annotation[proposal.columns[0]].is_order:
        fates["group"] = "could only partly be held out"
    # A word in a name says nothing more once the user has called the column a marker.
    if answer not in fates or (answer == "kept" and proposal.stake is not None):
        return None
    return (
        f"{listing(proposal.columns)} clearly predicts the outcome. It {fates[answer]}, so markers "
        "may stand in for it, and the figure may not hold in another cohort."
    )


def question(proposal: Proposal, table: Table) -> Stop:
    """What was seen, and the answers, of which the first is the safer."""
    topic, evidence, columns = proposal.topic, proposal.evidence, proposal.columns
    if topic in ROLES:
        seen = f"In {table.file}, {listing(columns)} looks like {proposal.reading} ({evidence})."
        if (column := table.annotation.get(columns[0])) and not (
            column.is_text and column.is_order
        ):
            counts = table.by_class(column.stake, column.levels)
            seen += f" It goes with the outcome: {counts}."
        text, answers = f"{seen} What is it", _roles(proposal, table)
    elif topic is Topic.ASSAY:
        assert proposal.stake is not None
        values, done = _ASSAYS[proposal.reading]
        text = (
            f"In {table.file}, {counted(len(columns), 'column')} ({listing(columns, 3)}) look like "
            f"{values} ({evidence}). A sample's total over them goes with the outcome "
            f"({table.by_class(proposal.stake.round())}), and the result depends on whether that "
            "is biology. What do they hold"
        )
        is_one = sum(each.holds != "plain" for each in table.assays) == 1 and not proposal.block
        key = "" if is_one else f"{columns[0]}="
        answers = {
            f"{values}, whose total depends on how much was loaded or sequenced: they are {done}": {
                "assay": [key + proposal.reading]
            },
            "amounts that can truly all rise together, such as blood counts or titres: they are "
            "taken as they are": {"assay": [key + "plain"]},
        }
    elif topic is Topic.MATCHING:
        text = (
            f"In {table.file}, {listing(columns[:1])} looks like {proposal.reading} ({evidence}). "
            "Were the controls chosen for each case, such as by age and sex"
        )
        answers = _designs(proposal, table)
    elif topic is Topic.CLUSTERS:
        assert proposal.stake is not None
        text = (
            f"In {table.file}, {evidence}. They go with the outcome: "
            f"{table.by_class(proposal.stake)}. What are the clusters"
        )
        follows = "whole clusters are held out"
        if not table.can_hold_out(proposal.stake):
            follows = f"they are too few to hold out, so {_NO_VERDICT}"
        answers = {
            f"{proposal.reading}, or you do not know: {follows}": {"clusters": "related"},
            "kinds of patient or disease that new samples will show too: the panel may use them": {
                "clusters": "biology"
            },
        }
    else:
        text = (
            f"In {table.file}, {evidence}. Were the markers chosen, the values filled, rounded or "
            "corrected, or rows added, by the outcome of these same samples or for each class apart"
        )
        answers = {
            f"yes: {_NO_VERDICT}; for a verdict, give the table as it was before": {
                "preparation": "saw-outcome"
            },
            "no, all samples were treated alike, and any choice of markers came from other "
            "samples: the study runs as usual": {"preparation": "blind"},
        }
    choices = [
        Choice(label + " (safer if unsure)" * (at == 0 and len(answers) > 1), options)
        for at, (label, options) in enumerate(answers.items())
    ]
    return Stop.asking(topic.value, f"{text}?", choices, columns[:100])


def _roles(proposal: Proposal, table: Table) -> dict[str, dict[str, Any]]:
    columns, what = proposal.columns, proposal.reading
    keep = {"a real marker, known before the outcome is: it competes": {"keep": columns}}
    if proposal.topic is not Topic.BATCH:
        return {f"{what}: it is left out": {"exclude": columns}} | keep
    column = table.annotation[columns[0]]
    ignore = {
        "of no concern: it is left out, and markers may stand in for it": {"exclude": columns}
    }
    if column.is_sample_id:
        return ignore
    answers: list[tuple[str, dict[str, Any]]] = [
        (f"{what}: markers must add to what it tells", {"covariate": columns})
    ]
    is_free = all(each.use is not Use.GROUP for each in table.annotations)
    is_amount = not (column.is_text or column.is_whole)
    if is_free and not is_amount and table.can_hold_out(column.sets):
        held_out = "a stretch of time or a place: the panel is tested on one that it never saw"
        # A drift goes on across the stretches of an order, so holding them out is no full cure.
        answers.insert(int(column.is_order), (held_out, {"group": column.name}))
    if _may_be_cohorts(column, proposal, table):
        within = "a site or study: samples are compared within it, and each is left out in turn"
        answers.insert(0, (within, {"cohort": column.name}))
    return dict(answers) | ignore | keep


def _designs(proposal: Proposal, table: Table) -> dict[str, dict[str, Any]]:
    name = proposal.columns[0]
    answers: dict[str, dict[str, Any]] = {
        "yes: each case is compared with its own controls, and the model gives a score but no "
        "risk": {"matched": name}
    }
    if all(each.use is not Use.GROUP for each in table.annotations):
        answers[
            "the samples of a set belong together, but each is to be judged by itself: a set "
            "only stays on one side of every split"
        ] = {"group": name}
    return answers | {"no, it means nothing: it is left out": {"exclude": proposal.columns}}


def _may_be_cohorts(column: Annotation, proposal: Proposal, table: Table) -> bool:
    if table.cohorts is not None or proposal.reading != SITE or not column.is_category:
        return False
    if column.is_order or vocabulary.is_plate(column.name):
        return False
    return not Cohorts.of(column.name, column.keys).obstacle(table.target.outcome)


def _capital(text: str) -> str:
    return text[:1].upper() + text[1:]
