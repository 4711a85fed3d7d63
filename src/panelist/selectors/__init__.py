"""Feature selectors, as scikit-learn estimators."""

from typing import Any

from panelist.methods import SELECTORS, BuiltIn, exported

_EXPORTS = [*SELECTORS.values(), BuiltIn("selectors.bagged:Bagged", "the bootstrap vote")]
__all__ = [method.class_name for method in _EXPORTS]


def __getattr__(name: str) -> Any:
    return exported(name, _EXPORTS)


def __dir__() -> list[str]:
    return __all__
