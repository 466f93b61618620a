"""Real Chromium, with third-party cookies blocked. The LMS is at localhost and the course at 127.0.0.1: two sites."""

import json
from urllib.parse import urlencode

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.course.term import FIRST
from tests.lti.campus import asked, invitation
from tests.lti.stand_in import LEARNER, TEACHER
from tests.programs import require
from tests.web.pages import assert_accessible, box

# Chromium keeps a partitioned cookie even so. This is a browser that does not.
NO_COOKIES = "Object.defineProperty(document, 'cookie', {get: () => '', set() {}})"


@pytest.fixture
def window(tmp_path):
    preferences = tmp_path / "profile" / "Default" / "Preferences"
    preferences.parent.mkdir(parents=True)
    preferences.write_text(json.dumps({"profile": {"cookie_controls_mode": 1, "block_third_party_cookies": True}}))
    options = {"executable_path": require("chromium"), "ignore_https_errors": True}
    with sync_playwright() as playwright:
        context = playwright.chromium.launch_persistent_context(preferences.parents[1], **options)
        yield context.pages[0]
        context.close()


def test_from_registration_to_a_hand_in_inside_the_lms(strangers, window):
    campus, lms, frame = strangers, strangers.lms, window.frame_locator("#tool")

    def launch(subject, roles, login=None, **claims):
        lms.claims = lms.message(subject, roles, **claims)
        window.goto(lms.frame(f"{campus.site.address}/lti/login?{urlencode(lms.login(**login or {}))}"))

    def new_window(control):
        with window.context.expect_page() as opened:
            control.click()
        return opened.value

    window.goto(lms.frame(f"{invitation(campus)}?{urlencode(asked(lms))}"))
    frame.get_by_role("button", name="Register").click()
    window.wait_for_function("window.heard === 'org.imsglobal.lti.close'")
    campus.link()

    storage = {"lti_storage_target": "forwarding"}
    launch("s1", LEARNER, storage, email=FIRST, assignment="hw1")
    box(frame, "1a").fill("7")
    cookie = "(document.cookie = 'trial=1; SameSite=None; Secure', document.cookie)"
    assert frame.locator("body").evaluate(f"() => {cookie}") == "", "third-party cookies are blocked"
    assert (window.evaluate("stored"), window.context.cookies()) == (1, [])
    frame.locator("#answers").get_by_role("button", name="Hand in").click()
    expect(frame.locator(".stored")).to_be_visible()
    assert campus.term.course.assignments["hw1"].records.attempts(FIRST)[0].matched.answers["1.times1"] == "7"

    launch("t1", TEACHER, choosing={})  # with no storage, by a partitioned cookie
    frame.get_by_label("Sample hw1").check()
    frame.get_by_role("button", name="Add to the LMS").click()
    expect(frame.locator("h1")).to_have_text("Added")
    assert list(lms.columns) == ["hw1"]

    launch("t1", TEACHER, storage, name="Sample Teacher")
    staff_site = new_window(frame.get_by_role("button", name="Open the staff site"))
    expect(staff_site.locator(".account")).to_contain_text("Sample Teacher")
    staff_site.goto(f"{campus.site.address}/teach/lms")
    assert_accessible(staff_site)

    window.add_init_script(NO_COOKIES)
    launch("s1", LEARNER, assignment="hw2")
    expect(new_window(frame.get_by_role("link", name="Open in a new window")).locator("h1")).to_contain_text("hw2")
