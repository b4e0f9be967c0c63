"""Runs that collide, are killed, or lose their output."""

import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import filelock
import joblib
import psutil
import pytest

import socialpref as sp
from socialpref.base.parallel import ordered_map

GAME, AGENTS = "pig:target=10", ["random"] * 3
COMMAND = [sys.executable, "-m", "socialpref"]
PLAY = ["play", GAME, *["--agent=random"] * 3]


@pytest.mark.parametrize("second", [{}, {"overwrite": True}, {"resume": True}])
@pytest.mark.parametrize("name", ["games.jsonl", "games.jsonl.gz"])
def test_a_log_that_is_being_written_is_refused_by_any_name(tmp_path, name, second):
    path, link, refusals = tmp_path / name, tmp_path / f"link-{name}", []
    link.symlink_to(path)

    def intrude(_):
        for out in (path, link):
            with pytest.raises(sp.InputError, match="another run" if second else "exists") as error:
                sp.play(GAME, AGENTS, 3, out=out, **second)
            refusals.append(error)

    sp.play(GAME, AGENTS, 3, out=path, progress=intrude)
    assert len(refusals) == 6
    sp.play(GAME, AGENTS, 6, out=path, resume=True)
    assert list(sp.read_logs(path)) == sp.play(GAME, AGENTS, 6).records
    assert sorted(tmp_path.iterdir()) == [path, link]


def test_workers_end_when_their_parent_is_killed(tmp_path):
    path = tmp_path / "games.jsonl"
    command = [*COMMAND, *PLAY, "--games=10000000", "--jobs=2", "--out", path]
    parent = psutil.Popen(command, stderr=subprocess.DEVNULL)
    while parent.poll() is None and not (path.exists() and path.stat().st_size):
        time.sleep(0.05)
    family = parent.children(recursive=True)
    parent.kill()
    parent.wait()

    def running(process):
        try:
            return process.status() != psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return False

    deadline = time.monotonic() + 60
    while (left := list(filter(running, family))) and time.monotonic() < deadline:
        time.sleep(0.05)
    for process in left:
        process.kill()
    assert (len(family) >= 2, left) == (True, [])


def test_the_log_itself_is_never_locked_since_windows_would_then_stop_readers(tmp_path):
    path, free = tmp_path / "games.jsonl", []

    def try_to_lock(_):
        with path.open("rb") as log:
            free.append(filelock.lock_descriptor(log.fileno(), blocking=False))

    (tmp_path / ".games.jsonl.lock").touch()  # As a killed run leaves it.
    sp.play(GAME, AGENTS, 3, out=path, progress=try_to_lock)
    assert (free, [*tmp_path.iterdir()]) == ([True] * 3, [path])


def test_a_killed_worker_is_one_line_and_the_next_run_works():
    with pytest.raises(sp.InputError, match="a worker was killed"):
        list(ordered_map(signal.raise_signal, [signal.SIGKILL] * 4, jobs=2))
    assert list(ordered_map(abs, [-1, -2], jobs=2)) == [1, 2]


@pytest.mark.parametrize("delay", [0, 0.1, 0.4])
def test_ctrl_c_while_workers_start_prints_no_traceback(delay):
    command = [*COMMAND, *PLAY, "--games=10000000", "--jobs=2"]
    run = psutil.Popen(
        command,
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.default_int_handler),
    )
    while run.poll() is None and len(run.children()) < 3:  # Two of them only track resources.
        time.sleep(0.002)
    time.sleep(delay)
    os.killpg(run.pid, signal.SIGINT)
    lines = [line for line in run.communicate()[1].splitlines() if not line.startswith("Compiling")]
    assert (run.returncode, lines) == (130, [])


STOPPED_AT_ONCE = """
import signal, threading, time
from joblib.externals.loky.process_executor import _ExecutorManagerThread as Manager
from joblib.externals.loky.backend.synchronize import SemLock
from socialpref.base.parallel import ordered_map

def items():
    yield from range(3)
    time.sleep(0.1)
    signal.raise_signal(signal.SIGINT)
    yield from range(9)

def wait(manager, really=Manager.wait_result_broken_or_wakeup):
    time.sleep(0.5)  # As on a busy machine, tasks are still queued when the pool is stopped.
    return really(manager)

def clean_up(name, really=SemLock._cleanup):
    # A daemon thread that frees a semaphore may be cut short by the exit.
    time.sleep(5 if threading.current_thread().daemon else 0.02)
    really(name)

Manager.wait_result_broken_or_wakeup = wait
SemLock._cleanup = clean_up
signal.signal(signal.SIGINT, signal.default_int_handler)
try:
    list(ordered_map(abs, items(), jobs=2))
except KeyboardInterrupt:
    print("stopped")
"""


def test_a_pool_that_is_stopped_with_tasks_still_queued_prints_no_traceback():
    run = subprocess.run([sys.executable, "-c", STOPPED_AT_ONCE], capture_output=True, text=True)
    assert (run.stdout, run.stderr) == ("stopped\n", "")


@pytest.mark.parametrize("backend", ["multiprocessing", "threading", "sequential"])
def test_any_joblib_backend_gives_the_same_games(backend):
    with joblib.parallel_config(backend=backend):
        assert sp.play(GAME, AGENTS, 9, jobs=2) == sp.play(GAME, AGENTS, 9)


@pytest.fixture(scope="module")
def log(tmp_path_factory):
    path = tmp_path_factory.mktemp("logs") / "games.jsonl"
    sp.play(GAME, AGENTS, 6, out=path)
    return path


def closed_pipe():
    reader, writer = os.pipe()
    os.close(reader)
    return writer


@pytest.fixture(params=["a reader that left", "a full disk"])
def into_nothing(request, cli, monkeypatch):
    """Run a command whose standard output takes nothing, and check how it ends."""
    is_full = request.param == "a full disk"
    if is_full and not Path("/dev/full").exists():
        pytest.skip("there is no /dev/full")

    def run(*arguments):
        with (
            Path("/dev/full").open("w") if is_full else os.fdopen(closed_pipe(), "w") as stream,
            monkeypatch.context() as patch,
        ):
            patch.setattr(sys, "stdout", stream)
            outcome = cli(*arguments)
        errors = [line for line in outcome.err.splitlines() if line.startswith("error")]
        message = "error: cannot write to standard output: No space left on device"
        assert (outcome.code, errors) == ((1, [message]) if is_full else (0, []))

    return run


@pytest.mark.parametrize("form", [[], ["--json"]])
def test_fits_are_saved_though_the_output_is_lost(into_nothing, log, tmp_path, form):
    into_nothing("fit", log, "--per-game", "--jobs=1", "--out", tmp_path / "fits.jsonl", *form)
    assert len((tmp_path / "fits.jsonl").read_text().splitlines()) == 6


def test_a_report_is_saved_though_the_output_is_lost(into_nothing, tmp_path):
    into_nothing(*PLAY, "--games=3", "--jobs=1", "--report", tmp_path / "page.html")
    assert (tmp_path / "page.html").stat().st_size
