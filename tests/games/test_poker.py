"""Poker's rules beside pokerkit's, and what its scores and controls may know."""

import warnings
from fractions import Fraction

import numpy as np
import pytest
from pokerkit import Automation, Mode, NoLimitTexasHoldem

import socialpref as sp
from socialpref.games.poker.notation import move_name
from socialpref.games.poker.table import Table
from socialpref.inference import Choices

DECK = [rank + suit for rank in "23456789TJQKA" for suit in "cdhs"]
AUTOMATIC = tuple(
    set(Automation) - {Automation.HOLE_DEALING, Automation.BOARD_DEALING, Automation.CARD_BURNING}
)
LIMPED = ("call", "check", "2c", "7d", "Jh")  # heads-up, to the flop


def random_setup(rng):
    """Short stacks make all-ins and side pots, and a short deck makes ties."""
    players = int(rng.integers(2, 11))
    blinds = [2, 4, *[0] * (players - 2)]
    if players > 2 and rng.random() < 0.3:
        blinds[2] = 8
    antes = [[0] * players, [1] * players, [0, 4, *[0] * (players - 2)]][rng.integers(3)]
    deck = rng.permutation(DECK[-28:] if rng.random() < 0.5 else DECK).tolist()
    setup = {
        "stacks": rng.integers(1, rng.choice([12, 60, 400]), players).tolist(),
        "blinds": blinds,
        "antes": antes,
        "min_bet": 4,
        "ante_trimming": bool(len({*antes}) == 1 and rng.random() < 0.5),
        "cards": [deck.pop() + deck.pop() for _ in range(players)],
    }
    return setup, deck


def peer_of(setup):
    order = slice(None, None, -1 if len(setup["stacks"]) == 2 else 1)
    antes, blinds = ([*map(Fraction, setup[key][order])] for key in ("antes", "blinds"))
    peer = NoLimitTexasHoldem.create_state(
        *(AUTOMATIC, setup["ante_trimming"], antes, blinds, Fraction(setup["min_bet"])),
        *([*map(Fraction, setup["stacks"])], len(setup["stacks"])),
        mode=Mode.TOURNAMENT,
    )
    for hole in setup["cards"]:
        peer.deal_hole(hole)
    return peer


def is_legal(state, move):
    try:
        return bool(state.nearest_move(move))
    except sp.InputError:
        return False


def play_beside_pokerkit(rng):
    setup, deck = random_setup(rng)
    state, peer = sp.make_game("poker", players=len(setup["stacks"])).start(setup), peer_of(setup)
    while not state.is_over:
        if state.is_chance:
            peer.burn_card("??")
            cards = [deck.pop() for _ in range(peer.board_dealing_count)]
            peer.deal_board("".join(cards))
            state = state.play(*cards)
            continue
        moves, verb = state.moves(), "raise to" if any(peer.bets) else "bet"
        assert state.mover == peer.actor_index
        assert ("fold" in moves, "call" in moves) == (peer.can_fold(),) * 2
        least = peer.min_completion_betting_or_raising_to_amount
        most = peer.max_completion_betting_or_raising_to_amount
        sizes = [least - 1, least, most, most + 1] if least else [4, 16, 400]
        expected = [False, True, True, False] if least else [False] * 3
        assert [is_legal(state, f"{verb} {size}") for size in sizes] == expected
        if (draw := rng.random()) < 0.3 and least:
            size = rng.choice([int(least), int(most), rng.integers(int(least), int(most) + 1)])
            state = state.play(f"{verb} {size}")
            peer.complete_bet_or_raise_to(Fraction(int(size)))
        elif draw > 0.75 and "fold" in moves:
            state, _ = state.play("fold"), peer.fold()
        else:
            state, _ = state.play("call" if "call" in moves else "check"), peer.check_or_call()
    assert not peer.status
    np.testing.assert_allclose(state.scores(), [*map(float, peer.payoffs)], atol=1e-9)


@pytest.mark.parametrize("hands", [250, pytest.param(10_000, marks=pytest.mark.verify)])
def test_the_moves_and_payoffs_are_pokerkits(hands):
    with warnings.catch_warnings(action="ignore"):
        for seed in range(hands):
            play_beside_pokerkit(np.random.default_rng(seed))


def heads_up(*cards, **setup):
    return sp.make_game("poker:players=2").start({"cards": [*cards], **setup})


def test_a_wager_is_played_exactly_and_counts_as_the_nearest_listed():
    state = heads_up("AhAd", "9c8c").play(*LIMPED)
    assert state.moves() == ["check", "bet 100", "bet 200", "bet 9900"]
    assert [state.nearest_move(f"bet {size}") for size in (140, 142.5, 1500)] == state.moves()[1:]
    assert Table.of(state.play("bet 142.50")).pot == 34_250
    assert state.nearest_move("fold") == "check"
    assert state.play("fold").scores().tolist() == [-100, 100]


@pytest.mark.parametrize(
    ("move", "cause"),
    [
        ("bet 99", "from bet 100 to bet 9900"),
        ("raise to 300", "from bet 100"),
        ("Ks", "betting is not over"),
        ("call", "legal moves: check"),
        ("bet 1e5", "no move here"),
    ],
)
def test_an_illegal_move_gets_its_reason(move, cause):
    with pytest.raises(sp.InputError, match=cause):
        heads_up("AhAd", "9c8c").play(*LIMPED, move)


@pytest.mark.parametrize(
    ("setup", "cause"),
    [
        ({"cards": ["AhAd", "Ah2c"]}, "Ah is dealt twice"),
        ({"cards": ["AhAdKs", None]}, "two different cards"),
        ({"cards": ["AhAd", None], "shown": ["KhKd", None]}, "but shows"),
        ({"stacks": [100]}, "each of the 2 seats"),
        ({"stacks": [100, 0]}, "needs chips"),
        ({"stacks": [100, "a"]}, "must be a number"),
        ({"blinds": [0.001, 1]}, "two decimals"),
        ({"blinds": [0, 0]}, "needs blinds"),
        ({"first": 2}, "from 0 to 1"),
        ({"stack": 5}, "has no 'stack'"),
    ],
)
def test_a_bad_setup_is_refused(setup, cause):
    with pytest.raises(sp.InputError, match=cause):
        sp.make_game("poker:players=2").start(setup)


@pytest.mark.parametrize("hole", ["3s4h", "JcJd", None])
def test_any_bet_lowers_the_rivals_score(hole):
    state = heads_up(hole, "AhAd").play(*LIMPED)
    choices = Choices.from_move(state, "check", view="player")
    check, *bets = choices.values[:, 1]
    assert bets
    assert max(bets) < check


def test_a_decision_does_not_depend_on_what_the_player_could_not_see():
    def decisions(**setup):
        moves = [*LIMPED, "bet 150", "call", "3s", "check", "check", "4s", "bet 100", "call"]
        record = sp.GameRecord("poker", moves, {"players": 2}, ["A", "B"], setup)
        choices = Choices.from_logs([record])
        own = choices[np.flatnonzero(choices.player == 1)]
        figures = *own.context.controls.values(), *own.context.measures.values()
        return [each.tolist() for each in (own.values, own.before, *figures)]

    assert decisions(cards=["AhAd", "9c8c"]) == decisions(cards=["5h6d", "9c8c"])
    assert decisions(cards=["AhAd", "9c8c"]) != decisions(cards=["AhAd", "KcKd"])
    assert decisions(shown=["AhAd", "9c8c"]) == decisions(cards=[None, "9c8c"]) == decisions()


def test_stakes_of_any_size_give_the_same_decisions():
    def values(unit):
        setup = {"stacks": [200 * unit] * 2, "blinds": [2 * unit, unit]}
        moves = [*LIMPED, f"bet {3 * unit}", "call"]
        return Choices.from_logs(
            [sp.GameRecord("poker", moves, {"players": 2}, None, setup)]
        ).values

    np.testing.assert_allclose(values(0.25), values(5_000))


@pytest.mark.parametrize(
    "agent",
    [
        "sos:depth=2,deals=4,belief=logit",
        "mcts:simulations=20",
        "planner:nodes=200",
        "prob-maxn:depth=1,deals=2",
    ],
)
@pytest.mark.filterwarnings("error::socialpref.SocialprefWarning")
def test_agents_play_without_peeking(agent):
    game = sp.make_game("poker:players=3")
    assert len(sp.play(game, [agent, "random", "random"], 3).records) == 3
    choices = {
        sp.make_agent(agent).choose(game.start({"cards": [*others, "QsJs"]}))
        for others in (["AhAd", "KhKd"], ["7h2d", "8h3d"])
    }
    assert len(choices) == 1


def test_the_picture_has_the_whole_table():
    state = heads_up("AhAd", None).play(*LIMPED, "bet 150")
    svg = sp.report.draw_game(
        sp.GameRecord("poker", [*LIMPED, "bet 150"], {"players": 2}, ["<A>", "B"], {})
    ).svg
    assert all(text in svg for text in ("&lt;A&gt;", "Pot 350", "bet 150", "9,750"))
    assert [*map(move_name, Table.of(state).board)] == [*LIMPED[2:]]
    assert "seat 0: AhAd" in str(state)
    assert "seat 1: ????" in str(state)
