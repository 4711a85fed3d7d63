"""Tiny studies of each kind, run once for all the report's tests."""

from functools import cache

import pytest
from report_cases import STUDIES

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
