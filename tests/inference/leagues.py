"""Seeded leagues that tempt a test of names to accuse the innocent, each with its truth."""

from itertools import permutations
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

import socialpref as sp
from socialpref.comparison.honest.agent import StyledAgent
from socialpref.comparison.honest.styles import STYLES, Style
from socialpref.comparison.playing import play_game
from socialpref.inference import read_choices

CASES = Path(__file__).parent / "cases"  # One made-up league of most of these kinds.
THROWS = "rock", "paper", "scissors"
_NAME_BLIND = "races", "blocks the leader", "hunts the next seat", "hunts the runner-up"


class League(NamedTuple):
    """Data for an estimator, and apart from them what is true of their players.

    Attributes:
        data: Records of games, or the ``Choices`` of a table with named partners.
        favours: Each ``(player, toward)`` in which the player really favours that rival.
        popular, unpopular: Those whom everyone else treats better, or worse.
    """

    data: Any
    favours: frozenset = frozenset()
    popular: frozenset = frozenset()
    unpopular: frozenset = frozenset()

    @property
    def mutual(self):
        return {frozenset(way) for way in self.favours if way[::-1] in self.favours}


def popular_votes(seed, size=6, games=600, appeal=0.7, sharpness=(0.4, 1.8), friends=0):
    """At tables of four, each votes one of the others out, which costs the voter nothing.

    Everyone likes ``p0`` and dislikes ``p1`` by ``appeal``, in log odds. Each voter multiplies that
    by their own sharpness, drawn from a range. So many pairs of ``friends``, from ``p2`` on, also
    like each other by as much.
    """
    rng = np.random.default_rng(seed)
    liking = np.zeros((size, size))
    liking[:, 0], liking[:, 1] = appeal, -appeal
    ways = _both_ways(2, friends)
    for way in ways:
        liking[way] = appeal
    liking *= rng.uniform(*sharpness, size=(size, 1))
    tables = np.argsort(rng.random((games, size)), axis=1)[:, :4]
    voters = tables.ravel()
    candidates = tables[:, (np.arange(4)[:, None] + [1, 2, 3]) % 4].reshape(-1, 3)
    own, other = np.zeros_like(candidates), -np.ones_like(candidates)
    utility = liking[voters[:, None], candidates] * other
    votes = _table(np.arange(games).repeat(4), voters, candidates, own, other, utility, rng)
    return League(votes, _named(ways), frozenset(["p0"]), frozenset(["p1"]))


def popular_in_quoridor(seed, size=8, games=160, appeal=0.5):
    """Players of unlike style and skill all add ``appeal`` on ``p0``, and take it off ``p1``."""
    rng = np.random.default_rng(seed)
    names = [f"p{number}" for number in range(size)]
    agents = {name: _player(rng, {"p0": appeal, "p1": -appeal}) for name in names}
    tables = [rng.choice(names, 4, replace=False) for _ in range(games)]
    records = _quoridor(agents, tables, seed)
    return League(records, popular=frozenset(["p0"]), unpopular=frozenset(["p1"]))


def habits(seed, size=8, games=200, rounds=10):
    """Rock-paper-scissors for three. Each has a mix of throws of their own, and looks at nobody."""
    rng = np.random.default_rng(seed)
    mixes = rng.dirichlet(np.ones(len(THROWS)), size)
    options = {"preset": "rock-paper-scissors", "players": 3, "rounds": rounds}
    records = []
    for _ in range(games):
        table = rng.choice(size, 3, replace=False)
        throws = np.transpose([rng.choice(THROWS, rounds, p=mixes[player]) for player in table])
        players = [f"p{player}" for player in table]
        records.append(
            sp.GameRecord("matrix", throws.ravel().tolist(), options=options, players=players)
        )
    return League(records)


def duo(seed, together=80, apart=60, size=12):
    """``A`` and ``B`` block whoever moves next, and care for nobody.

    They queue ``together`` for so many games, always sitting opposite, so that neither ever blocks
    the other. Each also plays ``apart`` games without the other, in any seat.
    """
    rng = np.random.default_rng(seed)
    others = [f"p{number}" for number in range(size)]
    agents = {name: _player(rng) for name in others}
    agents |= {name: _player(rng, style=STYLES["hunts the next seat"]) for name in "AB"}
    rivals = (rng.choice(others, 2, replace=False) for _ in range(together))
    tables = [["A", first, "B", second] for first, second in rivals]
    for name in "AB" * apart:
        tables.append(rng.permutation([name, *rng.choice(others, 3, replace=False)]))
    return League(_quoridor(agents, tables, seed))


def one_way(seed, size=30, givers=10, mutual=0, decisions=1000, circle=29, weight=1.5):
    """Each decision has three options, each a payoff to the chooser and one to a named partner.

    Everyone is selfish, except that ``p0`` adds ``weight`` on ``p1``, ``p2`` on ``p3``, and so on
    for all the ``givers``. After them come so many ``mutual`` pairs. A player meets the ``circle``
    of others who are nearest by number, so that the pairs of a large league still meet often.
    """
    rng = np.random.default_rng(seed)
    ways = [(2 * giver, 2 * giver + 1) for giver in range(givers)]
    ways += _both_ways(2 * givers, mutual)
    liking = np.zeros((size, size))
    for way in ways:
        liking[way] = weight
    nearest = np.ravel([(step, -step) for step in range(1, size)])[: min(circle, size - 1)]
    choosers = np.tile(np.arange(size), decisions)
    steps = np.argpartition(rng.random((len(choosers), len(nearest))), 2)[:, :3]
    partners = (choosers[:, None] + nearest[steps]) % size
    own, other = rng.integers(0, 5, partners.shape), rng.integers(-3, 4, partners.shape)
    sharpness = rng.uniform(0.6, 1.4, size)[choosers, None]
    utility = sharpness * (own + liking[choosers[:, None], partners] * other)
    games = np.arange(len(choosers)) // (5 * size)
    return League(_table(games, choosers, partners, own, other, utility, rng), _named(ways))


def feeder(seed, games=60, honest_games=100, size=24, weight=1.5):
    """``Feeder`` plays for ``Main`` in so many ``games``. ``Main`` gives nothing back."""
    rng = np.random.default_rng(seed)
    agents, tables = _honest_league(rng, size, honest_games)
    others = [*agents]
    agents |= {"Feeder": _accomplice(rng, ["Main"], weight), "Main": _player(rng)}
    for _ in range(games):
        tables.append(rng.permutation(["Feeder", "Main", *rng.choice(others, 2, replace=False)]))
    return League(_quoridor(agents, tables, seed), frozenset([("Feeder", "Main")]))


def ring(seed, games=100, honest_games=100, size=24, weight=0.9):
    """``R0`` to ``R4`` each add ``weight`` on the rest of the ring.

    In so many ``games``, three of them sit with one honest player, in shuffled seats.
    """
    rng = np.random.default_rng(seed)
    agents, tables = _honest_league(rng, size, honest_games)
    others, members = [*agents], [f"R{number}" for number in range(5)]
    agents |= {name: _accomplice(rng, members, weight) for name in members}
    for _ in range(games):
        tables.append(rng.permutation([*rng.choice(members, 3, replace=False), rng.choice(others)]))
    return League(_quoridor(agents, tables, seed), frozenset(permutations(members, 2)))


def _both_ways(first, pairs):
    """Of so many pairs of players with consecutive numbers, from ``first`` on."""
    starts = range(first, first + 2 * pairs, 2)
    return [way for start in starts for way in permutations((start, start + 1))]


def _named(ways):
    return frozenset((f"p{player}", f"p{toward}") for player, toward in ways)


def _table(games, choosers, partners, own, other, utility, rng):
    """A long table of logit choices. The last four arrays are ``(decisions, options)``."""
    count, options = partners.shape
    chosen = np.argmax(utility + rng.gumbel(size=utility.shape), axis=1)
    names = np.array([f"p{number}" for number in range(partners.max() + 1)], dtype=object)
    frame = pd.DataFrame(
        {
            "game": games.repeat(options),
            "decision": np.arange(count).repeat(options),
            "player": names[choosers.repeat(options)],
            "partner": names[partners.ravel()],
            "self": own.ravel(),
            "other": other.ravel(),
            "chosen": np.eye(options, dtype=int)[chosen].ravel(),
        }
    )
    return read_choices(frame, payoffs=["self", "other"], columns={"partner": "partner"})


def _player(rng, favours=None, style=None):
    """One of any skill, and of any name-blind style unless one is given."""
    return StyledAgent(
        style=style or STYLES[rng.choice(_NAME_BLIND)],
        aggression=rng.uniform(0.6, 1.6),
        thrift=0,
        slip=rng.choice([0.05, 0.1, 0.2, 0.35]),
        depth=1,
        favours=favours or {},
    )


def _accomplice(rng, friends, weight):
    """One who holds every rival back alike, but for the extra ``weight`` on their friends."""
    everyone = Style(lambda now: (np.arange(now.players) != now.seat) / 2)
    return _player(rng, dict.fromkeys(friends, weight), everyone)


def _honest_league(rng, size, games):
    agents = {f"p{number}": _player(rng) for number in range(size)}
    return agents, [rng.choice([*agents], 4, replace=False) for _ in range(games)]


def _quoridor(agents, tables, seed):
    game = sp.make_game("quoridor")
    seatings = ({str(name): agents[name] for name in table} for table in tables)
    return [
        play_game(game, seated, [seed, number, 0], [seed, number, 1])
        for number, seated in enumerate(seatings)
    ]
