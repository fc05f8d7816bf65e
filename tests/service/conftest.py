"""One server and one browser serve most tests. Each test brings keys and texts of its own."""

import os
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.command import Gont
from tests.crawler.web import LOOPBACK
from tests.service.server import Server


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    gont = Gont(
        tmp_path_factory.mktemp("served") / "data",
        WORKERS=2,
        CRAWL__DELAY=0,
        CRAWL__ALLOW_NETWORKS=LOOPBACK,
        SERVICE__WEBHOOK_PAUSE=0.05,
        SERVICE__FRAME_ANCESTORS='["https://lms.example/"]',
        SERVICE__PARTNER_SECONDS=60,
        DATABASE__URL=os.environ.get("TEST_DATABASE_URL", ""),
    )
    with Server(gont) as running:
        yield running


@pytest.fixture
def shelf(server):
    """A gated collection of this test's own."""
    return server.new_collection()


@pytest.fixture
def curator(server, shelf):
    return server.client(server.key_to(shelf, role="curate"))


@pytest.fixture
def client(server, shelf):
    return server.client(server.key_to(shelf))


@pytest.fixture(scope="package")
def browser():
    """Not for the session: Playwright holds this thread's event loop, which other tests need."""
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    assert chromium, "Install chromium: the pages are tested in it."
    expect.set_options(timeout=60_000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=["--disable-gpu"])


@pytest.fixture
def open_page(browser, server):
    """Opens a browser window, signed in if a key is given. No script may fail or be refused."""
    contexts, faults = [], []

    def opened(key=None, path="/", **options):
        context = browser.new_context(base_url=server.url, **options)
        contexts.append(context)
        context.set_default_timeout(60_000)
        page = context.new_page()
        page.on("pageerror", lambda error: faults.append(error))
        page.on("console", lambda line: "Security Policy" in line.text and faults.append(line.text))
        ours = (server.url, "data:", "file:")
        page.on("request", lambda ask: ask.url.startswith(ours) or faults.append(ask.url))
        page.goto(path)
        if key:
            page.fill("[name=key]", key)
            page.press("[name=key]", "Enter")
            page.wait_for_selector(".top nav")
        return page

    yield opened
    for context in contexts:
        context.close()
    assert not faults
