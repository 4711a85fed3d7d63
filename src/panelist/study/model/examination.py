"""New samples as a model finds them: which it can judge, and which it has seen before."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any

import numpy as np

from panelist.arrays import Bools, Floats, Ints
from panelist.data.reading.new.samples import Submission, read_new
from panelist.data.reading.targets.target import Design
from panelist.data.wording import listing
from panelist.errors import InputError
from panelist.outcomes.base import Outcome
from panelist.study.kind import kind_named
from panelist.study.model.drift import Doubts, doubts_about
from panelist.study.model.model import FinalModel, Models
from panelist.study.model.overlap import KnownSamples
from panelist.study.model.rescaling import about_rescaling, rescaling
from panelist.study.results.schema.base import Open

Converter = Callable[[Floats], Floats]  # from a site's values to its `FinalModel.conversion`
NEED_AN_OUTCOME = (
    *("positive", "negative", "split", "group", "group_pattern", "time", "classes"),
    *("matched", "versus", "by", "competing", "entry"),
)


@dataclass(frozen=True, eq=False)
class Examined:
    models: Models
    known: KnownSamples | None
    model: FinalModel
    new: Submission  # on the model's scale
    measured: Floats  # its values before any conversion
    doubts: Doubts
    seen: Bools  # in training
    related: Bools  # to a training sample
    telltales: Floats | None = None  # the values of the `known` columns
    converter: Converter | None = None  # if the model's conversion comes from these samples
    rescaled: bool = False

    @property
    def counted(self) -> Bools:
        return self.new.has_outcome & ~self.doubts.unfit & ~self.seen

    @cached_property
    def outcome(self) -> Outcome:
        """Of the `counted` samples, as the scores predict it."""
        assert self.new.target is not None
        outcome = self.model.calibration.on_its_scale(self.new.target.take(self.counted))
        if (kind := kind_named(self.model.kind)).can_validate(outcome):
            return outcome
        seen, unfit = self.seen, self.doubts.unfit
        cause = f"{seen.sum()} of {len(seen)} samples were in training, and " if seen.any() else ""
        cause += f"{unfit.sum()} could not be judged, and " if unfit.any() else ""
        raise InputError(
            f"Cannot validate: {cause}the {len(outcome)} new sample(s) with an outcome do not "
            f"{kind.lacking}. {self.new.about_outcome} Give a new cohort, or use `predict` without "
            "--outcome to get scores alone."
        )

    @property
    def groups(self) -> Ints:
        """Of the `counted` samples."""
        return np.unique(self.new.groups[self.counted], return_inverse=True)[1]


def examine(
    models: Models,
    known: KnownSamples | None,
    model: FinalModel,
    source: Any,
    options: Open,
    rescale: bool = False,
    to_recalibrate: bool = False,
) -> Examined:
    """Raises InputError for a cohort that the model cannot judge."""
    grouping = known.grouping if known else {}
    design = Design(model.kind, tuple(model.classes), models.split, grouping, model.events)
    new = model.read(source, design=design, **options)
    if not new.is_labelled:
        refuse_idle(options)
    measured, converter = new.columns.values, _converter(model, new, rescale, to_recalibrate)
    if converter:
        model = replace(model, conversion=converter(measured), cohorts=None)
    new = model.converted(new)
    doubts, telltales = doubts_about(model, new), None
    seen, related = np.zeros((2, len(new.samples)), bool)
    if new.is_labelled and known:
        wanted = replace(known.columns, values=np.empty((len(known.columns), 0)))
        telltales = read_new(new.layout, wanted, optional=set(wanted.names)).columns.values
        seen = _seen_in_training(known, telltales, new)
        related = _related_to_training(known, new, new.has_outcome & ~doubts.unfit & ~seen)
    return Examined(
        models,
        known,
        model,
        new,
        measured,
        doubts,
        seen,
        related,
        telltales,
        converter,
        bool(rescale),
    )


def _converter(
    model: FinalModel, new: Submission, rescale: bool, to_recalibrate: bool
) -> Converter | None:
    sites = new.cohorts.names if new.cohorts else []
    has_own_scale = model.cohorts and model.cohorts.matter(model.reference.reliance)
    if has_own_scale and len(sites) > 1 and (rescale or to_recalibrate):
        raise InputError(
            f"{'A recalibration' if to_recalibrate else '--rescale'} is for one site, and these "
            f"samples come from {listing(sites)}. Choose one with --where."
        )
    if rescale:
        new.notes.insert(0, about_rescaling(model, new, to_recalibrate))
        return partial(rescaling, model)
    if not (model.cohorts and to_recalibrate):
        return None
    if has_own_scale:
        new.notes.append("The new model knows this site's scale, and so can score one sample.")
    return partial(model.cohorts.conversion, sites[0] if len(sites) == 1 else None)


def refuse_idle(options: Open) -> None:
    for name in NEED_AN_OUTCOME:
        if options.get(name) not in (None, (), []):
            raise InputError(
                f"--{name.replace('_', '-')} has no effect without --outcome. Name the outcome to "
                "validate the model, or leave the option out."
            )


def _seen_in_training(known: KnownSamples, telltales: Floats, new: Submission) -> Bools:
    seen, perhaps = known.recognise(telltales, new.samples)
    if seen.any():
        new.notes.append(
            f"{seen.sum()} sample(s) have the values of training samples. They are scored, but "
            "do not count towards the validation."
        )
    if perhaps.any():
        new.notes.append(
            f"{perhaps.sum()} sample(s) equal a training sample in too few columns to tell whether "
            "they are the same, and are counted. More of the study's columns would settle it."
        )
    return seen


def _related_to_training(known: KnownSamples, new: Submission, counted: Bools) -> Bools:
    """Samples with other values than any in training, but with the id or the group of one."""
    same_id = np.isin(new.samples, known.ids) & counted & new.has_ids
    if same_id.any():
        new.notes.append(
            f"{same_id.sum()} sample(s) have a training sample's id, and are counted. If they are "
            "the same people, these figures are optimistic; if not, give them ids of their own."
        )
    # A sample that is tied to no other is a group under its own id, which may be a row's number.
    groups = set(known.groups) - set(known.ids)
    in_known_group = np.isin(new.group_names, list(groups))[new.groups] & counted
    if related := np.count_nonzero(in_known_group):
        new.notes.append(
            f"{related} sample(s) belong to a group that was in training, and are counted. If "
            "they come from the same subjects, these figures are optimistic."
        )
    return same_id | in_known_group
