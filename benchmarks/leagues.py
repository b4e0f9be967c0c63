"""Large leagues, with default settings: speed beside the last release, memory, cores and the cache.

Name rows to run only those, as in ``python -m benchmarks.leagues speed guests``. The ``million``
takes long, and runs only if it is named.
"""

import sys
import tempfile
from functools import cache
from pathlib import Path

import numpy as np

from benchmarks.harness import data_folder, report
from benchmarks.league_logs import League
from benchmarks.processes import Run, command, python
from socialpref.inference import load_fit

SMALL, LARGE = 10_000, 100_000  # games
OPEN_A_FIT = """
import sys
from socialpref.inference import load_fit
pairs = load_fit(sys.argv[1]).details["ranking"]["pairs"]
print(*(" ".join(sorted(pair["players"])) for pair in pairs if pair["flagged"]), sep=",")
"""


@cache
def fit(folder: Path, league: League, *flags: str) -> Run:
    return command("fit", league.written_in(folder), *flags)


def beside_the_release(work: str, target: float, log: Path, *flags: str) -> None:
    """Take the better of two runs each, in turns."""
    runs = [command("fit", log, "--jobs=1", *flags, released=old) for old in (True, False) * 2]
    then, now = (min(run.processor_seconds for run in runs[first::2]) for first in (0, 1))
    report(work, then / now, at_least=target, detail=f"{then:.1f} → {now:.1f} s")


def growth(work: str, small: Run, large: Run) -> None:
    detail = f"{small.peak_mib:,.0f} → {large.peak_mib:,.0f} MiB"
    report(f"{work}: memory", large.peak_mib / small.peak_mib, at_most=1.5, detail=detail)
    detail = f"{small.seconds:,.0f} → {large.seconds:,.0f} s"
    report(f"{work}: time", large.seconds / small.seconds, at_most=11, detail=detail)


def speed(folder: Path) -> None:
    beside_the_release("10,000 games, one core", 3, League(SMALL).written_in(folder))


def guests(folder: Path) -> None:
    beside_the_release("600 games among 2,400 guests", 5, League(600, 2_400).written_in(folder))


def bridge(_: Path) -> None:
    if data := data_folder():
        log, face_up = data.resolve() / "bridge", "--estimator=logit:view=full"
        for released in True, False:
            command("fit", min(log.glob("*.pbn"), key=_size), face_up, released=released)
        beside_the_release("european-2004.pbn, face up", 2, log / "european-2004.pbn", face_up)


def memory(folder: Path) -> None:
    growth("fit", *(fit(folder, League(games), "--jobs=1") for games in (SMALL, LARGE)))


def bot(folder: Path) -> None:
    runs = (fit(folder, League(games, bot=True), "--jobs=1") for games in (SMALL, LARGE))
    growth("fit, with one bot in every game", *runs)


def cores(folder: Path) -> None:
    one, two = (fit(folder, League(LARGE), f"--jobs={jobs}") for jobs in (1, 2))
    assert one.output == two.output
    detail = f"{one.seconds:.0f} → {two.seconds:.0f} s"
    report("100,000 games, two cores", one.seconds / two.seconds, at_least=1.7, detail=detail)


def added(folder: Path) -> None:
    old, new = League(LARGE), League(1_000, among=LARGE // 100, seed=1)
    logs, kept = [each.written_in(folder) for each in (old, new)], f"--cache={folder / 'cache'}"
    paths = folder / "fresh.json", folder / "cached.json"
    command("fit", logs[0], kept)
    whole = command("fit", *logs, f"--out={paths[0]}")
    again = command("fit", *logs, f"--out={paths[1]}", kept)
    detail = f"{whole.seconds:.0f} → {again.seconds:.0f} s"
    report("1,000 games added", again.seconds / whole.seconds, at_most=0.25, detail=detail)
    fresh, cached = map(load_fit, paths)
    errors = (fresh.pairs.high - fresh.pairs.low) / (2 * 1.96)
    shifts = abs(cached.pairs.weight - fresh.pairs.weight) / errors
    usual, rare = np.nanpercentile(shifts, [50, 99.9])
    detail = f"median {usual:.4f}, 99.9% within {rare:.3f}"
    report(
        "  the largest shift of a weight, in errors", np.nanmax(shifts), at_most=0.1, detail=detail
    )
    found = [{(each.player, each.toward) for each in it.findings} for it in (fresh, cached)]
    print(f"  findings: {len(found[0])}, of which {len(found[0] ^ found[1])} differ")
    size = sum(map(_size, (folder / "cache").rglob("*")))
    print(f"  the cache takes {size / (old.games + new.games):,.0f} bytes a game")


def others(folder: Path) -> None:
    for line in (
        ("fit", "--pairs"),
        ("fit", f"--report={folder / 'page.html'}", "--overwrite"),
        ("fit", "--estimator=logit:pool=true"),
        ("fit", "--estimator=bayes:depth=1"),
        ("compare", "--estimator=logit"),
    ):
        logs = (League(games).written_in(folder) for games in (SMALL, LARGE))
        growth(
            " ".join(line[:2]).split("=/")[0], *(command(*line, log, "--jobs=1") for log in logs)
        )


def play(folder: Path) -> None:
    line = "play", "quoridor:max_moves=20", *["--agent=random"] * 4, "--jobs=1", "--overwrite"
    out = f"--out={folder / 'played.jsonl'}"
    growth("play", *(command(*line, out, f"--games={games}") for games in (SMALL, LARGE)))


def million(folder: Path) -> None:
    saved, league = folder / "fit.json", League(1_000_000, 20_000, allied_pairs=5)
    flags = "--pairs", f"--out={saved}", "--overwrite"
    tenth, whole = fit(folder, League(LARGE), *flags), fit(folder, league, *flags)
    detail = f"{tenth.seconds:,.0f} → {whole.seconds:,.0f} s"
    report("a million games: time", whole.seconds / tenth.seconds, at_most=11, detail=detail)
    report("  memory, with the workers, in GiB", whole.peak_mib / 2**10, at_most=4)
    opened = python("-c", OPEN_A_FIT, saved)
    flagged = {*filter(None, opened.output.strip().split(","))}
    planted = {" ".join(sorted(pair)) for pair in league.allies}
    print(
        f"  flagged: {len(flagged & planted)} of 5 planted pairs, {len(flagged - planted)} others"
    )
    detail = f"{_size(saved) / 2**30:.1f} GiB in {opened.seconds:.0f} s"
    report(
        "  memory to open the saved fit, in GiB", opened.peak_mib / 2**10, at_most=4, detail=detail
    )


def _size(path: Path) -> int:
    return path.stat().st_size


ROWS = {
    row.__name__: row for row in (speed, guests, bridge, memory, bot, cores, added, others, play)
}


def main() -> None:
    known = ROWS | {"million": million}
    if unknown := set(sys.argv[1:]) - set(known):
        sys.exit(f"no row {', '.join(sorted(unknown))}; there are {', '.join(known)}")
    with tempfile.TemporaryDirectory() as folder:
        for released in True, False:  # The first run compiles.
            command("fit", League(200).written_in(Path(folder)), released=released)
        for name in sys.argv[1:] or ROWS:
            known[name](Path(folder))


if __name__ == "__main__":
    main()
