"""Tables of single markers, existing tests, subgroups, sample sizes and prices."""

from collections.abc import Callable
from typing import Any

from panelist.report import wording
from panelist.report.source import Comparisons
from panelist.report.tables.table import Column, Table, performance_column
from panelist.report.view import View
from panelist.report.wording import decimal, measurement, whole

FEWEST_ASSOCIATIONS, MOST_ASSOCIATIONS = 10, 50  # on the page
LIMITS = "_low", "_high"


def associations(study: View) -> Table | None:
    frame, found = study.associations, study.summary.associations
    if frame is None or not found or not found.tested:
        return None
    values = {
        name: column.astype(object).where(column.notna() & (column != ""), None).tolist()
        for name, column in frame.items()
    }
    shown = min(max(found.found, FEWEST_ASSOCIATIONS), MOST_ASSOCIATIONS, found.tested)

    def with_limits(key: str, heading: str, show: Callable[[float], str]) -> list[Column]:
        rows = zip(*(values[key + end][:shown] for end in ("", *LIMITS)), strict=True)
        texts = ["–" if None in row else "{} ({} to {})".format(*map(show, row)) for row in rows]
        return [
            Column(key, f"{heading} (95% interval)", values[key], show, texts=texts),
            *(Column(key + end, "", values[key + end], show, on_page=False) for end in LIMITS),
        ]

    scales = set(values["scale"][:shown])
    own = "AUC" if study.kind in ("binary", "classes") else "concordance"
    higher = {
        "binary": f"in {study.classes[-1]} samples",
        "classes": "in the class that is named than in the rest",
        "continuous": "where the outcome is high",
        "survival": "where the event comes sooner",
    }[study.kind]
    return Table(
        "Each marker alone",
        (f"Effect: {min(scales)}. " if len(scales) == 1 else "")
        + f"Above 0.5, the marker's own {own} means that it is higher {higher}. "
        + "Effects and p allow for the covariates. " * bool(study.data.covariates)
        + f"Effects follow means and the {own} follows ranks, so a few extreme values can make "
        "them disagree. " + "Of the markers up to a given q, that share is expected to be false.",
        [
            Column("feature", "Marker", values["feature"]),
            Column("level", "Level", values["level"]),
            Column("label", "Class", values["label"]),
            *with_limits("effect", "Effect", measurement),
            Column("scale", "As", values["scale"], on_page=len(scales) > 1),
            *with_limits("auc", f"Own {own}", decimal),
            *(Column(key, key, values[key], _small) for key in "pq"),
            Column("samples", "Samples", values["samples"], whole, on_page=False),
        ],
        most_shown=shown,
        abridged_in_print=True,
    )


def _small(value: float) -> str:
    return f"{value:.2g}" if value >= 0.001 else f"{value:.1e}"


def versus(source: Comparisons) -> Table | None:
    if not (tests := source.tests):
        return None
    words = source.words
    return Table(
        f"The panel against existing tests, {source.where}",
        f"The gain is the panel's {words.metric} less the test's, in the same samples. The panel "
        "is clearly better only where the whole interval is above 0."
        + " Both models hold the covariates."
        * tests[0].with_covariates,
        [
            Column("test", "Test", [each.column for each in tests]),
            Column("samples", "Samples", [each.samples for each in tests], whole),
            Column(f"panel_{words.key}", "The panel", _each(tests, "panel"), words.interval),
            Column(f"test_{words.key}", "The test", _each(tests, "test"), words.interval),
            Column("gain", "Gain (95% interval)", _each(tests, "gain"), wording.gain),
            Column("obstacle", "Why there is none", _each(tests, "obstacle")),
        ],
    )


def subgroups(source: Comparisons) -> Table | None:
    if not (levels := source.subgroups):
        return None
    words, is_grouped = source.words, any(each.groups < each.samples for each in levels)
    return Table(
        f"Each subgroup, {source.where}",
        "One model, with any threshold that it has, serves all levels. Nothing allows for the "
        "number of levels.",
        [
            Column("column", "Column", _each(levels, "column")),
            Column("level", "Level", _each(levels, "level")),
            Column("samples", "Samples", _each(levels, "samples"), whole),
            Column("groups", "Groups", _each(levels, "groups"), whole, on_page=is_grouped),
            Column(
                words.key,
                f"{words.heading} (95% interval)",
                _each(levels, "performance"),
                words.interval,
            ),
            Column("added", "Gain over the covariates", _each(levels, "added"), wording.gain),
            Column("sensitivity", "Sensitivity", _each(levels, "sensitivity"), wording.interval),
            Column("specificity", "Specificity", _each(levels, "specificity"), wording.interval),
            Column("obstacle", "Why there is none", _each(levels, "obstacle")),
        ],
    )


def learning_curve(study: View) -> Table | None:
    if not (learning := study.summary.learning) or len(learning.curve) < 2 or not study.is_best:
        return None
    points = learning.curve + learning.projection
    basis = ["subsamples"] * (len(learning.curve) - 1) + ["the study"]
    return Table(
        "Learning curve",
        "",
        [
            Column("samples", "Training samples", _each(points, "samples"), whole),
            Column("groups", "Groups", _each(points, "groups"), whole),
            performance_column(study.words, study.words.heading, _each(points, "performance")),
            Column("basis", "From", basis + ["projection"] * len(learning.projection)),
        ],
    )


def validation_size(study: View) -> Table | None:
    if not (learning := study.summary.learning) or not learning.validation or not study.is_best:
        return None
    sizes, is_survival = learning.validation, study.kind == "survival"
    limiting = Column(
        "events" if is_survival else "smallest_class",
        "With an event" if is_survival else "In the smallest class",
        _each(sizes, "limiting"),
        whole,
    )
    return Table(
        "The size of a validation cohort",
        f"For a 95% interval of {study.words.the_metric} that is so wide from limit to limit, if "
        "the model does as well as here and the mix of outcomes is the same.",
        [
            Column("width", "Width", _each(sizes, "width"), decimal),
            Column("samples", "Samples", _each(sizes, "samples"), whole),
            Column(
                "groups", "Groups", _each(sizes, "groups"), whole, on_page=bool(study.data.group)
            ),
            *[limiting] * (study.kind != "continuous"),
        ],
    )


def prices(study: View) -> Table | None:
    if not (panels := study.summary.prices):
        return None
    words, members = study.words, _each(panels, "panel")
    return Table(
        "Each panel's price",
        "The panels were chosen on all samples, and a marker with no stated cost costs 1. The "
        f"{words.metric} is that of choosing so many within each resample, before any allowance "
        "for picking a row.",
        [
            Column("pipeline", "Pipeline", _each(panels, "pipeline")),
            Column("size", "Markers", list(map(len, members)), whole),
            Column("price", "Price", _each(panels, "price"), wording.cut),
            performance_column(
                words, f"{words.standing} {words.metric}", _each(panels, "performance")
            ),
            Column("panel", "Panel", ["; ".join(each) for each in members], on_page=False),
        ],
        marked=[row for row, each in enumerate(panels) if each.chosen],
    )


def _each(records: list[Any], field: str) -> list[Any]:
    return [getattr(record, field) for record in records]


# For a study and for a new cohort alike.
COMPARED = {"versus": versus, "subgroups": subgroups}
