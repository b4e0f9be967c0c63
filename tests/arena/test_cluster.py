"""A real Dask scheduler and two workers, on loopback."""

import json
import subprocess
import sys
import time

import pytest

import socialpref as sp

distributed = pytest.importorskip("distributed")

GAME, AGENTS = "quoridor:size=5,walls=2", ["social:depth=1,noise=0.1"] * 4


@pytest.fixture
def cluster(tmp_path):
    def dask(*arguments):
        command = [sys.executable, "-m", "dask", *arguments, "--host=127.0.0.1", "--no-dashboard"]
        command.append("--dashboard-address=127.0.0.1:0")
        processes.append(subprocess.Popen(command, cwd=tmp_path, stderr=subprocess.DEVNULL))

    processes, found = [], tmp_path / "scheduler.json"
    try:
        dask("scheduler", "--port=0", f"--scheduler-file={found}")
        while processes[0].poll() is None and not (found.exists() and found.stat().st_size):
            time.sleep(0.1)
        address = json.loads(found.read_text())["address"]
        for _ in range(2):
            dask("worker", address, "--nthreads=1", "--no-nanny")
        with distributed.Client(address) as client:
            client.wait_for_workers(2, timeout=120)
        yield address, processes[1:]
    finally:
        for process in processes:
            process.kill()
            process.wait()


def test_a_cluster_that_loses_a_worker_gives_the_same_results(cluster, cli, tmp_path):
    address, workers = cluster
    finished = []

    def kill_a_worker_halfway(_):
        finished.append(True)
        if len(finished) == 60:
            workers[0].kill()

    alone = sp.play(GAME, AGENTS, 120)
    assert sp.play(GAME, AGENTS, 120, scheduler=address, progress=kill_a_worker_halfway) == alone
    assert workers[0].wait() != 0

    log = tmp_path / "games.jsonl"
    sp.write_logs(alone.records * 10, log)
    here, there = (
        cli("fit", log, "--json", *at) for at in (["--jobs", 1], ["--scheduler", address])
    )
    assert here.json == there.json
