"""MP-Mix: a rule for choosing the matrix before each move, by how the players stand."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from socialpref.agents.beliefs import Belief
from socialpref.agents.composed import ComposedAgent, composed_of
from socialpref.agents.search import Viewpoint
from socialpref.agents.sos import SosSearch
from socialpref.base.arrays import Floats
from socialpref.base.specs import check_range
from socialpref.orientation import offensive, unit
from socialpref.rules.state import State
from socialpref.search.sides import paranoid_rows

_SPITE = 0.5


@dataclass(kw_only=True, eq=False)
class MpMixSearch(SosSearch):
    """Plays Maxⁿ until someone has a clear lead in the scores over the runner-up.

    Attributes:
        defend: With a lead of this much, it plays Paranoid.
        attack: When another player leads by this much, it plays to lower that one's score.
        offence: ``pure`` is the published form, which wants nothing else and so stands still in a
            race. ``mixed`` keeps its own row, less half the leader's score, against everyone.
    """

    defend: float = 2.0
    attack: float = 2.0
    offence: Literal["mixed", "pure"] = "mixed"

    def __post_init__(self) -> None:
        super().__post_init__()
        check_range("defend", self.defend, 0)
        check_range("attack", self.attack, 0)

    def _matrix(self, state: State, view: Viewpoint) -> Floats:
        matrix, players, seat = view.matrix(), state.game.players, state.mover
        scores = state.scores()[:players]
        leader = int(np.argmax(scores))
        lead = np.ptp(np.sort(scores)[-2:])
        if scores[seat] == scores[leader]:
            return paranoid_rows(matrix[seat], players, seat) if lead >= self.defend else matrix
        if lead < self.attack:
            return matrix
        spite = offensive(players, seat, leader) @ np.eye(players, state.game.width)
        if self.offence == "pure":
            return spite
        return paranoid_rows(unit(matrix[seat]) + _SPITE * spite[seat], players, seat)


@composed_of(MpMixSearch, belief=Belief)
class MpMixAgent(ComposedAgent):
    """Takes everyone else to be selfish, until a clear lead changes the matrix."""
