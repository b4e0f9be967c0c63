import json

import numpy as np
import pytest

import socialpref as sp
from socialpref.agents.witness import Witness
from socialpref.orientation import angle

NAMES = ["Ann", "Ben", "Cy", "Di"]
ROWS = ["(Ben=1)", "(Ann=1)", "(Di=-1)", "(self=1)"]


@pytest.fixture(scope="module")
def records():
    agents = [f"sos:depth=1,precision=3,name={n},row={r}" for n, r in zip(NAMES, ROWS, strict=True)]
    return sp.play("quoridor", agents, 24).records


@pytest.fixture(scope="module")
def fit_file(records, tmp_path_factory):
    path = tmp_path_factory.mktemp("fits") / "fit.json"
    sp.make_estimator("logit").fit(records).result_.save(path)
    return path


def seated(agent, players=NAMES, seat=0, game="quoridor", **options):
    agent = sp.make_agent(agent, **options)
    agent.begin(sp.make_game(game), seat, players)
    return agent


def test_a_saved_fit_is_found_by_name_whatever_the_seats(fit_file):
    matrix = seated(f"sos:belief={fit_file}", NAMES[::-1]).assumed_matrix()
    assert angle(matrix, [[1, 0, 0, 0], [-1, 1, 0, 0], [0, 0, 1, 1], [0, 0, 1, 1]]).max() < 15


def test_a_fitted_estimator_gives_what_its_file_does(records, fit_file):
    direct = seated("sos", belief=sp.make_estimator("logit").fit(records)).assumed_matrix()
    np.testing.assert_allclose(direct, seated("sos", belief=fit_file).assumed_matrix(), atol=1e-6)


def test_a_stranger_gets_a_warning_and_the_prior(fit_file):
    with pytest.warns(sp.SocialprefWarning, match="no player 'Eve'"):
        agent = seated(f"sos:belief={fit_file}", [*NAMES[:3], "Eve"])
    assert agent.assumed_matrix()[3].tolist() == [0, 0, 0, 1]


@pytest.mark.filterwarnings("error")
def test_a_pooled_fit_knows_everyone(records):
    pooled = sp.make_estimator("logit:pool=true").fit(records)
    matrix = seated("sos", belief=pooled).assumed_matrix()
    assert matrix[1, 0] == pytest.approx(matrix[2, 3]) != 0


def test_a_fit_under_another_evaluation_is_refused(fit_file):
    with pytest.raises(sp.InputError, match="fitted under 'quoridor:evaluation=distance'"):
        seated(f"sos:belief={fit_file}", game="quoridor:evaluation=lead")


@pytest.mark.parametrize("remember", [False, True])
def test_a_learned_belief_lasts_a_game_unless_it_is_remembered(remember):
    agent = seated("sos:belief=delta", seat=3, remember=remember)
    state = agent.seating.game.start()
    agent.observe(state, "e8h")
    assert angle(agent.assumed_matrix()[0], [-1, 0, -1, 0]) < 1e-3
    agent.begin(state.game, 3, NAMES)
    assert (angle(agent.assumed_matrix()[0], [1, 0, 0, 0]) > 1) == remember


def watching(agent, state, moves):
    for move in moves:
        agent.observe(state, move)
        state = state.play(move)
    return agent.assumed_matrix()


def random_moves(state, count, seed):
    rng, moves = np.random.default_rng(seed), []
    for _ in range(count):
        moves.append(state.random_move(rng))
        state = state.play(moves[-1])
    return moves


def can_play(state, moves):
    for move in moves:
        if move not in state.moves():
            return False
        state = state.play(move)
    return True


@pytest.mark.parametrize("game", ["bridge:cards=6", "hearts:cards=6,passing=none"])
def test_within_a_hand_it_learns_only_from_what_it_can_see(game):
    start = sp.make_game(game).start(seed=1)
    moves = random_moves(start, 8, seed=0)
    deals = (start.sample_hidden(0, seed) for seed in range(20_000))
    other = next(deal for deal in deals if can_play(deal, moves))
    assert other.words.tolist() != start.words.tolist()
    first, second = (
        watching(seated("sos:belief=delta,deals=1", game=game), deal, moves)
        for deal in (start, other)
    )
    assert (first != np.eye(4)).any()
    assert first.tolist() == second.tolist()


def test_once_a_hand_is_over_it_learns_from_the_real_cards():
    game = "hearts:cards=5,passing=none,target=100"
    state = start = sp.make_game(game).start(seed=2)
    moves, told = random_moves(start, 20, seed=0), sp.make_estimator("delta")
    for move in moves:
        told.partial_fit(sp.Choices.from_move(state, move, NAMES))
        state = state.play(move)
    assert not state.is_over
    learned = watching(seated("sos:belief=delta,deals=1", game=game), start, moves)
    assert (learned != np.eye(4)).any()
    np.testing.assert_allclose(learned[1:], told.rows(NAMES)[1:])


def test_cards_passed_face_down_are_held_back_until_the_game_ends():
    state, witness = sp.make_game("hearts:cards=5,target=100").start(seed=2), Witness(0)
    moves = random_moves(state, 12 + 20, seed=0)
    for made, move in enumerate(moves):
        witness.observe(state.play(*moves[:made]), move)
        if made == 10:
            assert {before.mover for before, _ in witness.imagined()} == {0}
    known = [move for _, move in witness.known()]
    assert known[-20:] == moves[12:]
    witness.finish()
    assert [move for _, move in witness.known()][:6] == moves[3:9]


@pytest.mark.parametrize(
    ("row", "expected"),
    [
        ("(Cy=0.5,others=-1)", [-1, 1, 0.5, -1]),
        ("(self=0.9,other=0.5)", [0.5, 0.9, 0.5, 0.5]),
        ("0 1 2 3", [0, 1, 2, 3]),
        ({"self": 2}, [0, 2, 0, 0]),
    ],
)
def test_an_own_row_goes_by_name_or_by_seat(row, expected):
    agent = (
        seated(f"sos:row={row}", seat=1) if isinstance(row, str) else seated("sos", seat=1, row=row)
    )
    assert agent.orientation.tolist() == expected


@pytest.mark.parametrize(
    "spec",
    ["sos:row=(Anne=1)", "maxn:row=(Self=2)", "switcher:then=(otehrs=1)", "grudge:row=(x=1)"],
)
def test_a_weight_on_nobody_is_never_silently_ignored(spec):
    with pytest.raises(sp.InputError, match="no player has that name"):
        seated(spec)


def test_a_player_called_other_is_just_that_player():
    agent = seated("sos:row=(other=0.5,others=-1)", ["Ann", "other", "Cy", "Di"])
    assert agent.orientation.tolist() == [1, 0.5, -1, -1]
    with pytest.raises(sp.InputError, match="give one of them"):
        seated("sos:row=(other=0.5,others=-1)")


@pytest.mark.filterwarnings("error")
def test_in_a_league_a_row_may_name_someone_at_another_table():
    league = ["maxn:depth=1,row=(Eve=1)", *(f"random:name={name}" for name in [*NAMES, "Eve"])]
    records = sp.play("quoridor:max_moves=4", league, 24).records
    assert any(league[0] in each.players and "Eve" not in each.players for each in records)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("stand_in", ["maxn:depth=1", "sos:depth=1,belief={},name=New"])
def test_to_the_others_a_stand_in_is_the_player_whom_it_replaces(fit_file, stand_in):
    agents = [f"sos:depth=1,belief={fit_file},name={name}" for name in NAMES]
    agents[1] += ",row=(Ann=-1)"
    result = sp.play("quoridor:max_moves=4", agents, 1, instead=[stand_in.format(fit_file)])
    first, second = result.records
    assert ("Ann" in first.players, "Ann" in second.players) == (True, False)
    assert first.orientations == second.orientations


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (json.dumps({"matrix": [[1, 0], [0, 1]]}), "must be 4×4"),
        (json.dumps({"matrix": np.full((4, 4), np.inf).tolist()}), "must be finite"),
        (json.dumps({"rows": []}), "expected"),
        ("{", "not valid JSON"),
    ],
)
def test_a_bad_matrix_file_gets_one_line(cli, tmp_path, content, message):
    (tmp_path / "m.json").write_text(content)
    outcome = cli("move", "quoridor", "--agent", f"sos:depth=1,matrix={tmp_path / 'm.json'}")
    assert (outcome.code, outcome.err.count("\n")) == (1, 1)
    assert message in outcome.err
    assert "m.json" in outcome.err


def test_soft_choice_has_logit_odds():
    state = sp.make_game("tree", root={"player": 0, "children": [[0, 0], [1, 0]]}).start()
    agent = sp.make_agent("sos:depth=1", precision=np.log(3))
    assert np.mean([agent.choose(state) == "1" for _ in range(2000)]) == pytest.approx(
        0.75, abs=0.03
    )


def test_a_fit_that_knows_nobody_in_the_match_is_refused(fit_file):
    with pytest.raises(sp.InputError, match="knows nobody in this match"):
        sp.play("quoridor", [f"sos:depth=1,belief={fit_file}", *["random"] * 3], 1)


def test_a_utility_family_is_no_belief(records, tmp_path):
    blank = sp.make_estimator("logit:utility=fehr-schmidt")
    fitted = sp.make_estimator(blank.spec).fit(records[:4])
    fitted.result_.save(tmp_path / "fit.json")
    for belief in (blank, blank.spec, fitted, fitted.result_, tmp_path / "fit.json"):
        with pytest.raises(sp.InputError, match="cannot be a belief"):
            sp.make_agent("sos", belief=belief)


def test_a_fitted_estimator_is_a_belief_without_its_findings(records, monkeypatch):
    fitted = sp.make_estimator("logit").fit(records)
    monkeypatch.setattr(type(fitted), "result_", property(lambda _: pytest.fail("it was tested")))
    assert seated("sos", belief=fitted).assumed_matrix()[1, 0] > 0.3
