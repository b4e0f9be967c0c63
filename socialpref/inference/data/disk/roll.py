"""What a list of the logs' games needs and a fit does not: labels, and the games with no choice."""

import json
from collections.abc import Sequence
from typing import Any, NamedTuple, Self

import numpy as np

from socialpref.base.arrays import Bools, Ints
from socialpref.files.places import Place
from socialpref.inference.data.disk.listings import LABELS_END, Listing
from socialpref.inference.data.ragged import starts_of


class Roll(NamedTuple):
    """The N games of some logs that break no rule, in order.

    Attributes:
        is_stored: Whether a player chose a move in it, which puts it in the store: ``(N,)``.
        unplayed: Each of the others, as ``record_text``, with its place.
        spans: Where each game's labels are in ``text``: ``(N, 2)``.
    """

    is_stored: Bools
    unplayed: list[tuple[bytes, Place | None]]
    spans: Ints
    text: bytes

    @classmethod
    def of(cls, listings: Sequence[Listing], counted: Sequence[Bools]) -> Self:
        is_stored, unplayed, spans = [], [], []
        offsets = starts_of([len(listing.labels) for listing in listings])
        for listing, is_counted, offset in zip(listings, counted, offsets, strict=False):
            entries = [entry for entry in sorted(listing.unplayed) if is_counted[entry]]
            is_listed = is_counted & listing.is_sound
            is_listed[entries] = True
            is_stored.append(listing.is_sound[is_listed])
            unplayed += [(listing.unplayed[at].encode(), listing.place(at)) for at in entries]
            bounds = offset + np.append(0, listing.rows[:, LABELS_END])
            spans.append(np.column_stack([bounds[:-1], bounds[1:]])[is_listed])
        text = b"".join(listing.labels for listing in listings)
        return cls(np.concatenate(is_stored), unplayed, np.concatenate(spans), text)

    def labels(self, game: int) -> dict[str, Any]:
        start, end = self.spans[game].tolist()
        return dict(json.loads(self.text[start:end])) if end > start else {}
