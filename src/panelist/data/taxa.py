"""One rank of a taxonomic profile, so that no panel holds a family and its own species."""

import re
from collections import defaultdict

import numpy as np

from panelist.data.dataset import Columns

_LEVEL = re.compile(r"\s*[|;]\s*|\.+(?=[kpcofgst]__)")
_EMPTY_LEVEL = re.compile(r"[a-z]?_*")
_SPECIES = 7
_RANKS = ("kingdom", "phylum", "class", "order", "family", "genus", "species")
_COVERED = 0.5  # of the profile, which the chosen rank must hold


def other_ranks(features: Columns) -> tuple[set[str], str | None]:
    """The names to leave out, and a note. Nothing, unless taxa are the sums of their members."""
    lineages = {
        tuple(_LEVEL.split(name)): at
        for at, name in enumerate(features.names)
        if at not in features.levels
    }
    members = defaultdict(list)
    for lineage, at in lineages.items():
        if lineage[:-1] in lineages and not _EMPTY_LEVEL.fullmatch(lineage[-1]):
            members[lineage[:-1]].append(at)
    values = features.values
    sums = [
        parent
        for parent, below in members.items()
        if not (np.nansum(values[below], axis=0) > 1.01 * values[lineages[parent]] + 1e-4).any()
    ]
    if len(sums) < max(3, 0.9 * len(members)):
        return set(), None
    by_depth = defaultdict(list)
    for lineage, at in lineages.items():
        if len(lineage) > 1 or lineage in members:
            by_depth[len(lineage)].append(at)
    total = {depth: np.nansum(values[columns]) for depth, columns in by_depth.items()}
    depth = max(
        each for each in total if each <= _SPECIES and total[each] >= _COVERED * max(total.values())
    )
    left_out = {features.names[at] for each in by_depth.keys() - {depth} for at in by_depth[each]}
    return left_out, (
        f"The table holds several taxonomic ranks. The {len(by_depth[depth]):,} taxa of rank "
        f"{_RANKS[depth - 1]} are the features; to study another, give a table of that rank alone."
    )
