"""The user's blocks, and the assays in each: as told, or else as the values suggest."""

from collections.abc import Collection, Sequence

import numpy as np

from panelist.arrays import Bools, Ints
from panelist.data.dataset import Assay
from panelist.data.meaning.account import Proposal, Standing, Topic
from panelist.data.meaning.detectors.assays import PLAIN, SCALED, Candidate, candidates
from panelist.data.meaning.table import Table
from panelist.data.preparation.cohort import tie_breakers
from panelist.data.reading.cells.columns import Gathered
from panelist.data.reading.layout import names
from panelist.data.reading.layout.tables import Layout
from panelist.data.reading.options import DataOptions
from panelist.data.wording import listing, quoted
from panelist.errors import InputError, suggestion


def assays_of(
    table: Table,
    blocks: dict[str, Ints],
    is_measured: Bools,
    given: Sequence[str],
    usual: Sequence[object],
) -> tuple[list[Assay], list[Proposal]]:
    """`given` holds the values of --assay, each for a block, for a column's set, or for all.

    `usual` has, for each feature, the assay that the format of its file holds.
    """
    features = table.features
    asked = {key: holds for key, _, holds in (each.rpartition("=") for each in given)}
    for key in asked.keys() - {"", *blocks, *features.names}:
        raise InputError(
            f"--assay names {key!r}, which is no column and no --block.{suggestion(key, blocks)}"
        )
    is_numeric = is_measured.copy()
    is_numeric[list(features.levels)] = False
    rest = np.setdiff1d(np.arange(len(features)), np.hstack([[], *blocks.values()]))
    assays, proposals = [], []
    for block, members in (blocks | {"": rest}).items():
        members, own = members[is_numeric[members]], list[Assay]()
        of_block = asked.get(block, asked.get("", "auto"))
        is_plain = of_block == PLAIN and asked.keys() <= {"", *blocks}
        formats = {usual[at] for at in members.tolist()}
        of_format = str(formats.pop() or "") if len(formats) == 1 else None
        found = [] if is_plain else list(candidates(table, members, of_format))
        if of_block not in ("auto", PLAIN) and not found and len(members):
            found = [Candidate(members)]
        for each in found:
            by_column = (asked[key] for key in asked if table.place.get(key, -1) in each.columns)
            is_meant = each.holds != PLAIN or each is found[0] or len(each.columns) >= 20
            holds = next(by_column, of_block if is_meant else PLAIN)
            if holds != "auto":
                each = Candidate(each.columns, holds, "as asked", Standing.TOLD)
            if each.holds != PLAIN:
                own.append(Assay(block or None, each.holds, _on_its_scale(table, each)))
                proposals.append(_proposal(table, each, own[-1].columns, block))
        plain = np.setdiff1d(members, np.hstack([[], *(each.columns for each in own)]))
        if not own and (len(members) or not blocks):
            own.append(Assay(block or None, PLAIN, plain.astype(np.int64)))
            told = (
                ("as asked", Standing.TOLD)
                if of_block == PLAIN
                else ("by the values", Standing.EVIDENT)
            )
            proposals.append(_proposal(table, Candidate(members, PLAIN, *told), members, block))
        elif len(plain):
            others = listing([features.names[at] for at in plain.astype(np.int64).tolist()])
            table.notes.append(f"Beside the assay, these columns are taken as they are: {others}.")
        assays += own
    return assays, proposals


def _proposal(table: Table, found: Candidate, columns: Ints, block: str) -> Proposal:
    named = [table.features.names[at] for at in np.sort(columns).tolist()]
    return Proposal(
        Topic.ASSAY, found.holds, found.evidence, named, found.standing, found.depths, block or None
    )


def _on_its_scale(table: Table, found: Candidate) -> Ints:
    """In an order of their own, so that no draw depends on that of the file's columns."""
    features, columns = table.features, found.columns
    if found.holds != SCALED:
        least = np.fmin.reduce(features.values, axis=1, where=features.values > -np.inf, initial=0)
        columns = columns[least[columns] >= 0]
    if len(columns) < max(2, len(found.columns) / 2):
        raise InputError(
            f"--assay {found.holds} needs several numeric columns without negative values. If the "
            "values are logged or centred already, give --assay plain."
        )
    return columns[np.argsort(tie_breakers([features.names[at] for at in columns.tolist()]))]


def blocks_of(
    options: DataOptions,
    layout: Layout,
    gathered: Gathered,
    left_out: Collection[str],
    notes: list[str],
) -> dict[str, Ints]:
    feature_names = gathered.columns.names
    blocks = {}
    is_feature = np.array([name not in left_out for name in feature_names], bool)
    claimed = ~is_feature
    for name, of_block in options.block_globs.items():
        members = gathered.among(names.matching("--block", of_block, layout.tables)) & is_feature
        # Later blocks take what is left, so that 'clinical=*' can follow 'genetic=rs*'.
        if (shared := members & claimed).any():
            notes.append(
                f"{shared.sum():,} features that match the block {quoted(name)} stay in an "
                "earlier block."
            )
        blocks[name] = np.flatnonzero(members & ~claimed)
        if not len(blocks[name]):
            raise InputError(
                f"--block {name}: its columns in {layout.file} are no features, or "
                "belong to an earlier block. Change its pattern, or name them in --keep."
            )
        claimed |= members
    found = {name: gathered.origins[:, 0] == at for at, name in enumerate(layout.blocks)}
    found |= {name: gathered.among(own) for name, own in layout.found_blocks.items()}
    for name, own in found.items():
        members = own & ~claimed
        if members.any() and name not in blocks:
            blocks[name], claimed = np.flatnonzero(members), claimed | members
    if blocks and not claimed.all():
        outside = [feature_names[column] for column in np.flatnonzero(~claimed)]
        notes.append(f"Features in no block ({len(outside):,}): {listing(outside)}.")
    return blocks
