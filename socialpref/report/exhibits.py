"""A finding or a weight, and the moves that support it, in words and as JSON."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from socialpref.base.text import printable
from socialpref.display.wording import aligned, figure
from socialpref.inference.results.effect_words import EFFECT_WORDS
from socialpref.inference.results.findings import EffectUnit, Finding, effect
from socialpref.inference.results.fit_file import plain
from socialpref.report.markup import templates
from socialpref.report.position import Drawing, draw_position
from socialpref.rules.state import State

DECIMALS = 9  # to which scores count as tied
_MOST_TO_LIST_ALL = 4  # parties; of more, those whom neither option touches are left out


class Option(NamedTuple):
    """A move with what it does to each score; or a table's option with its payoffs."""

    name: str
    scores: tuple[float, ...]


@dataclass(frozen=True)
class Exhibit:
    """One decision that supports a weight.

    Attributes:
        place: Where it is in the data.
        parties: Whose scores the options list.
        selfish: The best option for the player's own score; None if no column is that.
        otherwise: The best option by the fitted row, were this weight neutral.
        support: The log of how many times likelier the weight makes the choice.
        state: The position; None in a table.
        is_unselfish: Whether the selfish option would have left the weight unserved.
        is_vote: Whether the options are votes, each named as in "against Ann".
    """

    place: str
    player: str
    parties: tuple[str, ...]
    made: Option
    selfish: Option | None
    otherwise: Option
    support: float
    state: State | None
    is_unselfish: bool = True
    is_vote: bool = False

    @property
    def instead(self) -> Option:
        """What to hold the choice against: an option that treats the other party differently."""
        is_telling = self.is_unselfish and self.selfish != self.made
        return self.selfish if self.selfish and is_telling else self.otherwise

    def sentence(self) -> str:
        verb, done = ("chose", "chosen") if self.state is None else ("played", "played")
        text = f"{self.player} {verb} {self.made.name}."
        if self.selfish == self.made:
            text += " A selfish player could have done the same."
        elif self.selfish is not None and self.is_unselfish:
            return f"{text} A selfish player would have {done} {self.selfish.name}."
        return f"{text} But for this weight, {self.otherwise.name} would have been best."

    def drawing(self) -> Drawing | None:
        if self.state is None:
            return None
        marks = {self.instead.name: "instead", self.made.name: "made"}
        return draw_position(self.state, marks, self.parties)

    def seats(self) -> list[tuple[str, str]]:
        """Each seat's name, with its player's."""
        seats = self.state.game.seat_names if self.state else ()
        return [*zip(seats, self.parties, strict=False)]

    def seating(self) -> str:
        """Who is who on the board."""
        return "; ".join(f"{seat}: {name}" for seat, name in self.seats() if seat != name)

    def table(self) -> list[list[str]]:
        """Under a header, each party's score after the choice and after what it is held against."""
        heading, sign = ("payoff", "") if self.state is None else ("change in score", "+")
        if self.state is not None and self.state.game.stakes(self.state.words[None])[0] != 1:
            heading = "change, as a share of the stake"
        scores = np.round([self.made.scores, self.instead.scores], DECIMALS)
        largest = np.abs(scores).max()
        form = ",.0f" if not (scores % 1).any() else ",.2f" if largest > 0.1 else ".2g"

        def cell(score: float) -> str:
            return f"{score:{sign}z{form}}" if score else "0"

        rows = zip(self.parties, scores.T, strict=True)
        is_short = len(self.parties) <= _MOST_TO_LIST_ALL
        return [[heading, self.made.name, self.instead.name]] + [
            [name, *map(cell, row)] for name, row in rows if is_short or row.any()
        ]

    def to_json(self) -> dict[str, Any]:
        options = {"made": self.made, "selfish": self.selfish, "otherwise": self.otherwise}
        options["instead"] = self.instead
        return {
            "place": self.place,
            "player": self.player,
            "parties": list(self.parties),
            **{key: option and option._asdict() for key, option in options.items()},
            "support": plain(self.support),
            "board": None if self.state is None else str(self.state),
        }


@dataclass(frozen=True, kw_only=True)
class Favour(Exhibit):
    """One decision that weighs in a test of how its player treats a rival.

    Its ``support`` is its share in the test's z. ``otherwise`` is the player's own best option of
    those that would have treated the rival the other way.

    Attributes:
        game: An index into the ``sources`` of the data.
        move: How many moves of that game came before.
        game_title: Its event, date and id, where those are known.
    """

    toward: str
    game: int
    move: int
    game_title: str = ""

    @property
    def instead(self) -> Option:
        return self.otherwise

    def sentence(self) -> str:
        if self.is_vote:
            return (
                f"{self.player} voted {self.made.name}, and could have voted {self.otherwise.name}."
            )
        rival = self.parties.index(self.toward)
        way = "worse" if self.otherwise.scores[rival] < self.made.scores[rival] else "better"
        did, doing = ("chose", "Choosing") if self.state is None else ("played", "Playing")
        text = f"{self.player} {did} {self.made.name}. "
        text += f"{doing} {self.otherwise.name} would have been {way} for {self.toward}"
        if self.selfish is None:
            return f"{text}."
        own = self.parties.index(self.player)
        cost = np.sign(round(self.otherwise.scores[own] - self.made.scores[own], DECIMALS))
        return f"{text}, and {('worse', 'as good', 'better')[int(cost) + 1]} for {self.player}."


@dataclass(frozen=True)
class Evidence:
    """A weight, with the decisions that most support it; or that support its ``finding``."""

    player: str
    toward: str
    weight: float
    low: float
    high: float
    exhibits: tuple[Exhibit, ...]
    finding: Finding | None = None
    effect_unit: EffectUnit = "weight"

    def title(self) -> str:
        if found := self.finding:
            size = EFFECT_WORDS[self.effect_unit].phrase.format(figure(*effect(found)))
            return f"{found.claim}: {size}"
        doubt = ", which may be chance" * (self.low <= 0 <= self.high)
        interval = figure(self.weight, self.low, self.high)
        return f"The weight of {self.player} on {self.toward}: {interval}{doubt}"

    def to_json(self) -> dict[str, Any]:
        figures = {key: plain(getattr(self, key)) for key in ("weight", "low", "high")}
        moves = [exhibit.to_json() for exhibit in self.exhibits]
        kind = self.finding and self.finding.kind
        return {"from": self.player, "to": self.toward, "kind": kind, **figures, "moves": moves}

    def _repr_html_(self) -> str:
        return templates().get_template("notebook.html").render(evidence=self)

    def __str__(self) -> str:
        lines = [self.title(), *["  No single move turned on it."] * (not self.exhibits)]
        for exhibit in self.exhibits:
            board = [] if exhibit.state is None else str(exhibit.state).split("\n")
            lines += ["", f"  {exhibit.place}", f"  {exhibit.sentence()}"]
            board += filter(None, [exhibit.seating()])
            lines += [f"    {line}".rstrip() for line in (*aligned(exhibit.table()), *board)]
        return "\n".join(map(printable, lines))
