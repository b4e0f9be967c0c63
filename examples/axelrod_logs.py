"""Print a round robin of the Axelrod package's strategies as logs. Needs `pip install axelrod`."""

import json
from itertools import combinations

import axelrod

ROUNDS, REPEATS = 50, 3
STRATEGIES = [
    axelrod.TitForTat,
    axelrod.Grudger,
    axelrod.Cooperator,
    axelrod.Defector,
    axelrod.Random,
]

for seed, pair in enumerate(list(combinations(STRATEGIES, 2)) * REPEATS, start=1000):
    match = axelrod.Match([strategy() for strategy in pair], turns=ROUNDS, seed=seed)
    record = {
        "game": "matrix",
        "options": {"rounds": ROUNDS},
        "players": [strategy.name for strategy in pair],
        "moves": [str(action) for round_ in match.play() for action in round_],
    }
    print(json.dumps(record))
