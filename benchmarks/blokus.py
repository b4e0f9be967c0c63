"""How often two allies are found in the example game, under each way of scoring it.

The players go by a mix that no fit is told. Arguments: the number of tables, and the first seed.
"""

import sys
import time
import warnings
from collections import defaultdict

import numpy as np

import socialpref as sp
from benchmarks.harness import share
from examples.blokus import Blokus, MeasuredBlokus
from socialpref.inference import Choices, ConditionalLogit
from socialpref.inference.data.measures import scored_by
from socialpref.rules.evaluated import MixedGame

GAMES = 60
NAMES = ("Ann", "Ben", "Cy", "Di")
ALLIES = {"Ann": "Ben", "Ben": "Ann"}
THEIR_MIX = {"squares": 1, "moves": 0.01, "space": 0.02}
BY_HAND = {"their own mix": THEIR_MIX, **{f"{name} alone": {name: 1} for name in THEIR_MIX}}
BARE_TABLES = 2  # Play-outs in plain Python are slow.


def table(game, bond, seed):
    """Everyone weighs rivals at -0.5, and the allies add ``bond`` on each other."""
    agents = []
    for name in NAMES:
        row = {"others": -0.5} | ({ALLIES[name]: bond - 0.5} if name in ALLIES else {})
        agents.append(sp.make_agent("sos:depth=1,precision=4", name=name, row=row))
    return sp.play(MixedGame(game, THEIR_MIX), agents, GAMES, seed=seed).records


def fits(records, game, bare):
    choices = Choices.from_logs(records, game=game, measures=True)
    yield "default mix", ConditionalLogit().fit(choices)
    yield "mix=learn", ConditionalLogit(mix="learn").fit(choices)
    for label, mix in BY_HAND.items():
        yield label, ConditionalLogit().fit(scored_by(choices, [*mix], np.array([*mix.values()])))
    if bare:
        yield "bare rules", ConditionalLogit().fit(Choices.from_logs(records, game=Blokus()))


def main(tables=20, first_seed=1000):
    warnings.simplefilter("ignore", sp.SocialprefWarning)
    game = sp.make_game(MeasuredBlokus())
    for bond in (1, 0):
        outcomes, seconds = defaultdict(list), defaultdict(list)
        for number in range(tables):
            records = table(game, bond, first_seed + number)
            started = time.process_time()
            for label, fitted in fits(records, game, bond and number < BARE_TABLES):
                found = fitted.result_.findings
                named = any(ALLIES.get(at.player) == at.toward and at.z > 0 for at in found)
                outcomes[label].append(named if bond else bool(found))
                seconds[label].append(time.process_time() - started)
                started = time.process_time()
        print(f"Tables of {GAMES} games with", "the allies found" if bond else "a false finding")
        for label, each in outcomes.items():
            figures = f"{share(np.mean(each), len(each))} of {len(each)}"
            print(f"{label:<16}{figures:<32}{np.median(seconds[label]):.2f} s", flush=True)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
