"""What pages and the terminal say of each kind of outcome, a module for each."""

from panelist.report.words.base import Words
from panelist.report.words.binary import BinaryWords
from panelist.report.words.classes import ClassesWords
from panelist.report.words.continuous import ContinuousWords
from panelist.report.words.survival import SurvivalWords
from panelist.study.model.predict import Scores
from panelist.study.results.schema.result import Summary

_BY_KIND: dict[str, type[Words]] = {
    "binary": BinaryWords,
    "classes": ClassesWords,
    "continuous": ContinuousWords,
    "survival": SurvivalWords,
}


def of_study(summary: Summary) -> Words:
    data, horizon = summary.data, summary.settings.get("horizon")
    standing = "Optimistic" if data.optimistic else "Held-out"
    words = _BY_KIND[summary.verdict.kind]
    return words(data.outcome, data.labels, f"{data.outcome}=", horizon, standing)


def of_scores(scores: Scores) -> Words:
    return _BY_KIND[scores.kind](scores.outcome, scores.classes, "class ", scores.horizon)
