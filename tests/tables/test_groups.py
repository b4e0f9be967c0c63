"""A bias toward one's own group, and the file that gives the groups."""

from functools import cache

import numpy as np
import pytest

import socialpref as sp
from socialpref.inference import group_bias, load_fit, read_choices
from socialpref.tables.groups import read_groups
from tests.tables.voting import election


@cache
def biased():
    votes, groups = election(0, 150, people=9, liking=0.1, bias=0.8)
    return votes, groups, sp.make_estimator().partial_fit(read_choices(votes, votes="against"))


def test_a_planted_bias_is_in_the_json_the_words_and_the_page(tmp_path, cli):
    votes, groups, _ = biased()
    votes.to_csv(tmp_path / "votes.csv", index=False)
    (tmp_path / "groups.csv").write_text("".join(f"{name},{groups[name]}\n" for name in groups))
    flags = (
        "--votes",
        "against",
        "--groups",
        tmp_path / "groups.csv",
        "--out",
        tmp_path / "fit.json",
    )
    done = cli("fit", tmp_path / "votes.csv", *flags, "--report", tmp_path / "page.html")
    fit = load_fit(tmp_path / "fit.json")
    own, cells = fit.details["own_group"], fit.details["groups"]
    assert 0.4 < own["low"] < 0.8 < own["high"] < 1.3
    assert [*cells[0]] == ["from", "to", "estimate", "low", "high"]
    matrix = np.reshape([each["estimate"] for each in cells], (3, 3))
    np.testing.assert_allclose(matrix, 0.8 * (np.eye(3) - 1 / 3), atol=0.25)
    assert "Players favour their own group" in done.out
    assert "no group is given" not in done.err
    assert fit.summary() in done.out
    assert "The matrix by group" in (tmp_path / "page.html").read_text()


def test_popular_groups_and_fond_pairs_are_no_bias():
    claims = 0
    for seed in range(8):
        votes, groups = election(seed, 150, people=8, groups=2, popularity=0.7, liking=0.6)
        claims += group_bias(read_choices(votes, votes="against"), groups).own_group.p <= 0.05
    assert claims <= 1


def test_a_name_without_a_group_is_reported():
    _, groups, fitted = biased()
    with pytest.warns(sp.SocialprefWarning, match="1 player .'p8'."):
        bias = group_bias(fitted, {name: groups[name] for name in groups if name != "p8"})
    assert bias.ungrouped == ("p8",)
    assert bias.own_group.low > 0


@pytest.mark.parametrize(
    ("groups", "cause"),
    [
        ({f"p{at}": "all" for at in range(9)}, "cannot be told from popularity"),
        ({f"p{at}": at for at in range(9)}, "cannot be told from popularity"),
        ({"g0": "p0"}, "name none of the players"),
        (5, "a dict, a frame or a file"),
    ],
)
def test_groups_that_can_show_nothing_are_refused(groups, cause):
    with pytest.raises(sp.InputError, match=cause):
        group_bias(biased()[2], groups)


@pytest.mark.parametrize("header", ["", "name,group\n"])
@pytest.mark.parametrize("text", ["Ann,x\nBo,y\nCy,\nAnn,x\n", "Ann,1\nBo,2\nCy,NA\n"])
def test_the_file_may_have_a_header(tmp_path, header, text):
    (tmp_path / "groups.csv").write_text(header + text)
    groups = read_groups(tmp_path / "groups.csv")
    assert groups["Ann"] != groups["Bo"]
    assert "Cy" not in groups


@pytest.mark.parametrize(
    ("text", "cause"),
    [("a,b,c\n1,2,3\n", "this has 3"), ("a,b\nAnn,x\nAnn,y\n", "line 3: 'Ann' is in two groups")],
)
def test_a_bad_file_is_refused(tmp_path, text, cause):
    (tmp_path / "groups.csv").write_text(text)
    with pytest.raises(sp.InputError, match=cause):
        read_groups(tmp_path / "groups.csv")


@pytest.mark.verify
def test_the_jury_spares_its_own_provider(data):
    columns = {"player": "juror", "partner": "eliminate", "candidates": "finalists"}
    votes = read_choices(data / "votes" / "jury.csv", votes="against", columns=columns)
    bias = group_bias(votes, data / "votes" / "providers.csv")
    assert bias.own_group.estimate == pytest.approx(0.161, abs=0.03)
