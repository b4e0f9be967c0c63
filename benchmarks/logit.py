"""The conditional logit against xlogit, and the cost of an online update."""

import time
import tracemalloc

import numpy as np
from xlogit import MultinomialLogit

import socialpref as sp
from benchmarks.harness import best_seconds, report
from socialpref.inference import Choices, ConditionalLogit

DECISIONS, OPTIONS, THETA = 20_000, 100, np.array([1.0, 0.5, -0.5, 0.25])


def main():
    rng = np.random.default_rng(0)
    values = rng.standard_normal((DECISIONS, OPTIONS, len(THETA)))
    compare("logit, 20,000 × 100 × 4", values, np.full(DECISIONS, OPTIONS), rng)
    compare("logit, ragged", values, rng.integers(2, OPTIONS + 1, DECISIONS), rng)
    for spec, depth in (("bayes:depth=1", 1), ("bayes", 1), ("bayes", 2)):
        cost = update_seconds(spec, depth)
        print(
            f"{spec}, move by move on {depth}-ply Quoridor players: {cost * 1e3:.2f} ms an update"
        )


def compare(work, values, sizes, rng):
    available = np.arange(OPTIONS) < sizes[:, None]
    utility = values @ THETA + rng.gumbel(size=available.shape)
    chosen = np.where(available, utility, -np.inf).argmax(axis=1)
    listed = values[available]
    # xlogit takes every decision at full width, with a mask for the options that it lacks.
    table = {
        "X": values.reshape(-1, len(THETA)),
        "y": (np.arange(OPTIONS) == chosen[:, None]).ravel(),
        "varnames": list("abcd"),
        "alts": np.tile(np.arange(OPTIONS), DECISIONS),
        "ids": np.arange(DECISIONS).repeat(OPTIONS),
        "avail": None if available.all() else available.ravel(),
    }

    def ours():
        choices = Choices.from_arrays(listed, chosen, sizes=sizes)
        fit = ConditionalLogit(prior=None).fit(choices).result_
        return [parameter.estimate for parameter in fit.parameters.values()]

    def theirs():
        model = MultinomialLogit()
        model.fit(**table, verbose=0)
        return model.coeff_

    np.testing.assert_allclose(ours(), theirs(), atol=1e-3)
    seconds, their_seconds = best_seconds(ours), best_seconds(theirs, repeats=1)
    detail = f"{seconds:.3f} s against {their_seconds:.2f} s"
    report(f"{work}: speed over xlogit's", their_seconds / seconds, at_least=20, detail=detail)
    memory = peak_bytes(ours) + listed.nbytes
    their_memory = peak_bytes(theirs) + values.nbytes
    detail = f"{memory / 2**20:.0f} MiB against {their_memory / 2**20:.0f} MiB, with the input"
    report(f"{work}: memory over xlogit's", memory / their_memory, at_most=0.5, detail=detail)


def peak_bytes(work):
    tracemalloc.start()
    work()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak


def update_seconds(spec, depth, games=20):
    """The mean time to learn a move and to draw from the mover's new posterior."""
    game, rng = sp.make_game("quoridor:max_moves=100"), np.random.default_rng(0)
    agents = [f"social:depth={depth},noise=0.1,name={name}" for name in "ABCD"]
    times = []
    for record in sp.play(game, agents, games=games + 1, seed=0).records:
        estimator, state, times_here = sp.make_estimator(spec), game.start(), []
        for move in record.moves:
            started = time.perf_counter()
            estimator.partial_fit(Choices.from_move(state, move, record.players))
            estimator.sample([record.players[state.mover]], 1, rng)
            times_here.append(time.perf_counter() - started)
            state = state.play(move)
        times.append(times_here)
    return np.concatenate(times[1:]).mean()  # The first game may have to compile.


if __name__ == "__main__":
    main()
