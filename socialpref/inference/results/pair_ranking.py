"""What a search for collusion found."""

import textwrap
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated, Any, Literal, NamedTuple

from pydantic import TypeAdapter

from socialpref.base.text import printable
from socialpref.display.wording import aligned
from socialpref.inference.results.values import AsObject, Count, Finite, Number, as_json

if TYPE_CHECKING:
    import pandas as pd

CAUTION = (
    "Poor play can look like kindness or spite, and so can scores that miss what players aim for. "
    "A flag is a reason to look at the games, not proof of collusion."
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


@dataclass(frozen=True, repr=False)
class PairRanking:
    """Every pair that met, the most suspect first.

    Attributes:
        fdr: The share of false flags that was allowed.
        inflation: How much wider than chance the league's favours were spread. Each z has been
            divided by it.
    """

    pairs: list[RankedPair]
    fdr: float
    inflation: float

    @property
    def flagged(self) -> list[RankedPair]:
        return [pair for pair in self.pairs if pair.flagged]

    def summary(self) -> str:
        flagged = len(self.flagged)
        shown = self.pairs[: max(flagged, _FEWEST_TO_SHOW)]
        has_caveats = any(pair.caveat for pair in shown)
        rows = [
            [
                *pair.players,
                f"{pair.games:,}",
                *(f"{z:+z.1f}" for z in (pair.z, *pair.each_way)),
                f"{pair.q:.2g}",
                "yes" * pair.flagged,
                *[pair.caveat or ""] * has_caveats,
            ]
            for pair in shown
        ]
        header = [
            "a",
            "b",
            "games",
            "z",
            "a to b",
            "b to a",
            "q",
            "flagged",
            *["caveat"] * has_caveats,
        ]
        lines = [
            f"Pairs who clearly favour each other above the rest of the table: {flagged or 'none'} "
            f"of {len(self.pairs):,}, with {100 * self.fdr:g}% false discoveries allowed.",
            "",
            *aligned([header, *rows], labels=2),
            "",
            *[_SEATING] * has_caveats,
            *textwrap.wrap(CAUTION, _LINE_LENGTH),
        ]
        return "\n".join(map(printable, lines))

    def top(self) -> TopPairs:
        """Keep every flagged pair, and at least the first hundred."""
        shown = self.pairs[: max(len(self.flagged), _FEWEST_IN_JSON)]
        return TopPairs(self.fdr, len(self.pairs), self.inflation, shown, CAUTION)

    def to_json(self) -> dict[str, Any]:
        """Every flagged pair, and at least the top hundred."""
        return as_json(TypeAdapter(TopPairs), self.top())

    def to_frame(self) -> "pd.DataFrame":
        import pandas as pd

        rows = [
            (*p.players, p.games, p.z, *p.each_way, p.p, p.q, p.flagged, p.caveat)
            for p in self.pairs
        ]
        names = ["a", "b", "games", "z", "a_to_b", "b_to_a", "p", "q", "flagged", "caveat"]
        return pd.DataFrame(rows, columns=names)

    def __str__(self) -> str:
        return self.summary()

    def __repr__(self) -> str:
        return f"<PairRanking: {len(self.flagged):,} of {len(self.pairs):,} pairs flagged>"
