"""Quoridor's search against a Python one, against itself unpruned, and on two threads."""

import time
import zlib

import numpy as np

import socialpref as sp
from benchmarks import openspiel_quoridor
from benchmarks.harness import best_seconds, report

OPENING = ("e2", "b5", "e8", "h5", "d3h", "c5v", "e6h", "g4v")
FINGERPRINTED = [
    ("quoridor", "maxn:depth=3"),
    ("quoridor", "paranoid:depth=4"),
    ("quoridor", "brs:depth=3"),
    ("quoridor", "mcts:simulations=200"),
    ("spades:players=3,cards=5,hands=open", "maxn:depth=15"),
    ("spades:players=3,cards=5,hands=open", "maxn:depth=15,pruning=speculative"),
    ("spades:players=3,cards=5,hands=open", "soft-maxn:depth=15"),
    ("pig", "prob-maxn:depth=8"),
]


def search(spec: str, state: sp.State, **options) -> tuple[float, object]:
    """The time and the result of one search, by an agent that has compiled but has no table."""
    sp.make_agent(spec, **{**options, "depth": 3}).analyse(state)
    agent, started = sp.make_agent(spec, **options), time.perf_counter()
    found = agent.analyse(state)
    return time.perf_counter() - started, found


def python_maxn(state, depth: int, seat: int = 0) -> tuple[list[int], int]:
    """The vector, and the nodes."""
    if depth == 0:
        return openspiel_quoridor.scores(state), 0
    found = [python_maxn(state.child(move), depth - 1, seat + 1) for move in state.legal_actions()]
    values, nodes = zip(*found, strict=True)
    return max(values, key=lambda value: value[seat]), len(found) + sum(nodes)


def against_python(game: sp.Game) -> None:
    theirs = openspiel_quoridor.GAME.new_initial_state()
    started = time.perf_counter()
    value, nodes = python_maxn(theirs, 2)
    slow = nodes / (time.perf_counter() - started)
    same = sp.make_agent("maxn:depth=2,pruning=none").analyse(game.start())
    assert (same.value.tolist(), same.nodes) == (value, nodes)
    agent = sp.make_agent("maxn:depth=3,pruning=none")
    fast = agent.analyse(game.start()).nodes / best_seconds(lambda: agent.analyse(game.start()))
    detail = f"{fast:,.0f} against {slow:,.0f} nodes/s"
    report("unpruned SOS / Python Maxⁿ on OpenSpiel", fast / slow, at_least=2500, detail=detail)


def against_itself(label: str, state: sp.State) -> None:
    matrix = np.random.default_rng(0).uniform(-1, 1, (4, 4))
    slow, plain = search("sos:depth=4,pruning=none", state, matrix=matrix)
    seconds = {}
    for threads in (1, 2):
        runs = [search("sos:depth=4", state, matrix=matrix, threads=threads) for _ in range(2)]
        seconds[threads] = min(taken for taken, _ in runs)
        for _, found in runs:
            assert (found.move, found.value.tolist()) == (plain.move, plain.value.tolist())
    detail = f"{seconds[1]:.2f} s against {slow:.2f} s"
    report(f"SOS at depth 4 / unpruned, {label}", slow / seconds[1], at_least=4, detail=detail)
    report("  on two threads / on one", seconds[1] / seconds[2], at_least=1.7)


def fingerprint() -> None:
    """It changes when a change alters what any search does, and not with the machine."""
    starts = [(sp.make_game(game).start(), agent) for game, agent in FINGERPRINTED]
    nodes = [sp.make_agent(agent).analyse(state).nodes for state, agent in starts]
    print(f"node-count fingerprint: {zlib.crc32(repr(nodes).encode()):08x} {nodes}")


def main() -> None:
    game = sp.make_game("quoridor")
    fingerprint()
    against_python(game)
    against_itself("at the start", game.start())
    against_itself("after 8 moves", game.start().play(*OPENING))


if __name__ == "__main__":
    main()
