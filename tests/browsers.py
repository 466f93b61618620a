"""Real Chromium, and pages whose errors fail the test."""

import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.programs import require

expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def browser():
    # The headless shell is the same engine without the windows, and opens a page in under half the time.
    chromium = shutil.which("chromium-headless-shell") or require("chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def open_page(browser):
    """Opens a path of a site, in a new browser or as a tab `beside` another page.

    The test fails if the page logs an error, such as a blocked style, or calls another site.
    """
    faults, pages = [], []

    def logged(said):
        if said.type == "error" and "Failed to load" not in said.text:
            faults.append(said.text)

    def open_page(site, path, beside=None, cookies=(), **options):
        context = beside.context if beside else browser.new_context(base_url=site, **options)
        context.add_cookies(list(cookies))
        page = context.new_page()
        page.on("pageerror", lambda error: faults.append(error))
        page.on("console", logged)
        page.on("request", lambda request: request.url.removeprefix("blob:").startswith(site) or faults.append(request))
        pages.append(page)
        page.goto(path)
        return page

    yield open_page
    for page in pages:
        page.context.close()
    assert faults == []
