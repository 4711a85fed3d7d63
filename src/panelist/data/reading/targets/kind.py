"""What reading needs of a kind of outcome. Each has it in its `reading.py`."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import TYPE_CHECKING, ClassVar

from panelist.arrays import Bools
from panelist.data.reading.cells.reader import CellReader
from panelist.data.reading.layout.tables import Layout
from panelist.data.reading.options import DataOptions
from panelist.data.reading.targets.labels import outcome_labels
from panelist.data.wording import quoted
from panelist.kinds import part

if TYPE_CHECKING:
    from panelist.data.dataset import Columns
    from panelist.data.reading.targets.target import Design, Target

MOST_CLASSES = 12  # whole numbers with more values are a measurement


@dataclass(frozen=True, eq=False)
class OutcomeColumn:
    layout: Layout
    reader: CellReader
    at: int  # in the reader's table
    design: "Design | None"  # the study's, if this is a new cohort

    @property
    def name(self) -> str:
        return self.reader.table.names[self.at]

    @property
    def where(self) -> str:
        return f"The outcome {quoted(self.name)} of {self.reader.table.file}"

    @property
    def texts(self) -> list[str]:
        table = self.reader.table
        return table.words.spell(table.cells[self.at][self.reader.rows])

    def labels(self, options: DataOptions) -> list[str]:
        return outcome_labels(self.texts, options)


class Kind(ABC):
    takes_time: ClassVar[bool] = False

    @abstractmethod
    def asked_by(self, options: DataOptions) -> list[str]:
        """The given options that ask for this kind."""

    def is_evident(self, column: OutcomeColumn) -> bool:
        """Whether the values ask for this kind, where no option asks for any."""
        return False

    @abstractmethod
    def read(self, column: OutcomeColumn, options: DataOptions) -> "Target":
        """Of all the layout's rows."""

    # Each of the rest may raise InputError.

    def require_usable(self, known: "Target", file: str) -> None:
        """Of a study's rows that have an outcome."""
        return

    def check_columns(
        self, known: "Target", features: "Columns", covariates: "Columns"
    ) -> list[str]:
        """Notes on the columns that this outcome leaves without use."""
        return []

    def check_incomplete(self, layout: Layout, target: "Target") -> None:
        """Of the rows that have a label, but not the rest of the outcome."""
        return

    def check_unlabelled(self, target: "Target", lost: Bools, found: str) -> None:
        """Of the many rows that lack a label, which `found` says in words."""
        return


def kind_named(name: str) -> Kind:
    return part(name, "reading")
