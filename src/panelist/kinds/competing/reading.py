"""Reading an event, its time, and the events that compete with it."""

from collections import Counter

from panelist.data.reading.options import DataOptions
from panelist.data.reading.targets import labels as two
from panelist.data.reading.targets.kind import OutcomeColumn
from panelist.data.wording import listing
from panelist.errors import InputError
from panelist.kinds.competing.outcome import Competing
from panelist.kinds.survival.events import among
from panelist.kinds.survival.reading import SurvivalReading


class CompetingReading(SurvivalReading):
    outcome = Competing

    def asked_by(self, options: DataOptions) -> list[str]:
        return ["--competing"] * (options.competing is not None)

    def competing(
        self, counts: Counter[str], column: OutcomeColumn, options: DataOptions
    ) -> list[str]:
        if options.competing is None:
            study = column.design.events if column.design else None
            return among(counts, study.competing if study else ())
        named = two.named("--competing", options.competing, counts, column.where)
        labels = among(counts, [named, *named.split(",")])
        others = f"{options.positive or ''},{options.negative or ''}".split(",")
        if both := among(labels, others):
            raise InputError(
                f"--competing names {listing(both)}, as --positive or --negative does. A label is "
                "the event, or competes with it, or is censored."
            )
        if not 0 < len(labels) < len(counts):
            raise InputError(
                f"{column.where} has {two.tally(counts)}. Name in --competing those of them that "
                "rule out the event, and the event in --positive."
            )
        return labels


KIND = CompetingReading()
