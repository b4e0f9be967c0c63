"""What a search returns."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from socialpref.base.arrays import Floats


@dataclass(frozen=True)
class SearchResult:
    """A move, and what it is expected to lead to.

    Attributes:
        move: The move to make.
        value: Everyone's scores (e, not C·e) that the search expects after it.
        nodes: Positions looked at.
        depth: The deepest search that was finished, in plies.
        statistics: Further counts, by name, such as the cuts that each pruning rule made.
    """

    move: str
    value: Floats
    nodes: int = 0
    depth: int = 0
    statistics: Mapping[str, int] = field(default_factory=dict)
