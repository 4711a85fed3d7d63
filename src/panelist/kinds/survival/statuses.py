"""Which of a status's labels is the event, which compete with it, and which are censored."""

import re
from collections import Counter
from dataclasses import dataclass

from panelist.data.reading.cells.spelling import label_key
from panelist.data.reading.options import DataOptions
from panelist.data.reading.targets import labels as two
from panelist.data.reading.targets.kind import MOST_CLASSES, OutcomeColumn
from panelist.data.reading.targets.polarity import event_of
from panelist.data.wording import listing, quoted
from panelist.errors import Choice, Stop
from panelist.kinds.survival.events import among
from panelist.kinds.survival.outcome import LEAST_EVENTS, Survival

_OPPOSITES = {"0": "1", "1": "0", "no": "yes", "yes": "no", "false": "true", "true": "false"}
_NOTHING_YET = re.compile(
    r"(?i)0|none|no|no.event|event.free|empty|ned|awd|ltfu|ongoing"
    r"|(?!.*(dead|death|died|relaps|recurr|progress))"
    r".*(cens|alive|living|lost|withdr|emigrat|end.of.(study|follow)).*"
)
_FEW = 0.05  # of the rows; no more may be left out for a label that no option names


@dataclass(frozen=True)
class Statuses:
    column: OutcomeColumn
    counts: Counter[str]  # of the labels that are not known to compete
    marked: Counter[str]  # of those in the rows whose time is written as censored
    competing: list[str]

    def censored_and_event(self, options: DataOptions) -> tuple[str, str]:
        """As `labels.coded` takes them."""
        counts, where, design = self.counts, self.column.where, self.column.design
        study = design.events if design else None
        event = options.positive and two.named("--positive", options.positive, counts, where)
        censored = options.negative and two.named("--negative", options.negative, counts, where)
        if event and event != two.REST and censored != two.REST:
            self._require_no_other_event(event, censored)
        if event or censored:
            return censored or two.REST, event or two.REST
        known = among(counts, [*study.censored, *study.events]) if study else []
        if study and len(known) == len(counts):
            return two.REST, ", ".join(among(counts, study.events) or study.events)
        first, *others = sorted(counts)
        # Without the study's own labels, a lone 1 may be the censored of a 1/2 code.
        is_open = known or (design and not others and label_key(first) == "1")
        if len(counts) <= 2 and not is_open:
            second = others[0] if others else _OPPOSITES.get(label_key(first), "unsaid")
            event = event_of(first, second, self.column.name)
            if not event and len(self.marked) == 1 and self.marked.items() <= counts.items():
                event = second if first in self.marked else first
            if event and event not in self.marked:
                return (two.REST, first) if event == first else (first, two.REST)
        remark = f" The study's event was {listing(study.events)}." if study else ""
        if self.marked:
            remark += f" The time is written as censored for {two.tally(self.marked)}."
        labels = sorted(counts)
        if len(labels) > 2:
            common = [x for x in labels if counts[x] >= LEAST_EVENTS or design]
            labels = [x for x in common if not self._is_censored(x)] or labels
        choices = [each for label in labels[:MOST_CLASSES] for each in self._with_event(label)]
        question = f"{where} has {two.tally(counts)}.{remark} Say which is the event"
        raise Stop.asking("event", question, choices, [self.column.name])

    def _is_censored(self, label: str) -> bool:
        study = self.column.design.events if self.column.design else None
        is_told = label in self.marked or (study and among([label], study.censored))
        return bool(is_told or _NOTHING_YET.fullmatch(label_key(label)))

    def _besides(self, *named: str) -> list[str]:
        own = among(self.counts, [*named, *",".join(named).split(",")])
        return sorted(self.counts.keys() - {*own})

    def _require_no_other_event(self, event: str, censored: str | None) -> None:
        others = self._besides(event, censored or "")
        if censored:  # the others would be left out, and those who stay are no fair sample
            is_settled = sum(self.counts[x] for x in others) <= _FEW * self.counts.total()
        else:
            is_settled = (
                len(others) < 2 or bool(self.competing) or all(map(self._is_censored, others))
            )
        if not is_settled:
            raise Stop.asking(
                "competing events",
                f"{self.column.where} has {two.tally(self.counts)}. If another event rules out "
                f"{quoted(event)}, as death does, then counting it as censored makes every risk "
                "too high. What are the other labels?",
                self._with_event(event, censored),
                [self.column.name],
            )

    def _with_event(self, event: str, censored: str | None = None) -> list[Choice]:
        """Every way to read the other labels."""
        others, told, choices = self._besides(event), {"positive": event}, []
        is_plain = len(others) < 2 or all(map(self._is_censored, others))
        design = self.column.design
        if not is_plain and (design is None or design.kind != Survival.kind):
            evident = censored or ",".join(filter(self._is_censored, others))
            for each in [evident] if evident else others[:3]:
                if rivals := self._besides(event, each):
                    label = f"{quoted(event)} is the event, and cannot follow {listing(rivals)}"
                    competing = ",".join(self.competing + rivals)
                    choices.append(Choice(label, told | {"competing": competing}))
        folded = {} if is_plain and not censored else {"negative": two.REST}
        rest = "all else" if not self.competing else "the rest of these"
        return [
            *choices,
            Choice(f"{quoted(event)} is the event, and {rest} is censored", told | folded),
        ]
