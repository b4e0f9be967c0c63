"""Checking the arrays of ``Choices`` before a kernel, which checks no bounds, reads them."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from socialpref.base.errors import InputError


def check_arrays(fields: Mapping[str, Any]) -> None:
    """Raise ``InputError`` at the first fault."""
    for fault in _faults(fields):
        raise InputError(
            f"these Choices are damaged: {fault}; Choices.from_arrays makes sound ones"
        )


def _faults(fields: Mapping[str, Any]) -> Iterator[str]:
    values, starts, chosen, own = (fields[name] for name in ("values", "starts", "chosen", "own"))
    if not isinstance(values, np.ndarray) or values.ndim != 2:
        yield "values must be an array of options by columns"
    (options, width), count = values.shape, len(chosen)
    for name, shape, kinds in (
        ("values", (options, width), "if"),
        ("starts", (count + 1,), "i"),
        ("counts", (options,), "if"),
        ("before", (count, width), "if"),
        ("parties", (count, width), "i"),
        *((name, (count,), "i") for name in ("chosen", "own", "player", "game")),
    ):
        array = fields[name]
        if (
            not isinstance(array, np.ndarray)
            or array.shape != shape
            or array.dtype.kind not in kinds
        ):
            numbers = "whole numbers" if kinds == "i" else "numbers"
            yield f"{name} must be {numbers} of shape {shape}"
    if fields["context"] and len(fields["context"].chosen) != count:
        yield f"context must describe {count:,} decisions"
    sizes = starts[1:] - starts[:-1]
    if starts[0] != 0 or starts[-1] != options or (sizes != fields.get("sizes", sizes)).any():
        yield f"starts must run from 0 to {options:,}"
    if ((chosen < 0) | (chosen >= sizes)).any():
        yield "chosen must be one of each decision's options"
    if ((own < -1) | (own >= width)).any():
        yield "own must be a column, or -1"
