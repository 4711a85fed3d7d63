"""Real processes, really killed."""

import resource
import signal
import subprocess
import time

import psutil
import pytest
from cohorts import COMMAND, cohort, command, results_in

OPTIONS = [
    "--outcome",
    "status",
    "--selector",
    "rf",
    "--size",
    "3",
    "--bags",
    "8",
    "--repeats",
    "4",
]


@pytest.fixture(scope="module")
def plain(tmp_path_factory):
    folder = tmp_path_factory.mktemp("plain")
    cohort(120, 60).to_csv(folder / "data.csv", index=False)
    assert command("run", folder / "data.csv", *OPTIONS, "--out", folder / "study").returncode == 0
    return folder


def started(plain, out, until):
    """A run that has just come to where `until()` holds."""
    arguments = [*COMMAND, "run", plain / "data.csv", *OPTIONS, "--out", out]
    run = subprocess.Popen(
        arguments,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        text=True,
        # A test runner in the background passes on an ignored SIGINT.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    while not until():
        assert run.poll() is None, run.stderr.read()
        time.sleep(0.005)
    return run


def saved(out):
    log = out / "work" / "checkpoints.log"
    return log.read_bytes().count(b"\n") if log.exists() else 0


def test_a_run_that_is_stopped_again_and_again_ends_as_a_plain_one(plain, tmp_path):
    interrupted = started(plain, tmp_path, lambda: saved(tmp_path) >= 3)
    assert psutil.Process(interrupted.pid).net_connections() == []
    interrupted.send_signal(signal.SIGINT)
    assert "Interrupted" in interrupted.communicate()[1]
    assert interrupted.returncode == 130
    for moment in (lambda: saved(tmp_path) >= 20, (tmp_path / "predictions.csv").exists):
        killed = started(plain, tmp_path, moment)
        killed.kill()
        assert "Resuming" in killed.communicate()[1]
    assert command("run", plain / "data.csv", *OPTIONS, "--out", tmp_path).returncode == 0
    assert results_in(tmp_path) == results_in(plain / "study")
    assert saved(tmp_path) == 41 + 77 + 40 + 24  # with calibration, halves and learning curve


def test_a_full_disk_stops_the_run_and_loses_nothing(plain, tmp_path):
    arguments = ["run", plain / "data.csv", *OPTIONS, "--out", tmp_path]
    full = command(
        *arguments, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (9000, 9000))
    )
    assert full.returncode == 1
    assert "Traceback" not in full.stderr
    assert "Resuming" in command(*arguments).stderr
    assert results_in(tmp_path) == results_in(plain / "study")
