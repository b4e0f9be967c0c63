"""Comparing estimators, from Python."""

from dataclasses import dataclass, replace
from typing import ClassVar

import numpy as np
import pandas as pd
import pytest

import socialpref as sp
from socialpref.base.errors import InputError, SocialprefWarning, SpecError
from socialpref.comparison.scenarios import SCENARIOS
from socialpref.comparison.simulated import Simulation
from socialpref.inference import ConditionalLogit
from socialpref.logs.replay import replay
from socialpref.orientation import angle

GAME = "quoridor:size=5,max_moves=30"
ROWS = {"Ann": "Ben=1,others=-1", "Ben": "Ann=1,others=-1", "Cy": "Ann=-2", "Di": "others=-0.5"}


@dataclass(kw_only=True, eq=False, repr=False)
class Spy(ConditionalLogit):
    """Notes the games that it was fitted on, and those that it was then asked about."""

    name = "spy"
    asked: ClassVar[list] = []

    def plan(self):
        fitting = super().plan()
        forecast = fitting.forecast
        fitting.forecast = lambda held: self.asked.append((fitting.choices, held)) or forecast(held)
        return fitting


@dataclass(kw_only=True, eq=False, repr=False)
class Broken(ConditionalLogit):
    name = "broken"

    def fit(self, data):
        raise ZeroDivisionError("by zero")


@pytest.fixture(scope="module")
def records():
    agents = [f"sos:name={name},depth=1,precision=3,row=({row})" for name, row in ROWS.items()]
    return sp.play(GAME, agents, 12).records


@pytest.fixture(scope="module")
def plain(records):
    return [replace(record, orientations=None) for record in records]


@pytest.fixture
def asked():
    Spy.asked.clear()
    return Spy.asked


def timeless(result):
    return [replace(row, seconds=None) for row in result.rows], result.differences


def test_figures_equal_leaving_one_game_out_by_hand(plain):
    result = sp.compare(plain, ["logit"], folds=12)
    logit, uniform, hit = [], [], []
    for held in plain:
        fit = ConditionalLogit().partial_fit([each for each in plain if each is not held])
        played, names = replay(held), fit.players_
        seats = [names.index(name) for name in held.players]
        for made, move in enumerate(held.moves):
            moves, scores = played.state(made).options()
            if len(moves) > 1:
                mover = seats[played.movers[made]]
                theta = fit.orientation_[mover, seats] * fit.result_.traits["precision"][mover]
                odds = np.exp((scores - scores[0]) @ theta)
                likeliest = np.isclose(odds, odds.max(), rtol=1e-9)
                slip = fit.result_.traits["slip"][mover]
                chances = (1 - slip) * odds / odds.sum() + slip / len(moves)
                logit.append(np.log(chances[moves.index(move)]))
                hit.append(likeliest[moves.index(move)] / likeliest.sum())
                uniform.append(-np.log(len(moves)))
    assert result.decisions == len(logit)
    assert result.estimators[0].loglik.value == pytest.approx(np.mean(logit))
    assert result.estimators[0].accuracy.value == pytest.approx(np.mean(hit))
    assert result.baselines[0].loglik.value == pytest.approx(np.mean(uniform))
    assert result.baselines[0].accuracy.value == pytest.approx(np.mean(np.exp(uniform)))
    gain = result.difference("loglik", "logit", "uniform")
    assert gain.low > 0
    assert gain.value == pytest.approx(np.mean(logit) - np.mean(uniform))
    assert result.difference("loglik", "uniform", "logit") == (-gain.value, -gain.high, -gain.low)
    assert result.estimators[0].angle is None


def test_pairing_tells_apart_estimators_whose_own_intervals_overlap(plain):
    result = sp.compare(plain, ["logit:prior=5", "logit:prior=4.9"])
    own, gap = result.estimators[0].loglik, result.differences[0].difference
    assert gap.high - gap.low < (own.high - own.low) / 20


def test_each_game_is_held_out_once_and_whole_and_the_truth_is_not_shown(records, asked):
    sp.compare(records, [Spy()])
    assert sorted(game for _, held in asked for game in set(held.game)) == list(range(12))
    for seen, held in asked:
        assert set(seen.game).isdisjoint(held.game)
        assert not any(each.record.orientations or each.record.extra for each in seen.sources)


def test_a_forward_split_predicts_only_from_earlier_games(plain, asked):
    sp.compare(plain, [Spy()], split="forward", folds=3)
    assert [(seen.game.max(), held.game.min()) for seen, held in asked] == [(2, 3), (5, 6), (8, 9)]


def test_logs_with_lasting_rows_are_judged_on_one_fit(records):
    fit = ConditionalLogit().partial_fit(records)
    seats = [records[0].players.index(name) for name in fit.players_]
    truth = np.array(records[0].orientations)[np.ix_(seats, seats)]
    broken = replace(records[0], moves=["e9"], orientations=[[0, 0, 0, 1]] * 4)
    with pytest.warns(SocialprefWarning, match="skipped 1"):
        [row] = sp.compare(iter([broken, *records]), ["logit"]).estimators
    assert row.angle.value == pytest.approx(angle(fit.orientation_, truth).mean())
    assert row.curve[-1] == (sum(len(each.moves) for each in records), row.angle)
    assert row.curve[0].angle.value > row.angle.value


def test_logs_with_new_rows_in_each_game_are_fitted_game_by_game():
    records = sp.play(GAME, ["social:depth=1"] * 4, 5).records
    result = sp.compare(records, ["delta"], trials=3)
    fits = [sp.make_estimator("delta").partial_fit([each]).orientation_ for each in records[:3]]
    truths = [each.orientations for each in records[:3]]
    assert result.estimators[0].angle.value == pytest.approx(angle(fits, truths).mean())
    assert result.estimators[0].coverage is None
    assert "each of 3 games was fitted alone" in result.summary()


def test_the_truth_is_the_row_in_force_at_the_last_move_seen(records):
    last, made = records[-1], len(records[-1].moves)

    def selfish_angle(moment):
        changes = [[moment, seat, row] for seat, row in enumerate(np.eye(4).tolist())]
        changed = replace(last, extra={"orientation_changes": changes})
        return sp.compare([*records[:-1], changed], ["delta"]).baselines[1].angle.value

    assert selfish_angle(made - 1) == 0
    assert selfish_angle(made) == pytest.approx(angle(last.orientations, np.eye(4)).mean())


@pytest.mark.parametrize(
    "fault",
    [
        {"orientations": [[1, 0, 0, 0]]},
        {"orientations": [[1, 0]] * 4},
        {"orientations": [["a", 0, 0, 0]] * 4},
        {"orientations": [[1e999, 0, 0, 0]] * 4},
        {"orientations": [7, {}, "x", None]},
        {"extra": {"orientation_changes": 3}},
        {"extra": {"orientation_changes": [[1, 9, [1, 0, 0, 0]]]}},
    ],
)
def test_broken_true_rows_are_left_out_with_a_warning(records, fault):
    with pytest.warns(SocialprefWarning, match="true rows of 1 games cannot be used"):
        result = sp.compare([replace(records[0], **fault), *records[1:3]], ["delta"])
    assert result.estimators[0].angle is not None


def test_an_estimator_that_fails_is_reported_and_the_rest_go_on(plain):
    with pytest.warns(SocialprefWarning, match="broken failed: ZeroDivisionError: by zero"):
        result = sp.compare(plain, [Broken(), "logit"])
    assert result.estimators[0].loglik is None
    assert result.best().loglik == sp.compare(plain, "logit").best().loglik
    assert "broken failed" in result.summary()


def test_the_seed_decides_and_the_workers_do_not(records):
    for settings in ({"data": records}, {"scenario": "grudges", "game": GAME, "trials": 2}):
        one, two, other = (
            timeless(sp.compare(estimators=["delta", "logit"], **settings, **more))
            for more in ({}, {"jobs": 2}, {"seed": 1})
        )
        assert one == two != other


@pytest.mark.verify
def test_a_dask_cluster_gives_the_same_result(records):
    distributed = pytest.importorskip("distributed")
    settings = {"n_workers": 1, "threads_per_worker": 1, "dashboard_address": None}
    with distributed.LocalCluster(host="127.0.0.1", **settings) as cluster:
        there = sp.compare(records, ["logit"], scheduler=cluster.scheduler_address)
    assert timeless(there) == timeless(sp.compare(records, ["logit"]))


def test_progress_adds_up_to_a_hundred(plain):
    steps = []
    sp.compare(plain, ["delta"], progress=steps.append)
    assert len(steps) > 1
    assert sum(steps) == 100


def table(own="self"):
    rng = np.random.default_rng(0)
    payoffs = rng.normal(size=(600, 2, 2))
    picked = (payoffs @ [2, 2] + rng.gumbel(size=(600, 2))).argmax(axis=1)
    frame = pd.DataFrame(payoffs.reshape(-1, 2), columns=[own, "other"])
    return frame.assign(
        decision=np.arange(600).repeat(2),
        player=[f"P{number % 20}" for number in np.arange(600).repeat(2)],
        chosen=(picked[:, None] == [0, 1]).ravel(),
    )


def test_a_table_is_split_by_decision():
    with pytest.warns(SocialprefWarning, match="failed"):
        result = sp.compare(table(), ["logit:pool=true", "delta", "logit:view=player"])
    assert result.decisions == 600
    assert result.baselines[0].loglik.value == pytest.approx(-np.log(2))
    assert result.difference("loglik", "logit:pool=true", "selfish").low > 0
    assert result.difference("loglik", "selfish", "uniform").low > 0
    assert all(
        "a choice table lacks" in row.error or "a table lacks" in row.error
        for row in result.estimators[1:]
    )
    assert list(result.to_frame().estimator) == [row.estimator for row in result.rows]


def test_a_table_without_an_own_payoff_has_no_selfish_baseline():
    result = sp.compare(table(own="price"), ["logit:pool=true"])
    assert [row.estimator for row in result.baselines] == ["uniform"]
    assert "no selfish baseline" in result.summary()


def test_players_seen_only_in_held_out_games_are_pointed_out(plain):
    strangers = [
        replace(each, players=[f"{at}{seat}" for seat in "abcd"]) for at, each in enumerate(plain)
    ]
    result = sp.compare(strangers, ["logit"])
    assert "100% of the held-out moves" in result.summary()
    assert result.difference("loglik", "selfish", "uniform").low > 0


@pytest.mark.parametrize("scenario", SCENARIOS)
def test_logit_learns_the_rows_at_some_point_of_every_scenario(scenario):
    result = sp.compare(estimators=["logit"], scenario=scenario, game=GAME, games=4, trials=3)
    assert (result.scenario, result.games) == (scenario, 15)
    assert min(point.angle.value for point in result.estimators[0].curve) < 60


@pytest.mark.parametrize("spec", ["logit", "logit:depth=2"])
def test_the_log_likelihood_is_the_estimators_own_score(plain, spec):
    result = sp.compare(plain[:2], [spec], folds=2, split="forward")
    score = sp.make_estimator(spec).partial_fit(plain[:1]).score(plain[1:2])
    assert result.estimators[0].loglik.value == pytest.approx(score)


def test_a_switch_shows_in_the_curve():
    result = sp.compare(estimators=["logit"], scenario="switch", game=GAME, games=8, trials=3)
    curve = result.estimators[0].curve
    assert curve[-1].angle.low > curve[3].angle.high


def test_the_held_out_game_of_a_simulation_is_never_seen(asked):
    sp.compare(estimators=[Spy()], game=GAME, games=2, trials=1)
    [(seen, held)] = asked
    assert (set(seen.game), set(held.game)) == ({0, 1}, {2})


@pytest.mark.parametrize(("scenario", "is_greedy"), [("greedy", True), ("wrong-evaluation", False)])
def test_only_players_with_a_wrong_evaluation_often_miss_the_best_move(scenario, is_greedy):
    simulation, best = Simulation.of(scenario, GAME, 3, 1, 0), []
    for record in (record for table in range(3) for record in simulation.play(table)):
        played = replay(record)
        for made, move in enumerate(record.moves):
            moves, scores = played.state(made).options()
            utilities = scores @ record.orientations[played.movers[made]]
            best.append(np.isclose(utilities[moves.index(move)], utilities.max()))
    assert (np.mean(best) > 0.85) == is_greedy


@pytest.mark.parametrize("game", ["hearts:cards=5", "pig:players=3,target=20"])
def test_scenarios_run_with_hidden_cards_and_with_chance(game):
    result = sp.compare(estimators=["logit", "logit:view=player"], game=game, games=2, trials=2)
    assert all(row.angle and row.loglik for row in result.estimators)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"scenario": "calm"}, "valid: greedy"),
        ({"folds": 3}, "for your own data"),
        ({"trials": 0}, "trials must be at least 1"),
        ({"games": 1.5}, "games must be a whole number"),
        ({"split": "back"}, "random or forward"),
        ({"estimators": ["logit", "logit:pool=false"]}, "given twice"),
        ({"data": "games.jsonl", "scenario": "deep"}, "for a simulation"),
    ],
)
def test_settings_that_cannot_work_are_refused(settings, message):
    with pytest.raises(SpecError, match=message):
        sp.compare(**settings)


def test_one_game_is_too_few(plain):
    with pytest.raises(InputError, match="at least two games"):
        sp.compare(plain[:1])


@pytest.mark.verify
def test_logit_is_calibrated_where_its_model_holds():
    [row] = sp.compare(estimators=["logit"], scenario="soft", trials=60).estimators
    assert 0.92 <= row.coverage.value <= 0.98


@pytest.mark.verify
def test_real_bridge_is_predicted_better_than_by_selfishness(data):
    with pytest.warns(SocialprefWarning, match="skipped"):
        result = sp.compare(data / "bridge/robots.pbn", ["logit"], by="seat")
    assert result.difference("loglik", "logit", "selfish").low > 0
