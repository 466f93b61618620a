from datetime import timedelta

import pytest

from autograder import InputError
from autograder.bank import load_assignment
from tests.release.homework import FIRST, SECOND, THIRD
from tests.release.records.course import ASSIGNMENT, DUE, ONE_PART, RIGHT, SLIP

MINUTE, DAY = timedelta(minutes=1), timedelta(days=1)


def test_a_late_penalty_is_by_the_day_and_an_extension_lifts_it(course):
    for student, at in ((FIRST, DUE), (SECOND, DUE + MINUTE), (THIRD, DUE + DAY + MINUTE)):
        course.hand_in_at(student, RIGHT, at)
    assert course.scores() == ["6"] * 3 and "1 day late, and no late penalty" in course.gradebook()[SECOND]["notes"]
    course.change("settings", "--late-penalty", "10%")
    assert course.scores() == ["6", "5.4", "4.8"]
    assert "2 days late: 20% off." in course.page(THIRD) and "<b>4.8 / 10</b>" in course.page(THIRD)
    course.change("settings", "--late-days", "1")
    assert course.scores()[2] == "0" and "too late" in course.gradebook()[THIRD]["notes"]
    course.change("extend", THIRD, "--days", "2")
    assert course.scores() == ["6", "5.4", "6"]
    with course.records() as records:  # the clocks go forward on 8 March
        first, third = (records.history().policy_for(student).due for student in (FIRST, THIRD))
        assert third.isoformat() == "2026-03-08T17:00:00-04:00" and first == DUE


def test_last_or_best_attempt_within_the_limit(course):
    for hours, answers in ((1, ONE_PART), (3, SLIP), (2, RIGHT)):
        course.hand_in_at(FIRST, answers, DUE - timedelta(hours=hours))
    assert course.scores()[0] == "2"
    course.change("settings", "--counts", "best")
    assert course.scores()[0] == "6"
    course.change("settings", "--attempts", "1")
    assert course.scores()[0] == "4" and "limit of 1 attempt" in course.page(FIRST)
    course.change("extend", FIRST, "--attempts", "1")
    assert [each["counts"] for each in course.json("attempts", FIRST)] == [False, False, True]


def test_the_best_attempt_is_chosen_after_the_penalty(course):
    course.change("settings", "--counts", "best", "--late-penalty", "0.5")
    course.hand_in_at(FIRST, SLIP, DUE)
    late = course.hand_in_at(FIRST, RIGHT, DUE + DAY)
    assert (late["counts"], late["days_late"], late["late_penalty"], course.scores()[0]) == (False, 1, 3, "4")


def test_missing_zero_and_excused_stay_distinct(course):
    course.hand_in(FIRST, "1c: 1\n")
    course.change("override", FIRST, "2a", "0")
    course.hand_in(SECOND, RIGHT)
    course.change("excuse", SECOND)
    course.grade(course.write(f"in/{THIRD}.pdf", "%PDF-1.4\n"))
    rows = list(course.gradebook().values())
    assert [(row["status"], row["score"]) for row in rows] == [("marked", "0"), ("excused", ""), ("missing", "")]
    assert "is a PDF" in rows[2]["notes"] and "Excused" in course.page(SECOND)
    course.change("undo", 2)
    course.hand_in(THIRD, RIGHT)
    assert course.scores() == ["0", "6", "6"] and "PDF" not in course.gradebook()[THIRD]["notes"]


def test_settings_start_from_the_assignment_and_leave_its_digest_alone(local):
    changed = local.write("changed.toml", 'attempts = 3\ncounts = "best"\nlate_penalty = 0.1\n' + ASSIGNMENT)
    assert load_assignment(changed).digest == load_assignment(local.assignment).digest
    assert load_assignment(changed).due == "2026-03-06 17:00 (America/New_York)"
    assert local.json("settings")[0]["due"] == DUE.isoformat()
    local.write("assignment.toml", changed.read_text(encoding="utf-8"))
    assert "autograder settings" in local.build()["warnings"][0]
    with pytest.raises(InputError, match=r"bad\.toml: attempts: it should be a whole number"):
        load_assignment(local.write("bad.toml", "attempts = 0\n" + ASSIGNMENT))


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["settings", "--due", "Friday"], "not a time with a zone"),
        (["settings", "--timezone", "Mars/Olympus"], "no zone named"),
        (["settings", "--late-penalty", "10"], "10%"),
        (["extend", FIRST, "--until", "2026-03-01"], "not after the due date"),
        (["extend", FIRST, "--attempts", "1"], "not limited"),
        (["excuse", FIRST, "nobody"], "no student 'nobody'"),
    ],
)
def test_a_bad_setting_changes_nothing(local, words, message):
    assert message in local.change(*words, succeeds=False).stderr
    assert local.json("log") == []
