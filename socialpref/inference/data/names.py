"""Players' names: telling apart those that repeat, and noticing near misses."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from socialpref.base.errors import quote
from socialpref.display.wording import some


def one_name_a_seat(names: Sequence[str], seats: Sequence[str]) -> tuple[str, ...]:
    """Add its seat to any name that fills several."""
    while len(set(names)) < len(names):
        names = [
            f"{name} ({seat})" if names.count(name) > 1 else name
            for name, seat in zip(names, seats, strict=True)
        ]
    return tuple(names)


def lookalikes(names: Iterable[str]) -> list[str]:
    """A warning, if some names differ only in case or spacing."""
    alike = defaultdict(list)
    for name in names:
        alike["".join(name.split()).casefold()].append(name)
    groups = [" / ".join(map(quote, group)) for group in alike.values() if len(group) > 1]
    if not groups:
        return []
    return [f"names that differ only in case or spacing count as different players: {some(groups)}"]
