"""Random games played in step with OpenSpiel: the same mover, moves and result."""

import random

import pytest

from socialpref import make_game
from socialpref.games.cards.deck import NAMES, read_card
from socialpref.games.cards.layout import TABLE

pyspiel = pytest.importorskip("pyspiel")

SIZES = pytest.mark.parametrize("games", [30, pytest.param(2000, marks=pytest.mark.verify)])


def named_actions(theirs):
    names = {theirs.action_to_string(action): action for action in theirs.legal_actions()}
    return {NAMES.get(read_card(name), name.lower()): action for name, action in names.items()}


def deal(theirs, rng):
    """OpenSpiel deals round the table from seat 0."""
    hands = [[], [], [], []]
    for count in range(52):
        name, action = rng.choice(list(named_actions(theirs).items()))
        hands[count % 4].append(name)
        theirs.apply_action(action)
    return hands


def play_in_step(ours, theirs, choose, legal=lambda state: state.moves()):
    while not theirs.is_terminal():
        actions = named_actions(theirs)
        assert (ours.mover, set(legal(ours))) == (theirs.current_player(), set(actions))
        move = choose(list(actions))
        ours = ours.play(move)
        theirs.apply_action(actions[move])
    assert ours.is_over
    return ours


@SIZES
def test_hearts(games):
    rng = random.Random(0)
    their_names = {
        "must_break": "must_break_hearts",
        "queen_breaks": "qs_breaks_hearts",
        "jack_bonus": "jd_bonus",
        "no_trick_bonus": "avoid_all_tricks_bonus",
    }
    for _ in range(games):
        options = {name: rng.random() < 0.5 for name in their_names}
        strict = rng.random() < 0.5
        parameters = {their_names[name]: value for name, value in options.items()}
        parameters["no_pts_on_first_trick"] = strict
        theirs = pyspiel.load_game("hearts", parameters).new_initial_state()
        direction = rng.randrange(4)
        theirs.apply_action(direction)
        passing = ("none", "left", "across", "right")[direction]
        game = make_game("hearts", passing=passing, first_trick_points=not strict, **options)
        ours = play_in_step(game.start({"deal": deal(theirs, rng)}), theirs, rng.choice)
        assert (26 + ours.scores()).tolist() == theirs.returns()


@SIZES
def test_spades(games):
    rng = random.Random(0)
    game = make_game("spades:bidding=players,objective=points")
    reference = pyspiel.load_game("spades(use_mercy_rule=False,win_threshold=9999)")

    def choose(moves):
        return rng.choice(moves[:5] if moves[0] == "nil" and rng.random() < 0.9 else moves)

    def legal(state):
        """In OpenSpiel 2.0, spades never count as broken."""
        others = [move for move in state.moves() if not move.startswith("S")]
        return others if others and not state.words[TABLE] else state.moves()

    for _ in range(games):
        theirs = reference.new_initial_state()
        ours = play_in_step(game.start({"deal": deal(theirs, rng)}), theirs, choose, legal)
        assert ours.scores()[:4].tolist() == theirs.returns()


@SIZES
def test_bridge(games):
    rng = random.Random(0)
    game = make_game("bridge")
    reference = pyspiel.load_game("bridge(use_double_dummy_result=False)")
    for _ in range(games):
        theirs = reference.new_initial_state()
        hands, declarer = deal(theirs, rng), rng.randrange(4)
        strain = rng.randrange(5)
        passing, one_club = 52, 55
        for action in [passing] * declarer + [one_club + strain] + [passing] * 3:
            theirs.apply_action(action)
        setup = {"deal": hands, "contract": f"1{'CDHSN'[strain]}", "declarer": "NESW"[declarer]}
        ours = game.start(setup)
        while not theirs.is_terminal():
            actions = {
                name.translate(str.maketrans("♣♦♥♠", "CDHS")): action
                for name, action in named_actions(theirs).items()
            }
            assert set(ours.moves()) == set(actions)
            move = rng.choice(list(actions))
            ours = ours.play(move)
            theirs.apply_action(actions[move])
        assert ours.winners() == [seat for seat in range(4) if theirs.returns()[seat] > 0]


@SIZES
def test_pig(games):
    rng = random.Random(0)
    for _ in range(games):
        players, target, sides = rng.randint(2, 5), rng.randint(5, 40), rng.randint(2, 8)
        limit = rng.choice([20, 1000])
        parameters = {"players": players, "winscore": target, "diceoutcomes": sides}
        theirs = pyspiel.load_game("pig", {**parameters, "horizon": limit}).new_initial_state()
        ours = make_game(
            "pig", players=players, target=target, sides=sides, max_moves=limit
        ).start()
        while not theirs.is_terminal():
            names = [theirs.action_to_string(action) for action in theirs.legal_actions()]
            assert ours.moves() == [name.replace("stop", "hold").split()[-1] for name in names]
            assert ours.mover == theirs.current_player()
            index = rng.randrange(len(names))
            ours = ours.play(ours.moves()[index])
            theirs.apply_action(theirs.legal_actions()[index])
        assert ours.is_over
        assert ours.winners() == [seat for seat in range(players) if theirs.returns()[seat] > 0]


def whole_turns(theirs):
    """OpenSpiel makes each hop a move. Map (first hole, last hole) to the state after the turn."""
    seat, turns = theirs.current_player(), {}
    pending = [(None, None, theirs)]
    while pending:
        start, end, state = pending.pop()
        for action in state.legal_actions():
            child, name = state.child(action), state.action_to_string(action)
            if name.lower() == "pass":
                turns[start, end] = child
                continue
            source, target = map(int, name.replace("=>", "->").split("->"))
            origin = source if start is None else start
            if child.current_player() != seat:
                turns[origin, target] = child
            elif (origin, target) not in turns:
                pending.append((origin, target, child))
    return turns


@pytest.mark.parametrize("games", [4, pytest.param(2000, marks=pytest.mark.verify)])
def test_chinese_checkers(games):
    """Players mostly go forward, and so meet in the middle. One game in twenty is played out."""
    rng = random.Random(0)
    for number in range(games):
        players = (2, 3, 4, 6)[number % 4]
        options = {"leave_target": True, "blockers": "block", "evaluation": "distance"}
        game = make_game("chinese-checkers", players=players, **options)
        parameters = {"players": players, "max_moves": 10_000}
        ours, theirs = (
            game.start(),
            pyspiel.load_game("chinese_checkers", parameters).new_initial_state(),
        )
        for _ in range(400 if number < games // 20 + 2 else 30):
            turns = whole_turns(theirs)
            moves, scores = ours.options()
            assert ours.mover == theirs.current_player()
            assert {divmod(game.move_code(move), 128) for move in moves} == set(turns)
            gains = [gain + rng.gauss(0, 0.5) for gain in scores[:, ours.mover]]
            move = moves[gains.index(max(gains))]
            ours, theirs = ours.play(move), turns[divmod(game.move_code(move), 128)]
            assert ours.is_over == theirs.is_terminal()
            if ours.is_over:
                assert theirs.returns()[ours.winners()[0]] > 0
                break
