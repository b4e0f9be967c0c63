"""What a search returns."""

from dataclasses import dataclass

from socialpref.arrays import Floats


@dataclass(frozen=True)
class SearchResult:
    """A move, and what it is expected to lead to.

    Attributes:
        move: The move to make.
        value: Everyone's scores (e, not C·e) that the search expects after it.
        nodes: Positions looked at.
        depth: The deepest search that was finished, in plies.
    """

    move: str
    value: Floats
    nodes: int = 0
    depth: int = 0
