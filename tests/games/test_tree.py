import json

import pytest

import socialpref as sp

TREE = {"player": 0, "children": [[2, 0, 0], {"player": 1, "children": [[3, 5, 0], [0, 1, 9]]}]}


def test_a_tree_file_is_a_game(tmp_path):
    path = tmp_path / "tree.json"
    path.write_text(json.dumps(TREE))
    start = sp.make_game(f"tree:file={path}").start()
    assert start.moves() == ["0", "1"]
    assert start.play("1", "1").scores().tolist() == [0, 1, 9]
    assert start.play("1", "1").winners() == [2]
    assert [side.tolist() for side in start.bounds()] == [[0, 0, 0], [3, 5, 9]]
    assert str(start) == "player 0\n0: (2, 0, 0)\n1: player 1\n   0: (3, 5, 0)\n   1: (0, 1, 9)"
    sp.check_game(start.game)


def test_a_constant_sum_is_found_from_the_leaves():
    assert sp.make_game("tree", root=TREE).constant_sum is None
    assert sp.make_game("tree", root={"player": 1, "children": [[1, 9], [4, 6]]}).constant_sum == 10


def test_chance_has_its_probabilities():
    root = {"player": "chance", "probabilities": [0.25, 0.75], "children": [[4, 0], [0, 4]]}
    start = sp.make_game("tree", root=root).start()
    assert start.chances() == {"0": 0.25, "1": 0.75}
    assert start.scores().tolist() == [1, 3]


@pytest.mark.parametrize(
    ("children", "message"),
    [
        ([], 'at the root: "children" must be a list'),
        ([[1, 2], [1]], "after the moves 0: 2 scores"),
        ([[1, float("inf")]], "after the moves 0: a leaf must be a list of finite numbers"),
        ([[1, 2], "a"], "after the moves 1: a leaf must be"),
        ([{"player": 2, "children": [[1, 2]]}], "player 2, but the leaves score only 0 to 1"),
        ([{"player": -1, "children": [[1, 2]]}], '"player" must be a seat'),
        ([{"player": 0, "children": [[1, 2], [1, 2, 3]]}, [1, 2]], "after the moves 0 0"),
    ],
)
def test_a_broken_tree_is_refused_at_its_place(children, message):
    with pytest.raises(sp.InputError, match=message):
        sp.make_game("tree", root={"player": 0, "children": children})
