"""The trick engine: notation, deals, play-outs, keys and hidden cards."""

import os
import subprocess
import sys
from collections import Counter, defaultdict
from itertools import combinations

import numpy as np
import pytest
from scipy import stats

from socialpref import InputError, make_game
from socialpref.games.cards.deck import NAMES, cards_in, read_card, read_hand
from socialpref.games.cards.hearts_kernels import PASSED
from socialpref.games.cards.layout import HANDS, HANDS_LEFT

DEAL = ["AT64.A64.J7.KJ96", "K982.Q93.AK8.AQ4", "Q5.T852.96543.73", "J73.KJ7.QT2.T852"]
SETUP = {"deal": DEAL, "contract": "3NT", "declarer": "W"}


def hands(state):
    return tuple(state.words[HANDS : HANDS + state.game.players].tolist())


def play_at_random(state, moves, seed):
    rng = np.random.default_rng(seed)
    history = []
    for _ in range(moves):
        history.append((state.mover, state.random_move(rng)))
        state = state.play(history[-1][1])
    return state, history


@pytest.mark.parametrize(
    ("spellings", "name"),
    [(["SQ", "QS", "Q♠", "♠q", "qs", "Q♠\ufe0f"], "SQ"), (["10H", "TH", "h10", "♡T", "t h"], "HT")],
)
def test_spellings_of_a_card(spellings, name):
    assert {NAMES[read_card(spelling)] for spelling in spellings} == {name}


@pytest.mark.parametrize("text", ["", "S", "S1", "SS", "QQ", "11H", "SQS"])
def test_what_is_no_card(text):
    assert read_card(text) is None


def test_spellings_of_a_hand():
    assert read_hand("A10.-.2.") == read_hand("as, TS 2♦") == read_hand(["SA", "ST", "D2"])


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"deal": DEAL[:3]}, "must list 4 hands"),
        ({"deal": [DEAL[0], *DEAL[:3]]}, "SA is dealt twice"),
        ({"deal": ["A.A.A.A", *DEAL[1:]]}, "N is dealt 4 cards, not 13"),
        ({"deal": ["AA64.A64.J7.KJ96", *DEAL[1:]]}, "once each"),
        ({"deal": [7, *DEAL[1:]]}, "no hand"),
        ({"deal": [[["SA"]], *DEAL[1:]]}, "neither a card nor a hand"),
        ({"contract": "8S"}, "no contract"),
        ({"declarer": 3}, "must be N, E, S or W"),
        ({"trumps": "S"}, "no key 'trumps'"),
    ],
)
def test_bad_setups(change, cause):
    with pytest.raises(InputError, match=cause):
        make_game("bridge").start(SETUP | change)


@pytest.mark.parametrize(
    ("moves", "cause"),
    [
        ("SK", "N does not hold SK"),
        ("S4 HQ", "a revoke: E holds a spade"),
        ("S4 S2 SQ S3 SQ", "SQ has already been played"),
    ],
)
def test_why_a_card_is_illegal(moves, cause):
    with pytest.raises(InputError, match=cause):
        make_game("bridge").start(SETUP).play(*moves.split())


def test_dummy_gives_no_evidence():
    game = make_game("bridge")
    states = [game.start(SETUP).play(*["S4", "S2", "SQ"][:count]) for count in range(4)]
    evidence = game.is_evidence(np.array([state.words for state in states]))
    assert evidence.tolist() == [True, False, True, True]


def test_scores_know_nothing_of_partners():
    """Turning the table by one seat changes every partnership's place, and no value."""
    game = make_game("bridge")
    turned = SETUP | {"deal": DEAL[-1:] + DEAL[:-1], "declarer": "N"}
    _, scores = game.start(SETUP).play("S4").options()
    assert np.array_equal(np.roll(scores, 1, axis=1), game.start(turned).play("S4").options()[1])


def exact_values(state, horizon):
    """Banked scores after ``horizon`` more cards of random play, by plain enumeration."""
    if horizon == 0 or state.is_over:
        return state.scores()
    return np.mean([exact_values(state.play(move), horizon - 1) for move in state.moves()], axis=0)


@pytest.mark.parametrize(
    "spec", ["bridge:cards=3", "hearts:cards=3,passing=none", "spades:cards=3"]
)
@pytest.mark.parametrize("played", [0, 2, 5])
def test_playouts_find_the_mean_of_both_horizons(spec, played):
    banked, history = play_at_random(make_game(spec, evaluation="banked").start(), played, seed=1)
    state = make_game(spec, playouts=10_000).start().play(*[move for _, move in history])
    exact = (exact_values(banked, -played % 4) + exact_values(banked, 12)) / 2
    assert state.scores()[:4] == pytest.approx(exact[:4], abs=0.1 if "hearts" in spec else 0.015)


@pytest.mark.verify
def test_playouts_are_the_same_without_special_instructions(tmp_path):
    code = "import socialpref as sp; print(sp.make_game('bridge').start().scores().tolist())"
    plain = {
        "NUMBA_CPU_NAME": "generic",
        "NUMBA_CPU_FEATURES": "",
        "NUMBA_CACHE_DIR": str(tmp_path),
    }
    printed = subprocess.check_output([sys.executable, "-c", code], env=os.environ | plain)
    assert printed.decode().strip() == str(make_game("bridge").start().scores().tolist())


@pytest.mark.parametrize(
    "spec", ["bridge:cards=3", "hearts:players=3,cards=4,passing=none", "spades:players=3,cards=4"]
)
def test_equal_keys_mean_equal_futures_and_transpositions_are_found(spec):
    futures, orders = defaultdict(set), defaultdict(set)

    def visit(state):
        future = hash(
            (state.mover, *state.scores(), *[(m, visit(state.play(m))) for m in state.moves()])
        )
        futures[state._call("key")].add(future)
        orders[state._call("key")].add(state.words.tobytes())
        return future

    visit(make_game(spec, evaluation="banked").start(seed=2))
    assert max(map(len, futures.values())) == 1
    assert max(map(len, orders.values())) > 1


@pytest.mark.parametrize(
    "spec", ["bridge", "hearts:passing=none", "spades:players=3,bidding=players", "spades:cards=10"]
)
def test_a_sample_could_have_been_played_the_same_way(spec):
    game = make_game(spec)
    for seed in range(20):
        setup = game.draw_setup(np.random.default_rng(seed))
        state, history = play_at_random(game.start(setup), 2 * seed, seed)
        sample = state.sample_hidden(seed % game.players, seed)
        assert hands(sample)[seed % game.players] == hands(state)[seed % game.players]
        deal = [[NAMES[card] for card in cards_in(hand)] for hand in hands(sample)]
        for seat, move in history:
            deal[seat] += [move] * (read_card(move) is not None)
        again = game.start(setup | {"deal": deal}).play(*[move for _, move in history])
        assert hands(again) == hands(sample)


def test_samples_are_uniform_over_the_possible_deals():
    game = make_game("spades:players=3,cards=17,must_break=false")
    state, history = play_at_random(game.start(seed=5), 42, seed=5)
    voids = defaultdict(set)
    for start in range(0, len(history), 3):
        led = history[start][1][0]
        for seat, move in history[start : start + 3]:
            voids[seat] |= {led} - {move[0]}
    seen = {move for _, move in history} | {NAMES[card] for card in cards_in(hands(state)[0])}
    unseen = set(NAMES.values()) - seen
    possible = {
        (hands(state)[0], read_hand(first), read_hand(second))
        for first in combinations(unseen, 3)
        for second in combinations(unseen - set(first), 3)
        if not voids[1] & {card[0] for card in first}
        and not voids[2] & {card[0] for card in second}
    }
    assert 5 < len(possible) < 140
    counts = Counter(hands(state.sample_hidden(0, seed)) for seed in range(5000))
    assert set(counts) == possible
    assert stats.chisquare(list(counts.values())).pvalue > 0.001


def test_dummy_is_seen_only_after_the_lead():
    start = make_game("bridge").start(SETUP)
    assert hands(start.sample_hidden(0, 1))[1] != hands(start)[1]
    assert hands(start.play("S4").sample_hidden(0, 1))[1] == read_hand(DEAL[1])


def test_passed_cards_stay_with_their_receiver():
    state, history = play_at_random(make_game("hearts").start(), 12, seed=0)
    passed = read_hand([move for seat, move in history if seat == 0])
    samples = [state.sample_hidden(0, seed) for seed in range(20)]
    assert all(hands(sample)[1] & passed == passed for sample in samples)
    assert len({sample.words[PASSED + 1] for sample in samples}) > 15


@pytest.mark.parametrize("spec", ["bridge", "hearts", "hearts:players=3", "spades:cards=7"])
def test_a_sample_keeps_no_trace_of_the_unseen(spec):
    game = make_game(spec)
    for seed in range(min(27, game.max_length - 2 * game.players)):  # Two cards each stay unseen.
        state, _ = play_at_random(game.start(seed=seed), seed, seed)
        for seat in range(game.players):
            samples = (state.sample_hidden(seat, draw) for draw in range(100))
            other = next(each for each in samples if hands(each) != hands(state))
            assert np.array_equal(
                other.sample_hidden(seat, 2).words, state.sample_hidden(seat, 2).words
            )


def test_open_hands_hide_nothing():
    state = make_game("spades:hands=open").start()
    assert not state.game.hidden
    assert state.sample_hidden(0, 1) is state


def test_the_horizon_is_the_end_of_the_hand():
    game = make_game("spades:players=3,cards=2,target=300")
    state = game.start()
    assert play_at_random(state, 6, seed=0)[0].is_chance
    assert play_at_random(game.horizon(state), 6, seed=0)[0].is_over
    assert state.words[HANDS_LEFT] == game.max_hands
