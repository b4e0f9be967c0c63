"""A league's fit is written and read in pieces, with the results of doing so at once."""

import csv
import json
import tracemalloc

import numpy as np
import pytest

import socialpref as sp
from socialpref.base import columns
from socialpref.files import read_json
from socialpref.inference import Fit, load_fit
from socialpref.inference.results.figures import Pairs
from socialpref.inference.results.fit import from_json

AWKWARD = ['x}, {"from": 1', "y}, {", ', "pairs": [', "half \ud83d", "=1+1", "Zoë\\"]


def league_fit(players, met, names=()):
    names = (*names, *(f"p{at}" for at in range(len(names), players)))
    rng, source = np.random.default_rng(0), np.arange(players).repeat(met)
    target = np.sort((source.reshape(-1, met) + np.arange(met)) % players).ravel()
    weight = np.where(rng.random(len(source)) < 0.02, np.nan, rng.normal(0, 0.4, len(source)))
    pairs = Pairs(source, target, weight, weight - 0.1, weight + 0.1, source + target)
    return Fit(estimator="logit", players=names, columns=names, pairs=pairs)


@pytest.fixture(scope="module")
def fit():
    return league_fit(600, 20, AWKWARD)


def assert_same_pairs(one, other):
    np.testing.assert_array_equal(np.array(one.pairs), np.array(other.pairs))


def test_the_file_is_plain_json_that_lists_every_pair(fit, tmp_path):
    fit.save(tmp_path / "fit.json")
    listed = json.loads((tmp_path / "fit.json").read_text())["pairs"]
    assert [pair["to"] for pair in listed] == [fit.columns[at] for at in fit.pairs.target]
    np.testing.assert_array_equal(np.array([pair["low"] for pair in listed], float), fit.pairs.low)
    assert_same_pairs(load_fit(tmp_path / "fit.json"), fit)


@pytest.mark.parametrize("style", [{"indent": 1}, {"sort_keys": True}, {"separators": ",:"}])
@pytest.mark.parametrize("first", [{}, {"mine": {"pairs": [{"a": 1}, {"a": 2}]}}])
def test_it_opens_however_another_program_saved_it(fit, style, first, tmp_path):
    document = first | fit.to_json()
    document["pairs"][7]["evidence"] *= 1.0
    (tmp_path / "fit.json").write_text(json.dumps(document, **style), encoding="utf-16")
    again = load_fit(tmp_path / "fit.json")
    assert_same_pairs(again, fit)
    assert again.other_keys == first


@pytest.mark.parametrize("indent", [None, 1])
@pytest.mark.parametrize("share", [0.001, 0.5, 0.9, 0.99999])
def test_damage_is_placed_as_in_a_file_that_is_read_whole(fit, indent, share, tmp_path):
    text, path = json.dumps(fit.to_json(), indent=indent), tmp_path / "fit.json"
    at = int(share * len(text))
    for damaged in (text[:at], f'{text[:at]}"]{text[at:]}'):
        path.write_text(damaged)
        with pytest.raises(sp.InputError) as whole:
            read_json(path)
        with pytest.raises(sp.InputError) as in_pieces:
            load_fit(path)
        assert str(in_pieces.value) == str(whole.value)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"weight": "high"}, "pairs, item 11001, weight is 'high'"),
        ({"to": "Nobody"}, "pair 11001: \"to\" is 'Nobody'"),
        ({"low": 2, "high": 1}, "pair 11001: low is above high"),
    ],
)
def test_a_bad_pair_far_down_is_named(fit, change, message, tmp_path):
    document = fit.to_json()
    document["pairs"][11000] |= change
    (tmp_path / "fit.json").write_text(json.dumps(document))
    for read in (lambda: load_fit(tmp_path / "fit.json"), lambda: from_json(document)):
        with pytest.raises(sp.InputError, match=message):
            read()


def test_nothing_depends_on_the_size_of_a_block(fit, monkeypatch, tmp_path):
    def outputs():
        fit.save(tmp_path / "fit.csv", overwrite=True)
        return fit.summary(), fit.to_json(), (tmp_path / "fit.csv").read_text()

    in_blocks = outputs()
    monkeypatch.setattr(columns, "BLOCK_SIZE", 10**9)
    assert outputs() == in_blocks
    rows = [*csv.DictReader(in_blocks[2].splitlines())]
    estimates = [float(row["estimate"] or "nan") for row in rows]
    np.testing.assert_array_equal(estimates, fit.pairs.weight)
    assert rows[4 * 20]["player"] == "'=1+1"


def test_saving_and_opening_take_a_few_bytes_a_pair(tmp_path):
    def peak(met):
        league = league_fit(600, met)
        tracemalloc.start()
        league.save(tmp_path / "fit.json", overwrite=True)
        load_fit(tmp_path / "fit.json")
        most = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return most

    assert (peak(80) - peak(40)) / (600 * 40) < 100
