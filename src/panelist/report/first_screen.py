"""The verdict in plain words."""

from itertools import accumulate

from panelist.data.preparation.cohort import ALL
from panelist.data.wording import counted
from panelist.report import wording
from panelist.report.names import told_apart
from panelist.report.tables.markers import REPLICATED, about_choice, direction
from panelist.report.tables.table import scale_start
from panelist.report.view import View
from panelist.report.wording import Context, decimal, listed, percent
from panelist.validation.intervals import Interval

MOST_MARKERS, LONGEST_NAME = 20, 38
ROOM_FOR_NAMES = 80  # letters, for the markers that a phone shows under the AUC
MOST_FAILURES_NAMED = 2
# These words mark a note on reading the data that casts doubt on a good result.
WARNING = "derived from the outcome"
WEAK_AUC = 0.7
WEAK = (
    f"An AUC below {WEAK_AUC} is weak: the classes overlap so much that many calls will be wrong."
)
ONE_COHORT = (
    "Every figure comes from this one cohort. Another site, assay or population can give less, "
    "so test the panel on new samples before relying on it."
)


def first_screen(study: View) -> Context:
    verdict, data = study.verdict, study.data
    split = data.split
    cut = "" if split is None else f", split at {wording.cut(split)}"
    return {
        "signal": verdict.signal,
        "source": data.source,
        "outcome": data.outcome,
        "positive": study.classes[1],
        "headline": _headline(study),
        "lead": (
            f"{counted(data.features, 'candidate marker')} measured in {study.samples}: "
            f"{listed(study.class_sizes[::-1])}{cut}.{_search(study)}"
        ),
        "auc": auc_card(verdict.auc),
        "rates": _rates(study) if verdict.signal else [],
        "explained": _explained(study),
        "markers": _markers(study) if verdict.signal else [],
        "more_markers": max(0, len(verdict.panel) - MOST_MARKERS),
        "in_brief": _in_brief(verdict.panel),
        "replicated": REPLICATED if study.replication else "",
        "about_choice": about_choice(study),
        "meaning": [] if verdict.signal else _meaning_of_no_panel(study),
        "cautions": _cautions(study),
    }


def _cautions(study: View) -> list[str]:
    cautions = study.summary.cautions
    failed = {failure.pipeline for failure in study.summary.failures}
    if len(failed) > MOST_FAILURES_NAMED:
        others = [each for each in cautions if each.partition(" failed ")[0] not in failed]
        cautions = [f"{len(failed)} pipelines had fits that failed; see Failures.", *others]
    if not study.verdict.signal:
        return cautions
    warnings = [note for note in study.data.notes if WARNING in note]
    weak = [WEAK] if round(study.verdict.auc.estimate, 2) < WEAK_AUC else []
    return list(dict.fromkeys([*warnings, *cautions, *weak, ONE_COHORT]))


def _rates(study: View) -> list[tuple[str, str]]:
    return [
        ("Sensitivity", percent(study.held_out.sensitivity.estimate)),
        ("Specificity", percent(study.held_out.specificity.estimate)),
    ]


def auc_card(auc: Interval) -> Context:
    return {
        "figure": auc,
        "start": scale_start([auc]),
        "estimate": decimal(auc.estimate),
        "limits": wording.limits(auc),
    }


def pairs_in_order(auc: Interval, classes: list[str]) -> str:
    return (
        f"Given one new {classes[1]} sample and one new {classes[0]} sample, the model ranks "
        f"them correctly about {auc.estimate * 100:.0f} times in 100. Guessing gets 50."
    )


def calls(sensitivity: float, specificity: float, classes: list[str]) -> str:
    return (
        f"At its threshold it recognised {percent(sensitivity)} of the {classes[1]} samples "
        f"(sensitivity) and {percent(specificity)} of the {classes[0]} samples (specificity)."
    )


def _headline(study: View) -> str:
    negative, positive = study.classes
    if not study.verdict.signal:
        return "No usable panel was found"
    size = len(study.verdict.panel)
    panel = "One marker" if size == 1 else f"A panel of {size:,} markers"
    if study.verdict.added_auc:
        return f"{panel} adds to the covariates in telling {positive} from {negative}"
    return f"{panel} helps to tell {positive} from {negative}"


def _search(study: View) -> str:
    tried = len(study.summary.pipelines)
    if not study.verdict.signal:
        rival = "the covariates alone" if study.verdict.added_auc else "chance"
        if tried == 1:
            return f" The method tried did not do clearly better than {rival}."
        return f" None of the {tried} methods tried did clearly better than {rival}."
    block = study.entry.block
    within = "" if block == ALL else f" The panel comes from the block {block}."
    return (f" {tried} methods were tried." if tried > 1 else "") + within


def _explained(study: View) -> list[str]:
    verdict = study.verdict
    sentences = ["An AUC of 0.5 is guessing and 1 is perfect."]
    if verdict.signal:
        sentences = [
            pairs_in_order(verdict.auc, study.classes),
            calls(
                study.held_out.sensitivity.estimate,
                study.held_out.specificity.estimate,
                study.classes,
            ),
        ]
    elif round(verdict.auc.estimate, 2) < 0.5:
        sentences.append("A figure below 0.5 is common when there is nothing to find.")
    if verdict.added_auc and verdict.baseline:
        sentences.append(
            f"The covariates ({listed(study.data.covariates, 5)}) reach "
            f"{decimal(verdict.baseline.auc.estimate)} alone; the markers add "
            f"{wording.gain(verdict.added_auc)}."
        )
    if verdict.p_value is not None:
        is_least = round(verdict.p_value * (verdict.permutations + 1), 6) == 1
        sentences.append(
            f"Against {counted(verdict.permutations, 'run')} with shuffled "
            f"outcomes, p = {wording.measurement(verdict.p_value, 2)}"
            + (", the smallest possible with so many." if is_least else ".")
        )
    allowance = ", and the AUC allows for picking the best of "
    tries = verdict.configurations
    what = "tries (methods and panel sizes)" if tries > len(study.everyone) else "tries"
    return [
        *sentences,
        "Samples were scored only by models built without them"
        + (f"{allowance}{tries:,} {what}." if tries > 1 else "."),
    ]


def _markers(study: View) -> list[Context]:
    markers = study.details.markers[:MOST_MARKERS]
    names = told_apart([marker.name for marker in markers], LONGEST_NAME)
    return [
        {
            "name": marker.name,
            "short": short,
            "direction": direction(marker),
            "replication": (share := study.replication.get(marker.name)),
            "percent": "" if share is None else percent(share),
        }
        for marker, short in zip(markers, names, strict=True)
    ]


def _in_brief(panel: list[str]) -> str:
    names = told_apart(panel[:MOST_MARKERS], LONGEST_NAME)
    fitting = sum(end <= ROOM_FOR_NAMES for end in accumulate(len(name) + 2 for name in names))
    return listed([*names, *panel[MOST_MARKERS:]], fitting)


def _left_open(study: View) -> str:
    auc, added = study.verdict.auc, study.verdict.added_auc
    if added and round(added.high, 2) > 0:
        return f"for this model the data allow a gain of up to {decimal(added.high)}."
    if not added and round(auc.high, 2) > 0.5:
        return f"for this model the data allow an AUC of up to {decimal(auc.high)}."
    return "this model showed no benefit, but a weak marker can go unseen among the candidates."


def _meaning_of_no_panel(study: View) -> list[tuple[str, str]]:
    added = study.verdict.added_auc
    if not study.entry.panel:
        why = "The best pipeline kept no marker when it was given all samples."
    elif added and added.low <= 0:
        why = "The interval of the markers' gain over the covariates does not lie above 0."
    else:
        why = "The interval does not lie above 0.5, so luck alone could explain the best result."
    return [
        ("Why", why),
        (
            "What it leaves open",
            f"It does not prove that no marker exists: {_left_open(study)}",
        ),
        (
            "What not to do",
            "Do not report the markers further down as findings: every method names some, even "
            "in pure noise. Trying other settings until one succeeds brings the luck back in.",
        ),
        (
            "What could help",
            "More samples, above all of the rarer class; fewer candidates, chosen from prior "
            "knowledge; a check that the outcome and the columns were read as you meant.",
        ),
    ]
