"""The planner's time for a move, beside that of a search to depth 3."""

import time

import socialpref as sp
from benchmarks.harness import report

GAMES = 12


class Timed:
    """An agent with a stopwatch on all that it does, learning included."""

    seconds = 0.0
    moves = 0

    def __init__(self, spec: str) -> None:
        self.agent = sp.make_agent(spec)

    def begin(self, game, seat, players, rng) -> None:
        self.agent.begin(game, seat, players, seed=int(rng.integers(2**32)))

    def observe(self, state, move) -> None:
        started = time.process_time()
        self.agent.observe(state, move)
        Timed.seconds += time.process_time() - started

    def choose(self, state) -> str:
        started = time.process_time()
        move = self.agent.choose(state)
        Timed.seconds += time.process_time() - started
        Timed.moves += 1
        return move


def seconds_a_move(spec: str, depth: int) -> float:
    rivals = [f"{kind}:depth={depth}" for kind in ("maxn", "social", "social")]
    for games in (1, GAMES):  # The first may compile.
        Timed.seconds = Timed.moves = 0
        sp.play("quoridor:evaluation=lead", [Timed(spec), *rivals], games)
    return Timed.seconds / Timed.moves


def main() -> None:
    for depth in (1, 2):
        planner = seconds_a_move("planner:belief=bayes", depth)
        search = seconds_a_move("maxn:depth=3,pruning=none", depth)
        work = f"planner against {depth}-ply players / plain search to depth 3"
        report(work, planner / search, detail=f"{planner:.3f} s a move")


if __name__ == "__main__":
    main()
