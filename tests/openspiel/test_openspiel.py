import pickle
import subprocess
import sys

import numpy as np
import pytest

import socialpref as sp
from socialpref.logs import Skipped
from socialpref.logs.replay import replay_all

pyspiel = pytest.importorskip("pyspiel")

from socialpref.openspiel import AgentBot, OpenSpielGame  # noqa: E402

OH_HELL = "openspiel:game=oh_hell(num_tricks_fixed=3,num_cards_per_suit=4),playouts=8"


@pytest.mark.parametrize(
    "spec",
    [
        "openspiel:game=tic_tac_toe",
        "openspiel:game=pig(winscore=10),players=3",
        "openspiel:game=kuhn_poker,players=3",
        "openspiel:game=misere(game=nim(pile_sizes=1;2;3))",
        "openspiel:game=turn_based_simultaneous_game(game=goofspiel(num_cards=3)),hidden=false",
        "openspiel:game=goofspiel(num_cards=3),players=3,playouts=2",
        "openspiel:game=matrix_rps",
        "openspiel:game=negotiation,hidden=false,playouts=2",
        OH_HELL,
    ],
)
def test_a_game_is_checked_played_logged_and_replayed(spec, cli, tmp_path):
    sp.check_game(spec, games=2)
    game = sp.make_game(spec)
    assert pickle.loads(pickle.dumps(game)).start().moves() == game.start().moves()
    agents = ["--agent=random"] * game.players
    assert (
        cli("play", spec, *agents, "--games=3", "--jobs=1", "--out", tmp_path / "log.jsonl").code
        == 0
    )
    replays = list(replay_all(sp.read_logs(tmp_path / "log.jsonl", strict=True)))
    ends = [replay.state(len(replay.codes)) for replay in replays]
    assert [end.is_over for end in ends] == [True] * 3
    assert [end.winners() for end in ends] == [replay.record.extra["winners"] for replay in replays]


def test_playouts_approach_the_known_value_of_random_play():
    """At random, the first player of tic-tac-toe wins 737 games in 1,260 and loses 363."""
    scores = sp.make_game("openspiel:game=tic_tac_toe,playouts=4000").start().scores()
    assert scores == pytest.approx(np.array([1, -1]) * (737 - 363) / 1260, abs=0.05)


def test_selfish_play_is_fitted_as_selfish(cli, tmp_path):
    agents = ["--agent=maxn:depth=1,deals=1,noise=0.1"] * 3
    cli("play", OH_HELL, *agents, "--games=40", "--jobs=1", "--out", tmp_path / "log.jsonl")
    matrix = np.array(cli("fit", tmp_path / "log.jsonl", "--json").json["matrix"])
    assert matrix.argmax(axis=1).tolist() == [0, 1, 2]


def test_our_search_is_a_bot_that_never_loses():
    game = pyspiel.load_game("tic_tac_toe")
    ours = AgentBot(OpenSpielGame(game, playouts=0), 0, "paranoid:depth=9")
    bots = [ours, pyspiel.make_uniform_random_bot(1, 0)]
    returns = [pyspiel.evaluate_bots(game.new_initial_state(), bots, seed)[0] for seed in range(4)]
    assert min(returns) >= 0 < sum(returns)


def test_a_bot_tells_its_agent_every_move():
    seen = []

    class Watcher:
        def choose(self, state):
            return state.moves()[0]

        def observe(self, state, move):
            seen.append(move)

    game = pyspiel.load_game("kuhn_poker")
    state = game.new_initial_state()
    pyspiel.evaluate_bots(state, [AgentBot(game, 0, Watcher()), AgentBot(game, 1, "random")], 0)
    assert len(seen) == len(state.history())


@pytest.mark.parametrize(
    ("game", "bot"),
    [
        ("openspiel:game=connect_four", "simulations=100"),
        ("openspiel:game=kuhn_poker", "simulations=20"),
    ],
)
def test_their_bots_play_in_our_arena_and_repeat(cli, tmp_path, game, bot):
    for name in ("first", "second"):
        arguments = ["--agent", f"openspiel:{bot}", "--agent=random", "--games=10", "--jobs=1"]
        result = cli("play", game, *arguments, "--out", tmp_path / f"{name}.jsonl", "--json").json
    first, second = (list(sp.read_logs(tmp_path / f"{name}.jsonl")) for name in ("first", "second"))
    assert [record.moves for record in first] == [record.moves for record in second]
    assert not any("error" in record.extra for record in first)
    assert result["standings"][0]["wins"] >= (9 if "connect" in game else 1)


def test_any_bot_can_enter_from_python():
    def make_bot(game, seat, seed):
        return pyspiel.load_bot("fixed_action_preference", game, seat, {"actions": "4:0"})

    state = sp.make_game("openspiel:game=tic_tac_toe").start()
    assert sp.make_agent("openspiel", bot=make_bot).choose(state) == "x(1,1)"


@pytest.mark.parametrize(
    ("game", "agent", "cause"),
    [
        ("pig", "openspiel", "play only openspiel:game=NAME"),
        ("openspiel:game=phantom_ttt", "openspiel:bot=mcts", "use bot=ismcts"),
        ("openspiel:game=phantom_ttt", "maxn:depth=1,deals=1", "add hidden=false"),
    ],
)
def test_an_agent_that_does_not_suit_says_why(game, agent, cause):
    with pytest.raises(sp.InputError, match=cause):
        sp.make_agent(agent).choose(sp.make_game(game).start())


@pytest.mark.parametrize(
    ("game", "cause"),
    [
        ("no_such_game", "valid: .*oh_hell"),
        ("oh_hell(seats=3)", "no parameter 'seats'; valid: .*players"),
        ("oh_hell(players=99)", "cannot play"),
        ("oh_hell(players=many)", "cannot play"),
        ("connect_four(rows=-5)", "cannot play"),
        ("oh_hell(players=3", "parentheses"),
        ("misere(game=" * 99 + ")" * 99, "too deep"),
        ("crossword", "cannot list"),
    ],
    ids=lambda value: value[:25],
)
def test_bad_games_are_refused(game, cause):
    with pytest.raises(sp.InputError, match=cause):
        sp.make_game("openspiel", game=game)


@pytest.fixture
def efg_file(tmp_path):
    path = tmp_path / "sample.efg"
    path.write_text(pyspiel.get_sample_efg_data())
    return path


@pytest.mark.parametrize(
    "game",
    [
        "efg_game(filename={})",
        "misere(game=efg_game(filename={}))",
        "bargaining(instances_file={})",
        "colored_trails(boards_file={})",
        "crossword(puzzles_root={})",
    ],
)
def test_a_log_cannot_make_openspiel_open_a_file(game, efg_file):
    record = sp.GameRecord("openspiel", [], {"game": game.format(efg_file)})
    (outcome,) = replay_all([record])
    assert isinstance(outcome, Skipped)
    assert "open a file" in outcome.reason


def test_python_may_hand_over_a_game_from_a_file(efg_file):
    game = OpenSpielGame(pyspiel.load_game("efg_game", {"filename": str(efg_file)}))
    (outcome,) = replay_all([sp.GameRecord("openspiel", [], game.options)], game)
    assert outcome.game is game


def test_a_missing_extra_says_how_to_install_it():
    code = "import sys; sys.modules['pyspiel'] = None; from socialpref.cli import main; main()"
    command = [sys.executable, "-c", code, "perft", "openspiel:game=chess", "--depth=1"]
    result = subprocess.run(command, capture_output=True, text=True)
    assert result.returncode == 1
    assert 'pip install ".[openspiel]"' in " ".join(result.stderr.split())


@pytest.mark.parametrize("estimator", ["logit", "delta"])
def test_seats_that_share_a_score_are_named_in_words(estimator):
    records = sp.play("openspiel:game=euchre,playouts=4", ["random"] * 4, games=4).records
    choices = sp.Choices.from_logs(records, by="seat")
    fit = sp.make_estimator(estimator).partial_fit(choices).result_
    assert "seats 0 and 2 always score the same, so no move can show a partnership" in fit.warnings
    assert not any("direction" in warning for warning in fit.warnings)
