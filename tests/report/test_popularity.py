"""Popularity is put in words that suggest no friendship, and every effect in its own unit."""

import re
from dataclasses import replace

import pytest

from socialpref import report
from socialpref.inference import load_fit
from socialpref.inference.results.findings import ModelCheck, Popularity
from socialpref.report.case import Case
from socialpref.report.page import self_contained
from tests.inference.leagues import CASES
from tests.report.test_cases import sections_of

POPULARITY = Popularity("Ben", 0.6, 0.4, 0.8, 1e-5), Popularity("Di", -0.5, -0.9, -0.1, 0.02)
SENTENCE = "The players as a whole treat Ben better than the rest, and Di worse than the rest."


@pytest.fixture
def fit(fitted):
    return replace(fitted.result_, popularity=POPULARITY)


def test_popularity_and_its_unit_survive_saving(fit, tmp_path):
    replace(fit, effect_unit="log odds").save(tmp_path / "fit.json")
    opened = load_fit(tmp_path / "fit.json")
    assert (opened.popularity, opened.effect_unit) == (POPULARITY, "log odds")
    assert [*fit.to_json()["popularity"][0]] == ["player", "effect", "low", "high", "p"]


@pytest.mark.parametrize("copies", [0, 1, 20])
def test_popularity_is_told_with_no_findings_or_few_or_many(fit, copies):
    found = [it._replace(player=f"P{at}") for at in range(copies) for it in fit.findings[:1]]
    fit = replace(fit, findings=(*found,), teams=())
    sections = sections_of(fit)
    assert SENTENCE in sections["In short"].points
    assert sections["Popularity"].table[1] == ["Ben", "+0.60 [+0.40, +0.80]", "under 0.001"]
    assert SENTENCE in fit.summary()
    assert "Di   -0.50 [-0.90, -0.10]" in fit.summary()


def test_a_case_tells_only_of_the_popularity_of_its_own_pair(fit, fitted):
    points = Case(fit, fitted.fitting_.screening, "Ann", "Ben").sections[0].points
    assert any("treat Ben better than the rest." in point for point in points)
    assert not any("Di" in point for point in points)


@pytest.mark.parametrize("has_findings", [True, False])
def test_no_page_calls_log_odds_a_weight(fitted, monkeypatch, tmp_path, has_findings):
    found = fitted.result_.findings * has_findings
    fit = replace(fitted.result_, findings=found, popularity=POPULARITY, effect_unit="log odds")
    monkeypatch.setattr(type(fitted), "result_", fit)
    report.save_report(fitted, tmp_path / "fit.html")
    case = Case(fit, fitted.fitting_.screening, "Ann", "Di")
    for page in ((tmp_path / "fit.html").read_text(), self_contained(case.page([]))):
        assert "log odds" in page
        assert "extra weight" not in page.lower()


def test_indifferent_voters_cast_no_doubt_on_the_scores(fit):
    weak = replace(fit, check=ModelCheck(100, -3, -3, -2.98, -2.9))
    assert "Beware" in weak.summary()
    assert "Beware" not in replace(weak, effect_unit="log odds").summary()


def test_only_a_game_with_hidden_cards_is_doubted_for_them(fitted):
    case = Case(fitted.result_, fitted.fitting_.screening, "Ann", "Cy")
    doubts = " ".join(point for section in case.sections for point in section.points)
    assert "one move ahead" in doubts
    assert "hidden card" not in doubts


@pytest.mark.filterwarnings("error::RuntimeWarning")
def test_the_report_of_a_vote_has_no_absurd_figure(cli, tmp_path):
    page = tmp_path / "votes.html"
    result = cli("fit", CASES / "popular.csv.gz", "--columns", "partner=target", "--report", page)
    assert result.code == 0
    assert "treat F better than the rest, and A worse" in result.out
    words = re.sub(r"(?s)<(svg|style)\b.*?</\1>", "", page.read_text())
    assert not re.search(r"[+-]\d{2,}\.\d|\bnan\b|\binf\b", words)
