"""Putting results in words, and in tables of plain text."""

import math
from collections.abc import Sequence

from rich.cells import cell_len

from socialpref.base.text import printable

MOST_TO_LIST = 5


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def some(items: Sequence[str], total: int | None = None) -> str:
    """``A, B and C``; or the first few, and how many more there are of all, or of a ``total``."""
    shown = list(items[:MOST_TO_LIST])
    if more := (total or len(items)) - len(shown):
        shown.append(f"{more:,} more")
    return " and ".join(filter(None, [", ".join(shown[:-1]), *shown[-1:]]))


def percent(share: float) -> str:
    return "" if math.isnan(share) else f"{share:.1%}"


def chance(probability: float) -> str:
    """In whole percent, and never as a certainty."""
    return "<1%" if probability < 0.01 else ">99%" if probability > 0.99 else f"{probability:.0%}"


def aligned(rows: Sequence[Sequence[str]], labels: int = 1) -> list[str]:
    """A table as lines. The first ``labels`` columns are text, and the rest figures."""
    cells = [[printable(cell) for cell in row] for row in rows]
    widths = [max(map(cell_len, column)) for column in zip(*cells, strict=True)]

    def padded(column: int, cell: str) -> str:
        gap = " " * (widths[column] - cell_len(cell))  # A letter may be two cells wide, or none.
        return cell + gap if column < labels else gap + cell

    return ["  ".join(map(padded, range(len(row)), row)).rstrip() for row in cells]


def figure(value: float, low: float, high: float) -> str:
    """A signed figure with its interval, if it has one."""
    if math.isnan(value):
        return "unknown"
    return f"{value:+z.2f}" + ("" if math.isnan(low) else f" [{low:+z.2f}, {high:+z.2f}]")


def p_value(p: float) -> str:
    return "under 0.001" if p < 0.001 else f"{p:.3f}"
