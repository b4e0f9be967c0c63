"""Leagues of one-ply Quoridor players, five pairs of whom weigh each other as themselves."""

import numpy as np

import socialpref as sp
from socialpref.inference import Choices, rank_pairs

PLAYERS, HONEST_GAMES = 200, 1000
PLANTED = [(first, first + 1) for first in range(0, 10, 2)]

# How everyone plays, beside their row: the evaluation, and the keys of their noise.
STYLES = {
    "slips": ("lead", lambda rng: f"noise={rng.uniform(0.02, 0.3):.2f}"),
    "soft": ("lead", lambda rng: f"precision={rng.uniform(0.5, 2):.2f}"),
    "spiteful": ("distance", lambda rng: f"precision={rng.uniform(2, 6):.2f}"),
}


class League:
    """Players differ in skill and, where scores are distances, in how spiteful they are."""

    def __init__(self, style, players, seed):
        self.rng = np.random.default_rng(seed)
        evaluation, noise = STYLES[style]
        self.game = sp.make_game("quoridor", evaluation=evaluation, max_moves=100)
        self.noise = [noise(self.rng) for _ in range(players)]
        self.spite = self.rng.uniform(0.3, 1, players) * (evaluation == "distance")

    def games(self, count, pair=()):
        """Games at tables drawn at random. The players of ``pair`` are at each, and collude."""
        outsiders = np.setdiff1d(np.arange(len(self.noise)), pair)
        tables = (
            self.rng.permutation([*pair, *self.rng.choice(outsiders, 4 - len(pair), replace=False)])
            for _ in range(count)
        )
        return [self._play(table.astype(int), pair) for table in tables]

    def _play(self, table, pair):
        agents = []
        for player in table:
            friends = [f",p{other}=1" for other in pair if player in pair and other != player]
            row = f"self=1,others={-self.spite[player]:.2f}{''.join(friends)}"
            agents.append(f"sos:depth=1,name=p{player},row=({row}),{self.noise[player]}")
        return sp.play(self.game, agents, games=1, seed=int(self.rng.integers(2**31))).records[0]


def screen(style, seed, shared_games):
    """For each number of shared games: planted pairs in the top five, flagged, and false flags."""
    league = League(style, PLAYERS, seed)
    honest = Choices.from_logs(league.games(HONEST_GAMES))
    rigged = [league.games(max(shared_games), pair) for pair in PLANTED]
    for count in shared_games:
        added = [Choices.from_logs(games[:count]) for games in rigged if count]
        ranked = rank_pairs(Choices.concatenate([honest, *added])).pairs
        planted = [{f"p{player}" for player in pair} for pair in PLANTED if count]
        is_planted = np.array([set(pair.players) in planted for pair in ranked])
        flagged = np.array([pair.flagged for pair in ranked])
        yield is_planted[:5].sum(), (flagged & is_planted).sum(), (flagged & ~is_planted).sum()
