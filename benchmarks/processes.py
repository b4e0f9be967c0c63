"""Timing the command, as it is now and as it was released."""

import io
import itertools
import os
import subprocess
import sys
import tarfile
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import psutil

RELEASE = "a9709a9"
ROOT = Path(__file__).parent.parent
UNPACKED = ROOT / "build" / f"release-{RELEASE}"

_POLLS_PER_SEARCH = 20  # Looking for workers at each would take a tenth of a core.


class Run(NamedTuple):
    """``peak_mib`` counts the command's workers too, and ``processor_seconds`` may not."""

    seconds: float
    processor_seconds: float
    peak_mib: float
    output: str


def command(*arguments: object, released: bool = False) -> Run:
    return python("-m", "socialpref", *arguments, released=released)


def python(*arguments: object, released: bool = False) -> Run:
    environment = os.environ | {"PYTHONDONTWRITEBYTECODE": "", "OMP_NUM_THREADS": "1"}
    # Python looks in the working folder first, so that picks the code.
    folder, line = _release() if released else ROOT, [sys.executable, *map(str, arguments)]
    with tempfile.TemporaryFile("w+") as out, tempfile.TemporaryFile("w+") as errors:
        started, peak, polls = time.perf_counter(), 0, itertools.count()
        process = psutil.Popen(line, stdout=out, stderr=errors, cwd=folder, env=environment)
        while not (ended := os.wait4(process.pid, os.WNOHANG))[0]:
            with suppress(psutil.Error):
                if next(polls) % _POLLS_PER_SEARCH == 0:
                    family = process, *process.children(recursive=True)
                peak = max(peak, sum(each.memory_info().rss for each in family))
            time.sleep(0.1)
        seconds, (_, status, usage) = time.perf_counter() - started, ended
        out.seek(0)
        errors.seek(0)
        if status:
            raise RuntimeError(f"{line} failed in {folder}:\n{errors.read()}")
        peak_mib = max(peak / 2**20, usage.ru_maxrss / 2**10)
        return Run(seconds, usage.ru_utime + usage.ru_stime, peak_mib, out.read())


def _release() -> Path:
    """Lay the release out as it installs. It stays, and so does its compiled code."""
    if not (UNPACKED / "socialpref" / "games").is_dir():
        line = ["git", "archive", RELEASE, "socialpref", "games"]
        archive = subprocess.run(line, cwd=ROOT, check=True, stdout=subprocess.PIPE).stdout
        with tarfile.open(fileobj=io.BytesIO(archive)) as files:
            files.extractall(UNPACKED, filter="data")
        (UNPACKED / "games").rename(UNPACKED / "socialpref" / "games")
    return UNPACKED
