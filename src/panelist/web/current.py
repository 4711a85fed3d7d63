"""The server's parts, as a request sees them."""

from dataclasses import replace
from pathlib import Path

from flask import abort, current_app

from panelist.web.forms import RECALIBRATION_FIELDS, SCORING_FIELDS, STUDY_FIELDS, Fields
from panelist.web.runner import Runner
from panelist.web.workspace import Entry, Workspace


def workspace() -> Workspace:
    return current_app.extensions["workspace"]


def runner() -> Runner:
    return current_app.extensions["runner"]


def entry(key: str) -> Entry:
    """An address is only ever looked up, so none becomes a path."""
    return workspace().entries.get(key) or abort(404)


def folder(of: Entry) -> Path:
    return workspace().folder(of)


def fields(of: Entry) -> Fields:
    if of.task == "run":
        return STUDY_FIELDS
    own = {**SCORING_FIELDS, **(RECALIBRATION_FIELDS if of.task == "recalibrate" else {})}
    if not of.model:  # a table of weights
        idle = ["pipeline", "rescale"] + ["prevalence"] * (of.task == "score")
    elif models := entry(of.model).verdict.get("models"):
        own["pipeline"], idle = replace(own["pipeline"], words=models), ["horizon"]
    else:
        idle = ["horizon", "pipeline"]
    return {name: each for name, each in own.items() if name not in idle}
