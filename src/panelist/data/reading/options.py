"""The options that say how to read a data set."""

# ruff: noqa: RUF009
import codecs
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from os import PathLike, fspath
from typing import Annotated, Any, Final, Literal, Self

from msgspec import Meta

from panelist.data.reading.cells.spelling import label_key
from panelist.errors import Choice, InputError, Stop, suggestion
from panelist.options.declaration import Option, declared, option, plain, texts

SAMPLES_IN_ROWS: Final = "samples-in-rows"
FEATURES_IN_ROWS: Final = "features-in-rows"
DECIMALS = {"point": ".", "comma": ","}
SEPARATORS = {"tab": "\t", "semicolon": ";", "comma": ",", "bar": "|", "space": " "}

Line = Annotated[int, Meta(ge=1, description="a line number from 1")]
Landmark = Annotated[float, Meta(ge=0, description="a time from 0")]
_samples = partial(option, group="Outcome and samples", commands=("inspect", "run", "predict"))
_columns = partial(_samples, group="Columns", default=(), ignored_by=("predict",))
_file = partial(_samples, group="The file, where it is ambiguous")
_files = partial(_samples, group="Several files")
_NEED_A_TIME = ("event_time", "competing", "entry", "landmark", "visit_time")


def _outcome(option: Option, value: Any) -> Any:
    return str(value) if isinstance(value, int) else value


def _labels(option: Option, value: Any) -> str | None:
    return ",".join(texts(value)) or None


def listed(sources: Any) -> list[Any]:
    """Files or DataFrames, of which a lone one needs no list."""
    return [*sources] if isinstance(sources, list | tuple) else [sources] * (sources is not None)


def _sources(option: Option, value: Any) -> Any:
    sources = tuple(fspath(each) if isinstance(each, PathLike) else each for each in listed(value))
    return sources if len(sources) > 1 else next(iter(sources), None)


def _pattern(option: Option, value: Any) -> Any:
    try:
        re.compile(value)
    except (re.error, TypeError) as error:
        raise InputError(f"{option.flag} {value!r} is no regular expression: {error}.") from None
    return value


def _blocks(option: Option, value: Any) -> tuple[str, ...]:
    if isinstance(value, Mapping):
        value = [f"{name}={glob}" for name, globs in value.items() for glob in texts(globs)]
    for block in (blocks := texts(value)):
        if not all(part.strip() for part in block.partition("=")):
            raise InputError(f"--block takes NAME=GLOB, such as 'genetic=rs*', not {block!r}.")
    return blocks


def _assays(option: Option, value: Any) -> tuple[str, ...]:
    if isinstance(value, Mapping):
        value = [f"{block}={kind}" for block, kind in value.items()]
    for each in texts(value):
        if (kind := each.rpartition("=")[2]) not in option.words:
            raise option.refusal(" or ".join(option.words), kind)
    return texts(value)


def _character(option: Option, value: Any) -> str:
    by_name = DECIMALS if option.name == "decimal" else SEPARATORS
    if value not in (*by_name, *by_name.values()):
        raise InputError(f"{option.flag} must be one of {', '.join(by_name)}; not {value!r}.")
    return by_name.get(value, value)


def _encoding(option: Option, value: Any) -> str:
    try:
        "".encode(codecs.lookup(value or "utf-8").name)
    except (LookupError, TypeError):
        advice = "Use a name such as utf-8 or cp1251."
        raise InputError(f"--encoding {value!r} is unknown. {advice}") from None
    return value


@dataclass(frozen=True, eq=False)
class DataOptions:
    """In Python, `outcome` can also be one label for each row, and `samples` a DataFrame."""

    outcome: Any = _samples("Outcome", "COL", "The column that holds the outcome.", parse=_outcome)
    positive: str | None = _samples(
        "Class to predict",
        "LABEL",
        "The class to predict: a label, several with commas, or 'rest'.",
        parse=_labels,
    )
    negative: str | None = _samples(
        "Class to compare with", "LABEL", "The class to compare it with, likewise.", parse=_labels
    )
    split: float | Literal["median"] | None = _samples(
        "Cut the outcome at", "median|NUMBER", "Make two classes of a continuous outcome."
    )
    time: str | None = _samples(
        "Follow-up time", "COL", "Survival: the times; --outcome is then the event."
    )
    event_time: str | None = _samples(
        "Time of the event", "COL", "Survival: the events' times, if --time has only the others'."
    )
    competing: str | None = _samples(
        "Competing events",
        "LABEL[,LABEL]",
        "Survival: the events that prevent the one in --positive, such as death.",
        parse=_labels,
    )
    entry: str | None = _samples(
        "Time of entry", "COL", "Survival: when each sample came under observation."
    )
    landmark: Landmark | Literal["first", "all"] | None = _samples(
        "Moment of prediction",
        "first|NUMBER",
        "Survival: predict from each patient's first row, or from this time with the last values "
        "up to it. 'all' takes every row as measured at the start.",
    )
    visit_time: str | None = _samples(
        "Time of each visit", "COL", "Survival, several rows a patient: when each was measured."
    )
    where: Sequence[str] = _samples(
        "Only samples where",
        "TEST",
        "Keep the rows that pass a test, such as 'visit=baseline', 'site!=A,B' or 'age>=50'.",
        (),
    )
    accept_loss: bool | None = _samples(
        "Accept lost rows", "", "Leave out incomplete rows although they differ in their outcome."
    )
    classes: str | None = _samples(
        "Several classes", "A,B,C|all", "Tell these classes apart.", parse=_labels, words=("all",)
    )
    continuous: bool | None = _samples(
        "The outcome is a number", "", "Predict the outcome's value, although it has only a few."
    )
    samples: Sequence[Any] | Any = _samples(
        "Sample sheet",
        "FILE",
        "A sample sheet or CLS file that goes with a matrix.",
        parse=_sources,
    )
    id: str | None = _samples("Sample ids", "COL", "The column of sample ids.")
    cohort: str | None = _samples(
        "Cohorts",
        "COL",
        "The site or study of each sample. Samples are compared within it, and each is left out.",
    )
    pools: Literal["omit", "keep"] | None = _samples(
        "Quality controls", "omit|keep", "Whether samples named like QC pools or blanks count."
    )
    matched: str | None = _samples(
        "Matched sets", "COL", "The matched set of each sample: a case with its own controls."
    )
    group: str | None = _samples(
        "Groups",
        "COL",
        "Keep samples with equal values together: subjects, pairs, plates.",
    )
    group_pattern: str | None = _samples(
        "Group in the id", "REGEX", "Group by what this captures of the id.", parse=_pattern
    )
    independent: bool | None = _samples(
        "Samples are unrelated", "", "Take all samples as unrelated, apart from --group."
    )
    clusters: Literal["related", "biology"] | None = _columns(
        "Clusters of samples",
        "related|biology",
        "Whether large clusters of similar samples are animals or batches, or real subtypes.",
        default=None,
    )
    preparation: Literal["blind", "saw-outcome"] | None = _columns(
        "How the table was made",
        "blind|saw-outcome",
        "Whether these samples' outcomes were used to filter, fill or correct the table.",
        default=None,
    )
    covariate: Sequence[str] = _columns(
        "Covariates", "GLOB", "Always in the model, never selected."
    )
    exclude: Sequence[str] = _columns("Leave out", "GLOB", "Leave these columns out.")
    only: Sequence[str] = _columns(
        "The only candidates",
        "GLOB",
        "The only candidates. Any GLOB may be @FILE, a list of names.",
    )
    keep: Sequence[str] = _columns(
        "Keep as features", "GLOB", "Use as features although they look like ids or confounders."
    )
    block: Sequence[str] = _columns(
        "Blocks", "NAME=GLOB", "Study this set of features alone as well.", parse=_blocks
    )
    only_with: Sequence[str] = _columns(
        "Only samples with", "BLOCK", "Study only the samples that have this block."
    )
    without: Sequence[str] = _columns("Leave a block out", "BLOCK", "Leave this block out.")
    versus: Sequence[str] = _samples(
        "Test to beat", "COL", "An existing marker or test to compare the panel with.", ()
    )
    by: Sequence[str] = _samples(
        "Subgroups", "COL", "Give the performance for each level of this column.", ()
    )
    assay: Sequence[str] = _columns(
        "Kind of values",
        "[BLOCK=]KIND",
        "How values are normalised: auto, counts, shares, scaled, intensity or plain. A column's "
        "name in place of BLOCK stands for all the columns like it.",
        default_text="auto",
        words=("auto", "counts", "shares", "scaled", "intensity", "plain"),
        parse=_assays,
    )
    combine: Literal["join", "stack"] | None = _files(
        "Combine the files",
        "join|stack",
        "Join assays of the same samples, or stack cohorts, where the files do not show which.",
    )
    same_id: Literal["person", "chance"] | None = _files(
        "An id in two cohorts",
        "person|chance",
        "Whether an id that stacked files share is one person's, or each file counts from 1.",
    )
    relabel: Sequence[str] = _files(
        "Labels to replace", "NAME:COL:OLD=NEW", "Spell a label of the named file as others do.", ()
    )
    as_written: Sequence[str] = _files(
        "Labels that truly differ", "COL", "Take this column as each file has it.", ()
    )
    sheet: str | None = _file("Worksheet", "NAME", "The sheet of a workbook, or an R object.")
    samples_sheet: str | None = _file(
        "Samples' worksheet", "NAME", "The sheet of --samples, or else of the data's own workbook."
    )
    markers_in: Literal["data", "sheet"] | None = _file(
        "File with the markers", "data|sheet", "Which has the markers, if the two look swapped."
    )
    orientation: Literal["samples-in-rows", "features-in-rows"] | None = _file(
        "Orientation", "WAY", "samples-in-rows or features-in-rows."
    )
    header: Line | None = _file("Header line", "LINE", "The line of the column names, from 1.")
    separator: str | None = _file(
        "Separator", "NAME", f"Among {', '.join(SEPARATORS)}.", words=SEPARATORS, parse=_character
    )
    decimal: str | None = _file(
        "Decimal mark", "point|comma", "The decimal mark.", words=DECIMALS, parse=_character
    )
    encoding: str | None = _file(
        "Encoding", "NAME", "The text encoding, such as cp1251.", parse=_encoding
    )
    gap: Sequence[str] = _file("Spellings of a gap", "TEXT", "Another spelling of a gap.", ())
    quantity: str | None = _file(
        "Quantity", "NAME", "Which of an export's quantities to read, such as 'Area *'."
    )
    long_sample: str | None = _file("Long table: samples", "COL", "A long table's sample ids.")
    long_feature: str | None = _file("Long table: features", "COL", "A long table's feature names.")
    long_value: str | None = _file("Long table: values", "COL", "A long table's values.")

    @classmethod
    def of(cls, **given: Any) -> Self:
        """Options from keywords, of which None means not given and unknown ones are refused."""
        for name in given.keys() - DATA_OPTIONS:
            raise InputError(f"There is no data option {name!r}.{suggestion(name, DATA_OPTIONS)}")
        return cls(**given)

    def __post_init__(self) -> None:
        for name, each in DATA_OPTIONS.items():
            value = getattr(self, name)
            object.__setattr__(self, name, each.default if value is None else each.check(value))
        for name in _NEED_A_TIME if self.time is None else ():
            if getattr(self, name) is not None:
                raise InputError(f"{DATA_OPTIONS[name].flag} has no effect without --time.")

    @property
    def outcome_column(self) -> str | None:
        return self.outcome if isinstance(self.outcome, str) else None

    @property
    def outcome_columns(self) -> list[str]:
        return [*filter(None, (self.outcome_column, self.time, self.event_time))]

    @property
    def named_columns(self) -> list[str]:
        """Those that describe the samples, each by an option of its own."""
        design = self.entry, self.visit_time, self.group, self.cohort, self.matched
        return [*self.outcome_columns, *filter(None, design), *self.versus, *self.by]

    @cached_property
    def named_labels(self) -> set[str]:
        """The keys of the outcome's labels that an option names."""
        typed = ",".join(filter(None, (self.positive, self.negative, self.classes, self.competing)))
        return set(map(label_key, typed.split(",")))

    @property
    def block_globs(self) -> dict[str, list[str]]:
        globs: dict[str, list[str]] = {}
        for name, _, glob in (block.partition("=") for block in self.block):
            globs.setdefault(name.strip(), []).append(glob)
        return globs

    def given(self) -> dict[str, Any]:
        """The options that were set and that a TOML file can hold."""
        values = vars(self) | {"outcome": self.outcome_column}
        if not all(isinstance(each, str) for each in listed(self.samples)):
            del values["samples"]
        return {
            name: plain(value)
            for name, value in values.items()
            if isinstance(value, str | int | float | tuple) and value != DATA_OPTIONS[name].default
        }


DATA_OPTIONS = declared(DataOptions)


def which_decimal(cell: str) -> Stop:
    question = f"{cell} can be read with a decimal point or a decimal comma."
    return Stop(
        f"{question} Give --decimal point or --decimal comma.",
        "decimal mark",
        f"{question} Which does the file use?",
        [Choice(f"a decimal {mark}", {"decimal": mark}) for mark in DECIMALS],
    )
