"""Marks typed by problem, on the quiz: problem 1 has four parts and 8 points, and problem 2 has two parts and 4."""

import csv
import json
import re

import pytest
from openpyxl import Workbook

from autograder.release.records import records_at
from autograder.release.report.page import report_page
from tests.commands import run_command
from tests.release.paper.quiz import FIRST, RIGHT, SECOND, THIRD, print_quiz

HEADINGS = "student,name,problem 1 (out of 8),problem 2 (out of 4)\n"


class Quiz:
    def __init__(self, folder):
        self.folder, self.root = folder, print_quiz(folder / "quiz")

    def run(self, command, *words, succeeds=True):
        why = ["--why", "a reason"] * (command in ("override", "undo", "regrade", "all-in"))
        result = run_command(*command.split(), self.root, *words, *why, succeeds=succeeds)
        return " ".join(result.output.split())

    def load(self, content, succeeds=True):
        (self.folder / "marks.csv").write_bytes(content if isinstance(content, bytes) else content.encode())
        return self.run("override", "--from", self.folder / "marks.csv", succeeds=succeeds)

    def hand_in(self, student, answers):
        with records_at(self.root) as records:
            variant = records.release.find(student).variant
        lines = [f"student: {student}", f"variant: {variant}", *(f"{label}: {text}" for label, text in answers.items())]
        (self.folder / "answers.txt").write_text("\n".join(lines), encoding="utf-8")
        self.run("grade", self.folder / "answers.txt")

    def rows(self, *columns):
        with (self.root / "grades.csv").open(encoding="utf-8-sig") as file:
            columns = columns or ("status", "score", "problem 1", "problem 2")
            return [tuple(row[name] for name in columns) for row in csv.DictReader(file)]


@pytest.fixture
def quiz(tmp_path):
    return Quiz(tmp_path)


def test_the_blank_table_is_filled_in_and_a_blank_cell_is_not_a_zero(quiz):
    table = quiz.folder / "blank.csv"
    quiz.run("marks-table", "-o", table)
    lines = table.read_text(encoding="utf-8-sig").splitlines()
    assert lines[0] == "student,name,section,problem 1 (out of 8),problem 2 (out of 4)"
    assert "may hold marks" in quiz.run("marks-table", "-o", table, succeeds=False)
    assert "has no marks in it" in quiz.load("\n".join(lines), succeeds=False)
    filled = "\n".join([lines[0], f"{lines[1][:-1]}6.5,0", f"{lines[2][:-1]}8,", lines[3]])
    quiz.load(filled)
    assert quiz.rows() == [("marked", "6.5", "6.5", "0"), ("pending", "", "8", ""), ("pending", "", "", "")]
    assert quiz.rows("notes")[1] == ("Still to be marked: problem 2.",)
    assert "on record already" in quiz.load(filled)

    quiz.run("override", SECOND, "2", "3")
    quiz.run("override", FIRST, "problem 1", "none")
    assert quiz.rows()[:2] == [("pending", "", "", "0"), ("marked", "11", "8", "3")]
    quiz.run("undo", 3)
    quiz.run("undo", 2)
    assert quiz.rows("score") == [("6.5",), ("",), ("",)]


@pytest.mark.parametrize(
    "content",
    [
        f"Quiz 1\n\nEmail;Q2 (4 pts);Q1 /8;Total\r\n{FIRST.upper()};3;6,5;9,5\r\n;;;\r\n".encode("utf-16"),
        "Name\t1（8）\t2\nSample Student 01\t6.50\t 3 \nSomeone Else\t\t\n",
    ],
)
def test_a_table_may_be_laid_out_in_other_ways(quiz, content):
    quiz.load(content)
    assert quiz.rows()[0] == ("marked", "9.5", "6.5", "3")


def test_a_workbook_is_read_and_unread_columns_are_named(quiz):
    workbook = Workbook()
    for row in (["student", "Problem 1", "Problem 2", "Bonus"], [FIRST, 6.5, 0, 1], [SECOND, None, 4]):
        workbook.active.append(row)
    workbook.save(quiz.folder / "marks.xlsx")
    assert "were not read: 'Bonus'" in quiz.run("override", "--from", quiz.folder / "marks.xlsx")
    assert quiz.rows()[:2] == [("marked", "6.5", "6.5", "0"), ("pending", "", "", "4")]


def test_one_fault_refuses_the_whole_table_and_is_named(quiz):
    good = f"{FIRST},,5,3\n"
    for content, cause in {
        f"{HEADINGS}{good}{SECOND},,8,4.5": f"line 3: problem 2 of {SECOND}: the points should be a number from 0 to 4",
        f"{HEADINGS}{good}{SECOND},,absent,": "not 'absent'",
        f"{HEADINGS}{good}{FIRST},,6,3": "another mark further up",
        f"{HEADINGS}{good},,6,3": "line 3: this row has marks, but no student",
        f"{HEADINGS}{good}nobody,,6,3": "is known as 'nobody'",
        f"{HEADINGS}{good}{SECOND},Sample Student 03,6,3": "Was one column sorted without the others?",
        f"student,name,problem 1 (out of 10),problem 2\n{good}": "problem 1, which is out of 8",
        f"student,name,problem 1,problem 3\n{good}": "the assignment has 2 problems",
        f"student,name,problem 1,Q1\n{good}": "is the second for problem 1",
    }.items():
        assert cause in quiz.load(content, succeeds=False)
    assert quiz.run("log", "--json") == ""


def test_a_typed_mark_counts_over_later_answers_and_a_difference_is_flagged(quiz):
    quiz.load(f"{HEADINGS}{FIRST},,5,3\n{SECOND},,8,\n{THIRD},,5,\n")
    for student in (FIRST, SECOND, THIRD):
        quiz.hand_in(student, RIGHT)
    assert quiz.rows() == [("review", "8", "5", "3"), ("review", "10", "8", "2"), ("review", "7", "5", "2")]
    first, second, _ = (notes for (notes,) in quiz.rows("notes"))
    assert first.startswith("the typed mark of 5 counts for problem 1, but its answers now earn 8; Marks given")
    assert second.startswith("1 answer to mark by hand; Marks given")
    waiting = [json.loads(line)["student"] for line in re.findall("{.*?}", quiz.run("pending", "--json"))]
    assert waiting == [SECOND, THIRD]
    assert "has a typed mark" in quiz.run("override", FIRST, "1a", "1", succeeds=False)

    quiz.run("override", FIRST, "1", "5")
    quiz.run("override", THIRD, "1", "none")
    assert quiz.rows()[::2] == [("marked", "8", "5", "3"), ("review", "10", "8", "2")]


def test_regrades_keep_a_typed_share_of_what_the_problem_is_worth(quiz):
    quiz.load(f"{HEADINGS}{FIRST},,6,1\n{SECOND},,1,\n")
    assert "For 2 students, a mark was typed" in quiz.run("regrade", "1a", "--drop", "--apply")
    assert quiz.rows("score", "max_score")[0] == ("7", "12")
    quiz.run("regrade", "2a", "--full-marks", "--apply")  # which is 2 of the 4 points
    assert quiz.rows()[:2] == [("marked", "8", "6", "2"), ("pending", "", "1", "")]
    quiz.run("regrade", "2", "--drop", "--apply")
    assert quiz.rows("score", "max_score") == [("6", "8"), ("1", "8"), ("", "8")]
    assert "was dropped" in quiz.run("override", FIRST, "2", "1", succeeds=False)


def test_the_feedback_and_the_report_say_nothing_of_the_parts_of_a_typed_mark(quiz):
    quiz.load(f"{HEADINGS}{FIRST},,6,1\n{SECOND},,1,\n")
    quiz.run("feedback")
    (page,) = (each.read_text(encoding="utf-8") for each in (quiz.root / "feedback").iterdir())
    assert all(each in page for each in ("<b>7 / 12</b>", "<small>6 / 8</small>", "<small>1 / 4</small>"))
    assert "Double its length" not in page
    with records_at(quiz.root) as records:
        report = report_page(records)
    assert "1 marked, 2 not marked yet" in report
    assert "Marks were typed by problem for 1 student" in report
    assert re.findall(r'<td class="r">1</td><td class="r">(.*?)</td>', report) == ["75%", "25%"]
    assert 'id="parts"' not in report


def test_only_paper_that_a_person_calls_missing_is_exported_as_zero(quiz):
    def exported():
        said = quiz.run("export moodle-grades", "-o", quiz.folder / "moodle.csv", "--missing-as-zero")
        with (quiz.folder / "moodle.csv").open(encoding="utf-8-sig") as file:
            return {row[0]: row[2] for row in list(csv.reader(file))[1:]}, said

    quiz.load(f"{HEADINGS}{FIRST},,6,1\n{SECOND},,1,\n")
    grades, said = exported()
    assert grades == {FIRST: "7"}
    assert "Not marked yet, so left out: 2" in said
    assert "so now missing: Sample Student 03." in quiz.run("all-in")
    assert exported()[0] == {FIRST: "7", THIRD: "0"}
    quiz.run("undo", 2)
    assert exported()[0] == {FIRST: "7"}
