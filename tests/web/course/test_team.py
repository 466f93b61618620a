"""Staff accounts: invitations, roles, passwords, and the limit on wrong ones."""

import re
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import httpx
import pytest
from playwright.sync_api import expect

from autograder.course.course import open_course
from autograder.course.people import guessing, staff, team
from autograder.release.records.store import now
from tests.web.course.site import PASSWORD, words
from tests.web.pages import PHONE, assert_accessible

NEW_PASSWORD = " another long password "


@pytest.fixture
def site(term, serve):
    """Accounts need no assignment to be built."""
    return serve(term)


def link_in(reply):
    return re.search(r"/teach/join/\w+", reply.text)[0]


def sign_in(site, member, password=PASSWORD, cookies=None):
    details = {"email": member.email, "password": password}
    return httpx.post(f"{site.address}/teach/sign-in", data=details, cookies=cookies, trust_env=False)


def logged(site):
    return [event.what for event in site.term.course.events() if not event.what.startswith("Joined")]


def test_an_instructor_invites_an_assistant_in_a_browser(site, tab):
    page = tab(site, "/teach/staff", site.staff(), viewport=PHONE)
    page.get_by_label("Their name").fill("Sample Colleague")
    page.get_by_role("button", name="Make an invitation").click()
    assert_accessible(page)
    link = page.get_by_label("Invitation link").input_value()
    page.get_by_role("link", name="Back to the staff").click()
    expect(page.get_by_role("row", name="Sample Colleague")).to_contain_text("Assistant invitation")
    assert link.rpartition("/")[2] not in page.content()
    assert_accessible(page)

    site.client.post(link, data={"name": "Sample Colleague", "email": "c@example.edu", "password": PASSWORD})
    page.reload()
    page.get_by_role("button", name=re.compile("Make instructor.*Sample Colleague")).click()
    expect(page.get_by_role("status")).to_have_text("Sample Colleague is now an instructor.")
    page.get_by_role("button", name=re.compile("Deactivate.*Sample Colleague")).click()
    expect(page.get_by_role("row", name="Sample Colleague")).to_contain_text("Deactivated instructor")
    page.goto("/teach/account")
    assert_accessible(page)
    assert logged(site) == [
        "Invite Sample Colleague as an assistant",
        "Make Sample Colleague <c@example.edu> an instructor",
        "Deactivate Sample Colleague <c@example.edu>",
    ]


def test_a_cancelled_invitation_and_a_replaced_password_link_stop_working(site):
    member, assistant = site.staff(), site.staff("assistant")
    invited = link_in(member.submit("/teach/staff/invite", label="Sample Colleague", role="assistant"))
    (waiting,) = team.pending(site.term.course)
    member.submit("/teach/staff/cancel", digest=waiting.digest)
    older, newer = (link_in(member.submit("/teach/staff/2/reset")) for _ in range(2))
    assert [site.client.get(each).status_code for each in (invited, older, newer)] == [404, 404, 200]
    site.client.post(newer, data={"name": "A", "email": assistant.member.email, "password": NEW_PASSWORD})
    assert assistant.get("/teach/account").status_code == 303
    assert [sign_in(site, assistant.member, each).status_code for each in (PASSWORD, NEW_PASSWORD)] == [422, 303]
    assert member.submit("/teach/staff/invite", label="Sample Colleague", role="owner").status_code == 422
    assert "Cancel the assistant invitation for Sample Colleague" in logged(site)


def test_deactivating_ends_sessions_and_every_link_for_good(site):
    member, leaving, _ = site.staff(), site.staff(number=2), site.staff("assistant")
    links = [
        link_in(leaving.submit("/teach/staff/invite", label="Themselves", role="instructor")),
        link_in(leaving.submit("/teach/staff/1/reset")),
        link_in(member.submit("/teach/staff/2/reset")),
        link_in(member.submit("/teach/staff/3/reset")),
    ]
    member.submit("/teach/staff/2/deactivate")
    assert (leaving.get("/teach").status_code, sign_in(site, leaving.member).status_code) == (303, 422)
    assert member.submit("/teach/staff/2/reset").status_code == 422
    member.submit("/teach/staff/2/reactivate")
    assert (leaving.get("/teach").status_code, sign_in(site, leaving.member).status_code) == (303, 303)
    assert [site.client.get(each).status_code for each in links] == [404, 404, 404, 200]


def test_the_last_instructor_stays_and_one_who_steps_down_keeps_no_invitation(site):
    member, other = site.staff(), site.staff(number=2)
    kept = link_in(other.submit("/teach/staff/invite", label="Themselves", role="instructor"))
    assert "is now an assistant" in other.submit("/teach/staff/2/role", role="assistant").text
    assert (other.get("/teach/staff").status_code, site.client.get(kept).status_code) == (403, 404)
    for refused in (member.submit("/teach/staff/1/role", role="assistant"), member.submit("/teach/staff/1/deactivate")):
        assert (refused.status_code, "only instructor" in refused.text) == (422, True)
    assert staff.members(site.term.course)[0] == member.member


def test_a_member_changes_their_own_name_and_password_and_signs_out_everywhere(site):
    member, course = site.staff("assistant"), site.term.course
    elsewhere, reset = staff.begin_session(course, member.member), staff.invite(course, "assistant", member.member)
    assert "Sample Renamed" in member.submit("/teach/account/name", name=" Sample  Renamed").text
    assert "not your current" in member.submit("/teach/account/password", current="wrong", new=NEW_PASSWORD).text
    assert "at least 10" in member.submit("/teach/account/password", current=PASSWORD, new="short").text
    assert staff.session(course, elsewhere)
    assert "is changed" in member.submit("/teach/account/password", current=PASSWORD, new=NEW_PASSWORD).text
    assert (staff.session(course, elsewhere), staff.invitation(course, reset)) == (None, None)
    assert [sign_in(site, member.member, each).status_code for each in (PASSWORD, NEW_PASSWORD)] == [422, 303]
    elsewhere = staff.begin_session(course, member.member)
    member.submit("/teach/account/sign-out")
    assert [staff.session(course, each) for each in (elsewhere, member.cookie["value"])] == [None, None]
    assert logged(site) == ["Change their name to Sample Renamed", "Change their password", "Sign out everywhere"]


def test_wrong_passwords_stop_a_new_browser_for_a_while_but_never_the_owners(site, monkeypatch):
    member, other = site.staff().member, site.staff("assistant").member
    known, others = (dict(sign_in(site, each).cookies) for each in (member, other))
    assert [sign_in(site, member, "wrong").status_code for _ in range(11)] == [422] * 10 + [429]
    refused = sign_in(site, member)
    assert (refused.status_code, "Try again in 15 minutes" in words(refused)) == (429, True)
    assert [sign_in(site, member, cookies=each).status_code for each in (known, others)] == [303, 429]
    assert sign_in(site, other).status_code == 303
    monkeypatch.setattr(guessing, "now", lambda: now() + timedelta(minutes=15))
    assert sign_in(site, member).status_code == 303


@pytest.mark.parametrize(("email", "address", "most"), [("a@example.edu", "{}", 10), ("{}@example.edu", "one", 30)])
def test_guesses_made_at_once_at_two_workers_are_all_counted(each_term, email, address, most):
    with open_course(each_term.root, each_term.url) as other, ThreadPoolExecutor(4) as threads:
        workers = each_term.course, other

        def is_checked(n):
            try:
                return guessing.checked_password(workers[n % 2], email.format(n), "wrong", address.format(n)) is None
            except guessing.TooManyGuesses:
                return False

        assert sum(threads.map(is_checked, range(most + 6))) == most
