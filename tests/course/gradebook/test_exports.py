"""The gradebook as files."""

import csv

import openpyxl
import pytest

from tests.course.term import FIRST, SECOND, THIRD

ROSTER = f"name,email,student id\nSample Student 01,{FIRST},007\n=1+1,{SECOND},008\nSample Student 03,{THIRD},009\n"
CANVAS = f"""\
Student,ID,SIS User ID,SIS Login ID,Section,Sample hw1 (11),Sample exam (12),Quiz (13),Final Score
    Points Possible,,,,,20.00,10.00,5.00,(read only)
"Student, Other",3,555,other,A,1,2,3,4
"Two, Student",2,,{SECOND},A,,6.5,3,4
"One, Student",1,7,,A,,,3,4
"Student, Test",9,,,A,,,,
"""


@pytest.fixture
def export(term, tmp_path):
    """The first student has 80% and 100% for homework and 60% in the exam; the second is excused from hw1."""
    term.write("roster.csv", ROSTER)
    term.set_assignment("hw3", due=9)
    term.set_assignment("exam", due=9)
    term.build()
    for name, student, right in (("hw1", FIRST, 4), ("hw2", FIRST, 5), ("exam", FIRST, 3), ("hw2", SECOND, 1)):
        term.hand_in(name, student, right)
    term.editor("hw1").excuse([SECOND])

    def export(*options, out="out.csv", succeeds=True):
        said = term.run("course", "export", term.root, "-o", tmp_path / out, *options, succeeds=succeeds).output
        is_csv = succeeds and out.endswith(".csv")
        return said, is_csv and list(csv.reader((tmp_path / out).read_text(encoding="utf-8-sig").splitlines()))

    return export


def test_the_full_table_keeps_text_as_text(export, tmp_path):
    _, (header, first, second, third) = export()
    assert header[5:10] == ["Total (%)", "Letter", "Homework (%)", "Exam (%)", "Sample hw1 (out of 10)"]
    assert first[3:] == ["007", "", "84", "", "100", "60", "8", "10", "", "6", "hw1", "", "", "", "0"]
    assert (second[1], second[5], second[9], third[14]) == ("'=1+1", "20", "excused", "hw1, hw2")
    export("--final", out="out.xlsx")
    sheet = openpyxl.load_workbook(tmp_path / "out.xlsx").active
    assert [cell.value for cell in sheet[1]] == header
    found = [(sheet[at].value, sheet[at].data_type) for at in ("B3", "D2", "F2")]
    assert found == [("=1+1", "s"), ("007", "s"), (78, "n")]


def test_canvas_gets_every_assignment_and_the_total_and_loses_nothing(export, term):
    said, lines = export("--canvas", term.write("canvas.csv", CANVAS))
    assert [line[:1] + line[5:] for line in lines] == [
        ["Student", "Sample hw1 (11)", "Sample hw2", "Sample exam (12)", "Course total"],
        ["    Points Possible", "20", "10", "10", "100"],
        ["Two, Student", "EX", "2", "6.5", "20"],
        ["One, Student", "16", "10", "6", "84"],
    ]
    assert all(words in said for words in (THIRD, "Student, Other", "Sample hw1: from 10 to 20", "in the LMS too: 3"))
    assert "Student, Test" not in said


def test_moodle_gets_percentages_for_those_whom_it_knows(export, term):
    participants = term.write("moodle.csv", f"name,email\nOne,{FIRST}\nTwo,{SECOND}\nOther,other@example.edu\n")
    said, lines = export("--moodle", "--participants", participants)
    assert [line[:1] + line[2:] for line in lines] == [
        ["Email address", "Sample hw1", "Sample hw2", "Sample exam", "Course total"],
        [FIRST, "80", "100", "60", "84"],
        [SECOND, "", "20", "", "20"],
    ]
    assert all(words in said for words in (THIRD, "other@example.edu", "Excused"))


def test_an_export_that_would_do_harm_is_refused(export, term):
    for options, out, cause in (
        ((), "course/roster.csv", "Give -o another name"),
        ((), "course/releases/hw1/handouts/marks.csv", "would let students see"),
        (("--moodle",), "out.xlsx", "ends in .csv"),
        (("--moodle", "--match", "login"), "out.csv", "No student could be matched by Username"),
        (("--canvas", term.root / "roster.csv"), "out.csv", "is not a Canvas gradebook"),
    ):
        assert cause in export(*options, out=out, succeeds=False)[0]
    assert (term.root / "roster.csv").read_text(encoding="utf-8") == ROSTER
