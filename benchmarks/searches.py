"""Nodes and time for every search on every game, and what pruning and MCTS gain."""

import time

import numpy as np

import socialpref as sp
from benchmarks.harness import best_seconds, report

# Each with the depth to search it to, and the random moves to make first.
GAMES = {
    "quoridor": (3, 4),
    "chinese-checkers": (4, 9),
    "pig": (12, 6),
    "hearts:cards=5,hands=open,passing=none": (20, 0),
    "spades:players=3,cards=5,hands=open": (15, 0),
    "bridge:cards=4,hands=open": (16, 0),
}
RULES = ["none", "immediate", "shallow", "last-branch", "speculative", "auto"]
SEARCHES = [
    *(f"maxn:pruning={rule}" for rule in RULES),
    *("paranoid", "brs", "brs:plus=true", "mp-mix", "soft-maxn", "prob-maxn", "mcts"),
]
SPADES_DEALS = 3
TIMES = (0.01, 0.1, 1.0)


def position(game: sp.Game, moves: int, seed: int = 0) -> sp.State:
    state, rng = game.start(seed=seed), np.random.default_rng(seed)
    while moves > 0 or state.is_chance:
        state, moves = state.play(state.random_move(rng)), moves - 1
    return state


def timed(agent: sp.Agent, state: sp.State) -> tuple[float, object]:
    """One search, with an empty table."""
    agent.begin(state.game, state.mover)
    started = time.perf_counter()
    found = agent.analyse(state)
    return time.perf_counter() - started, found


def every_search() -> None:
    print(f"{'game':<42}{'depth':>5}  {'search':<26}{'nodes':>12}{'ms':>10}")
    for spec, (depth, moves) in GAMES.items():
        state = position(sp.make_game(spec), moves)
        for search in SEARCHES:
            if search != "brs" or state.game.kernels.give_turn:
                agent = sp.make_agent(search, depth=depth)
                seconds, found = timed(agent, state)
                if seconds < 1 or spec == "quoridor":  # It may have compiled.
                    seconds, found = timed(agent, state)
                print(f"{spec:<42}{depth:>5}  {search:<26}{found.nodes:>12,}{1e3 * seconds:>10.1f}")


def solving_spades() -> None:
    game, slow, fast = sp.make_game("spades:players=3,cards=7,hands=open"), 0.0, 0.0
    pruned, plain = sp.make_agent("maxn:depth=21"), sp.make_agent("maxn:depth=21,pruning=none")
    timed(pruned, game.start())
    for seed in range(SPADES_DEALS):
        (quickly, found), (slowly, expected) = (
            timed(agent, game.start(seed=seed)) for agent in (pruned, plain)
        )
        assert (found.move, found.value.tolist()) == (expected.move, expected.value.tolist())
        slow, fast = slow + slowly, fast + quickly
    detail = f"{fast / SPADES_DEALS:.3f} s against {slow / SPADES_DEALS:.1f} s a deal"
    report("solving 7-card Spades / unpruned", slow / fast, at_least=20, detail=detail)


def depths(name: str, seconds: float, states: list[sp.State]) -> list[int]:
    agent = sp.make_agent(name, seconds=seconds)
    # The first search pays for the table's memory.
    return [timed(agent, state)[1].depth for state in states[:1] + states][1:]


def paranoid_depth() -> None:
    game = sp.make_game("quoridor")
    moves = sp.play(game, ["social:depth=1"] * 4, games=1).records[0].moves
    for stage, made in (("opening", (0, 3, 6)), ("middle game", (12, 19, 26))):
        states = [game.start().play(*moves[:count]) for count in made]
        ours, theirs = (
            np.mean([depth for t in TIMES for depth in depths(name, t, states)])
            for name in ("paranoid", "maxn")
        )
        work = f"plies that Paranoid gains on Maxⁿ in the same time, {stage}"
        report(work, ours - theirs, at_least=1, detail=f"{ours:.2f} against {theirs:.2f}")


def mcts_speed(ours: str, theirs: str, simulations: int, target: float) -> None:
    import pyspiel

    game = pyspiel.load_game(theirs)
    state, rng = game.new_initial_state(), np.random.default_rng(0)
    while state.is_chance_node() or len(state.legal_actions()) == 1:  # It would not search.
        state.apply_action(rng.choice(state.legal_actions()))
    evaluator = pyspiel.RandomRolloutEvaluator(1, 0)
    bot = pyspiel.MCTSBot(game, evaluator, 2.0, simulations, 1000, False, 0, False)
    slow = best_seconds(lambda: bot.step(state), repeats=2)
    agent = sp.make_agent("mcts:greed=0,widening=0,depth=1000", simulations=simulations)
    start = sp.make_game(ours).start()
    fast = best_seconds(lambda: agent.analyse(start))
    detail = f"{simulations / fast:,.0f} against {simulations / slow:,.0f} a second"
    report(f"mcts / OpenSpiel's C++ bot, {ours}", slow / fast, at_least=target, detail=detail)


def main() -> None:
    every_search()
    solving_spades()
    paranoid_depth()
    # With four players, OpenSpiel's random play-outs run into an error of its own.
    mcts_speed("quoridor:players=2", "quoridor", 1000, target=3)
    mcts_speed("hearts:hands=open,passing=none", "hearts(pass_cards=false)", 20_000, target=1)


if __name__ == "__main__":
    main()
