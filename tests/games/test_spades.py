import numpy as np
import pytest

from socialpref import InputError, make_game
from socialpref.games.cards.spades_scoring import BAGS, BIDS

# Seat 0 takes every trick.
SWEEP = ["AKQJT98...", ".AKQJT98..", "..AKQJT98.", "...AKQJT98"]


def finish(state):
    while state.mover >= 0:
        state = state.play(state.moves()[0])
    return state


def sweep(bids, setup=None, **options):
    game = make_game(
        "spades:cards=7,bidding=players,objective=points", players=len(bids), **options
    )
    return finish(game.start({"deal": SWEEP[: len(bids)], **(setup or {})}).play(*bids))


@pytest.mark.parametrize("carried", [0, -200, -33])
def test_bid_four_take_seven_with_eight_bags(carried):
    setup = {"bags": [8, 0, 0], "points": [carried, 0, 0]}
    end = sweep(["4", "1", "1"], setup)
    assert (end.scores()[0], end.words[BAGS]) == (carried - 57, 1)
    assert sweep(["4", "1", "1"], setup, bags=False).scores()[0] == carried + 43


def test_nil_and_a_missed_bid():
    assert sweep(["nil", "nil", "2"]).scores()[:3].tolist() == [-93, 100, -20]
    assert sweep(["0", "0", "2"], nil=False).scores()[:3].tolist() == [7, 0, -20]


def test_partners_share_points_but_not_tricks():
    end = sweep(["2", "1", "3", "nil"])
    points, tricks, _ = end.scores().reshape(3, 4).tolist()
    assert (points, tricks, end.winners()) == ([52, 90, 52, 90], [7, 0, 0, 0], [1, 3])


def test_the_contract_ranks_exact_over_overtricks_over_a_miss():
    """The lecture's 2, 1 and 0, for a bid of 2 in a hand of three tricks."""
    game = make_game("spades:players=3,cards=3,bidding=players")
    values = []
    for hand in ("AK...2", "AKQ...", "A...32"):
        state = game.start({"deal": [hand, ".2..AK", ".AKQ.."]}).play("2", "1", "1")
        values.append(game.row("contract", 0) @ finish(state).scores())
    assert values == [2, 1, 0]


def test_a_tie_at_the_target_plays_on():
    assert sweep(["7", "1", "1"], {"points": [230, 0, 0]}, target=300).winners() == [0]
    assert sweep(["7", "1", "1"], {"points": [230, 310, 0]}, target=300).is_chance


def test_the_lead_moves_on_with_each_hand():
    state = sweep(["7", "1", "1"], target=300)
    while state.is_chance:
        assert sum(state.chances().values()) == pytest.approx(1)
        state = state.play(state.moves()[0])
    assert (state.mover, state.moves()[0]) == (1, "nil")


def test_spades_may_be_led_once_broken():
    start = make_game("spades:players=3,cards=3").start({"deal": [".AK..2", "32...3", ".32.2."]})
    assert start.play("C2", "C3", "D2").moves() == ["S2", "S3"]  # There is nothing else.
    assert start.play("HA", "S2", "H2").moves() == ["C3", "S3"]


def test_automatic_bids_follow_the_hand():
    game = make_game("spades:players=3,cards=7")
    strong, *others = game.start({"deal": SWEEP[:3]}).words[BIDS : BIDS + 3]
    assert strong >= 5
    assert others == [others[0]] * 2
    assert 1 <= others[0] <= 2


@pytest.mark.parametrize(
    ("options", "moves", "cause"),
    [
        ({}, ["3"], "set bidding=players"),
        ({"bidding": "players"}, ["S2"], "must bid, from nil to 2"),
        ({"bidding": "players"}, ["2", "1", "1"], "from nil to nil"),
        ({}, ["S2"], "spades are not broken"),
    ],
)
def test_why_a_move_is_illegal(options, moves, cause):
    setup = {"deal": ["2.2..", "3.3..", "4.4..", "5.5.."]}
    with pytest.raises(InputError, match=cause):
        make_game("spades:cards=2", **options).start(setup).play(*moves)


@pytest.mark.parametrize(
    ("setup", "cause"),
    [
        ({"bags": [10, 0, 10, 0]}, "from 0 to 9"),
        ({"bags": [1, 0, 0, 0]}, "partners"),
        ({"points": [1.5] * 4}, "whole numbers"),
        ({"points": [10**30] * 4}, "whole numbers"),
        ({"hand": 0}, "from 1"),
    ],
)
def test_bad_setups(setup, cause):
    with pytest.raises(InputError, match=cause):
        make_game("spades:cards=7").start({"deal": SWEEP, **setup})


@pytest.mark.parametrize(("objective", "evidence"), [("tricks", False), ("points", True)])
def test_a_bid_is_evidence_only_about_points(objective, evidence):
    game = make_game("spades:bidding=players", objective=objective)
    states = np.array([game.start().words, game.start().play("1", "1", "1", "1").words])
    assert game.is_evidence(states).tolist() == [evidence, True]


def test_bounds_hold_when_bags_are_about_to_tip_over():
    game, rng = make_game("spades:players=3,bidding=players,playouts=2"), np.random.default_rng(0)
    for _ in range(20):
        state = game.start({**game.draw_setup(rng), "bags": [9, 5, 7]}).play("1", "nil", "4")
        low, high = state.bounds()
        while not state.is_over:
            state = state.play(state.random_move(rng))
            low, high = np.maximum(low, state.bounds()[0]), np.minimum(high, state.bounds()[1])
            assert np.all((low <= state.scores()) & (state.scores() <= high))
        assert np.array_equal(low, high)
