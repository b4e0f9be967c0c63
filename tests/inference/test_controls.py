"""Terms beside the row: a table's columns, a game's controls, and a user's own."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
import pytest

import socialpref as sp
from socialpref.inference import Choices, ConditionalLogit, Term
from socialpref.inference.data.options import split_by_controls
from socialpref.orientation import angle
from tests.inference.simulations import NAMES, ROWS, in_order, league

ON_TABLES = ["logit", "bayes", "mixture:types=1", "ridge", "pairwise"]


def habitual(scale=1.0, count=900):
    """Someone who likes the left option, which also tends to give the other more."""
    rng = np.random.default_rng(0)
    left = np.tile([1.0, 0.0], count)
    mine, theirs = rng.normal(size=(2, 2 * count))
    theirs += left
    utility = (mine + 0.3 * theirs + 1.5 * left + rng.gumbel(size=len(left))).reshape(-1, 2)
    chosen = (utility == utility.max(axis=1, keepdims=True)).ravel()
    columns = {"decision": np.arange(count).repeat(2), "chosen": chosen * 1}
    return pd.DataFrame(columns | {"self": mine, "other": theirs, "Left": scale * left})


@pytest.mark.parametrize("spec", ON_TABLES)
def test_a_control_is_reported_and_leaves_the_row_alone_at_any_scale(spec):
    once, scaled = (sp.make_estimator(spec, controls="left").fit(habitual(by)) for by in (1, 100))
    fit = once.result_
    assert fit.columns == ("self", "other")
    assert fit.roles == {"self": "own", "other": "others", "left": "control"}
    assert angle(fit.matrix, [1, 0.3]) < 6
    np.testing.assert_allclose(scaled.low_, once.low_, atol=0.02 if spec == "bayes" else 1e-5)
    [(estimate, error)] = [each for name, each in fit.parameters.items() if "left" in name]
    assert estimate > 5 * error > 0
    without = sp.make_estimator(spec).fit(table := habitual().drop(columns="Left"))
    assert angle(without.orientation_, [1, 0.3]) > 15
    assert once.score(habitual()) > without.score(table)


def test_controls_and_their_covariance_are_those_of_statsmodels():
    import statsmodels.api as sm

    table = habitual()
    gaps = -np.diff(table[["self", "other", "Left"]].to_numpy().reshape(-1, 2, 3), axis=1)[:, 0]
    theirs = sm.Logit(table.chosen[::2].to_numpy(), gaps).fit(disp=0)
    choices = sp.inference.read_choices(table, payoffs="self,other")
    fit = ConditionalLogit(controls="(left)", prior=None).fit(choices).result_
    [block] = fit.covariance
    assert block.parameters == ("self", "other", "left")
    np.testing.assert_allclose([*fit.parameters.values()], np.c_[theirs.params, theirs.bse], 1e-4)
    np.testing.assert_allclose(block.matrix, theirs.cov_params(), rtol=1e-3)


def test_a_games_controls_split_the_options_and_lose_no_move():
    choices = league()[:80]
    split = split_by_controls(choices)
    for at, state in enumerate(choices.states(range(80))):
        one, walls = split[at], [move for move in state.moves() if move[-1] in "hv" and move[2:]]
        assert one.counts @ one.extras["wall"] == len(walls)
        assert one.counts.sum() == len(state.moves())
        assert one.extras["wall"][one.chosen[0]] == (state.game.move_name(one.code[0]) in walls)
    np.testing.assert_array_equal(split.values[split.taken], choices.values[choices.taken])


@pytest.mark.parametrize("spec", [*ON_TABLES, "teams"])
def test_every_estimator_takes_a_games_controls(spec):
    estimator = sp.make_estimator(spec, controls="wall").fit(league()[:600])
    fit = estimator.result_
    assert "wall" not in fit.columns
    assert all(each.se > 0 for name, each in fit.parameters.items() if name.endswith(": wall"))
    assert any(name.endswith(": wall") for name in fit.parameters)
    np.testing.assert_allclose(estimator.predict_proba(league()[600:650]).sum(axis=1), 1)


def test_a_liking_for_walls_is_not_taken_for_spite():
    rng, split = np.random.default_rng(0), split_by_controls(league())
    order = [NAMES.index(name) for name in split.players]
    rows = 3 * ROWS[np.ix_(order, order)][split.player[:, None], split.parties]
    utility = np.sum(split.values * rows.repeat(split.sizes, axis=0), axis=1)
    utility += -3 * split.extras["wall"] + np.log(split.counts) + rng.gumbel(size=len(utility))
    firsts = split.starts[:-1]
    best = np.lexsort((-utility, np.arange(len(split)).repeat(split.sizes)))[firsts] - firsts
    fit = ConditionalLogit(controls="wall").fit(replace(split, chosen=best)).result_
    assert angle(in_order(fit), ROWS).max() < 15
    assert all(abs(each.estimate + 3) < 3 * each.se for each in fit.parameters.values())


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"controls": "walls"}, "no control 'walls'; these data offer 'wall'"),
        ({"controls": "wall+wall"}, "different names"),
        ({"slip": 1}, "from 0 to under 1"),
    ],
)
def test_bad_keys_name_the_cause(keys, message):
    with pytest.raises(sp.InputError, match=message):
        ConditionalLogit(**keys).fit(league()[:9])


def test_a_users_own_term_needs_no_other_change():
    class First(Term):
        def columns(self, choices):
            return {"first": np.isin(np.arange(len(choices.values)), choices.starts)}

    @dataclass(kw_only=True, eq=False, repr=False)
    class WithFirst(ConditionalLogit):
        def terms(self):
            return [First()]

    own = WithFirst().fit(habitual().drop(columns="Left")).result_
    built_in = ConditionalLogit(controls="left").fit(habitual()).result_
    assert own.parameters["first"] == pytest.approx(built_in.parameters["left"])


def test_a_users_own_estimator_gets_one_column_for_each_player():
    @dataclass(kw_only=True, eq=False, repr=False)
    class Advantage(sp.inference.Estimator):
        name = "advantage"

        def fit_row(self, choices: Choices):
            means = np.add.reduceat(choices.values, choices.starts[:-1]) / choices.sizes[:, None]
            gains = choices.values[choices.taken] - means
            return gains.mean(axis=0), np.cov(gains.T) / len(gains)

    choices = league()
    fit = Advantage().fit(choices).result_
    for player, decisions in choices.by_player():
        total = np.zeros(len(choices.players))
        for at in decisions:
            options = choices.values[choices.starts[at] : choices.starts[at + 1]]
            total[choices.parties[at]] += options[choices.chosen[at]] - options.mean(axis=0)
        assert fit.matrix[player] == pytest.approx(total / np.linalg.norm(total))
    assert (fit.low < fit.matrix).all()
