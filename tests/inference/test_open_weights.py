"""Every view of a fit shows the same matrix, and marks what the moves leave open."""

import re
from pathlib import Path

import numpy as np
import pytest
from matplotlib.figure import Figure

from socialpref.inference import make_estimator
from socialpref.inference.results.fit import from_json
from socialpref.report.heat_map import heat_map
from socialpref.report.roster import roster_of_weights

pytestmark = pytest.mark.filterwarnings("ignore::socialpref.base.errors.SocialprefWarning")

THREE_WALLS = Path(__file__).parent / "cases" / "three-walls.jsonl"


@pytest.fixture(scope="module", params=["bayes", "logit"])
def fitted(request):
    return make_estimator(request.param).fit(THREE_WALLS)


def drawn(fit):
    figure, everyone = Figure(figsize=(8, 6)), np.arange(len(fit.players))
    heat_map(fit, everyone, everyone).draw(figure)
    return [text.get_text().replace("−", "-") for text in figure.axes[0].texts][: fit.matrix.size]


def test_every_view_has_the_matrix_of_the_estimator(fitted):
    fit, wanted = fitted.result_, [f"{weight:+z.2f}" for weight in fitted.orientation_.flat]
    assert re.findall(r"(\S+) \[", fit.summary().split("\n\n")[1]) == wanted
    assert re.findall(r"<b>(.*?)</b>", fit._repr_html_()) == wanted
    assert re.findall(r"([+-][\d.]+) \[", str(roster_of_weights(fit))) == wanted
    assert [text.rstrip("?") for text in drawn(fit)] == wanted
    assert from_json(fit.to_json()).matrix == pytest.approx(fitted.orientation_)


def test_every_view_marks_the_same_weights_as_open(fitted):
    fit = fitted.result_
    marks = re.findall(r"(open )?\S+ \[", fit.summary().split("\n\n")[1])
    is_open = np.array([bool(mark) for mark in marks])
    assert is_open[1:4].all()  # Dana's walls may have been meant to help any of the others.
    assert not is_open[((fit.low > 0) | (fit.high < 0)).ravel()].any()
    assert [text.endswith("?") for text in drawn(fit)] == is_open.tolist()
    assert fit._repr_html_().count("<small>open") == is_open.sum()
    assert str(roster_of_weights(fit)).count("open ") == is_open.sum()
