"""The kinds of value that results hold, each with the rule by which a file's value is checked."""

import math
from collections.abc import Sequence
from typing import Annotated, Any

from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    GetCoreSchemaHandler,
    PlainSerializer,
    TypeAdapter,
    ValidationError,
)

from socialpref.base.errors import InputError, quote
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
]


class AsObject:
    """Marks a named tuple that a file holds as an object, and not as a list.

    Args:
        keys: By field, its key in the file, where the two differ.
    """

    def __init__(self, **keys: str) -> None:
        self._keys = keys

    def __get_pydantic_core_schema__(self, kind: Any, handler: GetCoreSchemaHandler) -> Any:
        keys = [self._keys.get(name, name) for name in kind._fields]
        defaults = [*map(kind._field_defaults.get, kind._fields)]

        def read(entry: Any) -> dict[str, Any]:
            if not isinstance(entry, dict):
                raise ValueError("it should be an object")
            return dict(zip(kind._fields, map(entry.get, keys, defaults), strict=True))

        def write(record: Any) -> Any:
            return dict(zip(keys, record, strict=True))

        return handler.generate_schema(
            Annotated[kind, BeforeValidator(read), PlainSerializer(write)]
        )


def as_json(adapter: TypeAdapter[Any], value: Any, **options: Any) -> dict[str, Any]:
    """Write a record as plain JSON values.

    Pydantic's own JSON mode would alter a key that holds half of a surrogate pair, as the name of a
    player may if a site has cut it short.
    """
    return dict(json_ready(adapter.dump_python(value, warnings=False, **options)))


def refusal(error: ValidationError, path: Sequence[int | str] = ()) -> InputError:
    """Put the first fault in plain words. ``path`` leads to it, if the error's own does not."""
    fault = error.errors()[0]
    steps = (f"item {at + 1}" if isinstance(at, int) else at for at in path or fault["loc"])
    cause = fault["msg"].removeprefix("Value error, ").replace("Input", "it")
    return InputError(
        f"{', '.join(steps)} is {quote(fault['input'])}; {cause.replace('tuple', 'list')}"
    )
