"""Quoridor logs of any size, made by seating drawn names at a few thousand played games."""

from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

import numpy as np

import socialpref as sp

GAME = "quoridor:max_moves=100"
AGENT = "sos:depth=1,precision=2"
DISTINCT_GAMES = 2_000
GAMES_PER_PLAYER = 10
ALLIED_GAMES = 100  # of each planted pair


@dataclass(frozen=True)
class League:
    """``among`` draws the names from only so many of the players. A ``bot`` sits in every game."""

    games: int
    players: int | None = None
    among: int | None = None
    bot: bool = False
    allied_pairs: int = 0
    seed: int = 0

    @property
    def allies(self) -> list[tuple[str, str]]:
        return [(f"p{2 * pair}", f"p{2 * pair + 1}") for pair in range(self.allied_pairs)]

    def written_in(self, folder: Path) -> Path:
        path = folder / f"{'-'.join(map(str, vars(self).values()))}.jsonl"
        if not path.exists():
            sp.write_logs(self.records(), path)
        return path

    def records(self):
        rng, honest = np.random.default_rng(self.seed), _honest_games()
        players = self.among or self.players or self.games // GAMES_PER_PLAYER
        allied = rng.choice(self.games, self.allied_pairs * ALLIED_GAMES, replace=False)
        allied_at = {game: place for place, game in enumerate(allied.tolist())}
        for game in range(self.games):
            names = [f"p{at}" for at in rng.choice(players, 4, replace=False)]
            record = honest[rng.integers(len(honest))]
            if self.bot:
                names[game % 4] = "bot"
            if (place := allied_at.get(game)) is not None:
                record = _allied_games(len(allied))[place]
                pair = self.allies[place // ALLIED_GAMES]
                others = [name for name in names if name not in pair]
                seated = dict(zip("ABCD", [*pair, *others], strict=False))
                names = [seated[name] for name in record.players]
            yield replace(record, players=names, orientations=None)


@cache
def _honest_games():
    return sp.play(GAME, [AGENT] * 4, DISTINCT_GAMES, jobs=None).records


@cache
def _allied_games(count):
    """A and B care for each other's score as for their own."""
    rows = {"A": {"A": 1, "B": 1}, "B": {"A": 1, "B": 1}, "C": {"C": 1}, "D": {"D": 1}}
    agents = [sp.make_agent(AGENT, name=name, row=row) for name, row in rows.items()]
    return sp.play(GAME, agents, count, seed=1, jobs=None).records
