"""Reading several classes."""

import re
from collections import Counter
from dataclasses import replace

import numpy as np

from panelist.data.reading.cells.spelling import label_key
from panelist.data.reading.options import DataOptions
from panelist.data.reading.targets import labels as two
from panelist.data.reading.targets.kind import MOST_CLASSES, Kind, OutcomeColumn
from panelist.data.reading.targets.target import Target
from panelist.data.wording import listing
from panelist.errors import InputError
from panelist.kinds.binary.reading import BinaryReading
from panelist.kinds.classes.outcome import Classes


class ClassesReading(Kind):
    def asked_by(self, options: DataOptions) -> list[str]:
        return ["--classes"] * (options.classes is not None)

    def read(self, column: OutcomeColumn, options: DataOptions) -> Target:
        labels, design = column.labels(options), column.design
        classes = design.classes if design else _chosen_classes(labels, options, column.where)
        if len(classes) <= 2:
            if options.classes != "all":
                options = replace(options, negative=classes[0], positive=classes[1])
            return BinaryReading().read(column, options)
        code_of = {label_key(label): code for code, label in enumerate(classes)}
        y = np.array([code_of.get(label_key(label), -1) for label in labels], np.int64)
        if (y < 0).all():
            raise InputError(f"{column.where} has none of the classes {listing(classes, 12)}.")
        notes = [f"The classes are {listing(classes, 12)}."]
        return Target(column.name, Classes(np.maximum(y, 0), classes), y >= 0, labels, notes)


def _chosen_classes(labels: list[str], options: DataOptions, where: str) -> tuple[str, ...]:
    counts = Counter(filter(None, labels))
    if options.classes == "all":
        if len(counts) > max(MOST_CLASSES, counts.total() / 5):
            raise InputError(
                f"{where} has {len(counts):,} classes: {two.tally(counts)}. Name a few of them in "
                "--classes, or leave it out for a continuous outcome."
            )
        return tuple(sorted(counts))
    typed = str(options.classes)
    # A label may hold a comma itself.
    either = "|".join([*map(re.escape, sorted(counts, key=len, reverse=True)), "[^,]+"])
    pieces = re.findall(f"(?:^|,) *({either}) *(?=,|$)", typed)
    classes = tuple(dict.fromkeys(two.named("--classes", each, counts, where) for each in pieces))
    if len(classes) < 2 or not set(classes) <= set(counts):
        raise InputError(
            f"--classes takes two or more labels, or 'all'. {where} has {two.tally(counts)}."
        )
    return classes


KIND = ClassesReading()
