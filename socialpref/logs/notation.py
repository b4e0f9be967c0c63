"""Moves and names as people write them down."""

import re
import unicodedata

_SEPARATORS = re.compile(r"[\s,;|]+")
_MOVE_NUMBER = re.compile(r"\d+(?:\.+(?!\d)|[):])")
_RESULTS = frozenset({"1-0", "0-1", "1/2-1/2", "½-½", "*"})
# Full-width letters and digits, and the spaces that look like any other.
_LOOKALIKES = {0xFF00 + code - 0x20: code for code in range(0x21, 0x7F)} | dict.fromkeys(
    (0xA0, 0x2007, 0x202F, 0x3000), ord(" ")
)


def tidy(text: str) -> str:
    """One spelling for texts that read the same, whichever system or keyboard they came from."""
    return text if text.isascii() else unicodedata.normalize("NFC", text.translate(_LOOKALIKES))


def split_moves(text: str) -> list[str]:
    """Split ``1. e2 e8 2.e3, e7 1-0`` into its moves."""
    moves = []
    for word in _SEPARATORS.split(tidy(text)):
        number = _MOVE_NUMBER.match(word)
        if move := (word[number.end() :] if number else word).strip("\"'"):
            moves.append(move)
    # In a game whose moves look like results, such as "0-1", the last one is a move.
    ends_with_result = moves and moves[-1] in _RESULTS and not any("-" in m for m in moves[:-1])
    return moves[:-1] if ends_with_result and len(moves) > 1 else moves
