"""What the readers of hand histories share."""

from collections.abc import Callable, Iterable, Iterator

from socialpref.base.errors import InputError, quote
from socialpref.logs import Place, Skipped

MAX_HAND_LINES, MAX_HAND_LENGTH = 5_000, 200_000


def hands_in(
    lines: Iterable[str], file: str, starts_a_hand: Callable[[str], object]
) -> Iterator[tuple[Place, list[str] | Skipped]]:
    """Cut a file into hands, so that a bad one costs only itself. Any preamble comes first."""
    place, hand, length = Place(file, 1), list[str](), 0

    def finished() -> tuple[Place, list[str] | Skipped]:
        limits = f"a hand may have {MAX_HAND_LINES:,} lines and {MAX_HAND_LENGTH:,} characters"
        return place, hand if fits() else Skipped(place, limits)

    def fits() -> bool:
        return len(hand) <= MAX_HAND_LINES and length <= MAX_HAND_LENGTH

    for number, line in enumerate(lines, 1):
        # Files that were joined keep their marks, and text that was pasted has odd spaces.
        line = line.strip().strip("\ufeff\x1a").replace("\xa0", " ")
        if starts_a_hand(line):
            yield finished()
            place, hand, length = Place(file, number), [], 0
        if fits():
            hand.append(line)
            length += len(line)
    yield finished()


def other_variant(name: str) -> InputError:
    return InputError(f"{quote(name)} is another variant; only no-limit hold'em is read")
