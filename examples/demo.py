"""Play games between players whose rows are known, and see what some estimators make of them."""

import logging

import numpy as np

import socialpref as sp
from socialpref.orientation import angle, unit

# Ann and Ben are friends, Cy has it in for Ann, and Di minds her own business.
ROWS = {
    "Ann": {"Ann": 1, "Ben": 0.8, "Cy": -0.3, "Di": -0.3},
    "Ben": {"Ann": 0.8, "Ben": 1, "Cy": -0.3, "Di": -0.3},
    "Cy": {"Ann": -1, "Ben": 0, "Cy": 0.6, "Di": 0},
    "Di": {"Ann": 0, "Ben": 0, "Cy": 0, "Di": 1},
}
# The paper's learner, as published and over the whole record; and the default estimator.
ESTIMATORS = {
    "delta": "each player's last 5 moves",
    "delta:window=all": "every move",
    "logit": "every move",
}


def main() -> None:
    logging.basicConfig(level=logging.INFO, format="%(message)s")
    agents = [sp.make_agent("sos:depth=1,precision=3", name=name, row=ROWS[name]) for name in ROWS]
    games = sp.play("quoridor", agents, games=100).records

    truth = unit([list(row.values()) for row in ROWS.values()])
    print(f"How much each player (row) cares about each score (column), in {len(games)} games")
    show("true", truth)
    for spec, moves in ESTIMATORS.items():
        rows = sp.make_estimator(spec).fit(games).rows(list(ROWS))
        show(f"{spec}: {np.mean(angle(rows, truth)):.1f}° from the truth, from {moves}", rows)


def show(title: str, matrix: np.ndarray) -> None:
    print(f"\n{title}\n     " + "".join(f"{name:>7}" for name in ROWS))
    for name, row in zip(ROWS, matrix, strict=True):
        print(f"{name:<5}" + "".join(f"{weight:>+7.2f}" for weight in row))


if __name__ == "__main__":
    main()
