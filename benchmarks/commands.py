"""Whole commands, as a user runs them: starting up, compiling, and using both cores."""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from benchmarks.harness import best_seconds, data_folder, report

SOCIALPREF = [sys.executable, "-m", "socialpref"]
LINE_UP = ["sos:depth=2,belief=delta", "maxn:depth=2", "social:depth=2", "social:depth=2"]
PLAY = ["play", "quoridor", *(f"--agent={agent}" for agent in LINE_UP)]


def run(*command: object, **environment: str) -> float:
    started = time.perf_counter()
    words = [str(word) for word in command]
    # An installed package has its bytecode, as the peers do, so let a checkout write its own.
    environment = os.environ | {"PYTHONDONTWRITEBYTECODE": ""} | environment
    subprocess.run(words, check=True, capture_output=True, env=environment)
    return time.perf_counter() - started


def two_cores() -> None:
    """Both times include starting up, which the workers do after the command has."""
    one, two = (run(*SOCIALPREF, *PLAY, "--games=2400", f"--jobs={jobs}") for jobs in (1, 2))
    report("play on two cores / one", one / two, at_least=1.7, detail=f"{one:.0f} s, {two:.0f} s")


def main() -> None:
    def beside_imports(work: str, seconds: float, **target: float) -> None:
        imports = best_seconds(lambda: run(sys.executable, "-c", "import numba, sklearn.base"))
        report(
            f"{work} / importing numba and sklearn",
            seconds / imports,
            detail=f"{seconds:.2f} s",
            **target,
        )

    with tempfile.TemporaryDirectory() as folder:
        log = Path(folder) / "games.jsonl"
        run(*SOCIALPREF, *PLAY, "--games=20", "--out", log)
        beside_imports("--help", best_seconds(lambda: run(*SOCIALPREF, "--help")))
        second_fit = best_seconds(lambda: run(*SOCIALPREF, "fit", log), 5)
        beside_imports("second fit of a small log", second_fit, at_most=1.5)

        first_runs = {"fit": ["fit", log], "play": [*PLAY, "--games=8"]}
        if data := data_folder():
            bridge = ["fit", data / "bridge" / "bermuda-bowl-2013.pbn", "--by=seat"]
            beside_imports("bridge fit", best_seconds(lambda: run(*SOCIALPREF, *bridge), 1))
            first_runs["bridge fit"] = bridge
        for name, command in first_runs.items():
            cold = run(*SOCIALPREF, *command, NUMBA_CACHE_DIR=str(Path(folder) / name))
            beside_imports(f"compiling for a first {name}", cold - run(*SOCIALPREF, *command))

    two_cores()


if __name__ == "__main__":
    main()
