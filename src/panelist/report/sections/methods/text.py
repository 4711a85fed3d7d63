"""The methods paragraph, written from a study's settings."""

from collections import defaultdict
from collections.abc import Sequence

from panelist.data.meaning.account import ROLES as ROLES_OF_COLUMNS
from panelist.data.meaning.account import Topic
from panelist.data.wording import counted
from panelist.report.sections.base import Section
from panelist.report.sections.data import choices
from panelist.report.text import finding, normalisation, wording
from panelist.report.text.references import PAPER_1
from panelist.report.text.settings import ROLES, Role, by_setting
from panelist.report.text.wording import listed, percent
from panelist.report.view import View, first_of_each
from panelist.study.results.schema.base import Open

LIGHT = (
    " Rivals first ran in a lighter form, with fewer trees, rows or inner folds, and in full only "
    "if they came close."
)
SIZE_RULES = {
    "own": "set by the selector's own stop rule",
    "loo": "the one with the lowest leave-one-out error among the training samples",
}
KEPT_OR_TOLD = ("kept", "covariate", "group", "excluded")
FILLERS = {
    "mean": "the training mean or commonest level",
    "draws": "seeded random draws from the feature's observed values in training samples, and "
    "with the training mean or commonest level in {} samples",
}


def paragraphs(study: View, sections: Sequence[Section[View]]) -> list[str]:
    """With the sentences of these sections."""
    methods = [sentence for each in sections for sentence in each.in_methods(study)]
    results = [sentence for each in sections for sentence in each.in_results(study)]
    parts = _data(study), _pipelines(study), _validation(study), methods, _result(study, results)
    return [" ".join(filter(None, sentences)) for sentences in parts if any(sentences)]


def _data(study: View) -> list[str]:
    data, split = study.data, study.data.split

    def filler(pipeline: Open) -> str:
        if pipeline["impute"] == "nearest":
            return "the value of the nearest training sample"
        if pipeline["impute"] == "low":
            return "a low value, as not detected"
        others = "all other" if study.words.is_optimistic else "held-out and new"
        return FILLERS[study.details.procedure.training_gaps].format(others)

    blocks = [f"{name} ({count:,})" for name, count in data.blocks.items()]
    return [
        *choices.in_methods(data),
        f"We analysed {study.samples} ({study.words.analysed(data)}) "
        f"with {counted(data.features, 'candidate feature')}.",
        ""
        if split is None
        else f"The classes came from splitting {data.outcome} at {wording.cut(split)}.",
        f"The features formed the blocks {listed(blocks)}." if blocks else "",
        f"Every model also held the covariates {listed(data.covariates)}."
        if data.covariates
        else "",
        "The outcome was fitted and judged as its logarithm, with any zero taken as half of the "
        "least other value."
        if study.settings.get("outcome_scale") == "log"
        else "",
        *_meaning(study),
        normalisation.for_methods(study),
        _strays(study),
        "Constant features were dropped, as were features and then training samples with more "
        f"than {percent(study.settings['max_gaps'])} gaps. Any other gaps were filled, blind to "
        f"the outcome, with {by_setting(study.settings, filler)}. "
        "Categories became indicators, and all terms were standardised.",
    ]


def _meaning(study: View) -> list[str]:
    """What was left out, and what the user had to say about the table."""
    left_out: dict[str, list[str]] = defaultdict(list)
    sentences = []
    for each in study.data.meaning:
        if each.topic in ROLES_OF_COLUMNS and each.reading not in KEPT_OR_TOLD:
            left_out[f"as {each.reading}"] += each.columns
        elif each.topic in (Topic.CLUSTERS, Topic.PREPARATION):
            sentences.append(each.sentence)
    return [
        f"We left out {listed(names, 10)} {why}." for why, names in left_out.items()
    ] + sentences


def _strays(study: View) -> str:
    procedure = study.details.procedure
    if procedure.stray_gap is None:
        return ""
    times = "" if procedure.stray_gap == 1 else f"{procedure.stray_gap:g} times "
    return (
        "Up to five training values at either end of a feature counted as strays if their "
        f"distance from the others exceeded {times}the range of those. Values of "
        f"{'such a' if procedure.extrapolates else 'every'} feature were limited to just beyond "
        "that range."
    )


def _pipelines(study: View) -> list[str]:
    words, metric = study.words, study.words.metric

    def titles(role: Role) -> str:
        views = first_of_each(study.everyone, lambda view: view.method(role))
        return listed([_cited(view, role) for view in views], len(views))

    def size(pipeline: Open) -> str | None:
        view, rule = study.at(pipeline["name"]), pipeline["size"]
        if not view.selects:
            return None
        if rule == "auto":
            sizes = [point.size for point in view.entry.size_curve]
            tolerance = study.details.procedure.size_tolerance
            if price := study.details.procedure.size_price:
                return (
                    f"the one of {listed(sizes)} nearest to a mean that weighs each size by its "
                    f"{metric} less {price} a marker, but at most the smallest within {tolerance} "
                    f"of the best {metric}"
                )
            return f"the smallest of {listed(sizes)} within {tolerance} of the best {metric}"
        return SIZE_RULES.get(rule, f"at most {rule}")

    def vote(pipeline: Open) -> str | None:
        ballot = pipeline.get("top", "1.2 k for a panel of k")
        words = f"{pipeline['bags']} bootstrap resamples, each naming its top {ballot}"
        return words if pipeline["bags"] else None

    sizes, votes = by_setting(study.settings, size), by_setting(study.settings, vote)
    each_block = ", on each block and on all together" if study.summary.blocks else ""
    return [
        f"We ran {counted(len(study.settings['pipelines']), 'pipeline')}{each_block}. The "
        f"selectors were {titles('selector')}; the {words.model}s were {titles('classifier')}.",
        votes and f"Panels were the features named most often in a vote ({PAPER_1}) of {votes}.",
        sizes and f"The panel's size was {sizes}.",
        _costs(study) if study.settings.get("cost") else "",
        f"In every resample, a panel's summed cost was at most {wording.cut(budget)}."
        if (budget := study.settings.get("budget"))
        else "",
        words.calibration(study.settings),
    ]


def _costs(study: View) -> str:
    users = [
        f"the {role} {view.method(role)}"
        for role in ROLES
        for view in study.everyone
        if view.traits(role).heeds_costs
    ]
    names = listed(list(dict.fromkeys(users)))
    applied = "were weighed by" if study.settings.get("budget") else "applied only to"
    return names and f"The features' costs, listed in the settings, {applied} {names}."


def _cited(view: View, role: Role) -> str:
    if source := view.traits(role).source:
        variant = "panelist's variant of " if source.is_variant else ""
        return f"{view.title(role)} ({variant}{source.cited_as})"
    return view.title(role)


def _validation(study: View) -> list[str]:
    settings, verdict, resamples = study.settings, study.verdict, study.summary.resamples
    words, metric = study.words, study.words.metric
    design = (
        f"the out-of-bag samples of {counted(resamples, 'bootstrap resample')}"
        if settings["protocol"] == "bootstrap"
        else f"{counted(settings['repeats'], 'repeat')} of stratified "
        f"{round(resamples / settings['repeats'])}-fold cross-validation"
    )
    estimation = words.estimation.format(standing=words.standing.lower())
    grouped = f", keeping together the samples linked by {study.data.group}"
    choice = f"The pipeline with the highest {words.held_out_metric} at its size was chosen."
    if favourite := settings.get("favourite"):
        choice = (
            f"The pipeline {favourite} was chosen unless a rival's {words.held_out_metric} was "
            f"higher by {study.details.procedure.rival_margin} plus one standard error."
            + _race(study)
            + LIGHT * any(view.entry.is_light for view in study.everyone)
        )
    return [
        f"Performance was estimated on {design}{grouped if study.data.group else ''}. "
        "Filtering, imputation, scaling, selection, tuning and calibration were repeated on the "
        f"training samples of each resample. {estimation}, widened because the resamples "
        "share training samples, by factors that panelist set by simulation.",
        f"{words.other_intervals} each subject's influence, widened for the same reason."
        if study.summary.associations  # a study without them has no such intervals either
        else "",
        choice if len(study.summary.pipelines) > 1 else "",
        f"The reported {metric} was corrected for the choice among {verdict.configurations:,} "
        f"combinations of pipeline and size, by choosing on one noisy copy of the {words.plural} "
        "and judging on another (panelist's variant of Tsamardinos et al. 2018) and, near chance, "
        "shrinking it towards the average combination."
        if verdict.configurations > 1
        else "",
        f"A panel counted as usable if the interval lay above {words.chance:g}"
        + (
            " and that of its gain over the covariates above 0."
            if verdict.added_performance
            else "."
        ),
        f"The whole search was repeated on {counted(verdict.permutations, 'permutation')} of "
        + ("the outcome and covariates together." if verdict.added_performance else "the outcome.")
        if verdict.permutations
        else "",
        "Stability is a chance-corrected index of agreement between panels (Nogueira et al. 2018).",
        "A marker's replication is how often, when one of two disjoint random halves of the "
        "cohort chose it, the other half did too."
        if study.replication
        else "",
    ]


def _race(study: View) -> str:
    if not study.is_calibrated_once:
        return ""
    dropped = [view.name for view in study.everyone if view.entry.resamples]
    return (
        " After repeat r, a rival was scored further only if its lead exceeded 1 − 1/r of that "
        "margin"
        + (
            f"; this dropped {listed(dropped)}, whose earlier scores still counted."
            if dropped
            else "."
        )
        + " Pipelines other than the chosen one were calibrated in the first repeat only."
    )


def _compact(study: View) -> str:
    compact, words = study.verdict.compact, study.words
    if not compact or compact.size >= len(study.verdict.panel):
        return ""
    return (
        f"Its compact panel, the smallest within {study.details.procedure.compact_tolerance} of "
        f"that {words.metric} before correction, kept {counted(compact.size, 'marker')} and "
        f"reached {words.interval(compact.performance)}"
        f"{' with the covariates' * bool(study.data.covariates)}, corrected in the same way."
    )


def _result(study: View, of_sections: list[str]) -> list[str]:
    verdict, versions = study.verdict, dict(study.summary.versions)
    estimate, words = wording.decimal(verdict.performance.estimate), study.words
    figure = f"{words.metric} of {estimate} (95% interval {words.limits(verdict.performance)})"
    standing = "an optimistic" if study.data.optimistic else "a held-out"
    own = versions.pop("panelist")
    libraries = ", ".join(f"{name} {version}" for name, version in versions.items())
    preset = f"the preset {study.settings['preset']}, " if "preset" in study.settings else ""
    return [
        f"The chosen pipeline, {study.name}, kept {counted(len(verdict.panel), 'marker')} and "
        f"had a held-out {figure}."
        if verdict.signal
        else f"{finding.headline(study)}; the best pipeline had {standing} {figure}. "
        + finding.reason(study),
        _compact(study),
        *of_sections,
        f"The analysis used panelist {own} ({libraries}) with {preset}seed "
        f"{study.settings['seed']}, on data with the checksum {study.data.checksum}.",
    ]
