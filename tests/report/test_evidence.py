from pathlib import Path

import numpy as np
import pytest
from scipy.special import softmax

import socialpref as sp
from socialpref.inference import Fit
from socialpref.inference.results.figures import Pairs
from socialpref.inference.results.leanings import leanings
from socialpref.report import explain
from socialpref.report.favours import Favours


def test_exhibits_agree_with_the_log_and_the_rules(fitted, log):
    records = list(sp.read_logs(log))
    [evidence] = explain(fitted, [("Di", "Ann")], moves=5)
    assert evidence.high < 0
    assert len(evidence.exhibits) == 5
    for exhibit in evidence.exhibits:
        line, move = (int(part.split()[1]) for part in exhibit.place.split(", ")[-2:])
        record = records[line - 1]
        state = sp.make_game("quoridor").start().play(*record.moves[: move - 1])
        di, ann = map(record.players.index, ("Di", "Ann"))
        assert (str(exhibit.state), state.mover) == (str(state), di)
        assert exhibit.made.name == record.moves[move - 1]

        moves, scores = state.options()
        made, selfish = (scores[moves.index(it.name)] for it in (exhibit.made, exhibit.selfish))
        assert selfish[di] == scores[:, di].max()
        assert made[ann] < selfish[ann]
        assert exhibit.made.scores == tuple(made - state.scores())

        fit = fitted.result_
        precision, slip = (fit.traits[it][fit.players.index("Di")] for it in ("precision", "slip"))
        row = fit.rows(record.players)[di] * precision
        with_it, without = (
            (1 - slip) * softmax(scores @ weights) + slip / len(moves)
            for weights in (row, row * (np.arange(4) != ann))
        )
        gain = np.log(with_it / without)
        assert exhibit.support == pytest.approx(gain[moves.index(exhibit.made.name)])
    supports = [exhibit.support for exhibit in evidence.exhibits]
    assert supports == sorted(supports, reverse=True)


def test_in_a_table_the_evidence_is_the_gifts_that_cost_something():
    gifts = [[[10, 0], [9, 5]], [[10, 0], [9, 40]], [[10, 0], [2, 1]], [[10, 0], [11, 3]]] * 3
    choices = sp.Choices.from_arrays(gifts, [1, 1, 0, 1] * 3, columns=["self", "other"])
    [evidence] = explain(sp.make_estimator("logit").partial_fit(choices))
    assert [each.made.scores for each in evidence.exhibits] == [(9, 40), (9, 5)]
    assert evidence.exhibits[0].selfish.scores == (10, 0)


def test_a_table_without_a_self_has_no_selfish_player():
    trips = [[[3, 1], [2, 9]], [[1, 4], [6, 5]], [[2, 2], [3, 9]]]
    choices = sp.Choices.from_arrays(trips, [1, 0, 1], columns=["cost", "comfort"])
    found = explain(sp.make_estimator("logit").partial_fit(choices))
    assert found
    assert "selfish" not in "".join(map(str, found))


def test_a_selfish_centred_row_leans_toward_no_one():
    weights = np.array([0.8, -0.4, -0.4, -0.7, 0.5, 0.2])
    source, target = np.divmod(np.arange(6), 3)
    pairs = Pairs(source, target, weights, weights - 0.1, weights + 0.1, source + 1)
    ranked = leanings(
        Fit(estimator="", players=(*"abc",), columns=(*"abc",), pairs=pairs, centred=True)
    )
    assert ranked.source.tolist() == [1, 1]
    assert sorted(ranked.weight) == pytest.approx([-0.45, 0.45])


def test_an_unknown_pair_is_named(fitted):
    with pytest.raises(sp.InputError, match="Zed"):
        explain(fitted, [("Ann", "Zed")])


def test_the_command_prints_what_the_page_shows(cli, log, tmp_path):
    text = cli("fit", log, "--explain", "--report", tmp_path / "fit.html").out
    page = (tmp_path / "fit.html").read_text()
    found = cli("fit", log, "--explain", "--json").json["evidence"]
    assert ("Di", "Ann") in [(each["from"], each["to"]) for each in found]
    for move in (move for each in found for move in each["moves"]):
        assert move["place"] in text
        for shown in (Path(move["place"]).name, f"{move['player']} played {move['made']['name']}."):
            assert shown in text
            assert shown in page
    assert "evidence" not in cli("fit", log, "--json").json


def test_hidden_cards_are_named_as_the_player_valued_them():
    records = sp.play("spades:players=3,cards=4", ["random"] * 3, 6).records
    fitted = sp.make_estimator("logit:view=player").partial_fit(records)
    players, screening = fitted.players_, fitted.fitting_.screening
    exhibits = [
        *explain(fitted, [players[:2]])[0].exhibits,
        *Favours(screening, *players[:2]).exhibits(helping=True),
    ]
    assert exhibits
    for exhibit in exhibits:
        assert {exhibit.made.name, exhibit.instead.name} <= set(exhibit.state.moves())
        assert exhibit.made.name != exhibit.instead.name


@pytest.mark.parametrize("spec", ["logit", "delta:window=1", "mixture:types=2"])
def test_what_is_explained_is_what_was_found_whatever_the_estimator(cli, log, spec):
    fit = cli("fit", log, "--estimator", spec, "--pairs", "--explain", "--json").json
    claims = [
        [(it["from"], it["to"], it["kind"]) for it in fit[key]] for key in ("evidence", "findings")
    ]
    assert set(claims[0][:2]) == {("Ann", "Cy", "favours"), ("Cy", "Ann", "favours")}
    assert sorted(claims[0]) == sorted(claims[1])
    assert all(each["moves"] for each in fit["evidence"])


def test_a_pooled_fit_with_flagged_pairs_is_explained_too(cli, log):
    fit = cli("fit", log, "--estimator", "logit:pool=true", "--pairs", "--explain", "--json").json
    assert fit["ranking"]["pairs"][0]["flagged"]
    assert all(each["weight"] for each in fit["evidence"])


def test_every_exhibit_shows_something_done_to_the_other_party(fitted):
    pairs = [("Ann", "Cy"), ("Cy", "Ann"), ("Di", "Ann"), ("Ann", "Di")]
    for evidence in explain(fitted, pairs, moves=8):
        assert evidence.exhibits
        for exhibit in evidence.exhibits:
            at = exhibit.parties.index(evidence.toward)
            assert (exhibit.made.scores[at] - exhibit.instead.scores[at]) * evidence.weight > 0
            assert exhibit.instead.name in exhibit.sentence()
