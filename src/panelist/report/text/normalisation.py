"""How values were normalised, for the methods text and beside the values of a panel."""

from panelist.data.wording import counted
from panelist.report.text.wording import listed, measurement
from panelist.report.view import View
from panelist.study.results.schema.details import Normalisation

METHODS = {
    "counts": "Counts{} became log2(1 + share of the sample's total × a common depth), that being "
    "the 5th percentile of the training samples' totals; where the total went with the outcome, "
    "each sample was thinned at random to that depth.",
    "scaled": "Values{} were reads that had been scaled or logged, and their depth went with the "
    "outcome. They were turned back into reads, with a sample's smallest step as one read, thinned "
    "at random to the training samples' 5th percentile of depth, and logged.",
    "shares": "Relative abundances{} became log2(1 + share × a common depth), with a sample's "
    "smallest share taken as one read and the training samples' 5th percentile as the depth; where "
    "depth went with the outcome, each sample was thinned at random to it.",
    "intensity": "Intensities{} became log2, less the sample's median offset from the training "
    "samples' mean profile; where loading went with the outcome, values that a poorly loaded "
    "sample would have missed counted as not detected in all.",
}


def for_methods(study: View) -> str:
    if study.own.normalisations and study.own.normalisations[0].takes_logs is not None:
        return (
            "Candidates were the well-detected features, as log-ratios to the whole profile. The "
            "steadiest joined each panel, whose model took its members' centred log-ratios."
        )
    assays = [each for each in study.data.assays if each.kind in METHODS]
    sentences = [
        METHODS[each.kind].format(f" in the block {each.block}" if each.block else "")
        for each in assays
    ]
    sentences += [_faint(study)] * any(each.fills_low for each in study.own.normalisations)
    return " ".join([*sentences, "Normalisation was learnt within each resample."] * bool(assays))


def _faint(view: View) -> str:
    procedure = view.details.procedure
    return (
        f"A gap is set {procedure.below_faint:g} below the {100 * procedure.faint:g}th percentile "
        "of the marker's training values; where these have gaps, fainter values are raised to "
        "that percentile."
    )


def in_short(view: View) -> str:
    """To end the guide of a figure or a table of the panel's values."""
    return " Values are normalised, on a log2 scale; Models says how." * any(
        each.assay in METHODS for each in view.own.normalisations
    )


def in_full(view: View) -> str:
    return " ".join(_steps(each, view) for each in view.own.normalisations)


def _steps(found: Normalisation, view: View) -> str:
    if found.takes_logs is not None:
        return (
            f"Take {'log2 of ' * found.takes_logs}each marker's raw value. The markers' "
            "coefficients add up to zero, so depth and loading cancel, and no other column "
            "is needed."
        )
    members = "the markers" if len(found.members) == view.entry.size else listed(found.members, 5)
    depth = measurement(found.depth or 0, 10)
    how = "log2(intensity), less the sample's median offset from the study's mean log2 profile"
    levelled = ", and a value too faint for a poorly loaded sample counts as not detected"
    if found.depth:
        how = f"log2(1 + {depth} × count / the sample's total count)"
        levelled = f", after a deeper sample is thinned at random to {depth} reads"
    if found.assay == "scaled":
        how = "the values are turned back into counts, which become " + how
    if found.whole:
        how = f"log2(1 + {depth} × share / {measurement(found.whole, 10)})"
    needs = "That needs no other column."
    if found.reads:
        needs = (
            f"That needs {counted(found.reads, 'column')} of the study's table for each sample; "
            "the model's feature_names_in_ lists them, and panelist predict does the rest."
        )
    how += levelled * found.levels_detection + "." + f" {_faint(view)}" * found.fills_low
    return f"The values of {members} are normalised: {how} {needs}"
