"""What a fit has worked out, kept for when games are added.

Figures that all players share are learned from a sample, so a few more games hardly move them.
They are kept through an *epoch*, which ends when any data go, or when the data have grown by a
twentieth. Within one, a player's results hold until their own decisions change.
"""

from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Protocol, Self, TypeVar
from uuid import uuid4

import numpy as np
from numpy.typing import NDArray

Value = TypeVar("Value")

MOST_GROWTH = 0.05
_EPOCH = "epoch"


class Shelf(Protocol):
    """The part of a ``dict`` that a memory needs."""

    def get(self, key: str, /) -> Any: ...

    def update(self, entries: Mapping[str, Any], /) -> None: ...

    def clear(self) -> None: ...


class _Epoch(NamedTuple):
    name: str
    kind: str
    first_size: int
    marks: NDArray[np.integer]

    def goes_on_with(self, kind: str, marks: NDArray[np.integer]) -> bool:
        is_alike = kind == self.kind and len(marks) <= self.first_size * (1 + MOST_GROWTH)
        return is_alike and bool(np.isin(self.marks, marks).all())


@dataclass(frozen=True, eq=False)
class Memory:
    """Results by key. Players' numbers may change between runs, so results must go by name."""

    shelf: Shelf = field(default_factory=dict[str, Any])
    epoch: str = ""

    @classmethod
    def resumed(cls, shelf: Shelf, kind: Hashable, marks: NDArray[np.integer]) -> Self:
        """Go on with the shelf's epoch, if these data allow it, or else begin another.

        Args:
            kind: All that must stay as it is, such as what the scores mean.
            marks: As ``Shards.marks``.
        """
        epoch = shelf.get(_EPOCH)
        if epoch is None or not epoch.goes_on_with(repr(kind), marks):
            shelf.clear()
            epoch = _Epoch(uuid4().hex, repr(kind), len(marks), marks)
        shelf.update({_EPOCH: epoch._replace(marks=marks)})
        return cls(shelf, epoch.name)

    def shared(self, key: Hashable, learn: Callable[[], Value]) -> Value:
        """Return what ``learn`` gave in this epoch. The key names all else that it depends on."""
        kept: tuple[Value] | None = self.get(key)
        if kept is None:
            kept = (learn(),)
            self.update({key: kept})
        return kept[0]

    def get(self, key: Hashable) -> Any:
        return self.shelf.get(repr((self.epoch, key)))

    def update(self, entries: Mapping[Hashable, Any]) -> None:
        self.shelf.update({repr((self.epoch, key)): each for key, each in entries.items()})
