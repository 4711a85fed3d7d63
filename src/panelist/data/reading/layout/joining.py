"""Joins a sample sheet to the data, by ids as text or under one rewrite."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass, replace

import numpy as np

from panelist.arrays import Ints
from panelist.data.reading import patterns
from panelist.data.reading.cells.raw import RawTable
from panelist.data.reading.cells.spelling import is_gap, label_key
from panelist.data.reading.formats.genetics import pedigree
from panelist.data.reading.layout.ids import id_candidates
from panelist.data.reading.layout.matching import Match, match_ids, nearest
from panelist.data.reading.layout.names import may_identify, position
from panelist.data.reading.options import DataOptions
from panelist.data.wording import listing, quoted
from panelist.errors import Choice, InputError, Stop

_SEARCHED_COLUMNS = 30
_FEWEST_KEYS = 5  # of a column that nothing else marks as ids


class NoSharedIdsError(InputError):
    """The sheet describes other samples."""


@dataclass(frozen=True, eq=False)
class Pairing:
    """Which row of a sheet describes each row of the data."""

    sheet: RawTable
    rows: Ints  # -1 where none does
    unused: Ints  # the sheet's rows that fit no sample
    ids: list[str]  # the sheet's
    unmatched: list[str]  # notes on the ids that only one side has

    @property
    def left_over(self) -> RawTable | None:
        return self.sheet.aligned(self.unused) if len(self.unused) else None


def joined(
    sheet: RawTable,
    data: RawTable,
    ids: list[str] | None,
    samples: Ints,
    options: DataOptions,
    notes: list[str],
) -> Pairing:
    if sheet.format == "CLS":
        if sheet.rows != data.rows:
            raise NoSharedIdsError(
                f"{sheet.file} has {sheet.rows:,} labels, but {data.file} has {data.rows:,} "
                "samples. A CLS file needs one label for each sample, in their order."
            )
        notes.append(f"{sheet.file} has no ids, so its labels were taken in the samples' order.")
        return Pairing(sheet, np.arange(sheet.rows), np.arange(0), [], [])
    ids, sheet_ids, column = _keys(sheet, data, ids, options)
    if ids is not None and set(ids) - set(sheet_ids):
        ids, sheet_ids, column = _rewritten(sheet, data, ids, sheet_ids, column, options, notes)
    known = set(ids or ())
    if ids is None or known.isdisjoint(sheet_ids):
        pairs = nearest(sheet_ids, [*(ids or ()), *data.names])
        raise NoSharedIdsError(
            f"No id in {sheet.file} ({listing(sheet_ids, 3)}) is among the rows "
            f"({listing(ids or [], 3)}) or columns ({listing(data.names, 3)}) of {data.file}, and "
            f"no one rewrite pairs them beyond doubt.{pairs} "
            "Make them equal, or name their column with --id."
        )
    rows_of = defaultdict(list)
    for row, sample in enumerate(sheet_ids):
        rows_of[sample].append(row)
    repeated = {sample: rows for sample, rows in rows_of.items() if rows[1:] and sample in known}
    sheet = _agreed(sheet, repeated, column, options, notes)
    row_of = {sample: rows[0] for sample, rows in rows_of.items()}
    absent = [ids[row] for row in samples if ids[row] not in row_of]
    unused = [sample for sample in row_of if sample not in known and not is_gap(sample)]
    remarks = []
    for unmatched, inside, outside in ((absent, data, sheet), (unused, sheet, data)):
        if unmatched:
            remarks.append(
                f"Samples of {inside.file} that are not in {outside.file} ({len(unmatched):,}): "
                f"{listing(unmatched, 20)}."
            )
    if near := {_loosely(sample) for sample in absent} & {_loosely(sample) for sample in unused}:
        alike = [sample for sample in absent if _loosely(sample) in near]
        remarks.append(
            f"Unmatched ids differ from one in {sheet.file} only in case, punctuation or leading "
            f"zeros: {listing(alike)}. If they are the same samples, spell them alike."
        )
    elif pairs := nearest(absent, unused, 0.6):
        remarks.append(f"Both files have unmatched ids.{pairs}")
    rows, spare = [row_of.get(sample, -1) for sample in ids], [row_of[each] for each in unused]
    return Pairing(sheet, np.array(rows), np.array(spare, np.int64), sheet_ids, remarks)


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
    if known.isdisjoint(sheet_ids):
        sheet_ids, column = max(choices, key=lambda choice: len(set(choice[0])))
    if _share_iids(own_pairs) and known.isdisjoint(sheet_ids):
        raise InputError(
            f"Individual ids repeat between the families of {data.file}, so {sheet.file} needs "
            "the columns FID and IID. Add them."
        )
    return ids, sheet_ids, column


def _rewritten(
    sheet: RawTable,
    data: RawTable,
    ids: list[str],
    sheet_ids: list[str],
    column: int,
    options: DataOptions,
    notes: list[str],
) -> tuple[list[str], list[str], int]:
    """The data's ids as the sheet spells them, its own, and their column."""
    if set(ids).isdisjoint(sheet_ids):
        match, found = _best_rewrite(sheet, ids, options)
        if match.pairs:
            sheet_ids, column = sheet.texts(found), found
    else:
        match = match_ids(ids, sheet_ids)
    if not match.pairs:
        return ids, sheet_ids, column
    name, rows = sheet.names[column], Counter(sheet_ids)
    for key, samples in Counter(match.pairs.values()).items():
        if samples > rows[key] and not options.group:
            sharing = [sample for sample, held in match.pairs.items() if held == key]
            raise Stop.asking(
                "shared id",
                f"{quoted(key)} in {sheet.file} fits several samples of {data.file}: "
                f"{listing(sharing)}. Give each its own row, or choose",
                [Choice("they are one subject's samples, and share its outcome", {"group": name})],
            )
    notes.append(
        f"Ids of {data.file} were joined to those in {quoted(name)} of {sheet.file}, from which "
        f"they differ {match.shown()}."
    )
    return [match.pairs.get(sample, sample) for sample in ids], sheet_ids, column


def _best_rewrite(sheet: RawTable, ids: list[str], options: DataOptions) -> tuple[Match, int]:
    """The match with the column of the sheet that pairs the most ids, and that column."""
    likely = id_candidates(sheet, options)
    is_named = bool(options.id) and position(options.id or "", sheet.names) is not None
    others = () if is_named else range(min(len(sheet.names), _SEARCHED_COLUMNS))
    best, most = (Match(), 0), (0, 0)
    for at in dict.fromkeys([*likely, *others]):
        texts = sheet.texts(at)
        if not (is_named or may_identify(sheet.names[at])) and _count_rows(texts):
            continue
        match = match_ids(ids, texts)
        keys = Counter(match.pairs.values())
        is_whole = len(keys) >= _FEWEST_KEYS and keys == Counter(texts)
        if (reach := (len(match.pairs), len(keys))) > most and (at in likely or is_whole):
            best, most = (match, at), reach
        if most[1] == len(ids):
            break
    return best


def _count_rows(texts: list[str]) -> bool:
    """Row numbers and run orders fit any numbered ids, and so prove nothing."""
    return any(set(texts) == set(map(str, range(start, start + len(texts)))) for start in (0, 1))


def _agreed(
    sheet: RawTable,
    repeated: dict[str, list[int]],
    column: int,
    options: DataOptions,
    notes: list[str],
) -> RawTable:
    """A sample with several rows, such as one for each slide, gets what they agree on."""
    if not repeated:
        return sheet
    asked = patterns.matched_by([*options.covariate, *options.keep], sheet.names)
    needed = {position(name, sheet.names) for name in (*options.named_columns, *asked)}
    cells, differing = sheet.cells.copy(), set()
    for sample, rows in repeated.items():
        block = sheet.cells[:, rows]
        bits = block.view(np.int64)
        for at in np.flatnonzero((bits != bits[:, :1]).any(axis=1)).tolist():
            texts = zip(sheet.words.spell(block[at]), block[at], strict=True)
            said = {label_key(text): cell for text, cell in texts if not is_gap(text)}
            if len(said) > 1 and at in needed:
                raise InputError(
                    f"{sheet.file} has two different rows for {quoted(sample)} in its column "
                    f"{quoted(sheet.names[column])}: they disagree in {quoted(sheet.names[at])}. "
                    "Keep one, or name another column with --id."
                )
            cells[at, rows[0]] = said.popitem()[1] if len(said) == 1 else np.nan
            differing |= {at} if said else set()
    emptied = listing([sheet.names[at] for at in sorted(differing)])
    notes.append(
        f"Samples with several rows in {sheet.file} were joined once ({len(repeated):,}): "
        f"{listing(repeated)}." + f" What those disagree in is a gap: {emptied}." * bool(emptied)
    )
    return replace(sheet, cells=cells)


def _share_iids(pairs: list[tuple[str, str]]) -> bool:
    return len({individual for _, individual in pairs}) < len(set(pairs))


def _loosely(sample: str) -> str:
    return re.sub(r"[\W_]|(?<!\d)0+", "", label_key(sample))
