"""The colours of weights, and a fit as a coloured table for notebooks."""

from collections.abc import Sequence
from html import escape

import numpy as np

from socialpref.base.arrays import Floats
from socialpref.base.text import printable

# ColorBrewer's red to blue, which colour-blind readers can tell apart, short of its dark ends.
SCALE = ("#d6604d", "#f4a582", "#f7f7f7", "#92c5de", "#4393c3")
_STRONG = 0.5  # This is each weight of someone who cares for all at a table of four alike.


def is_open(low: float, high: float) -> bool:
    """Whether a weight's interval holds both indifference and a strong weight."""
    return bool(low <= 0 <= high and max(-low, high) >= _STRONG)


def shade(weight: Floats, low: Floats, high: Floats) -> Floats:
    """Where weights lie on ``SCALE``, from -1 to 1: nearer 0 the wider their intervals are."""
    faded: Floats = np.nan_to_num(weight) * (1 - np.nan_to_num(high - low).clip(0, 2) / 2)
    return faded


def colour(weight: float, low: float, high: float) -> str:
    place = shade(*np.array([weight, low, high]))
    stops = np.array([list(bytes.fromhex(stop[1:])) for stop in SCALE])
    channels = (np.interp(place, np.linspace(-1, 1, len(SCALE)), stop) for stop in stops.T)
    return "#" + bytes(round(float(channel)) for channel in channels).hex()


def notebook_html(
    summary: str, players: Sequence[str], columns: Sequence[str], grid: Sequence[Floats] | None
) -> str:
    """A fit's summary, with its ``grid`` of weights, lows and highs as a heat map if it has one."""
    if grid is None:
        return f"<pre>{escape(summary)}</pre>"
    rows = ["<th></th>" + "".join(f"<th>{_text(name)}</th>" for name in columns)]
    rows += [
        f"<th>{_text(name)}</th>{''.join(map(_cell, *figures))}"
        for name, *figures in zip(players, *grid, strict=True)
    ]
    table = "".join(f"<tr>{row}</tr>" for row in rows)
    heading, _, *rest = escape(summary).split("\n\n")
    below = "\n\n".join(rest)
    # The classes keep MathJax from taking the dollars in a name for a formula.
    return (
        f'<div class="tex2jax_ignore mathjax_ignore">'
        f"<pre>{heading}</pre><table>{table}</table><pre>{below}</pre></div>"
    )


def _cell(weight: float, low: float, high: float) -> str:
    figure = "unknown" if np.isnan(weight) else f"<b>{weight:+z.2f}</b>"
    interval = "" if np.isnan(low) else f"<br><small>{low:+z.2f} to {high:+z.2f}</small>"
    interval += "<br><small>open</small>" * is_open(low, high)
    style = f"background:{colour(weight, low, high)};color:#111;text-align:center"
    return f'<td style="{style}">{figure}{interval}</td>'


def _text(text: str) -> str:
    return escape(printable(text))
