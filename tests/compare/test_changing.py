"""Simulated players whose rows change."""

import pytest

import socialpref as sp
from socialpref.base.errors import SpecError

NAMES = ["Ann", "Ben", "Cy", "Di"]
STEPS = ["e2", "b5", "e8", "h5"]
WALL_ON_ANN = "e2h"  # Once she is on e2.


def watch(spec, moves, agent=None, names=NAMES):
    """Ann's row after each move."""
    game = sp.make_game("quoridor")
    agent = agent or sp.make_agent(spec)
    agent.begin(game, names.index("Ann"), names)
    state, rows = game.start(), []
    for move in moves:
        agent.observe(state, move)
        state = state.play(move)
        rows.append(agent.orientation.tolist())
    agent.finish(state)
    return rows


def test_a_grudge_falls_on_the_offender_alone_and_runs_out():
    moves = ["e2", WALL_ON_ANN, "e8", "h5", "d2", "b5", "e7", "g5", "d3", "c5"]
    rows = watch("grudge:lasts=2,strength=0.5", moves)
    assert rows[0] == [1, 0, 0, 0]
    assert rows[1] == rows[8] == [1, -0.5, 0, 0]
    assert rows[9] == [1, 0, 0, 0]
    assert watch("grudge:lasts=none", moves)[-1] == [1, -1, 0, 0]


def test_a_reciprocator_returns_favours_and_harms():
    rows = watch("reciprocator:rate=0.5", ["e2", WALL_ON_ANN, "e8", "h5", "d2", "b5"])
    assert rows[3] == [1, -0.5, 0.5, 0.5]
    assert rows[5] == [1, 0.25, 0.5, 0.5]


@pytest.mark.parametrize(("remember", "later"), [(False, [1, 0, 0, 0]), (True, [1, 0, 0, -1])])
def test_a_remembered_grudge_follows_the_name_to_another_seat(remember, later):
    agent = sp.make_agent("grudge", remember=remember)
    watch(None, ["e2", WALL_ON_ANN], agent)
    assert agent.carries_over is remember
    assert watch(None, ["e2"], agent, ["Ann", "Di", "Cy", "Ben"]) == [later]


def test_a_grudge_changes_the_move():
    game = sp.make_game("quoridor")
    moves = ["e2", WALL_ON_ANN, "e8", "h5"]
    agent = sp.make_agent("grudge:depth=1,strength=3")
    agent.begin(game, 0, NAMES)
    for made, move in enumerate(moves):
        agent.observe(game.start().play(*moves[:made]), move)
    state = game.start().play(*moves)
    assert state.play(agent.choose(state)).scores()[1] < state.scores()[1]


def test_hidden_hands_are_judged_only_after_the_hand():
    agents = ["reciprocator:depth=1,deals=1,remember=true,name=Ann"] + ["random"] * 3
    first, second = sp.play("hearts:cards=5", agents, 2).records
    assert [change[0] for change in first.extra["orientation_changes"]] == [len(first.moves)]
    assert sum(map(bool, second.orientations[second.players.index("Ann")])) > 1


def test_a_switcher_turns_friends_into_foes_in_every_game():
    agent = sp.make_agent("switcher:row=(Ben=0.5,others=-1),after_moves=3")
    for _ in range(2):
        rows = watch(None, STEPS, agent)
        assert rows[1] == [1, 0.5, -1, -1]
        assert rows[2] == rows[3] == [1, -0.5, 1, 1]
    assert not agent.carries_over


def test_a_switch_after_some_games_is_for_good_and_is_logged():
    switcher = "switcher:name=Ann,depth=1,row=(Ben=1),then=(Cy=1),after_games=5,after_moves=2"
    others = [f"random:name={name}" for name in NAMES[1:]]
    records = sp.play("quoridor:max_moves=4", [switcher, *others], 8, jobs=2).records

    def friend(record, row):
        return [
            name
            for name, weight in zip(record.players, row, strict=True)
            if weight and name != "Ann"
        ]

    firsts = [friend(each, each.orientations[each.players.index("Ann")]) for each in records]
    assert firsts == [["Ben"]] * 6 + [["Cy"]] * 2
    [(made, _, row)] = records[5].extra["orientation_changes"]
    assert (made, friend(records[5], row)) == (2, ["Cy"])


@pytest.mark.parametrize(
    "spec",
    ["grudge:lasts=0", "grudge:strength=-1", "reciprocator:rate=2", "switcher:after_games=-1"],
)
def test_bad_keys_are_refused(spec):
    with pytest.raises(SpecError, match="must be"):
        sp.make_agent(spec)
