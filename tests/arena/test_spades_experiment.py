import pytest

import socialpref as sp
from socialpref.arena.experiments.spades_players import make_player


def test_the_quick_experiment_matches_its_logs(cli, tmp_path):
    command = ["experiment", "spades", "--quick", "--jobs", 1, "--json"]
    findings = cli(*command, "--out", tmp_path).json
    assert [row["lecture"] for row in findings["rows"]][5:11] == [
        *(0.36, 0.685, 0.535, 0.548, 0.46, None)
    ]
    logged = list(sp.read_logs(*tmp_path.glob("mOT_g-MT_MT-*")))
    assert len({tuple(name[:2] for name in record.players) for record in logged}) == 6
    won = sum(r.players[seat].startswith("mOT") for r in logged for seat in r.extra["winners"])
    assert findings["rows"][7]["rate"] == won / 6
    assert cli(*command, "--only", "second").json["rows"] == findings["rows"][6:10]


def test_mot_ducks_the_overtrick_that_mt_takes():
    game = sp.make_game("spades:players=3,cards=2,hands=open,bidding=players")
    state = game.start({"deal": [".K..2", ".A5..", "..32."]}).play("1", "nil", "1", "HK")
    assert make_player("MT_MT", game).choose(state) == "HA"
    assert make_player("mOT_MT", game).choose(state) == "H5"


@pytest.mark.parametrize(("rival", "kind"), [("MT_MT", 0), ("mOT_mOT", 1)])
def test_the_learner_finds_the_types(rival, kind):
    game = sp.make_game("spades:players=3,cards=5,hands=open,target=300,evaluation=banked")
    agents = [make_player(name, game) for name in ("mOT_learns", rival, rival)]
    for seat, agent in enumerate(agents):
        agent.begin(game, seat, seed=seat)
    state = game.start()
    while not state.is_over:
        is_dealt = state.is_chance
        move = state.random_move(agents[1].rng) if is_dealt else agents[state.mover].choose(state)
        agents[0].observe(state, move)
        state = state.play(move)
    assert (agents[0].type_probabilities()[1:, kind] > 0.8).all()
