"""Files that cost no attempt, reissues, and what is kept of a file that could not be used."""

from datetime import timedelta
from pathlib import Path

import pytest

import autograder
from autograder.release.samples.starter import sample_roster
from tests.release.homework import FIRST, SECOND
from tests.release.records.course import DUE, ONE_PART, RIGHT, SLIP, Course, submit

UNREADABLE = "1a: ((?\n1c: ((?\n"


def early(hours):
    return DUE - timedelta(hours=hours)


@pytest.mark.parametrize("full_marks", [False, True])
def test_a_file_with_no_readable_answer_costs_no_attempt_and_replaces_nothing(course, full_marks):
    course.change("settings", "--attempts", 2)
    if full_marks:
        course.change("regrade", "1a", "--full-marks")
    course.hand_in_at(FIRST, ONE_PART, early(3))
    assert not course.hand_in_at(FIRST, UNREADABLE, early(2))["counts"]
    assert course.scores()[0] == "2"
    assert "no readable answer" in course.gradebook()[FIRST]["notes"]
    course.hand_in_at(FIRST, RIGHT, early(1))
    assert course.scores()[0] == "6"


def test_json_gives_the_score_before_and_after_the_late_penalty(course):
    course.change("settings", "--late-penalty", "25%")
    mark = course.hand_in_at(FIRST, SLIP, early(-1))
    names = ("score", "score_before_penalty", "late_penalty", "score_after_penalty")
    assert [mark[name] for name in names] == [4, 4, 1, 3]
    assert course.scores()[0] == "3"


def test_unusable_files_are_kept_byte_for_byte_and_once(course):
    scan = b"%PDF-1.4\n" + bytes(range(256)) * 5000
    stranger = course.write("in/a.txt", "student: nobody@example.edu\n1a: 1\n")
    (stranger.parent / f"{FIRST}.pdf").write_bytes(scan)
    course.write("in/form.csv", f"Timestamp,Email Address,1a\n{DUE.isoformat()},other@example.edu,0.125\n")
    for _ in range(2):
        assert len(course.grade(stranger.parent)["unusable"]) == 3
    listed = {Path(each["file"]).name[:4]: each for each in course.json("unusable")}
    kept = {name: course.run("unusable", "--show", each["number"]).stdout_bytes for name, each in listed.items()}
    assert len(course.json("unusable")) == 3
    assert (listed["stud"]["student"], kept["stud"]) == (FIRST, scan)
    assert (listed["a.tx"]["student"], kept["a.tx"]) == (None, stranger.read_bytes())
    assert b"0.125" in kept["form"]
    assert "no file 4" in course.run("unusable", "--show", 4, succeeds=False).output


def test_a_dropped_problem_changes_the_summary_and_queries_a_total_that_no_longer_fits(course):
    course.change("override", SECOND, "total", 9)
    course.change("regrade", "2", "--drop")
    assert "out of 6 points" in course.run("grade", course.write("in.txt", f"student: {FIRST}\n{RIGHT}")).output
    row = course.gradebook()[SECOND]
    assert (row["status"], row["score"], row["max_score"]) == ("review", "9", "6")


@pytest.mark.parametrize("folder", ["handouts", "feedback"])
@pytest.mark.parametrize("command", ["export moodle-grades", "export canvas-grades", "pending", "mail-merge"])
def test_the_classs_marks_are_not_written_where_students_look(local, command, folder):
    canvas = [local.write("canvas.csv", "Student,ID,Section,Homework 1 (1)\n")] * ("canvas" in command)
    out = local.release / folder / "marks.csv"
    said = local.run(command, *canvas, "-o", out, succeeds=False).output
    assert "students are given" in said or "among the handouts" in said
    assert not out.exists()


@pytest.mark.parametrize("command", ["export moodle-grades", "export gradescope"])
@pytest.mark.parametrize("name", ["private/release.json", "private/records.sqlite", "grades.csv"])
def test_an_export_never_overwrites_the_releases_own_files(local, command, name):
    local.hand_in(FIRST, RIGHT)
    before = (local.release / name).read_bytes()
    assert "own files" in local.run(command, "-o", local.release / name, succeeds=False).output
    assert (local.release / name).read_bytes() == before


def test_grade_says_where_the_gradebook_will_not_show_the_files_score(course):
    course.change("override", FIRST, "total", 9)
    course.change("excuse", SECOND)
    assert "set by hand" in course.hand_in(FIRST, RIGHT)["marks"][0]["review"][-1]
    assert "excused" in course.hand_in(SECOND, RIGHT)["marks"][0]["review"][-1]


def test_a_right_answer_that_was_marked_down_by_hand_is_not_an_unexplained_wrong_one(local):
    local.hand_in(FIRST, "1a: 2.333\n")
    local.change("override", FIRST, "1a", 1)
    local.run("report")
    assert "too few digits" not in (local.release / "private" / "report.html").read_text(encoding="utf-8")


@pytest.mark.parametrize("counts", ["last", "best"])
def test_a_reissued_student_starts_afresh(tmp_path, counts):
    course = Course(tmp_path, size=1)
    course.build()
    course.change("settings", "--attempts", 1, "--counts", counts)

    def hand_in(text, hours):
        course.write(f"download{hours}/submission_1/answers.txt", text)
        listed = f"submission_1:\n  :submitters:\n  - :email: {FIRST}\n  :created_at: {early(hours).isoformat()}\n"
        course.grade(course.write(f"download{hours}/submission_metadata.yml", listed).parent)
        return course.scores()[0]

    assert [hand_in(course.first_problem_only(FIRST), 4), hand_in(course.key(FIRST), 3)] == ["6", "6"]
    course.run("reissue", FIRST, "--no-pdf")
    row = course.gradebook()[FIRST]
    assert (row["variant"], row["score"]) == (autograder.students(course.release)[0]["variant"], "6")
    second_problem = "".join(line for line in course.key(FIRST).splitlines(True) if not line.startswith("1"))
    assert [hand_in(second_problem, 2), hand_in(course.key(FIRST), 1)] == ["4", "4"]


def test_the_api_freezes_spares_and_a_late_student_joins_grades_csv(tmp_path):
    course = Course(tmp_path, size=1)
    with pytest.raises(autograder.InputError, match="0 or more"):
        course.build(spares=-1)
    course.build(spares=1)
    frozen = {path.stem for path in (course.release / "private" / "variants").iterdir()}
    course.grade(course.write("in.txt", course.key(FIRST)))
    course.write("roster.csv", sample_roster(2))
    course.build()
    assert {row["variant"] for row in course.gradebook().values()} == frozen
    assert course.scores() == ["10", ""]


def test_the_key_earns_full_marks_after_every_kind_of_regrade(tmp_path):
    course = Course(tmp_path, size=1)
    course.write("assignment.toml", course.assignment.read_text() + '[[problems]]\nuse = "split-table"\npoints = 5\n')
    course.build()
    key = course.write("key.txt", course.key(FIRST))
    for regrade in (
        "1a --accept 12345",
        "1.gradient.1 --accept-formula key/2",
        "3 --accept-mistake natural-log",
        "2 --convention margin=half",
        "1 --convention loss=half-sse",
        "3 --tolerance abs=0.2",
        "2b --full-marks",
        "3a --drop",
    ):
        course.change("regrade", *regrade.split())
        (mark,) = course.grade(key, dry_run=True)["marks"]
        assert (regrade, mark["score"], mark["max_score"]) == (regrade, 15, 15)


def test_a_reissue_is_in_the_log_and_cannot_be_undone(tmp_path, monkeypatch):
    monkeypatch.setenv("AUTOGRADER_USER", "Sample Instructor")
    course = Course(tmp_path, size=1)
    course.build()
    (old,) = autograder.students(course.release)
    course.run("reissue", FIRST, "--no-pdf")
    (new,) = autograder.students(course.release)
    (entry,) = course.json("log")
    assert (entry["action"], entry["who"]) == ("reissue", "Sample Instructor")
    assert entry["what"] == f"Give {FIRST} variant {new['variant']}, in place of {old['variant']}"
    assert "cannot be undone" in course.run("undo", 1, "--why", "A slip", succeeds=False).output


def test_a_code_typed_in_full_width_is_the_students_own_wherever_it_is_read(tmp_path):
    course = Course(tmp_path, size=1)
    course.build()
    (student,) = autograder.students(course.release)
    wide = "-".join(chr(ord(letter) + 0xFEE0) for letter in student["variant"])
    answers = course.write("in.txt", course.key(FIRST).replace(student["variant"], wide))
    assert len(autograder.check_format(answers, course.release / student["handout"])["notes"]) == 1
    assert course.grade(answers)["unusable"] == []
    with course.records() as records:
        assert submit(records, FIRST, answers.read_bytes(), "in.txt", early(1)).result.score == 10
