"""The present code beside the first release, on the work that users wait for.

Name rows to run only those, as in ``python -m benchmarks.release search bridge``.
"""

import io
import json
import os
import subprocess
import sys
import tarfile
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

import numpy as np

import socialpref as sp
from benchmarks.harness import data_folder, report
from benchmarks.scaling import GAME, write_league
from benchmarks.search import OPENING

RELEASE = "14a3d43"
ROOT = Path(__file__).parent.parent
UNPACKED = ROOT / "build" / f"release-{RELEASE}"
SEARCH = """
import json, sys, time, numpy as np, socialpref as sp
state = sp.make_game("quoridor").start().play(*sys.argv[1:])
matrix = np.random.default_rng(0).uniform(-1, 1, (4, 4))
sp.make_agent("sos:depth=3", matrix=matrix).analyse(state)
agent, started = sp.make_agent("sos:depth=4", matrix=matrix), time.process_time()
found = agent.analyse(state)
print(json.dumps([time.process_time() - started, found.move, found.value.tolist()]))
"""
BELIEF = """
import sys, time, socialpref as sp
line_up = [sys.argv[1], *["sos:depth=1"] * 3]
sp.play("quoridor", line_up, 1)
started = time.process_time()
records = sp.play("quoridor", line_up, 12, seed=1).records
print((time.process_time() - started) / sum(len(record.moves) for record in records))
"""


class Run(NamedTuple):
    seconds: float
    processor_seconds: float
    peak_mib: float
    output: str


def unpack() -> None:
    """Lay the release out as it installs. It stays, and so does its compiled code."""
    if not (UNPACKED / "socialpref" / "games").is_dir():
        command = ["git", "archive", RELEASE, "socialpref", "games"]
        archive = subprocess.run(command, cwd=ROOT, check=True, stdout=subprocess.PIPE).stdout
        with tarfile.open(fileobj=io.BytesIO(archive)) as files:
            files.extractall(UNPACKED, filter="data")
        (UNPACKED / "games").rename(UNPACKED / "socialpref" / "games")


def python(*arguments: object, released: bool = False) -> Run:
    environment = os.environ | {"PYTHONDONTWRITEBYTECODE": "", "OMP_NUM_THREADS": "1"}
    # Python looks in the working folder first, so that picks the code.
    folder, started = UNPACKED if released else ROOT, time.perf_counter()
    command = [sys.executable, *map(str, arguments)]
    with tempfile.TemporaryFile("w+") as out, tempfile.TemporaryFile("w+") as errors:
        process = subprocess.Popen(command, stdout=out, stderr=errors, cwd=folder, env=environment)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - started
        out.seek(0)
        errors.seek(0)
        if status:
            raise RuntimeError(f"{command} failed in {folder}:\n{errors.read()}")
        return Run(seconds, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024, out.read())


def both(*arguments: object, repeats: int = 1) -> tuple[Run, Run]:
    """A command in the release and now, in turn, and the quickest run of each."""
    turns = [
        [python("-m", "socialpref", *arguments, released=old) for old in (True, False)]
        for _ in range(repeats)
    ]
    then, now = (
        min(runs, key=lambda run: run.processor_seconds) for runs in zip(*turns, strict=True)
    )
    return then, now


def faster(work: str, then: float, now: float, target: float) -> None:
    report(work, then / now, at_least=target, detail=f"{then:.2f} → {now:.2f} s")


def league(folder: Path, games: int, players: int | None = None) -> Path:
    played = folder / "played.jsonl"
    if not played.exists():
        sp.write_logs(sp.play(GAME, ["sos:depth=1,precision=2"] * 4, 1_000).records, played)
    path = folder / f"{games}-{players}.jsonl"
    return path if path.exists() else write_league([*sp.read_logs(played)], games, path, players)


def search(_: Path) -> None:
    for label, moves in ("at the start", ()), ("after 8 moves", OPENING):
        found = [
            json.loads(python("-c", SEARCH, *moves, released=old).output)
            for old in (True, False) * 3
        ]
        assert all(each[1:] == found[0][1:] for each in found)
        then, now = (min(each[0] for each in found[first::2]) for first in (0, 1))
        faster(f"exact Quoridor SOS to depth 4, {label}", then, now, 1.5)


def belief(_: Path) -> None:
    for agent in "sos:depth=2,belief=logit", "prob-maxn:depth=2,belief=logit":
        turns = [python("-c", BELIEF, agent, released=old) for old in (True, False) * 3]
        then, now = (min(1e3 * float(run.output) for run in turns[first::2]) for first in (0, 1))
        detail = f"{then:.2f} → {now:.2f} ms a move"
        report(f"a game with {agent}", then / now, at_least=1, detail=detail)


def bridge(_: Path) -> None:
    if folder := data_folder():
        log = folder.resolve() / "bridge" / "european-2004.pbn"
        then, now = both("fit", log, "--jobs=1", repeats=3)
        faster("fit european-2004.pbn, one core", then.processor_seconds, now.processor_seconds, 2)


def bayes(folder: Path) -> None:
    fit = ["--estimator=bayes", "--jobs=2", "--json"]
    both("fit", league(folder, 40), *fit)
    then, now = both("fit", league(folder, 1_000, 300), *fit)
    faster("bayes, 1,000 games and 300 players, two cores", then.seconds, now.seconds, 4)
    matrices = [np.array(json.loads(run.output)["matrix"], dtype=float) for run in (then, now)]
    change = np.nanmean(abs(np.subtract(*matrices)))
    print(f"  its weights differ from the release's by {change:.3f} on average")


def memory(folder: Path) -> None:
    both("fit", league(folder, 40), "--jobs=1")
    for games in 20_000, 100_000:
        then, now = both("fit", league(folder, games), "--jobs=1")
        work, detail = f"fit of {games:,} games", f"{then.peak_mib:,.0f} → {now.peak_mib:,.0f} MiB"
        report(f"{work}: peak memory", now.peak_mib / then.peak_mib, at_most=0.5, detail=detail)
        faster(f"{work}: speed", then.processor_seconds, now.processor_seconds, 1)


def growth(folder: Path) -> None:
    for command, estimator, games in ("fit", "mixture", 1_000), ("compare", "logit", 2_000):
        _compiling, small, large = (
            python(
                *("-m", "socialpref", command, league(folder, count)),
                *(f"--estimator={estimator}", "--jobs=1"),
            ).processor_seconds
            for count in (40, games, 10 * games)
        )
        work = f"{command} --estimator={estimator} on {10 * games:,} games / {games:,}"
        report(work, large / small, at_most=10, detail=f"{small:.0f} → {large:.0f} s")


ROWS = {row.__name__: row for row in (search, belief, bridge, bayes, memory, growth)}


def main() -> None:
    if unknown := set(sys.argv[1:]) - set(ROWS):
        sys.exit(f"no row {', '.join(sorted(unknown))}; there are {', '.join(ROWS)}")
    unpack()
    with tempfile.TemporaryDirectory() as folder:
        for name in sys.argv[1:] or ROWS:
            ROWS[name](Path(folder))


if __name__ == "__main__":
    main()
