"""What a kind of outcome supplies to the pages."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from panelist.report.exhibits.exhibit import Exhibit
from panelist.report.text.words import Words
from panelist.report.view import View
from panelist.study.results.schema.base import Open


@dataclass(frozen=True)
class Presentation:
    words: type[Words]
    measured: list[Exhibit]  # how well a model did, in a study and in a new cohort alike
    exhibits: Callable[[View], dict[str, list[Exhibit]]]  # a study's others, by section
    histogram: Exhibit  # of new samples' predictions
    calculator: str  # the script that gives and shows a prediction, by its path in this folder
    constants: Open = field(default_factory=dict)  # for that script
    of_new_samples: Sequence[Exhibit] = ()  # after the histogram
