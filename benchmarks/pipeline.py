"""From a Quoridor log to a fitted matrix, against OpenSpiel, a Python evaluation and xlogit."""

import json
import tempfile
import time
from pathlib import Path

import numpy as np
from xlogit import MultinomialLogit

import socialpref as sp
from benchmarks import openspiel_quoridor
from benchmarks.harness import best_seconds, report
from socialpref.orientation import angle

GAME = "quoridor:side_step=wall,flipped=true,max_moves=100"  # OpenSpiel's rules and notation
NAMES = ["Ann", "Ben", "Cy", "Di"]
GAMES = 50


def their_decisions(log: Path) -> dict[str, list]:
    """By player: each decision's options, with scores in the order of NAMES, and the one taken."""
    decisions = {name: [] for name in NAMES}
    for record in map(json.loads, log.read_text().splitlines()):
        state = openspiel_quoridor.GAME.new_initial_state()
        seats = [*map(record["players"].index, NAMES)]
        for turn, move in enumerate(record["moves"]):
            actions = state.legal_actions()
            taken = 0 if move == "pass" else [*map(state.action_to_string, actions)].index(move)
            options = np.array([openspiel_quoridor.scores(state.child(each)) for each in actions])
            decisions[record["players"][turn % 4]].append((options[:, seats], taken))
            state.apply_action(actions[taken])
    return decisions


def their_row(decisions: list) -> np.ndarray:
    sizes = np.array([len(options) for options, _ in decisions])
    offered = np.arange(sizes.max()) < sizes[:, None]
    values = np.zeros((*offered.shape, len(NAMES)))
    values[offered] = np.concatenate([options - options[taken] for options, taken in decisions])
    ids, alts = np.indices(offered.shape)
    chosen = alts == np.array([taken for _, taken in decisions])[:, None]
    table = values.reshape(-1, len(NAMES)), chosen.ravel(), NAMES, alts.ravel(), ids.ravel()
    model = MultinomialLogit()
    model.fit(*table, avail=offered.ravel(), verbose=0)
    return model.coeff_


def main() -> None:
    agents = [f"sos:depth=1,precision=2,name={name},row=(self=1,others=-0.5)" for name in NAMES]
    with tempfile.TemporaryDirectory() as folder:
        log = Path(folder, "games.jsonl")
        sp.play(GAME, agents, GAMES, out=log)

        def ours() -> np.ndarray:  # xlogit has no slips, and learns no mix.
            estimator = sp.make_estimator("logit:slip=none,mix=default")
            return estimator.fit(sp.read_logs(log)).rows(NAMES)

        started = time.perf_counter()
        theirs = [their_row(decisions) for decisions in their_decisions(log).values()]
        slow, fast = time.perf_counter() - started, best_seconds(ours, repeats=5)
        assert angle(ours(), theirs).max() < 0.5
    work = f"{GAMES} Quoridor games to a matrix / OpenSpiel, Python and xlogit"
    report(work, slow / fast, at_least=500, detail=f"{fast:.3f} s against {slow:.0f} s")


if __name__ == "__main__":
    main()
