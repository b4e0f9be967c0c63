"""Drawing players and games as if at random, so that the same are drawn when data are added."""

from collections.abc import Iterable
from hashlib import blake2b

import numpy as np
from numpy.typing import NDArray

from socialpref.base.arrays import Floats, Ints

_GOLDEN_RATIO = (5**0.5 - 1) / 2


def name_keys(names: Iterable[str]) -> NDArray[np.uint64]:
    """Give each name a number that looks random, and is the same in every run."""
    digests = (blake2b(name.encode(errors="surrogatepass"), digest_size=8) for name in names)
    return np.frombuffer(b"".join(each.digest() for each in digests), "<u8")


def chances(games: Ints) -> Floats:
    """Spread games evenly from 0 to 1, in step with no rotation of seats."""
    return np.asarray(games * _GOLDEN_RATIO % 1)
