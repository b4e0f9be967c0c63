"""The one order in which names are shown."""

import re
from collections.abc import Iterable

_COMPASS = ["N", "E", "S", "W"]


def in_natural_order(names: Iterable[str]) -> list[str]:
    """Sort whatever the case, with P2 before P10. The points of the compass go clockwise."""
    ordered = sorted(names, key=_key)
    return [*_COMPASS] if ordered == sorted(_COMPASS) else ordered


def _key(name: str) -> tuple[list[str], str]:
    parts = re.split("([0-9]+)", name.casefold())
    return [part.zfill(20) if part.isdigit() else part for part in parts], name
