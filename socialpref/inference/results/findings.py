"""What may be claimed of named players, and how well the model behind it predicts."""

import math
from typing import Annotated, Literal, NamedTuple, Protocol

from pydantic import Field

from socialpref.base.confidence import Z_95
from socialpref.inference.results.values import Count, Finite, Number, Probability

WEAK_FIT = 0.1  # of the surprise at the moves

EffectUnit = Literal["weight", "log odds"]


class Effect(Protocol):
    @property
    def effect(self) -> float: ...

    @property
    def error(self) -> float: ...


def effect(test: Effect) -> tuple[float, float, float]:
    """The effect, and the ends of its 95% interval."""
    return test.effect, test.effect - Z_95 * test.error, test.effect + Z_95 * test.error


class Finding(NamedTuple):
    """One player treats another better or worse than the rest, whatever their situations.

    Attributes:
        toward: The other's name. It is the player's own for their copies in other seats.
        z: The evidence, in standard errors.
        p: The p-value, corrected for the number of tests.
        caveat: ``seating`` if the two always sit alike, so that it may be the seat that matters.
        effect, error: How much more that rival counts, in the fit's ``effect_unit``.
    """

    player: str
    toward: str
    kind: Literal["favours", "opposes"]
    z: Finite
    p: Probability
    caveat: Literal["seating"] | None = None
    effect: Number = math.nan
    error: Number = math.nan

    @property
    def claim(self) -> str:
        """The finding in words."""
        if self.player == self.toward:
            return f"Copies of {self.player} {self.kind.removesuffix('s')} each other"
        return f"{self.player} {self.kind} {self.toward}"


class Popularity(NamedTuple):
    """The others as a whole treat one player better or worse than the rest.

    This is a fact about that player, and says nothing of any pair.

    Attributes:
        effect: How much more that player counts for a typical other, in the fit's ``effect_unit``.
        low, high: The ends of its 95% interval.
        p: The p-value, corrected for the number of players.
    """

    player: str
    effect: Number
    low: Number
    high: Number
    p: Probability


class Stance(NamedTuple):
    """A player's weight on each rival, whoever it is, in a row of unit length; with 95% ends."""

    weight: Number = math.nan
    low: Number = math.nan
    high: Number = math.nan


class ModelCheck(NamedTuple):
    """The mean log probability of held-out ``moves``, under four accounts of the players.

    Attributes:
        chance: Every legal move is as likely.
        selfish: Only their own score counts.
        weights: A fixed weight on each score, as in the matrix.
        name_blind: A rival counts by their situation, and the player has habits.
    """

    moves: Count
    chance: Annotated[Finite, Field(lt=0)]
    selfish: Finite
    weights: Finite
    name_blind: Finite

    @property
    def explained(self) -> float:
        """McFadden's pseudo-R² of the weights."""
        return 1 - self.weights / self.chance
