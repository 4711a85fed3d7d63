"""Tables of noise that are built as real studies are, and that would pass for a discovery.

Each maker takes a `Design` and returns the table and the options that a user would give. With
`signal`, the markers `m0` to `m2` truly differ between the classes.
"""

from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd

SIGNAL = 1.8
TRUE_MARKERS = ("m0", "m1", "m2")
OUTCOME = {"outcome": "outcome"}


@dataclass
class Design:
    rng: np.random.Generator
    samples: int = 60
    markers: int = 200
    signal: bool = False

    def classes(self, count=None):
        return self.rng.permutation(np.arange(count or self.samples) % 2)

    def noise(self, rows=None):
        return self.rng.standard_normal((rows or self.samples, self.markers))

    def shift(self, along, size=1.5, share=0.3):
        """What a batch does: it moves some markers, each in a direction of its own."""
        moved = self.rng.random(self.markers) < share
        return np.outer(along, size * moved * self.rng.choice([-1, 1], self.markers))

    def table(self, y, values, ids=None, **columns):
        values[:, :3] += SIGNAL * self.signal * y[:, None]
        about = {
            "sample": [f"S{row + 1:04}" for row in range(len(y))] if ids is None else ids,
            "outcome": np.where(y, "case", "control"),
        }
        markers = pd.DataFrame(values).add_prefix("m")
        return pd.concat([pd.DataFrame(about | columns), markers], axis=1)

    def shuffled(self, frame):
        return frame.iloc[self.rng.permutation(len(frame))].reset_index(drop=True)


def people(design, visits, likeness):
    person = np.arange(design.samples) // visits
    own = design.noise(person.max() + 1)[person]
    return person, np.sqrt(likeness) * own + np.sqrt(1 - likeness) * design.noise()


def visits(design, spelled=None, column=None, label=None, each=2, likeness=0.8):
    person, values = people(design, each, likeness)
    y, visit = design.classes(person.max() + 1)[person], np.arange(len(person)) % each
    if spelled:
        ids = [spelled(*both) for both in zip(person + 1, visit, strict=True)]
    else:
        ids = [f"S{number:04}" for number in design.rng.permutation(len(y))]
    # Numbers that were handed out class by class predict the outcome by themselves.
    number = np.argsort(np.argsort(y * len(y) + person, kind="stable")) // each
    columns = {column: [label(at) for at in number]} if column else {}
    return design.shuffled(design.table(y, values, ids, **columns)), OUTCOME


def matched_pairs(design, column=None):
    pair, values = people(design, 2, 0.7)
    y = np.arange(len(pair)) % 2
    labels = [f"{number:02}-{'AB'[side]}" for number, side in zip(pair, y, strict=True)]
    return design.table(y, values, **({column: labels} if column else {})), OUTCOME


def batch(design, name, labels=("north", "south"), share=0.3):
    y = design.classes()
    side = np.where(design.rng.random(len(y)) < 0.85, y, 1 - y)
    level = side + 2 * design.rng.integers(len(labels) // 2, size=len(y))
    values = design.noise() + design.shift(side, share=share) + design.shift(level // 2, 0.5)
    return design.table(y, values, **{name: np.array(labels)[level]}), OUTCOME


def drift(design, name, spelled, blur=0.25):
    y = design.classes()
    order = np.argsort(np.argsort(y + 2 * blur * design.rng.standard_normal(len(y))))
    values = design.noise() + design.shift(order / len(y), 3.0)
    return design.table(y, values, **{name: [spelled(at, len(y)) for at in order]}), OUTCOME


def follow_up(design, event, time, labels=(0, 1)):
    y = design.classes()
    months = np.round(design.rng.exponential(np.where(y, 10, 30)) + 25 * (1 - y), 1)
    frame = design.table(y, design.noise(), **{event: np.array(labels)[y], time: months})
    return frame.drop(columns="outcome"), {"outcome": event}


def near_copy(design, labels):
    y = design.classes()
    copy = np.array(labels)[np.r_[1 - y[0], y[1:]]]
    return design.table(y, design.noise(), dx=copy), OUTCOME


def one_class_levels(design, blank, levels):
    y = design.classes()
    stage = [design.rng.choice(levels) if is_case else blank for is_case in y]
    return design.table(y, design.noise(), stage=stage), OUTCOME


def split_and_transformed(design, name, transform):
    crp = np.round(design.rng.lognormal(1, 1, design.samples), 2)
    y = (crp > np.median(crp)).astype(int)
    frame = design.table(y, design.noise(), CRP=crp, **{name: transform(crp)})
    return frame.drop(columns="outcome"), {"outcome": "CRP", "split": "median"}


def gaps(design, recode=None):
    y = design.classes()
    frame = design.table(y, design.noise()[:, :20])
    for name in frame.columns[-5:]:
        column = pd.Series(recode(frame[name])) if recode else frame[name]
        frame[name] = column.mask(design.rng.random(len(y)) < np.where(y, 0.5, 0.02))
    return frame, OUTCOME


def _abundances(design, y, spread):
    """Log abundances of very different sizes. The true markers are among the plentiful."""
    typical = design.rng.normal(0, spread, design.markers)
    typical[:3] = spread / 2
    logs = typical + 0.7 * design.noise()
    logs[:, :3] += 0.7 * SIGNAL * design.signal * y[:, None]
    return np.exp(logs)


def as_table(y, values):
    """The values as they are, since any signal is in them already."""
    return Design(None).table(y, values), OUTCOME


def counts(design, depth, reads=30, as_shares=False):
    y = design.classes()
    shares = _abundances(design, y, 2.0)
    shares /= shares.sum(axis=1, keepdims=True)
    depths = reads * design.markers * design.rng.lognormal(0, 0.2, len(y)) * np.where(y, depth, 1)
    values = design.rng.poisson(shares * depths[:, None]).astype(float)
    return as_table(y, 100 * values / values.sum(axis=1, keepdims=True) if as_shares else values)


def intensities(design, loading, undetected=0.0):
    y = design.classes()
    loadings = design.rng.lognormal(0, 0.15, len(y)) * np.where(y, loading, 1)
    values = 1e6 * _abundances(design, y, 1.5) * loadings[:, None]
    return as_table(y, np.where(values < np.quantile(values, undetected), np.nan, values))


def _day(place, count):
    return pd.Timestamp("2024-03-01") + pd.Timedelta(days=int(20 * place // count))


RELATIVES = {
    "ids P01_V1": partial(visits, spelled=lambda who, visit: f"P{who:02}_V{visit + 1}"),
    "ids P01-a": partial(visits, spelled=lambda who, visit: f"P{who:02}-{'ab'[visit]}"),
    "ids t0.17": partial(visits, spelled=lambda who, visit: f"t{visit}.{who}", each=3),
    "unrelated ids": visits,
    "unrelated ids, weakly alike": partial(visits, likeness=0.45),
    "unrelated ids, five visits": partial(visits, each=5, likeness=0.6),
    "column MRN": partial(visits, column="MRN", label=lambda at: 4_100_000 + 137 * at),
    "column Pt": partial(visits, column="Pt", label=lambda at: at + 1),
    "column RID": partial(visits, column="RID", label=lambda at: 7 * at + 2),
    "column record_id": partial(visits, column="record_id", label=lambda at: 100 + at),
    "column Litter": partial(visits, column="Litter", label=lambda at: f"L{at}", each=4),
    "column of no telling name": partial(visits, column="k", label=lambda at: 5_000 + 13 * at),
}
PAIRS = {
    "matched pairs": matched_pairs,
    "matched pairs in Individual": partial(matched_pairs, column="Individual"),
}
BATCHES = {
    **{name: partial(batch, name=name) for name in ("Clinic", "Lab", "tissue_source_site")},
    "Run": partial(batch, name="Run", labels=(1, 2, 3, 4)),
    "Batch1": partial(batch, name="Batch1", labels=(1, 2)),
    "Slide": partial(batch, name="Slide", labels=[f"s{number}" for number in range(6)]),
    "PlateBarcode": partial(batch, name="PlateBarcode", labels=(88_100_417, 88_100_432)),
    "category of no telling name": partial(batch, name="colour", labels=("red", "blue")),
    "code of no telling name": partial(batch, name="v7", labels=(0, 1), share=0.2),
    "injection order": partial(drift, name="injection_order", spelled=lambda at, _: at + 1),
    "order of no telling name": partial(drift, name="q", spelled=lambda at, _: at + at // 5),
    "run date": partial(drift, name="when", spelled=lambda *at: f"{_day(*at):%d.%m.%Y}"),
    "tube number": partial(drift, name="tube", spelled=lambda at, _: 7_000_000 + 31 * at),
}
RESTATEMENTS = {
    "OS_months": partial(follow_up, event="OS_status", time="OS_months"),
    "time beside event": partial(follow_up, event="event", time="time"),
    "days_to_last_contact": partial(
        follow_up, event="vital", time="days_to_last_contact", labels=("Alive", "Dead")
    ),
    "copy with a typo": partial(near_copy, labels=("well", "ill")),
    "coded copy with a typo": partial(near_copy, labels=(0, 1)),
    "stage none": partial(one_class_levels, blank="none", levels=["I", "II", "III"]),
    "stage 0": partial(one_class_levels, blank=0, levels=[1, 2, 3, 4]),
    "log_CRP": partial(split_and_transformed, name="log_CRP", transform=np.log),
    "binned CRP": partial(
        split_and_transformed, name="band", transform=lambda crp: np.digitize(crp, [1, 3, 10])
    ),
}
GAPS = {
    "gaps in cases": gaps,
    "gaps in cases, skewed": partial(gaps, recode=np.exp),
    "gaps in cases, categories": partial(
        gaps, recode=lambda z: np.array(["low", "mid", "high"])[np.digitize(z, [-0.5, 0.5])]
    ),
}
DEPTHS = {
    "counts, cases at 60% depth": partial(counts, depth=0.6),
    "counts, cases at 20% depth": partial(counts, depth=0.2),
    "shares, cases at 20% depth": partial(counts, depth=0.2, as_shares=True),
    "intensities, cases loaded 1.5×": partial(intensities, loading=1.5),
    "intensities with gaps, cases loaded 1.5×": partial(intensities, loading=1.5, undetected=0.25),
}
TRAPS = RELATIVES | PAIRS | BATCHES | RESTATEMENTS | GAPS | DEPTHS
