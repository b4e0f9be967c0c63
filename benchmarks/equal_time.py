"""What mcts and mp-mix win with their defaults, when every search has the same time for a move."""

import sys
import time
from unittest.mock import patch

import socialpref as sp
from benchmarks.harness import report
from socialpref.arena.experiments.searches import ARENAS

JUDGED, PEERS = ("mcts", "mp-mix"), ("maxn", "paranoid")
SEED = 2027


def league(name: str, seconds: float, games: int) -> None:
    game = sp.make_game(ARENAS[name][0])
    agents = [f"{search}:seconds={seconds},name={search}" for search in JUDGED + PEERS]
    sp.play(game, agents, games=2)  # It may compile.
    standings = sp.play(game, agents, games, seed=SEED).standings
    # Wins may be shared, and games drawn.
    fair = sum(row.wins for row in standings) / sum(row.games for row in standings)
    for row in standings:
        detail = f"{row.rate:.0%} ({row.low:.0%} to {row.high:.0%}) of {row.games} games"
        target = 0.5 if row.agent in JUDGED else None
        work = f"{row.agent}'s wins / a fair share, {name}"
        report(work, row.rate / fair, at_least=target, detail=detail)


def main(seconds: float = 0.005, games: int = 60, names: tuple[str, ...] = tuple(ARENAS)) -> None:
    # Limits count processor time here, so that a busy machine takes nobody's share.
    with (
        patch("socialpref.rules.meter.perf_counter", time.process_time),
        patch("socialpref.search.budget.perf_counter", time.process_time),
    ):
        for name in names:
            league(name, seconds, games)


if __name__ == "__main__":
    main(*map(float, sys.argv[1:2]))
