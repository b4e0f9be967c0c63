"""Keeping a long log small. Most games' scores are small whole numbers, which fit in a byte."""

from typing import Any, Generic, TypeVar

import numpy as np
from numpy.typing import NDArray

Wide = TypeVar("Wide")


class Stored(Generic[Wide]):
    """A dataclass field whose array may be stored in a narrow type, but is read in a wide one.

    So no arithmetic overflows, and a kernel sees one type. The array is widened when it is first
    read, and stays so: read a long log a batch at a time. Slices of it stay narrow.
    """

    def __init__(self, wide: type[np.generic]) -> None:
        self._wide = wide

    def __set_name__(self, owner: type, name: str) -> None:
        self._name = name

    def __get__(self, instance: object, owner: type | None = None) -> Wide:
        if instance is None:  # This tells the dataclass that the field has no default.
            raise AttributeError(self._name)
        array: Any = vars(instance)[self._name]
        if array.dtype != self._wide and np.can_cast(array.dtype, self._wide):
            array = vars(instance)[self._name] = array.astype(self._wide, order="C")
        return array  # type: ignore[no-any-return]

    def __set__(self, instance: object, array: Wide) -> None:
        vars(instance)[self._name] = array


def narrowest(array: NDArray[Any]) -> NDArray[Any]:
    """Return the array in the smallest type that loses nothing."""
    with np.errstate(invalid="ignore", over="ignore"):
        for kind in np.int8, np.int16, np.float32 if array.dtype.kind == "f" else np.int32:
            if np.array_equal(narrow := array.astype(kind), array):
                return narrow
    return array


def padded(array: NDArray[Any], width: int, fill: int = 0) -> NDArray[Any]:
    """Extend the last axis to ``width``, as a game of few seats needs beside one of more."""
    if not (missing := width - array.shape[-1]):
        return array
    return np.pad(array, [*[(0, 0)] * (array.ndim - 1), (0, missing)], constant_values=fill)
