from pathlib import Path

import pytest


@pytest.fixture
def in_files(monkeypatch):
    """Works in the folder of small input files."""
    folder = Path(__file__).parent / "files"
    monkeypatch.chdir(folder)
    return folder
