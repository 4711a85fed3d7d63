"""Reading two classes."""

from dataclasses import replace

import numpy as np

from panelist.data.reading.options import DataOptions
from panelist.data.reading.targets import labels as two
from panelist.data.reading.targets.kind import Kind, OutcomeColumn
from panelist.data.reading.targets.target import Target
from panelist.errors import InputError
from panelist.kinds.binary.outcome import Binary


class BinaryReading(Kind):
    def asked_by(self, options: DataOptions) -> list[str]:
        if options.matched is not None:
            return []  # the same options then name the cases
        if options.split is not None:
            return ["--split"]
        is_named = (options.positive or options.negative) is not None
        return ["--positive or --negative"] * (is_named and options.time is None)

    def read(self, column: OutcomeColumn, options: DataOptions) -> Target:
        reader, design = column.reader, column.design
        # A new cohort's own median would define other classes than the model predicts.
        if design and design.split is not None and options.split in (None, "median"):
            is_measured = reader.is_numeric(*reader.distinct(column.at))
            options = replace(options, split=design.split if is_measured else None)
        known = (design.classes[0], design.classes[1]) if design else None
        found = two.read_two_classes(reader, column.at, options, known)
        outcome = Binary(np.maximum(found.y, 0), known or (found.negative, found.positive))
        told = found.labels, found.notes, found.measured, found.threshold
        return Target(column.name, outcome, found.y >= 0, *told)

    def require_usable(self, known: Target, file: str) -> None:
        if not known.outcome.varies:
            raise InputError(f"--positive and --negative leave one class only in {file}.")


KIND = BinaryReading()
