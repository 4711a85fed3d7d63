"""The samples: how they were read, and what they are like."""

from collections.abc import Iterator

from panelist.report.exhibits.exhibit import figure, table
from panelist.report.exhibits.table import Column, Table
from panelist.report.sections.base import (
    Element,
    Part,
    Section,
    side_by_side,
    small_print,
    subheading,
)
from panelist.report.sections.data import charts, choices
from panelist.report.text import normalisation
from panelist.report.text.wording import listed, measurement, percent, whole
from panelist.report.view import View
from panelist.study.results.schema.markers import ColumnByClass

Row = tuple[str, str, list[str], int]  # the column, the summary, each class's, and the gaps


class Samples(Section[View]):
    anchor, heading = "data", "Data"
    shows_attempts = False

    def parts(self, study: View) -> Iterator[Part]:
        yield table("flow", _flow)
        yield subheading("Repairs and decisions in reading the data")
        notes = [Element("li", "", note) for note in study.data.notes]
        yield Element("ul", "notes", notes) if notes else small_print("None was needed.")
        yield side_by_side(figure("totals", charts.totals), figure("gaps", charts.gaps))
        yield side_by_side(
            figure("components", charts.components), figure("batches", charts.batches)
        )
        yield table("characteristics", _characteristics)
        yield from self.of_kind(study)


def _flow(view: View) -> Table:
    data, entry = view.data, view.entry
    trained = data.samples - len(entry.dropped_samples)
    classes = view.words.make_up(data)
    forms = ", ".join(f"{count:,} {form}" for form, count in data.kinds.items() if count)
    usable = "Features that vary and have few enough gaps"
    if entry.dropped_samples:
        usable += f"; too many gaps to train on: {listed(entry.dropped_samples)}"
    steps = [
        *choices.flow_steps(data),
        ("Read, with an outcome", data.samples, data.features, f"{classes}; {forms}"),
        (f"Open to {view.name}", trained, entry.usable_features, usable),
        ("In its final model", trained, entry.size, "Covariates are not counted"),
    ]
    names, samples, features, notes = map(list, zip(*steps, strict=True))
    return Table(
        "From the file to the model",
        "Each resample repeats the last two steps on its own training samples.",
        [
            Column("step", "Step", names),
            Column("samples", "Samples", samples, whole),
            Column("features", "Features", features, whole),
            Column("detail", "Detail", notes),
        ],
    )


def _characteristics(study: View) -> Table | None:
    described = study.details.covariates + study.details.markers
    if not (rows := [row for column in described for row in _characteristic(column)]):
        return None
    names, summaries, cells, gaps = zip(*rows, strict=True)
    headings = [
        f"{name} (n\xa0=\xa0{count:,})"
        for name, count in zip(study.classes, study.class_counts, strict=True)
    ]
    keys = study.words.class_keys or study.classes
    by_class = [
        Column(key, heading, list(own))
        for key, heading, *own in zip(keys, headings, *cells, strict=True)
    ]
    by_class = by_class[::-1] if len(by_class) == 2 else by_class
    if overall := [
        row for each in described if each.overall for row in _characteristic(each.overall)
    ]:
        _, _, cells, gaps = zip(*overall, strict=True)
        everyone = f"All (n\xa0=\xa0{study.data.samples:,})"
        by_class.insert(0, Column("all", everyone, [each for (each,) in cells]))
    markers = len(study.details.markers)
    which = "markers" if markers == study.entry.size else f"first {markers} markers"
    return Table(
        f"Characteristics by {study.words.by_band}",
        f"Any covariates, then the {which} of {study.name}, before gaps were filled. Markers "
        "are chosen because they differ here, so expect smaller differences in a new cohort."
        + study.about_the_unbanded
        + normalisation.in_short(study),
        [
            Column("column", "Column", list(names)),
            Column("summary", "Summary", list(summaries)),
            *by_class,
            Column("gaps", "Gaps", list(gaps), whole),
        ],
    )


def _characteristic(column: ColumnByClass) -> list[Row]:
    name, gaps = column.name, sum(column.gaps)
    if not column.levels:
        return [(name, "median (quartiles)", list(map(_median, column.quartiles)), gaps)]
    by_class = [
        [f"{count:,} ({percent(count / max(sum(counts), 1))})" for count in counts]
        for counts in column.counts
    ]
    return [
        (f"{name} = {level}", "count (share)", [each[index] for each in by_class], gaps)
        for index, level in enumerate(column.levels)
        if index or not column.values  # of a number with two values, the higher says all
    ]


def _median(quartiles: list[float] | None) -> str:
    return (
        "{1} ({0}\xa0to\xa0{2})".format(*map(measurement, quartiles)) if quartiles else "no value"
    )
