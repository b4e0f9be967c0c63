"""The colours of weights."""

import numpy as np

from socialpref.base.arrays import Floats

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
