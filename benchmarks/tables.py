"""Choice tables and leagues: against pandas, and at ten times the size.

``python -m benchmarks.tables 2000000`` sets the rows of the larger table.
"""

import subprocess
import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.harness import best_seconds, report
from socialpref.inference import Choices, rank_pairs, read_choices

ROWS = 10_000_000
ROWS_TO_READ = 3_000_000
ROWS_PER_PLAYER = 1_000
LINEAR = 10

_MEASURE = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, check=True)
used = resource.getrusage(resource.RUSAGE_CHILDREN)
print(used.ru_utime + used.ru_stime, used.ru_maxrss)
"""


def write_table(path, rows):
    rng = np.random.default_rng(0)
    payoffs = rng.integers(0, 1000, (rows // 2, 2, 2)) / 100
    chosen = np.argmax(payoffs @ [0.5, 0.2] + rng.gumbel(size=(rows // 2, 2)), axis=1)
    columns = {
        "decision": np.arange(rows) // 2,
        "player": np.arange(rows) // ROWS_PER_PLAYER,
        "chosen": (chosen[:, None] == [0, 1]).ravel().astype(int),
        "self": payoffs[..., 0].ravel(),
        "other": payoffs[..., 1].ravel(),
    }
    pd.DataFrame(columns).to_csv(path, index=False)
    return path


def cost_of_fit(path):
    """CPU seconds and peak MiB of the whole command."""
    command = [sys.executable, "-m", "socialpref", "fit", path, "--json"]
    seconds, peak = subprocess.check_output([sys.executable, "-c", _MEASURE, *command]).split()
    return float(seconds), int(peak) / (2**20 if sys.platform == "darwin" else 2**10)


def league(players, games_each=20, moves=20):
    """Selfish players with random options, at tables drawn at random."""
    rng, games = np.random.default_rng(0), players * games_each // 4
    tables = np.concatenate([rng.permutation(players) for _ in range(games_each)]).reshape(-1, 4)
    values, own = rng.normal(size=(games * moves, 3, 4)), np.arange(games * moves) % 4
    mine = values[np.arange(len(own)), :, own]
    choices = Choices.from_arrays(values, np.argmax(mine + rng.gumbel(size=mine.shape), axis=1))
    parties, names = tables.repeat(moves, axis=0), tuple(map(str, range(players)))
    return replace(
        choices,
        player=parties[np.arange(len(own)), own],
        own=own,
        parties=parties,
        game=np.arange(games).repeat(moves),
        players=names,
        columns=names,
        sources=tuple(range(games)),
    )


def reading(folder):
    """In processor time, since pandas reads a plain file on several threads."""
    plain, worded = write_table(Path(folder, "plain.csv"), ROWS_TO_READ), Path(folder, "worded.csv")
    frame = pd.read_csv(plain)
    arms = np.array(["low", "middle", "high"])[frame.decision % 3]
    frame.assign(player="p" + frame.player.astype(str), arm=arms).to_csv(worded, index=False)
    for path, kind in (plain, "numbers"), (worded, "numbers and text"):
        turns = [[cpu_seconds(f, path) for f in (read_choices, pd.read_csv)] for _ in range(5)]
        ours, theirs = np.min(turns, axis=0)
        work = f"read_choices against read_csv, {ROWS_TO_READ:,} rows of {kind}"
        report(work, ours / theirs, at_most=2.5, detail=f"{ours:.1f} s")


def cpu_seconds(read, path):
    started = time.process_time()
    read(path)
    return time.process_time() - started


def main(rows=ROWS):
    with tempfile.TemporaryDirectory() as folder:
        reading(folder)
        small, large = (write_table(Path(folder, f"{n}.csv"), n) for n in (rows // 10, rows))
        (seconds, peak), (more_seconds, more_peak) = cost_of_fit(small), cost_of_fit(large)
    work = f"fit on {rows:,} table rows against a tenth of them"
    report(f"{work}: time", more_seconds / seconds, at_most=LINEAR, detail=f"{more_seconds:.0f} s")
    report(f"{work}: memory", more_peak / peak, at_most=LINEAR, detail=f"{more_peak:,.0f} MiB")

    leagues = league(1_000), league(10_000)
    few, many = (best_seconds(lambda each=each: rank_pairs(each), 1) for each in leagues)
    work = "rank_pairs on 10,000 players against 1,000: time"
    report(work, many / few, at_most=LINEAR, detail=f"{many:.0f} s")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
