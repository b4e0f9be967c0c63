"""Keeping a long log small. Most games' scores are small whole numbers, which fit in a byte."""

from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from socialpref.inference.data.decisions import Kind

_FIELDS = {
    **dict.fromkeys(("values", "counts", "before"), np.float64),
    **dict.fromkeys(("chosen", "own", "move", "code", "player", "parties", "game"), np.int64),
}


def packed(choices: Kind) -> Kind:
    """Fit only to be sent, concatenated and :func:`unpacked`. Its context is fit for anything."""
    if context := choices.context:
        context = replace(
            context,
            options=_narrowed(context.options),
            counts=_narrowed(context.counts),
            controls={name: _narrowed(each) for name, each in context.controls.items()},
            measures={name: _narrowed(each) for name, each in context.measures.items()},
        )
    arrays: dict[str, Any] = {name: _narrowed(getattr(choices, name)) for name in _FIELDS}
    return replace(choices, context=context, **arrays)


def unpacked(choices: Kind) -> Kind:
    arrays: dict[str, Any] = {
        name: getattr(choices, name).astype(kind, order="C", copy=False)
        for name, kind in _FIELDS.items()
    }
    return replace(choices, **arrays)


def _narrowed(array: NDArray[Any]) -> NDArray[Any]:
    """In the smallest type that loses nothing."""
    with np.errstate(invalid="ignore"):
        for kind in np.int8, np.int16:
            if np.array_equal(narrow := array.astype(kind), array):
                return narrow
    return array
