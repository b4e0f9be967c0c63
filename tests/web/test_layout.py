"""Reports as a real browser lays them out."""

from dataclasses import replace

import pytest

import socialpref as sp
from socialpref import report

SMALLEST_TEXT = 9  # pixels
# The size and box of each label of the charts on show, and whether it is tilted or cut off.
LABELS = """() => [...document.querySelectorAll("figure svg")].map((chart) =>
  [...chart.querySelectorAll("text")].filter((it) => it.getBoundingClientRect().width).map((it) => {
    const { a, b } = it.getScreenCTM();
    const { left, right, top, bottom } = it.getBoundingClientRect();
    const frame = chart.getBoundingClientRect();
    const size = parseFloat(getComputedStyle(it).fontSize) * Math.hypot(a, b);
    const cut = left < frame.left - 1 || right > frame.right + 1;
    const tilted = Math.abs(b) > 0.01;
    return { text: it.textContent, size, tilted, cut, left, right, top, bottom };
  }))"""
SCROLLING = """() => [document.documentElement, ...document.querySelectorAll("figure, .scrolls")]
  .filter((it) => it.scrollWidth > it.clientWidth + 1).map((it) => it.tagName)"""


@pytest.fixture(scope="module", params=["twelve long names", "a league", "a comparison"])
def markup(request, log, tmp_path_factory):
    records = list(sp.read_logs(log))
    if request.param == "a comparison":
        result = sp.compare(records, ["logit", "logit:pool=true,utility=linear", "delta"])
    else:
        tables, form = (8, "{}{}") if request.param == "a league" else (3, "{} of long table {}")
        renamed = [
            replace(it, players=[form.format(name, table) for name in it.players])
            for table in range(tables)
            for it in records[:12]
        ]
        result = sp.make_estimator("logit").partial_fit(renamed)
    report.save_report(result, path := tmp_path_factory.mktemp("layout") / "report.html")
    return path.read_text(encoding="utf-8")


def overlap(one, other):
    across = min(one["right"], other["right"]) - max(one["left"], other["left"])
    down = min(one["bottom"], other["bottom"]) - max(one["top"], other["top"])
    return across > 1 and down > one["size"] / 3  # A box has blank space above and below.


@pytest.mark.parametrize("width", [390, 1200])
def test_every_label_of_a_chart_can_be_read(browser, markup, width):
    with browser.new_page(viewport={"width": width, "height": 800}) as page:
        page.set_content(markup)
        charts, scrolling = page.evaluate(LABELS), page.evaluate(SCROLLING)
    assert any(charts)
    assert not scrolling
    for labels in charts:
        assert not [it["text"] for it in labels if it["size"] < SMALLEST_TEXT or it["cut"]]
        level = [it for it in labels if not it["tilted"]]
        pairs = ((one, other) for at, one in enumerate(level) for other in level[:at])
        assert not [(one["text"], other["text"]) for one, other in pairs if overlap(one, other)]


def test_charts_follow_a_dark_theme(browser, markup):
    if browser.browser_type.name != "chromium":
        pytest.skip("Playwright cannot set the theme over BiDi")

    def brightness(page, selector, style):
        colour = page.locator(selector).first.evaluate(f"(it) => getComputedStyle(it).{style}")
        return int(colour.removeprefix("rgb(").partition(",")[0])

    with browser.new_page(color_scheme="dark") as page:
        page.set_content(markup)
        assert brightness(page, "section", "backgroundColor") < 64
        assert brightness(page, "figure text", "fill") > 128
