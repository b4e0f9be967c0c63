"""The probability of each split into sides as a game goes on, as SVG that needs no style sheet."""

from collections.abc import Iterator, Sequence
from html import escape

import numpy as np

from socialpref.base.arrays import Floats, Ints
from socialpref.display.labels import short
from socialpref.display.wording import chance

_COLOURS = ("#9467bd", "#e69f00", "#009e73", "#cc79a7")  # each clear on light and on dark
_DASHES = ("none", "6 3", "2 2", "8 3 2 3")
_WIDTH, _LEFT, _RIGHT, _TOP, _HEIGHT, _LINE = 340, 36, 328, 8, 100, 18
_LETTERS = 32  # for all the names of a split


def split_chart(splits: Sequence[Sequence[Sequence[str]]], moves: Ints, chances: Floats) -> str:
    """Draw the likeliest few splits.

    Args:
        chances: Of each split, at the start and after each of ``moves``: ``(1 + moves, splits)``.
    """
    places = _LEFT + (_RIGHT - _LEFT) * np.append(0, moves) / moves[-1]
    parts, top = [*_axes(int(moves[-1]))], _TOP + _HEIGHT + 2 * _LINE
    likeliest = np.argsort(-chances[-1], kind="stable")
    for split, colour, dashes in zip(likeliest, _COLOURS, _DASHES, strict=False):
        first, *levels = _TOP + _HEIGHT * (1 - chances[:, split])
        steps = "".join(f"H{x:.1f}V{y:.1f}" for x, y in zip(places[1:], levels, strict=True))
        last = escape(chance(chances[-1, split]))
        parts.append(
            f'<path d="M{_LEFT} {first:.1f}{steps}M4 {top - 4}h24" fill="none" stroke="{colour}" '
            f'stroke-width="2" stroke-dasharray="{dashes}"/>'
            f'<text x="{_LEFT}" y="{top}">{escape(_label(splits[split]))}</text>'
            f'<text x="{_WIDTH}" y="{top}" text-anchor="end">{last}</text>'
        )
        top += _LINE
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {_WIDTH} {top - _LINE // 2}" '
        f'width="{_WIDTH}" font-family="sans-serif" font-size="12" fill="currentColor">'
        f"<title>The probability of each split, move by move</title>{''.join(parts)}</svg>"
    )


def _label(sides: Sequence[Sequence[str]]) -> str:
    room = _LETTERS // sum(map(len, sides))
    return " | ".join(", ".join(short(name, max(room, 3)) for name in side) for side in sides)


def _axes(moves: int) -> Iterator[str]:
    for level in (0, 0.5, 1):
        y = _TOP + _HEIGHT * (1 - level)
        yield f'<path d="M{_LEFT} {y}H{_RIGHT}" stroke="currentColor" opacity="0.2"/>'
        yield f'<text x="{_LEFT - 4}" y="{y + 4}" text-anchor="end">{level:.0%}</text>'
    y = _TOP + _HEIGHT + 15
    yield f'<text x="{_LEFT}" y="{y}">start</text>'
    yield f'<text x="{_RIGHT}" y="{y}" text-anchor="end">move {moves}</text>'
