"""The practice pages, in real Chromium."""

import re

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from autograder import api
from tests.web.pages import PHONE, field

# Whatever hides some of its content and does not say so, and any table cell that is too narrow for a short answer.
CUT_OFF = """async () => {
    for (const _ of [1, 2, 3]) await new Promise(requestAnimationFrame);
    const isCut = (box) => box.scrollWidth > box.clientWidth + 1 && getComputedStyle(box).overflowX !== "visible";
    const isExcused = (box) => box.matches(".typed")
        ? !box.closest("td") || box.value.length > 28
        : box.closest(".unseen, svg") || getComputedStyle(box, "::before").content.includes("Scroll");
    const boxes = [...document.querySelectorAll("main *")].filter((box) => isCut(box) && !isExcused(box));
    return boxes.map((box) => box.value ?? box.outerHTML.slice(0, 80));
}"""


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
            if (kind === "choice" && !field.matches("td")) pick(field, "radio", answer);
            else if (field.querySelector("[type=checkbox]") && ["selection", "set"].includes(kind))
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
    cells = page.get_by_role("table", name="the weights after each visit").get_by_role("textbox")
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


def test_a_choice_in_a_table_is_picked_from_a_menu_and_kept(visit):
    page = visit("/practice/proof-steps/0")
    key = {part["id"]: part["answer"] for part in api.solve("proof-steps")["parts"]}
    menu = field(page, "reason.A").get_by_role("combobox")
    menu.select_option(key["reason.A"])
    page.reload()
    expect(menu).to_have_value(key["reason.A"])
    page.get_by_role("button", name="Check all").click()
    expect(field(page, "reason.A").locator(".sign")).to_have_text("✓")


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
    expect(page.locator("#trouble")).to_be_hidden()


def test_a_check_that_hangs_says_so_gives_up_and_can_be_tried_again(visit):
    page = visit("/practice/ucla-weather/0", viewport=PHONE)
    page.clock.install()
    page.route(page.url, lambda route: None, times=1)  # never answered
    field(page, "entropy").locator(".typed").fill("0.940")
    page.locator("#check-all").click()
    page.clock.fast_forward(1000)
    expect(page.locator("#waiting")).to_have_text("Checking…")
    page.clock.fast_forward(15_000)
    expect(page.get_by_role("alert")).to_have_text("The server did not answer. Your answers are still here.")
    expect(page.locator("#peek")).to_be_visible()
    peek, message = (page.locator(each).bounding_box() for each in ("#peek", "#trouble"))
    assert peek["y"] + peek["height"] <= message["y"]
    page.get_by_role("button", name="Try again").click()
    expect(field(page, "entropy")).to_contain_text("Correct.")
    expect(page.locator("#waiting")).to_be_empty()


def test_a_tables_hint_is_for_its_first_wrong_cell_or_else_an_empty_one(visit):
    page = visit("/practice/ucla-weather-sunny/0")
    cells, hint = page.get_by_role("table").get_by_role("textbox"), page.get_by_role("button", name="Hint for 1b to 1d")
    for gains, expected in [(("0.571", "5", "6"), "1c"), (("0.571", "0.971", ""), "1d"), (("7", "0.971", "6"), "1b")]:
        for cell, gain in zip(cells.all(), gains, strict=True):
            cell.fill(gain)
        cells.last.click()
        hint.click()
        expect(page.locator(".hint .eyebrow")).to_have_text(f"Hint for {expected}")


def test_tabs_share_their_work_and_one_that_is_behind_erases_nothing(visit):
    first = visit("/practice/ucla-weather-sunny/0")
    second = visit(first.url, beside=first)
    second.evaluate("heard = []; for (let t of ['input', 'change']) addEventListener(t, () => heard.push(t))")
    field(first, "entropy").locator(".typed").fill("0.971")
    expect(field(second, "entropy").locator(".typed")).to_have_value("0.971")
    assert second.evaluate("heard") == ["input", "change"]
    field(first, "entropy").locator(".typed").press("Enter")
    expect(field(second, "entropy")).to_contain_text("Correct.")

    # A tab hears nothing of its own writes, so this is a change that it slept through.
    first.close()
    second.evaluate(
        """() => {
            const key = "autograder:work:ucla-weather-sunny/0";
            localStorage[key] = JSON.stringify([...JSON.parse(localStorage[key]), ["answer:gain.Humidity", "0.9"]]);
        }"""
    )
    second.get_by_role("radio", name="Humidity").check()
    second.reload()
    expect(second.get_by_role("radio", name="Humidity")).to_be_checked()
    expect(field(second, "gain.Humidity").locator(".typed")).to_have_value("0.9")
    expect(field(second, "entropy")).to_contain_text("Correct.")


def test_unfinished_problems_can_be_continued_or_discarded(visit, client):
    page = visit("/")
    stored_by_an_older_page = {
        "recent": [{"variant": "ucla-weather/0", "title": "The weather table", "done": False}],
        "work:ucla-weather/0": [["answer:entropy", "0.940"], ["checked", "entropy"]],
    }
    page.evaluate(
        "all => Object.entries(all).forEach(([key, it]) => localStorage['autograder:' + key] = JSON.stringify(it))",
        stored_by_an_older_page,
    )
    page.goto("/practice/kernel-values/1")
    fill_key(page, client, "kernel-values", 1)
    check_all(page)
    page.goto("/practice/ucla-weather-sunny/0")
    page.get_by_role("radio", name="Humidity").check()
    page.goto("/")
    expect(page.locator("#unfinished small")).to_have_text(["1 of 5 answered", "1 answered"])

    page.once("dialog", lambda dialog: dialog.accept())
    page.get_by_role("button", name="Discard").first.click()
    page.locator("#unfinished a").click()
    expect(field(page, "entropy")).to_contain_text("Correct.")
    page.goto("/practice/ucla-weather-sunny/0")
    expect(page.get_by_role("radio", name="Humidity")).not_to_be_checked()


def test_unchanged_is_read_as_the_earlier_answer_and_follows_it(visit):
    page = visit("/practice/cmu-perceptron/0")
    field(page, "w.3").locator(".typed").fill("unchanged")
    reading = field(page, "w.3").locator(".reading")
    expect(reading).to_have_text("It repeats your answer to 1b, which has no value. Write the value.")
    field(page, "w.2").locator(".typed").fill("same")
    field(page, "w.1").locator(".typed").fill("(4, 5)")
    expect(reading).to_have_text("Read as [4, 5], the same as your answer to 1b")


@pytest.mark.parametrize("script", [True, False])
def test_the_home_page_is_searched_and_its_subjects_are_reached(visit, script):
    page = visit("/", viewport=PHONE, java_script_enabled=script)
    page.get_by_role("navigation", name="Subjects").get_by_role("link", name="SVMs and kernels").click()
    expect(page.get_by_role("heading", name="SVMs and kernels")).to_be_in_viewport()
    for words, said in (("<b>zzz", "No problem matches “<b>zzz”."), ("sunny weather", "1 problem matches")):
        page.get_by_role("searchbox").fill(words)
        if not script:
            page.get_by_role("searchbox").press("Enter")
        expect(page.locator("#found")).to_contain_text(said)
    expect(page.locator(".subjects h2")).to_have_text(["Decision trees"])
    page.get_by_role("link", name="splitting the sunny branch").click()
    page.wait_for_url("**/practice/ucla-weather-sunny/0")


def test_a_long_wide_table_says_that_it_scrolls_only_while_it_does(visit):
    page = visit("/practice/ucla-weather/0", viewport={"width": 240, "height": 740})
    table = page.locator(".statement .table")
    expect(table).to_have_attribute("tabindex", "0")
    assert "Scroll sideways" in table.evaluate("box => getComputedStyle(box, '::before').content")
    shown = page.locator(".statement .scrolls")
    page.set_viewport_size({"width": 390, "height": 740})
    expect(shown).to_have_count(0)


def test_a_short_wide_table_is_folded_on_a_phone_and_loses_no_cell(visit):
    page = visit("/practice/threshold-split/2")
    columns = """tables => tables.flatMap(({rows}) =>
        [...rows[0].cells].slice(1).map((_, at) => [...rows].map((row) => row.cells[at + 1].textContent)))"""
    tables = page.locator(".statement table:visible")
    whole = tables.evaluate_all(columns)
    page.set_viewport_size({"width": 280, "height": 740})
    expect(page.locator(".statement .band").first).to_be_visible()
    assert tables.evaluate_all(columns) == whole
    assert page.locator(".statement .table").evaluate("box => box.scrollWidth <= box.clientWidth + 1")


def test_every_entrys_key_earns_full_marks_through_its_form_on_a_phone(visit, client):
    page = visit("/", viewport=PHONE)
    for entry in api.list_problems():
        page.goto(f"/practice/{entry['name']}/2")
        fill_key(page, client, entry["name"], 2)
        check_all(page)
        page.locator("[value=solution]").press("Enter")
        expect(page.locator(".solution")).to_be_visible()
        assert page.evaluate("document.documentElement.scrollWidth") == PHONE["width"], entry
        assert page.evaluate(CUT_OFF) == [], entry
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
