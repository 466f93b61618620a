import shutil
from dataclasses import replace
from datetime import datetime
from fractions import Fraction

import pytest

from autograder import InputError
from autograder.core.answers.answer_file import Matched
from autograder.core.rules.counting import last_of
from autograder.release.manifest import Release
from autograder.release.records import open_records
from autograder.release.records.attempts import Attempt
from autograder.render.points import points_text
from tests.release.homework import FIRST, SECOND, THIRD, built_homework, snapshot


@pytest.fixture
def homework(tmp_path):
    return built_homework(tmp_path)


def scores(homework):
    return [row["score"] for row in homework.gradebook().values()]


def test_every_student_has_a_row_and_missing_is_not_zero(homework):
    homework.write("in/one.txt", homework.first_problem_only(FIRST))
    shutil.copy(homework.handout(SECOND) / "answers.txt", homework.folder / "in")
    homework.write("in/scan.pdf", "%PDF-1.4\n")
    graded = homework.grade(homework.folder / "in")

    assert [(mark["student"], mark["score"]) for mark in graded["marks"]] == [(FIRST, 6), (SECOND, 0)]
    assert graded["missing"] == [THIRD]
    assert [each["file"].endswith("scan.pdf") for each in graded["unusable"]] == [True]
    columns = ("status", "score", "max_score", "problem 1", "problem 2")
    assert [[row[name] for name in columns] for row in homework.gradebook().values()] == [
        ["marked", "6", "10", "6", "0"],
        ["review", "0", "10", "0", "0"],
        ["missing", "", "10", "", ""],
    ]
    assert len(list((homework.release / "feedback").glob("*.html"))) == 2


def test_a_late_file_loses_nobodys_mark(homework):
    early = homework.write("early.txt", homework.key(FIRST))
    raw, handouts = early.read_bytes(), snapshot(homework.release / "handouts")
    homework.grade(early)
    early.unlink()
    graded = homework.grade(homework.write("late.txt", homework.first_problem_only(THIRD)))
    assert ([mark["student"] for mark in graded["marks"]], graded["missing"]) == ([THIRD], [SECOND])
    assert scores(homework) == ["10", "", "6"]
    with open_records(Release.open(homework.release)) as records:
        assert records.store.raw(FIRST, 1) == raw
    assert snapshot(homework.release / "handouts") == handouts


def test_grading_the_same_files_twice_changes_nothing(homework):
    homework.write("in/a.txt", homework.first_problem_only(FIRST))
    homework.write("in/b.txt", homework.key(FIRST))
    first = homework.grade(homework.folder / "in")
    before = snapshot(homework.release)
    assert homework.grade(homework.folder / "in") == first
    assert snapshot(homework.release) == before


def test_a_resubmission_stands_until_it_is_replaced(homework):
    old = homework.write("old.txt", homework.first_problem_only(FIRST))
    homework.grade(old)
    homework.grade(homework.write("new.txt", homework.key(FIRST)))
    feedback = snapshot(homework.release / "feedback")

    (again,) = homework.grade(old)["marks"]
    assert (again["score"], again["counts"], scores(homework)[0]) == (6, False, "10")
    assert snapshot(homework.release / "feedback") == feedback

    assert homework.grade(old, replace=True)["marks"][0]["counts"]
    assert scores(homework)[0] == "6"
    assert snapshot(homework.release / "feedback") != feedback


def test_an_untouched_answer_file_never_replaces_work(homework):
    homework.grade(homework.write("work.txt", homework.key(FIRST)))
    graded = homework.grade(homework.release / "handouts")
    assert [(mark["score"], mark["counts"]) for mark in graded["marks"]] == [(0, False), (0, True), (0, True)]
    assert scores(homework) == ["10", "0", "0"]


def test_a_whole_handout_handed_back_counts_only_for_its_answers(homework):
    for student in (FIRST, SECOND):
        shutil.copytree(homework.handout(student), homework.folder / "in" / student)
    homework.write(f"in/{FIRST}/answers.txt", homework.key(FIRST))
    (homework.folder / "in" / SECOND / "answers.txt").unlink()
    graded = homework.grade(homework.folder / "in")
    assert scores(homework) == ["10", "", ""]
    assert [SECOND in each["file"] for each in graded["unusable"]] == [True] * 3


def test_submission_times_decide_across_time_zones():
    at = datetime.fromisoformat("2026-02-03T12:00:00+00:00")
    noon = Attempt("a", "", "", at, at, Matched({"1.w": "1"}), "")
    later = replace(noon, submitted_at=datetime.fromisoformat("2026-02-03T09:15:00-08:00"))
    assert last_of([noon, later]) == last_of([later, noon]) == later


def test_an_unreadable_answer_is_flagged_for_review(homework):
    text = homework.first_problem_only(FIRST) + "2a: see my notes\n"
    homework.grade(homework.write("in.txt", text))
    row = homework.gradebook()[FIRST]
    assert (row["status"], row["notes"]) == ("review", "1 answer unreadable")


def test_the_keys_are_never_recorded_as_submissions(homework):
    before = snapshot(homework.release)
    for path in (homework.folder, homework.release, homework.release / "private" / "solutions"):
        with pytest.raises(InputError, match="private files"):
            homework.grade(path)
    keys = (homework.release / "private" / "solutions").glob("*/key.txt")
    assert [mark["score"] for mark in homework.grade(*keys, dry_run=True)["marks"]] == [10, 10, 10]
    assert snapshot(homework.release) == before


@pytest.mark.parametrize(
    ("points", "text"), [(0, "0"), (100, "100"), (Fraction(20, 3), "6.67"), (Fraction(5, 2), "2.5")]
)
def test_points_are_written_plainly(points, text):
    assert points_text(Fraction(points)) == text
