import csv

import numpy as np
import pytest

import socialpref as sp
from socialpref.logs.replay import replay_all
from socialpref.rules.perft import perft

FORCED_PASS = (
    "e2 b5 e8 h5 e1 c5 e9 g5 d1v d5 e8 f5 e1v e5 e9 f4 a8h e4 e8 f3 c8h e3 e9 a6h g8h e2 e8 e3"
)


def position(moves, spec="quoridor"):
    return sp.make_game(spec).start().play(*moves.split())


@pytest.mark.parametrize("players", [2, 4])
def test_published_move_counts(data, players):
    with (data / "quoridor" / f"perft-{players}-players.csv").open() as file:
        rows = list(csv.DictReader(file))
    assert len(rows) == 16
    for row in rows:
        spec = f"quoridor:players={players},side_step={row.get('side_step', 'blocked')}"
        state = position(row["moves"], spec)
        assert [perft(state, d) for d in (1, 2, 3)] == [int(row[f"perft{d}"]) for d in (1, 2, 3)]
        if "pawn_moves" in row:
            steps = [move for move in state.moves() if move[-1] not in "hv"]
            assert sorted(steps) == row["pawn_moves"].split()


def test_engine_games_replay_to_a_win(data):
    path = data / "quoridor" / "two-player-games.txt"
    replays = list(replay_all(sp.read_logs(path, game="quoridor:players=2", strict=True)))
    assert [len(each.state(-1).winners()) for each in replays] == [1] * 54


def test_the_opening_counts(cli):
    assert cli("perft", "quoridor", "--depth", 3, "--json").json["count"] == 2_062_065
    assert cli("perft", "quoridor", "--depth", 0).out == "1\n"


def test_a_boxed_in_pawn_passes():
    assert position(FORCED_PASS).moves() == ["pass"]


@pytest.mark.parametrize(("players", "size"), [(2, 9), (4, 9), (4, 5), (2, 11)])
def test_legal_moves_agree_with_openspiel(players, size):
    pyspiel = pytest.importorskip("pyspiel")
    parameters = {"players": players, "board_size": size, "wall_count": 20 // players}
    theirs = pyspiel.load_game("quoridor", parameters)
    ours = sp.make_game("quoridor:side_step=wall,flipped=true", players=players, size=size)
    rng, positions = np.random.default_rng(size), 0
    while positions < 1000:
        state, other = ours.start(), theirs.new_initial_state()
        for _ in range(70):
            if state.is_over:
                assert other.is_terminal()
                break
            actions = {other.action_to_string(action): action for action in other.legal_actions()}
            if state.moves() == ["pass"]:
                actions = dict(zip(["pass"], actions.values(), strict=True))
            assert sorted(state.moves()) == sorted(actions)
            # Mostly good pawn moves, so that pawns meet and jump.
            moves, scores = state.options()
            hurry = rng.random() < 0.6
            move = moves[scores[:, state.mover].argmax()] if hurry else state.random_move(rng)
            state = state.play(move)
            other.apply_action(actions[move])
            positions += 1


def plain_distances(board):
    """Breadth-first search on squares, with walls as forbidden steps."""
    last, blocked = board.size - 1, set()
    for wall in board.walls:
        x, y = ord(wall[0]) - ord("a"), int(wall[1:-1]) - 1
        for offset in (0, 1):
            if wall[-1] == "h":
                blocked.add(frozenset([(x + offset, y), (x + offset, y + 1)]))
            else:
                blocked.add(frozenset([(x, y + offset), (x + 1, y + offset)]))
    for pawn, (axis, goal) in zip(board.pawns, [(1, last), (0, last), (1, 0), (0, 0)], strict=True):
        reached, steps = {(ord(pawn[0]) - ord("a"), int(pawn[1:]) - 1)}, 0
        while not any(square[axis] == goal for square in reached):
            steps += 1
            reached |= {
                (a, b)
                for x, y in reached
                for a, b in ((x + 1, y), (x - 1, y), (x, y + 1), (x, y - 1))
                if 0 <= a <= last and 0 <= b <= last and frozenset([(x, y), (a, b)]) not in blocked
            }
        yield steps


@pytest.mark.parametrize("size", [4, 9, 11])
def test_every_option_is_scored_by_shortest_routes(size):
    game, lead = (sp.make_game("quoridor", size=size, evaluation=e) for e in ("distance", "lead"))
    rng, state, twin = np.random.default_rng(size), game.start(), lead.start()
    for ply in range(24):
        if state.is_over:
            break
        moves, scores = state.options()
        for move, row in zip(moves, scores, strict=True) if ply % 8 == 7 else ():
            distances = plain_distances(game.board(state.play(move)))
            assert row.tolist() == [-steps if steps else 20 for steps in distances]
        assert (twin.options()[1] == 2 * scores - scores.sum(axis=1, keepdims=True)).all()
        move = state.random_move(rng)
        state, twin = state.play(move), twin.play(move)


@pytest.mark.parametrize("winner", range(4))
def test_whichever_seat_wins_is_paid(winner):
    state = sp.make_game("quoridor:walls=0").start()
    while not state.is_over:
        moves, scores = state.options()
        own = scores[:, state.mover]
        state = state.play(moves[own.argmax() if state.mover == winner else own.argmin()])
    assert state.winners() == [winner]
    assert state.scores()[winner] == 20


def test_the_move_cap_is_a_draw():
    state = position("e2 b5", "quoridor:max_moves=2")
    assert (state.is_over, state.winners()) == (True, [])


@pytest.mark.parametrize(
    ("moves", "reason"),
    [
        ("e8", "can reach d1, f1, e2; if the board is upside down.*flipped=true"),
        ("e3h e3v", "runs into the wall e3h"),
        ("e3h f3h", "runs into the wall e3h"),
        ("d1v e1v e2h", "cut a pawn off"),
        ("pass", "only when there is no other move"),
        ("j4", "no move here"),
    ],
)
def test_an_illegal_move_is_explained(moves, reason):
    with pytest.raises(sp.InputError, match=reason):
        position(moves)


def test_a_flipped_log_is_the_same_game():
    assert (
        position("e8 b5 c6h", "quoridor:flipped=true").words == position("e2 b5 c3h").words
    ).all()


def test_the_board_draws_itself():
    assert str(position("a1h a3v", "quoridor:players=2,size=4,walls=2")).splitlines() == [
        " 4  · ┃ ·   1   ·",
        "      ┃",
        " 3  · ┃ ·   ·   ·",
        "",
        " 2  ·   ·   ·   ·",
        "    ━━━━━",
        " 1  ·   ·   0   ·",
        "    a   b   c   d",
        "walls left: 1, 1; seat 0 to move",
    ]


@pytest.mark.parametrize("options", ["players=3", "size=12", "size=2", "walls=-1", "max_moves=0"])
def test_impossible_options_are_refused(options):
    with pytest.raises(sp.InputError, match=options.partition("=")[0]):
        sp.make_game(f"quoridor:{options}")


@pytest.mark.parametrize("options", ["", "players=2,evaluation=lead", "size=3", "size=11,walls=30"])
def test_the_contract_holds(options):
    assert sp.check_game(f"quoridor:{options}", games=2) is None


@pytest.mark.parametrize(
    "options", ["size=5,walls=4", "size=11,walls=15,evaluation=lead", "players=2"]
)
def test_options_in_a_maze_are_the_scores_after_each_move(options):
    """``options`` finds each wall's detour from partial floods, and ``scores`` floods afresh."""
    game, rng = sp.make_game(f"quoridor:{options},max_moves=60"), np.random.default_rng(0)
    for _ in range(3):
        state = game.start()
        while not state.is_over:
            moves, scores = state.options()
            assert moves == state.moves()
            assert scores.tolist() == [state.play(move).scores().tolist() for move in moves]
            state = state.play(state.random_move(rng))
