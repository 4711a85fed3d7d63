"""Tiny studies of each kind, run once for all the report's tests."""

from functools import cache

import pytest
from kind_cohorts import OUTCOMES, study_of
from report_cases import STUDIES, hostile_cohort_of

import panelist


@pytest.fixture(scope="session")
def folder_of(tmp_path_factory):
    @cache
    def run(kind):
        frame, options = STUDIES[kind]
        folder = tmp_path_factory.mktemp(kind)
        panelist.run(frame, outcome="status", out=folder, jobs=1, progress=False, **options)
        return folder

    return run


@pytest.fixture(scope="session")
def result_of(folder_of):
    return cache(lambda kind: panelist.load(folder_of(kind)))


@pytest.fixture(scope="session")
def validated_of(tmp_path_factory):
    """For the other outcomes: a folder with a study and a validation's files, and both objects."""

    @cache
    def run(kind):
        folder, asked = tmp_path_factory.mktemp(kind), {"versus": "m7", "by": "smoker"}
        frame, new = hostile_cohort_of(kind, 160, seed=0), hostile_cohort_of(kind, 200, seed=1)
        result = study_of(kind, frame, covariate="m6", out=folder / "study", **asked)
        later = panelist.predict(folder / "study", new, **OUTCOMES[kind], **asked)
        later.save(folder / "scores.csv")
        return folder, result, later

    return run
