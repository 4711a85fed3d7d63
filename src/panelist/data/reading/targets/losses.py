"""Compares the rows that are left out with those that stay.

A loss that depends on the outcome changes the share of events, and every figure with it.
"""

from collections import Counter
from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from panelist.arrays import Array, Bools, Floats
from panelist.data.reading.cells.raw import RawTable, chunks
from panelist.data.reading.cells.reader import CellReader
from panelist.data.reading.cells.spelling import is_dash, is_unanswered, label_key, usual_spellings
from panelist.data.reading.layout.tables import Layout
from panelist.data.reading.options import DataOptions
from panelist.data.reading.targets.kind import kind_named
from panelist.data.reading.targets.labels import outcome_labels, tally
from panelist.data.reading.targets.times import status_of
from panelist.data.wording import counted, listing, quoted
from panelist.errors import Choice, InputError, Stop

if TYPE_CHECKING:
    from panelist.data.reading.targets.target import Target

_CHANCE = 0.01  # of a stop where rows are lost at random
_EXCESS = 0.1  # by which one class must lose a greater share than the others
FEW = 3, 0.05  # rows, and their share, below which a loss of unknown outcomes changes little
_FEWEST_TO_PROFILE = 8
_MOST_PROXIES = 10


def check_losses(
    layout: Layout, place: tuple[RawTable, int], options: DataOptions, target: "Target"
) -> None:
    """Rows of classes that the user did not ask for are no loss."""
    kept = target.is_known
    if kept.all() and layout.left_over is None:
        return
    lost = ~kept & (np.array(target.labels) == "")
    if target.untimed is not None:
        lost &= target.untimed < 0
    kind = kind_named(target.outcome.kind)
    kind.check_incomplete(layout, target)
    is_many = lost.sum() >= max(FEW[0], FEW[1] * len(lost))
    is_measured = target.is_measured
    if layout.left_over is not None and place[0] is layout.tables[-1]:
        # A sheet may list a whole cohort, of which the cases and some controls were assayed.
        is_mismatch = is_many and 2 * lost.sum() >= layout.left_over.rows
        if is_mismatch or target.time:
            _check_sheet(layout.left_over, place[1], options, target, is_measured)
    if not is_many:
        return
    found = f"{counted(int(lost.sum()), 'sample')} of {len(lost):,} lack {quoted(target.name)}"
    texts = np.array(place[0].texts(place[1]))[layout.rows[lost]].tolist()
    words = Counter(text for text in texts if not (is_unanswered(text) or is_dash(text)))
    if is_measured and sum(words[text] for text in words if text[0].isalpha()) >= FEW[0]:
        finding = f"{found} as a number: they have {tally(words)}, which may mean high or low."
        raise lost_rows(finding, columns=[target.name])
    if is_measured and (status := status_of(layout, target.name, lost)):
        undone = dict.fromkeys(name for name in ("split", "continuous") if getattr(options, name))
        survival = {"outcome": status, "time": target.name} | undone
        raise lost_rows(
            f"{found}, and {quoted(status)} tells which.",
            [Choice("study survival, which counts those without the event too", survival)],
            [target.name, status],
        )
    kind.check_unlabelled(target, lost, found)
    if is_measured and target.measured is not None:
        classes = thirds(target.measured[kept], quoted(target.name))
    else:
        classes = _classes([target.labels[row] for row in np.flatnonzero(kept)])
    if likeness := _resemblance(layout, classes, kept, lost):
        raise lost_rows(f"{found}. {likeness}.", columns=[target.name])


def _check_sheet(
    left_over: RawTable, column: int, options: DataOptions, target: "Target", is_measured: bool
) -> None:
    """Samples that have an outcome in the sheet, and no partner in the data."""
    kept, rows = np.flatnonzero(target.is_known), np.arange(left_over.rows)
    if is_measured and target.measured is not None:
        values = CellReader(left_over, rows, [""] * len(rows)).numbers(column)
        classes = thirds(np.append(target.measured[kept], values[np.isfinite(values)]), "value")
    else:
        labels = [target.labels[row] for row in kept]
        others = filter(None, outcome_labels(left_over.texts(column), options))
        is_chosen, keys = options.negative or options.classes, set(map(label_key, labels))
        labels += [label for label in others if not is_chosen or label_key(label) in keys]
        classes = _classes(labels)
    if shares := uneven(classes, np.arange(len(classes)) >= len(kept)):
        raise lost_rows(
            f"Ids of {left_over.file} fit no usable sample of the data, and these differ in "
            f"{quoted(target.name)}: {shares}.",
            columns=[target.name],
        )


def uneven_loss(target: "Target", lost: Bools) -> str | None:
    """Of rows that all have an outcome."""
    if target.is_measured and target.measured is not None:
        return uneven(thirds(target.measured, quoted(target.name)), lost)
    return uneven(_classes(target.labels), lost)


def _classes(labels: list[str]) -> Array:
    usual = usual_spellings(labels)
    return np.array([f"with {quoted(usual[label])}" for label in labels])


def lost_rows(
    finding: str,
    choices: Sequence[Choice] = (),
    columns: Sequence[str] = (),
    can_go_on: bool = True,
) -> InputError:
    leave = Choice("leave them out; the results then hold only for the rest", {"accept_loss": True})
    question = f"{finding} Leaving them out would distort the results. Complete them"
    if not (answers := [*choices, *[leave] * can_go_on]):
        return InputError(f"{question}.")
    return Stop.asking("lost rows", f"{question}, or choose", answers, columns)


def uneven(classes: Array, lost: Bools) -> str | None:
    """How many rows each side loses, if one class loses far more than the others."""
    if lost.all() or not lost.any():
        return None
    names, findings = np.unique(classes), []
    for name in names if len(names) > 1 else ():
        own = classes == name
        count, others = int(lost[own].sum()), int(lost[~own].sum())
        excess = lost[own].mean() - lost[~own].mean()
        chance = _chance_of_at_least(count, int(own.sum()), count + others, len(lost))
        if excess >= _EXCESS and chance * len(names) < _CHANCE:
            shares = (
                f"{count:,} of the {own.sum():,} {name}, but {others:,} of the {(~own).sum():,}"
            )
            findings.append((chance, f"{shares} others"))
    return min(findings)[1] if findings else None


def _chance_of_at_least(count: int, members: int, drawn: int, total: int) -> float:
    """Fisher's exact test, on one side."""
    from scipy.special import gammaln

    def ways(among: int, chosen: Array | int) -> Floats:
        return np.asarray(gammaln(among + 1) - gammaln(chosen + 1) - gammaln(among - chosen + 1))

    counts = np.arange(count, min(members, drawn) + 1)
    logs = ways(members, counts) + ways(total - members, drawn - counts) - ways(total, drawn)
    return float(np.exp(logs).sum())


def thirds(values: Floats, noun: str) -> Array:
    """Numbers as three classes."""
    names = np.array([f"with {band} {noun}" for band in ("a low", "a middle", "a high")])
    return names[np.digitize(values, np.quantile(values, [1 / 3, 2 / 3]), right=True)]


def _resemblance(layout: Layout, classes: Array, kept: Bools, lost: Bools) -> str | None:
    """Which class the `lost` rows look like, in the columns that tell the `kept` rows' classes."""
    if lost.sum() < max(_FEWEST_TO_PROFILE, 0.1 * len(lost)):
        return None
    names = np.unique(classes)
    for name in names if 1 < len(names) <= _MOST_PROXIES else ():
        own = classes == name
        if not (proxies := _proxies(layout, own, kept, lost)):
            continue
        score = np.sum([values for _, values in proxies], axis=0)
        shift = score[lost].mean() - score[kept].mean()
        error = score[kept | lost].std() * np.sqrt(1 / lost.sum() + 1 / kept.sum())
        if shift > max(3.3 * error, (score[kept][own].mean() - score[kept].mean()) / 2):
            return f"In {listing([column for column, _ in proxies], 3)} they resemble those {name}"
    return None


def _proxies(layout: Layout, own: Bools, kept: Bools, lost: Bools) -> list[tuple[str, Floats]]:
    """The columns that follow a class far beyond chance, as z-scores that are high in it."""
    contrast = (own - own.mean()) / own.std() / np.sqrt(len(own))
    beyond_chance = np.sqrt(2 * np.log(sum(len(table.names) for table in layout.tables))) + 1.5
    found = []
    for table in layout.tables:
        for part in chunks(*table.cells.shape):
            block = table.cells[part][:, layout.rows]
            known = np.isfinite(block)
            block = np.where(known, block, 0)
            centre = block[:, kept].sum(axis=1) / np.maximum(known[:, kept].sum(axis=1), 1)
            block = np.where(known, block - centre[:, None], 0)
            block /= np.maximum(block[:, kept].std(axis=1), 1e-12)[:, None]
            strength = block[:, kept] @ contrast * (known[:, lost].mean(axis=1) > 0.5)
            for at in np.flatnonzero(np.abs(strength) > beyond_chance):
                values = block[at] * np.sign(strength[at])
                # Blanks and standards are unlike any sample, and say nothing of a class.
                is_alike = values[kept].min() <= np.median(values[lost]) <= values[kept].max()
                found.append((abs(strength[at]), is_alike, table.names[part.start + at], values))
    best = sorted(found, key=lambda each: -each[0])[:_MOST_PROXIES]
    alike = [(name, values) for _, is_alike, name, values in best if is_alike]
    return alike if 2 * len(alike) > len(best) else []
