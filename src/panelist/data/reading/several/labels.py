"""Labels that files spell differently, such as M and male, or 0/1 and 1/2."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from itertools import islice, permutations

import numpy as np

from panelist.data.reading import patterns
from panelist.data.reading.cells import gaps
from panelist.data.reading.cells.genotypes import as_genotypes
from panelist.data.reading.cells.raw import RawTable, chunks, word_codes
from panelist.data.reading.cells.spelling import Form, label_key, parsed
from panelist.data.reading.layout import names
from panelist.data.reading.options import DataOptions
from panelist.data.reading.rows.where import tested
from panelist.data.reading.several.member import Member
from panelist.data.reading.several.merging import MOST_LABELS, is_record, named_by
from panelist.data.reading.targets.labels import outcome_labels, tally
from panelist.data.reading.targets.polarity import positive_of
from panelist.data.wording import quoted
from panelist.errors import Choice, InputError, Stop

_SYNONYMS = (
    {"1", "yes", "y", "true"},
    {"0", "no", "n", "false"},
    {"tumor", "tumour"},
    {"control", "controls", "ctrl"},
    {"case", "cases"},
    {"positive", "pos", "+"},
    {"negative", "neg", "-"},
)
_MOST_PAIRINGS = 6
_OTHER_UNIT = 6  # times the typical value; a week has seven days


def relabel(members: Sequence[Member], options: DataOptions, notes: list[str]) -> None:
    """Apply --relabel. Names and labels may hold colons, so the files' own texts are sought."""
    changes: dict[tuple[Member, str], dict[str, str]] = {}
    for typed in options.relabel:
        found = [
            (each, name, old, rest[len(old) + 1 :])
            for each in members
            if typed.startswith(f"{each.name}:")
            for name in {name for table in each.layout.tables for name in table.names}
            if typed.startswith(start := f"{each.name}:{name}:")
            for rest in [typed[len(start) :]]
            for old in (rest[:at] for at, sign in enumerate(rest) if sign == "=")
            if label_key(old) in each.keys(name)
        ]
        if not found:
            raise InputError(
                f"--relabel {typed!r} fits no label. It takes NAME:COL:OLD=NEW, where NAME is one "
                f"of {', '.join(each.name for each in members)}."
            )
        member, name, old, new = found[0]
        changes.setdefault((member, name), {})[old] = new
    for (member, name), pairs in changes.items():
        _replace(member, name, pairs, notes)


def spell_alike(
    members: Sequence[Member], features: Collection[str], options: DataOptions, notes: list[str]
) -> list[Stop]:
    """Mends what is evident in the outcome, the other named columns and these features.

    Returns the questions about the rest.
    """
    tables = [table for each in members for table in each.layout.tables]
    last = members[0].layout.tables[-1]
    outcome = options.outcome_column or (last.names[0] if last.format == "CLS" else "")
    columns = {name for each in tables for name in each.names}
    named = {outcome, *named_by(options, columns), *tested(options, columns)}
    excluded = patterns.matched_by(options.exclude, columns)
    settled = {
        *options.as_written,
        *excluded,
        options.group,
        options.cohort,
        options.matched,
        *options.by,
        "",
    }
    worded = [name for table in tables for name in _with_labels(table) if name in features]
    stops, seen = list[Stop](), {label_key(name) for name in settled if name is not None}
    for name in [outcome, *sorted(named), *worded]:
        if label_key(name) not in seen:
            seen.add(label_key(name))
            stops += _compare(members, name, name == outcome, options, notes)
    return stops


def _with_labels(table: RawTable) -> Iterator[str]:
    if table.is_genotypes or table.is_matrix:
        return
    is_word = np.array([parsed(text).form == Form.WORD for text in table.words.texts])
    for part in chunks(*table.cells.shape):
        block = table.cells[part]
        is_text = np.isnan(block)
        is_text[is_text] = is_word[word_codes(block[is_text])]
        for at in np.flatnonzero(2 * is_text.sum(axis=1) > np.isfinite(block).sum(axis=1)):
            yield table.names[part.start + at]
    yield from (name for name in table.names if name.lower() in ("sex", "gender"))


def _compare(
    members: Sequence[Member], name: str, is_outcome: bool, options: DataOptions, notes: list[str]
) -> Iterator[Stop]:
    counts: dict[Member, Counter[str]] = {}
    for each in members:
        if not (place := each.place(name)):
            continue
        table, column = place
        if not is_outcome and is_record(table, column):
            return
        cells = table.cells[column][each.layout.rows]
        cells = cells if is_outcome else cells[~gaps.named(table, cells, options.gap)]
        counts[each] = Counter(filter(None, outcome_labels(table.words.spell(cells), options)))
    counts = {each: own for each, own in counts.items() if own}
    is_timed = label_key(name) in {label_key(x or "") for x in (options.time, options.event_time)}
    if len(counts) < 2:
        return
    if is_timed or any(map(_are_measured, counts.values())):
        yield from _other_unit(counts, name) if is_timed or is_outcome else ()
        return
    if not is_outcome and any(None not in as_genotypes((*own,)) for own in counts.values()):
        return
    model = max(counts, key=lambda each: _standing(counts[each], counts.values(), options))
    for each, own in counts.items():
        ours, theirs = _without(own, counts[model]), _without(counts[model], own)
        if not (ours and theirs) or (is_outcome and _are_all_named(own, counts[model], options)):
            continue
        if pairs := _evident(own, counts[model]):
            _replace(each, name, pairs, notes)
        elif is_outcome or len(own) == len(counts[model]) or len(ours) == len(own):
            yield _question(name, each, model, counts)


def _are_measured(counts: Counter[str]) -> bool:
    values = [parsed(label).with_point for label in counts]
    return len(counts) > MOST_LABELS or any(value % 1 > 0 or abs(value) > 20 for value in values)


def _without(labels: Collection[str], others: Collection[str]) -> list[str]:
    keys = set(map(label_key, others))
    return sorted(label for label in labels if label_key(label) not in keys)


def _standing(
    own: Counter[str], everyone: Collection[Counter[str]], options: DataOptions
) -> tuple[int, ...]:
    """The others follow the labels that options name, then the fullest, and words before codes."""
    keys = set(map(label_key, own))
    is_worded = all(parsed(label).form == Form.WORD and len(label) > 1 for label in own)
    alike = sum(keys == set(map(label_key, each)) for each in everyone)
    return len(keys & options.named_labels), len(keys), is_worded, "0" in keys, alike


def _are_all_named(one: Counter[str], other: Counter[str], options: DataOptions) -> bool:
    """Whether options such as --positive CRC,1 --negative control,0 cover both files."""
    typed = options.named_labels
    return all(len(typed & {*map(label_key, own)}) >= min(2, len(own)) for own in (one, other))


def _evident(own: Collection[str], model: Collection[str]) -> dict[str, str] | None:
    """Synonyms and initials, if they account for every label."""

    def are_same(*labels: str) -> bool:
        short, long = sorted(map(label_key, labels), key=len)
        is_initial = len(short) == 1 and short.isalpha() and long.isalpha() and long[0] == short
        return is_initial or any({short, long} <= each for each in _SYNONYMS)

    spare, pairs = _without(model, own), {}
    for label in _without(own, model):
        if len(fitting := [other for other in spare if are_same(label, other)]) != 1:
            return None
        pairs[label] = fitting[0]
    return pairs if len(set(pairs.values())) == len(pairs) else None


def _question(name: str, member: Member, model: Member, counts: dict[Member, Counter[str]]) -> Stop:
    own, usual = counts[member], counts[model]
    ours, theirs = _without(own, usual), _without(usual, own)
    if all(parsed(label).form == Form.NUMBER for label in (*own, *usual)):
        # Under 1/2 and 0/1, not even the 1 means the same.
        ours, theirs = sorted(own, key=float), sorted(usual, key=float)
    elif len(ours) == len(theirs) == 2:
        for side in (ours, theirs):
            if positive_of(side[0], side[1], name) == side[0]:
                side.reverse()
    choices = []
    for order in islice(permutations(theirs, len(ours)), _MOST_PAIRINGS):
        pairs = list(zip(ours, order, strict=True))
        label = ", ".join(f"{quoted(old)} is {quoted(new)}" for old, new in pairs)
        typed = [f"{member.name}:{name}:{old}={new}" for old, new in pairs if old != new]
        choices.append(Choice(label, {"relabel": typed}))
    choices.append(Choice("they truly differ, and stay as written", {"as_written": [name]}))
    return Stop.asking(
        "labels",
        f"{quoted(name)} has {tally(own)} in {member.file}, but {tally(usual)} in {model.file}. "
        f"What do the labels of {member.file} mean?",
        choices,
        [name],
    )


def _other_unit(counts: dict[Member, Counter[str]], name: str) -> Iterator[Stop]:
    typical = {}
    for each, own in counts.items():
        values = np.abs([np.fmin(*parsed(label.rstrip("+"))[1:]) for label in own.elements()])
        if (values := values[np.isfinite(values)]).any():
            typical[each] = float(np.quantile(values, 0.75))
    ends = sorted(typical, key=typical.__getitem__)
    if ends and typical[ends[-1]] > _OTHER_UNIT * typical[ends[0]]:
        low, high = (f"{typical[each]:.4g} in {each.file}" for each in (ends[0], ends[-1]))
        yield Stop.asking(
            "units",
            f"Three quarters of {quoted(name)} lie below {low}, and below {high}. If the files "
            "use different units, such as months and days, convert them to one. Otherwise choose",
            [Choice("the unit is the same, and the cohorts truly differ", {"as_written": [name]})],
            [name],
        )


def _replace(member: Member, name: str, pairs: dict[str, str], notes: list[str]) -> None:
    new = {label_key(old): label for old, label in pairs.items()}
    for table in member.layout.tables:
        if (column := names.position(name, table.names)) is not None:
            texts = [new.get(label_key(text), text) for text in table.texts(column)]
            table.cells[column] = table.words.cells(texts)
    changes = ", ".join(f"{quoted(old)} as {quoted(label)}" for old, label in pairs.items())
    notes.append(f"In {quoted(name)} of {member.file}, labels were read as others: {changes}.")
