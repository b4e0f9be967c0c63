import json
from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from scipy.special import log_softmax, softmax

import socialpref as sp
from socialpref.inference import Choices, Sides, load_fit
from socialpref.inference.model.splits import count_splits, parse_kinds, splits_of
from socialpref.inference.solvers.latent import learning_play, sides as solver

_MOVES, _OPTIONS = 16, 4


def tables(sizes, games, on_partner=1.0, on_opponent=-1.0, seed=0, solos=0.0):
    """A table of logit players whose sides are drawn for each game; the drawn splits; and the
    posterior of someone who knows the weights. A share of the games may be ``solos`` instead.
    """
    rng, splits, seats = np.random.default_rng(seed), splits_of(sum(sizes), sizes), sum(sizes)
    drawn, shares = rng.integers(len(splits), size=games), np.ones(len(splits))
    if solos:
        shares = np.append(shares * (1 - solos) / len(splits), np.full(seats, solos / seats))
        splits += splits_of(seats, (1, seats - 1))
        drawn = rng.choice(len(splits), size=games, p=shares)
    rows = np.full((len(splits), seats, seats), on_opponent)
    for number, split in enumerate(splits):
        for side in split:
            rows[number][np.ix_(side, side)] = on_partner
    rows[:, range(seats), range(seats)] = 1
    values = rng.normal(0, 0.5, (games, _MOVES, _OPTIONS, seats))
    movers = np.arange(_MOVES) % seats
    logs = log_softmax(np.einsum("gdom,sdm->gdso", values, rows[:, movers]), axis=3)
    true = logs[range(games), :, drawn]
    chosen = (true + rng.gumbel(size=true.shape)).argmax(axis=2)
    logliks = np.take_along_axis(logs, chosen[..., None, None], 3).sum(axis=(1, 3))
    known = softmax(logliks + np.log(shares), axis=1)
    names = np.array([f"p{seat}" for seat in range(seats)])
    choices = Choices.from_arrays(
        values.reshape(-1, _OPTIONS, seats),
        chosen.ravel(),
        players=np.tile(names[movers], games),
        games=np.arange(games).repeat(_MOVES),
        columns=names.tolist(),
    )
    return choices, drawn, known


def chances(games):
    return np.array([game.probabilities for game in games])


@cache
def deals():
    return sp.play("schafkopf", ["social:depth=1,deals=1,noise=0.2"] * 4, 24, seed=0).records


@pytest.mark.parametrize(("sizes", "count"), [("2+2", 3), ("3+1", 4), ("2+2+2", 15), ("1+1+2", 6)])
def test_every_split_is_listed_once(sizes, count):
    [kind] = parse_kinds(sizes)
    splits = splits_of(sum(kind), kind)
    assert count_splits(kind) == count
    assert len(splits) == len({frozenset(map(frozenset, split)) for split in splits}) == count


@pytest.mark.parametrize("sizes", [(2, 2), (1, 3), (2, 3)])
def test_without_labels_it_comes_close_to_knowing_the_weights(sizes):
    choices, _, known = tables(sizes, 150)
    fitted = Sides(sizes="+".join(map(str, sizes))).fit(choices)
    assert np.abs(chances(fitted.read()) - known).mean() < 0.02
    np.testing.assert_allclose(fitted.orientation_[0], np.array([1, 1, -1]) / 3**0.5, atol=0.07)


@cache
def of_two_kinds():
    choices, drawn, known = tables((2, 2), 400, solos=0.3)
    return Sides().fit(choices), drawn, known


def test_it_learns_how_common_each_kind_of_split_is():
    fitted, drawn, known = of_two_kinds()
    shared, found = fitted.result_.to_json()["shared"], chances(fitted.read())
    assert shared["sizes"] == "2+2/1+3"
    assert shared["shares"][1] == pytest.approx(np.mean(drawn >= 3), abs=0.05)
    assert f"1+3 in {shared['shares'][1]:.0%}" in fitted.summary()
    assert np.abs(found - known).mean() < 0.01
    assert found.max(axis=1).mean() == pytest.approx(known.max(axis=1).mean(), abs=0.03)


def test_a_new_game_starts_from_the_shares_that_were_saved(tmp_path):
    fitted, new = of_two_kinds()[0], tables((2, 2), 5, seed=1, solos=0.5)[0]
    fitted.result_.save(tmp_path / "fit.json")
    read = Sides(prior=str(tmp_path / "fit.json")).read(new)
    np.testing.assert_allclose(chances(read), chances(fitted.read(new)))
    pairs, solos = fitted.result_.details["shared"]["shares"]
    np.testing.assert_allclose(read[0].at_start, [pairs / 3] * 3 + [solos / 4] * 4)


def test_the_right_kinds_forecast_new_games_better():
    new, fitted = tables((2, 2), 200, seed=1, solos=0.3)[0], of_two_kinds()[0]
    assert fitted.score(new) > Sides(sizes="2+2").fit(fitted.fitting_.choices).score(new)


@pytest.mark.parametrize("sizes", [(2, 2), (1, 3), (1, 2), (2, 3), (2, 4)])
def test_games_of_one_kind_are_read_as_if_it_had_been_given(sizes):
    choices = tables(sizes, 100)[0]
    told = Sides(sizes="+".join(map(str, sizes))).fit(choices)
    np.testing.assert_array_equal(chances(Sides().fit(choices).read()), chances(told.read()))


def test_a_few_odd_games_in_a_thousand_are_no_kind_of_their_own():
    choices, drawn, _ = tables((2, 2), 1000, on_opponent=-3.0, on_partner=3.0, solos=0.01)
    assert (drawn >= 3).sum() > 5
    assert Sides().fit(choices).result_.details["shared"]["sizes"] == "2+2"


def test_kinds_that_are_given_are_all_kept():
    fitted = Sides(sizes="3+1/2+2").fit(tables((2, 2), 60)[0])
    assert fitted.result_.details["shared"]["sizes"] == "2+2/1+3"
    assert fitted.read()[0].at_start[3:].sum() < 0.1


def test_the_kinds_of_a_long_log_are_found_from_all_over_it(monkeypatch):
    monkeypatch.setattr(learning_play, "_WEIGHINGS_TO_FIND_KINDS", 7 * 100 * _MOVES * _OPTIONS)
    choices, drawn, _ = tables((2, 2), 400, solos=0.3)
    game = drawn.argsort(kind="stable").argsort()[choices.game]  # The solos come last.
    fitted = Sides().fit(replace(choices, game=game)[game.argsort(kind="stable")])
    assert fitted.result_.details["shared"]["sizes"] == "2+2/1+3"


@pytest.mark.verify
def test_real_partner_deals_and_solos_in_one_log(data):
    partners, solos = (
        [*sp.read_logs(data / "schafkopf" / f"{name}.jsonl")] for name in ("partners", "solo")
    )
    records = partners[-390:] + solos[-120:]
    games = Sides().fit(records).read()
    true = [{*map(frozenset, record.extra["teams"])} for record in records]
    named = [{*map(frozenset, game.splits[game.probabilities.argmax()])} for game in games]
    assert np.mean(np.equal(named, true)) > 0.8
    assert np.mean([game.probabilities[:3].max() > 0.9 for game in games[-120:]]) < 0.06


@pytest.mark.parametrize("on_others", [0.0, -0.5])
def test_where_nobody_has_a_partner_it_claims_no_more_than_a_guess(on_others):
    fitted = Sides().fit(tables((2, 2), 150, on_others, on_others)[0])
    assert chances(fitted.read()).shape == (150, 3)
    assert chances(fitted.read()).max(axis=1).mean() < 0.36
    assert "no sign of sides" in fitted.summary()


def test_a_warning_from_reading_is_given_once_whether_or_not_play_is_learned():
    choices = tables((2, 2), 20)[0].replace(warnings=("something odd",))
    learned = Sides().partial_fit(choices).result_
    assert learned.warnings == ("something odd",)
    assert Sides(prior=learned).partial_fit(choices).result_.warnings == ("something odd",)


def test_leanings_that_are_not_mutual_are_no_sides():
    """Each seat's moves come from games of its own, whose split no other seat shares."""
    each = [tables((2, 2), 150, seed=seat)[0] for seat in range(4)]
    seat = each[0].own
    values = np.choose(seat.repeat(_OPTIONS)[:, None], [choices.values for choices in each])
    chosen = np.choose(seat, [choices.chosen for choices in each])
    fitted = Sides().fit(replace(each[0], values=values, chosen=chosen))
    assert chances(fitted.read()).max(axis=1).mean() < 0.36


def test_move_by_move_ends_where_the_game_does_and_never_looks_ahead():
    fitted, (new, _, _) = Sides().fit(tables((2, 2), 60)[0]), tables((2, 2), 1, seed=1)
    [whole], [half] = fitted.read(new, by_move=True), fitted.read(new[:8])
    np.testing.assert_allclose(whole.by_move[-1], fitted.read(new)[0].probabilities)
    np.testing.assert_allclose(whole.by_move[7], half.probabilities)
    assert whole.moves.tolist() == [*range(1, _MOVES + 1)]


def test_a_saved_fit_reads_one_new_game(tmp_path, cli):
    sp.write_logs(deals()[:1], tmp_path / "new.jsonl")
    fitted = Sides().fit(deals()[1:])
    fitted.result_.save(tmp_path / "fit.json")
    spec = f"sides:prior={tmp_path / 'fit.json'},by_move=true"
    [game] = cli("fit", tmp_path / "new.jsonl", "--estimator", spec, "--json").json["sides"]
    [wanted] = fitted.read(deals()[:1])
    assert (game["teams"], game["probability"]) == (wanted.teams, pytest.approx(wanted.probability))
    assert len(game["by_move"]["moves"]) == 32
    saved = Sides(prior=load_fit(tmp_path / "fit.json"))
    with pytest.raises(sp.InputError, match="do not apply"):
        saved.fit(sp.play("hearts", ["random"] * 4, 1, seed=0).records)
    with pytest.raises(sp.InputError, match="a choice table"):
        saved.fit(tables((2, 2), 2)[0])


@pytest.mark.parametrize(
    "key", ["mixes", "mean", "information", "sizes", "shares", "chance_of_sides"]
)
@pytest.mark.parametrize("value", [[], [[-1.0, 0.0]], "x", None])
def test_a_damaged_fit_is_refused(key, value, tmp_path):
    document = Sides().fit(tables((2, 2), 3)[0]).result_.to_json()
    document["shared"][key] = value
    (tmp_path / "fit.json").write_text(json.dumps(document))
    with pytest.raises(sp.InputError, match="prior must be"):
        sp.make_estimator("sides", prior=str(tmp_path / "fit.json"))


def test_the_true_teams_are_out_of_reach():
    labelled = [replace(record, extra={"teams": [[0, 1], [2, 3]]}) for record in deals()[:6]]
    assert Sides().fit(labelled).result_.to_json() == Sides().fit(deals()[:6]).result_.to_json()


def test_no_seat_is_special():
    choices, order = tables((2, 2), 40)[0], np.array([0, 2, 1, 3])
    swapped = replace(
        choices,
        values=choices.values[:, order].copy(),
        player=order[choices.player],
        own=order[choices.own],
    )
    plain, other = (chances(Sides().fit(each).read()) for each in (choices, swapped))
    np.testing.assert_allclose(plain[:, [1, 0, 2]], other, atol=1e-6)


@pytest.mark.parametrize(
    ("sizes", "message"),
    [
        ("8+8", "6,435 splits"),
        ("4", "two or more"),
        ("1+1", "partners"),
        ("2+3", "need 5 players"),
        ("2+2/1+2", "different numbers"),
        ("2+2/", "two or more"),
    ],
)
def test_sizes_that_cannot_be_fitted_are_refused(sizes, message):
    with pytest.raises(sp.InputError, match=message):
        Sides(sizes=sizes).fit(tables((2, 2), 2)[0])


def test_too_much_work_is_refused(monkeypatch):
    monkeypatch.setattr(solver, "MOST_WEIGHINGS", 100)
    with pytest.raises(sp.InputError, match="3 splits times 128 options"):
        Sides().fit(tables((2, 2), 2)[0])
