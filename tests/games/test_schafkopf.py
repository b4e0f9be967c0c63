"""Schafkopf, against its rules in plain Python and against deals that people played."""

import numpy as np
import pytest

import socialpref as sp
from socialpref.logs.replay import Replay, replay_all
from socialpref.rules.measures import controls_of

DEAL = [
    "EO GU HA H9 EA GK S8 S7",
    "GO EU HK E7 E9 GA G7 SK",
    "HO SU HT H7 ET EK E8 SA",
    "SO HU H8 GT G9 G8 ST S9",
]
POINTS = {"A": 11, "T": 10, "K": 4, "O": 3, "U": 2}


def start(trumps="H", deal=DEAL):
    return sp.make_game("schafkopf:playouts=4").start({"deal": deal, "trumps": trumps})


def trumps_from_the_top(trumps):
    courts = [suit + rank for rank in ("U" if trumps == "wenz" else "OU") for suit in "EGHS"]
    return courts if trumps == "wenz" else courts + [trumps + rank for rank in "ATK987"]


@pytest.mark.parametrize("trumps", ["E", "G", "H", "S", "wenz"])
def test_random_deals_follow_the_plain_rules(trumps):
    game, rng = start().game, np.random.default_rng(0)
    order = trumps_from_the_top(trumps)

    def suit(card):
        return "trumps" if card in order else card[0]

    for _ in range(20):
        deal = game.draw_setup(rng)["deal"]
        state, hands, points, leader = (
            start(trumps, deal),
            [set(h.split()) for h in deal],
            [0] * 4,
            0,
        )
        while hands[0]:
            trick = []
            for seat in np.roll(range(4), -leader):
                following = {card for card in hands[seat] if trick and suit(card) == suit(trick[0])}
                assert (state.mover, set(state.moves())) == (seat, following or hands[seat])
                trick.append(state.random_move(rng))
                hands[seat].remove(trick[-1])
                state = state.play(trick[-1])
            ranking = order + [trick[0][0] + rank for rank in "ATKO987"]
            best = next(card for card in ranking if card in trick)
            leader = (leader + trick.index(best)) % 4
            points[leader] += sum(POINTS.get(card[1], 0) for card in trick)
        assert state.is_over
        assert state.scores().tolist() == points


@pytest.mark.parametrize(("name", "deals"), [("partners", 1260), ("solo", 390)])
def test_every_real_deal_replays_to_its_end(data, name, deals):
    replays = list(replay_all(sp.read_logs(data / "schafkopf" / f"{name}.jsonl")))
    assert [type(replay) for replay in replays] == [Replay] * deals
    assert all(replay.state(32).is_over for replay in replays)


@pytest.mark.parametrize(
    ("trumps", "moves", "reason"),
    [
        ("H", "EO GA", "seat 1 holds a trump"),
        ("H", "EA EU", "seat 1 holds acorns"),
        ("wenz", "EO GO", "seat 1 holds acorns"),
        ("H", "GO", "seat 0 does not hold GO"),
        ("H", "EO GO HO SO EO", "EO has already been played"),
        ("X", "", "must be E, G, H, S or wenz"),
    ],
)
def test_a_broken_rule_is_named(trumps, moves, reason):
    with pytest.raises(sp.InputError, match=reason):
        start(trumps).play(*moves.split())


def test_a_setup_has_no_place_for_the_sides():
    with pytest.raises(sp.InputError, match="no key 'teams'"):
        start().game.start({"deal": DEAL, "trumps": "H", "teams": [[0, 1], [2, 3]]})


def test_habits():
    def habit(state, name):
        column = state.game.control_names.index(name)
        return {move for move in state.moves() if controls_of(state, move)[column]}

    assert habit(start(), "lead_trump") == {"EO", "GU", "HA", "H9"}
    assert habit(start("wenz"), "lead_under_ace") == {"EO", "H9"}
    assert habit(start().play("GK"), "follow_with_ace") == {"GA"}
    assert habit(start().play("EO"), "follow_with_ace") == set()
