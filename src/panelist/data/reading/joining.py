"""Joins a sample sheet to the data, by ids as text."""

import re

import numpy as np

from panelist.data.reading.cells import RawTable
from panelist.data.reading.formats import pedigree
from panelist.data.reading.ids import id_candidates
from panelist.data.reading.options import DataOptions
from panelist.data.reading.spelling import is_gap, label_key
from panelist.data.wording import listing, quoted
from panelist.errors import InputError


def joined(
    sheet: RawTable, data: RawTable, ids: list[str] | None, options: DataOptions, notes: list[str]
) -> RawTable:
    """The sheet with one row for each row of the data."""
    if sheet.format == "CLS":
        if sheet.rows != data.rows:
            raise InputError(
                f"{sheet.file} has {sheet.rows:,} labels, but {data.file} has {data.rows:,} "
                "samples. A CLS file needs one label for each sample, in their order."
            )
        notes.append(f"{sheet.file} has no ids, so its labels were taken in the samples' order.")
        return sheet
    ids, sheet_ids, column = _keys(sheet, data, ids, options)
    known = set(ids or ())
    if ids is None or known.isdisjoint(sheet_ids):
        raise InputError(
            f"No id in {sheet.file} ({listing(sheet_ids, 3)}) is among the rows "
            f"({listing(ids or [], 3)}) or columns ({listing(data.names, 3)}) of {data.file}. "
            "Ids are compared as text, so 007 is not 7. Make them equal, or name their column "
            "with --id."
        )
    row_of: dict[str, int] = {}
    for row, sample in enumerate(sheet_ids):
        earlier = row_of.setdefault(sample, row)
        if sample in known and sheet.cells[:, row].tobytes() != sheet.cells[:, earlier].tobytes():
            raise InputError(
                f"{sheet.file} has two different rows for {quoted(sample)} in its column "
                f"{quoted(sheet.names[column])}. Keep one, or name another column with --id."
            )
    absent = [sample for sample in ids if sample not in row_of]
    unused = [sample for sample in row_of if sample not in known and not is_gap(sample)]
    for unmatched, inside, outside in ((absent, data, sheet), (unused, sheet, data)):
        if unmatched:
            notes.append(
                f"Samples of {inside.file} that are not in {outside.file} ({len(unmatched):,}): "
                f"{listing(unmatched, 20)}."
            )
    if near := {_loosely(sample) for sample in absent} & {_loosely(sample) for sample in unused}:
        alike = [sample for sample in absent if _loosely(sample) in near]
        notes.append(
            f"Unmatched ids differ from one in {sheet.file} only in case, punctuation or leading "
            f"zeros: {listing(alike)}. If they are the same samples, spell them alike."
        )
    return sheet.aligned(np.array([row_of.get(sample, -1) for sample in ids]))


def _keys(
    sheet: RawTable, data: RawTable, ids: list[str] | None, options: DataOptions
) -> tuple[list[str] | None, list[str], int]:
    """What to match the data's rows and the sheet's by, and the sheet's column that holds it."""
    known, columns = set(ids or ()), id_candidates(sheet, options)
    plinks, pairs = pedigree.id_columns(sheet), pedigree.id_pairs(sheet)
    own_pairs = pedigree.id_pairs(data.annotations) if data.is_plink else []
    choices = [(sheet.texts(at), at) for at in columns]
    if pairs and plinks["IID"] in columns:
        if own_pairs and (_share_iids(pairs) or _share_iids(own_pairs)):
            return [*map(" ".join, own_pairs)], [*map(" ".join, pairs)], plinks["IID"]
        # A family is no sample, and PLINK writes FID_IID into a VCF file.
        choices = [choice for choice in choices if choice[1] != plinks["FID"]]
        choices.append(([*map("_".join, pairs)], plinks["IID"]))
    sheet_ids, column = max(choices, key=lambda choice: len(known.intersection(choice[0])))
    if _share_iids(own_pairs) and known.isdisjoint(sheet_ids):
        raise InputError(
            f"Individual ids repeat between the families of {data.file}, so {sheet.file} needs "
            "the columns FID and IID. Add them."
        )
    return ids, sheet_ids, column


def _share_iids(pairs: list[tuple[str, str]]) -> bool:
    return len({individual for _, individual in pairs}) < len(set(pairs))


def _loosely(sample: str) -> str:
    return re.sub(r"[\W_]|(?<!\d)0+", "", label_key(sample))
