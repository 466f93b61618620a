"""Spare copies share a few variants, and nobody knows who holds one until it comes back."""

import pytest

from autograder.release.records.store import now
from autograder.release.use_cases.portal import Portal
from tests.release.homework import FIRST, SECOND, THIRD
from tests.release.records.course import Course

TAKE_HOME = """\
title = "Homework 1"
answers = "paper"
due = 2020-03-06T17:00:00Z
show_solutions = "after-due"

[[problems]]
use = "kernel-values"
"""


def shown(course, student):
    """Whether the solution and the marks are shown on their sheet, and the marks in a gradebook and an LMS."""
    with course.records() as records:
        portal, seat, history = Portal(records), records.release.find(student), records.history()
        work, alone = portal.work(seat), portal.disclosure_of_marks(seat, history, None, now())
        return {
            each.shown
            for each in (work.solution, work.marks, alone, portal.disclosures_of_marks(history, now())(seat, None))
        }


@pytest.fixture
def take_home(tmp_path):
    """The first student has written on a spare, and the third on their own sheet."""
    course = Course(tmp_path)
    course.assignment.write_text(TAKE_HOME, encoding="utf-8")
    course.build()
    with course.records() as records:
        spare = records.release.unnamed[0]
    course.hand_in(FIRST, f"variant: {spare}\n1a: 1\n")
    course.hand_in(THIRD, "1a: 1\n")
    return course


def test_work_on_a_spare_waits_for_anyone_who_may_hold_the_same_one(take_home):
    assert shown(take_home, FIRST) == {True}
    warning = take_home.change("extend", SECOND, "--until", "2099-01-01").stderr
    assert (shown(take_home, FIRST), shown(take_home, THIRD)) == ({False}, {True})
    assert "holds back the marks and solutions of 1 classmate" in warning
    take_home.change("excuse", SECOND)
    assert shown(take_home, FIRST) == {True}
