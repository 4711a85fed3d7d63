"""What all documents share."""

from typing import Any, TypeVar

import numpy as np
from msgspec import convert, to_builtins

# A document whose keys are not ours to fix: the settings, or what a method or a reader tells.
Open = dict[str, Any]
Document = TypeVar("Document")


def plain(part: Any) -> Any:
    """As dicts and lists. A parameter that JSON cannot hold becomes its repr."""
    return to_builtins(
        part, enc_hook=lambda value: value.item() if isinstance(value, np.generic) else repr(value)
    )


def typed(document: Any, schema: type[Document]) -> Document:
    """Raises ValueError, naming the place, unless the document is of that type."""
    return convert(plain(document), schema)
