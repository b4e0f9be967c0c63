"""What a search for collusion found."""

import textwrap
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Annotated, Any, Literal, NamedTuple

import numpy as np
from pydantic import TypeAdapter

from socialpref.base.arrays import Bools, Floats, Ints
from socialpref.base.text import printable
from socialpref.display import notebook
from socialpref.display.order import in_natural_order
from socialpref.display.wording import aligned
from socialpref.inference.results.values import AsObject, Count, Finite, Number, as_json

if TYPE_CHECKING:
    import pandas as pd

CAUTION = (
    "Poor play can look like kindness or spite, and so can scores that miss what players aim for. "
    "A flag is a reason to look at the games, not proof of collusion."
)

_KEY = (
    "z is the evidence of favour in standard errors, for the pair and each way. q is the share of "
    "false flags to expect if the list were cut at that pair."
)
_SEATING = (
    "seating: the two nearly always sit in the same places, so the seats may be what matters."
)
_LINE_LENGTH = 100
_FEWEST_TO_SHOW, _FEWEST_IN_JSON = 15, 100


class RankedPair(NamedTuple):
    """Two players and the evidence that they favour each other.

    Attributes:
        games: The games that they shared.
        z: Their favours to each other together, in standard errors.
        each_way: The same for the first's favours to the second, and the second's to the first.
        q: The lowest false-discovery rate at which they are flagged.
        caveat: ``seating`` if the two always sit alike, so that it may be the seat that matters.
    """

    players: tuple[str, str]
    games: int
    z: float
    each_way: tuple[float, float]
    p: float
    q: float
    flagged: bool
    caveat: Literal["seating"] | None = None


@dataclass(frozen=True)
class TopPairs:
    """The head of a ``PairRanking``, in which ``tested`` pairs were ranked. A fit keeps this."""

    fdr: Finite
    tested: Count
    inflation: Number
    pairs: Sequence[Annotated[RankedPair, AsObject()]]
    caution: str


class PairColumns(NamedTuple):
    """Ranked pairs, with players by number. ``place`` is 0 unless the two always sit alike."""

    a: Ints
    b: Ints
    games: Ints
    z: Floats
    a_to_b: Floats
    b_to_a: Floats
    p: Floats
    q: Floats
    place: Ints


@dataclass(frozen=True, eq=False, repr=False)
class PairRanking:
    """Every pair that met, the most suspect first.

    Attributes:
        fdr: The share of false flags that was allowed.
        inflation: How much wider than chance the league's favours were spread. Each z has been
            divided by it.
    """

    _players: tuple[str, ...]
    _columns: PairColumns
    fdr: float
    inflation: float

    @cached_property
    def pairs(self) -> list[RankedPair]:
        """All of them. For millions, ``to_frame`` takes far less memory."""
        return self._listed(slice(None))

    @property
    def flagged(self) -> list[RankedPair]:
        return self._listed(self._columns.q <= self.fdr)

    def summary(self) -> str:
        """The flagged pairs, and some of the next, with a key to the figures."""
        key = (line for sentence in self._key() for line in textwrap.wrap(sentence, _LINE_LENGTH))
        lines = [self._conclusion(), "", *aligned(self._cells(), labels=2), "", *key]
        return "\n".join(map(printable, lines))

    def top(self) -> TopPairs:
        """Keep every flagged pair, and at least the first hundred."""
        shown = self._listed(slice(max(len(self.flagged), _FEWEST_IN_JSON)))
        return TopPairs(self.fdr, self._tested, self.inflation, shown, CAUTION)

    def to_json(self) -> dict[str, Any]:
        """Every flagged pair, and at least the top hundred."""
        return as_json(TypeAdapter(TopPairs), self.top())

    def to_frame(self) -> "pd.DataFrame":
        """A row for each pair, the most suspect first."""
        import pandas as pd

        return pd.DataFrame(self._table(slice(None)))

    def _conclusion(self) -> str:
        return (
            "Pairs who clearly favour each other above the rest of the table: "
            f"{len(self.flagged) or 'none'} of {self._tested:,}, "
            f"with {100 * self.fdr:g}% false discoveries allowed."
        )

    @cached_property
    def _shown(self) -> list[RankedPair]:
        return self._listed(slice(max(len(self.flagged), _FEWEST_TO_SHOW)))

    def _cells(self) -> list[list[str]]:
        rows = [["a", "b", "games", "z", "a to b", "b to a", "q", "flagged", "caveat"]]
        for pair in self._shown:
            each_way = dict(zip(pair.players, pair.each_way, strict=True))
            a, b = in_natural_order(pair.players)
            figures = (f"{z:+z.1f}" for z in (pair.z, each_way[a], each_way[b]))
            verdict = f"{pair.q:.2g}", "yes" * pair.flagged, pair.caveat or ""
            rows.append([a, b, f"{pair.games:,}", *figures, *verdict])
        return rows if self._has_caveats else [row[:-1] for row in rows]

    def _key(self) -> list[str]:
        return [_KEY, *[_SEATING] * self._has_caveats, CAUTION]

    @property
    def _has_caveats(self) -> bool:
        return any(pair.caveat for pair in self._shown)

    @property
    def _tested(self) -> int:
        return len(self._columns.q)

    def _table(self, rows: Bools | slice) -> dict[str, Any]:
        picked: list[Any] = [column[rows] for column in self._columns]
        a, b, games, *figures, place = picked
        names, labels = np.array(self._players, dtype=object), PairColumns._fields[3:-1]
        return {
            "a": names[a],
            "b": names[b],
            "games": games.astype(np.int64),
            **{label: each.astype(float) for label, each in zip(labels, figures, strict=True)},
            "flagged": self._columns.q[rows] <= self.fdr,
            "caveat": np.array([None, "seating"])[np.sign(place)],
        }

    def _listed(self, rows: Bools | slice) -> list[RankedPair]:
        columns = (column.tolist() for column in self._table(rows).values())
        return [
            RankedPair((a, b), games, z, (a_to_b, b_to_a), *rest)
            for a, b, games, z, a_to_b, b_to_a, *rest in zip(*columns, strict=True)
        ]

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, PairRanking):
            return NotImplemented
        return self.top() == other.top() and self.pairs == other.pairs

    def __str__(self) -> str:
        return self.summary()

    def _repr_html_(self) -> str:
        return notebook.notebook(
            notebook.sentences([self._conclusion()]),
            notebook.table(self._cells()),
            notebook.sentences(self._key()),
        )

    def __repr__(self) -> str:
        return f"<PairRanking: {len(self.flagged):,} of {self._tested:,} pairs flagged>"
