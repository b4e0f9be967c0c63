"""A real Dask scheduler and its workers, on loopback."""

import json
import subprocess
import sys
import threading
import time
from functools import partial

import numpy as np
import pytest

import socialpref as sp
from socialpref.base.parallel import ordered_map
from tests.inference.simulations import reseated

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

        def add_worker(threads=1):
            dask("worker", address, f"--nthreads={threads}", "--no-nanny")
            with distributed.Client(address) as client:
                client.wait_for_workers(len(processes) - 1, timeout=120)
            return processes[-1]

        yield address, processes[0], add_worker
    finally:
        for process in processes:
            process.kill()
            process.wait()


def test_a_cluster_that_loses_a_worker_gives_the_same_results(cluster, cli, tmp_path, monkeypatch):
    address, _, add_worker = cluster
    workers = [add_worker(), add_worker()]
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

    names = reseated(sp.Choices.from_logs(alone.records), 36, np.random.default_rng(0))
    fits = (sp.make_estimator("bayes").fit(names, scheduler=at) for at in (None, address))
    assert len({json.dumps(bayes.estimate_.to_json()) for bayes in fits}) == 1


@pytest.mark.filterwarnings("error:Sending large graph")
def test_large_tasks_are_sent_without_a_warning(cluster):
    address, _, add_worker = cluster
    add_worker()
    assert list(ordered_map(len, [bytes(20_000_000)], scheduler=address)) == [20_000_000]


def test_workers_that_join_late_are_all_used(cluster, tmp_path):
    address, _, add_worker = cluster
    threads, folder = 12, tmp_path / "started"
    folder.mkdir()

    def meet_the_others(folder, number):
        (folder / str(number)).touch()
        deadline = time.monotonic() + 30
        while len(list(folder.iterdir())) < threads and time.monotonic() < deadline:
            time.sleep(0.05)
        return len(list(folder.iterdir()))

    joining = threading.Timer(0.5, add_worker, [threads])
    joining.start()
    met = list(ordered_map(partial(meet_the_others, folder), range(threads), scheduler=address))
    joining.join()
    assert met == [threads] * threads


def test_a_scheduler_that_dies_gets_one_line_and_the_match_resumes(cluster, tmp_path):
    (address, scheduler, add_worker), log = cluster, tmp_path / "games.jsonl"
    add_worker()
    command = [sys.executable, "-m", "socialpref", "play", "pig:target=10", *["--agent=random"] * 3]
    command += ["--games=10000000", "--scheduler", address, "--out", log]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as run:
        while run.poll() is None and not (log.exists() and log.stat().st_size):
            time.sleep(0.05)
        scheduler.kill()
        lines = run.communicate()[1].splitlines()
    (line,) = [line for line in lines if not line.startswith("Compiling")]
    assert run.returncode == 1
    assert f"the Dask scheduler at '{address}' has gone" in line
    assert "--resume" in line
    match = "pig:target=10", ["random"] * 3, log.read_bytes().count(b"\n") + 3
    sp.play(*match, out=log, resume=True)
    assert list(sp.read_logs(log)) == sp.play(*match).records
