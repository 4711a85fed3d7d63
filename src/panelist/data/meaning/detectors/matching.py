"""Columns that put each case into a set with controls of its own."""

from collections.abc import Iterator

import numpy as np

from panelist.arrays import Bools, Ints
from panelist.data.meaning.account import Proposal, Standing, Topic
from panelist.data.meaning.annotations import Annotation, Use
from panelist.data.meaning.table import Table
from panelist.data.reading.layout import names
from panelist.data.wording import counted, quoted

MATCHED = "matched sets"

_COMPLETE = 0.7  # the least share of sets that still have their case and a control
_CROWDED = 0.1  # the greatest share with several cases
_BY_CHANCE = 1e-3  # which takes ten pairs


def matched_sets(table: Table) -> Iterator[Proposal]:
    outcome = table.target.outcome
    if sets := table.target.sets:
        evidence = counted(len(set(sets[1])), "set")
        yield Proposal(Topic.MATCHING, MATCHED, evidence, [sets[0]], Standing.TOLD)
    if sets or len(outcome.class_sizes) != 2:
        return
    found = {each: one for each in table.annotations if (one := _one_case_each(each, table))}
    ranked = sorted(found, key=lambda each: -found[each][0])
    if known := next((each for each in ranked if _is_group(each, table)), None):
        table.notes.append(
            f"In {quoted(known.name)}, {found[known][1]}. This study judges each sample by itself; "
            "--matched would compare it only with the others of its set."
        )
    elif open_ := [each for each in ranked if each.use in (Use.FEATURE, Use.UNUSED)]:
        yield Proposal(Topic.MATCHING, MATCHED, found[open_[0]][1], [each.name for each in open_])


def _is_group(column: Annotation, table: Table) -> bool:
    """Whether the user or its name has said what its sets are. Those of a person were not chosen,
    as with a tumour and the tissue beside it."""
    name = column.name
    if column.use is Use.GROUP or names.SUBJECT.fullmatch(name) or names.RECORD.fullmatch(name):
        return True
    is_id = names.may_identify(name) and not names.FAMILY.fullmatch(name)
    return is_id and column.keys == table.ties.samples


def _one_case_each(column: Annotation, table: Table) -> tuple[int, str] | None:
    """The number of such sets, and the same in words. Each cohort may number its sets anew."""
    outcome, known = table.target.outcome, column.codes >= 0
    if known.mean() < 0.5 or column.counts.max() < 2:
        return None
    within_cohorts = outcome.cohort_codes * len(column.levels) + column.codes
    for sets in (column.codes, within_cohorts)[: 1 + (outcome.cohorts is not None)]:
        for code, label in reversed([*enumerate(outcome.class_sizes)]):
            if len(controls := _controls(sets[known], outcome.strata[known] == code)):
                sizes = " to ".join(map(str, dict.fromkeys((controls.min(), controls.max()))))
                return len(controls), (
                    f"{len(controls):,} of {len(set(sets[known])):,} sets hold exactly one "
                    f"{quoted(label)} sample and {sizes} other{'s' * int(controls.max() > 1)}"
                )
    return None


def _controls(sets: Ints, is_case: Bools) -> Ints:
    """Their number in each set that has one case, if such sets are the rule and no chance."""
    from scipy.special import bdtrc

    _, sets, sizes = np.unique(sets, return_inverse=True, return_counts=True)
    cases, share = np.bincount(sets, is_case), is_case.mean()
    fits, could = (cases == 1) & (sizes > 1), sizes[sizes > 1]
    if fits.mean() < _COMPLETE or np.mean(cases > 1) > _CROWDED:
        return sizes[:0]
    chance = np.mean(could * share * (1 - share) ** (could - 1))
    return sizes[fits & (bdtrc(fits.sum() - 1, len(could), chance) <= _BY_CHANCE)] - 1
