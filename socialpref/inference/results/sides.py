"""Each game's sides, as figures and in words."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from socialpref.base.arrays import Floats, Ints
from socialpref.display.split_chart import split_chart
from socialpref.display.wording import aligned, counted

_GAMES_TO_TELL = 10
_SURE = 0.9


@dataclass(frozen=True, eq=False)
class GameSides:
    """How likely each split of one game is.

    Attributes:
        source: Where the game is in its file, or its label in a table.
        players: Their names, by seat.
        splits: Every split, as seats.
        probabilities: One for each of ``splits``.
        moves: If asked for, the number of moves that had been made after each decision.
        by_move: Likewise, ``probabilities`` as they stood then: ``(moves, splits)``.
    """

    source: str
    players: tuple[str, ...]
    splits: Sequence[tuple[tuple[int, ...], ...]]
    probabilities: Floats
    moves: Ints | None = None
    by_move: Floats | None = None

    @property
    def probability(self) -> float:
        return float(self.probabilities.max())

    @property
    def teams(self) -> list[list[str]]:
        """The likeliest split, by name."""
        return self.named(int(self.probabilities.argmax()))

    def named(self, split: int) -> list[list[str]]:
        return [[self.players[seat] for seat in side] for side in self.splits[split]]

    def to_json(self) -> dict[str, Any]:
        document = {
            "source": self.source,
            "teams": self.teams,
            "probability": self.probability,
            "seats": [[*side] for side in self.splits[int(self.probabilities.argmax())]],
        }
        if self.moves is not None and self.by_move is not None:
            document["by_move"] = {
                "splits": [*map(self.named, range(len(self.splits)))],
                "moves": self.moves.tolist(),
                "probabilities": self.by_move.tolist(),
            }
        return document

    def _repr_svg_(self) -> str | None:
        if self.moves is None or self.by_move is None:
            return None
        return split_chart([*map(self.named, range(len(self.splits)))], self.moves, self.by_move)


def describe_sides(games: Sequence[GameSides]) -> Iterator[str]:
    shown, claimed = games[:_GAMES_TO_TELL], np.array([game.probability for game in games])
    rows = [[game.source, _split(game.teams), _figure(game.probability)] for game in shown]
    yield from aligned([["game", "likeliest sides", "probability"], *rows], labels=2)
    if len(games) > len(shown):
        more, guess = counted(len(games) - len(shown), "more game"), 1 / len(games[0].splits)
        yield f"And {more}, which --json lists."
        yield (
            f"The mean probability is {claimed.mean():.2f}, where a guess has {guess:.2f}. "
            f"It is above {_SURE} in {np.mean(claimed > _SURE):.0%} of the games."
        )
    if len(games) == 1 and (game := games[0]).moves is not None and game.by_move is not None:
        steps = [
            [str(move), _split(game.named(int(chances.argmax()))), _figure(chances.max())]
            for move, chances in zip(game.moves, game.by_move, strict=True)
        ]
        yield ""
        yield from aligned([["after move", "likeliest sides", "probability"], *steps], labels=2)


def _split(teams: list[list[str]]) -> str:
    return " | ".join(map(", ".join, teams))


def _figure(probability: float) -> str:
    return "above 0.999" if probability > 0.999 else f"{probability:.3f}"
