"""What a newcomer reads first: the summary, the help and a notebook's tables."""

import re
from dataclasses import replace

import pytest

import socialpref as sp
from socialpref import report
from socialpref.comparison.figures import Difference, Figure
from socialpref.display.order import in_natural_order
from socialpref.inference import rank_pairs
from socialpref.inference.results.reading import missed
from socialpref.rules.registry import GAMES


@pytest.fixture(scope="module")
def fit(log):
    return sp.make_estimator().fit(log).result_


def test_a_summary_is_the_conclusion_the_matrix_and_one_line_of_trust(cli, log):
    conclusion, matrix, trust = cli("fit", log).out.strip().split("\n\n")
    assert conclusion == "Ann and Cy favour each other.\nDi opposes Ann."
    header, *rows = matrix.split("\n")[1:6]
    assert header.split() == [row.split()[0] for row in rows] == ["Ann", "Ben", "Cy", "Di"]
    assert re.fullmatch(r"From [\d,]+ decisions in 20 games, by logit\. .*", trust)


def test_details_add_what_was_allowed_for_in_a_players_words(cli, log):
    details = " ".join(cli("fit", log, "--details").out.split())
    for words in ("steps to the goal", "Stance", "Model check"):
        assert words in details
    assert "_" not in details


def test_a_matrix_in_order_keeps_each_weight_with_its_pair(fit):
    rows = [line.split() for line in fit.summary().split("\n") if "[+" in line or "[-" in line]
    for name, *cells in rows:
        shown = [float(cell) for cell in cells if re.fullmatch(r"[+-]\d\.\d\d", cell)]
        weights = fit.matrix[fit.players.index(name), fit.column_indices(sorted(fit.players))]
        assert shown == pytest.approx(weights, abs=0.006)
    assert len(rows) == 4


def test_names_sort_as_people_expect():
    assert in_natural_order(["p10", "Ann", "P2", "ben"]) == ["Ann", "ben", "P2", "p10"]
    assert in_natural_order("SWEN") == [*"NESW"]


@pytest.mark.parametrize(
    ("changes", "size", "words"),
    [
        ({}, 0.42, "about 4 steps to gain a friend 10 "),
        ({"scoring": "poker"}, 0.07, "about 1 chip to gain a friend 14 "),
        ({"scoring": "quoridor:evaluate=mine"}, 0.42, "4 points"),
        ({"scoring": "openspiel:game=hearts"}, 0.42, "4 points"),
        ({}, 1.78, "a friend's score before their own"),
        ({}, 2.5, "any favour"),
        ({"effect_unit": "log odds"}, 0.7, "a factor of 2.0 "),
    ],
)
def test_what_could_be_missed_is_put_in_the_games_terms(fit, changes, size, words):
    assert words in missed(replace(fit, **changes), size)


@pytest.mark.parametrize("name", sorted({*GAMES.names()} - {"python", "tree", "openspiel"}))
def test_every_measure_and_control_of_a_bundled_game_has_a_label(name):
    game = sp.make_game(name)
    names = game.measure_names + game.pair_measure_names + game.control_names
    assert {*names} - {*game.labels} <= {"chips"}


@pytest.mark.parametrize(("window", "words"), [(5, "last 5 moves"), ("all", "all that player's")])
def test_delta_says_which_moves_it_used(cli, log, window, words):
    assert words in cli("fit", log, "--estimator", f"delta:window={window}").out


@pytest.mark.parametrize(
    "command", ["", "fit", "compare", "design", "play", "experiment", "move", "perft", "serve"]
)
def test_help_shows_no_python_types(cli, command):
    text = cli(*command.split(), "--help").out
    assert not re.search(r"<\w|\{", text)
    assert ("Output" in text) == (command not in ("", "serve"))


def test_results_are_tables_in_a_notebook_and_frames(log):
    match = sp.play("pig:target=10", ["random:name=<b>", "random", "maxn:depth=1"], games=3)
    comparison = sp.compare(log, ["delta", "ridge"], folds=2)
    for result in (match, comparison, rank_pairs(log)):
        html, first = result._repr_html_(), result.to_frame().iloc[0, 0]
        assert "<table>" in html
        assert first.replace("<b>", "&lt;b&gt;") in html
    assert match.to_frame().wins.tolist() == [row.wins for row in match.standings]


def test_a_comparison_names_an_estimator_for_each_purpose_and_never_a_baseline(log):
    result = sp.compare(log, ["delta", "ridge"], folds=2)
    good, poor = Figure(1, 0.9, 1.1), Figure(2, 1.9, 2.1)
    delta, ridge = result.estimators
    split = replace(
        result,
        estimators=(
            replace(delta, angle=good, loglik=good),
            replace(ridge, angle=poor, loglik=poor),
        ),
        differences=(Difference("loglik", "selfish", "ridge", good),),
    )
    rows, moves = split.summary().split("\n\n")[1].split("\n")
    assert rows.startswith("To learn what players care about, use delta.")
    assert moves.endswith("ridge. But no estimator beats taking every player to be selfish.")


def test_a_bridge_report_says_who_is_a_partner_by_the_rules(data, tmp_path):
    records = list(sp.read_logs(data / "bridge" / "bermuda-bowl-2013.pbn"))[:160]
    fitted = sp.make_estimator().fit(sp.Choices.from_logs(records, by="seat"))
    report.save_report(fitted, page := tmp_path / "bridge.html")
    for words in (
        "All of these pairs are partners by the rules",
        "No finding is between opponents",
    ):
        assert words in page.read_text(encoding="utf-8")
