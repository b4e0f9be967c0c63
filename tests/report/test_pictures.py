import errno
import os
import re
from dataclasses import replace
from html.parser import HTMLParser
from xml.etree import ElementTree

import numpy as np
import pytest
from matplotlib.text import Text

import socialpref as sp
from socialpref import report
from socialpref.display.heat_map import colour
from socialpref.inference import load_fit
from socialpref.report import history, in_short

ODD_NAMES = ["<script>a()</script>", r"$\nope{$ _x", "\x1b[2J\ud800\uffff&", "王\U0010fffd"]
PNG = b"\x89PNG"
MATCH = ["play", "quoridor:players=2", "--agent", "maxn:depth=1", "--agent", "random", "--jobs", 1]


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.links, self.texts = set(), [], []
        self.feed(path.read_text(encoding="utf-8"))

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.links += [value for key, value in attributes if key.endswith(("href", "src"))]

    def handle_data(self, data):
        self.texts.append(data.strip())

    @property
    def is_self_contained(self):
        inert = not self.tags & {"script", "link", "iframe"}
        return inert and all(link.startswith(("#", "data:")) for link in self.links)


def test_a_fits_page_has_every_part_and_names_stay_text(cli, log, tmp_path):
    names = dict(zip(["Ann", "Ben", "Cy", "Di"], ODD_NAMES, strict=True))
    records = [replace(it, players=[*map(names.get, it.players)]) for it in sp.read_logs(log)]
    sp.write_logs(records, odd := tmp_path / "odd.jsonl")
    html, svg = tmp_path / "fit.html", tmp_path / "fit.svg"
    outcome = cli("fit", odd, "--report", html, "--plot", svg, "--explain")
    assert outcome.code == 0, outcome.err
    assert "\x1b" not in outcome.out + outcome.err + html.read_text()

    page = Page(html)
    assert page.is_self_contained
    parts = ["The matrix", "The orientation spectrum", "The matrix over time", "The evidence"]
    assert {*parts, "From odd.jsonl", "opposes", *ODD_NAMES[:2], ODD_NAMES[3]} <= set(page.texts)
    assert set(ODD_NAMES[:2]) <= set(ElementTree.parse(svg).getroot().itertext())


@pytest.mark.filterwarnings("error")
def test_a_character_that_no_font_has_is_spelled_out(fitted, tmp_path):
    fit = replace(fitted.result_, players=tuple(ODD_NAMES), columns=tuple(ODD_NAMES), findings=())
    figure = report.draw(fit)
    assert any(r"\U0010fffd" in text.get_text() for text in figure.findobj(Text))
    figure.savefig(tmp_path / "outside our style.png")


def test_the_heat_map_shows_the_fits_figures_where_they_belong(fitted):
    axes, order = report.draw(fitted).axes[0], np.argsort(fitted.result_.players)
    shown = {tuple(np.round(text.get_position())): text.get_text() for text in axes.texts}
    for (row, column), weight in np.ndenumerate(fitted.orientation_[np.ix_(order, order)]):
        assert float(shown[column, row].rstrip("?").replace("−", "-")) == round(weight, 2)


def test_colour_fades_with_doubt():
    reds = [int(colour(0.8, 0.8 - width, 1)[1:3], 16) for width in (0, 0.5, 1.8)]
    assert reds == sorted(set(reds))
    assert colour(0.8, -1, 1) == colour(np.nan, np.nan, np.nan) == colour(0, -0.1, 0.1)


def test_the_matrix_over_time_shows_a_change_of_sides(log):
    records = list(sp.read_logs(log))
    swap = {"Ann": "Ben", "Ben": "Ann"}
    later = [replace(it, players=[swap.get(name, name) for name in it.players]) for it in records]
    fitted = sp.make_estimator("logit").partial_fit(records + later)
    stretches = history.refitted(fitted, {"Di": ["Ann"]}).stretches["Di", "Ann"]
    assert [each.weight < -0.45 for each in stretches] == [True] * 4 + [False] * 4


def test_a_league_of_400_gets_a_small_page(log, tmp_path):
    records = [
        replace(record, players=[f"{name} {table}" for name in record.players])
        for table, record in enumerate(list(sp.read_logs(log)) * 5)
    ]
    report.save_report(sp.make_estimator("delta").partial_fit(records), path := tmp_path / "a.html")
    assert "Among all 400 players" in Page(path).texts
    assert Page(path).is_self_contained
    assert path.stat().st_size < 1e6


def test_a_saved_fit_that_followed_change_has_its_timeline(log, tmp_path):
    fitted = sp.make_estimator("bayes:drift=auto,depth=1").partial_fit(list(sp.read_logs(log))[:2])
    fitted.result_.save(tmp_path / "fit.json")
    report.save_report(load_fit(tmp_path / "fit.json"), tmp_path / "fit.html")
    assert "The matrix over time" in Page(tmp_path / "fit.html").texts
    assert "The evidence" not in Page(tmp_path / "fit.html").texts


@pytest.mark.parametrize("players", [1, 20])
def test_a_table_gets_a_page(tmp_path, players):
    rng = np.random.default_rng(0)
    payoffs = rng.integers(10, size=(400, 2, 2))
    chosen = (payoffs @ [1, 0.5] + rng.gumbel(size=(400, 2))).argmax(axis=1)
    names = [f"P{at % players}" for at in range(400)]
    choices = sp.Choices.from_arrays(payoffs, chosen, players=names, columns=["self", "other"])
    report.save_report(sp.make_estimator("logit").partial_fit(choices), tmp_path / "table.html")
    texts = Page(tmp_path / "table.html").texts
    assert {"In short", "The orientation spectrum", "payoff"} <= set(texts)
    assert any("on their own payoff is clearly positive" in text for text in texts)
    assert set(names) <= set(texts)


def test_a_comparisons_page_names_its_file_and_has_no_empty_part(cli, log, tmp_path):
    cli(
        "compare", log, "--estimator", "delta", "--jobs", 1, "--report", html := tmp_path / "a.html"
    )
    assert {"From games.jsonl", "In short", "against the best"} <= set(Page(html).texts)
    assert not re.search(r"</h2>\s*(<p[^>]*>[^<]*</p>\s*)?</section>", html.read_text())


def test_a_game_of_one_move_gets_a_page(cli, tmp_path):
    sp.write_logs([sp.GameRecord("quoridor", ["e2"])], log := tmp_path / "short.jsonl")
    assert cli("fit", log, "--report", tmp_path / "fit.html", "--explain").code == 0


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        ([*MATCH, "--games", 4], "maxn:depth=1"),
        (["experiment", "sos", "--quick", "--only", "depth 1", "--jobs", 1], "depth 1"),
        (["compare", "--estimator", "delta", "--trials", 2, "--jobs", 1], "delta"),
    ],
)
def test_the_other_commands_draw_too(cli, tmp_path, command, expected):
    html, png = tmp_path / "page.html", tmp_path / "plot.PNG"
    assert cli(*command, "--report", html, "--plot", png, "--json").json
    assert Page(html).is_self_contained
    assert expected in Page(html).texts
    assert png.read_bytes().startswith(PNG)


@pytest.mark.parametrize(
    "command", [[*MATCH, "--games", 10**9], ["experiment", "sos"], ["compare"], ["fit", "absent"]]
)
def test_paths_are_checked_before_any_work(cli, tmp_path, command):
    (taken := tmp_path / "taken.html").write_text("mine")
    assert "--overwrite" in cli(*command, "--report", taken).err
    assert ".png or .svg" in cli(*command, "--plot", tmp_path / "plot.gif").err
    assert "no folder" in cli(*command, "--plot", tmp_path / "absent" / "plot.png").err
    assert taken.read_text() == "mine"


def test_one_file_cannot_take_two_outputs_nor_one_page_many_fits(cli, log, tmp_path):
    html = tmp_path / "fit.html"
    assert cli("fit", log, "--report", html, "--out", html).code == 2
    assert cli("fit", log, "--report", html, "--per-game").code == 2


def test_a_full_disk_leaves_the_earlier_plot(fitted, tmp_path, monkeypatch):
    def fail(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    (path := tmp_path / "fit.svg").write_text("earlier")
    monkeypatch.setattr(os, "fsync", fail)
    with pytest.raises(sp.InputError, match="No space"):
        report.save_plot(fitted, path, overwrite=True)
    assert [file.read_text() for file in tmp_path.iterdir()] == ["earlier"]


def test_what_is_no_result_is_refused():
    with pytest.raises(sp.InputError, match="expected a fit"):
        report.draw([[1, 0], [0, 1]])


@pytest.mark.parametrize(("rival", "verdict"), [("random", "is clear"), ("maxn:depth=1", "chance")])
def test_a_match_says_whether_its_winner_could_be_chance(rival, verdict):
    match = sp.play("quoridor:players=2", [rival, "maxn:depth=1,name=Ann"], 20)
    winner, lead = in_short.of_tournament(match)
    assert verdict in lead
    assert "random" not in winner
