"""The page of new samples."""

from panelist.data.wording import counted
from panelist.report.kinds import new_samples_of
from panelist.report.pages.first_screen import performance_card
from panelist.report.pages.html import render, written
from panelist.report.sections import of_new_samples
from panelist.report.sections.new_samples import scores_table
from panelist.report.text.names import told_apart
from panelist.report.text.wording import Context, listed
from panelist.report.view import NewSamples
from panelist.study.model.predict import Scores
from panelist.study.results.schema.new_samples import Validation


def scores_page(scores: Scores) -> str:
    new = new_samples_of(scores)
    sections = [written(each, new) for each in of_new_samples(new) if each.applies(new)]
    return render("pages/scores.html", first=_first_screen(new), sections=sections)


def scores_card(scores: Scores) -> str:
    """The first screen and the first scores, for a notebook."""
    new = new_samples_of(scores)
    first, table = _first_screen(new), scores_table(new)
    return render("card.html", summary="pages/scores_summary.html", first=first, table=table)


def _first_screen(new: NewSamples) -> Context:
    scores, words, withheld = new.scores, new.words, int((~new.scores.judged).sum())
    tally = [words.tally(new.judged)] if scores.judged.any() and not scores.only_scores else []
    tally += [f"{withheld:,} without a {words.answer}"] if withheld else []
    headline = (
        f"{counted(len(scores.table), 'sample')} scored{': ' * bool(tally)}{', '.join(tally)}"
    )
    if scores.is_recalibration:
        headline = f"Recalibrated on {words.samples(new.validation)}"
    first: Context = {
        "headline": headline,
        "lead": f"Read from {listed(scores.files)}. {_origin(new)}",
        "cautions": scores.notes,
        "performance": None,
    }
    if validation := scores.validation:
        figure, external = validation.measures.performance, validation.external
        first["performance"] = performance_card(figure, words)
        if external and not scores.is_recalibration:
            first["headline"] = _finding(new)
            first["lead"] = f"{headline}. {first['lead']}"
        first["title"] = words.heading + (
            " in the new cohort" if external else ", perhaps optimistic"
        )
        first["explained"] = explained = [
            f"Measured on {words.samples(validation)}." + _provisos(validation),
            words.meaning(figure)
            if figure.low > words.chance
            else f"The interval does not lie above {words.chance:g}, so this cohort does not show "
            f"that the model does better than {words.at_chance}.",
            words.in_practice(validation.measures)
            + " That is cross-validated." * scores.is_recalibration,
        ]
        if study := scores.study:
            own = f"{words.interval(study.performance)}, on {words.samples(study)}"
            explained.insert(1, f"The study's own {words.held_out_metric} was {own}.")
    return first


def _finding(new: NewSamples) -> str:
    words = new.words
    if new.validation.measures.performance.low <= words.chance:
        return f"The model is not shown to beat {words.at_chance} in these samples"
    is_withheld = not new.scores.judged.any()
    return (
        f"The model beats {words.at_chance} in these samples"
        + is_withheld * ", but must be adapted to them"
    )


def _origin(new: NewSamples) -> str:
    scores = new.scores
    source = scores.study and scores.study.source
    told = f"The model comes from {f'the study of {source}' if source else 'a study'}"
    if scores.is_published:
        told = f"The model is the formula in {scores.pipeline}"
    told += f", with {counted(len(scores.panel), 'marker')}"
    told += f": {listed(told_apart(scores.panel, 40), 10)}." if scores.panel else "."
    if scores.is_recalibration:
        return f"{told} Its markers and weights stay, and its {scores.learnt} were adapted."
    if site := scores.site:
        return f"{told} It was recalibrated on {new.words.samples(site)} of {listed(site.files)}."
    return told


def _provisos(validation: Validation) -> str:
    counts = {
        " Of these, {:,} have an id or a group from the study.": validation.related,
        " Left out as training samples: {:,}.": validation.in_training,
        " Left out because the model cannot judge them: {:,}.": validation.not_judged,
    }
    return "".join(sentence.format(count) for sentence, count in counts.items() if count)
