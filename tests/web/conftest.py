import os
import shutil

import pytest
from fastapi.testclient import TestClient
from playwright.sync_api import sync_playwright

from socialpref.logs import read_logs
from socialpref.web.app import create_app
from socialpref.web.logged import LoggedGames
from socialpref.web.shelves import SavedGames
from tests.report.conftest import log  # noqa: F401  (a fixture)


@pytest.fixture(scope="module")
def browser():
    """Chromium, unless SOCIALPREF_FIREFOX names a Firefox, which is driven by WebDriver BiDi."""
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    firefox = os.environ.get("SOCIALPREF_FIREFOX")
    if not (chromium or firefox):
        pytest.skip("there is no chromium on PATH")
    with sync_playwright() as playwright:
        if firefox:
            yield playwright.firefox.launch(channel="moz-firefox", executable_path=firefox)
        else:
            yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "saved"


@pytest.fixture
def make_app(folder):
    """Each call is a restart of the server."""

    def make(*logs, host="127.0.0.1", estimator="logit", seconds=0.01, cache=None, **more):
        logged = LoggedGames(read_logs(*logs) if logs else None, cache=cache)
        settings = {"estimator": estimator, "seconds": seconds, "host": host}
        return create_app(SavedGames(folder), logged, **settings, **more)

    return make


@pytest.fixture
def connect(make_app):
    """A client that calls the app in this process, with no socket."""
    return lambda *logs, **keys: TestClient(make_app(*logs, **keys), "http://127.0.0.1:8000")
