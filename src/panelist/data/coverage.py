"""Blocks that only some samples have. The study would drop them, or fill in whole assays."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import takewhile

import numpy as np

from panelist.arrays import Bools, Ints
from panelist.data.meaning.annotations import Use
from panelist.data.reading.cells.raw import RawTable, chunks, word_codes
from panelist.data.reading.cells.spelling import Form, parsed
from panelist.data.reading.layout import names
from panelist.data.reading.layout.tables import Layout
from panelist.data.reading.options import DataOptions
from panelist.data.reading.targets.losses import FEW, lost_rows, uneven_loss
from panelist.data.reading.targets.target import Target
from panelist.data.wording import counted, listing, quoted, together
from panelist.errors import Choice, InputError, Stop, suggestion

_FEWEST_SAMPLES, _FEWEST_OF_A_CLASS = 10, 5  # with which any study runs
_FEWEST_NAMED, _FEWEST_UNNAMED = 3, 10  # columns; the gaps of fewer are ordinary gaps
_FILLED = 0.8  # of an unnamed block's cells, in the samples that have it
_GLANCE = 32  # rows


@dataclass(frozen=True, eq=False)
class Block:
    columns: list[Ints]  # in each table
    has: Bools  # for each sample

    @property
    def size(self) -> int:
        return sum(map(len, self.columns))


def covered(
    layout: Layout, rows: Ints, uses: Sequence[np.ndarray], target: Target, options: DataOptions
) -> tuple[Bools, DataOptions, list[str]]:
    """The samples to study, the options that still apply, and notes. Marks what is left out."""
    blocks = _blocks(layout, rows, uses, options)
    for flag, asked in (("--only-with", options.only_with), ("--without", options.without)):
        for name in (name for name in asked if name not in blocks):
            known = f" The blocks are {listing(blocks, 12)}." if blocks else ""
            raise InputError(f"{flag} {name!r} is no block.{suggestion(name, blocks) or known}")
    notes = []
    for name in options.without:
        for use, columns in zip(uses, blocks[name].columns, strict=True):
            use[columns] = Use.EXCLUDED
        notes.append(f"As told, the block {quoted(name)} is left out.")
    used = {name: each for name, each in blocks.items() if name not in options.without}
    has_rest = any((use == Use.FEATURE).any() for use in _outside(uses, used))
    kept = np.ones(len(rows), bool)
    if used and not has_rest and (layout.blocks or options.without):
        kept = np.any([each.has for each in used.values()], axis=0)
    for name in options.only_with:
        kept &= blocks[name].has
    partial = {}
    for name, each in used.items():
        lacking, is_file = int((kept & ~each.has).sum()), name in layout.blocks
        is_assay = is_file or each.size >= _FEWEST_NAMED or 2 * lacking > kept.sum()
        if is_assay and lacking >= max(FEW[0], FEW[1] * kept.sum()):
            partial[name] = each
    is_named = {*layout.blocks, *options.block_globs}
    # Columns that merely look like a block are worth a question only if they could be studied.
    partial = {x: own for x, own in partial.items() if x in is_named or _runs(target, own.has)}
    if partial:
        raise _question(partial, used, has_rest, kept, target)
    for name in used.keys() & layout.blocks:
        kept &= used[name].has
    if not kept.all():
        if {*target.outcome.strata[kept]} != {*target.outcome.strata}:
            raise InputError(
                f"The {counted(int(kept.sum()), 'sample')} that have these blocks lack a class of "
                f"{quoted(target.name)}. Leave a block out with --without."
            )
        if not options.accept_loss and (shares := uneven_loss(target, ~kept)):
            raise lost_rows(f"A block is missing for {shares}.", columns=[target.name])
        lost = [layout.ids[row] for row in rows[~kept]]
        notes.append(f"Samples that lack a block were left out ({len(lost):,}): {listing(lost)}.")
    layout.found_blocks = {
        name: blocks[name].columns for name in options.only_with if name not in is_named
    }

    def others(entries: Sequence[str]) -> list[str]:
        return [each for each in entries if each.partition("=")[0].strip() not in options.without]

    return kept, replace(options, block=others(options.block), assay=others(options.assay)), notes


def _question(
    partial: dict[str, Block], used: dict[str, Block], has_rest: bool, kept: Bools, target: Target
) -> InputError:
    def choice(label: str, options: dict[str, object], samples: Bools) -> Choice:
        if shares := uneven_loss(target, ~samples):
            label += f"; this loses {shares}, so the results hold only for the rest"
        return Choice(label, options | ({"accept_loss": True} if shares else {}))

    shared = kept & np.all([each.has for each in partial.values()], axis=0)
    label = f"study the {shared.sum():,} samples that have every block, and compare the blocks"
    choices = [choice(label, {"only_with": [*partial]}, shared)] * _runs(target, shared)
    for name in partial:
        rest = [each.has for other, each in used.items() if other != name] + [kept] * has_rest
        if rest and _runs(target, samples := kept & np.any(rest, axis=0)):
            label = f"leave {quoted(name)} out, and study the rest in {samples.sum():,} samples"
            choices.append(choice(label, {"without": [name]}, samples))
    found = together(
        f"{(kept & each.has).sum():,} have the block {quoted(name)} "
        f"({counted(each.size, 'column')})"
        for name, each in partial.items()
    )
    found = f"Of the {kept.sum():,} samples, only {found}."
    if not choices:
        return InputError(f"{found} Too few are left for a study. Check the ids and the blocks.")
    return Stop.asking("partial block", f"{found} What should be studied?", choices)


def _runs(target: Target, samples: Bools) -> bool:
    strata = target.outcome.strata
    counts = np.bincount(strata[samples], minlength=strata.max() + 1)[np.unique(strata)]
    return bool(counts.sum() >= _FEWEST_SAMPLES and counts.min() >= _FEWEST_OF_A_CLASS)


def _outside(uses: Sequence[np.ndarray], blocks: dict[str, Block]) -> Iterator[np.ndarray]:
    for index, use in enumerate(uses):
        inside = [each.columns[index] for each in blocks.values()]
        yield np.delete(use, np.hstack(inside)) if inside else use[:0]


def _blocks(
    layout: Layout, rows: Ints, uses: Sequence[np.ndarray], options: DataOptions
) -> dict[str, Block]:
    """The user's blocks, then the files, or else columns that are empty in the same samples."""
    free = [(use == Use.FEATURE) | (use == Use.KEPT) for use in uses]
    found: dict[str, list[set[int]]] = {}
    for name, globs in options.block_globs.items():
        found[name] = names.matching("--block", globs, layout.tables)
    for index, name in enumerate(layout.blocks):
        everything = [{*range(len(own) * (at == index))} for at, own in enumerate(free)]
        found.setdefault(name, everything)
    if not found:
        for name, columns in _unnamed(layout.tables[0], rows, free[0]):
            name += f" {len(found) + 1}" * (name in found)
            found[name] = [{*columns.tolist()}, *[set[int]()] * (len(free) - 1)]
    blocks = {}
    for name, matched in found.items():
        own = [np.array(sorted(each), np.int64) for each in matched]
        own = [each[is_free[each]] for each, is_free in zip(own, free, strict=True)]
        counts = np.zeros(len(rows), np.int64)
        for table, each, is_free in zip(layout.tables, own, free, strict=True):
            is_free[each] = False
            counts += filled(table, each, rows).sum(axis=0)
        if any(map(len, own)):
            blocks[name] = Block(own, counts > 0)
    return blocks


def _unnamed(table: RawTable, rows: Ints, is_feature: Bools) -> Iterator[tuple[str, Ints]]:
    """All columns that most samples lack, or runs of them, if the other samples have them whole."""
    if table.is_genotypes:
        return
    glance = np.random.default_rng(0).permutation(rows)[:_GLANCE]
    columns = np.flatnonzero(is_feature & (np.isnan(table.cells[:, glance]).mean(axis=1) > 0.2))
    if len(columns) < _FEWEST_UNNAMED:
        return
    is_filled = filled(table, columns, rows)
    is_rare = is_filled.any(axis=1) & (is_filled.mean(axis=1) < 0.5)
    columns, is_filled = columns[is_rare], is_filled[is_rare]

    def is_block(part: Ints) -> bool:
        has = is_filled[part].any(axis=0)
        is_large = len(part) >= _FEWEST_UNNAMED and has.mean() < 0.5
        return bool(is_large and is_filled[part][:, has].mean() >= _FILLED)

    whole = np.arange(len(columns))
    runs = [whole] if is_block(whole) else np.split(whole, np.flatnonzero(np.diff(columns) > 2) + 1)
    for part in filter(is_block, runs):
        own = [table.names[at] for at in columns[part]]
        letters = takewhile(lambda each: len({*each}) == 1, zip(*own, strict=False))
        stem = re.sub(r"[\W\d_]+$", "", "".join(each[0] for each in letters))
        yield stem if len(stem) > 1 and stem != "all" else f"{own[0]} to {own[-1]}", columns[part]


def filled(table: RawTable, columns: Ints, rows: Ints) -> Bools:
    """(columns, rows) The cells that are no gaps."""
    found, words = np.empty((len(columns), len(rows)), bool), table.words.texts
    for part in chunks(len(columns), table.rows):
        block = table.cells[columns[part]][:, rows]
        is_text = np.isnan(block)
        codes, code_of_cell = np.unique(word_codes(block[is_text]), return_inverse=True)
        is_gap = [parsed(words[code]).form in (Form.GAP, Form.PLACEHOLDER) for code in codes]
        is_text[is_text] = np.array(is_gap, bool)[code_of_cell]
        found[part] = ~is_text
    return found
