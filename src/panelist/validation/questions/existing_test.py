"""The model of a test that is already in use: one column, beside the covariates."""

from dataclasses import replace
from typing import Self

import numpy as np
from msgspec import Struct

from panelist.arrays import Floats, Ints
from panelist.data.dataset import Columns
from panelist.data.preparation.scales import centre_within
from panelist.data.reading.new.samples import in_levels
from panelist.data.wording import listing, quoted
from panelist.errors import InputError
from panelist.outcomes.base import Outcome
from panelist.outcomes.ranks import midranks

KNOTS = 21


class Coding(Struct, frozen=True):
    """From a column to terms, with 0 for what the training rows did not teach."""

    levels: list[str]
    knots: list[float]  # a number is interpolated between these
    heights: list[float]
    powers: int = 1

    @classmethod
    def fit(cls, column: Columns, rows: Ints, is_ranked: bool, powers: int) -> Self:
        values = column.values[0, rows]
        values = values[np.isfinite(values)]
        if column.levels or not len(values):
            return cls([column.levels[0][int(code)] for code in np.unique(values)], [], [])
        if not is_ranked:
            ends = np.array([values.min(), values.max()])
            return cls([], ends.tolist(), ((ends - values.mean()) / (values.std() or 1)).tolist())
        # Ranks tame a skewed test, and their square finds a class that lies between others.
        knots = np.unique(np.quantile(values, np.linspace(0, 1, KNOTS)))
        heights = np.interp(knots, np.sort(values), np.sort(midranks(values))) - 0.5
        return cls([], knots.tolist(), heights.tolist(), powers)

    def terms(self, column: Columns) -> Floats:
        values = column.values[0]
        if self.knots:
            height = np.nan_to_num(np.interp(values, self.knots, self.heights))
            return height ** np.arange(1, self.powers + 1)[:, None]
        codes = {name: code for code, name in enumerate(column.levels.get(0, ()))}
        return 1.0 * (values == np.array([codes.get(name, -1) for name in self.levels])[:, None])


class ExistingTest(Struct, frozen=True):
    """Least squares on the outcome's response. A lone number that ranks needs only a direction."""

    codings: list[Coding]  # of the column, and then of each covariate
    coefficients: list[list[float]]  # (1 + terms, responses)
    direction: int | None = None

    @classmethod
    def fit(cls, column: Columns, covariates: Columns, outcome: Outcome, weights: Ints) -> Self:
        """To the rows of positive weight that have the column."""
        weights = weights * ~np.isnan(column.values[0])
        rows = np.repeat(np.arange(len(weights)), weights)
        responses, is_ranked = outcome.response(weights), outcome.is_ranked
        powers = min(len(responses), 2)
        codings = [Coding.fit(each, rows, is_ranked, powers) for each in _each(column, covariates)]
        design = _design(codings, column, covariates)[rows]
        if outcome.matched_sets is not None:
            centre_within(design.T, outcome.matched_sets[rows], np.ones_like(rows))
        solution = np.linalg.lstsq(design, responses.T[rows], rcond=1e-9)[0]
        only_ranks = is_ranked and len(responses) == 1 and not len(covariates)
        direction = (1 if solution[1, 0] >= 0 else -1) if only_ranks and codings[0].knots else None
        return cls(codings, solution.tolist(), direction)

    def score(self, column: Columns, covariates: Columns) -> Floats:
        if self.direction:
            return self.direction * np.nan_to_num(column.values[0], posinf=1e300, neginf=-1e300)
        # Equal rows must tie, which the rounding of a matrix product does not promise.
        design = _design(self.codings, column, covariates)
        scores = np.sum(design[..., None] * np.array(self.coefficients), axis=1)
        return scores[:, 0] if scores.shape[1] == 1 else scores

    def matched(self, column: Columns, notes: list[str]) -> Columns:
        """A new cohort's column, in the levels that the study had."""
        remedy = "Write it as the study did, or rename the column to compare with it as it is."
        name, known = quoted(column.names[0]), self.codings[0].levels
        if not known:
            if column.levels:
                here = listing(column.levels[0])
                raise InputError(
                    f"--versus {name} held numbers in the study, but here {here}. {remedy}"
                )
            return column
        matched, unseen = in_levels(column, known)
        if np.isnan(matched.values).all():
            raise InputError(
                f"--versus {name} held {listing(known)} in the study, but here {listing(unseen)}. "
                f"{remedy}"
            )
        if unseen:
            notes.append(
                f"{name} has values that the study never saw, whose samples are left out of "
                f"that comparison: {listing(unseen)}."
            )
        return matched

    def readable(self, column: Columns) -> Columns:
        """With a gap for each level that it never saw."""
        names = column.levels.get(0, ())
        unseen = [code for code, name in enumerate(names) if name not in self.codings[0].levels]
        return replace(
            column, values=np.where(np.isin(column.values, unseen), np.nan, column.values)
        )


def _each(column: Columns, covariates: Columns) -> list[Columns]:
    return [column, *(covariates.take([at]) for at in range(len(covariates)))]


def _design(codings: list[Coding], column: Columns, covariates: Columns) -> Floats:
    terms = map(Coding.terms, codings, _each(column, covariates))
    return np.vstack([np.ones(column.values.shape[1]), *terms]).T
