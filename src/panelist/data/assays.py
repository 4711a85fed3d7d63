"""Which features are counts, shares or intensities. Blind to the outcome; see docs/assays.md."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from panelist.arrays import Bools, Floats, Ints
from panelist.data.dataset import Assay, Columns, Dataset
from panelist.data.preparation.cohort import tie_breakers
from panelist.data.reading.cells import chunks
from panelist.data.wording import listing, quoted
from panelist.errors import InputError, suggestion

AUTO, COUNTS, SHARES, INTENSITY, PLAIN = "auto", "counts", "shares", "intensity", "plain"

_FEWEST = {COUNTS: 20, SHARES: 10, INTENSITY: 20}  # columns; fewer are a targeted panel
_JUDGED = 2_000  # columns
_INSTRUMENT_UNITS = 1_000  # the typical value, from which numbers are no concentrations
_CLINICAL = re.compile(
    r"(?i)(clin(ical)?[\W_].*)|(.*[\W_])?(age|sex|gender|male|female|bmi|weight|height"
    r"|smok(er|ing|e)|stage|grade)([\W_].*)?"
)
_TREATMENT = {
    COUNTS: "freed of sequencing depth and logged",
    SHARES: "logged in a way that suits zeros",
    INTENSITY: "logged and freed of loading; a zero or a gap means not detected",
}


def find_assays(
    features: Columns,
    blocks: dict[str, Ints],
    is_of_data: Bools,
    given: Sequence[str],
    of_format: str | None,
) -> tuple[list[Assay], list[str]]:
    """Each block's assay, with a note on each. `given` holds the values of --assay."""
    asked = {block: kind for block, _, kind in (each.rpartition("=") for each in given)}
    for block in asked.keys() - {"", *blocks}:
        raise InputError(
            f"--assay names the block {block!r}, which no --block defines."
            f"{suggestion(block, blocks)}"
        )
    is_numeric = is_of_data.copy()
    is_numeric[list(features.levels)] = False
    rest = np.setdiff1d(np.arange(len(features)), np.hstack([[], *blocks.values()]))
    assays, notes = [], []
    for block, members in (blocks | {"": rest}).items():
        members = members[is_numeric[members]]
        kind, why = asked.get(block, asked.get("", AUTO)), "as asked"
        if not len(members) and (block or blocks):
            continue
        markers = members[[not _CLINICAL.fullmatch(features.names[at]) for at in members.tolist()]]
        if kind == AUTO:
            kind, why = _recognised(features.values, markers, of_format)
        if kind != PLAIN:
            markers = _on_its_scale(features, markers, kind, why)
            # In an order of their own, so that no draw depends on that of the file's columns.
            markers = markers[np.argsort(tie_breakers([features.names[at] for at in markers]))]
        assays.append(Assay(block or None, kind, members if kind == PLAIN else markers))
        notes.append(_note(assays[-1], why, features, np.setdiff1d(members, assays[-1].columns)))
    return assays, notes


def without_normalisation(dataset: Dataset) -> Dataset:
    return replace(
        dataset,
        assays=[replace(each, kind=PLAIN) for each in dataset.assays],
        notes=[note for note in dataset.notes if not note.startswith("The assay ")],
        options=dataset.options | {"assay": [PLAIN]},
    )


def _note(assay: Assay, why: str, features: Columns, apart: Ints) -> str:
    subject = f"The assay of {quoted(assay.block)}" if assay.block else "The assay"
    treatment = _TREATMENT.get(assay.kind, "not normalised across markers")
    others = listing([features.names[at] for at in apart.tolist()])
    return (
        f"{subject} is {assay.kind!r}, {why}: values are {treatment}."
        + (f" These columns are taken as they are: {others}." if others else "")
        + (" --assay changes that." if why != "as asked" else "")
    )


def _recognised(values: Floats, columns: Ints, of_format: str | None) -> tuple[str, str]:
    if len(columns) < min(_FEWEST.values()):
        return PLAIN, "with so few numeric columns"
    judged = values[columns[:: 1 + len(columns) // _JUDGED]]
    judged = np.where(np.isfinite(judged), judged, np.nan)
    positive = judged[judged > 0]
    is_signed = (judged < 0).any(axis=1).mean() > 0.05
    if of_format == PLAIN or is_signed or not len(positive):
        return PLAIN, "by the format" if of_format == PLAIN else "by the values"
    if of_format:
        # An export may have been logged since.
        is_logged = of_format == INTENSITY and positive.max() < 60
        return (PLAIN, "as the values are logged") if is_logged else (of_format, "by the format")
    totals = _totals(values, columns)
    kind = _by_values(judged[np.nansum(judged, axis=1) > 0], positive, totals[totals > 0])
    return kind if len(columns) >= _FEWEST.get(kind, 0) else PLAIN, "by the values"


def _by_values(values: Floats, positive: Floats, totals: Floats) -> str:
    zeros = np.mean(values == 0)
    has_equal_totals = np.quantile(totals, 0.9) < 1.01 * np.quantile(totals, 0.1)
    is_whole = (np.nan_to_num(values) % 1 == 0).all(axis=1).mean() >= 0.9
    if not is_whole and any(0.5 * whole < np.median(totals) < 1.001 * whole for whole in (1, 100)):
        return SHARES if zeros > 0.1 and totals.max() < 1.01 * _whole_of(totals) else PLAIN
    if has_equal_totals and not (is_whole and zeros > 0.3):
        return PLAIN
    mean, variance = np.nanmean(values, axis=1), np.nanvar(values, axis=1)
    third = np.nanmean((values - mean[:, None]) ** 3, axis=1)
    is_skewed = np.median(third > 0.3 * variance**1.5) > 0
    is_spread = np.quantile(mean, 0.95) > 10 * np.quantile(mean, 0.05)
    moves_together = _shared_variation(values) > 0.2
    if not (moves_together or (is_spread and is_skewed)):
        return PLAIN
    if is_whole and np.quantile(positive, 0.01) <= 100:
        # Answers on a scale, and yes or no, vary less than counts do.
        varies = np.mean(variance >= 0.8 * mean) >= 0.8
        return COUNTS if varies and np.mean(np.nanmax(values, axis=1) > 10) >= 0.1 else PLAIN
    # A few dozen columns may be concentrations, unless they are vast.
    least = _INSTRUMENT_UNITS * (1 if len(values) >= 50 else 100)
    is_raw = np.median(positive) >= least and (is_spread or is_skewed)
    return INTENSITY if is_raw else PLAIN


def _whole_of(totals: Floats) -> float:
    return 1.0 if np.median(totals) < 10 else 100.0


def _totals(values: Floats, columns: Ints) -> Floats:
    parts = (values[columns[part]] for part in chunks(len(columns), values.shape[1]))
    return np.sum([np.where(np.isfinite(each), each, 0).sum(axis=0) for each in parts], axis=0)


def _shared_variation(values: Floats) -> float:
    """The mean correlation of two columns' logarithms."""
    logs = np.log1p(np.maximum(values, 0))
    logs -= np.nanmean(logs, axis=1, keepdims=True)
    z = np.nan_to_num(logs / np.maximum(np.nanstd(logs, axis=1, keepdims=True), 1e-9))
    return float(z.mean(axis=0).var() - 1 / len(z))


def _on_its_scale(features: Columns, columns: Ints, kind: str, why: str) -> Ints:
    """Without the clinical values among the markers, which would take on the depth or loading."""
    values, totals = features.values, _totals(features.values, columns)
    fits = np.ones(len(columns), bool)
    swing = np.log(totals[totals > 0]).std() if totals.any() else 0.0
    for part in chunks(len(columns), values.shape[1]):
        block = values[columns[part]]
        block = np.where(np.isfinite(block), block, np.nan)
        fits[part] = ~(block < 0).any(axis=1)
        if kind != SHARES and why == "by the values":
            low, high = np.fmin.reduce(block, axis=1), np.fmax.reduce(block, axis=1)
            is_steady = (block >= 5).all(axis=1) & (high < low * np.exp(min(swing, 1)))
            is_tiny = (kind == INTENSITY) & (high < _INSTRUMENT_UNITS / 10) & (low > 0)
            fits[part] &= ~(is_steady | is_tiny)
    if fits.sum() < max(2, len(columns) / 2):
        if why != "as asked":
            return columns
        raise InputError(
            f"--assay {kind} needs several numeric columns without negative values. If the values "
            "are logged or centred already, give --assay plain."
        )
    return columns[fits]
