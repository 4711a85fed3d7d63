"""Each kind of outcome's words, tables and figures, and the one table that names them."""

from panelist.report.kinds import binary, classes, competing, continuous, matched, survival
from panelist.report.kinds.base import Presentation
from panelist.report.view import NewSamples, View
from panelist.study.model.predict import Scores
from panelist.study.results.finished import FinishedStudy

PRESENTATIONS: dict[str, Presentation] = {
    "binary": binary.PRESENTATION,
    "classes": classes.PRESENTATION,
    "competing": competing.PRESENTATION,
    "continuous": continuous.PRESENTATION,
    "matched": matched.PRESENTATION,
    "survival": survival.PRESENTATION,
}


def view_of(finished: FinishedStudy) -> View:
    """Seen from the verdict's pipeline."""
    summary, data = finished.summary, finished.summary.data
    words = PRESENTATIONS[summary.verdict.kind].words(
        data.outcome,
        data.labels,
        f"{data.outcome}=",
        summary.settings.get("horizon"),
        is_optimistic=bool(data.optimistic),
        has_cohorts=bool(data.cohorts),
    )
    details, timing = finished.details, finished.timing
    return View(summary, details, timing, summary.best, words, finished.associations)


def new_samples_of(scores: Scores) -> NewSamples:
    words = PRESENTATIONS[scores.kind].words
    is_optimistic = bool(scores.study and scores.study.optimistic)
    prefix = f"{scores.outcome}=" if scores.outcome else "class "
    own = words(scores.outcome, scores.classes, prefix, scores.horizon, is_optimistic)
    return NewSamples(scores, own)
