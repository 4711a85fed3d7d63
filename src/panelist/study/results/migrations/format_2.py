"""From format 2 to format 3."""

import ast
import re

from panelist.kinds.survival.events import StudyEvents
from panelist.kinds.survival.outcome import Survival
from panelist.study.kind import details_of, kind_named, summary_of
from panelist.study.model.files import StoredModels
from panelist.study.results.schema.base import typed
from panelist.study.results.stored import StoredStudy
from panelist.validation.intervals import Interval
from panelist.validation.verdict.finding import conclude

EVENT_NOTE = re.compile(r"Survival over .*?\. The event: (.*); censored: (.*)\. --positive .*")
LABEL = re.compile(r"""('(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*") \([\d,]+\)""")


def study(stored: StoredStudy) -> None:
    summary, verdict = stored.summary, stored.summary["verdict"]
    kind, samples = kind_named(verdict["kind"]), summary["data"]["samples"]
    figures = verdict["performance"], verdict["added_performance"]
    performance, added = (each and typed(each, Interval) for each in figures)
    verdict |= conclude(kind.metric, verdict["signal"], performance, added, samples)._asdict()
    if verdict["signal"]:
        checked = summary_of(summary)
        details = details_of(stored.details, checked)
        known = sum(band.samples for band in details.bands) or samples
        curves = details.pipelines[verdict["pipeline"]]
        summary["cautions"] += kind.shortfalls(
            checked.best.held_out, curves, (known + samples) // 2
        )
    models(stored.models)  # one of format 1 has only now learnt of its study
    _recall_the_event(stored)


def models(stored: StoredModels) -> None:
    """Every field that a model has gained has a default. The prevalence was the study's."""
    origin = stored.content["study"]
    for model in (each["fields"] for each in stored.content["models"]):
        if origin and model.get("kind", "binary") == "binary":
            model["prevalence"] = origin["classes"][model["classes"][1]] / origin["samples"]


def _recall_the_event(stored: StoredStudy) -> None:
    """Its labels were kept in a note alone."""
    for found in filter(None, map(EVENT_NOTE.fullmatch, stored.summary["data"]["notes"])):
        events, censored = (
            tuple(map(ast.literal_eval, LABEL.findall(each))) for each in found.groups()
        )
        rows = stored.predictions.drop_duplicates("sample")
        outcome = Survival(rows["time"].to_numpy(), rows["event"].to_numpy(), (censored, events))
        for model in stored.models.content["models"]:
            model["fields"]["events"] = StudyEvents.of(
                outcome, stored.summary["settings"]["horizon"]
            )
