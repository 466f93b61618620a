"""The first account, signing in and out, and forms from other sites."""

from datetime import timedelta

import pytest
from playwright.sync_api import expect

from autograder.course.people import staff
from autograder.release.records.store import now
from tests.web.course.site import PAGE, PASSWORD, words
from tests.web.pages import PHONE, assert_accessible


def test_the_first_link_makes_one_instructor_who_can_sign_out_and_in(site, tab):
    link = f"/teach/join/{staff.first_invitation(site.term.course)}"
    page = tab(site, link, viewport=PHONE)
    assert_accessible(page)
    page.get_by_label("Name").fill("Sample Instructor")
    page.get_by_label("Email address").fill("Instructor@example.edu")
    page.get_by_label("Password").fill(PASSWORD)
    page.get_by_role("button", name="Make the account").click()
    expect(page.locator("h1")).to_have_text("Assignments")
    assert_accessible(page)
    assert site.client.get(link).status_code == 404
    assert staff.first_invitation(site.term.course) is None

    page.get_by_role("button", name="Sign out").click()
    page.goto("/teach?shown=all")
    page.get_by_label("Email address").fill("instructor@example.edu")
    page.get_by_label("Password").fill("not the password")
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("do not match")
    page.get_by_label("Password").fill(PASSWORD)
    page.keyboard.press("Enter")
    expect(page).to_have_url(f"{site.address}/teach?shown=all")


def test_a_newer_first_link_replaces_the_older(site):
    older, newer = (staff.first_invitation(site.term.course) for _ in range(2))
    assert [site.client.get(f"/teach/join/{token}").status_code for token in (older, newer)] == [404, 200]


@pytest.mark.parametrize("then", ["https://example.org/teach", "//example.org", "/teacher", "/teach/\\example.org"])
def test_signing_in_leads_only_to_our_own_pages(site, then):
    details = {"email": site.staff().member.email, "password": PASSWORD}
    assert site.client.post("/teach/sign-in", params={"next": then}, data=details).headers["location"] == "/teach"


@pytest.mark.parametrize(
    ("hours", "works"), [([11], True), ([13], False), (range(10, 161, 10), True), (range(10, 171, 10), False)]
)
def test_a_session_ends_after_twelve_idle_hours_or_a_week(site, monkeypatch, hours, works):
    member, began = site.staff(), now()
    for hour in hours:
        monkeypatch.setattr(staff, "now", lambda hour=hour: began + timedelta(hours=hour))
        status = member.get("/teach").status_code
    assert status == (200 if works else 303)


def test_a_form_needs_its_own_sessions_key_and_our_own_site(site):
    member, other = site.staff(), site.staff("assistant")
    for data, headers in (
        ({}, {}),
        ({"form_key": other.form_key}, {}),
        ({"form_key": "é"}, {}),
        ({"form_key": member.form_key}, {"Sec-Fetch-Site": "same-site"}),
    ):
        refused = member.post("/teach/sign-out", data=data, headers=PAGE | headers)
        assert (refused.status_code, "nothing was changed" in words(refused)) == (403, True)
    assert member.get("/teach").status_code == 200
    member.post("/teach/sign-out", data={"form_key": member.form_key})
    assert staff.session(site.term.course, member.cookie["value"]) is None
