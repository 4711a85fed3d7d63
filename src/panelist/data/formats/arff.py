"""Weka's attribute-relation format, dense or sparse."""

from collections.abc import Iterator
from pathlib import Path

import arff

from panelist.data.cells import Table
from panelist.data.formats import grid, text
from panelist.data.options import DataOptions
from panelist.data.spelling import number_text
from panelist.errors import InputError

_CAUSES = {
    arff.BadAttributeName: "two attributes have the same name",
    arff.BadAttributeType: "the type is not numeric, string or a list of labels",
    arff.BadDataFormat: "the number of values differs from that of the attributes",
    arff.BadNominalValue: "a label is not among those that its attribute declares",
    arff.BadNumericalValue: "a numeric attribute holds text (a gap is written ?)",
}


def read(path: Path, options: DataOptions) -> Table:
    notes: list[str] = []
    line = 0

    def counted_lines() -> Iterator[str]:
        nonlocal line
        for content in text.lines(path, options, notes):
            line += 1
            yield content.replace("\t", " ") if content.startswith("@") else content

    try:
        content = arff.load(counted_lines(), return_type=arff.DENSE_GEN)
        header = line, [name for name, _ in content["attributes"]]
        body = ((line, list(map(_spelled, values))) for values in content["data"])
        table = grid.build(path.name, "ARFF", header, body, options)
    except InputError:
        raise
    except (arff.ArffException, ValueError, IndexError, OverflowError) as error:
        cause = _CAUSES.get(type(error), "it does not follow the format")
        raise InputError(
            f"{path.name}, line {line:,} cannot be read as ARFF: {cause}. Correct that line, or "
            "save the data as CSV."
        ) from None
    table.notes[:0] = notes
    return table


def _spelled(value: str | float | None) -> str:
    if value is None:
        return "?"
    return value if isinstance(value, str) else number_text(value)
