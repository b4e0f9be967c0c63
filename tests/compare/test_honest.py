"""Simulated name-blind players, and the scenarios that count claims about them."""

import csv
import io
from collections import Counter
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np
import pytest

import socialpref as sp
from socialpref.base.errors import SocialprefWarning, SpecError
from socialpref.comparison.honest import claims
from socialpref.comparison.honest.held_out import HELD_OUT
from socialpref.comparison.honest.players import Player
from socialpref.comparison.honest.simulate import simulate_league, simulate_table
from socialpref.comparison.honest.situation import Situation
from socialpref.comparison.honest.styles import STYLES
from socialpref.comparison.playing import play_game
from socialpref.inference import Choices, ConditionalLogit, rank_pairs
from socialpref.logs.replay import replay

GAME = "quoridor:size=5,max_moves=24"
CARAVAN = "python:class=examples/caravan.py.Caravan,length=20"
EVERY_STYLE = [*STYLES, *HELD_OUT, "mcts", "paranoid", "planner", "random"]


def play(game, style, names="abcd", seed=0, depth=1, ally=None):
    """The first seat has the style, and the others block the leader and often slip."""
    others = [Player(name, "blocks the leader", 0.3, 1, 1.2, 0) for name in names[1 : game.players]]
    players = [Player(names[0], style, 0, depth, 1.2, 1, ally), *others]
    return play_game(game, {each.name: each.agent(game) for each in players}, [seed], [seed])


@pytest.mark.parametrize("spec", [GAME, "hearts:cards=4", CARAVAN, "pig:players=3,target=8"])
def test_every_style_plays_every_kind_of_game_blind_to_names(spec):
    game = sp.make_game(spec)
    for style in EVERY_STYLE:
        moves = play(game, style, "abcd", depth=2).moves
        assert moves == play(game, style, "zdba", depth=2).moves, style


@pytest.mark.parametrize(
    ("style", "target"),
    [
        ("races", [0, 0, 0, 0]),
        ("blocks the leader", [0, 0, 1, 0]),
        ("hunts the next seat", [0, 1, 0, 0]),
        ("hunts the runner-up", [0, 0, 0, 1]),
    ],
)
def test_each_style_picks_its_rival(style, target):
    moves = ["e2", "a4", "e8", "h5", "e3", "a3", "e7", "h6"]
    state = sp.make_game("quoridor").start().play(*moves)
    assert STYLES[style].hostility(Situation(state, [state], [])).tolist() == target


def test_the_nearest_and_the_best_armed_go_by_the_games_measures():
    moves = ["e2", "b5", "a1h", "g1h", "e3", "c5", "e8", "h5"]
    state = sp.make_game("quoridor").start().play(*moves)
    for style in ("hunts the nearest", "hunts the best armed"):
        assert STYLES[style].hostility(Situation(state, [state], [])).tolist() == [0, 1, 0, 0]


@pytest.mark.parametrize(("ally", "row"), [(None, [1, -1.2, 0, 0]), ("c", [1, -1.2, 0.7, 0])])
def test_a_hunter_takes_the_best_move_by_its_row(ally, row):
    record = play(sp.make_game("quoridor:max_moves=40"), "hunts the next seat", ally=ally)
    played = replay(record)
    for made in range(0, len(record.moves), 4):
        moves, scores = played.state(made).options()
        utilities = scores @ row
        assert utilities[moves.index(record.moves[made])] == pytest.approx(utilities.max())


def test_a_thrifty_player_lays_fewer_walls():
    game = sp.make_game("quoridor:max_moves=24")
    saved, spent = (
        sum(
            move[-1] in "hv"
            for seed in range(5)
            for move in play(game, style, seed=seed).moves[::4]
        )
        for style in ("saves its walls", "blocks the leader")
    )
    assert saved < spent


def test_a_seed_gives_the_same_players_and_first_games():
    short, long = simulate_table(GAME, 3, 7), simulate_table(GAME, 12, 7)
    allied = simulate_table(GAME, 1, 7, allied=True)
    assert short.records == long.records[:3]
    assert [replace(player, ally=None) for player in allied.players] == short.players
    assert (len(short.allies), len(allied.allies)) == (0, 1)
    assert len({tuple(record.players) for record in long.records}) > 6


def test_the_usual_pool_has_no_held_out_style_and_no_ally_plays_at_random():
    tables = [simulate_table(GAME, 0, seed, allied=True).players for seed in range(40)]
    players = [player for table in tables for player in table]
    assert {player.style for player in players} == set(EVERY_STYLE) - set(HELD_OUT)
    assert all(player.can_ally for player in players if player.ally)
    assert (
        sum(p.style in HELD_OUT for p in simulate_table(GAME, 0, 0, pool="held out").players) == 2
    )


def test_a_league_matches_like_skill_and_honest_pairs_meet_as_often_as_allies():
    league = simulate_league("quoridor:size=5,max_moves=4", 8, 0, size=40, pairs=2)
    met = Counter(frozenset(two) for r in league.records for two in combinations(r.players, 2))
    regulars = {pair for pair, games in met.items() if games == 8}
    assert len(league.allies & regulars) == 2 <= len(regulars - league.allies)
    slips = {player.name: player.slip for player in league.players}
    within = np.mean([np.var([slips[name] for name in r.players]) for r in league.records])
    assert within < np.var([*slips.values()]) / 2


@dataclass(kw_only=True, eq=False, repr=False)
class Accuser(ConditionalLogit):
    """Finds that player 1 favours player 2, whatever they did."""

    name = "accuser"

    @property
    def result_(self):
        return self

    def fit(self, data):
        return self

    def to_json(self):
        return {"findings": [{"from": "player 1", "to": "player 2", "kind": "favours"}]}


@pytest.mark.parametrize(("pair", "found", "accused"), [("12", 1, 0), ("13", 0, 0), ("23", 0, 1)])
def test_a_finding_is_judged_by_who_is_allied(pair, found, accused):
    made = claims.of_findings(Accuser(), None, {frozenset(f"player {n}" for n in pair)})
    assert made == {"finding": True, "allies found": found, "bystander accused": accused}


def test_shares_equal_counting_tables_by_hand():
    result = sp.compare(estimators=[Accuser()], scenario="allied", game=GAME, games=41, trials=3)
    rates = {(rate.claim, rate.styles, rate.games): rate.share for rate in result.claims}
    tables = [simulate_table(GAME, 40, [0, 0, number], allied=True) for number in range(3)]
    flagged = [bool(rank_pairs(Choices.from_logs(table.records)).flagged) for table in tables]
    assert rates["flagged pair", "usual", 40].value == np.mean(flagged)
    assert rates["finding", "held out", 41] == pytest.approx((1, 0.4385, 1), abs=1e-4)


def test_the_command_prints_saves_and_draws_the_claims(cli, tmp_path):
    run = "compare", "--scenario=honest", "--game", GAME, "--games=3", "--trials=1", "--jobs=1"
    printed = cli(*run, "--json", "--out", tmp_path / "a.csv", "--report", tmp_path / "a.html").json
    saved = list(csv.DictReader(io.StringIO((tmp_path / "a.csv").read_text())))
    assert {row["claim"] for row in saved} == {"finding", "flagged pair", "sure team"}
    assert [float(row["share_high"]) for row in saved] == [
        r["share_high"] for r in printed["claims"]
    ]
    assert "held out, 3 games" in (tmp_path / "a.html").read_text(encoding="utf-8")


def test_an_estimator_that_fails_is_reported_and_the_rest_go_on():
    with pytest.warns(SocialprefWarning, match="teams:size=3 failed"):
        result = sp.compare(None, ["teams:size=3"], scenario="honest", game=GAME, games=2, trials=1)
    assert {rate.source for rate in result.claims} == {"rank_pairs", "teams"}


def test_two_seats_are_too_few():
    with pytest.raises(SpecError, match="three seats"):
        sp.compare(scenario="honest", game="quoridor:players=2")
