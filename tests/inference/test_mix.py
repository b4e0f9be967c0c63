import json
from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from scipy.optimize import minimize
from scipy.special import expit, logsumexp

import socialpref as sp
from socialpref.inference import Choices, ConditionalLogit
from socialpref.inference.data.measures import measures_of
from socialpref.inference.data.options import split_by_controls
from socialpref.inference.model.priors import LOGIT_SLIP
from socialpref.orientation import angle
from socialpref.report import explain
from socialpref.rules.evaluated import MixedGame
from tests.inference.simulations import NAMES, QUORIDOR, ROWS, angles, league, planted

MIX = {"short_route": 1, "walls_left": 0.7, "open_sides": 0.5, "won": 20}


@cache
def played():
    records = planted(ROWS, 20, game=MixedGame(sp.make_game(QUORIDOR), MIX))
    return Choices.from_logs(records, measures=True)


@cache
def fitted():
    return ConditionalLogit(mix="learn").fit(played())


def mix_of(fit):
    return {key[5:]: at.estimate for key, at in fit.parameters.items() if key.startswith("mix: ")}


@pytest.fixture
def saved(tmp_path):
    fitted().result_.save(tmp_path / "fit.json")
    return tmp_path / "fit.json"


def test_it_finds_the_mix_and_better_rows():
    fit, mix = fitted().result_, mix_of(fitted().result_)
    assert np.linalg.norm([*mix.values()]) == pytest.approx(1)
    for name in ("walls_left", "open_sides", "advance"):
        error = fit.parameters[f"mix: {name}"].se / mix["short_route"]
        assert abs(mix[name] / mix["short_route"] - MIX.get(name, 0)) < 3 * error < 0.5
    assert angles(fit).mean() < angles(ConditionalLogit(mix="default").fit(played()).result_).mean()
    assert "mostly by steps to the goal" in fit.summary()


@pytest.mark.parametrize("name", ["logit", "ridge", "pairwise", "mixture", "bayes", "teams"])
def test_the_mix_is_learned_unasked(name):
    fit = sp.make_estimator(name).partial_fit(played()).estimate_
    assert mix_of(fit) == pytest.approx(mix_of(fitted().result_), abs=0.02)


def test_a_sample_and_batches_give_the_rows_of_the_whole(monkeypatch):
    monkeypatch.setattr("socialpref.inference.fitting.mix._SAMPLE", 800)
    monkeypatch.setattr("socialpref.inference.data.shards._RESCORED_AT_ONCE", 500)
    logged = replace(played(), context=replace(played().context, outcomes=None))
    estimator = ConditionalLogit().fit(logged)
    assert estimator.fitting_.choices.games == logged.games
    assert angles(estimator.result_).mean() < angles(fitted().result_).mean() + 3


def test_players_who_go_by_the_scores_get_the_fit_that_they_would_without_it():
    unasked, plain = (ConditionalLogit(mix=mix).fit(league(12)) for mix in ("auto", "default"))
    assert unasked.result_.to_json() | {"estimator": ""} == plain.result_.to_json() | {
        "estimator": ""
    }


def test_looking_ahead_is_not_taken_for_a_mix():
    agents = [f"sos:depth=2,noise=0.05,name={name}" for name in NAMES]
    choices = Choices.from_logs(sp.play("pig:players=4", agents, 10, seed=1, jobs=1).records)
    assert ConditionalLogit().partial_fit(choices).fitting_.choices.mix
    for spec in "bayes", "logit:depth=2":
        assert not sp.make_estimator(spec).partial_fit(choices).fitting_.choices.mix


def test_an_earlier_fit_as_a_prior_brings_its_mix():
    few, plain = played()[:60], ConditionalLogit(mix="default").fit(played()).result_
    later = sp.make_estimator("bayes", prior=fitted().result_).fit(few)
    assert later.result_.mix == later.fitting_.choices.mix == fitted().result_.mix
    assert not sp.make_estimator("bayes", prior=plain, depth=1).fit(played()).result_.mix


def test_it_reaches_the_likelihood_of_a_general_optimiser():
    choices, (_, after, _, _) = split_by_controls(played()), measures_of(played())
    decision = np.arange(len(choices)).repeat(choices.sizes)
    slots = np.arange(len(decision)) - choices.starts[decision]

    def loss(free):
        rows = free[:16].reshape(4, 4)[choices.player[:, None], choices.parties]
        utility = np.full((len(choices), choices.sizes.max()), -np.inf)
        values = np.einsum("vkm,k->vm", after, [1, 20, *free[20:]])
        utility[decision, slots] = np.sum(values * rows[decision], axis=1) + np.log(choices.counts)
        made = utility[np.arange(len(choices)), choices.chosen]
        chosen = np.exp(made - logsumexp(utility, axis=1)) / choices.counts[choices.taken]
        slip, moves = expit(free[16:20])[choices.player], np.bincount(decision, choices.counts)
        prior = np.sum(((free[16:20] - LOGIT_SLIP[0]) / LOGIT_SLIP[1]) ** 2) / 2
        return prior - np.log((1 - slip) * chosen + slip / moves).sum()

    best = minimize(loss, np.append(np.eye(4), [-3] * 4 + [0] * 3), method="L-BFGS-B", tol=1e-7)
    mix = mix_of(fitted().result_)
    found = [mix[name] / mix["short_route"] for name in ("walls_left", "advance", "open_sides")]
    np.testing.assert_allclose(found, best.x[20:], atol=0.04)
    assert fitted().result_.loglik > -best.fun - 4


@pytest.mark.parametrize(
    "spec",
    ["logit", "logit:pool=true", "logit:controls=forward", "logit:prior=population", "bayes"],
)
def test_it_predicts_other_games_better(spec):
    seen, unseen = played()[played().game < 14], played()[played().game >= 14]
    keys = {"depth": 1} if spec == "bayes" else {}
    plain = sp.make_estimator(spec, mix="default", **keys).fit(seen)
    learned = sp.make_estimator(spec, mix="learn").partial_fit(seen[:400])
    learned.rows(NAMES)
    assert learned.partial_fit(seen[400:]).score(unseen) > plain.score(unseen)
    np.testing.assert_allclose(learned.predict_proba(unseen).sum(axis=1), 1)


def test_findings_and_evidence_are_under_the_learned_mix():
    fitting = fitted().fitting_
    assert len(fitting.screening.problem.choices.values) > len(played().values)
    exhibits = [exhibit for each in explain(fitted()) for exhibit in each.exhibits]
    assert exhibits
    assert "option " not in repr(exhibits)


@pytest.mark.parametrize(
    ("moves", "said"),
    [(slice(None), "clearly better"), (slice(6), "too seldom"), (slice(20), "few")],
)
def test_without_a_reason_the_default_is_kept_and_that_is_said(moves, said):
    fit, plain = (ConditionalLogit(mix=mix).fit(league(12)[moves]) for mix in ("learn", "default"))
    assert said in " ".join([*fit.result_.warnings, *fit.result_.notes])
    assert angle([*mix_of(fit.result_).values()], [1, 20, 0, 0, 0]) < 1e-4
    np.testing.assert_allclose(fit.orientation_, plain.orientation_, atol=0.01)


def test_measures_that_move_together_are_named():
    at = played().context.outcomes
    doubled = at._replace(
        names=(*at.names, "twice"),
        after=np.hstack([at.after, 2 * at.after[:, 2:3]]),
        before=np.hstack([at.before, 2 * at.before[:, 2:3]]),
        default_mix=(*at.default_mix, 0.0),
    )
    choices = replace(played(), context=replace(played().context, outcomes=doubled))
    fit = ConditionalLogit(mix="learn").fit(choices).result_
    assert "walls left and twice move together" in fit.summary()
    np.testing.assert_allclose(fit.matrix, fitted().orientation_, atol=0.01)


def test_a_saved_mix_scores_a_game_as_the_fit_did(saved):
    game, seen = sp.make_game(f"{QUORIDOR},evaluate={saved}"), fitted().fitting_.choices[40:41]
    state = sp.State._wrap(game, seen.state(0).words)
    after = state.play(game.move_name(int(seen.code[0])))
    np.testing.assert_allclose(after.scores(), seen.values[seen.taken[0]])


@pytest.mark.parametrize(
    "parameters", [{}, {"mix: nope": {"estimate": 1}}, {"mix: won": {"estimate": None}}, []]
)
def test_a_file_without_a_usable_mix_is_refused(parameters, tmp_path):
    (tmp_path / "fit.json").write_text(json.dumps({"parameters": parameters}))
    with pytest.raises(sp.InputError, match=r"fit\.json: "):
        sp.with_evaluation("quoridor", tmp_path / "fit.json")


def test_a_belief_predicts_the_others_under_the_mix_and_keeps_its_own_goal(saved):
    game, fit = sp.make_game(QUORIDOR), fitted().result_
    mixed, rows = sp.with_evaluation(game, saved), fit.rows(NAMES)
    agent = sp.make_agent(f"sos:depth=2,belief={saved}")
    state = sp.State._wrap(game, played().state(12).words)
    agent.begin(game, state.mover, NAMES)

    def after_the_reply(move):
        child = sp.State._wrap(mixed, state.play(move).words)
        replies, scores = child.options()
        return state.play(move).play(replies[np.argmax(scores @ rows[child.mover])]).scores()

    found = agent.analyse(state)
    np.testing.assert_allclose(found.value, after_the_reply(found.move))
    assert found.value[state.mover] == max(after_the_reply(at)[state.mover] for at in state.moves())


@pytest.mark.parametrize("agent", ["planner:nodes=500", "mcts:nodes=50", "sos:depth=1,precision=2"])
@pytest.mark.parametrize("by_the_mix", [False, True])
def test_any_search_plays_with_such_a_belief(agent, by_the_mix, saved):
    game = "quoridor:max_moves=8" + (f",evaluate={saved}" if by_the_mix else "")
    agents = [f"{agent},belief={saved},name={name}" for name in NAMES]
    assert not sp.play(game, agents, 1).failures


def test_what_cannot_learn_a_mix_says_so():
    table = Choices.from_arrays(np.eye(2)[None], [0])
    with pytest.raises(sp.InputError, match="not a choice table"):
        ConditionalLogit(mix="learn").fit(table)
    with pytest.raises(sp.InputError, match="during play"):
        sp.make_agent("sos:belief=(logit:mix=learn)")
