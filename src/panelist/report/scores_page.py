"""The page for new samples: their scores, the map, and any external validation."""

from collections.abc import Callable, Mapping

from panelist.data.wording import counted
from panelist.report import wording
from panelist.report.figures import MEASURED_FIGURES, rls
from panelist.report.figures.chart import Chart
from panelist.report.figures.questions import COMPARED as COMPARED_FIGURES
from panelist.report.figures.scores import HISTOGRAMS
from panelist.report.first_screen import performance_card
from panelist.report.names import told_apart
from panelist.report.page import measured_exhibits, render
from panelist.report.questions import against
from panelist.report.source import Comparisons, Exhibit, Source
from panelist.report.tables import MEASURED_TABLES
from panelist.report.tables.measures import measures_table
from panelist.report.tables.questions import COMPARED as COMPARED_TABLES
from panelist.report.tables.table import Column, Table, performance_column
from panelist.report.wording import Context, decimal, listed
from panelist.report.words import of_scores
from panelist.report.words.base import Answer
from panelist.study.model.predict import Scores
from panelist.study.results.schema.new_samples import StudyCohort, Validation

MOST_SCORES = 2000
FEWEST_IN_A_HISTOGRAM = 5
ROOM_FOR_PRECEDENTS = 80  # letters


def scores_page(scores: Scores) -> str:
    tests = scores.validation.comparisons if scores.validation else []
    return render(
        "scores.html",
        first=_first_screen(scores),
        own=measured_exhibits(scores.kind),
        against=[against(each, of_scores(scores)) for each in tests],
        tables=score_tables(scores),
        figures=score_figures(scores),
        has_histogram=scores.judged.sum() >= FEWEST_IN_A_HISTOGRAM,
    )


def scores_card(scores: Scores) -> str:
    """The first screen and the first scores, for a notebook."""
    first, table = _first_screen(scores), _scores(scores)
    return render("card.html", summary="scores_summary.html", first=first, table=table)


def score_figures(scores: Scores) -> dict[str, Chart]:
    words, judged = of_scores(scores), scores.table[scores.judged]
    name, histogram = HISTOGRAMS[scores.kind]
    figures = {name: histogram(judged, words)}
    if scores.map:
        places = judged["map_x"].tolist(), judged["map_y"].tolist()
        figures["map"] = rls.map_chart(scores.map, words.classes, scores.pipeline, places)
    if scores.validation:
        source = _source(scores, scores.validation)
        figures |= {name: chart(source) for name, chart in MEASURED_FIGURES[scores.kind].items()}
    return figures | _compared(scores, COMPARED_FIGURES)


def _compared(
    scores: Scores, makers: Mapping[str, Callable[[Comparisons], Exhibit | None]]
) -> dict[str, Exhibit]:
    if not (validation := scores.validation):
        return {}
    found = validation.comparisons, validation.subgroups, validation.measures.performance
    source = Comparisons(*found, of_scores(scores), "in these samples")
    return {name: made for name, make in makers.items() if (made := make(source))}


def _source(scores: Scores, validation: Validation) -> Source:
    counts, where = list((validation.classes or {}).values()), "in these samples"
    return Source(validation.measures, validation.curves, of_scores(scores), counts, where)


def score_tables(scores: Scores) -> dict[str, Table]:
    tables = {"scores": _scores(scores)}
    if scores.validation:
        guide = "The model was applied as it was saved; nothing was refitted to these samples."
        if scores.rescaled:
            guide = "The model was not refitted, but its columns were rescaled on these samples."
        tables["measures"] = measures_table(
            "Measures in these samples", guide, scores.validation.measures, of_scores(scores)
        )
        source = _source(scores, scores.validation)
        tables |= {name: make(source) for name, make in MEASURED_TABLES[scores.kind].items()}
        if scores.study:
            tables["cohorts"] = _cohorts(scores, scores.validation, scores.study)
    if shifts := scores.shifts:
        tables["shifts"] = Table(
            "Terms that differ from the study",
            "A shift can mean other units, another assay or another population, and can spoil "
            "the probabilities.",
            [
                Column("term", "Term", [each.term for each in shifts]),
                Column(
                    "shift",
                    "Shift of the mean, in SDs",
                    [each.mean_shift for each in shifts],
                    wording.signed,
                ),
                Column(
                    "sd_ratio",
                    "SD, as a multiple of the study's",
                    [each.sd_ratio for each in shifts],
                    decimal,
                ),
            ],
        )
    return tables | _compared(scores, COMPARED_TABLES)


def _cohorts(scores: Scores, validation: Validation, study: StudyCohort) -> Table:
    words, both = of_scores(scores), (study, validation)
    is_pair = scores.kind == "binary"
    keys = ["negatives", "positives"] if is_pair else [f"samples_{each}" for each in words.labels]
    sizes = [
        Column(key, name, [(each.classes or {})[label] for each in both], wording.whole)
        for key, name, label in zip(keys, words.classes, words.labels, strict=True)
    ] or [Column("samples", "Samples", [each.samples for each in both], wording.whole)]
    figures = [study.performance, validation.measures.performance]
    return Table(
        "Beside the study",
        f"The study's {words.metric} comes from its own held-out samples. A lower one here can be "
        "chance, another population or another assay.",
        [
            Column("cohort", "Cohort", ["The study", "These samples"]),
            Column("file", "File", [study.source or "a DataFrame", listed(scores.files)]),
            *(sizes[::-1] if is_pair else sizes),
            Column("events", "Events", [each.events for each in both], wording.whole),
            performance_column(words, words.heading, figures),
        ],
    )


def _scores(scores: Scores) -> Table:
    frame = scores.table.astype(object).where(scores.table.notna(), None)
    values = frame.to_dict("list")
    if "in_training" in values:
        values["in_training"] = ["yes" if seen else None for seen in values["in_training"]]
    short = dict(zip(scores.classes, told_apart(scores.classes, 22), strict=True))
    for key in {"predicted", "outcome", "precedent_vote"} & values.keys():
        values[key] = [short.get(label, label) for label in values[key]]
    if "precedents" in values:
        values["precedents"] = list(map(_first_precedents, values["precedents"]))
    words = of_scores(scores)

    def shown(answers: list[Answer]) -> list[Column]:
        return [
            Column(key, heading, values[key], show, bar="share" if is_share else "")
            for key, heading, show, is_share in answers
            if key in values
        ]

    columns = [
        Column("sample", "Sample", values["sample"]),
        *shown(words.answers(scores.threshold)),
        Column("flag", "Flag", [flag or None for flag in values["flag"]]),
        *shown(words.truth),
    ]
    optional = {
        "in_training": "Was in training",
        "precedents": "Nearest precedents",
        "precedent_vote": "Their vote",
    }
    columns += [Column(key, name, values[key]) for key, name in optional.items() if key in values]
    guide = words.about_answers(scores.threshold)
    if scores.prevalence:
        share = wording.fine_percent(scores.prevalence)
        guide += f" Probabilities assume that {share} of samples are {words.classes[1]}."
    if not scores.judged.all():
        guide += f" A sample that the model cannot judge has no {words.answer}; its flag says why."
    if "precedents" in values:
        guide += " Precedents are the study's samples that lie nearest on the map."
    return Table("Scores", guide, columns, most_shown=MOST_SCORES)


def _first_precedents(precedents: str | None) -> str | None:
    """As many as a cell has room for; the CSV file has them all."""
    if not precedents or len(precedents) <= ROOM_FOR_PRECEDENTS:
        return precedents
    ids = precedents.split("; ")
    return listed(ids, max(1, len(ids) * ROOM_FOR_PRECEDENTS // len(precedents)))


def _first_screen(scores: Scores) -> Context:
    words, withheld = of_scores(scores), int((~scores.judged).sum())
    tally = [words.tally(scores.table[scores.judged])] if scores.judged.any() else []
    tally += [f"{withheld:,} without a {words.answer}"] if withheld else []
    first: Context = {
        "headline": f"{counted(len(scores.table), 'sample')} scored: {', '.join(tally)}",
        "lead": f"Read from {listed(scores.files)}. The model is {scores.pipeline}"
        + (
            f" from the study of {source}"
            if (source := scores.study and scores.study.source)
            else ""
        )
        + f", with {counted(len(scores.panel), 'marker')}"
        + (f": {listed(told_apart(scores.panel, 40), 10)}." if scores.panel else "."),
        "cautions": scores.notes,
        "performance": None,
    }
    if validation := scores.validation:
        figure, external = validation.measures.performance, validation.external
        first["performance"] = performance_card(figure, words)
        first["validation"] = "External validation" if external else "Not shown to be a new cohort"
        first["title"] = words.heading + (
            " in the new cohort" if external else ", perhaps optimistic"
        )
        first["explained"] = explained = [
            f"Measured on {words.samples(validation)}." + _provisos(validation),
            words.meaning(figure)
            if figure.low > words.chance
            else f"The interval does not lie above {words.chance:g}, so this cohort does not show "
            f"that the model does better than {words.at_chance}.",
            words.in_practice(validation.measures),
        ]
        if study := scores.study:
            own = f"{words.interval(study.performance)}, on {words.samples(study)}"
            explained.insert(1, f"The study's own held-out {words.metric} was {own}.")
    return first


def _provisos(validation: Validation) -> str:
    counts = {
        " Of these, {:,} have an id or a group from the study.": validation.related,
        " Left out as training samples: {:,}.": validation.in_training,
        " Left out because the model cannot judge them: {:,}.": validation.not_judged,
    }
    return "".join(sentence.format(count) for sentence, count in counts.items() if count)
