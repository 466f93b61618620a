"""Asking for a regrade, and answering."""

import re
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from playwright.sync_api import expect

from autograder.course.marking import regrade_requests
from autograder.course.marking.regrade_requests import find_requests
from autograder.release.changes.hand_marks import HandMark
from autograder.release.records import book
from autograder.release.records.database import Database, StorageError
from autograder.release.records.store import now
from tests.course.term import FIRST, SECOND
from tests.web.course.site import words
from tests.web.pages import PHONE, assert_accessible


def marked(term, serve, top="", settings=""):
    """The first student has 1a and 1b right, and 1c wrong, on work that was due yesterday."""
    term.set_course(top)
    term.set_assignment("hw1", settings, due=-1, essay=True)
    term.build()
    term.hand_in("hw1", FIRST, 2, days=-2, more={"1c": "999", "2a": "Because."})
    return serve(term)


def ask(site, label="1c", reason="Please look again.", attempt=1, student=FIRST):
    path = f"{site.home(student)}/regrade/hw1/{label}"
    return site.client.post(path, data={"attempt": attempt, "reason": reason}, follow_redirects=True)


def stamp(member, number=1):
    return re.search(r'name="seen" value="(\w+)"', member.get(f"/teach/requests/{number}").text)[1]


def reply(member, number=1, **fields):
    return member.submit(f"/teach/requests/{number}", **{"reply": "No.", "seen": stamp(member, number)} | fields)


def score(site):
    return site.term.grades()[FIRST]["assignments"]["hw1"]["score"]


def log(site):
    return site.term.course.assignments["hw1"].records.history().changes


def test_a_student_asks_and_an_assistant_answers(term, serve, tab):
    site = marked(term, serve)
    student = tab(site, site.home(FIRST), viewport=PHONE)
    student.get_by_role("link", name="Feedback for Sample hw1").click()
    expect(student.get_by_role("link", name="Ask for a regrade")).to_have_count(3)
    student.get_by_role("link", name="Ask for a regrade of 1c").click()
    assert_accessible(student)
    expect(student.locator("dl")).not_to_contain_text("21")
    student.get_by_label("Why do you think").fill("I meant <b>21</b>.")
    student.get_by_role("button", name="Send the request").click()
    expect(student.get_by_text("Waiting for an answer")).to_be_visible()

    staff = tab(site, "/teach", site.staff("assistant"))
    staff.get_by_role("link", name="Requests 1 open").click()
    assert_accessible(staff)
    expect(staff.locator(".request dd")).to_have_text(["999", "21", "0 / 2"])  # their answer, the key and the mark
    expect(staff.locator(".message")).to_contain_text("I meant <b>21</b>.")
    staff.get_by_label("Reply").fill("Half, for the method.")
    staff.get_by_label("New points").fill("1")
    staff.get_by_role("button", name="Send the reply").click()
    expect(staff.get_by_role("link", name="Requests", exact=True)).to_be_visible()

    student.goto(site.home(FIRST))
    expect(student.locator("#requests")).to_contain_text(
        "Half, for the method. The mark for this part went from 0 to 1."
    )
    assert score(site) == 5
    assert [(each.who, each.edit.action) for each in log(site)] == [
        (site.staff("assistant").member.signature, "override")
    ]
    assert "Half, for" not in site.client.get(site.home(SECOND)).text


def test_what_cannot_be_asked_is_refused_and_keeps_the_reason(term, serve):
    site = marked(term, serve)
    for given, said in (
        ({"label": "1a"}, "has all its points"),
        ({"label": "2a"}, "not been marked yet"),
        ({"attempt": 2}, "only about the attempt that counts"),
        ({"student": SECOND}, "only about the attempt that counts"),
        ({"reason": "x" * 1001}, "Shorten it to 1,000"),
        ({"reason": " "}, "Write a reason"),
    ):
        refused = ask(site, **given)
        assert (refused.status_code, said in words(refused)) == (422, True)
        assert given.get("reason", "Please look again.") in refused.text
    assert ask(site, "9z").status_code == 404
    assert find_requests(term.course) == []
    assert [ask(site, reason=each).status_code for each in ("One.", "One.", "Two.")] == [200, 200, 422]
    reply(site.staff())
    assert ask(site, reason="Two.").status_code == 200
    reply(site.staff(), 2)
    assert "You can ask about a part 2 times" in words(ask(site, reason="Three."))
    assert (len(find_requests(term.course)), log(site)) == (2, ())


def test_there_is_a_cap_for_an_assignment_and_open_requests_come_first(term, serve, monkeypatch):
    monkeypatch.setattr(regrade_requests, "MOST_FOR_AN_ASSIGNMENT", 2)
    site = marked(term, serve)
    assert [ask(site, label).status_code for label in ("1c", "1d", "1e")] == [200, 200, 422]
    assert re.findall(r", part (\w+)", words(reply(site.staff()))) == ["1d", "1c"]
    assert "No request matches" in words(site.staff().get("/teach/requests?assignment=hw2"))


def test_hidden_marks_take_no_request_and_hide_a_reply(term, serve):
    site = marked(term, serve)
    ask(site)
    reply(site.staff(), reply="You had 0.")
    term.editor("hw1").settings({"show_marks": "never"})
    assert ask(site, "1d").status_code == 422
    for path in (site.home(FIRST), f"{site.home(FIRST)}/regrade/hw1/1c", f"{site.sheet('hw1', FIRST)}/receipts/1"):
        assert not re.search("You had 0|stayed at|Ask for a regrade", site.client.get(path).text)


def test_requests_can_be_turned_off(term, serve):
    site = marked(term, serve, "regrade_days = 0")
    assert "does not take regrade requests" in words(ask(site))
    assert "Ask for a regrade" not in site.client.get(f"{site.sheet('hw1', FIRST)}/receipts/1").text


@pytest.mark.parametrize(
    ("change", "still_open"),
    [
        (lambda editor: None, []),
        (lambda editor: editor.override([HandMark(FIRST, "1d", "1")]), ["1d"]),
        (lambda editor: editor.settings({"show_marks": "now"}), ["1c", "1d"]),
    ],
)
def test_requests_close_some_days_after_the_part_was_last_marked(term, serve, monkeypatch, change, still_open):
    site = marked(term, serve, "regrade_days = 3")
    monkeypatch.setattr(book, "now", lambda: now() + timedelta(days=2))
    change(term.editor("hw1"))
    monkeypatch.setattr(regrade_requests, "now", lambda: now() + timedelta(days=4))
    assert [label for label in ("1c", "1d") if ask(site, label).is_success] == still_open


def test_the_days_count_from_the_end_of_a_classmates_extension_that_held_marks_back(term, serve, monkeypatch):
    site = marked(term, serve, "regrade_days = 3")
    term.editor("hw1").extend([SECOND], None, 6, 0)  # it ends in five days
    for days, is_taken in ((9, False), (7, True)):
        for module in ("course.marking.regrade_requests", "release.use_cases.portal"):
            monkeypatch.setattr(f"autograder.{module}.now", lambda days=days: now() + timedelta(days=days))
        assert ask(site).is_success == is_taken


def test_of_two_replies_at_once_one_is_kept_and_the_other_is_told(each_term, serve):
    site = marked(each_term, serve)
    ask(site)
    members = {"1": site.staff(), "2": site.staff("assistant")}
    seen = stamp(members["1"])

    def send(points):
        return members[points].submit("/teach/requests/1", reply=f"Take {points}.", points=points, seen=seen)

    with ThreadPoolExecutor(2) as pool:
        replies = dict(zip(members, pool.map(send, members), strict=True))
    kept, lost = sorted(members, key=lambda points: replies[points].status_code)
    assert (replies[lost].status_code, score(site), len(log(site))) == (422, 4 + int(kept), 1)
    assert re.search(f"has already answered .* Take {kept}. .* was not sent Take {lost}.", words(replies[lost]))


def test_a_reply_is_all_or_nothing_and_never_covers_a_newer_mark(each_term, serve, monkeypatch):
    site = marked(each_term, serve)
    ask(site)
    member = site.staff("assistant")
    seen = stamp(member)
    each_term.editor("hw1").override([HandMark(FIRST, "1c", "0.5")])
    for fields, said in (({"seen": seen, "points": "2"}, "has changed since"), ({"points": "3"}, "from 0 to 2")):
        refused = reply(member, reply="My words.", **fields)
        assert (refused.status_code, said in words(refused), ">My words.<" in refused.text) == (422, True, True)

    def failing(self, table, *where, update=Database.update, **values):
        if "answer" in values:
            raise StorageError("The disk is full.")
        return update(self, table, *where, **values)

    with monkeypatch.context() as patched:
        patched.setattr(Database, "update", failing)
        assert reply(member, points="2").status_code == 503
    assert (score(site), find_requests(each_term.course)[0].answer) == (4.5, None)
    assert "went from 0.5 to 2" in words(reply(member, points="2"))
    assert score(site) == 6


def test_staff_are_told_when_another_attempt_counts_now(term, serve):
    site = marked(term, serve, settings='show_marks = "now"\nlate_days = 3')
    ask(site)
    term.hand_in("hw1", FIRST, 2, more={"1c": "888"})
    said = words(site.staff().get("/teach/requests"))
    assert "Their answer 888" in said
    assert "They asked about attempt 1, where they answered “999”" in said


def test_new_points_keep_what_the_marker_wrote(term, serve):
    site = marked(term, serve)
    term.editor("hw1").override([HandMark(FIRST, "2a", "1", "Name a remedy.")])
    for number in (1, 2):
        ask(site, "2a")
        reply(site.staff(), number, points=str(1 + number))
    feedback = words(site.client.get(site.sheet("hw1", FIRST) + "/receipts/1"))
    assert "by hand. Changed after your regrade request. The earlier feedback was: Name a remedy." in feedback
    assert score(site) == 7


def test_a_reply_settles_an_answer_that_could_not_be_read(term, serve):
    term.set_assignment("hw1", due=-1)
    term.build()
    term.hand_in("hw1", FIRST, days=-2, more={"1c": "21 or 22"})
    site = serve(term)
    assert "the mark may change" in words(site.client.get(site.home(FIRST)))
    ask(site)
    reply(site.staff())
    assert "may change" not in words(site.client.get(site.home(FIRST)))
    assert "1 of 1 marked" in words(site.staff().get("/teach/marking"))
    assert score(site) == 8
