"""Users' text on a terminal."""


def printable(text: str) -> str:
    """The text with each control character but the line break spelt out, so none can act."""
    return "".join(
        each if each.isprintable() or each == "\n" else each.encode("unicode_escape").decode()
        for each in text
    )
