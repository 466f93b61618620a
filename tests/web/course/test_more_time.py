"""More time, or a new date, that would do something besides what was asked."""

from tests.course.term import FIRST, SECOND
from tests.web.course.forms import hidden
from tests.web.course.site import words

HW1 = "/teach/assignments/hw1"


def test_staff_are_told_of_a_solution_that_was_seen_and_of_an_extension_that_is_cut_short(term, serve):
    for name, due in (("hw1", -1), ("hw2", -9), ("hw3", 1)):
        term.set_assignment(name, 'show_solutions = "after-due"', due=due)
    term.build()
    me = serve(term).staff()
    said = words(me.submit("/teach/students/1/accommodation", days="3"))
    assert f"Sample hw1: The worked solution has already been open to {FIRST}" in said
    assert said.count("The worked solution") == 1  # hw2 stays closed, and hw3 has shown none

    term.editor("hw3").extend([SECOND], None, 7, 0)
    said = words(me.submit("/teach/assignments/hw3", student=["1", "2", "3"], days="1", why="An outage"))
    assert f"takes the place of a longer extension for {SECOND}, who" in said


def test_a_date_replaces_none_that_was_not_seen_and_no_slip_in_the_year_opens_an_assignment(term, serve):
    term.set_course(end='[opens]\nhw1 = "2090-06-01 09:00"')
    term.build()
    me, rules = serve(term).staff(), f"{HW1}/settings"
    stale = hidden(me.get(rules), "was_due")
    assert "that time has passed" in words(me.submit(rules, **stale, opens="2020-06-01T09:00", why="A slip"))
    assert not term.course.assignments["hw1"].has_opened

    me.submit(rules, **stale, due="2090-07-09T12:00", attempts="3", why="In one tab")
    typed = {"due": "2090-07-01T12:00", "attempts": "", "why": "In another"}
    refused, policy = me.submit(rules, **stale | typed), term.course.assignments["hw1"].records.policy
    assert (refused.status_code, "is now “2090-07-09 12:00”" in words(refused), policy().due.day) == (422, True, 9)
    me.submit(rules, **hidden(refused, "was_due") | typed)
    assert (policy().due.day, policy().attempts) == (1, 3)
