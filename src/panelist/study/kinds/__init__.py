"""What each kind of outcome adds to a study's results and predictions, a module for each."""

from panelist.study.kinds.base import Kind
from panelist.study.kinds.binary import BinaryKind
from panelist.study.kinds.classes import ClassesKind
from panelist.study.kinds.continuous import ContinuousKind
from panelist.study.kinds.survival import SurvivalKind
from panelist.study.results.schema.base import Open, typed
from panelist.study.results.schema.details import Details
from panelist.study.results.schema.result import Summary

KINDS: dict[str, Kind] = {
    "binary": BinaryKind(),
    "classes": ClassesKind(),
    "continuous": ContinuousKind(),
    "survival": SurvivalKind(),
}


def summary_of(document: Open) -> Summary:
    """From result.json."""
    kind = KINDS[document["verdict"]["kind"]]
    return typed(document, Summary[kind.measures, kind.calibrator])  # type: ignore[name-defined]


def details_of(document: Open, summary: Summary) -> Details:
    """From details.json."""
    kind = KINDS[summary.verdict.kind]
    return typed(document, Details[kind.details])  # type: ignore[name-defined]
