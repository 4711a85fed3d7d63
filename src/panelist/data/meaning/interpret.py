"""From a laid-out table to its features and their meaning: the detectors, in their order."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from panelist.arrays import Bools, Ints
from panelist.data.dataset import Assay, Columns
from panelist.data.meaning.account import Meaning, Proposal, Standing, Topic
from panelist.data.meaning.annotations import Annotation, Use, find_annotations
from panelist.data.meaning.blocks import assays_of, blocks_of
from panelist.data.meaning.cohorts import Cohorts, find_cohorts
from panelist.data.meaning.detectors import batches, follow_up, restatements
from panelist.data.meaning.detectors.bookkeeping import BY_NAME, PEOPLE, bookkeeping
from panelist.data.meaning.detectors.clusters import clusters
from panelist.data.meaning.detectors.matching import matched_sets
from panelist.data.meaning.detectors.preparation import prepared_with_the_outcome
from panelist.data.meaning.detectors.relatives import relatives
from panelist.data.meaning.table import Table
from panelist.data.meaning.ties import Ties, tie_by_names
from panelist.data.meaning.trial import stretches
from panelist.data.meaning.weighing import weigh
from panelist.data.reading.cells.columns import gather
from panelist.data.reading.cells.reader import CellReader
from panelist.data.reading.layout.tables import Layout
from panelist.data.reading.options import DataOptions
from panelist.data.reading.several.strands import on_one_strand
from panelist.data.reading.targets.target import Target
from panelist.data.taxa import other_ranks

Detector = Callable[[Table], Iterable[Proposal]]

# These see only the annotations. Of two that claim a column, the earlier has it.
OF_COLUMNS: list[Detector] = [
    batches.named_batches,
    bookkeeping,
    follow_up.named_follow_up,
    restatements.recorded_in_one_class,
]
# These see the features, their assays and the groups.
OF_VALUES: list[Detector] = [
    matched_sets,
    restatements.restatements,
    batches.shifting_batches,
    clusters,
    prepared_with_the_outcome,
]
MOST_BATCHES = 7  # that a figure can tell apart


@dataclass(frozen=True, eq=False)
class Interpreted:
    meaning: Meaning
    features: Columns
    blocks: dict[str, Ints]
    assays: list[Assay]
    ties: Ties
    cohorts: Cohorts | None
    batches: list[Columns]  # as labels, for a figure
    notes: list[str]  # beside the meaning's own sentences


def interpret(
    layout: Layout,
    readers: Sequence[CellReader],
    uses: Sequence[np.ndarray],
    target: Target,
    options: DataOptions,
) -> Interpreted:
    """Raises one `Stop` with every question that is open. It marks the cohorts in `uses`."""
    data, rows = layout.tables[0], readers[0].rows
    annotations = find_annotations(layout, uses, rows)
    follow_up.refuse_censored_time(annotations, target)
    sites: list[Annotation] = []
    if cohorts := find_cohorts(layout, rows, annotations, target, options):
        target = replace(target, outcome=replace(target.outcome, cohorts=cohorts.codes))
        sites = [each for each in annotations if each.name == cohorts.column]
        annotations = [each for each in annotations if each not in sites]
        for each, use in zip(layout.tables, uses, strict=True):
            is_cohort = np.array([name == cohorts.column for name in each.names])
            use[is_cohort & (use != Use.COVARIATE)] = Use.COHORT
    use_of = {
        name: use
        for each, own in zip(layout.tables, uses, strict=True)
        for name, use in zip(each.names, own, strict=True)
        if use is not Use.DUPLICATE
    }
    ties = tie_by_names(layout, rows, options, target.sets)
    _group_an_order(annotations, ties)
    is_matrix = all(each.is_matrix for each in layout.tables[: layout.measured])
    table = Table(layout.file, is_matrix, data.rows, target, annotations, ties)

    def note_roles(proposals: Iterable[Proposal]) -> None:
        for each in proposals:
            for name in each.columns:
                known = table.roles.get(name)
                if not known or (known.standing is Standing.GUESSED and each.stake is None):
                    table.roles[name] = each

    def left_out() -> set[str]:
        return {name for name in table.roles if use_of[name] is Use.FEATURE}

    def is_feature() -> Bools:
        dropped = left_out()
        return np.array([name not in dropped for name in table.features.names], bool)

    note_roles(
        Proposal(Topic.BOOKKEEPING, PEOPLE, BY_NAME, [name], Standing.TOLD)
        for name in ties.subjects
    )
    note_roles(proposal for detector in OF_COLUMNS for proposal in detector(table))
    # A guess stays among the features until the values have had their say.
    unread = {name for name in left_out() if _is_settled(table, name)}
    chosen = [
        np.flatnonzero(
            ((use == Use.FEATURE) & [name not in unread for name in each.names]) | (use == Use.KEPT)
        )
        for each, use in zip(layout.tables, uses, strict=True)
    ]
    gathered = gather(readers, chosen, options.gap)
    ranks, note = other_ranks(gathered.columns) if "plain" not in options.assay else (set(), None)
    if note:
        gathered = gathered.without(ranks)
        table.notes.append(note)
    if cohorts:
        gathered = replace(
            gathered, columns=on_one_strand(gathered.columns, cohorts.codes, table.notes)
        )
    table.features = gathered.columns
    note_roles(follow_up.follow_up_by_values(table))
    blocks = blocks_of(options, layout, gathered, left_out(), table.notes)
    is_measured = (gathered.origins[:, 0] < layout.measured) & is_feature()
    usual = [layout.tables[at].reading.get("usual_assay") for at in gathered.origins[:, 0].tolist()]
    table.is_told_plain = "plain" in options.assay
    table.assays, proposals = assays_of(table, blocks, is_measured, options.assay, usual)
    if not options.independent:
        note_roles(relatives(table))
    proposals += [*dict.fromkeys(table.roles.values()), *ties.proposals]
    proposals += [proposal for detector in OF_VALUES for proposal in detector(table)]
    # A column that is no candidate cannot mislead by itself, but markers may stand in for a batch.
    proposals = [
        each
        for each in proposals
        if each.topic not in (Topic.RESTATEMENT, Topic.BOOKKEEPING)
        or not layout.passed_over.issuperset(each.columns)
    ]
    if cohorts:
        proposals.append(cohorts.proposal(Standing.TOLD if options.cohort else Standing.EVIDENT))
    meaning = weigh(proposals, table, use_of, options)

    is_kept = is_feature()
    moved = is_kept.cumsum() - 1
    suspects = {name for each in proposals if each.topic is Topic.BATCH for name in each.columns}
    batch_like = [each for each in annotations if each.name in suspects]
    return Interpreted(
        meaning,
        table.features if is_kept.all() else gathered.without(left_out()).columns,
        {name: moved[each[is_kept[each]]] for name, each in blocks.items()},
        [replace(x, columns=moved[x.columns[is_kept[x.columns]]]) for x in table.assays],
        ties,
        cohorts,
        [_as_labels(x) for x in sites + batch_like if len(x.levels) > 1],
        table.notes,
    )


def _is_settled(table: Table, name: str) -> bool:
    column = table.annotation.get(name)
    return table.roles[name].standing is not Standing.GUESSED or not column or column.is_text


def _group_an_order(annotations: list[Annotation], ties: Ties) -> None:
    for column in annotations:
        if column.use is Use.GROUP and column.sets is not column.codes:
            keys = [f"stretch {each + 1}" for each in column.sets]
            ties.notes.clear()
            ties.link(column.name, keys, f"lie next to each other in {column.name!r}")


def _as_labels(column: Annotation) -> Columns:
    """Many dates or numbers become quarters of their order; of many names, the rarer are pooled."""
    codes, levels, is_known = column.codes.copy(), column.levels, column.codes >= 0
    if len(levels) > MOST_BATCHES and (column.is_date or not column.is_text):
        is_known &= np.isfinite(column.positions)
        codes[is_known] = stretches(column.positions[is_known], 4)
        levels = [f"quarter {number}" for number in range(1, 5)]
    elif len(levels) > MOST_BATCHES:
        largest = np.sort(np.argsort(-column.counts, kind="stable")[: MOST_BATCHES - 1])
        codes = np.where(np.isin(codes, largest), np.searchsorted(largest, codes), len(largest))
        levels = [*(levels[code] for code in largest), "all others"]
    return Columns([column.name], np.where(is_known, codes, np.nan)[None], {0: tuple(levels)})
