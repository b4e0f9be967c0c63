"""Logs and fits that a release saved open for ever. Add to the stored files, and never edit them.

``format-1/fits`` has one fit of each kind, as ``socialpref fit --out`` saved it in commit a9709a9.
"""

import contextlib
import json
from pathlib import Path

import pytest

import socialpref as sp
from socialpref.inference import load_fit
from socialpref.logs.replay import replay
from socialpref.report import save_report

STORED = Path(__file__).parent / "format-1"
FITS = sorted(STORED.rglob("*.json"))
DEALS = Path(__file__).parent.parent / "golden" / "bridge.jsonl"

each_stored_fit = pytest.mark.parametrize("path", FITS, ids=lambda path: path.stem)


def read(path):
    return json.loads(path.read_text(encoding="utf-8"))


def cut_to(stored, document):
    """``document`` without the keys that were added after ``stored`` was saved, at any depth."""
    if isinstance(stored, dict) and isinstance(document, dict):
        return {key: cut_to(stored[key], document[key]) for key in stored if key in document}
    if isinstance(stored, list) and isinstance(document, list) and len(stored) == len(document):
        return list(map(cut_to, stored, document))
    return document


def test_a_stored_log_opens_whole(tmp_path):
    records = list(sp.read_logs(STORED / "games.jsonl", strict=True))
    assert len({record.game for record in records}) == 6
    for record in records:
        assert replay(record).state(len(record.moves)).winners() == record.extra["winners"]
    sp.write_logs(records, tmp_path / "again.jsonl")
    stored, again = (
        [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]
        for path in (STORED / "games.jsonl", tmp_path / "again.jsonl")
    )
    assert again == stored


@each_stored_fit
def test_a_stored_fit_opens_whole_and_saves_whole(path, tmp_path):
    stored, fit = read(path), load_fit(path)
    assert cut_to(stored, fit.to_json()) == stored
    fit.save(tmp_path / "again.json")
    assert load_fit(tmp_path / "again.json").to_json() == fit.to_json()


@each_stored_fit
def test_a_stored_fit_gives_its_figures_and_words_in_python(path):
    stored, fit = read(path), load_fit(path)
    assert list(fit.warnings) == stored["warnings"]
    assert list(fit.notes) == stored["notes"]
    for name, parameter in stored["parameters"].items():
        if parameter["estimate"] is not None:
            assert fit.parameters[name].estimate == parameter["estimate"]
    assert len(fit.to_frame()) == len(stored["pairs"])
    summary = fit.summary(details=True)
    assert f"by {stored['estimator']}." in summary.split("\n")[-1]
    assert [note for note in stored["notes"] if note not in summary] == []


@each_stored_fit
def test_a_stored_fit_makes_a_page(path, tmp_path):
    save_report(load_fit(path), tmp_path / "page.html")
    assert read(path)["estimator"] in (tmp_path / "page.html").read_text(encoding="utf-8")


def test_a_stored_fit_tests_a_hypothesis_as_it_did():
    path = STORED / "fits" / "tests.json"
    wald = load_fit(path).test("self = other")
    assert wald.statistic == pytest.approx(read(path)["tests"][0]["statistic"])


@pytest.mark.filterwarnings("ignore::socialpref.SocialprefWarning")
def test_a_stored_fit_of_sides_reads_a_new_deal_as_it_did():
    [stored] = read(STORED / "fits" / "sides-by-move.json")["sides"]
    deal = list(sp.read_logs(DEALS))[25]
    [game] = sp.make_estimator("sides", prior=STORED / "fits" / "sides.json").fit([deal]).read()
    assert game.to_json()["teams"] == stored["teams"]
    assert game.probability == pytest.approx(stored["probability"])


def test_a_stored_mix_scores_a_game_as_it_did():
    game = sp.make_game("quoridor", evaluate=str(STORED / "fits" / "mix.json"))
    assert game.start().play("e2", "e2h").scores() == pytest.approx(
        [-0.3995009, -0.3995009, -0.4494386, -0.3995009]
    )


def test_a_stored_fit_serves_as_a_belief():
    fit = read(STORED / "game-fit.json")
    agent = sp.make_agent("sos:depth=1", belief=STORED / "game-fit.json")
    agent.begin(sp.make_game("quoridor:evaluation=lead"), 0, fit["players"])
    assert agent.assumed_matrix()[2] == pytest.approx(fit["matrix"][2])


@pytest.mark.filterwarnings("ignore::socialpref.SocialprefWarning")
@pytest.mark.parametrize("key", ["estimator", "scoring", "notes"])
@pytest.mark.parametrize("bait", ["logit:utility=trap.py.f", "python:class=trap.Game"])
def test_no_saved_fit_can_import_code(tmp_path, monkeypatch, key, bait):
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    Path("trap.py").write_text("open('sprung', 'w').close()")
    stored = read(STORED / "game-fit.json")
    Path("fit.json").write_text(json.dumps(stored | {key: [bait] if key == "notes" else bait}))

    save_report(load_fit("fit.json"), "page.html")
    with contextlib.suppress(sp.InputError):  # A fit under another scoring is refused.
        agent = sp.make_agent("sos:depth=1,belief=(bayes:prior=fit.json)")
        sp.play("quoridor:evaluation=lead,max_moves=4", [agent, *["sos:belief=fit.json"] * 3], 1)
    assert not Path("sprung").exists()
