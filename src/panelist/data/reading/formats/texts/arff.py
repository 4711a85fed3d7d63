"""Weka's attribute-relation format, dense or sparse."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from panelist.data.reading.cells.raw import RawTable
from panelist.data.reading.cells.spelling import is_date, is_gap, number_text
from panelist.data.reading.formats.texts import grid, text
from panelist.data.reading.options import DataOptions
from panelist.data.wording import listing
from panelist.errors import InputError

# A remark, a brace, quoted text, a word, or a quotation mark left open. Commas count as blanks.
_TOKEN = re.compile(r"""%.*|[{}]|'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|[^\s,{}%'"][^\s,{}%]*|['"]""")
_SPECIAL = re.compile(r"""[{}%'"]""")
_NUMERIC = ("numeric", "real", "integer")  # one type under three names


class _Malformed(Exception):
    pass


@dataclass
class _Attribute:
    type: str
    labels: dict[str, None]

    def omitted(self) -> str:
        """What a sparse row means by leaving this attribute out."""
        return "0" if self.type in _NUMERIC else next(iter(self.labels), "?")

    def checked(self, value: str) -> str:
        if value in ("?", ""):
            return "?"
        if self.type in _NUMERIC:
            try:
                return number_text(float(value))
            except ValueError:
                raise _Malformed("a numeric attribute holds text (a gap is written ?)") from None
        if self.type == "{" and value not in self.labels:
            raise _Malformed("a label is not among those that its attribute declares")
        return "?" if self.type == "relational" else value


def read(path: Path, options: DataOptions) -> RawTable:
    notes: list[str] = []
    line = 0
    weights: set[float] = set()

    def counted_lines() -> Iterator[str]:
        nonlocal line
        for content in map(str.strip, text.lines(path, options, notes)):
            line += 1
            if content.strip(",")[:1] not in ("", "%"):
                yield content

    lines = counted_lines()
    try:
        by_name = _attributes(lines)
        attributes = list(by_name.values())
        body = ((line, _row(content, attributes, weights)) for content in lines)
        table = grid.build(path.name, "ARFF", (line, list(by_name)), body, options)
    except _Malformed as cause:
        raise InputError(
            f"{path.name}, line {line:,} cannot be read as ARFF: {cause}. Correct that line, or "
            "save the data as CSV."
        ) from None
    if len(weights) > 1:
        notes.append(f"The row weights of {path.name} are not used: each row is one sample.")
    table.notes[:0] = notes
    _drop_unusable(table, attributes)
    return table


def _tokens(content: str) -> list[str]:
    tokens = [token for token in _TOKEN.findall(content) if token[0] != "%"]
    if "'" in tokens or '"' in tokens:
        raise _Malformed("a quotation mark is not closed")
    return tokens


def _spaced(content: str) -> list[str]:
    """The values between commas, for files whose labels hold spaces without quotes."""
    pieces = re.findall(r"""(?:^|,)\s*('(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|[^,]*)""", content)
    return [_unquoted(piece.strip()) if piece.strip() else "" for piece in pieces]


def _unquoted(token: str) -> str:
    if token[0] not in "'\"":
        return token
    return re.sub(r"\\(.)", lambda found: " " if found[1] in "tnr" else found[1], token[1:-1])


def _attributes(lines: Iterator[str]) -> dict[str, _Attribute]:
    attributes: dict[str, _Attribute] = {}
    depth = 0  # within relational attributes, whose own attributes are no columns
    for content in lines:
        if content.lower().startswith("@relation"):
            continue
        keyword, *rest = _tokens(content) or [""]
        if keyword.lower() == "@data" and attributes:
            return attributes
        if keyword.lower() == "@end" and depth:
            depth -= 1
            continue
        if keyword.lower() != "@attribute" or len(rest) < 2:
            raise _Malformed("@attribute with a name and a type is expected")
        name, type, labels = _unquoted(rest[0]), rest[1].lower(), rest[2:]
        if type == "{" and "}" in labels:
            labels = [*map(_unquoted, labels[: labels.index("}")])]
            listed = re.search(r"\{([^{}]*,[^{}]*)\}", content)
            spaced = _spaced(listed[1]) if listed else []
            # Weka would take the words apart, so a row may hold either.
            labels = list(filter(None, spaced + labels))
        elif type in (*_NUMERIC, "string", "date", "relational"):
            labels = []
        else:
            raise _Malformed("the type is not numeric, string, date or a list of labels")
        if not depth:
            if name in attributes:
                raise _Malformed("two attributes have the same name")
            attributes[name] = _Attribute(type, dict.fromkeys(labels))
        depth += type == "relational"
    raise _Malformed("the file ends before @data")


def _row(content: str, attributes: list[_Attribute], weights: set[float]) -> list[str]:
    values, weight = list(map(str.strip, content.split(","))), 1.0
    if len(values) != len(attributes) or _SPECIAL.search(content):
        tokens = _tokens(content)
        if len(tokens) > 3 and (tokens[-3], tokens[-1]) == ("{", "}"):
            try:
                tokens, weight = tokens[:-3], float(tokens[-2])
            except ValueError:
                raise _Malformed("the row's weight is no number") from None
        values = _sparse(tokens, attributes) if tokens[:1] == ["{"] else [*map(_unquoted, tokens)]
        if len(values) > len(attributes):
            values = _spaced(content)
    if len(values) != len(attributes):
        raise _Malformed("the number of values differs from that of the attributes")
    weights.add(weight)
    return [attribute.checked(value) for attribute, value in zip(attributes, values, strict=True)]


def _sparse(tokens: list[str], attributes: list[_Attribute]) -> list[str]:
    if tokens[-1] != "}" or len(tokens) % 2:
        raise _Malformed("a sparse row is not pairs of an index and a value within braces")
    values = [attribute.omitted() for attribute in attributes]
    for index, value in zip(tokens[1:-1:2], tokens[2:-1:2], strict=True):
        if not (index.isdecimal() and len(index) < 10 and int(index) < len(values)):
            raise _Malformed("an index of a sparse row is not that of an attribute")
        values[int(index)] = _unquoted(value)
    return values


def _drop_unusable(table: RawTable, attributes: list[_Attribute]) -> None:
    """Nested tables, and dates in a pattern that would pass for numbers or labels."""
    unusable = [
        at
        for at, attribute in enumerate(attributes)
        if attribute.type == "relational"
        or (attribute.type == "date" and not all(is_date(t) or is_gap(t) for t in table.texts(at)))
    ]
    if unusable:
        dropped = listing(table.drop(unusable))
        table.notes.append(f"Left out as dates or relational attributes: {dropped}.")
