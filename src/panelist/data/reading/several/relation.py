"""Whether two files hold other assays of the same samples, or other samples of the same assay."""

import numpy as np

from panelist.data.reading.layout.matching import match_names, nearest
from panelist.data.reading.options import DataOptions
from panelist.data.reading.several import people
from panelist.data.reading.several.joining import are_equal, as_spelled_in
from panelist.data.reading.several.member import Member
from panelist.data.wording import counted, listing
from panelist.errors import Choice, InputError, Stop

JOIN, STACK = "join", "stack"
_MOST = 0.5  # of the smaller file's samples or features
_FEW = 0.2
_MOST_COMPARED = 200  # columns


def relation(one: Member, other: Member, options: DataOptions) -> str | None:
    """None if they share neither samples nor features. Asks where both readings are possible."""
    has_ids = one.layout.has_ids and other.layout.has_ids
    ids = one.ids, as_spelled_in([one], other, []) if has_ids else []
    samples = [*filter({*ids[0]}.__contains__, dict.fromkeys(ids[1]))]
    own = one.features(options), other.features(options)
    features = [*filter({*own[1]}.__contains__, own[0])]
    if not samples:
        features += [name for match in match_names(*own) for name in match.pairs]
    fewest = max(1, min(map(len, own)))
    # Age and sex may stand in the file of each assay.
    repeated = _repeated(one, other, ids, features) if samples else set()
    measured = [name for name in features if name not in repeated]
    if not samples and (not features or len(features) >= _FEW * fewest):
        return STACK if features else None
    if samples and not measured and len(repeated) < max(map(len, own)):
        return JOIN
    agree = people.outcomes_agree((one, other), ids, options) if samples else False
    is_same_assay = len(features) >= _MOST * fewest
    is_same_group = len(samples) >= _MOST * min(len({*each}) for each in ids)
    if samples and is_same_assay and (agree is False or not is_same_group or options.same_id):
        return STACK
    if samples and len(measured) < _FEW * fewest and agree is not False:
        return JOIN
    if samples and not is_same_assay and is_same_group and agree:
        return JOIN
    found = f"{one.file} and {other.file} share {counted(len(features), 'column')}"
    found += f" ({listing(features, 3)}) and "
    if not samples:
        raise Stop.asking(
            "combine",
            f"{found}no sample id.{nearest(one.ids, other.ids) * has_ids} If they hold the same "
            "samples, give these the same ids. Otherwise choose",
            [Choice("they are cohorts, and all other columns are left out", {"combine": STACK})],
        )
    join = Choice("two assays of the same samples: each file is a block", {"combine": JOIN})
    choices = [join, people.SAME_PEOPLE] * (agree is not False)
    raise Stop.asking(
        "combine",
        f"{found}{counted(len(samples), 'sample id')} ({listing(samples, 3)}). What are they?",
        choices + [people.OTHER_PEOPLE] * (not people.described_together(one, other)),
    )


def _repeated(
    one: Member, other: Member, ids: tuple[list[str], list[str]], features: list[str]
) -> set[str]:
    """The shared columns in which the shared samples have the same values."""
    row_of = dict(zip(ids[0], one.layout.rows.tolist(), strict=True))
    pairs = [
        (row_of[x], row) for x, row in zip(ids[1], other.layout.rows, strict=True) if x in row_of
    ]
    if len(features) > _MOST_COMPARED:
        return set()
    first, second = (
        each.layout.tables[0].aligned(rows)
        for each, rows in zip((one, other), np.array(pairs).T, strict=True)
    )
    return {
        name
        for name in features
        if are_equal((first, first.names.index(name)), (second, second.names.index(name)))
    }


def unrelated(one: Member, other: Member, options: DataOptions) -> InputError:
    first, second = (
        f"{each.file} has the samples {listing(each.ids, 2)} and the columns "
        f"{listing(each.features(options), 2)}"
        for each in (one, other)
    )
    return InputError(
        f"{first}; {second}. They share neither, so they can be neither joined as assays nor "
        "stacked as cohorts. Spell the ids or the features alike; --id names the column of ids."
    )
