"""The server's parts, as a request sees them."""

from dataclasses import replace

from flask import abort, current_app

from panelist.web.forms import SCORING_FIELDS, STUDY_FIELDS, Fields
from panelist.web.runner import Runner
from panelist.web.workspace import Entry, Workspace


def workspace() -> Workspace:
    return current_app.extensions["workspace"]


def runner() -> Runner:
    return current_app.extensions["runner"]


def entry(key: str) -> Entry:
    """An address is only ever looked up, so none becomes a path."""
    return workspace().entries.get(key) or abort(404)


def fields(of: Entry) -> Fields:
    if of.model is None:
        return STUDY_FIELDS
    models = replace(SCORING_FIELDS["pipeline"], words=entry(of.model).verdict["models"])
    return SCORING_FIELDS | {"pipeline": models}
