from pathlib import Path

import pytest


@pytest.fixture
def in_files(monkeypatch):
    """Works in the folder of small input files."""
    folder = Path(__file__).parent / "files"
    monkeypatch.chdir(folder)
    return folder


@pytest.fixture
def save(tmp_path):
    def saved(**frames):
        for name, frame in frames.items():
            frame.to_csv(tmp_path / f"{name}.csv", index=False)
        return [tmp_path / f"{name}.csv" for name in frames]

    return saved
