"""The practice pages, in real Chromium."""

import re

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect, sync_playwright

from autograder import api
from autograder.web.app import create_app
from tests.programs import require
from tests.web.servers import running

PHONE = {"width": 360, "height": 740}
expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def client():
    with running(create_app()) as client:
        yield client


@pytest.fixture(scope="module")
def browser():
    chromium = require("chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def visit(browser, client):
    """Opens a page. The test fails if it logs an error, such as a breach of the policy, or calls another site."""
    faults, pages, site = [], [], str(client.base_url)

    def visit(path, **options):
        page = browser.new_page(base_url=site, **options)
        page.on("pageerror", lambda error: faults.append(error))
        page.on(
            "console",
            lambda said: said.type == "error" and "Failed to load" not in said.text and faults.append(said.text),
        )
        page.on("request", lambda request: request.url.startswith(site) or faults.append(request.url))
        pages.append(page)
        page.goto(path)
        return page

    yield visit
    for page in pages:
        page.close()
    assert faults == []


def field(page, part):
    return page.locator(f'[data-part="{part}"]')


def fill_key(page, client, name, seed):
    """In one call to the browser, which keeps a walk through the whole bank quick."""
    parts = client.post("/api/solve", json={"problem": name, "seed": seed}).json()["parts"]
    page.evaluate(
        """parts => parts.forEach(({id, kind, value, answer}) => {
            const field = document.querySelector(`[data-part="${id}"]`);
            const pick = (within, type, option) => {
                const control = within.querySelector(`[type=${type}][value="${option}"]`);
                if (!control.checked) control.click();
            };
            if (kind === "choice") pick(field, "radio", answer);
            else if (kind === "selection")
                (value.length ? value : ["{}"]).forEach(each => pick(field, "checkbox", each));
            else if (kind === "matching")
                answer.split(", ").forEach((each, at) => pick(field.querySelectorAll(".match")[at], "radio", each));
            else {
                field.querySelector(".typed").value = answer;
                field.querySelector(".typed").dispatchEvent(new Event("input", {bubbles: true}));
            }
        })""",
        parts,
    )


def check_all(page):
    page.locator("#check-all").press("Enter")
    expect(page.locator(".tally")).to_have_text("All correct. Well done.")


def tab_to(page, target, key="Tab"):
    for _ in range(60):
        page.keyboard.press(key)
        if target.evaluate("element => element === document.activeElement"):
            return
    pytest.fail(f"{key} never reached {target}")


def test_wrong_hint_right_and_reload_by_keyboard_alone(visit):
    page = visit("/")
    keys = page.keyboard
    tab_to(page, page.locator("summary").first)
    keys.press("Enter")
    tab_to(page, page.get_by_role("link", name="splitting the sunny branch"))
    keys.press("Enter")
    page.wait_for_url("**/practice/ucla-weather-sunny/0")

    entropy, box = field(page, "entropy"), page.get_by_role("textbox", name="1a")
    tab_to(page, box)
    keys.type("-2/5 ln(2/5) - 3/5 ln(3/5)")
    expect(entropy).to_contain_text(re.compile(r"Read as .*0\.673"))
    keys.press("Enter")
    expect(entropy).to_contain_text("Incorrect. You used natural logarithms")
    expect(page.get_by_role("status")).to_contain_text("1a: Incorrect.")

    tab_to(page, page.get_by_role("button", name="Hint for 1a"))
    keys.press("Enter")
    expect(page.locator(".hint math").last).to_contain_text("log")
    assert "0.97" not in page.content()

    page.reload()
    expect(box).to_have_value("-2/5 ln(2/5) - 3/5 ln(3/5)")
    expect(entropy).to_contain_text("Incorrect.")
    expect(page.locator(".hint")).to_be_visible()

    tab_to(page, box)
    keys.press("ControlOrMeta+a")
    keys.type("0.971")
    expect(entropy).not_to_contain_text("Incorrect.")
    for label, gain in {"1b": "0.571", "1c": "0.971", "1d": "0.020"}.items():
        tab_to(page, page.get_by_role("table").get_by_role("textbox", name=label))
        keys.type(gain)
    tab_to(page, page.get_by_role("radio", name="Temperature"))
    keys.press("ArrowRight")
    keys.press("Control+Enter")
    expect(page.locator(".tally")).to_have_text("All correct. Well done.")

    page.reload()
    expect(page.get_by_role("radio", name="Humidity")).to_be_checked()
    expect(page.locator("#mastery")).to_contain_text("1 more")
    tab_to(page, page.get_by_role("link", name="Another like this"))
    keys.press("Enter")
    page.wait_for_url(re.compile(r"/practice/split-table/\d{6}$"))


def test_only_different_problems_solved_unaided_master_a_topic(visit, client):
    page = visit("/")
    for seed, peeks, state in [(1, False, "1 of 2"), (1, False, "1 of 2"), (2, True, "1 of 2"), (3, False, "Mastered")]:
        page.goto(f"/practice/kernel-values/{seed}")
        if peeks:
            page.get_by_role("button", name="Hint for 1a").click()
            page.get_by_role("button", name="Show the working for 1a").click()
            expect(page.locator("#part-1-1-working")).to_be_focused()
            page.reload()
        fill_key(page, client, "kernel-values", seed)
        check_all(page)
        page.goto("/")
        expect(page.locator('[data-topic="kernel-values"] .state')).to_have_text(state)
    expect(page.locator("#count")).to_contain_text("1 of")


def test_a_trace_is_a_table_whose_slip_is_carried_forward(visit):
    page = visit("/practice/cmu-perceptron/0")
    first = api.solve("cmu-perceptron")["parts"][0]["value"]
    cells = page.get_by_role("table", name="The state after each visit").get_by_role("textbox")
    cells.nth(0).fill("<b>&")
    page.get_by_role("button", name="Check 1a to 1c").click()
    expect(page.locator(".verdict")).to_have_text([re.compile("1a: Could not be read")])  # empty cells are let be
    cells.nth(0).fill(str(first))
    cells.nth(0).press("Enter")
    expect(field(page, "w.1").locator(".sign")).to_have_text("✓")

    page.goto("/practice/cmu-mistake-bound/0")
    for part, text in {"radius": "30", "margin": "3", "bound": "100"}.items():
        field(page, part).get_by_role("textbox").fill(text)
    page.get_by_role("button", name="Check all").click()
    expect(field(page, "bound")).to_contain_text("Carried forward.")


def test_it_works_without_script(visit, client):
    page = visit("/practice/concept/1", java_script_enabled=False)
    page.get_by_role("button", name="Hint for 1a").click()
    expect(page.locator(".hint")).to_be_visible()
    fill_key(page, client, "concept", 1)
    check_all(page)
    page.get_by_role("button", name="Worked solution").click()
    expect(page.get_by_role("heading", name="Worked solution")).to_be_visible()
    check_all(page)  # the choices came back ticked


def test_a_lost_connection_loses_no_work(visit):
    page = visit("/practice/ucla-weather/0")
    page.context.set_offline(True)
    box = page.get_by_role("textbox", name="1a")
    box.fill("0.940")
    box.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("Your answers are still here.")
    page.context.set_offline(False)
    box.press("Enter")
    expect(field(page, "entropy")).to_contain_text("Correct.")
    expect(page.locator("#trouble")).to_be_empty()


def test_every_entrys_key_earns_full_marks_through_its_form_on_a_phone(visit, client):
    page = visit("/", viewport=PHONE)
    for entry in api.list_problems():
        page.goto(f"/practice/{entry['name']}/2")
        fill_key(page, client, entry["name"], 2)
        check_all(page)
        page.locator("[value=solution]").press("Enter")
        expect(page.locator(".solution")).to_be_visible()
        assert page.evaluate("document.documentElement.scrollWidth") == PHONE["width"], entry
        assert not re.search(r"\\[a-z]|<[a-z]+[ >]", page.inner_text("main")), entry
        assert page.locator("figure:not(:has(svg))").count() == 0, entry


@pytest.mark.parametrize(
    ("path", "options"),
    [
        ("/", {}),
        ("/practice/no-such-problem", {}),
        ("/practice/ucla-weather/0", {"viewport": PHONE}),
        ("/practice/knn-classify/1", {"color_scheme": "dark"}),
        ("/practice/concept-perceptron/1", {}),
    ],
)
def test_axe_finds_no_serious_fault(visit, path, options):
    page = visit(path, **options)
    if page.locator("#work").count():
        for box, text in zip(page.get_by_role("textbox").all(), ("0.940", "1 +", "7"), strict=False):
            box.fill(text)
        for button in ("Check all", "Hint for 1a", "Worked solution"):
            page.get_by_role("button", name=button).click()
        expect(page.locator(".solution")).to_be_visible()
    found = Axe().run(page).response
    assert found["passes"]
    serious = [each for each in found["violations"] if each["impact"] in ("serious", "critical")]
    assert [(each["id"], each["nodes"][0]["html"]) for each in serious] == []
