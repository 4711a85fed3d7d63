"""The one mechanism that weighs what the detectors propose, asks, and records."""

from collections.abc import Iterable, Mapping
from dataclasses import replace

import numpy as np

from panelist.data.meaning import questions
from panelist.data.meaning.account import ROLES, Entry, Meaning, Proposal, Standing, Topic
from panelist.data.meaning.annotations import Use
from panelist.data.meaning.table import Table
from panelist.data.meaning.trial import figure
from panelist.data.reading.options import DataOptions
from panelist.errors import Stop

_PREDICTS = 0.01  # the p-value at which a column is worth a question
_MAY_PREDICT = 0.05  # and at which a depth or clusters are worth a trial
_DIFFERENT = 0.08  # between two readings' figures; about 0.05 of AUC
_SIGNAL = 2.0  # in standard errors
_NAMED = 20  # columns of an entry


def weigh(
    proposals: Iterable[Proposal], table: Table, uses: Mapping[str, Use], options: DataOptions
) -> Meaning:
    """What was told or is evident stands. A guess stands unless it matters, and then it is asked.

    A trial decides only whether to ask: it never picks the reading that scores higher.
    """
    entries, stops, warnings, settled = [], [], [], set()
    optimistic = questions.SAW_THE_OUTCOME if options.preparation == "saw-outcome" else None
    for each in sorted(proposals, key=lambda each: (list(Topic).index(each.topic), _is_idle(each))):
        if each.topic in ROLES:
            each = replace(each, columns=[name for name in each.columns if name not in settled])
            if not each.columns:
                continue
        answer = _answer(each, uses, options)
        matters = each.standing is Standing.GUESSED and _matters(each, table)
        if matters and not answer:
            stops.append(questions.question(each, table))
        elif matters and (warning := questions.warning(each, answer, table)):
            warnings.append(warning)
        if each.topic is Topic.CLUSTERS and answer == "related":
            optimistic = optimistic or _group(each, table)
        if each.topic in ROLES:
            settled.update(each.columns)
        if sentence := questions.sentence(each, answer, uses):
            standing = Standing.TOLD if answer else each.standing
            reading, named = answer or each.reading, each.columns[:_NAMED]
            entries.append(
                Entry(
                    each.topic, reading, standing, each.evidence, named, len(each.columns), sentence
                )
            )
    if stops:
        raise Stop.together(stops)
    return Meaning(entries, warnings, optimistic)


def _is_idle(proposal: Proposal) -> bool:
    """Of two proposals for one column, the one that is known to matter goes first."""
    return proposal.stake is not None


def _answer(proposal: Proposal, uses: Mapping[str, Use], options: DataOptions) -> str | None:
    """What the user has said of it."""
    if proposal.topic in ROLES:
        # A column of the sample sheet is no marker anyway, but markers can stand in for it.
        undecided = {Use.FEATURE, Use.UNUSED} if proposal.topic is Topic.BATCH else {Use.FEATURE}
        given = [uses[name] for name in proposal.columns]
        return None if undecided & {*given} else given[0].name.lower()
    clusters = options.clusters or ("biology" if options.independent else None)
    told = {Topic.CLUSTERS: clusters, Topic.PREPARATION: options.preparation}
    return told.get(proposal.topic)


def _matters(proposal: Proposal, table: Table) -> bool:
    stake = proposal.stake
    if proposal.topic is Topic.BATCH and table.holds(table.annotation[proposal.columns[0]]):
        return False
    if stake is None:
        return True
    if proposal.topic in ROLES:
        # The samples of one site may be related, and still differ from another site's.
        rows = np.arange(len(stake)) if proposal.topic is Topic.BATCH else table.rows
        return table.fit(stake, rows).predicts(_PREDICTS)
    if not table.fit(stake).predicts(_MAY_PREDICT):
        return False
    if proposal.topic is Topic.ASSAY:
        columns = [table.place[name] for name in proposal.columns[: len(table.sampled)]]
        safer, other = (
            (table.ranked(each.values[columns]), table.groups)
            for each in (table.comparable, table.features)
        )
    elif table.can_hold_out(stake):
        safer, other = (table.scores, table.ties.joined(stake)), (table.scores, table.groups)
    else:
        return True
    strata = table.target.outcome.strata
    low, high = (figure(x, table.responses, strata, groups) for x, groups in (safer, other))
    # A forest makes more of clusters than this trial's straight line does.
    is_signal = high * np.sqrt(len(table.rows)) > _SIGNAL or proposal.topic is Topic.CLUSTERS
    return high - low > _DIFFERENT and is_signal


def _group(clusters: Proposal, table: Table) -> str | None:
    """Keep each cluster together, or else say why no figure can be held out."""
    assert clusters.stake is not None
    if not table.can_hold_out(clusters.stake):
        return questions.TOO_FEW_CLUSTERS
    table.ties.add("clusters", [f"cluster {code + 1}" for code in clusters.stake.tolist()])
    return None
