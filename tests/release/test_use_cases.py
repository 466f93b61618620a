"""A release run through the Python API alone."""

import json
from datetime import date, timedelta

import pytest

import autograder
from autograder import StaffError, StudentError
from tests.release.homework import FIRST, SECOND, THIRD
from tests.release.records.conftest import built, local  # noqa: F401
from tests.release.records.course import DUE, Course

WHY = {"why": "A test"}


@pytest.fixture
def course(local):  # noqa: F811
    return local


def scores(release):
    return [each["score"] for each in autograder.grades(release)]


def test_a_regrade_is_previewed_applied_and_undone(course):
    release = course.release
    autograder.hand_in(release, FIRST, {"1a": "7/3", "1.square": 50, "1b": None}, DUE)
    moves = [{"student": FIRST, "before": 2, "after": 4}]
    preview = autograder.regrade(release, "1c", "accept", 50)
    assert (preview["change"], preview["moves"], scores(release)[0]) == (None, moves, 2)
    applied = autograder.regrade(release, ["1c"], "accept", 50, apply=True, why="Misprint", by="Sample Assistant")
    assert (applied, course.scores()[0]) == ({**preview, "change": 1}, "4")
    assert autograder.undo(release, 1, **WHY)["moves"] == [{"student": FIRST, "before": 4, "after": 2}]
    log = autograder.log(release)
    assert (log[0]["who"], log[0]["why"], log[0]["undone_by"]) == ("Sample Assistant", "Misprint", 2)
    assert log == course.json("log")
    assert autograder.attempts(release, FIRST) == course.json("attempts", FIRST)


@pytest.mark.parametrize("part", ["2a", "2A", "2.proof", "proof", "Q2(a)"])
def test_a_mark_by_hand_names_its_part_in_any_way(course, part):
    autograder.hand_in(course.release, FIRST, course.write("answers.txt", "2a: Because.\n"), DUE)
    assert [(each["id"], each["answer"]) for each in autograder.pending(course.release)] == [("2.proof", "Because.")]
    changes = [autograder.override(course.release, FIRST, part, 2.5, **WHY)["change"] for _ in range(2)]
    assert (changes, scores(course.release)[0], autograder.pending(course.release)) == ([1, None], 2.5, [])


def test_settings_extensions_and_excusals_decide_what_counts(course):
    release, late = course.release, DUE + timedelta(days=1)
    with pytest.raises(StudentError, match="has closed"):
        autograder.hand_in(release, FIRST, {"1c": 49}, late)
    autograder.change_settings(release, {"due": DUE, "late_penalty": 0.25, "attempts": 1}, **WHY)
    autograder.extend(release, SECOND, until=date(2026, 3, 7), attempts=1, **WHY)
    receipts = [autograder.hand_in(release, student, {"1c": 49}, late) for student in (FIRST, SECOND)]
    assert [(each["days_late"], each["attempts_left"]) for each in receipts] == [(1, 0), (0, 1)]
    autograder.excuse(release, THIRD, **WHY)
    assert (scores(release), autograder.grades(release)[2]["status"]) == ([1.5, 2, None], "excused")
    assert [autograder.settings(release)] == course.json("settings")


def test_a_student_is_shown_only_what_the_settings_allow(course):
    autograder.change_settings(course.release, {"due": "2099-01-01", "show_solutions": "after-due"}, **WHY)
    assert autograder.hand_in(course.release, FIRST, {"1a": "7/2"})["marks"] is None
    view = autograder.student_view(course.release, FIRST)
    assert (view["open"], view["marks"]["score"], view["solution"]) == (True, None, None)
    assert "That is a half" not in json.dumps(view)
    autograder.change_settings(course.release, {"show_marks": "now", "show_solutions": "now"}, **WHY)
    view = autograder.student_view(course.release, FIRST)
    assert (view["marks"]["score"], view["solution"][2]["answer"]) == (0, "49")
    assert "That is a half" in json.dumps(view)


def test_only_the_links_that_are_revoked_change(course):
    url = "https://ml.example.edu"
    before = autograder.links(course.release, url)
    fresh = autograder.revoke(course.release, url, FIRST)
    assert (list(fresh["students"]), fresh["staff"]) == ([FIRST], None)
    assert autograder.links(course.release, url) == {**before, "students": before["students"] | fresh["students"]}
    assert fresh["students"][FIRST] != before["students"][FIRST]
    assert autograder.revoke(course.release, url, staff=True)["staff"] not in (None, before["staff"])


def test_the_same_file_after_a_reissue_is_an_attempt_at_the_new_sheet(tmp_path):
    course = Course(tmp_path, size=1)
    course.build()
    answers = course.write("answers.txt", "1a: 1\n")
    old = autograder.hand_in(course.release, FIRST, answers)
    variant = autograder.reissue(course.release, FIRST, pdf=False)["variant"]
    new = autograder.hand_in(course.release, FIRST, answers)
    assert (new["attempt"], new["variant"]) == (2, variant)
    assert variant != old["variant"]


@pytest.mark.parametrize(
    ("name", "arguments", "options", "message"),
    [
        ("excuse", [FIRST], {"why": " "}, "Say why"),
        ("excuse", [[]], WHY, "at least one student"),
        ("change_settings", [{"deadline": "2026-01-01"}], WHY, "no setting 'deadline'"),
        ("extend", [FIRST], WHY, "either until or days"),
        ("extend", [FIRST], {"days": 1, "until": "2027-01-01", **WHY}, "either until or days"),
        ("extend", [FIRST], {"attempts": -1, **WHY}, "whole numbers"),
        ("extend", [FIRST], {"days": 10**9, **WHY}, "at most 3650"),
        ("regrade", ["1a", "forgive"], {}, "accept-mistake"),
        ("regrade", ["1a", "drop"], {"apply": True}, "Say why"),
        ("override", [FIRST, "3a", 1], WHY, "not one part"),
        ("undo", [1], WHY, "no change 1"),
        ("hand_in", ["nobody", {"1a": 1}], {}, "no student 'nobody'"),
    ],
)
def test_a_bad_request_is_for_staff_to_read_and_changes_nothing(course, name, arguments, options, message):
    with pytest.raises(StaffError, match=message):
        getattr(autograder, name)(course.release, *arguments, **options)
    assert (autograder.log(course.release), scores(course.release)) == ([], [None] * 3)


def test_a_guessed_code_page_is_named_without_the_staffs_path(course):
    answers = course.folder / "answers.txt"
    answers.write_bytes(f"student: {FIRST}\n2a: Parce que la dérivée s'annule déjà à côté.\n".encode("cp1252"))
    (note,) = course.grade(answers)["marks"][0]["notes"]
    assert note.startswith("This file is not UTF-8, so its encoding was guessed")
