"""New samples' scores, and their validation where they have outcomes."""

from collections.abc import Iterator
from dataclasses import replace

from panelist.data.wording import counted
from panelist.report.exhibits.exhibit import table
from panelist.report.exhibits.table import Column, Table, of_each, performance_column, values_of
from panelist.report.kinds import PRESENTATIONS
from panelist.report.sections.base import Line, Part, Section, side_by_side
from panelist.report.sections.performance import measured, measures_table
from panelist.report.text import wording
from panelist.report.text.names import told_apart
from panelist.report.text.wording import decimal, listed
from panelist.report.text.words import Answer
from panelist.report.view import NewSamples
from panelist.study.kind import kind_named

MOST_SCORES, MOST_CELLS = 2000, 10_000  # on the page, which must stay small
FEWEST_IN_A_HISTOGRAM = 5
ROOM_FOR_PRECEDENTS = 80  # letters


class Scored(Section[NewSamples]):
    anchor, heading = "scores", "The samples"

    def parts(self, new: NewSamples) -> Iterator[Part]:
        own = PRESENTATIONS[new.kind]
        yield table("scores", scores_table)
        if not new.scores.only_scores:
            yield replace(own.histogram, on_page=new.scores.judged.sum() >= FEWEST_IN_A_HISTOGRAM)
        yield from own.of_new_samples
        yield table("shifts", _shifts)

    def applies(self, new: NewSamples) -> bool:
        return True

    def in_terminal(self, new: NewSamples) -> Iterator[Line]:
        panel = counted(len(new.scores.panel), "marker")
        yield f"Scored {counted(len(new.scores.table), 'sample')} by {panel}."
        if withheld := (~new.scores.judged).sum():
            answer = kind_named(new.kind).answer
            yield f"No {answer} for {withheld:,} of them; the column 'flag' says why."


class Validated(Section[NewSamples]):
    anchor, heading = "validation", "External validation"

    def title(self, new: NewSamples) -> str:
        return self.heading if new.validation.external else "Not shown to be a new cohort"

    def parts(self, new: NewSamples) -> Iterator[Part]:
        yield table("cohorts", _cohorts)
        yield table("measures", _measures)
        yield side_by_side(*measured(new, "figure"))
        yield from measured(new, "table")

    def in_terminal(self, new: NewSamples) -> Iterator[Line]:
        words, validation = new.words, new.validation
        found = wording.typed(validation.measures.performance)
        found = f"on {validation.samples} samples (95% interval): {found}"
        if validation.external:
            yield f"External {words.metric} {found}"
        else:
            doubt = "They are not shown to be a new cohort, so it may be optimistic."
            yield f"{words.heading} {found}. {doubt}"
        if study := new.scores.study:
            yield f"The study's own {words.held_out_metric}: {wording.typed(study.performance)}"
        if not new.scores.before:
            yield "Cross-validated: " * new.scores.is_recalibration + words.in_brief(
                validation.measures
            )


class Recalibrated(Section[NewSamples]):
    anchor, heading = "recalibration", "What the recalibration changed"

    def parts(self, new: NewSamples) -> Iterator[Part]:
        yield table("recalibration", _before_and_after)

    def in_terminal(self, new: NewSamples) -> Iterator[Line]:
        assert new.scores.before
        yield f"Before: {new.words.in_brief(new.scores.before.measures)}"
        yield f"After, cross-validated: {new.words.in_brief(new.validation.measures)}"


def _before_and_after(new: NewSamples) -> Table | None:
    if not (before := new.scores.before):
        return None
    old, mended = (new.words.measures(each.measures) for each in (before, new.validation))
    return Table(
        "Before and after",
        "Afterwards, each sample is judged by a recalibration that was made without it. With a few "
        "dozen samples, a small difference either way is chance.",
        [
            Column("measure", "Measure", of_each(old, "name")),
            Column("before", "Before", of_each(old, "value"), repr, texts=of_each(old, "shown")),
            Column(
                "after", "After", of_each(mended, "value"), repr, texts=of_each(mended, "shown")
            ),
            Column("meaning", "Meaning", of_each(old, "meaning")),
        ],
    )


def _measures(new: NewSamples) -> Table:
    guide = "The model was applied as it was saved; nothing was refitted to these samples."
    if learnt := new.scores.learnt:
        guide = f"The weights were not refitted. The {learnt} are cross-validated in these samples."
    elif new.scores.rescaled:
        guide = "The model was not refitted, but its columns were rescaled on these samples."
    return measures_table("Measures in these samples", guide, new.validation.measures, new.words)


def _shifts(new: NewSamples) -> Table | None:
    if not (shifts := new.scores.shifts):
        return None
    means, spreads = of_each(shifts, "mean_shift"), of_each(shifts, "sd_ratio")
    return Table(
        "Terms that differ from the study",
        "A shift can mean other units, another assay or another population, and can spoil the "
        "probabilities.",
        [
            Column("term", "Term", of_each(shifts, "term")),
            Column("shift", "Shift of the mean, in SDs", means, wording.signed),
            Column("sd_ratio", "SD, as a multiple of the study's", spreads, decimal),
        ],
    )


def _cohorts(new: NewSamples) -> Table | None:
    if not (study := new.scores.study):
        return None
    words, both = new.words, (study, new.validation)
    sizes = [
        Column(key, name, [(each.classes or {})[label] for each in both], wording.whole)
        for key, name, label in zip(words.count_keys, words.classes, words.labels, strict=True)
    ] or [Column("samples", "Samples", [each.samples for each in both], wording.whole)]
    figures = [study.performance, new.source.overall]
    origin = "is optimistic" if words.is_optimistic else "comes from its own held-out samples"
    return Table(
        "Beside the study",
        f"The study's {words.metric} {origin}. A lower one here can be chance, another "
        "population or another assay.",
        [
            Column("cohort", "Cohort", ["The study", "These samples"]),
            Column("file", "File", [study.source or "a DataFrame", listed(new.scores.files)]),
            *words.in_order(sizes),
            Column("events", "Events", [each.events for each in both], wording.whole),
            performance_column(words, words.heading, figures),
        ],
    )


def scores_table(new: NewSamples) -> Table:
    scores, words, values = new.scores, new.words, values_of(new.scores.table)
    if "in_training" in values:
        values["in_training"] = ["yes" if seen else None for seen in values["in_training"]]
    short = dict(zip(scores.classes, told_apart(scores.classes, 22), strict=True))
    for key in {"predicted", "outcome", "precedent_vote"} & values.keys():
        values[key] = [short.get(label, label) for label in values[key]]
    if "precedents" in values:
        values["precedents"] = list(map(_first_precedents, values["precedents"]))

    def shown(answers: list[Answer]) -> list[Column]:
        return [
            Column(key, heading, values[key], show, bar="share" if is_share else "")
            for key, heading, show, is_share in answers
            if key in values
        ]

    answers = words.answers(scores.threshold)
    if scores.only_scores:
        own = [
            Answer(key, key.capitalize(), wording.precise) for key in values if key[:5] == "score"
        ]
        answers = own + [each for each in answers if each.key != "score"]
    columns = [
        Column("sample", "Sample", values["sample"]),
        *shown(answers),
        Column("flag", "Flag", values["flag"]),
        *shown(words.truth),
    ]
    optional = {
        "in_training": "Was in training",
        "precedents": "Nearest precedents",
        "precedent_vote": "Their vote",
    }
    columns += [Column(key, name, values[key]) for key, name in optional.items() if key in values]
    guide = words.about_answers(scores.threshold)
    if scores.only_scores:
        guide = "The score is the sum of each weight times its value."
    if scores.learnt:
        guide += f" Here, each sample's {scores.learnt} come from the other samples."
    if scores.prevalence:
        share = wording.fine_percent(scores.prevalence)
        guide += f" Probabilities assume that {share} of samples are {words.classes[1]}."
    if not scores.judged.all():
        guide += f" A sample that the model cannot judge has no {words.answer}; its flag says why."
    if "precedents" in values:
        guide += " Precedents are the study's samples that lie nearest on the map."
    if not scores.is_published:
        guide += f" The model's name in the study is {new.name}."
    return Table("Scores", guide, columns, most_shown=min(MOST_SCORES, MOST_CELLS // len(columns)))


def _first_precedents(precedents: str | None) -> str | None:
    """As many as a cell has room for; the CSV file has them all."""
    if not precedents or len(precedents) <= ROOM_FOR_PRECEDENTS:
        return precedents
    ids = precedents.split("; ")
    return listed(ids, max(1, len(ids) * ROOM_FOR_PRECEDENTS // len(precedents)))
