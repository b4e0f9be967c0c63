"""Time and memory of commands on ten times the input. Neither should grow more than tenfold."""

import dataclasses
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

import socialpref as sp
from benchmarks.harness import report

GAME = "quoridor:max_moves=100"
DISTINCT_GAMES = 2_000
GAMES_PER_PLAYER = 10


def measure(*arguments: object) -> tuple[float, float]:
    """Processor seconds, and the peak of resident memory in MiB."""
    command = [sys.executable, "-m", "socialpref", *map(str, arguments), "--jobs=1"]
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise RuntimeError(f"{command} failed")
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def compare(work: str, usual: list[object], tenfold: list[object]) -> None:
    small, large = measure(*usual), measure(*tenfold)
    for what, unit, before, after in zip(
        ("time", "memory"), ("s", "MiB"), small, large, strict=True
    ):
        detail = f"{before:,.0f} → {after:,.0f} {unit}"
        report(f"{work}: {what}", after / before, at_most=10, detail=detail)


def write_league(
    records: list[sp.GameRecord], games: int, path: Path, players: int | None = None
) -> Path:
    """A log of any size, made by seating drawn names at a few real games."""
    rng = np.random.default_rng(0)

    def renamed(record: sp.GameRecord) -> sp.GameRecord:
        drawn = rng.choice(players or games // GAMES_PER_PLAYER, 4, replace=False)
        return dataclasses.replace(record, players=[f"p{at}" for at in drawn], orientations=None)

    sp.write_logs((renamed(records[index % len(records)]) for index in range(games)), path)
    return path


def main() -> None:
    records = sp.play(GAME, ["sos:depth=1,precision=2"] * 4, DISTINCT_GAMES, jobs=None).records
    moves = np.mean([len(record.moves) for record in records])
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        small, large = (write_league(records, n, folder / f"{n}.jsonl") for n in (10**4, 10**5))
        print(f"Logs of 10,000 and 100,000 games of {moves:.0f} moves, a player to ten games")
        measure("fit", write_league(records, 100, folder / "warm.jsonl"))
        compare("fit", ["fit", small], ["fit", large])
        compare("fit --pairs", ["fit", small, "--pairs"], ["fit", large, "--pairs"])
        page = [f"--report={folder / 'page.html'}", "--overwrite"]
        compare("fit --report", ["fit", small, *page], ["fit", large, *page])
        compare("compare", *(["compare", log, "--estimator=logit"] for log in (small, large)))
        play = ["play", "quoridor:max_moves=20", *["--agent=random"] * 4, "--overwrite"]
        play.append(f"--out={folder / 'played.jsonl'}")
        compare("play", [*play, "--games=10000"], [*play, "--games=100000"])


if __name__ == "__main__":
    main()
