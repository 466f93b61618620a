"""A scanned script beside the student's other attempts and marks."""

from autograder.release.changes.hand_marks import HandMark
from autograder.release.records.scans import Scan
from autograder.release.records.store import now
from autograder.release.results.gradebook import grade_headings, grade_row
from autograder.release.scans.attempt_pages import pages_of
from autograder.release.use_cases.changing import Editor
from autograder.release.use_cases.confirming import settle_all
from autograder.release.use_cases.portal import Portal
from autograder.release.use_cases.sorting import Sorter
from tests.release.paper.quiz import FIRST, RIGHT, SECOND, collect, confirm_as, copy_of, script_of, store_scan

HALF = RIGHT | {"1c": "", "1d": "", "2a": ""}  # 4 points, and 10 with all of RIGHT


def type_in(records, answers):
    Portal(records).hand_in(records.release.find(FIRST), answers, "The form", now())


def test_correcting_a_script_does_not_put_it_before_work_that_came_later(records):
    collect(records, copy_of(records.release, FIRST), HALF | {"1b": "71"})
    type_in(records, RIGHT)
    confirm_as(records, script_of(records, FIRST), {"1b": "17"})
    grade = records.grade(FIRST)
    assert (grade.attempt.source, grade.score) == ("The form", 10)
    assert [each.result.score for each in records.attempts(FIRST)] == [2, 10, 4]


def test_a_script_that_replaces_better_work_is_for_a_person_to_check(records):
    type_in(records, RIGHT)
    collect(records, copy_of(records.release, FIRST), HALF)
    doubt = "this script replaces attempt 1, which earned 10: check which should count"
    assert (records.grade(FIRST).score, records.grade(FIRST).review[0]) == (4, doubt)
    confirm_as(records, script_of(records, FIRST), RIGHT)
    assert (records.grade(FIRST).attempt.source, records.grade(FIRST).review) == (
        "Scanned script",
        ("1 answer to mark by hand",),
    )


def test_a_mark_by_hand_for_an_empty_box_goes_when_the_script_is_another_students(records):
    release = records.release
    key = collect(records, copy_of(release, FIRST), HALF)
    editor = Editor(release.folders.root, "It is in the margin", served=records)
    editor.override([HandMark(FIRST, "2a", "2")])
    assert records.grade(FIRST).score == 6
    Sorter(records, "a test").name(key, SECOND)
    assert (records.grade(FIRST).status, records.grade(FIRST).score) == ("pending", None)
    row = dict(zip(grade_headings(release), grade_row(release, records.grade(SECOND)), strict=True))
    assert (row["variant"], row["score"]) == (release.find(FIRST).variant, "4")
    editor.override([HandMark(FIRST, "1a", "1")])
    assert records.grade(FIRST).status == "review"


def test_a_page_of_working_that_is_scanned_later_joins_the_marked_script(records):
    copy = copy_of(records.release, FIRST)
    collect(records, copy, RIGHT)
    store_scan(records, Scan("", "backs.pdf", 1, copy.code, copy.pages + 1), {})
    settle_all(records, "a test")
    (attempt,) = records.attempts(FIRST)
    assert [each.page for each in pages_of(records, FIRST, attempt).pages] == [1, 2, 3]


def test_staff_are_asked_for_each_mark_by_hand_that_a_script_leaves_behind(records):
    key = collect(records, copy_of(records.release, FIRST), RIGHT | {"1d": "even"})
    editor, sorter = Editor(records.release.folders.root, "A test", served=records), Sorter(records, "a test")
    editor.override([HandMark(FIRST, "1d", "1.5"), HandMark(FIRST, "2b", "2")])
    moved = sorter.name(key, SECOND)
    odd, proof = (
        f"{label} was given {points} by hand when this script was {FIRST}'s: mark it again"
        for label, points in (("1d", 1.5), ("2b", 2))
    )
    assert records.grade(SECOND).review == (odd, proof, "1 answer to mark by hand")
    editor.override([HandMark(SECOND, "2b", "1")])
    assert records.grade(SECOND).review == (odd,)
    editor.override([HandMark(SECOND, "1d", "0")])
    assert (records.grade(SECOND).status, records.grade(SECOND).score) == ("marked", 9)
    sorter.undo(moved.number)
    assert (records.grade(FIRST).status, records.grade(FIRST).score) == ("marked", 11.5)
