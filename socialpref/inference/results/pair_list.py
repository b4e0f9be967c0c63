"""The list of pairs in a fit's file. It is most of a league's file, so it goes by in blocks."""

import json
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import count
from typing import Annotated, Any, NotRequired

import numpy as np
from pydantic import BeforeValidator, TypeAdapter, ValidationError
from pydantic_core import to_json
from typing_extensions import TypedDict

from socialpref.base.arrays import Ints
from socialpref.base.columns import GrowingColumns
from socialpref.base.errors import InputError, quote
from socialpref.files import whole_if_it_is
from socialpref.inference.results.figures import PAIR_TYPES, Figures, Pairs
from socialpref.inference.results.spectrum import LABELS, labelled_blocks
from socialpref.inference.results.values import Bounded, Count, refusal

_Pair = TypedDict(
    "_Pair",
    {
        "from": str,
        "to": str,
        "weight": NotRequired[Bounded | None],
        "low": NotRequired[Bounded | None],
        "high": NotRequired[Bounded | None],
        "evidence": NotRequired[Annotated[Count, BeforeValidator(whole_if_it_is)]],
    },
)
_PAIRS = TypeAdapter(list[_Pair])


def pairs_text(fit: Figures) -> Iterator[str]:
    """Write the list as JSON, in pieces."""
    players, columns, labels = (
        np.array([*map(json.dumps, names)], dtype=object)
        for names in (fit.players, fit.columns, LABELS)
    )
    yield "["
    for at, (pairs, label) in enumerate(labelled_blocks(fit)):
        numbers = (to_json(each.tolist(), inf_nan_mode="null") for each in pairs[2:])
        rows = zip(
            players[pairs.source].tolist(),
            columns[pairs.target].tolist(),
            *(listed[1:-1].decode().split(",") for listed in numbers),
            labels[label].tolist(),
            strict=True,
        )
        yield ", " * bool(at) + ", ".join(
            f'{{"from": {source}, "to": {target}, "weight": {weight}, "low": {low}, '
            f'"high": {high}, "evidence": {evidence}, "label": {words}}}'
            for source, target, weight, low, high, evidence, words in rows
        )
    yield "]"


class PairReader:
    """Gathers the listed pairs as columns. A fault waits until the rest of the file is checked."""

    def __init__(self) -> None:
        self._columns = GrowingColumns(PAIR_TYPES)
        self._numbers = defaultdict[str, int](count().__next__)  # The players may be listed later.
        self._length = 0
        self._fault: InputError | None = None

    def take(self, entries: list[Any]) -> None:
        try:
            listed: list[Any] = _PAIRS.validate_python(entries)
        except ValidationError as error:
            at, *within = error.errors()[0]["loc"]
            self._fault = self._fault or refusal(error, ("pairs", self._length + int(at), *within))
            return
        names = ([self._numbers[pair[key]] for pair in listed] for key in ("from", "to"))
        figures = ([pair.get(key) for pair in listed] for key in ("weight", "low", "high"))
        self._columns.extend([*names, *figures, [pair.get("evidence", 0) for pair in listed]])
        self._length += len(listed)

    def pairs(self, players: Sequence[str], columns: Sequence[str]) -> Pairs:
        """Check the pairs, and number them by these names. Call this once, after the last batch."""
        if self._fault:
            raise self._fault
        pairs = Pairs(*self._columns.arrays())
        self._renumber(pairs.source, players, "from")
        self._renumber(pairs.target, columns, "to")
        if (is_reversed := pairs.low > pairs.high).any():
            raise InputError(f"pair {is_reversed.argmax() + 1}: low is above high")
        keys = pairs.source * len(columns) + pairs.target
        keys.sort()
        if (keys[1:] == keys[:-1]).any():
            raise InputError("a pair is listed twice")
        return pairs

    def _renumber(self, column: Ints, names: Sequence[str], key: str) -> None:
        places = {name: at for at, name in enumerate(names)}
        renumbered = np.array([places.get(name, -1) for name in self._numbers], np.int64)[column]
        if (is_unknown := renumbered < 0).any():
            at = is_unknown.argmax()
            name = quote([*self._numbers][column[at]])
            raise InputError(f'pair {at + 1}: "{key}" is {name}, which is no name in this fit')
        column[:] = renumbered
