"""Moves as people write them down."""

import re

from socialpref.files.spelling import tidy

_SEPARATORS = re.compile(r"[\s,;|]+")
_MOVE_NUMBER = re.compile(r"\d+(?:\.+(?!\d)|[):])")
_RESULTS = frozenset({"1-0", "0-1", "1/2-1/2", "½-½", "*"})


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
