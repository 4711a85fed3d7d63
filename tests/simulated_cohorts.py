"""Populations from which a study's cohort, and a large fresh one, can be drawn."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd
from sklearn.metrics import average_precision_score, roc_curve

import panelist

FRESH_PEOPLE = 4000
RATES = [0.1, 0.05]  # of false positives


@dataclass(frozen=True)
class Population:
    people: int = 40
    features: int = 300
    markers: int = 0  # the first columns
    shift: float = 1.5  # in SDs
    prevalence: float = 0.5
    visits: int = 1  # rows of a person, which correlate 0.7
    affected: float = 1.0  # the share of cases in which the markers are raised

    def draw(self, rng, people=None):
        people = people or self.people
        y = rng.permutation(people) < round(self.prevalence * people)
        values = rng.standard_normal((people, self.features)).repeat(self.visits, axis=0)
        if self.visits > 1:
            values = 0.7**0.5 * values + 0.3**0.5 * rng.standard_normal(values.shape)
        raised = y & (rng.random(people) < self.affected)
        values[:, : self.markers] += self.shift * raised.repeat(self.visits)[:, None]
        frame = pd.DataFrame(values).add_prefix("m")
        frame["status"] = np.where(y, "case", "control").repeat(self.visits)
        if self.visits > 1:
            frame["person"] = np.repeat([f"p{each}" for each in range(people)], self.visits)
        return frame

    def study(self, seed, **options):
        usual = {"selector": "stagewise", "outcome": "status", "seed": seed}
        if self.visits > 1:
            usual["group"] = "person"
        frame = self.draw(np.random.default_rng([seed, 0]))
        return panelist.run(frame, jobs=1, progress=False, **usual | options)

    def compare(self, seed, **options):
        """One study's figures, and those of its final model in a fresh cohort."""
        result = self.study(seed, **options)
        entry = best_entry(result)
        fresh = self.draw(np.random.default_rng([seed, 1]), FRESH_PEOPLE // self.visits)
        y, scores = fresh["status"] == "case", np.zeros(len(fresh))
        if entry["panel"]:
            scores = result.predict(fresh[entry["panel"]], pipeline=entry["name"]).table["score"]
            y, scores = y[scores.notna()], scores.dropna()
        truth = np.interp(RATES, *roc_curve(y, scores)[:2])
        roc = result.details["pipelines"][entry["name"]]["roc"]
        drawn, low, high = (
            np.interp(RATES, roc["false_positive_rate"], roc[key])
            for key in ("sensitivity", "low", "high")
        )
        shares = entry["replication"] or {}
        true = {f"m{each}" for each in range(self.markers)}
        return Comparison(
            np.append(drawn, entry["held_out"]["average_precision"]["estimate"]),
            np.append(truth, average_precision_score(y, scores)),
            (low <= truth) & (truth <= high),
            high - low,
            [shares[name] for name in shares if name in true],
            [shares[name] for name in shares if name not in true],
            [entry["frequency"].get(name, 0) for name in shares if name not in true],
        )


class Comparison(NamedTuple):
    drawn: np.ndarray  # the sensitivity at each of RATES, then average precision
    truth: np.ndarray
    covered: np.ndarray
    width: np.ndarray
    replication_of_markers: list
    replication_of_noise: list
    frequency_of_noise: list


def best_entry(result):
    return next(each for each in result.pipelines if each["name"] == result.verdict["pipeline"])
