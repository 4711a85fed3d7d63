"""The page for new samples: their scores, the map, and any external validation."""

from panelist.data.wording import counted
from panelist.report import wording
from panelist.report.figures import curves, rls
from panelist.report.figures.chart import Chart
from panelist.report.figures.scores import histogram
from panelist.report.first_screen import auc_card, calls, pairs_in_order
from panelist.report.names import told_apart
from panelist.report.page import render
from panelist.report.tables.measures import decision_rule, measures_table
from panelist.report.tables.table import Column, Table
from panelist.report.wording import Context, class_sizes, decimal, listed, precise
from panelist.study.model.predict import Scores
from panelist.study.results.schema.new_samples import StudyCohort, Validation

MOST_SCORES = 2000
ROOM_FOR_PRECEDENTS = 80  # letters


def scores_page(scores: Scores) -> str:
    return render(
        "scores.html",
        first=_first_screen(scores),
        tables=score_tables(scores),
        figures=score_figures(scores),
    )


def scores_card(scores: Scores) -> str:
    """The first screen and the first scores, for a notebook."""
    first, table = _first_screen(scores), _scores(scores)
    return render("card.html", summary="scores_summary.html", first=first, table=table)


def score_figures(scores: Scores) -> dict[str, Chart]:
    figures = {"probabilities": histogram(scores, _classes(scores))}
    if scores.map:
        judged = scores.table.dropna(subset="predicted")
        places = judged["map_x"].tolist(), judged["map_y"].tolist()
        figures["map"] = rls.map_chart(scores.map, _classes(scores), scores.pipeline, places)
    if validation := scores.validation:
        counts = [validation.classes[label] for label in scores.classes]
        source = curves.Source(validation.curves, _classes(scores), counts, "in these samples")
        figures |= {name: chart(source) for name, chart in curves.CHARTS.items()}
    return figures


def score_tables(scores: Scores) -> dict[str, Table]:
    tables = {"scores": _scores(scores)}
    if scores.validation:
        guide = "The model was applied as it was saved; nothing was refitted to these samples."
        if scores.rescaled:
            guide = "The model was not refitted, but its columns were rescaled on these samples."
        tables["measures"] = measures_table(
            "Measures in these samples", guide, scores.validation.measures, _classes(scores)
        )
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
    return tables


def _cohorts(scores: Scores, validation: Validation, study: StudyCohort) -> Table:
    both = [study.classes, validation.classes]
    sizes = [
        Column(key, name, [each[label] for each in both], wording.whole)
        for key, name, label in zip(
            ("negatives", "positives"), _classes(scores), scores.classes, strict=True
        )
    ]
    return Table(
        "Beside the study",
        "The study's AUC comes from its own held-out samples. A lower one here can be chance, "
        "another population or another assay.",
        [
            Column("cohort", "Cohort", ["The study", "These samples"]),
            Column("file", "File", [study.source or "a DataFrame", listed(scores.files)]),
            *sizes[::-1],
            Column(
                "auc",
                "AUC (95% interval)",
                [study.auc, validation.measures.auc],
                wording.interval,
                bar="auc",
            ),
        ],
    )


def _classes(scores: Scores) -> list[str]:
    return wording.class_names(scores.classes, "class ")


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
    positive = _classes(scores)[1]
    columns = [
        Column("sample", "Sample", values["sample"]),
        Column("score", "Score", values["score"], precise),
        Column(
            "probability",
            f"Probability of {positive}",
            values["probability"],
            wording.probability_beside(scores.threshold),
            bar="share",
        ),
        Column("predicted", "Call", values["predicted"]),
        Column("flag", "Flag", [flag or None for flag in values["flag"]]),
    ]
    optional = {
        "outcome": "Outcome",
        "in_training": "Was in training",
        "precedents": "Nearest precedents",
        "precedent_vote": "Their vote",
    }
    columns += [Column(key, name, values[key]) for key, name in optional.items() if key in values]
    guide = (
        f"A sample is called {positive} {decision_rule(scores.threshold)}. Probabilities assume "
        f"that {positive} is as common as in the study."
    )
    if None in values["predicted"]:
        guide += " A sample that the model cannot judge has no call; its flag says why."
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
    negative, positive = classes = _classes(scores)
    samples = len(scores.table)
    called = [int((scores.table["predicted"] == label).sum()) for label in scores.classes]
    withheld = samples - sum(called)
    first: Context = {
        "headline": f"{counted(samples, 'sample')} scored: {called[1]:,} called {positive}, "
        f"{called[0]:,} called {negative}" + (f", {withheld:,} without a call" if withheld else ""),
        "lead": f"Read from {listed(scores.files)}. The model is {scores.pipeline}"
        + (
            f" from the study of {source}"
            if (source := scores.study and scores.study.source)
            else ""
        )
        + f", with {counted(len(scores.panel), 'marker')}"
        + (f": {listed(told_apart(scores.panel, 40), 10)}." if scores.panel else "."),
        "cautions": scores.notes,
        "auc": None,
    }
    if validation := scores.validation:
        measures, auc = validation.measures, validation.measures.auc
        sizes = class_sizes((validation.classes[label] for label in scores.classes), classes)
        first["auc"] = auc_card(auc)
        external = validation.external
        first["validation"] = "External validation" if external else "Not shown to be a new cohort"
        first["auc_title"] = "AUC in the new cohort" if external else "AUC, perhaps optimistic"
        first["explained"] = explained = [
            f"Measured on {listed(sizes[::-1])} samples." + _provisos(validation),
            pairs_in_order(auc, classes)
            if auc.low > 0.5
            else "The interval does not lie above 0.5, so this cohort does not show that the "
            "model does better than guessing.",
            calls(measures.sensitivity.estimate, measures.specificity.estimate, classes),
        ]
        if study := scores.study:
            sizes = class_sizes((study.classes[label] for label in scores.classes), classes)
            own = f"{wording.interval(study.auc)}, on {listed(sizes[::-1])} samples"
            explained.insert(1, f"The study's own held-out AUC was {own}.")
    return first


def _provisos(validation: Validation) -> str:
    counts = {
        " Of these, {:,} have an id or a group from the study.": validation.related,
        " Left out as training samples: {:,}.": validation.in_training,
        " Left out because the model cannot judge them: {:,}.": validation.not_judged,
    }
    return "".join(sentence.format(count) for sentence, count in counts.items() if count)
