"""Numbering players and games anew, as when decisions are joined or some are left out."""

from collections.abc import Hashable, Iterable
from typing import TypeVar

import numpy as np

from socialpref.base.arrays import Ints
from socialpref.inference.data.storage import narrowest

Key = TypeVar("Key", bound=Hashable)

NOBODY = -1


def numbered(keys: Iterable[Key], numbers: dict[Key, int]) -> Ints:
    """Return each key's number, giving the next to a new one. A last entry maps -1 to itself."""
    return narrowest(np.array([*(numbers.setdefault(key, len(numbers)) for key in keys), NOBODY]))


def in_order_of_appearance(numbers: Ints) -> Ints:
    """Return the distinct numbers."""
    return numbers[np.sort(np.unique(numbers, return_index=True)[1])]


def renumbered(numbers: Ints, kept: Ints) -> Ints:
    """Return each number's place in ``kept``. -1 stays as it is."""
    order = np.append(NOBODY, np.argsort(kept))
    return order[np.searchsorted(np.append(NOBODY, np.sort(kept)), numbers)]
