"""GenePattern's CLS: one label or number for each sample, without ids."""

from dataclasses import replace
from difflib import SequenceMatcher
from pathlib import Path

from panelist.data.reading.cells.raw import RawTable
from panelist.data.reading.cells.spelling import label_key, usual_spellings
from panelist.data.reading.formats.texts import text
from panelist.data.reading.options import DataOptions
from panelist.data.wording import listing
from panelist.errors import InputError


def read(path: Path, options: DataOptions) -> RawTable:
    notes: list[str] = []
    lines = list(filter(None, map(str.strip, text.lines(path, options, notes))))
    if len(lines) < 3 or not lines[1].startswith("#"):
        raise InputError(
            f"{path.name} is no CLS file. It needs three lines: the counts ('6 2 1'), the classes "
            "('# control case'), and a label for each sample."
        )
    if lines[0].lower() == "#numeric":
        columns = _profiles(path.name, lines[1:])
    else:
        # The only column answers to whatever the user calls the outcome.
        columns = [(options.outcome_column or "class", _labels(path.name, lines, notes))]
    return replace(RawTable.of_texts(path.name, columns), format="CLS", decimal=".", notes=notes)


def _profiles(file: str, lines: list[str]) -> list[tuple[str, list[str]]]:
    columns: list[tuple[str, list[str]]] = []
    for line in lines:
        if line.startswith("#"):
            columns.append((line[1:], []))
        else:
            columns[-1][1].extend(line.split())
    if len({len(values) for _, values in columns}) > 1:
        raise InputError(f"The profiles of {file} differ in length. Give each one number a sample.")
    return columns


def _labels(file: str, lines: list[str], notes: list[str]) -> list[str]:
    classes = lines[1][1:].split()
    labels = " ".join(lines[2:]).split()
    if not set(labels) <= set(classes):
        usual = usual_spellings(labels)
        labels = [usual[label] for label in labels]
    used = list(dict.fromkeys(labels))
    if lines[0].split()[:2] != [str(len(labels)), str(len(classes))] or len(used) > len(classes):
        raise InputError(
            f"{file}: line 1 says {lines[0][:40]!r}, but there are {len(labels):,} labels of "
            f"{len(used):,} kinds and {len(classes):,} class names. Make them agree."
        )
    if set(used) <= set(classes):
        return labels
    numbers = [str(number) for number in range(len(classes))]
    if not set(used) <= set(numbers):
        name_of = _names_of(used, classes)
        notes.append(
            f"The labels {listing(name_of)} of {file} were read as {listing(name_of.values())}."
        )
        return [name_of[label] for label in labels]
    if used != numbers[: len(used)]:
        # GenePattern takes a number as a position in line 2; GSEA goes by first appearance.
        notes.append(
            f"In {file}, 0 was read as {classes[0]!r}, the first name of line 2, although it is "
            "not the first label. To leave no doubt, write the names as labels."
        )
    return [classes[int(label)] for label in labels]


def _names_of(labels: list[str], classes: list[str]) -> dict[str, str]:
    """Each label's class: the one it spells or resembles, else the next in order of appearance."""
    name_of: dict[str, str] = {}
    free = list(classes)
    for alike in (str.__eq__, _abbreviates, _is_respelled):
        for label in labels:
            found = [name for name in free if alike(label_key(label), label_key(name))]
            if label not in name_of and len(found) == 1:
                name_of[label] = free.pop(free.index(found[0]))
    return {label: name_of.get(label) or free.pop(0) for label in labels}


def _abbreviates(label: str, name: str) -> bool:
    return label[:1].isalpha() and (name.startswith(label) or label.startswith(name))


def _is_respelled(label: str, name: str) -> bool:
    """As tumour for tumor. The start must agree, since a prefix may negate."""
    return label[:1] == name[:1] and SequenceMatcher(None, label, name).ratio() >= 0.8
