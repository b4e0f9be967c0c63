"""A fit knows what each of its parts is, whatever their names, and its file keeps that."""

import csv
import json
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import socialpref as sp
from socialpref.inference import ConditionalLogit, load_fit, rank_pairs
from socialpref.inference.results.findings import WEAK_FIT
from socialpref.inference.results.fit import from_json
from socialpref.inference.results.parameters import Label, Scale
from socialpref.inference.results.publishing import lines, to_latex
from tests.golden.cases import FOLDER, choices_of
from tests.inference.leagues import popular_votes

pytestmark = pytest.mark.filterwarnings("ignore::socialpref.SocialprefWarning")

STORED = sorted((Path(__file__).parent.parent / "promises" / "format-1").rglob("*.json"))
BY_HAND = {"players": ["Ann", "Ben"], "matrix": [[1, 0], [0, 1]]}
KINDS = [
    "people logit:utility=fehr-schmidt,covariates=kin,controls=left",
    "people logit:utility=ces,pool=true",
    "people logit:utility=fehr-schmidt,prior=population,covariates=kin",
    "people mixture:types=2,utility=ces",
    "people mixture:types=2,covariates=age",
    "league logit:prior=population,mix=default",
    "short logit:mix=learn,reciprocity=true",
    "short bayes:drift=auto,mix=default",
    "short teams:mix=default",
    "bridge sides:by_move=true,view=full",
]


def people(names=tuple("abcdefghijkl"), habit="left"):
    """Twenty choices each among three allocations."""
    rng = np.random.default_rng(0)
    person = np.arange(len(names)).repeat(20)
    payoffs, kin = rng.integers(1, 11, (len(person), 3, 2)), rng.integers(0, 2, len(person))
    on_other = rng.normal(0.2, 0.15, len(names))[person] + 0.1 * kin
    utility = 0.6 * payoffs[..., 0] + on_other[:, None] * payoffs[..., 1]
    chosen = (utility + rng.gumbel(size=utility.shape)).argmax(axis=1)
    columns = {
        "player": np.array(names)[person].repeat(3),
        "decision": np.arange(len(person)).repeat(3),
        "self": payoffs[..., 0].ravel(),
        "other": payoffs[..., 1].ravel(),
        "chosen": (chosen[:, None] == np.arange(3)).ravel().astype(int),
        "kin": kin.repeat(3),
        "age": (20 + person).repeat(3),
        habit: np.tile([1, 0, 0], len(person)),
    }
    return pd.DataFrame(columns)


@cache
def fit_of(kind):
    data, spec = kind.split()
    return sp.make_estimator(spec).fit(people() if data == "people" else choices_of(data)).result_


def saved(fit):
    return json.loads(json.dumps(fit.to_json(), allow_nan=False))


@pytest.mark.parametrize("kind", KINDS)
def test_a_saved_fit_comes_back_with_its_labels_sections_and_codes(kind):
    fit = fit_of(kind)
    again = from_json(saved(fit))
    assert again.to_json() == fit.to_json() == saved(fit)
    assert list(again.parameter_table) == list(fit.parameter_table)
    assert again.notices == fit.notices
    assert again.other_keys == {}
    assert again.summary() == fit.summary()


@pytest.mark.parametrize("kind", KINDS)
def test_a_file_with_only_names_and_sentences_reads_alike(kind):
    fit, document = fit_of(kind), saved(fit_of(kind))
    del document["parameter_labels"], document["notices"]
    again = from_json(document)
    assert list(again.parameter_table) == list(fit.parameter_table)
    said, said_again = (set(each.summary(details=True).split("\n")) for each in (fit, again))
    assert said_again == said  # Without their codes, the notes may stand elsewhere.
    assert to_latex([again]) == to_latex([fit])


@pytest.mark.parametrize("path", STORED, ids=lambda path: path.stem)
def test_every_key_of_a_stored_fit_has_its_type(path):
    assert load_fit(path).other_keys == {}


def test_a_label_has_the_owner_the_term_and_the_covariate():
    table = fit_of(KINDS[0]).parameter_table
    assert table[Label("alpha", "kin", owner="b")] == fit_of(KINDS[0]).parameters["b: alpha:kin"]
    assert Label("sigma", owner="b", scale=Scale.POSITIVE) in table


@pytest.mark.parametrize("habit", ["share", "sigma", "ideal", "rho", "reciprocity"])
def test_the_name_of_a_control_changes_neither_its_interval_nor_its_p(habit):
    def line(name):
        fit = ConditionalLogit(pool=True, controls=name).fit(people(habit=name)).result_
        return next(each for each in lines(fit) if each.parameter == name)[3:]

    assert line(habit) == pytest.approx(line("left"))


def test_the_share_of_a_type_has_an_interval_within_its_range_and_no_p():
    shares = [each for each in lines(fit_of(KINDS[4])) if each.parameter.endswith(": share")]
    assert len(shares) == 2
    assert all(0 <= each.low < each.high <= 1 and np.isnan(each.p) for each in shares)


def test_the_name_of_a_player_is_not_taken_for_anything_else(tmp_path):
    names = ("mix", "type 1", "a", "a: b", "{}")
    fit = ConditionalLogit().fit(people(names)).result_
    fit.save(path := tmp_path / "fit.json")
    assert load_fit(path).mix == {}
    with pytest.raises(sp.InputError, match="holds no mix"):
        sp.make_game("quoridor", evaluate=str(path))
    load_fit(path).save(tmp_path / "fit.csv")
    rows = csv.DictReader((tmp_path / "fit.csv").read_text(encoding="utf-8").splitlines())
    assert [(row["player"], row["parameter"]) for row in rows] == [
        (name, term) for name in fit.players for term in ("self", "other")
    ]


def test_a_name_that_was_cut_inside_an_emoji_survives_saving(tmp_path):
    names = ["Ann\ud83d", "Ben", "Cy", "Di"]
    games = [replace(each, players=names) for each in sp.read_logs(FOLDER / "quoridor.jsonl")]
    ConditionalLogit(mix="default").fit(games[:3]).result_.save(tmp_path / "fit.json")
    assert sorted(load_fit(tmp_path / "fit.json").stances) == names


def test_a_warning_has_its_code_its_players_and_its_figures():
    values = np.tile([[[1, 0], [0, 0]], [[2, 0], [0, 0]]], (4, 1, 1))
    choices = sp.Choices.from_arrays(
        values, [0] * 8, players=[*"AAAABBBB"], columns=["self", "other"]
    )
    fit = ConditionalLogit().fit(choices).result_
    [notice] = [each for each in fit.notices if each.code == "separation"]
    assert (notice.players, notice.figures["terms"]) == (("A", "B"), ["self"])
    assert str(notice) in fit.warnings
    assert "A and B" in str(notice)


def test_votes_that_the_scores_cannot_explain_give_no_warning_of_it():
    """A vote costs the voter nothing, so the scores do not pretend to say what they aim for."""
    fit = ConditionalLogit().fit(popular_votes(0, games=100, appeal=0).data).result_
    assert fit.effect_unit == "log odds"
    assert fit.check.explained < WEAK_FIT
    assert "weak_fit" not in [notice.code for notice in fit.notices]


def test_a_sentence_or_a_parameter_added_by_hand_is_kept():
    document = saved(fit_of(KINDS[1]))
    document["notes"].append("Wave 2.")
    document["parameters"]["mine"] = {"estimate": 2, "remark": "fixed"}
    fit = from_json(document)
    assert fit.notes[-1] == "Wave 2."
    assert fit.parameters["mine"].estimate == 2


@pytest.mark.parametrize(
    "own", [{"size": 3}, {"types": "two"}, {"tests": None}, {"errors": {"cluster": "lab"}}]
)
def test_a_key_of_ones_own_may_have_the_name_of_a_section(own):
    fit = from_json(BY_HAND | own)
    assert fit.details == own
    assert fit.summary()


def test_the_command_and_python_give_the_same_tests_and_slider(cli, tmp_path):
    table = tmp_path / "slider.csv"
    answers = np.random.default_rng(0).integers(1, 10, (6, 6))
    frame = pd.DataFrame(answers, columns=[f"SVO{item}" for item in range(1, 7)])
    frame.assign(player=[*"abcdef"]).to_csv(table, index=False)
    arguments = ["--estimator", "logit:pool=true", "--test", "self = other", "--json"]
    fit = ConditionalLogit(pool=True).fit(table).result_.with_tests(["self = other"])
    assert cli("fit", table, *arguments).json == fit.to_json()
    assert list(fit.sections.slider) == [*"abcdef"]


def test_the_command_and_python_give_the_same_ranking(cli):
    log = FOLDER / "quoridor.jsonl"
    fitted = sp.make_estimator("logit:mix=default").fit(log)
    fit = fitted.result_.with_ranking(rank_pairs(fitted, fdr=0.1))
    arguments = ["--estimator", "logit:mix=default", "--pairs", "--fdr", "0.1", "--json"]
    assert cli("fit", log, *arguments).json == fit.to_json()
