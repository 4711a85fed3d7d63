"""Tables of the samples and of the settings."""

from panelist.report import normalisation
from panelist.report.tables.table import Column, Table
from panelist.report.view import View
from panelist.report.wording import listed, measurement, percent, rate, whole
from panelist.study.results.schema.markers import ColumnByClass

Row = tuple[str, str, list[str], int]  # the column, the summary, each class's, and the gaps


def flow(view: View) -> Table:
    data, entry = view.data, view.entry
    trained = data.samples - len(entry.dropped_samples)
    classes = view.words.make_up(data)
    kinds = ", ".join(f"{count:,} {kind}" for kind, count in data.kinds.items() if count)
    usable = "Features that vary and have few enough gaps"
    if entry.dropped_samples:
        usable += f"; too many gaps to train on: {listed(entry.dropped_samples)}"
    rows = data.samples + data.rows_left_out
    in_file = ("In the file", rows, None, "The notes below say why some left")
    steps = [
        *([in_file] if data.rows_left_out else []),
        ("Read, with an outcome", data.samples, data.features, f"{classes}; {kinds}"),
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


def characteristics(study: View) -> Table | None:
    described = study.details.covariates + study.details.markers
    if not (rows := [row for column in described for row in _characteristic(column)]):
        return None
    names, summaries, cells, gaps = zip(*rows, strict=True)
    headings = [
        f"{name} (n\xa0=\xa0{count:,})"
        for name, count in zip(study.classes, study.class_counts, strict=True)
    ]
    keys = {"binary": ["negative", "positive"], "classes": study.data.labels}.get(study.kind)
    by_class = [
        Column(key, heading, list(own))
        for key, heading, *own in zip(keys or study.classes, headings, *cells, strict=True)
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


def misclassified(study: View) -> Table | None:
    if not (samples := study.details.misclassified):
        return None
    guide = (
        "Their labels and measurements may deserve a second look, but removing them for being "
        "wrong would inflate every figure."
        if study.verdict.signal
        else "Without a usable panel, many samples are wrong by chance alone."
    )
    probability = f"Mean probability of {study.classes[1]}"
    return Table(
        f"Samples that {study.name} nearly always gets wrong",
        guide,
        [
            Column("sample", "Sample", [each.sample for each in samples]),
            Column("outcome", "Outcome", [each.outcome for each in samples]),
            Column("held_out", "Times held out", [each.held_out for each in samples], whole),
            Column("wrong", "Times wrong", [each.wrong for each in samples], whole),
            Column("probability", probability, [each.probability for each in samples], rate),
        ],
        abridged_in_print=True,
    )


def parameters(study: View) -> Table:
    rows = [
        (title, name, ", ".join(f"{key} = {value}" for key, value in table.items()) or "none set")
        for role, title in (("selector", "selector"), ("classifier", study.words.model))
        for name, table in study.settings[f"{role}s"].items()
    ]
    roles, names, values = map(list, zip(*rows, strict=True))
    return Table(
        "The methods' parameters",
        "A parameter that is not listed follows from the data. study.toml repeats the study.",
        [
            Column("role", "Role", roles),
            Column("method", "Method", names),
            Column("parameters", "Parameters", values),
        ],
    )
