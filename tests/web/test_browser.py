"""The page in a real browser, against a server of its own on loopback."""

import asyncio
import re
import threading
from contextlib import contextmanager
from dataclasses import replace

import pytest
from playwright.sync_api import expect

import socialpref as sp
from socialpref.web import playing, server

MARKUP = "<img src=x onerror=a()>"

expect.set_options(timeout=60_000)  # A logged game may have to compile.


@pytest.fixture(scope="module", autouse=True)
def compiled(browser):
    """As the command does before it serves, so that no page waits for the compiler."""
    playing.rehearse("logit")


def with_late_bodies(app):
    """As on a slow line, so that a test that reads a page without waiting fails every time."""

    async def slowed(scope, receive, send):
        async def send_late(message):
            if message["type"] == "http.response.body" and scope["path"].startswith("/desk"):
                await asyncio.sleep(0.2)
            await send(message)

        await app(scope, receive, send_late)

    return slowed


@pytest.fixture
def visit(browser, make_app):
    """Start a server and open a page of it, which must make no error and ask no one else."""

    @contextmanager
    def visiting(*logs, at="", **window):
        troubles = []
        with server.listen("127.0.0.1", 0) as listener, browser.new_page(**window) as page:
            address = server.address_of(listener)
            running = server.make_server(with_late_bodies(make_app(*logs)))
            thread = threading.Thread(target=running.run, args=([listener],))
            thread.start()
            page.on("pageerror", lambda error: troubles.append(error))
            page.on("console", lambda line: "Policy" in line.text and troubles.append(line.text))
            page.on("request", lambda it: it.url.startswith(address) or troubles.append(it.url))
            try:
                page.goto(address + at)
                yield page
            finally:
                running.should_exit = True
                thread.join()
        assert not troubles

    return visiting


def start_against_racers(page, name="Ann"):
    page.get_by_label("Your name").fill(name)
    for seat in (1, 2, 3):
        page.get_by_label(f"Opponent {seat}").select_option("racer")
    page.get_by_role("button", name="Start the game").click()
    await_turn(page, 0)


def await_turn(page, moves):
    expect(page.locator("#count")).to_have_text(f"{moves} / {moves}")
    expect(page.locator("#status")).to_have_text("Your move")


def texts_of(locator, count):
    """Playwright's own ``all_inner_texts`` does not wait for the page."""
    expect(locator).to_have_count(count)
    return locator.all_inner_texts()


def groove(page, wall):
    """A point in the groove, beside the crossing at the middle of a horizontal wall."""
    page.locator("#board").scroll_into_view_if_needed()
    box = page.locator(f'[data-move="{wall}"] path').bounding_box()
    return box["x"] + box["width"] / 5, box["y"] + box["height"] / 2


def test_a_game_by_mouse_and_keys_survives_reload_and_restart(visit, folder):
    with visit() as page:
        start_against_racers(page, MARKUP)
        page.locator('[data-move="e2"]').click()
        await_turn(page, 4)

        page.mouse.move(*groove(page, "d7h"))
        expect(page.locator('[data-move="d7h"] rect')).to_have_css("opacity", "1")
        page.mouse.click(*groove(page, "d7h"))
        await_turn(page, 8)
        expect(page.locator("#setbacks")).to_contain_text("has set back Racer #2 by")

        page.reload()
        await_turn(page, 8)
        expect(page.locator('[data-wall="d7h"]')).to_be_visible()
        expect(page.locator("#players li").first).to_contain_text(MARKUP)
        assert page.locator("#game img").count() == 0

    with visit() as page:
        page.get_by_role("link", name="unfinished").click()
        await_turn(page, 8)
        page.get_by_label("Your move").fill("d7v")
        page.keyboard.press("Enter")
        expect(page.get_by_role("alert")).to_contain_text("runs into the wall d7h")
        page.locator("#board").focus()
        for key in ("w", "w", "ArrowLeft", "Enter"):
            page.keyboard.press(key)
        await_turn(page, 12)
        for key in ("ArrowUp", "Enter"):
            page.keyboard.press(key)
        await_turn(page, 16)
    [record] = sp.read_logs(folder)
    assert record.moves[::4] == ["e2", "d7h", "c1v", "e3"]


def test_on_a_phone_a_wall_takes_two_taps(visit, browser):
    if browser.browser_type.name != "chromium":
        pytest.skip("Playwright cannot tap over BiDi")
    with visit(viewport={"width": 360, "height": 740}, has_touch=True) as page:
        start_against_racers(page, "W" * 24)
        page.touchscreen.tap(*groove(page, "b2h"))
        expect(page.locator("#picked")).to_have_text("wall at b2h")
        await_turn(page, 0)
        page.touchscreen.tap(*groove(page, "b2h"))
        await_turn(page, 4)
        assert page.evaluate("() => document.documentElement.scrollWidth") <= 360


def test_stepping_through_logs(visit, tmp_path):
    log = tmp_path / "games.jsonl"
    quoridor = sp.GameRecord("quoridor", ["e2", "b5", "e3h", "h5"], players=[MARKUP, *"BCD"])
    sp.write_logs([quoridor, *sp.play("pig:players=2", ["random"] * 2, 1).records], log)
    with visit(log) as page:
        page.get_by_role("link", name="Games", exact=True).click()
        expect(page.get_by_role("link", name=MARKUP)).to_be_visible()
        page.get_by_role("link", name="line 1").click()
        expect(page.locator("#reading")).to_contain_text("nothing is known")
        for _ in range(3):
            page.keyboard.press("ArrowRight")
        expect(page.locator('[data-wall="e3h"]')).to_be_visible()
        expect(page.locator("#matrix tr").nth(3)).to_contain_text("−")
        page.reload()
        expect(page.locator("#count")).to_have_text("3 / 4")
        assert page.locator(".legal").count() == 0

        page.go_back()
        page.get_by_role("link", name="line 2").click()
        page.get_by_label("To the latest move").click()
        expect(page.locator("#status")).to_contain_text("Won by")
        expect(page.locator("#board pre")).to_be_visible()


def test_a_double_click_starts_one_game(visit, folder):
    with visit() as page:
        page.get_by_role("button", name="Start the game").dblclick()
        await_turn(page, 0)
    assert len(list(folder.iterdir())) == 1


def test_a_wall_against_racers_is_told_as_a_setback_and_as_no_favour(visit):
    with visit() as page:
        start_against_racers(page)
        page.get_by_label("Your move").fill("e8")
        page.keyboard.press("Enter")
        expect(page.get_by_role("alert")).to_have_text(re.compile("can reach d1, f1, e2$"))
        for turn, move in enumerate(["e2", "e3", "b4v", "f6v"], 1):
            page.get_by_label("Your move").fill(move)
            page.keyboard.press("Enter")
            await_turn(page, 4 * turn)
        expect(page.locator("#catching-up")).to_be_empty()
        expect(page.locator("#setbacks")).to_contain_text("Ann has set back Racer #3 by")
        expect(page.locator("#reading")).not_to_contain_text("Ann favours")


def test_a_move_typed_while_looking_back_points_to_the_present(visit):
    with visit() as page:
        start_against_racers(page)
        page.locator('[data-move="e2"]').click()
        await_turn(page, 4)
        page.get_by_label("To the start").click()
        expect(page.locator("#status")).to_contain_text("Looking back")
        page.get_by_label("Your move").fill("e3")
        page.keyboard.press("Enter")
        expect(page.get_by_role("alert")).to_contain_text("You are looking back")
        page.get_by_role("button", name="Back to the present").click()
        await_turn(page, 4)
        page.get_by_role("button", name="Play", exact=True).click()
        await_turn(page, 8)
        for word in ("score", "diagonal", "bold", "spared"):
            expect(page.locator("#key")).to_contain_text(word)


def test_the_matrix_says_when_it_lags_behind_the_board(visit, tmp_path):
    sp.write_logs([sp.GameRecord("quoridor", ["e2", "b5", "e3h"])], log := tmp_path / "a.jsonl")
    with visit(log, at="#logs/1/0") as page:
        expect(page.locator("#reading")).to_contain_text("nothing is known")
        held = []
        page.route("**/matrix*", lambda route: held.append(route))
        with page.expect_request("**/matrix*"):
            page.get_by_label("To the latest move").click()
        expect(page.locator("#catching-up")).to_contain_text("Catching up")
        expect(page.locator("#reading")).to_have_css("opacity", "0.35")
        held.pop().continue_()
        expect(page.locator("#catching-up")).to_be_empty()


def test_a_bridge_board_is_found_and_shown_as_a_card_table(visit, data):
    with visit(data / "bridge" / "online-club.pbn", at="desk/games") as page:
        page.get_by_label("Board").fill("7")
        page.keyboard.press("Enter")
        expect(page.get_by_role("status")).to_contain_text("found")
        first = page.locator(".entries li").first
        names = texts_of(first.locator(".seats a"), 4)
        first.get_by_role("link", name="Board 7").click()
        expect(page.locator("#board [data-held]")).to_have_count(52)
        for played in (1, 2, 3, 4, 1):
            page.get_by_label("One move on").click()
            expect(page.locator("#board [data-played]")).to_have_count(played)
        assert page.locator("#board [data-name]").all_text_contents() == names
        assert set(page.locator("#game .chip").all_inner_texts()) == set("NESW")
        expect(page.locator("#remark")).to_contain_text("is dummy")
        expect(page.locator("#splits li")).to_have_count(3)
        expect(page.locator("#splits .true")).to_contain_text(re.compile("^NSEW"))
        expect(page.locator("#matrix")).to_be_hidden()
        page.get_by_label("To the start").click()
        expect(page.locator("#splits li").first).to_contain_text("33%")
        page.go_back()
        expect(page.get_by_label("Board", exact=True)).to_have_value("7")


def test_from_a_finding_to_its_move_and_back_and_the_case_is_saved(visit, log, tmp_path):
    with visit(log, viewport={"width": 390, "height": 800}, color_scheme="dark") as page:
        page.get_by_role("link", name="Ann and Cy favour each other").click()
        exhibit = page.locator("article").nth(3)
        _, made, instead = texts_of(exhibit.locator("th[scope=col]"), 3)
        page.wait_for_load_state()
        assert page.evaluate("() => document.documentElement.scrollWidth") <= 390
        exhibit.get_by_role("link", name="Replay").click()
        expect(page.locator("#status")).to_contain_text(f"plays {made}, not {instead}")
        expect(page.locator("#changes")).to_contain_text(f"With {instead} instead: ")
        page.get_by_label("One move on").click()
        expect(page.locator("#status")).to_contain_text("Next")
        page.reload()
        expect(page.locator("#league")).to_contain_text("Ann and Cy favour each other")
        expect(page.get_by_role("link", name="Back to the case")).to_be_in_viewport()
        page.get_by_label("One move back").click()
        expect(page.locator("#status")).to_contain_text(f"plays {made}, not {instead}")
        page.get_by_label("One move on").click()
        expect(page.locator("#status")).to_contain_text("Next")
        page.locator("#players").get_by_role("link", name="Di").click()
        expect(page.get_by_role("heading", name="Di", exact=True)).to_be_visible()
        page.go_back()
        expect(page.locator("#status")).to_contain_text("Next")
        page.go_back()
        expect(exhibit.get_by_role("link", name="Replay")).to_be_in_viewport()
        with page.expect_download() as download:
            page.get_by_role("link", name="Save this case").click()
        [saved] = download.value.path().parent.iterdir()  # Firefox gives it a name of its own.
        assert "Against that finding" in saved.read_text(encoding="utf-8")


def test_on_a_phone_a_doubled_deal_is_stepped_through_with_all_in_view(visit, tmp_path):
    deal = ["AT64.A64.J7.KJ96", "K982.Q93.AK8.AQ4", "Q5.T852.96543.73", "J73.KJ7.QT2.T852"]
    setup, names = {"deal": deal, "contract": "4SXX", "declarer": "W"}, [n * 20 for n in "abcd"]
    record = sp.GameRecord("bridge", ["S4", "S2", "SQ", "S3"], players=names, setup=setup)
    sp.write_logs([record], log := tmp_path / "deal.jsonl")
    with visit(log, at="#logs/1/0", viewport={"width": 360, "height": 640}) as page:
        expect(page.locator("#splits li")).to_have_count(3)
        page.get_by_label("One move on").click()
        expect(page.locator("#status")).to_have_text(f"Next: {names[3]} plays S2 from dummy")
        expect(page.locator("#board")).to_contain_text("4SXX")
        for part in ("#status", "#sides", "#board", ".steps"):
            expect(page.locator(part)).to_be_in_viewport(ratio=0.99)


def test_a_case_with_long_names_shows_every_column_and_is_saved_under_them(visit, log, tmp_path):
    names = {"Ann": "Αναστασία_Παπά", "Ben": "Bartholomew99", "Cy": "王小明", "Di": "Wilhelmina_W"}
    records = [replace(it, players=[*map(names.get, it.players)]) for it in sp.read_logs(log)]
    sp.write_logs(records, path := tmp_path / "long.jsonl")
    with visit(path) as page:
        page.get_by_role("link", name="favour each other").click()
        with page.expect_download() as download:
            page.get_by_role("link", name="Save this case").click()
        assert download.value.suggested_filename == "case-Αναστασία-Παπά-王小明.html"
        for media, width in ("screen", 1200), ("screen", 360), ("print", 700):
            page.emulate_media(media=media)
            page.set_viewport_size({"width": width, "height": 800})
            tables = page.locator("article .scrolls")
            assert set(
                tables.evaluate_all("all => all.map(it => it.scrollWidth - it.clientWidth)")
            ) == {0}
