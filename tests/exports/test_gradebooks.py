import csv

import pytest

from tests.release.records.course import ASSIGNMENT, RIGHT, SLIP, Course

ROSTER = "name,email,sid\n" + "".join(f"Sample Student {n:02},s{n}@example.edu,00{n}\n" for n in range(1, 7))
CANVAS = """\
Student,ID,SIS User ID,SIS Login ID,Section,Quiz (811),Homework 1 (812),Current Score
,,,,,,Manual Posting,
    Points Possible,,,,,5.00,10.00,(read only)
"Student 01, Sample",41,001,a,Sec 1,5.00,,85.00
"Renamed, Sample",42,,S2@example.edu,Sec 1,4.00,1.00,85.00
"Student 03, Sample",43,,c,Sec 1,EX,,
"Student 04, Sample",44,004,d,Sec 2,,7.00,
"Student 05, Sample",45,999,e,Sec 2,,,
"Student, Test",99,,x9,Sec 1,,,
"""


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    course = Course(tmp_path_factory.mktemp("gradebooks"))
    course.write("assignment.toml", ASSIGNMENT)
    course.write("roster.csv", ROSTER)
    course.build()
    for number, answers in ((1, RIGHT), (2, "1c: 1\n"), (5, SLIP)):
        course.hand_in(f"s{number}@example.edu", answers)
    course.change("override", "001", "2a", "2.5")
    course.change("excuse", "003")
    return course


def export(course, command, *words, separator=","):
    out = course.folder / "out.csv"
    said = course.run(f"export {command}", *words, "-o", out).output
    with out.open(encoding="utf-8" if "canvas" in command else "utf-8-sig", newline="") as file:
        return list(csv.reader(file, delimiter=separator)), said


def test_canvas_gets_one_column_and_no_blank_cell(course):
    rows, said = export(course, "canvas-grades", course.write("canvas.csv", CANVAS))
    assert rows == [
        ["Student", "ID", "SIS User ID", "SIS Login ID", "Section", "Homework 1 (812)"],
        ["    Points Possible", "", "", "", "", "10"],
        ["Student 01, Sample", "41", "001", "a", "Sec 1", "8.5"],
        ["Renamed, Sample", "42", "", "S2@example.edu", "Sec 1", "0"],
        ["Student 03, Sample", "43", "", "c", "Sec 1", "EX"],
    ]
    assert "so left out: 2\n  s5@example.edu\n  s6@example.edu" in said  # a namesake with another id is not a match
    assert "not in the release: 1\n  Student 05, Sample" in said and "check them: 1\n  s3@" in said
    rows, _ = export(course, "canvas-grades", course.folder / "canvas.csv", "--missing-as-zero")
    assert [row[-1] for row in rows[2:]] == ["8.5", "0", "EX", "0"]


def test_canvas_in_another_locale_with_split_names_and_other_points(course):
    text = (
        "\ufeffLastName;FirstName;ID;SIS Login ID;Section;HW (7)\n    Points Possible;;;;;5,00\nOne;Sample;41;s1;A;\n"
    )
    words = ("canvas-grades", course.write("other.csv", text), "--column", "7")
    refusal = course.run("export canvas-grades", *words[1:], "-o", course.folder / "out.csv", succeeds=False)
    assert "--scale" in refusal.stderr
    rows, _ = export(course, *words, "--scale", separator=";")
    assert (rows[0][0], rows[2]) == ("LastName", ["One", "Sample", "41", "s1", "A", "4,25"])
    rows, said = export(course, *words[:2], separator=";")
    assert rows[0][-1] == "Homework 1" and "will offer to add it" in said


def test_canvas_may_be_out_of_a_thousand(course):
    rows, _ = export(course, "canvas-grades", course.write("big.csv", CANVAS.replace("10.00", '"1,000.00"')), "--scale")
    assert [row[-1] for row in rows[1:3]] == ["1000", "850"]


def test_a_column_that_canvas_would_drop_is_refused(course):
    gradebook = course.write("final.csv", CANVAS.replace("Homework 1", "Final Score"))
    words = (gradebook, "--column", "812", "-o", course.folder / "out.csv")
    assert "Rename the assignment" in course.run("export canvas-grades", *words, succeeds=False).stderr


def test_moodle_is_told_its_maximum_or_gets_scores_out_of_another(course):
    _, said = export(course, "moodle-grades")
    assert "maximum grade is 10." in said and "--out-of 100" in said
    rows, said = export(course, "moodle-grades", "--out-of", "100")
    assert [row[2] for row in rows[1:]] == ["85", "0", "40"] and "--out-of" not in said


def test_canvass_file_may_have_a_title(course):
    text = "Grades, Spring\nStudent;ID;SIS Login ID;Section;Homework 1 (7)\nOne, Sample;41;s1;A;\n"
    rows, _ = export(course, "canvas-grades", course.write("titled.csv", text), separator=";")
    assert (rows[0][0], rows[2]) == ("Student", ["One, Sample", "41", "s1", "A", "8.5"])


def test_a_dropped_student_gets_no_grade_and_no_zero(tmp_path):
    course = Course(tmp_path)
    course.write("assignment.toml", ASSIGNMENT)
    course.write("roster.csv", ROSTER)
    course.build()
    course.hand_in("s2@example.edu", RIGHT)
    statuses = ["status", "Enrolled", *["Dropped"] * 5]
    course.write("roster.csv", "".join(f"{a},{b}\n" for a, b in zip(ROSTER.splitlines(), statuses, strict=True)))
    course.build()
    rows, said = export(course, "moodle-grades", "--missing-as-zero")
    assert [(row[0], row[2]) for row in rows[1:]] == [("s1@example.edu", "0")]
    assert "Dropped from the class, so left out: 5" in said
    rows, said = export(course, "canvas-grades", course.write("canvas.csv", CANVAS), "--missing-as-zero")
    assert [(row[1], row[-1]) for row in rows[2:]] == [("41", "0")] and "Not matched" not in said


def test_moodle_gets_no_grade_above_its_maximum(tmp_path):
    course = Course(tmp_path)
    course.write("assignment.toml", ASSIGNMENT)
    course.build()
    course.change("override", "student01@example.edu", "total", "9")
    course.change("regrade", "2", "--drop")
    rows, said = export(course, "moodle-grades")
    assert rows[1:] == [] and "by hand: 1\n  student01@" in said


def test_another_file_is_not_taken_for_canvas(course):
    refusal = course.run("export canvas-grades", course.roster, "-o", course.folder / "out.csv", succeeds=False)
    assert "not a Canvas gradebook" in refusal.stderr


def test_moodle_gets_only_numbers_and_users_that_it_knows(course):
    rows, said = export(course, "moodle-grades")
    assert [(row[0], row[2]) for row in rows] == [
        ("Email address", "Homework 1"),
        ("s1@example.edu", "8.5"),
        ("s2@example.edu", "0"),
        ("s5@example.edu", "4"),
    ]
    assert "exclude their grade in Moodle: 1\n  s3@" in said
    listed = "First name,Last name,ID number,Email address\nA,B,001,a@example.edu\nC,D,77,c@example.edu\n"
    rows, said = export(course, "moodle-grades", "--match", "sid", "--participants", course.write("moodle.csv", listed))
    assert [(row[0], row[2]) for row in rows[1:]] == [("001", "8.5")]
    assert "so left out: 5" in said and "not in the release: 1\n  c@example.edu" in said
