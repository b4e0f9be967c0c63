"""Matches between users' own agents, and of users' own games."""

import threading
from types import MappingProxyType

import pytest

import socialpref as sp
from socialpref.logs.replay import replay, replay_all
from tests import toys


class Duel(toys.Nim):
    """Two seats take one stone in turn, so whoever starts takes the third and wins."""

    players = 2

    def start(self):
        return 0

    def mover(self, state):
        return None if state == 3 else state % 2

    def moves(self, state):
        return ["left", "right"]

    def play(self, state, move):
        return state + 1

    def evaluate(self, state):
        return [state, 0]


class SoreLoser:
    def __init__(self, when):
        self.when = when

    def begin(self, game, seat, players, rng):
        self.seat = seat

    def choose(self, state):
        self.sulk("choose")
        return "nonsense" if self.seat and self.when == "illegally" else "left"

    def observe(self, state, move):
        self.sulk("observe")

    def sulk(self, moment):
        if self.seat and moment == self.when:
            raise RuntimeError("not playing")


@pytest.mark.filterwarnings("ignore::socialpref.SocialprefWarning")
@pytest.mark.parametrize("when", ["choose", "observe", "illegally"])
def test_breaking_off_a_lost_game_gains_nothing(when, tmp_path):
    match, log = (Duel, [SoreLoser(when), "random"], 8), tmp_path / "games.jsonl"
    result = sp.play(*match, out=log)
    assert [(row.wins, row.games) for row in result.standings] == [(4, 8), (4, 8)]
    assert (len(result.failures), result.draws) == (4, 0)
    assert sp.play(*match, out=log, resume=True) == result


class Trio(Duel):
    """All three seats are level until the last stone is taken."""

    players = 3

    def evaluate(self, state):
        return [state == 3, 0, 0]

    def mover(self, state):
        return None if state == 3 else state


@pytest.mark.filterwarnings("ignore::socialpref.SocialprefWarning")
def test_breaking_off_a_level_game_denies_nobody_a_win():
    sore, *others = sp.play(Trio, [SoreLoser("choose"), "random", "random"], 6).standings
    assert (sore.wins, sore.games) == (2, 6)
    assert all(row.wins >= 2 for row in others)


class Pile(Duel):
    """The setup says how many stones are gone already."""

    def draw_setup(self, rng):
        return rng.integers(1)

    def start(self, gone):
        return int(gone)


def test_a_setup_of_zero_survives_numpy_and_the_command(cli, tmp_path):
    sp.play(Pile, ["random"] * 2, 1, out=tmp_path / "game.jsonl")
    assert [record.setup for record in sp.read_logs(tmp_path / "game.jsonl")] == [0]
    game = f"python:class={__name__}:Pile"
    counts = [cli("perft", game, "--depth", 2, "--setup", gone).out.strip() for gone in (0, 2)]
    assert counts == ["4", "0"]


@pytest.mark.parametrize("setup", [0, 0.0, False, "", [], {}, None, 7, [0], {"a": 0}])
def test_any_setup_is_replayed_as_it_was_drawn(setup, tmp_path):
    started = []

    class Dealt(Duel):
        def draw_setup(self, rng):
            return setup

        def start(self, drawn):
            started.append(repr(drawn))
            return 0

    (record,) = sp.play(Dealt, ["random"] * 2, 1).records
    sp.write_logs([record], tmp_path / "game.jsonl")
    replay(record)
    list(replay_all(sp.read_logs(tmp_path / "game.jsonl", game=Dealt, strict=True)))
    assert len(started) >= 3
    assert set(started) == {repr(setup)}


def test_records_of_a_class_are_fitted_as_they_are_but_their_log_needs_the_game(tmp_path):
    records = sp.play(toys.Nim, ["random"] * 3, 6).records
    assert sp.make_estimator("logit").fit(records).result_.games == 6
    sp.write_logs(records, tmp_path / "games.jsonl")
    with pytest.raises(sp.InputError, match="loads code"):
        sp.make_estimator("logit").fit(tmp_path / "games.jsonl")


def holding(make_part, *, in_place=False):
    class Position:
        __slots__ = ("made", "myself", "part")

        def __init__(self, made):
            self.made, self.part, self.myself = made, make_part(), self

    class Held(Duel):
        def start(self):
            return Position(0)

        def mover(self, state):
            return super().mover(state.made)

        def play(self, state, move):
            following = Position(state.made + 1)
            state.made += in_place
            return following

        def evaluate(self, state):
            return [state.made, 0]

    return Held


@pytest.mark.parametrize(
    "make_part",
    [threading.Lock, lambda: lambda: 0, lambda: (n for n in [1]), lambda: MappingProxyType({})],
)
def test_a_state_that_cannot_be_pickled_is_checked_like_any_other(make_part):
    sp.check_game(holding(make_part), games=1)
    with pytest.raises(sp.InputError, match="changed the state"):
        sp.check_game(holding(make_part, in_place=True), games=1)
