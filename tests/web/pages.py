"""Find things on the site's pages in a browser, and check what every page owes."""

from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

PHONE = {"width": 360, "height": 740}


def assert_accessible(page):
    violations = Axe().run(page).response["violations"]
    serious = [each for each in violations if each["impact"] in ("serious", "critical")]
    assert not serious, [(each["id"], each["nodes"][0]["html"]) for each in serious]
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth"), "the page scrolls sideways"


def box(page, label):
    return page.locator(f'[data-label="{label}"] .typed')


def field(page, part):
    return page.locator(f'[data-part="{part}"]')


def hand_in(page):
    page.get_by_role("button", name="Hand in", exact=True).click()
    expect(page.get_by_role("heading", name="is handed in")).to_be_visible()
    return [text.strip() for text in page.locator(".verdict b").all_text_contents()]
