import pickle
from collections import Counter
from dataclasses import replace

import numpy as np
import pytest

import socialpref as sp
from socialpref.inference import Choices, ConditionalLogit
from socialpref.inference.data import from_games
from tests.inference.simulations import NAMES, QUORIDOR, ROWS, league, planted

OPENING = sp.GameRecord("quoridor", ["e2", "b5", "e3h"], players=NAMES)


@pytest.mark.parametrize("game", [QUORIDOR, "pig:players=4,target=20", "spades:hands=open,cards=4"])
def test_each_decision_holds_its_states_options_once_with_their_counts(game):
    [record] = planted(ROWS, 1, game=game)
    choices = Choices.from_logs([record])
    state, decision = sp.make_game(game).start(record.setup or {}), 0
    for index, move in enumerate(record.moves):
        if not state.is_chance:
            moves, scores = state.options()
            scores, one = scores[:, :4], choices[decision]
            assert dict(zip(map(tuple, one.values), one.counts, strict=True)) == Counter(
                map(tuple, scores)
            )
            assert one.values[one.chosen[0]].tolist() == scores[moves.index(move)].tolist()
            assert one.before[0].tolist() == state.scores()[:4].tolist()
            assert (one.move[0], one.own[0]) == (index, state.mover)
            assert choices.players[one.player[0]] == record.players[state.mover]
            assert str(choices.state(decision)) == str(state)
            decision += 1
        state = state.play(move)
    assert decision == len(choices)


def test_live_moves_add_up_to_the_logged_game():
    [record] = planted(ROWS, 1)
    state, parts = sp.make_game(QUORIDOR).start(), []
    for move in record.moves:
        parts.append(Choices.from_move(state, move, record.players))
        state = state.play(move)
    live, logged = Choices.concatenate(parts), Choices.from_logs([record])
    assert live.games == 1
    for name in ("starts", "values", "counts", "chosen", "before", "player", "parties", "code"):
        np.testing.assert_array_equal(getattr(live, name), getattr(logged, name))


def test_a_live_move_must_be_legal_and_chance_is_no_decision():
    with pytest.raises(sp.InputError, match="illegal"):
        Choices.from_move(sp.make_game("quoridor").start(), "e5")
    with pytest.raises(sp.InputError, match="4 seats"):
        Choices.from_move(sp.make_game("quoridor").start(), "e2", ["Ann"])
    rolling = sp.make_game("pig").start().play("roll")
    assert len(Choices.from_move(rolling, rolling.moves()[0])) == 0


def test_the_true_rows_are_left_behind():
    records = [replace(each, extra={"truth": "secret"}) for each in planted(ROWS, 1)]
    [source] = Choices.from_logs(records).sources
    assert records[0].orientations
    assert source.record.orientations is None
    assert not source.record.extra


def test_pieces_keep_their_games_and_other_logs_get_new_ones():
    choices = league()
    joined = Choices.concatenate([choices[:100], choices[np.arange(len(choices)) >= 100]])
    np.testing.assert_array_equal(joined.groups, choices.groups)
    np.testing.assert_array_equal(joined.values, choices.values)
    assert Choices.concatenate([choices, Choices.from_logs([OPENING])]).games == choices.games + 1
    last = choices[np.array([-1])]
    np.testing.assert_array_equal(last.values, choices.values[choices.starts[-2] :])


def test_compact_drops_those_who_are_absent():
    both = Choices.from_logs([OPENING, replace(OPENING, players=["Ed", "Di", "Flo", "Ann"])])
    second = both[both.game == 1].compact()
    assert second.players == ("Ed", "Di", "Flo", "Ann")
    assert second.player.tolist() == [0, 1, 2]
    assert second.game.tolist() == [0, 0, 0]


def test_workers_and_pickles_change_nothing(monkeypatch):
    records = planted(ROWS, 6)
    whole = Choices.from_logs(records)
    monkeypatch.setattr(from_games, "RECORDS_PER_BATCH", 2)
    shared = pickle.loads(pickle.dumps(Choices.from_logs(records, jobs=2)))
    for name in ("values", "player", "parties", "game"):
        np.testing.assert_array_equal(getattr(shared, name), getattr(whole, name))
    assert str(shared.state(len(whole) - 1)) == str(whole.state(len(whole) - 1))


def test_games_of_two_and_of_four_share_a_fit():
    duels = planted(ROWS[:2, :2], 10, game="quoridor:players=2,max_moves=60")
    choices = Choices.concatenate([Choices.from_logs(duels), league()])
    assert choices.parties[0].tolist()[2:] == [-1, -1]
    for spec in ("delta", "logit", "bayes", "teams"):
        estimator = sp.make_estimator(spec).fit(choices[:900])
        assert np.isfinite(estimator.orientation_).all()
        assert np.isfinite(estimator.score(choices[:900:20]))


def test_seats_names_and_their_warnings():
    assert Choices.from_logs([OPENING], by="seat").players[0] == "seat 0"
    robots = Choices.from_logs([replace(OPENING, players=["Bot", "Ann", "Bot", "ann "])])
    assert robots.players == ("Bot", "Ann", "ann")
    warnings = " ".join(ConditionalLogit().fit(robots).result_.warnings)
    assert "'Ann' / 'ann'" in warnings


def test_broken_records_are_skipped_or_stop_a_strict_log(tmp_path):
    path = tmp_path / "games.jsonl"
    sp.write_logs([OPENING, replace(OPENING, moves=["e2", "e2"]), replace(OPENING, moves=[])], path)
    choices = Choices.from_logs(path)
    assert [(entry.place.line, entry.move) for entry in choices.skipped] == [(2, 2), (3, None)]
    with pytest.raises(sp.InputError, match="line 2, move 2"):
        Choices.from_logs(sp.read_logs(path, strict=True))
    with pytest.raises(sp.InputError, match="no game to fit"):
        Choices.from_logs([replace(OPENING, moves=["e9"])])


def test_games_that_are_scored_differently_are_named():
    lead = replace(OPENING, options={"evaluation": "lead"})
    assert "not scored alike" in " ".join(ConditionalLogit().fit([OPENING, lead]).result_.warnings)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"values": [[1.0], [2.0]], "chosen": [2], "sizes": [2]}, "no option 2"),
        ({"values": [[1.0], [2.0]], "chosen": [0, 0], "sizes": [2, 0]}, "sizes"),
        ({"values": [[1.0], [2.0]], "chosen": [0], "sizes": [3]}, "sizes"),
        ({"values": [[1.0], [2.0]], "chosen": [0.5], "sizes": [2]}, "whole numbers"),
        ({"values": [[1.0], [np.inf]], "chosen": [0], "sizes": [2]}, "row 2"),
        ({"values": [["a"]], "chosen": [0], "sizes": [1]}, "numbers"),
        ({"values": [], "chosen": []}, "shape"),
        ({"values": [[[1, 2]]], "chosen": [0], "columns": ["a", "a"]}, "different names"),
        ({"values": [[[1, 2]]], "chosen": [0], "players": ["a", "b"]}, "labels"),
        ({"values": [[[1, 2]]], "chosen": [0], "extras": {"kind": [1, 2]}}, "kind"),
    ],
)
def test_arrays_are_checked(arguments, message):
    with pytest.raises(sp.InputError, match=message):
        Choices.from_arrays(**arguments)


def test_a_log_is_stored_in_bytes_and_read_in_full_width():
    choices = Choices.from_logs(planted(ROWS, 2))
    piece = Choices.concatenate([choices[:40], choices[40:]])
    assert piece.stored("values").itemsize == 1
    assert (piece.values.dtype, piece.player.dtype) == (np.float64, np.int64)
    assert choices.stored("values").itemsize == 1
    np.testing.assert_array_equal(piece.values * 1000, choices.stored("values") * 1000.0)


def test_narrow_and_wide_parts_join_without_loss():
    names = [[f"p{4 * game + seat}" for seat in range(4)] for game in range(70)]
    narrow = [Choices.from_logs([replace(OPENING, players=each)]) for each in names]
    thirds = narrow[0].replace(values=narrow[0].values / 3 + 1e6)
    joined = Choices.concatenate([*narrow, thirds])
    assert [joined.players[at] for at in joined.player[-6:-3]] == names[-1][:3]
    np.testing.assert_array_equal(joined[-3:].values, thirds.values)
