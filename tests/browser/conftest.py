import os
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.support.server import TIMEOUT_MS, Server, chromium_path, failures, settle

# Holds back every message to and from the server, in order.
_LAG = """{
    const send = WebSocket.prototype.send, listen = WebSocket.prototype.addEventListener;
    WebSocket.prototype.send = function (message) { setTimeout(() => send.call(this, message), LAG_MS); };
    WebSocket.prototype.addEventListener = function (type, hear) {
        listen.call(this, type, type === "message" ? (event) => setTimeout(() => hear(event), LAG_MS) : hear);
    };
}"""


def pytest_collection_modifyitems(items):
    for item in items:
        if Path(__file__).parent in item.path.parents:
            item.add_marker(pytest.mark.browser)


@pytest.fixture(scope="session")
def browser():
    path = chromium_path()
    if path is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("there is no Chromium on PATH")
    expect.set_options(timeout=TIMEOUT_MS)  # only a failure waits this long
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


@pytest.fixture(scope="session")
def demo_server(browser):
    """Shared by every test, so a test that writes anything serves a copy of its own instead."""
    server = Server()
    yield server
    print(server.stop())


@pytest.fixture
def serve(browser):
    """`serve(path, "--flag", …)` starts a server that lasts for the test."""
    servers = []

    def start(*arguments, **options):
        servers.append(Server(*arguments, **options))
        return servers[-1]

    yield start
    for server in servers:
        print(server.stop())


@pytest.fixture
def visit(browser):
    """`visit(server, "/signals?run=a")` opens a new tab and waits for it. No tab may end on an error."""
    window, pages, script_errors = browser.new_context(), [], []

    def open_page(server, route="/", *, theme="light", width=1280, height=2400, lag_ms=0):
        page = window.new_page()
        page.set_viewport_size({"width": width, "height": height})
        page.emulate_media(color_scheme=theme)
        page.set_default_timeout(TIMEOUT_MS)
        page.on("pageerror", lambda error: script_errors.append(str(error)))
        if lag_ms:
            page.add_init_script(_LAG.replace("LAG_MS", str(lag_ms)))
        pages.append(page)
        page.goto(server.url + route)
        settle(page)
        assert not failures(page)
        return page

    yield open_page
    shown = [failure for page in pages if not page.is_closed() for failure in failures(page)]
    window.close()
    assert not shown
    assert not script_errors
