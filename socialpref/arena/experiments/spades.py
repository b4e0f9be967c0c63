"""What a right, a wrong and a generic model of the opponents are worth in three-player Spades.

The tables are those of Sturtevant's lecture "Multi-Player Games" (AI for Traditional Games, 2013).
A player's name is its own type, then its model of the others.
"""

from collections.abc import Iterable
from functools import cache, partial
from typing import NamedTuple

import numpy as np

from socialpref.arena.experiments.lab import ExperimentResult, Lab, WinRate
from socialpref.arena.experiments.spades_players import make_player
from socialpref.base.arrays import Floats
from socialpref.base.errors import InputError
from socialpref.base.statistics import lead_interval, win_rate_interval
from socialpref.logs import GameRecord, read_logs
from socialpref.logs.replay import replay
from socialpref.rules import Game, make_game

_SEATS, _CARDS, _TARGET, _MOST_HANDS = 3, 5, 300, 100
_PUBLISHED_GAMES = 600
_GAME = "spades:players=3,hands=open,evaluation=banked"

# A against B: A's win rate, then the mean scores of A and B.
_FIRST_TABLE = {
    ("mOT_MT", "MT_mOT"): (0.747, 248.6, 163.8),
    ("mOT_MT", "MT_MT"): (0.590, 235.4, 199.2),
    ("mOT_mOT", "MT_mOT"): (0.535, 198.2, 191.4),
    ("mOT_mOT", "MT_MT"): (0.440, 178.2, 207.3),
    ("mOT_MT", "mOT_mOT"): (0.372, 212.4, 250.8),
    ("MT_mOT", "MT_MT"): (0.360, 157.3, 218.4),
}
_SECOND_TABLE = {
    ("mOT_g", "MT_mOT"): (0.685, 241.7, 178.2),
    ("mOT_g", "MT_MT"): (0.535, 218.2, 206.1),
    ("mOT_g", "mOT_MT"): (0.548, 242.2, 228.7),
    ("mOT_g", "mOT_mOT"): (0.460, 230.6, 243.8),
}
_GROUPS = {
    "first table": [*_FIRST_TABLE],
    "second table": [*_SECOND_TABLE],
    "learner": [("mOT_learns", rival) for _, rival in _SECOND_TABLE],
}
_NOTES = [
    "A re-creation: the lecture gives the results and one example of scoring, but not the set-up.",
    f"Open hands of {_CARDS} cards from a full deck are searched to the end. Spades must break.",
    "Everyone bids by one fixed rule of thumb, never nil. The first lead goes round.",
    f"A game is to {_TARGET} points, or {_MOST_HANDS} hands; every tenth overtrick costs 100.",
    "MT maximises its tricks. mOT values a missed bid at 0, and a made one more for fewer tricks.",
    "Every row plays the same deals, in all six seatings of two kinds of player.",
    "A player breaks its own ties at random, and expects the others to take the first card.",
    "The generic model is soft-maxⁿ, which chooses by the mean over the options that it keeps.",
    "The learner is prob-maxⁿ, with slips of 10%. It starts every game knowing nothing.",
    "Gain is over the wrong model, and loss is to the right one: in points, paired by deal.",
]


class _Duel(NamedTuple):
    """A's wins and the games played in each round, which is one series of deals; and the scores."""

    wins: Floats
    games: Floats
    scores: tuple[float, float]


def run(lab: Lab) -> ExperimentResult:
    size = "cards=3,target=50" if lab.quick else f"cards={_CARDS},target={_TARGET}"
    game = make_game(f"{_GAME},{size},max_hands={_MOST_HANDS}")
    play = cache(partial(_play, lab, game))

    def wins(player: str, rival: str) -> Floats:
        """A pair is played once, whichever is named first, and a mirror match not at all."""
        if player == rival:
            return play(*_GROUPS["first table"][0]).games / 2
        if (rival, player) in _FIRST_TABLE:
            return play(rival, player).games - play(rival, player).wins
        return play(player, rival).wins

    rows = []
    for group in filter(lab.wants, _GROUPS):
        for player, rival in _GROUPS[group]:
            duel = play(player, rival)
            more = _beside_the_lecture(player, rival, duel)
            if (player, rival) not in _FIRST_TABLE:
                right, wrong = ("MT", "mOT") if rival.startswith("MT") else ("mOT", "MT")
                more["gain"] = _lead(duel.wins - wins(f"mOT_{wrong}", rival), duel.games)
                more["loss"] = _lead(wins(f"mOT_{right}", rival) - duel.wins, duel.games)
            games = int(duel.games.sum())
            rate = float(duel.wins.sum() / games), *win_rate_interval(duel.wins, duel.games)
            rows.append(WinRate(group, f"{player} v. {rival}", games, *rate, more))
    return ExperimentResult("spades", "Opponent models in three-player Spades", rows, _NOTES)


def _play(lab: Lab, game: Game, player: str, rival: str) -> _Duel:
    games = max(lab.size(_PUBLISHED_GAMES, quick=6), 2)
    rounds = -(-games // (2 * _SEATS))
    wins, played = np.zeros((2, rounds))
    scores: dict[bool, list[float]] = {True: [], False: []}
    for third, share in ((player, games - games // 2), (rival, games // 2)):
        for record in _match(lab, game, [player, rival, third], share):
            is_ours = [name.partition("#")[0] == player for name in record.players or ()]
            round_, winners = record.extra["arena"]["number"] // _SEATS, record.extra["winners"]
            wins[round_] += np.mean([is_ours[seat] for seat in winners or range(_SEATS)])
            played[round_] += 1
            for ours, points in zip(is_ours, _points(record, game), strict=True):
                scores[ours].append(points)
    return _Duel(wins, played, (float(np.mean(scores[True])), float(np.mean(scores[False]))))


def _match(lab: Lab, game: Game, names: list[str], games: int) -> Iterable[GameRecord]:
    label = "-".join(names)
    log = lab.logs and lab.logs / f"{label}.jsonl"
    result = lab.play(label, game, [make_player(name, game) for name in names], games, out=log)
    for failure in result.failures:
        raise InputError(f"{failure.agent} failed in game {failure.game}: {failure.message}")
    return read_logs(log) if log else result.records


def _points(record: GameRecord, game: Game) -> Floats:
    """They are the second block of Spades' scores."""
    return replay(record, game).state(len(record.moves)).scores()[_SEATS : 2 * _SEATS]


def _beside_the_lecture(player: str, rival: str, duel: _Duel) -> dict[str, float | str | None]:
    rate, *scores = (_FIRST_TABLE | _SECOND_TABLE).get((player, rival), (None,))
    return {
        "lecture": rate,
        "scores": " v. ".join(f"{score:.1f}" for score in duel.scores),
        "lecture_scores": " v. ".join(f"{score:.1f}" for score in scores),
    }


def _lead(leads: Floats, games: Floats) -> str:
    mean, low, high = (100 * share for share in lead_interval(leads, games))
    return f"{mean:+.1f} ({low:+.1f} to {high:+.1f})"
