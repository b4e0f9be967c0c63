"""What may be claimed of named players, and how well the model behind it predicts."""

from typing import Literal, NamedTuple

WEAK_FIT = 0.1  # of the surprise at the moves

EffectUnit = Literal["weight", "log odds"]


class Finding(NamedTuple):
    """One player treats another better or worse than the rest, whatever their situations.

    Attributes:
        z: The evidence, in standard errors.
        p: Corrected for the number of tests.
        caveat: ``seating`` if the two always sit alike, so that it may be the seat that matters.
        effect, error: How much more that rival counts, in the fit's ``effect_unit``.
    """

    player: str
    toward: str
    kind: Literal["favours", "opposes"]
    z: float
    p: float
    caveat: Literal["seating"] | None
    effect: float
    error: float


class Popularity(NamedTuple):
    """The others as a whole treat one player better or worse than the rest.

    This is a fact about that player, and says nothing of any pair.

    Attributes:
        effect: How much more that player counts for a typical other, in the fit's ``effect_unit``.
        low, high: The ends of its 95% interval.
        p: Corrected for the number of players.
    """

    player: str
    effect: float
    low: float
    high: float
    p: float


class Stance(NamedTuple):
    """A player's weight on each rival, whoever it is, in a row of unit length; with 95% ends."""

    weight: float
    low: float
    high: float


class ModelCheck(NamedTuple):
    """The mean log probability of held-out ``moves``, under four accounts of the players.

    Attributes:
        chance: Every legal move is as likely.
        selfish: Only their own score counts.
        weights: A fixed weight on each score, as in the matrix.
        name_blind: A rival counts by their situation, and the player has habits.
    """

    moves: int
    chance: float
    selfish: float
    weights: float
    name_blind: float

    @property
    def explained(self) -> float:
        """McFadden's pseudo-R² of the weights."""
        return 1 - self.weights / self.chance
