"""Columns that were only known after the follow-up: other endpoints, and what grows with time."""

from collections import Counter
from collections.abc import Iterator

import numpy as np

from panelist.arrays import Bools, Floats
from panelist.data.meaning import vocabulary
from panelist.data.meaning.account import Proposal, Standing, Topic
from panelist.data.meaning.annotations import Annotation
from panelist.data.meaning.detectors.bookkeeping import BY_NAME
from panelist.data.meaning.families import stems_of
from panelist.data.meaning.table import Table
from panelist.data.meaning.trial import correlations, normal_scores, rank_correlation
from panelist.data.reading.cells.spelling import label_key
from panelist.data.reading.targets.target import Target
from panelist.data.wording import quoted
from panelist.errors import Choice, Stop

FOLLOW_UP = "part of the follow-up"

_SERIES = 8
_OFTEN = 0.2  # the share of samples in which two endpoints' times are equal


def named_follow_up(table: Table) -> Iterator[Proposal]:
    times = [each.name for each in table.annotations if vocabulary.is_endpoint(each.name)]
    for column in table.annotations:
        name = column.name
        if column.in_bulk and len(vocabulary.words(name)) == 1:
            continue  # pfs is a gene too
        is_told = name in times or any(_is_namesake(column, time) for time in times)
        if is_told or _may_follow(column, table.target):
            standing = Standing.TOLD if is_told else Standing.GUESSED
            yield Proposal(Topic.RESTATEMENT, FOLLOW_UP, BY_NAME, [name], standing, column.stake)


def _is_namesake(flag: Annotation, time: str) -> bool:
    return len(flag.levels) <= 3 and set() != vocabulary.stem(flag.name) == vocabulary.stem(time)


def _is_event(column: Annotation) -> bool:
    by_name = vocabulary.is_event(column.name) or label_key(column.name) == "status"
    by_labels = column.is_text and any(map(vocabulary.is_event, column.levels[:3]))
    return 2 <= len(column.levels) <= 3 and not column.in_bulk and (by_name or by_labels)


def _may_follow(column: Annotation, target: Target) -> bool:
    name = column.name
    if vocabulary.is_survival(name):
        return True
    if vocabulary.is_time(name) and not column.is_text and not vocabulary.is_trait(name):
        # A few values are a design, such as a time course.
        is_bare = vocabulary.is_bare_time(name) and not column.is_category
        return is_bare or vocabulary.share_a_word(name, target.name)
    is_event = any(map(vocabulary.is_event, {target.name, *target.labels}))
    is_of_follow_up = is_event or target.time is not None or _is_time_outcome(target)
    return is_of_follow_up and (_is_event(column) or (column.is_text and vocabulary.is_event(name)))


def follow_up_by_values(table: Table) -> Iterator[Proposal]:
    time, features = table.target.measured, table.features
    if time is None or not table.target.time or table.is_matrix:
        return
    is_censored = table.target.outcome.arrays["event"] == 0
    is_duration = time.min() < 0.5 * np.median(time)  # and no age
    ranks = normal_scores(time[None])[0]
    chance = max(5, 2.5 + np.sqrt(2 * np.log(len(features) + 1))) / np.sqrt(len(time))
    series = Counter(stems := stems_of(features.names))
    trends = correlations(features.values, ranks)
    for at in np.flatnonzero(np.abs(trends) > 0.2).tolist():
        name, values = features.names[at], features.values[at]
        if at in features.levels:
            continue
        known = np.isfinite(values)
        # One of a numbered series, such as gene1 to gene500, came from an instrument.
        least = max(chance, 0.9 if series[stems[at]] >= _SERIES else 0.5)
        before, same, after = (np.sum(np.sign(values - time) == sign) for sign in (-1, 0, 1))
        if same >= max(5, _OFTEN * known.sum()) and min(before, after) <= 0.03 * known.sum():
            flags = [x.name for x in table.annotations if _is_flag_of(x, name, values - time)]
            evidence = f"another endpoint, whose time is the outcome's in {same:,} samples"
            yield Proposal(Topic.RESTATEMENT, FOLLOW_UP, evidence, [name, *flags], Standing.EVIDENT)
        elif is_duration and _grows(values * np.sign(trends[at]), time, is_censored, least):
            evidence = (
                f"it changes with the follow-up, even of the {is_censored.sum():,} patients who "
                "had no event"
            )
            yield Proposal(Topic.RESTATEMENT, FOLLOW_UP, evidence, [name])


def _is_flag_of(column: Annotation, name: str, lead: Floats) -> bool:
    """Whether one of its levels goes with times that are equal, and another with the rest."""
    if _is_namesake(column, name) or len(column.levels) != 2:
        return _is_namesake(column, name)
    known = (column.codes >= 0) & np.isfinite(lead)
    codes, differs = column.codes[known], lead[known] != 0
    return bool(abs(rank_correlation(codes.astype(float), differs.astype(float))) > 0.5)


def _grows(values: Floats, time: Floats, is_censored: Bools, weakest: float) -> bool:
    """A real marker tells when the event comes, and little of when a follow-up happened to end."""
    overall = rank_correlation(values, time)
    if overall < weakest:
        return False
    censored = rank_correlation(values[is_censored], time[is_censored])
    # At one and the same time, it also tells who is still well from who has just had the event.
    scores = normal_scores(np.array([values, is_censored, time]))
    rest = scores[:2] - np.outer(scores[:2] @ scores[2] / (scores[2] @ scores[2]), scores[2])
    tells_the_event = correlations(rest[:1], rest[1])[0]
    bar = 0.4 + 1.8 / np.sqrt(len(time))
    least = max(0.3, 2 / np.sqrt(is_censored.sum() + 1), 0.8 - 0.4 * overall + tells_the_event)
    return bool(censored > least or overall > bar + 1.5 * max(tells_the_event, 0))


def _is_time_outcome(target: Target) -> bool:
    name = target.name
    return target.measured is not None and (
        vocabulary.is_survival(name) or vocabulary.is_bare_time(name)
    )


def refuse_censored_time(annotations: list[Annotation], target: Target) -> None:
    """A short follow-up is no early event, unless everybody that it concerns had the event."""
    if target.measured is None or target.time:
        return
    events = [
        column
        for column in annotations
        if _is_event(column)
        if _is_time_outcome(target)
        or (vocabulary.is_time(target.name) and vocabulary.share_a_word(column.name, target.name))
    ]
    events.sort(key=lambda column: not vocabulary.share_a_word(column.name, target.name))
    is_early = target.measured <= (np.inf if target.threshold is None else target.threshold)
    if events and len(np.unique(events[0].codes[is_early])) > 1:
        event, time = events[0].name, target.name
        undone = {} if target.threshold is None else {"split": None}
        raise Stop.asking(
            "censored time",
            f"{quoted(time)} is a follow-up time, and {quoted(event)} shows that some of the short "
            "ones were censored. Predicting or splitting it would count them as early events. "
            "What is to be studied instead?",
            [
                Choice("study survival", {"outcome": event, "time": time} | undone),
                Choice("predict the event alone", {"outcome": event} | undone),
            ],
            [time, event],
        )
