"""The offline calculator: one page that scores one sample as `predict` does."""

from dataclasses import asdict
from importlib.resources import files
from typing import Any

import msgspec
import numpy as np
from markupsafe import Markup

from panelist.data.preparation.ratios import LogRatios
from panelist.data.reading.cells.spelling import parsed
from panelist.data.wording import counted
from panelist.models.rules import KNEE, LinearRule, MultinomialRule, SoftenedRule
from panelist.report.kinds import PRESENTATIONS, view_of
from panelist.report.pages.html import render
from panelist.report.view import View
from panelist.study.kind import kind_named
from panelist.study.model import limits
from panelist.study.model.model import COMPACT, FinalModel
from panelist.study.model.profiles import amounts, gaps_read_as_low
from panelist.study.results.finished import FinishedStudy
from panelist.study.results.schema.base import Open
from panelist.study.results.schema.details import MOST_TERMS

CALCULATOR = "calculator.html"
# What may be typed in place of a number, and before one. `meaning` says what each stands for.
WORDS = [
    *("", "na", "n/a", "n.a.", "nan", "missing", "?", "-", "--", "not detected", "undetectable"),
    *("bdl", "blq", "bql", "bloq", "lod", "loq", "lloq", "alq", "aloq", "uloq", "undetermined"),
]
BOUNDS = ["<=", ">=", "<", ">", "≤", "≥", "below ", "above "]
LIMIT_NAMES = ["lod", "llod", "loq", "lloq", "uloq", "dl"]
CONSTANTS = {
    # As text, since JSON has no infinity.
    "words": [
        (word, str(parsed(word).with_point).replace("inf", "Infinity"))
        for word in [*WORDS, *(bound + name for bound in BOUNDS for name in LIMIT_NAMES)]
    ],
    "bounds": [(bound, parsed(f"{bound}1").with_point - 1) for bound in BOUNDS],
    "important": limits.IMPORTANT,
    "needed": limits.NEEDED,
    "fewestWitnesses": limits.FEWEST_WITNESSES,
}


def why_no_calculator(finished: FinishedStudy) -> str | None:
    """A sentence for the report; None if the study has a calculator."""
    models = finished.saved_models
    if not models.signal:
        return "There is no calculator, since there is no usable panel."
    return _obstacle(models.by_name.get(models.best))


def calculator_page(finished: FinishedStudy) -> str | None:
    """For the verdict's model, and the compact one if that is smaller."""
    if why_no_calculator(finished):
        return None
    study, models = view_of(finished), finished.saved_models
    verdict, words = study.verdict, study.words
    offered = [("The panel", models.pick(None), verdict.performance)]
    compact = models.by_name.get(COMPACT)
    is_smaller = verdict.compact and verdict.compact.size < len(verdict.panel)
    if verdict.compact and compact and is_smaller and not _obstacle(compact):
        offered.append(("The compact panel", compact, verdict.compact.performance))
    described = [
        _described(model, study)
        | {
            "title": f"{title}: {counted(len(model.columns) - model.covariates, 'marker')}, "
            f"held-out {words.metric} {words.interval(performance)}"
        }
        for title, model, performance in offered
    ]
    own = PRESENTATIONS[study.kind]
    content = {"models": described, "constants": CONSTANTS | own.constants}
    return render(
        "calculator/page.html",
        script=Markup(files("panelist.report.kinds").joinpath(own.calculator).read_text("utf-8")),
        outcome=study.data.outcome,
        samples=counted(study.data.samples, "sample"),
        cautions=finished.summary.cautions,
        titles=[each["title"] for each in described],
        version=study.summary.own_version,
        content=msgspec.json.encode(content, enc_hook=lambda array: array.tolist()).decode(),
    )


def _obstacle(model: FinalModel | None) -> str | None:
    if model is None or _linear(model) is None or not 0 < len(model.term_names) <= MOST_TERMS:
        return "There is no calculator, since the chosen model has no short equation."
    if any(not isinstance(each.normaliser, LogRatios) for each in model.profiles):
        return (
            "There is no calculator, since the model takes its markers as part of a sample's "
            "whole profile. A study with --ratios gives a panel that needs only its own values."
        )
    if model.cohorts and model.cohorts.matter(model.reference.reliance):
        return (
            "There is no calculator, since each cohort measured the markers on a scale of its own. "
            "A study of values on one scale, or of one cohort, would have one."
        )
    return None


def _linear(model: FinalModel) -> LinearRule | MultinomialRule | None:
    rule = model.scorer.rule
    linear = rule.linear if isinstance(rule, SoftenedRule) else rule
    return linear if isinstance(linear, LinearRule | MultinomialRule) else None


def _described(model: FinalModel, study: View) -> Open:
    """Each part is named, so that no training row can come along."""
    preparation, linear = model.scorer.preparation, _linear(model)
    assert linear is not None
    intercepts = [linear.intercept] if isinstance(linear, LinearRule) else linear.intercepts
    return {
        "outcome": model.outcome,
        "time": study.data.time,
        "classes": study.words.classes,
        "columns": [_column(model, at, study) for at in range(len(model.columns))],
        "ratios": [_ratios(model, each.names, each.normaliser) for each in model.profiles],
        "terms": [_term(model, at) for at in range(len(preparation.centre))],
        "weights": np.atleast_2d(linear.coefficients),
        "intercepts": intercepts,
        "calibration": asdict(model.calibration),
        "isUncalibrated": kind_named(model.kind).is_uncalibrated(model.calibration),
        "prevalence": model.prevalence,
        "gapLimit": model.reference.gap_limit,
        "fillsFromSamples": preparation.imputer.donors is not None,
    }


def _column(model: FinalModel, at: int, study: View) -> Open:
    name, reference = model.columns.names[at], model.reference
    imputer = model.scorer.preparation.imputer
    seen = imputer.seen[imputer.level_start[at] :]
    card = model.limits.scorecards.get(at)
    levels = enumerate(model.columns.levels.get(at, ()))
    return {
        "name": study.known_as(name),
        "isCovariate": at < model.covariates,
        "levels": [{"code": code, "label": label} for code, label in levels if seen[code]],
        "gapCodes": model.columns.gaps.get(name, ()),
        "isNeeded": model.reference.is_seldom_blank[at]
        & gaps_read_as_low(model.columns, model.profiles)[at],
        "isAmount": amounts(model.columns, model.profiles)[at],
        "doubtful": {side: each[at] for side, each in vars(model.limits.doubtful).items()},
        "far": {side: each[at] for side, each in vars(model.limits.far).items()},
        "edges": card.edges if card else [],
        "points": card.points[:, : len(limits.NEEDED)] if card else [],
        **dict(zip(("low", "typical", "high"), imputer.fillers[at], strict=True)),
        **{figure: getattr(reference, figure)[at] for figure in ("least", "most", "reliance")},
    }


def _ratios(model: FinalModel, names: list[str], ratios: Any) -> Open:
    return {
        "members": [model.columns.names.index(name) for name in names],
        "takesLogs": ratios.takes_logs,
        "typical": ratios.typical,
        "low": ratios.low,
    }


def _term(model: FinalModel, at: int) -> Open:
    preparation, rule = model.scorer.preparation, model.scorer.rule
    term = {
        "column": preparation.encoding.column_of_term[at],
        "level": preparation.encoding.level_of_term[at],
        "centre": preparation.centre[at],
        "factor": preparation.factor[at],
    }
    if preparation.limits is not None:
        term["limits"] = preparation.limits[preparation.encoding.column_of_term[at]]
    if isinstance(rule, SoftenedRule):
        factor = rule.factor[at] / KNEE
        term["soft"] = {"centre": rule.centre[at], "factor": factor, "bends": at >= rule.forced}
    return term
