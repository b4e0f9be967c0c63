"""Text and tables as HTML for a notebook."""

from collections.abc import Callable, Iterable, Sequence
from html import escape

import numpy as np

from socialpref.base.arrays import Floats
from socialpref.base.text import printable
from socialpref.display.heat_map import colour, is_open


def notebook(*blocks: str) -> str:
    """Join some HTML. The classes keep MathJax from taking the dollars in a name for a formula."""
    return f'<div class="tex2jax_ignore mathjax_ignore">{"".join(blocks)}</div>'


def sentences(lines: Iterable[str]) -> str:
    return "".join(f"<p>{_text(line)}</p>" for line in lines)


def preformatted(text: str) -> str:
    return f"<pre>{escape(text)}</pre>"


def table(rows: Sequence[Sequence[str]]) -> str:
    """The first row is the header, and each other row begins with its label."""
    return _table(rows[0], ((label, cells) for label, *cells in rows[1:]), _plain_cell)


def heat_map(names: Sequence[str], columns: Sequence[str], figures: Floats) -> str:
    """Colour each weight. ``figures`` has it with its interval: ``(names, columns, 3)``."""
    return _table(["", *columns], zip(names, figures, strict=True), _weight_cell)


def _table(
    header: Sequence[str], rows: Iterable[tuple[str, Iterable[object]]], cell: Callable[..., str]
) -> str:
    lines = ["".join(f"<th>{_text(heading)}</th>" for heading in header)]
    lines += [f"<th>{_text(label)}</th>{''.join(map(cell, cells))}" for label, cells in rows]
    return f"<table>{''.join(f'<tr>{line}</tr>' for line in lines)}</table>"


def _plain_cell(text: str) -> str:
    return f"<td>{_text(text)}</td>"


def _weight_cell(figures: Floats) -> str:
    weight, low, high = figures
    figure = "unknown" if np.isnan(weight) else f"<b>{weight:+z.2f}</b>"
    interval = "" if np.isnan(low) else f"<br><small>{low:+z.2f} to {high:+z.2f}</small>"
    interval += "<br><small>open</small>" * is_open(low, high)
    style = f"background:{colour(weight, low, high)};color:#111;text-align:center"
    return f'<td style="{style}">{figure}{interval}</td>'


def _text(text: str) -> str:
    return escape(printable(text))
