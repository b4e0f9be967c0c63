"""Whom a person can play against. A request picks from this menu, and never names a spec."""

from dataclasses import dataclass

import numpy as np

from socialpref.agents import Agent, make_agent

PERSON = 0  # The person's seat.


@dataclass(frozen=True)
class Opponent:
    """An entry of the menu.

    Attributes:
        weights: On itself, on the person and on each of the others; None to draw them.
        learns: Whether it takes the others' rows from the estimator.
    """

    label: str
    about: str
    spec: str
    weights: tuple[float, float, float] | None = (1, 0, 0)
    learns: bool = False

    def row(self, seat: int, seats: int, seed: int) -> list[float]:
        """Its weights by seat, which are the same whenever a game with this seed goes on."""
        if self.weights is None:
            row = np.random.default_rng([seed, seat]).uniform(-1, 1, seats)
            row[seat] = 0.5 + abs(row[seat]) / 2  # One that wants to lose is no fun.
        else:
            row = np.full(seats, float(self.weights[2]))
            row[seat], row[PERSON] = self.weights[:2]
        return [round(float(weight), 2) for weight in row]

    def agent(self, row: list[float], estimator: str, seconds: float) -> Agent:
        belief = {"belief": estimator} if self.learns else {}
        return make_agent(self.spec, row=row, seconds=seconds, **belief)


_SOS = "sos:depth=2,table=0"
MENU = {
    "planner": Opponent(
        "Planner", "Works out what everyone wants, and plans to the end.", "planner", learns=True
    ),
    "racer": Opponent("Racer", "Runs for its goal, and minds no one.", "maxn:depth=2,table=0"),
    "rival": Opponent("Rival", "Wants to be ahead of everyone.", _SOS, (1, -0.7, -0.7), True),
    "ally": Opponent("Ally", "Wishes you well, and the others ill.", _SOS, (0.8, 1, -0.6), True),
    "nemesis": Opponent("Nemesis", "Would rather stop you than win.", _SOS, (0.7, -1, 0), True),
    "grudge": Opponent(
        "Grudge", "Turns on whoever harms it.", "grudge:depth=2,table=0", learns=True
    ),
    "mystery": Opponent("Mystery", "Has secret likes and dislikes. Guess them.", _SOS, None, True),
}
FIRST_CHOICE = ("mystery", "planner", "rival")
