"""The result of a match."""

from collections.abc import Iterable, Iterator
from dataclasses import asdict, dataclass, field
from typing import TYPE_CHECKING, Any

from socialpref.base.text import printable
from socialpref.display import notebook
from socialpref.display.wording import aligned, percent
from socialpref.logs import GameRecord

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True)
class Standing:
    """An agent's wins, with the 95% interval of its win rate."""

    agent: str
    games: int
    wins: int
    low: float
    high: float

    @property
    def rate(self) -> float:
        return self.wins / self.games if self.games else float("nan")


@dataclass(frozen=True)
class Difference:
    """One agent's win rate minus another's, with a 95% interval that is paired by round."""

    agent: str
    other: str
    difference: float
    low: float
    high: float


@dataclass(frozen=True)
class Failure:
    """A game that an agent broke off. ``game`` is its line in the log, and ``moves`` show it."""

    game: int
    agent: str
    move: int
    message: str
    moves: list[str]


@dataclass(frozen=True)
class Tournament:
    """What came of a match.

    Attributes:
        standings: One for each agent in the order given, then one for each stand-in.
        games: Games played, stand-ins' and failed ones included.
        draws: Games that nobody won, ``capped`` of them because they reached the move limit.
        failures: Games that an agent broke off. Each is that agent's loss.
        records: The games themselves, unless they went to a log.
    """

    game: str
    seed: int
    games: int
    standings: list[Standing]
    differences: list[Difference]
    draws: int
    capped: int
    failures: list[Failure]
    stopped_early: bool
    records: list[GameRecord] = field(default_factory=list, repr=False)

    def to_json(self) -> dict[str, Any]:
        return {
            name: [asdict(row) for row in value] if isinstance(value, list) else value
            for name, value in vars(self).items()
            if name != "records"
        }

    def summary(self) -> str:
        lines = aligned(standings_table(self.standings))
        if leads := self._leads():
            lines += ["", self._title_of_leads(), *aligned(leads)]
        return "\n".join([*lines, "", *self._counts()])

    __str__ = summary

    def to_frame(self) -> "pd.DataFrame":
        """A row for each agent: ``agent``, ``games``, ``wins``, ``rate``, ``low`` and ``high``."""
        import pandas as pd

        frame = pd.DataFrame(map(asdict, self.standings))
        frame.insert(3, "rate", [row.rate for row in self.standings])
        return frame

    def _repr_html_(self) -> str:
        leads = [[self._title_of_leads(), "", "95% interval"], *self._leads()]
        return notebook.notebook(
            notebook.table(standings_table(self.standings)),
            notebook.table(leads) if leads[1:] else "",
            notebook.sentences(self._counts()),
        )

    def _leads(self) -> list[list[str]]:
        return [_lead(row) for row in self.differences if row.agent == self.standings[0].agent]

    def _title_of_leads(self) -> str:
        first = printable(self.standings[0].agent)
        return f"Lead of {first}, in percentage points, paired by round:"

    def _counts(self) -> Iterator[str]:
        counts = f"{self.games:,} games: {self.draws:,} drawn, {self.capped:,} at the move limit"
        yield counts + (f", {len(self.failures):,} broken off." if self.failures else ".")
        if self.stopped_early:
            yield "Stopped early at a clear difference. The intervals allow for that."


def standings_table(standings: Iterable[Standing]) -> list[list[str]]:
    """Rows of text under a header, for the terminal and for pages alike."""
    table = [["agent", "games", "wins", "win rate", "95% interval"]]
    for row in standings:
        rate = rate_cells(row.games, row.rate, row.low, row.high)
        table.append([row.agent, f"{row.games:,}", f"{row.wins:,}", *rate])
    return table


def rate_cells(games: int, rate: float, low: float, high: float) -> tuple[str, str]:
    return percent(rate), f"{percent(low)} to {percent(high)}" if games else ""


def _lead(row: Difference) -> list[str]:
    lead, low, high = (f"{100 * share:+.1f}" for share in (row.difference, row.low, row.high))
    return [f"  over {row.other}", lead, f"({low} to {high})"]
