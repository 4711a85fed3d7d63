"""A real scheduler and real workers, on loopback."""

import json
import socket
import subprocess
import sys
import threading
import time

import pytest
from cohorts import results_in, study
from distributed import Client, LocalCluster, Security

import panelist
from panelist.study.execution import cluster

OPTIONS = {"selector": "rf", "bags": 10, "repeats": 8}
LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]


@pytest.fixture
def dask(tmp_path):
    """Starts `dask` commands in a folder of their own, and ends them afterwards."""
    running = []

    def start(*arguments):
        command = [sys.executable, "-m", "dask", *map(str, arguments), *LOOPBACK]
        running.append(subprocess.Popen(command, cwd=tmp_path, stderr=subprocess.DEVNULL))
        return running[-1]

    yield start
    for process in running:
        process.kill()
        process.wait()


@pytest.fixture
def address(dask, tmp_path):
    file = tmp_path / "scheduler.json"
    scheduler = dask("scheduler", "--port", 0, "--scheduler-file", file)
    while not file.exists() or not file.read_text().rstrip().endswith("}"):
        assert scheduler.poll() is None
        time.sleep(0.05)
    return json.loads(file.read_text())["address"]


def test_a_study_survives_losing_its_only_worker(dask, address, tmp_path):
    log, worker = tmp_path / "dask/work/checkpoints.log", ["worker", address, "--no-nanny"]
    first, saved_at_the_kill = dask(*worker, "--nthreads", 1), []

    def replace_the_worker():
        while not log.exists():
            time.sleep(0.005)
        first.kill()
        saved_at_the_kill.append(log.read_bytes().count(b"\n"))
        dask(*worker, "--nthreads", 2)

    threading.Thread(target=replace_the_worker, daemon=True).start()
    study(out=tmp_path / "dask", scheduler=address, **OPTIONS)
    study(out=tmp_path / "plain", **OPTIONS)
    assert saved_at_the_kill[0] < 30
    assert results_in(tmp_path / "dask") == results_in(tmp_path / "plain")


def test_a_worker_with_another_version_is_named(dask, address):
    dask(
        "worker", address, "--no-nanny", "--preload", "import panelist; panelist.__version__ = '9'"
    )
    with pytest.raises(panelist.InputError, match="has panelist 9"):
        study(scheduler=address)


def test_an_unreachable_scheduler_gets_a_clear_error(monkeypatch):
    monkeypatch.setattr(cluster, "CONNECT_SECONDS", 0.5)
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        with pytest.raises(panelist.InputError, match="Cannot reach the Dask scheduler"):
            study(scheduler=f"tcp://127.0.0.1:{silent.getsockname()[1]}")


def test_a_client_with_tls_runs_the_study_and_stays_open():
    options = {"protocol": "tls", "host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with (
        LocalCluster(
            n_workers=1, processes=False, security=Security.temporary(), **options
        ) as local,
        Client(local) as client,
    ):
        assert client.scheduler.address.startswith("tls://")
        assert study(scheduler=client).document == study().document
        assert not any("panelist" in name for name in local.workers[0].plugins)
        assert client.submit(abs, -1).result() == 1
