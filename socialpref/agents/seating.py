"""Where an agent sits, and how it finds the others by name."""

from collections.abc import Callable, Container, Mapping
from dataclasses import dataclass, field

from socialpref.base.arrays import Floats
from socialpref.rules.game import Game


@dataclass(frozen=True)
class Roster:
    """Everyone in a match, at this table or not.

    Attributes:
        stands_in_for: For each stand-in, the player whose place it takes.
    """

    names: frozenset[str] = frozenset()
    stands_in_for: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Seating:
    """What an agent is told as a game begins.

    Attributes:
        players: Everyone's name, by seat.
        seeded: Whether the agent was given a seed, and so breaks ties at random.
        truth: Gives everyone's present row, in a simulation. It is for ``belief=true`` alone.
    """

    game: Game
    seat: int
    players: tuple[str, ...]
    seeded: bool = False
    truth: Callable[[], Floats] | None = None
    roster: Roster = field(default_factory=Roster)

    def names_in(self, known: Container[str]) -> tuple[str, ...]:
        """The names to look up, by seat. An unknown stand-in goes by that of whom it replaces."""
        replaced = self.roster.stands_in_for
        return tuple(name if name in known else replaced.get(name, name) for name in self.players)
