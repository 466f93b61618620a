"""With the real Chromium."""

import io
from dataclasses import replace

import pytest
from playwright.sync_api import sync_playwright
from pypdf import PdfReader

from autograder.render.pages import Addressee, Renderer
from tests.programs import require
from tests.render.samples import HOSTILE, gallery


@pytest.fixture(scope="module")
def browser():
    chromium = require("chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.mark.parametrize("solution", [False, True])
def test_a_page_fits_a_phone_loads_nothing_and_keeps_text_as_text(browser, solution):
    page = browser.new_page(viewport={"width": 360, "height": 700}, offline=True)
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    sheet = replace(gallery(), title=HOSTILE[1], variant='"</style><script>')
    page.set_content(Renderer().html(sheet, Addressee(HOSTILE[1], HOSTILE[0]), solution=solution))
    assert requests == []
    assert page.locator("script, img, a, link").count() == 0
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    assert page.inner_text("header bdi") == HOSTILE[1]
    assert set(HOSTILE) <= set(page.locator("td").all_inner_texts())
    assert page.get_by_role("img", name="Seven points").is_visible()
    assert "\\" not in "".join(page.locator("section:first-of-type math").all_text_contents())


def test_each_printed_page_has_the_variant_and_its_number(browser):
    page = browser.new_page(offline=True)
    page.set_content(Renderer().html(gallery(), Addressee()))
    printed = ["".join(each.extract_text().split()) for each in PdfReader(io.BytesIO(page.pdf())).pages]
    assert len(printed) > 1
    assert all(f"VariantK7Q2-M4Page{number}" in text for number, text in enumerate(printed, 1))
    assert "23.25" in "".join(printed)  # the last column of the widest table
