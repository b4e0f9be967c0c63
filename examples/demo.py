"""Play games between players whose rows are known, and see what two estimators make of them."""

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


def main() -> None:
    logging.basicConfig(level=logging.INFO, format="%(message)s")
    agents = [sp.make_agent("sos:depth=1,precision=3", name=name, row=ROWS[name]) for name in ROWS]
    games = sp.play("quoridor", agents, games=100).records

    truth = unit([list(row.values()) for row in ROWS.values()])
    matrices = {"true": truth} | {
        name: sp.make_estimator(name).fit(games).rows(list(ROWS)) for name in ("delta", "logit")
    }
    print(f"Weight of each player (row) on each score (column), from {len(games)} games\n")
    print("     " + "".join(f"{title:>7}{'':24}" for title in matrices).rstrip())
    print("     " + "   ".join("".join(f"{name:>7}" for name in ROWS) for _ in matrices))
    for index, name in enumerate(ROWS):
        rows = ("".join(f"{w:>+7.2f}" for w in matrix[index]) for matrix in matrices.values())
        print(f"{name:<5}" + "   ".join(rows))
    print()
    for name in ("delta", "logit"):
        print(f"{name}: {np.mean(angle(matrices[name], truth)):.1f}° from the truth, on average")


if __name__ == "__main__":
    main()
