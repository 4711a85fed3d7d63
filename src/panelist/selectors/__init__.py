"""Feature selectors, as scikit-learn estimators."""

from typing import Any

from panelist.methods import class_names, load, public_class

__all__ = [*class_names("selector"), "Bagged"]


def __getattr__(name: str) -> Any:
    return load("selectors.bagged:Bagged") if name == "Bagged" else public_class("selector", name)


def __dir__() -> list[str]:
    return __all__
