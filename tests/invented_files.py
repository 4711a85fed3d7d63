"""Made-up files for the page's tests, as a clinic would have them."""

from io import BytesIO

import numpy as np
import pandas as pd
from cohorts import cohort
from kind_cohorts import cohort_of
from served_page import as_file


def workbook(people):
    """The markers in one sheet, and the patients in another and in another order."""
    patients = people[["sample", "status"]].assign(age=40 + people.index * 7 % 31)
    with pd.ExcelWriter(content := BytesIO()) as writer:
        people.drop(columns="status").to_excel(writer, sheet_name="Markers", index=False)
        patients[::-1].to_excel(writer, sheet_name="Patients", index=False)
    return as_file("serum.xlsx", "") | {"buffer": content.getvalue()}


def site(seed, samples=60, offset=0.0):
    """Whose laboratory measures everything higher by `offset`."""
    people = cohort(samples, seed=seed)
    return people.assign(**people.filter(regex=r"m\d") + offset).round(3)


def with_competing_deaths(samples=150):
    people, rng = cohort_of("survival", samples), np.random.default_rng(1)
    death = rng.exponential(70, samples).round(1) + 0.1
    status = np.where(people.pop("died"), "relapse", "censored")
    people["status"] = np.where(death < people["months"], "death", status)
    people["months"] = np.minimum(death, people["months"]).round(1)
    return people


def with_visits(samples=80):
    """Three rows a patient, at most, each of which repeats the follow-up."""
    people = cohort_of("survival", samples).rename(columns={"sample": "patient"})
    people["months"] += 1
    rows = pd.concat(
        people.assign(visit_month=month, **people.filter(regex=r"m\d") + month / 50)
        for month in (0, 6, 12)
    )
    return rows[rows["visit_month"] < rows["months"]].sort_values(["patient", "visit_month"])


def with_late_entry(samples=120):
    people = cohort_of("survival", samples)
    share = np.random.default_rng(1).uniform(0, 0.9, samples)
    return people.assign(months=people["months"] + 1, start=(people["months"] * share).round(1))


def matched_pairs():
    people = cohort()
    return people.assign(pair=[f"p{row // 2}" for row in people.index])
