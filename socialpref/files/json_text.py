"""Reading JSON within limits, and writing it strictly."""

import json
import math
import os
import re
from collections.abc import Callable
from typing import Any, NamedTuple

from socialpref.base.errors import InputError
from socialpref.base.limits import MAX_NESTING
from socialpref.files.lines import check_legible, text_blocks
from socialpref.files.paths import PathLike, display_name

_JSON_STRING = re.compile(r'"[^"\\]*+(?:\\.[^"\\]*+)*+"?')
_JSON_BRACKET = re.compile(r"[][{}]")


class Gap(NamedTuple):
    """Where some text was taken out of a document, and by how many columns the rest moved."""

    position: int
    columns: int


_NO_GAP = Gap(0, 0)


def read_json(path: PathLike) -> Any:
    name = os.fspath(path)
    return parse_document("".join(text_blocks(name)), name)


def parse_document(text: str, name: str, gap: Gap = _NO_GAP) -> Any:
    check_legible(text, display_name(name))
    try:
        return parse_json(text, lambda number: whole_if_it_is(float(number)), gap)
    except InputError as error:
        raise InputError(f"{name}: {error}") from None


def parse_json(
    text: str, parse_float: Callable[[str], object] | None = None, gap: Gap = _NO_GAP
) -> Any:
    """Parse JSON, or raise ``InputError`` with the cause. The caller adds the place."""
    check_legible(text)
    check_json_nesting(text)
    try:
        return json.loads(text, parse_float=parse_float)
    except json.JSONDecodeError as error:
        line = f"line {error.lineno}, " if "\n" in text.strip() else ""
        column = error.colno + gap.columns * (0 <= error.pos - gap.position < error.colno)
        raise InputError(f"not valid JSON: {error.msg} ({line}column {column})") from None
    except ValueError:
        raise InputError("not valid JSON: a number has too many digits") from None


def check_json_nesting(text: str) -> None:
    if text.count("[") + text.count("{") > MAX_NESTING:
        depth = 0
        for bracket in _JSON_BRACKET.finditer(_JSON_STRING.sub("", text)):
            depth += 1 if bracket[0] in "[{" else -1
            if depth > MAX_NESTING:
                raise InputError(f"JSON nested more than {MAX_NESTING} levels deep")


def whole_if_it_is(value: Any) -> Any:
    """Many tools write 2 as ``2.0``."""
    is_whole = isinstance(value, float) and value.is_integer() and abs(value) <= 2**53
    return int(value) if is_whole else value


def json_ready(value: Any) -> Any:
    """Lists for arrays and None for each number that is not finite, at any depth."""
    if hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, dict):
        return {key: json_ready(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [json_ready(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value


def json_line(value: object) -> str:
    """One line that any parser accepts, so no NaN."""
    return json.dumps(value, allow_nan=False) + "\n"
