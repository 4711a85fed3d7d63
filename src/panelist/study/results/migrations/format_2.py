"""From format 2 to format 3."""

from panelist.study.kinds import KINDS, summary_of
from panelist.study.model.files import StoredModels
from panelist.study.results.schema.base import typed
from panelist.study.results.stored import StoredStudy
from panelist.validation.finding import conclude
from panelist.validation.intervals import Interval


def study(stored: StoredStudy) -> None:
    summary, verdict = stored.summary, stored.summary["verdict"]
    kind, samples = KINDS[verdict["kind"]], summary["data"]["samples"]
    figures = verdict["performance"], verdict["added_performance"]
    performance, added = (each and typed(each, Interval) for each in figures)
    verdict |= conclude(kind.metric, verdict["signal"], performance, added, samples)._asdict()
    if verdict["signal"]:
        summary["cautions"] += kind.shortfalls(summary_of(summary).best.held_out)


def models(stored: StoredModels) -> None:
    """Every field that a model has gained has a default."""
