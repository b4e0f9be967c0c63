"""Pages say what the findings say, and a case's figures and moves can be checked in the log."""

from dataclasses import replace

import numpy as np
import pytest
from matplotlib.patches import FancyArrowPatch

import socialpref as sp
from socialpref import report
from socialpref.inference.results.findings import Finding, ModelCheck
from socialpref.report import figures, history, in_short
from socialpref.report.case import Case
from socialpref.report.favours import Favours
from socialpref.report.fit_page import fit_page
from socialpref.report.study import Study


@pytest.fixture(scope="module")
def screening(fitted):
    return fitted.fitting_.screening


def sections_of(fit, estimator=None):
    return {it.title: it for it in fit_page(Study(fit, estimator)).sections() if it}


def arrows(fit):
    return len(report.draw(fit).findobj(FancyArrowPatch)) // 2  # A shaft and a head


def test_a_clear_weight_without_a_finding_is_no_arrow_and_no_sentence(fitted):
    fit = fitted.result_
    unfounded = replace(fit, findings=(), teams=())
    assert (fit.high < 0).sum() > len(fit.findings) == arrows(fit) > 0
    assert arrows(unfounded) == 0
    assert sections_of(unfounded)["In short"].points[0].startswith("No one clearly")


def test_selfish_players_get_no_exhibit_but_the_grounds_are_given():
    agents = [f"maxn:depth=1,noise=0.1,name={name}" for name in "ABCD"]
    fitted = sp.make_estimator("logit").partial_fit(sp.play("quoridor", agents, 12).records)
    sections = sections_of(fit := fitted.result_, fitted)
    assert not {"The findings", "The evidence"} & {*sections}
    assert len(tags := sections["What was adjusted for"].tags) == len(fit.adjusted_for)
    assert {"steps to the goal", "placing a wall"} <= {*tags}
    assert "What could have been missed" in sections
    assert sections["A check of the model"].table[2][1] == f"{fit.check.selfish:.2f}"
    assert sections["Stances"].charts
    assert [row[0] for row in sections["Every player"].table[1:]] == [*"ABCD"]


def test_a_weak_model_is_admitted_at_the_top(fitted):
    weak = replace(fitted.result_, check=ModelCheck(100, -3, -2.99, -2.98, -2.9))
    assert "Beware" in sections_of(weak)["In short"].points[-1]


def test_the_games_shares_add_up_to_each_findings_z(fitted, screening):
    for finding in fitted.result_.findings:
        favours = Favours(screening, finding.player, finding.toward)
        assert len(favours.games) == 20
        assert favours.by_game(favours.games).sum() == pytest.approx(finding.z, rel=1e-3)


def test_the_evidence_grows_only_in_the_games_where_there_is_some(log):
    records = list(sp.read_logs(log))
    swap = {"Ann": "Ben", "Ben": "Ann"}
    before = [replace(it, players=[swap.get(name, name) for name in it.players]) for it in records]
    screening = sp.make_estimator("logit").partial_fit(before + records).fitting_.screening
    favours = Favours(screening, "Di", "Ann")
    early, late = np.split(favours.by_game(favours.games), 2)
    assert late.sum() < -1.5 < 1.5 < early.sum()


@pytest.mark.parametrize("helping", [True, False])
@pytest.mark.parametrize("names", [("Ann", "Cy"), ("Di", "Ann"), ("Ann", "Ben")])
def test_moves_for_and_against_agree_with_the_log_and_the_rules(screening, log, names, helping):
    records, moves = (
        list(sp.read_logs(log)),
        [*Favours(screening, *names).exhibits(helping=helping)],
    )
    assert moves
    assert [it.support for it in moves] == sorted((it.support for it in moves), reverse=True)
    for move in moves[:5]:
        record = records[move.game]
        state = sp.make_game("quoridor").start().play(*record.moves[: move.move])
        player, rival = map(record.players.index, names)
        assert (state.mover, move.made.name) == (player, record.moves[move.move])
        legal, scores = state.options()
        made, instead = (scores[legal.index(it.name)] for it in (move.made, move.instead))
        is_opposite = (made[rival] - scores[:, rival]) * (1 if helping else -1) > 0
        assert is_opposite[legal.index(move.instead.name)]
        assert instead[player] == scores[is_opposite, player].max()
        assert f"{'worse' if helping else 'better'} for {names[1]}," in move.sentence()
        own = {-1: "worse", 0: "as good", 1: "better"}[np.sign(instead[player] - made[player])]
        assert move.sentence().endswith(f"{own} for {names[0]}.")


def test_only_a_pair_with_a_finding_has_anything_to_explain(fitted, screening):
    def titles(*names):
        return {it.title for it in Case(fitted.result_, screening, *names).sections if it}

    assert titles("Ann", "Cy") - titles("Ben", "Cy") >= {"What could innocently explain it"}
    assert titles("Ann", "Nobody") == {"In short"}


def test_a_table_of_named_people_gets_exhibits_from_its_findings(tmp_path):
    rng = np.random.default_rng(0)
    payoffs, mover = rng.integers(10, size=(900, 3, 3)), np.arange(900) % 3
    rows = np.array([[1, 0.8, 0], [0, 1, 0], [0, 0, 1]])[mover]
    chosen = (np.einsum("dom,dm->do", payoffs, rows) + rng.gumbel(size=(900, 3))).argmax(axis=1)
    names = np.array([*"ABC"])
    choices = sp.Choices.from_arrays(payoffs, chosen, players=names[mover], columns=[*"ABC"])
    [evidence] = report.explain(fitted := sp.make_estimator("logit").partial_fit(choices))
    assert evidence.title().startswith("A favours B")
    assert all(it.made.scores[1] > it.instead.scores[1] for it in evidence.exhibits)
    report.save_report(fitted, tmp_path / "table.html")


def test_a_page_with_findings_says_what_it_could_have_missed(fitted):
    fit = fitted.result_
    cost = f"about {10 * fit.detectable:.0f} steps to gain a friend 10"
    assert cost in sections_of(fit)["What could have been missed"].points[0]


def test_a_league_begins_with_a_count_and_its_surest_pairs(fitted):
    ways = [(f"A{at}", f"B{at}", "favours") for at in range(20)] + [("B7", "A7", "favours")]
    found = [
        Finding(*way, 9, 0, "seating" if at < 3 else None, 1, 0.1) for at, way in enumerate(ways)
    ]
    lines = in_short.of_fit(replace(fitted.result_, findings=found))
    assert "1 flagged pair, and 19 other pairs" in lines[0]
    assert lines[1:3] == ["A7 and B7 favour each other.", "A0 favours B0."]
    assert lines[-1].startswith("In 3 of the 20 pairs")


def test_a_report_names_no_folder(log, tmp_path):
    (path := tmp_path / "some.jsonl").write_text(log.read_text() + "not a record\n")
    report.save_report(sp.make_estimator("logit").partial_fit(path), html := tmp_path / "fit.html")
    assert "Skipped some.jsonl, line 21" in html.read_text()
    assert "Its share in z" in html.read_text()
    assert str(tmp_path) not in html.read_text()


def test_a_long_list_of_fit_is_folded_and_loses_none(fitted, tmp_path):
    first = fitted.result_.findings[0]
    findings = [first._replace(z=100.0 + at) for at in range(60)]
    report.save_report(replace(fitted.result_, findings=(*findings,)), path := tmp_path / "a.html")
    shown, folded = path.read_text().split("<summary>48 more</summary>")
    assert [f">+{it.z:.1f}<" in shown for it in findings] == [True] * 12 + [False] * 48
    assert all(f">+{it.z:.1f}<" in folded for it in findings[12:])


def test_over_time_no_line_has_the_colour_of_for_or_against(fitted):
    shown = {"Di": list(fitted.result_.columns)}
    chart = history.history_chart(history.refitted(fitted, shown), shown)
    figure = figures.compose([chart], titled=False, has_own_fonts=True)
    figure.draw_without_rendering()
    [axes], [legend] = figure.axes, figure.subfigs[0].legends
    assert not {line.get_color() for line in axes.lines} & {figures.FAVOURS, figures.OPPOSES}
    assert not legend.get_window_extent().overlaps(axes.get_window_extent())
