"""What each coefficient of a model means. Names are read for it here, and nowhere else."""

from collections.abc import Sequence
from enum import StrEnum

EVERYONE, SELF, OTHER = "everyone", "self", "other"
COPY = "own copy"  # the column for any other seat that has the chooser's name

_OWN_NAMES = (SELF, "own", "me", "mine")


class Role(StrEnum):
    OWN = "own"  # the chooser's score
    PARTY = "party"  # a named player's score
    OTHERS = "others"  # the score of whoever else is there
    FEATURE = "feature"  # anything else that is weighed, such as envy
    CONTROL = "control"  # a habit, such as liking the option on the left
    SLOPE = "slope"  # how a weight moves with something else

    @property
    def is_in_row(self) -> bool:
        return self not in (Role.CONTROL, Role.SLOPE)


def are_players(columns: Sequence[str], players: Sequence[str]) -> bool:
    """Whether each column is a named player's score. Everything else asks ``among_players``."""
    return columns == players


def roles_of(columns: Sequence[str], players: Sequence[str]) -> tuple[Role, ...]:
    """The roles of a matrix's columns, by the names that the manual gives for payoffs."""
    if are_players(columns, players):
        return (Role.PARTY,) * len(columns)
    names = [name.lower() for name in columns]
    own = next((names.index(name) for name in _OWN_NAMES if name in names), None)
    return tuple(
        Role.OWN if at == own else Role.OTHERS if name.startswith(OTHER) else Role.FEATURE
        for at, name in enumerate(names)
    )
