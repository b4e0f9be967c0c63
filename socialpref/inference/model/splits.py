"""The ways to split a table's seats into sides. A split's *kind* is the sizes of its sides."""

import itertools
import math
from collections import Counter
from collections.abc import Iterator
from functools import cache
from typing import TypeAlias

from socialpref.base.errors import InputError, SpecError, quote
from socialpref.base.limits import MAX_SEATS

Side: TypeAlias = tuple[int, ...]
Split: TypeAlias = tuple[Side, ...]
Kind: TypeAlias = tuple[int, ...]  # the smallest side first
Kinds: TypeAlias = tuple[Kind, ...]  # the most even first

MOST_SPLITS = 500


@cache
def splits_of(seats: int, sizes: tuple[int, ...]) -> tuple[Split, ...]:
    """List every split whose sides take their sizes from these, each at most as often as listed.

    The sides of a split are in the order of their first seats.
    """

    def parted(left: Side, unused: Counter[int]) -> Iterator[Split]:
        if not left:
            yield ()
            return
        for size in sorted(unused):
            for partners in itertools.combinations(left[1:], size - 1):
                rest = tuple(seat for seat in left[1:] if seat not in partners)
                for split in parted(rest, unused - Counter([size])):
                    yield ((left[0], *partners), *split)

    return tuple(parted(tuple(range(seats)), Counter(sizes)))


def count_splits(kind: Kind) -> int:
    """Count the splits of one kind, without listing them."""
    alike = math.prod(map(math.factorial, (*kind, *Counter(kind).values())))
    return math.factorial(sum(kind)) // alike


def two_sided(seats: int) -> Kinds:
    """Return the kinds of split into two sides, as many as the limit on splits allows."""
    kinds = [(small, seats - small) for small in range(seats // 2, 0, -1)]
    if seats < 3 or count_splits(kinds[0]) > MOST_SPLITS:
        cause = "nobody has a partner" if seats < 3 else f"there are over {MOST_SPLITS} ways"
        raise InputError(f"sides cannot split {seats} players in two: {cause}")
    totals = itertools.accumulate(map(count_splits, kinds))
    return tuple(kind for kind, total in zip(kinds, totals, strict=True) if total <= MOST_SPLITS)


def parse_kinds(text: str) -> Kinds:
    """Read the key ``sizes``: one kind such as ``1+3``, or several such as ``2+2/1+3``."""
    kinds = {_parse_kind(each) for each in text.strip().strip("()").split("/")}
    if len({*map(sum, kinds)}) > 1:
        raise SpecError(f"sides: the kinds in {quote(text)} are for different numbers of players")
    if (count := sum(map(count_splits, kinds))) > MOST_SPLITS:
        raise SpecError(
            f"sides: {quote(text)} has {count:,} splits, and the limit is {MOST_SPLITS}"
        )
    return tuple(sorted(kinds, key=lambda kind: (len(kind), kind[::-1])))


def spelled(*kinds: Kind) -> str:
    """Write some kinds as the key ``sizes`` takes them."""
    return "/".join("+".join(map(str, kind)) for kind in kinds)


def _parse_kind(text: str) -> Kind:
    parts = [part.strip() for part in text.split("+")]
    are_numbers = all(part.isdecimal() and len(part) < 4 for part in parts)
    kind = tuple(sorted(map(int, parts))) if are_numbers else ()
    if len(kind) < 2 or kind[0] < 1 or kind[-1] < 2 or sum(kind) > MAX_SEATS:
        raise SpecError(
            f"sides: sizes must be those of two or more sides, as in 2+2, 1+3 or 2+2/1+3, with "
            f"some partners and at most {MAX_SEATS} players in all; not {quote(text)}"
        )
    return kind
