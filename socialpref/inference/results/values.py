"""The kinds of value that results hold, each with the rule by which a file's value is checked."""

import math
from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator, Field, PlainSerializer

from socialpref.base.limits import MAX_PLAYERS, MAX_SCORE
from socialpref.files import json_ready


def _as_number(value: Any) -> Any:
    return math.nan if value is None else value


def _no_infinity(number: float) -> float:
    if math.isinf(number):
        raise ValueError("it should be a finite number")
    return number


def _distinct(names: tuple[str, ...]) -> tuple[str, ...]:
    if len(set(names)) < len(names):
        raise ValueError("it has a name twice")
    return names


Finite = Annotated[float, Field(strict=True, allow_inf_nan=False)]
Bounded = Annotated[Finite, Field(ge=-MAX_SCORE, le=MAX_SCORE)]
Probability = Annotated[Finite, Field(ge=0, le=1)]
Count = Annotated[int, Field(strict=True, ge=0, lt=2**63)]
Names = Annotated[tuple[str, ...], Field(max_length=MAX_PLAYERS), AfterValidator(_distinct)]

# A number that may be unknown. That is NaN in Python, and null in a file.
Number = Annotated[
    float,
    Field(strict=True),
    BeforeValidator(_as_number),
    AfterValidator(_no_infinity),
    PlainSerializer(json_ready),
]

# Marks a named tuple that a file holds as an object with keys, and not as a list.
AS_OBJECT = PlainSerializer(lambda record: record._asdict())
