"""What the options make of each column."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from panelist.arrays import Bools
from panelist.data.meaning.annotations import Use
from panelist.data.meaning.interpret import Interpreted
from panelist.data.reading import patterns
from panelist.data.reading.cells.spelling import label_key
from panelist.data.reading.layout import names
from panelist.data.reading.layout.tables import Layout
from panelist.data.reading.options import DATA_OPTIONS, DataOptions
from panelist.data.reading.targets.target import Target
from panelist.data.wording import counted, listing, quoted
from panelist.errors import InputError


def uses_of(
    layout: Layout, options: DataOptions, target: Target, notes: list[str]
) -> list[np.ndarray]:
    """For each table, the `Use` of each column. It tells the layout what --only passes over."""
    tables, outcome = layout.tables, target.name

    def named(*fields: str) -> set[str]:
        typed = [(each, getattr(options, each)) for each in fields]
        return {
            table.names[column]
            for each, value in typed
            for name in ([value] if isinstance(value, str) else value or ())
            for table, column in [layout.column(DATA_OPTIONS[each].flag, name)]
        }

    def matched(each: str, remarks: list[str] | None = None) -> set[str]:
        found = names.matching(f"--{each}", getattr(options, each), tables, remarks)
        return {table.names[at] for table, own in zip(tables, found, strict=True) for at in own}

    group, versus, by = named("group"), named("versus"), named("by")
    roles = {"--covariate": {*options.covariate}, "--group": group, "--versus": versus, "--by": by}
    for option, own in roles.items():
        for name in {outcome, target.time} & own:
            raise InputError(f"{quoted(name or '')} is the outcome. Take it out of {option}.")
    kept, only = matched("keep", notes), matched("only", notes)
    covariates, excluded = matched("covariate"), matched("exclude", notes)
    excluded -= _covariates_after_all(covariates & excluded, options, notes)
    design = named("entry", "matched", "visit_time") | layout.set_aside
    chosen = _by_name(options.only, only)
    uses, withdrawn = [], list[str]()
    supplied: set[str] = set()  # a column that two tables have is taken from the first
    for index, table in enumerate(tables):
        among = partial(_among, {name: at for at, name in enumerate(table.names)})
        # Each of these overrides those before it.
        use = np.full(len(table.names), Use.FEATURE if index < layout.measured else Use.UNUSED)
        use[among(chosen)] = Use.FEATURE
        use[among(group)] = Use.GROUP
        use[among(kept)] = Use.KEPT
        lost = among((versus | by) - covariates - excluded - supplied) & (
            (use == Use.FEATURE) | (use == Use.KEPT)
        )
        withdrawn += [table.names[at] for at in np.flatnonzero(lost)]
        use[among(by) & (use == Use.FEATURE)] = Use.UNUSED
        use[among(by) & (use == Use.KEPT)] = Use.EXCLUDED
        use[among(versus | design)] = Use.OUTCOME
        use[among(covariates)] = Use.COVARIATE
        if index == 0:
            use[[at for at in layout.bookkeeping if table.names[at] not in group]] = Use.UNUSED
        use[among(excluded)] = Use.EXCLUDED
        use[among(supplied)] = Use.DUPLICATE
        if index < layout.measured and not table.is_matrix and outcome not in table.names:
            use[[label_key(name) == label_key(outcome) for name in table.names]] = Use.OUTCOME
        use[among({outcome, target.time or outcome})] = Use.OUTCOME
        supplied.update(table.names)
        uses.append(use)
        if options.only:
            others = (table.names[at] for at in np.flatnonzero(use == Use.FEATURE))
            layout.passed_over = layout.passed_over | {*others} - only
    for what, own in (("the test to beat", versus), ("what makes the subgroups", by - versus)):
        if lost_names := [name for name in withdrawn if name in own]:
            notes.append(f"As {what}, {listing(lost_names)} is no candidate for the panel.")
    return uses


def _among(column_of: dict[str, int], wanted: set[str]) -> Bools:
    found = np.zeros(len(column_of), bool)
    found[[column_of[name] for name in wanted if name in column_of]] = True
    return found


def _by_name(globs: Sequence[str], columns: set[str]) -> set[str]:
    """Those of the columns that are named themselves or in a list, and not just by a pattern."""
    return patterns.matched_by([x for x in globs if x in columns or x.startswith("@")], columns)


def _covariates_after_all(both: set[str], options: DataOptions, notes: list[str]) -> set[str]:
    """Of a covariate that is also excluded: a name is an exception to a pattern."""
    wanted, unwanted = (_by_name(each, both) for each in (options.covariate, options.exclude))
    if open_ := sorted(both - (wanted ^ unwanted)):
        raise InputError(
            f"{listing(open_)} cannot be both a covariate, which is in every model, and left out. "
            "Take it out of --covariate or out of --exclude."
        )
    if wanted:
        notes.append(f"Named as covariates, and so not excluded: {listing(sorted(wanted))}.")
    if unwanted:
        notes.append(f"Named in --exclude, and so no covariates: {listing(sorted(unwanted))}.")
    return wanted


def only_candidates(
    found: Interpreted, passed_over: set[str], notes: list[str]
) -> tuple[Interpreted, Bools | None]:
    """Without what --only passes over, and which features are candidates if not all are.

    The rest of a candidate's assay stays, since a sample's depth shows only in the whole profile.
    """
    is_candidate = np.array([name not in passed_over for name in found.features.names], bool)
    if is_candidate.all():
        return found, None
    if not is_candidate.any():
        raise InputError(
            "--only names no feature: its columns are the outcome, ids, covariates or left out. "
            "Name others, or name them in --keep too."
        )
    assays = [each for each in found.assays if is_candidate[each.columns].any()]
    is_read = is_candidate.copy()
    for each in assays:
        is_read[each.columns] |= each.holds != "plain"
    notes.append(
        f"--only leaves {counted(int(is_candidate.sum()), 'candidate')} of {len(is_read):,}."
        + f" {(is_read & ~is_candidate).sum():,} other columns still serve to normalise them, so "
        "new samples need those too." * bool((is_read & ~is_candidate).any())
    )
    moved = is_read.cumsum() - 1
    blocks = {name: moved[each[is_read[each]]] for name, each in found.blocks.items()}
    found = replace(
        found,
        features=found.features.take(np.flatnonzero(is_read)),
        blocks={name: each for name, each in blocks.items() if len(each)},
        assays=[replace(x, columns=moved[x.columns[is_read[x.columns]]]) for x in assays],
    )
    return found, None if is_candidate[is_read].all() else is_candidate[is_read]
