"""Whatever reads or changes one release of a course goes by the attempt and the score that the gradebook has."""

import csv
from contextlib import closing

import pytest

from autograder import api
from autograder.course.console import students
from autograder.course.marking import regrade_requests
from autograder.release.changes.hand_marks import HandMark
from autograder.release.samples.starter import sample_roster
from tests.course.term import FIRST, SECOND, Term, in_days


@pytest.fixture
def term(tmp_path):
    """Attempt 1 has 6 points. Attempt 2 has 8 and is a day late, so it is the best only by the free day."""
    with closing(Term(tmp_path)) as term:
        groups = 'groups = [{ name = "All", weight = 100, assignments = "hw1.toml" }]'
        term.write("course.toml", f'title = "Sample Course"\nfree_late_days = 1\n{groups}')
        term.set_assignment("hw1", 'late_penalty = "50%"\ncounts = "best"\nshow_marks = "now"', due=-0.5)
        term.build()
        term.hand_in("hw1", FIRST, 3, days=-1)
        term.hand_in("hw1", FIRST, 4, days=-0.1, more={"1e": "999"})
        yield term


def by_reply(term, assignment, seat):
    regrade_requests.ask(assignment, assignment.person_of(seat), 2, "1e", "Please look again.")
    (request,) = regrade_requests.find_requests(term.course)
    regrade_requests.answer(term.course, 1, "a test", "Yes.", "1", regrade_requests.disputed(request).stamp)


def by_console(term, assignment, seat):
    students.override(assignment, seat, HandMark(FIRST, "1e", "1"), students.Seen(0, 2, seat.variant), "a test", "Yes")


def by_command(term, assignment, seat):
    assert api.override(term.root / "releases/hw1", FIRST, "1e", 1, why="Yes")["moves"] == [
        {"student": FIRST, "before": 8, "after": 9}
    ]


@pytest.mark.parametrize("mark", [by_reply, by_console, by_command])
def test_a_mark_by_hand_goes_to_the_attempt_that_a_free_day_makes_the_best(term, mark):
    assignment, seat = term.course.assignments["hw1"], term.seat("hw1", FIRST)
    mark(term, assignment, seat)
    assert assignment.grade(seat).score == 9


def test_the_commands_for_one_release_spend_free_days(term):
    release, moodle = term.root / "releases/hw1", term.root / "moodle.csv"

    def first_row(path):
        return next(csv.DictReader(path.read_text("utf-8-sig").splitlines()))

    assert api.grades(release)[0]["score"] == 8
    assert [each["score_after_penalty"] for each in api.attempts(release, FIRST)] == [6, 8]
    assert "marked, 8 / 10" in term.run("attempts", release, FIRST).output
    term.run("export", "moodle-grades", release, "--out-of", "10", "-o", moodle)
    assert "8" in first_row(moodle).values()
    term.run("feedback", release)
    assert first_row(release / "grades.csv")["score"] == "8"
    graded = api.grade(release, term.write(f"{FIRST}.txt", "1a: 1000\n"))
    assert (graded["marks"][0]["final_score"], first_row(release / "grades.csv")["score"]) == (8, "8")
    assert api.student_view(release, FIRST)["marks"]["score"] == 8
    term.write("roster.csv", sample_roster(4))
    term.build()
    assert first_row(release / "grades.csv")["score"] == "8"


@pytest.mark.parametrize("command", ["build", "reissue"])
def test_issuing_a_sheet_by_command_keeps_free_days_in_the_grades(tmp_path, command):
    with closing(Term(tmp_path)) as term:
        groups = 'groups = [{ name = "All", weight = 100, assignments = "hw1.toml" }]'
        term.write("course.toml", f'title = "Sample Course"\nfree_late_days = 1\n{groups}')
        term.set_assignment("hw1", 'late_penalty = "50%"\n[[problems]]\nuse = "logistic"\npoints = 10', due=-0.5)
        term.build()
        term.course.assignments["hw1"].hand_in(term.seat("hw1", FIRST), {"2a": "7"}, "The form", in_days(-0.1))
        release = term.root / "releases/hw1"
        term.run("feedback", release)
        if command == "build":
            roster = term.write("more.csv", sample_roster(4))
            term.run("build", release / "private/assignment.toml", "--roster", roster, "--out", release, "--no-pdf")
        else:
            term.run("reissue", release, SECOND, "--no-pdf")
    assert next(csv.DictReader((release / "grades.csv").read_text("utf-8-sig").splitlines()))["score"] == "2"
