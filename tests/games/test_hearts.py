import numpy as np
import pytest

from socialpref import InputError, make_game
from socialpref.games.cards.deck import NAMES, cards_in, read_hand
from socialpref.games.cards.layout import HANDS

ALL = "AKQJT98765432"


def deal_around(*given):
    """These hands, with the other cards dealt in order to the other seats."""
    rest = [name for card, name in NAMES.items() if not sum(map(read_hand, given)) >> card & 1]
    return [*given, *(rest[at : at + 13] for at in range(0, len(rest), 13))]


def start(*given, **options):
    return make_game("hearts:passing=none", **options).start({"deal": deal_around(*given)})


def play_lowest(state):
    while state.mover >= 0:
        state = state.play(state.moves()[0])
    return state


def test_no_points_on_the_first_trick():
    state = start(f"...{ALL}", "Q.AKQJT987654.4.").play("C2")
    assert state.moves() == ["D4"]
    with pytest.raises(InputError, match="first trick"):
        state.play("SQ")


def test_a_hand_of_nothing_but_points_may_throw_any():
    assert len(start(f"...{ALL}", "Q.AKQJT9876543..").play("C2").moves()) == 13


def test_hearts_are_not_led_until_broken():
    state = start(".AKQJT987654..A9", "AK...KQJT8765432").play("C2", "D2")
    state = state.play(state.moves()[-1], "CA")
    assert state.moves() == ["C9"]
    with pytest.raises(InputError, match="not broken"):
        state.play("H5")


def test_a_leader_with_nothing_but_hearts_may_lead_them():
    state = start(".AKQJT9876543..A", "A...KQJT98765432").play("C2", "D2")
    assert len(state.play(state.moves()[-1], "CA").moves()) == 12


def test_the_lowest_club_opens():
    with pytest.raises(InputError, match="C2 must be led first"):
        start(f"...{ALL}").play("C3")


@pytest.mark.parametrize(
    ("options", "scores"),
    [
        ({}, [0, -26, -26, -26]),
        ({"moon": False}, [-26, 0, 0, 0]),
        ({"moon": False, "score": "others"}, [0, 26, 26, 26]),
        ({"jack_bonus": True}, [10, -26, -26, -26]),
        ({"no_trick_bonus": True}, [0, -26, -26, -26]),
        ({"no_trick_bonus": True, "moon": False}, [-26, 5, 5, 5]),
    ],
)
def test_taking_everything(options, scores):
    assert play_lowest(start(f"...{ALL}", **options)).scores().tolist() == scores


def test_three_play_without_the_two_of_diamonds():
    deal = make_game("hearts:players=3").draw_setup(np.random.default_rng(0))["deal"]
    dealt = sum(map(read_hand, deal))
    assert set(NAMES.values()) - {NAMES[card] for card in cards_in(dealt)} == {"D2"}


def test_the_lectures_scoring_has_its_bounds():
    low, high = make_game("hearts:players=3,moon=false,score=others").start().bounds()
    assert (low.tolist(), high.tolist()) == ([0] * 3, [26] * 3)


@pytest.mark.parametrize(("players", "offsets"), [(4, [1, 3, 2, 0, 1]), (3, [1, 2, 0, 1])])
def test_passing_rotates(players, offsets):
    game = make_game("hearts:target=100", players=players)
    for hand, offset in enumerate(offsets, 1):
        state = game.start({**game.draw_setup(np.random.default_rng(0)), "hand": hand})
        card = next(cards_in(int(state.words[HANDS])))
        while "passing" in str(state):
            state = state.play(state.moves()[0])
        assert state.words[HANDS + offset] >> card & 1


def test_a_game_goes_on_until_someone_reaches_the_target():
    game, deal = make_game("hearts:passing=none,target=100"), deal_around(f"...{ALL}")
    assert play_lowest(game.start({"deal": deal, "points": [90, 73, 0, 0]})).is_chance
    end = play_lowest(game.start({"deal": deal, "points": [90, 74, 0, 1]}))
    assert (end.scores().tolist(), end.winners()) == ([-90, -100, -26, -27], [2])
