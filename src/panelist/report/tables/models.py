"""Tables of fitted models: a linear score's factors, and the RLS sequence."""

from panelist.kinds.binary.documents import RlsSequence
from panelist.report import wording
from panelist.report.tables.table import OPTIMISTIC, UNADJUSTED, Column, Table
from panelist.report.view import View, block_title
from panelist.report.wording import decimal, precise, whole

CONFUSIONS = 7


def factors(view: View) -> Table | None:
    if not (found := view.own.equation) or found.softened:
        return None
    terms = found.terms
    correlations, p_values = [each.correlation for each in terms], [each.p_value for each in terms]
    return Table(
        f"Factors of {view.name}",
        "A factor is a term's weight per standard deviation. Correlations are with "
        f"{view.data.outcome} as it was given; the same samples chose these terms, so the "
        "p-values are too small and test nothing.",
        [
            Column("term", "Term", [each.term for each in terms]),
            Column("factor", "Factor", [each.factor for each in terms], precise),
            Column("unadjusted_r", "Pearson's r", correlations, decimal, UNADJUSTED),
            Column("unadjusted_p", "p-value", p_values, wording.p_value, UNADJUSTED),
        ],
        abridged_in_print=True,
    )


def sequence(view: View) -> Table | None:
    found = view.own.sequence
    return _subspaces(view, found, list(range(len(found.terms)))) if found else None


def confusion(view: View) -> Table | None:
    """A few subspaces spread along the sequence, the best among them."""
    if not (found := view.own.sequence):
        return None
    last = len(found.terms) - 1
    spread = {round(step * last / (CONFUSIONS - 2)) for step in range(CONFUSIONS - 1)}
    return _subspaces(view, found, sorted(spread | {found.best}))


def _subspaces(view: View, found: RlsSequence, steps: list[int]) -> Table:
    def along(values: list) -> list:
        return [values[step] for step in steps]

    def calls(key: str, true: int, called: int) -> Column:
        counts = [matrix[true][called] for matrix in along(found.confusion)]
        heading = f"{view.classes[true]}, called {'rightly' if true == called else 'wrongly'}"
        return Column(f"optimistic_{key}", heading, counts, whole, OPTIMISTIC)

    def errors(key: str, heading: str, values: list[float]) -> Column:
        return Column(f"optimistic_{key}", heading, along(values), precise, OPTIMISTIC)

    return Table(
        f"Confusion matrices along the sequence, {block_title(view.entry.block)}",
        "Each row is one subspace's matrix of leave-one-out calls; the highlighted row has the "
        "fewest errors.",
        [
            Column("terms", "Terms", along(found.terms), whole),
            Column("features", "Features", along(found.features), whole),
            calls("true_positives", 1, 1),
            calls("false_negatives", 1, 0),
            calls("true_negatives", 0, 0),
            calls("false_positives", 0, 1),
            errors("apparent_error", "Apparent error", found.apparent_error),
            errors("loo_error", "Leave-one-out error", found.loo_error),
        ],
        marked=[steps.index(found.best)],
    )
