from itertools import combinations

import numpy as np
import pytest

import socialpref as sp
from socialpref.inference import Choices
from socialpref.logs import GameRecord
from tests.inference.simulations import QUORIDOR

pytestmark = pytest.mark.filterwarnings("ignore::socialpref.SocialprefWarning")

LOGIT, NOISY = "logit:reciprocity=true", "depth=1,noise=0.1"
STRATEGIES = {  # Each sees the other's moves so far.
    "tit for tat": lambda theirs: theirs[-1] if theirs else "C",
    "grim": lambda theirs: "D" if "D" in theirs else "C",
    "saint": lambda _: "C",
    "sinner": lambda _: "D",
    "cycle": lambda theirs: "CCCDCDD"[len(theirs) % 7],
}


def dilemma(names, rounds=40):
    moves = []
    for _ in range(rounds):
        moves += [STRATEGIES[name](moves[1 - seat :: 2]) for seat, name in enumerate(names)]
    return GameRecord(game="matrix", options={"rounds": rounds}, players=[*names], moves=moves)


def tournament(step=1):
    return [dilemma(pair[::step]) for pair in combinations(STRATEGIES, 2)]


def found_by(estimator):
    return {each["player"]: each for each in estimator.result_.details["reciprocity"]}


def fitted(data, spec=LOGIT):
    return sp.make_estimator(spec).fit(data)


@pytest.mark.parametrize("spec", [LOGIT, "bayes:drift=auto,depth=1"])
def test_tit_for_tat_has_a_short_memory_and_the_grim_trigger_a_long_one(spec):
    estimator = fitted(tournament(), spec)
    found = found_by(estimator)
    assert {name for name, each in found.items() if each["low"] > 0} == {"tit for tat", "grim"}
    assert found["tit for tat"]["memory"] < 0.35
    assert found["grim"]["memory"] > 0.9
    assert found["saint"]["memory"] is None
    assert "grim (long memory)" in estimator.summary()


def test_a_move_made_at_the_same_time_is_not_yet_a_deed():
    first, second = (found_by(fitted(tournament(step))) for step in (1, -1))
    for name in STRATEGIES:
        assert first[name] == pytest.approx(second[name], abs=0.01)


def test_move_by_move_gives_what_the_logs_do():
    records = [dilemma(("cycle", name), 20) for name in ("tit for tat", "grim")]
    online = sp.make_estimator(LOGIT)
    for index, record in enumerate(records):
        state = sp.make_game("matrix:rounds=20").start()
        for move in record.moves:
            online.partial_fit(Choices.from_move(state, move, record.players, game_index=index))
            state = state.play(move)
        assert record.players[1] in found_by(online)
    for name, each in found_by(fitted(records)).items():
        assert found_by(online)[name] == pytest.approx(each, abs=0.01)


# A pool has one memory for all, and here that is the long one.
@pytest.mark.parametrize(("keys", "name"), [("pool=false", "tit for tat"), ("pool=true", "grim")])
def test_the_slope_foretells_games_that_were_not_fitted(keys, name):
    unseen = Choices.from_logs([dilemma(("cycle", name), 25)])
    with_it, without = (
        fitted(tournament(), f"logit:{keys},reciprocity={key}").log_likelihood(unseen)[1::2]
        for key in ("true", "false")
    )
    assert with_it.mean() > without.mean() + 0.05


def test_only_the_player_who_pays_back_is_said_to():
    agents = [
        f"reciprocator:{NOISY},name=Ann",
        f"sos:{NOISY},name=Ben,row=(self=1,others=-1)",
        f"sos:{NOISY},name=Cy,row=(self=1,others=-0.6)",
        f"sos:{NOISY},name=Di,row=(self=1,Ann=1,others=-0.6)",
    ]
    found = found_by(fitted(sp.play(QUORIDOR, agents, games=40, seed=1).records))
    assert [name for name, each in found.items() if each["low"] > 0] == ["Ann"]
    assert max(abs(each["estimate"]) for name, each in found.items() if name != "Ann") < 0.2


def test_a_table_is_refused():
    table = Choices.from_arrays([[[1, 0], [0, 1]]], [0], columns=["self", "other"])
    with pytest.raises(sp.InputError, match="a score for each player"):
        fitted(table)


@pytest.mark.parametrize("key", ["prior=0.01", "slip=none"])
def test_the_slope_is_fitted_under_the_estimators_own_keys(key):
    usual, changed = (found_by(fitted(tournament(), spec)) for spec in (LOGIT, f"{LOGIT},{key}"))
    assert any(usual[name] != pytest.approx(changed[name], abs=0.01) for name in STRATEGIES)


def test_ridge_has_no_such_key():
    with pytest.raises(sp.InputError, match="reciprocity"):
        sp.make_estimator("ridge:reciprocity=true")


@pytest.mark.verify
def test_few_who_ignore_the_other_are_said_to_react():
    rng, claims = np.random.default_rng(6), []
    for _ in range(200):
        moves = np.where(rng.random((4, 30, 2)) < rng.uniform(0.15, 0.85, 2), "C", "D")
        records = [
            GameRecord(game="matrix", options={"rounds": 30}, moves=each.ravel().tolist())
            for each in moves
        ]
        claims += [each["low"] * each["high"] > 0 for each in found_by(fitted(records)).values()]
    print(f"{sum(claims)} of {len(claims)}")
    assert np.mean(claims) < 0.07
