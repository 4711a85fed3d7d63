"""Reading a continuous outcome."""

import numpy as np

from panelist.data.reading.cells.reader import CellReader
from panelist.data.reading.cells.spelling import without_plus
from panelist.data.reading.options import DataOptions
from panelist.data.reading.targets import labels as two
from panelist.data.reading.targets.kind import MOST_CLASSES, Kind, OutcomeColumn
from panelist.data.reading.targets.target import Target
from panelist.errors import Choice, InputError, Stop
from panelist.kinds.continuous.outcome import Continuous


class ContinuousReading(Kind):
    def asked_by(self, options: DataOptions) -> list[str]:
        return ["--continuous"] * bool(options.continuous)

    def is_evident(self, column: OutcomeColumn) -> bool:
        reader, name = column.reader, column.name
        texts, text_of_row = reader.distinct(column.at)
        if not reader.is_numeric(texts, text_of_row):
            return False
        values = CellReader(reader.table, reader.rows, reader.ids).numbers(column.at)
        distinct = np.unique(values[np.isfinite(values)])
        if len(distinct) <= (MOST_CLASSES if (distinct % 1 == 0).all() else 5):
            return False
        if sum(without_plus(text) != text for text in texts) > 2:
            raise Stop.asking(
                "event",
                f"{column.where} has numbers that end in a plus, as censored times do. Say what "
                "they are",
                [
                    Choice("times, and the event is wherever there is no plus", {"time": name}),
                    Choice("numbers to predict, and the plus means nothing", {"continuous": True}),
                ],
                [name],
            )
        return True

    def read(self, column: OutcomeColumn, options: DataOptions) -> Target:
        reader, where, is_study = column.reader, column.where, column.design is None
        values = two.numbers_of(reader, column.at, where)
        if np.isinf(values).any():
            raise InputError(
                f"{where} has {reader.place(column.at, int(np.isinf(values).argmax()))}, which is "
                "no number to predict. Write the limit's value, or give --split."
            )
        is_known = ~np.isnan(values)
        if is_study and len(np.unique(values[is_known])) < 2:
            raise InputError(f"{where} is the same in all samples, so there is nothing to predict.")
        notes = ["The outcome is continuous; --split would make two classes of it."] * is_study
        outcome, labels = Continuous(np.nan_to_num(values)), [""] * len(values)
        return Target(column.name, outcome, is_known, labels, notes + reader.notes(), values)


KIND = ContinuousReading()
