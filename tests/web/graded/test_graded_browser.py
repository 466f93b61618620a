"""Handing in, in real Chromium."""

import pytest
from playwright.sync_api import expect

from autograder.release.records.links import STAFF
from tests.release.homework import FIRST
from tests.web.graded.site import NOTICE, make_late
from tests.web.pages import PHONE, assert_accessible, box


def test_a_student_types_reloads_hands_in_and_later_sees_marks(site, visit):
    page = visit(viewport=PHONE)
    for label, text in (("1a", "7/2"), ("1b", "7"), ("1c", "7^2"), ("2a", "Because.\nSo.")):
        box(page, label).fill(text)
    box(page, "1c").press("Enter")
    page.reload()
    expect(box(page, "2a")).to_have_value("Because.\nSo.")
    expect(page.locator('[data-label="1c"] .reading')).to_contain_text("49")
    assert site.attempts(FIRST) == []
    assert_accessible(page)

    page.locator("#hand-in").dblclick()
    expect(page.locator("h1")).to_have_text("Attempt 1 is handed in")
    [stored] = site.attempts(FIRST)
    expect(page.locator("#code")).to_have_text(stored["sha256"][:12])
    expect(page.locator(".verdict")).to_have_count(0)

    site.settings("--due", "2020-03-06 17:00", "--late-penalty", "0", "--late-days", "0", "--show-solutions", "now")
    page.reload()
    expect(page.locator(".verdict").first).to_contain_text("That is a half.")
    expect(page.locator(".received li").first).to_contain_text("A third of it.")
    assert_accessible(page)
    page.get_by_role("link", name="Worked solution").click()
    expect(page.locator(".result").nth(2)).to_contain_text("49")
    assert_accessible(page)
    page.get_by_role("link", name="Back to your sheet").click()
    expect(box(page, "1c")).to_have_value("7^2")
    expect(page.locator("#restored")).to_be_hidden()
    page.goto(f"/staff/{site.tokens[STAFF]}")
    assert_accessible(page)


def test_a_failed_store_and_a_lost_reply_keep_the_typing_and_cost_one_attempt(site, visit):
    page = visit()
    asked = []
    page.on("dialog", lambda dialog: (asked.append(dialog.message), dialog.accept()))
    box(page, "1a").fill("7/3")
    with site.without_table("marks"):
        page.locator("#hand-in").click()
        expect(page.locator("#answers .trouble")).to_contain_text("There is no receipt")
    assert "Blank: 1b, 1c, 2a." in asked[0]
    assert site.attempts(FIRST) == []
    assert_accessible(page)

    page.route(page.url, lambda route: (route.fetch(), route.abort()), times=2)
    page.locator("#hand-in").click()
    expect(page.locator("#answers .trouble")).to_contain_text("No receipt came")
    expect(box(page, "1a")).to_have_value("7/3")
    page.locator("#hand-in").click()
    expect(page.locator("h1")).to_have_text("Attempt 1 is handed in")
    assert [each["score"] for each in site.attempts(FIRST)] == [2]


def test_a_hand_in_that_hangs_says_so_and_finds_out_that_it_arrived(site, visit):
    page, arrived = visit(), []
    page.clock.install()
    page.on("dialog", lambda dialog: dialog.accept())
    page.route(page.url, lambda route: (route.fetch(), arrived.append(True)), times=1)  # stored, and never answered
    box(page, "1a").fill("7/3")
    page.locator("#hand-in").click()
    expect(page.locator("#answers .sending")).to_contain_text("Handing in…")
    while not arrived:
        page.wait_for_timeout(20)
    page.clock.fast_forward(30_000)
    expect(page.locator("h1")).to_have_text("Attempt 1 is handed in")
    assert [each["score"] for each in site.attempts(FIRST)] == [2]


def test_work_typed_in_two_tabs_is_handed_in_together(site, visit):
    first = visit()
    second = visit(beside=first)
    box(first, "1a").fill("7/3")
    box(second, "1c").fill("49")
    expect(box(first, "1c")).to_have_value("49")
    first.on("dialog", lambda dialog: dialog.accept())
    first.locator("#hand-in").click()
    expect(second.locator(".attempts li")).to_have_count(1)
    expect(box(second, "1a")).to_have_value("7/3")
    assert [each["score"] for each in site.attempts(FIRST)] == [4]


def test_a_closed_sheet_shows_what_was_handed_in_and_keeps_a_draft_for_its_reopening(site, visit):
    site.submit(FIRST, {"1a": "7/3"})
    page = visit(viewport=PHONE)
    box(page, "1a").fill("1")
    site.settings("--attempts", "1")
    page.reload()
    expect(page.locator("#closed")).to_contain_text("You have no attempts left. The answers below are from attempt 1")
    expect(box(page, "1a")).to_have_value("7/3")
    expect(page.locator(".typed:enabled")).to_have_count(0)
    assert_accessible(page)
    site.settings("--attempts", "2")
    page.reload()
    expect(box(page, "1a")).to_have_value("1")


@pytest.mark.parametrize("script", [True, False])
def test_the_form_and_the_upload_work_with_and_without_script(site, visit, script):
    site.settings("--attempts", "none")
    page = visit(java_script_enabled=script)
    box(page, "1c").fill("49")
    page.locator("#hand-in").click()
    page.get_by_role("link", name="Back to your sheet").click()
    file = {"name": "answers.txt", "mimeType": "text/plain", "buffer": b"1a: 7/3\n1c: 49\n"}
    page.get_by_label("Answer file", exact=True).set_input_files(file)
    page.get_by_role("button", name="Hand in this file").click()
    expect(page.locator("h1")).to_have_text("Attempt 2 is handed in")
    assert [each["score"] for each in site.attempts(FIRST)] == [2, 4]


def test_an_old_draft_does_not_cover_work_handed_in_since(site, visit):
    page = visit(viewport=PHONE)
    box(page, "1a").fill("1")
    site.submit(FIRST, {"1a": "7/3", "1c": "49"})  # from another device
    page.reload()
    expect(page.locator("#outdated")).to_be_visible()
    assert [box(page, label).input_value() for label in ("1a", "1c")] == ["7/3", "49"]
    assert_accessible(page)
    box(page, "1b").fill("5")  # which does not cost the older draft
    page.reload()

    page.get_by_role("button", name="Use the older draft").click()
    expect(page.locator("#answered")).to_have_text("1 of 4 parts answered.")
    page.reload()
    expect(page.locator("#restored")).to_be_visible()
    assert [box(page, label).input_value() for label in ("1a", "1c")] == ["1", ""]


@pytest.mark.parametrize("script", [True, False])
def test_late_work_needs_a_tick_to_replace_an_attempt(site, visit, script):
    make_late(site)
    page = visit(viewport=PHONE, java_script_enabled=script)
    if script:
        assert_accessible(page)
    box(page, "1c").fill("48")
    box(page, "2a").fill("Because.")
    page.get_by_role("button", name="Hand in late").click()
    expect(page.locator("#answers .late input")).to_be_focused()
    assert len(site.attempts(FIRST)) == 1
    page.locator("#answers").get_by_label("Replace attempt 1 with late work").check()
    page.get_by_role("button", name="Hand in late").click()
    expect(page.get_by_role("heading", name="Attempt 2 is handed in")).to_be_visible()


def test_a_page_that_was_opened_in_time_asks_before_handing_in_late(site, visit):
    make_late(site, "--due", "2099-01-01")
    page, asked = visit(), []
    make_late(site)  # the same answers again, which is no new attempt
    box(page, "2a").fill("Because.")
    page.once("dialog", lambda dialog: (asked.append(dialog.message), dialog.dismiss()))
    page.locator("#hand-in").click()
    expect(page.locator("#answers .trouble")).to_contain_text("your earlier attempt stands")
    assert asked[0].startswith(NOTICE) and len(site.attempts(FIRST)) == 1
    page.once("dialog", lambda dialog: dialog.accept())
    page.locator("#hand-in").click()
    expect(page.get_by_role("heading", name="Attempt 2 is handed in")).to_be_visible()
