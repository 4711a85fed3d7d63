"""GenePattern's CLS: one label or number for each sample, without ids."""

from dataclasses import replace
from pathlib import Path

from panelist.data.cells import Table
from panelist.data.formats import text
from panelist.data.options import DataOptions
from panelist.data.wording import listing
from panelist.errors import InputError


def read(path: Path, options: DataOptions) -> Table:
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
    return replace(Table.of_texts(path.name, columns), format="CLS", decimal=".", notes=notes)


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
    used = list(dict.fromkeys(labels))
    if lines[0].split()[:2] != [str(len(labels)), str(len(classes))] or len(used) > len(classes):
        raise InputError(
            f"{file}: line 1 says {lines[0][:40]!r}, but there are {len(labels):,} labels of "
            f"{len(used):,} kinds and {len(classes):,} class names. Make them agree."
        )
    if set(used) <= set(classes):
        return labels
    numbers = [str(number) for number in range(len(classes))]
    if set(used) <= set(numbers) and used != numbers[: len(used)]:
        # GenePattern takes a number as a position in line 2; GSEA goes by first appearance.
        notes.append(
            f"In {file}, 0 was read as {classes[0]!r}, the first name of line 2, although it is "
            "not the first label. To leave no doubt, write the names as labels."
        )
        used = numbers
    elif not set(used) <= set(numbers):
        notes.append(
            f"The labels {listing(used)} of {file} were read as {listing(classes)}, in order."
        )
    name_of = dict(zip(used, classes, strict=False))
    return [name_of[label] for label in labels]
