"""An exam whose students share versions, from the sitting to next term."""

import csv

import pytest

from autograder.bank import load_assignment
from autograder.core.errors import StaffError
from autograder.core.marking.key import sheet_key
from autograder.course.console.rules import set_opening
from autograder.course.console.students import reissue
from autograder.course.drafts.publishing import withdraw
from autograder.course.drafts.store import read_draft
from autograder.course.marking.regrade_requests import ask
from autograder.course.starting.copying import copy_course
from autograder.release.build.building import build_release
from autograder.release.build.exam_mode import ExamRequest
from autograder.release.changes.hand_marks import HandMark
from autograder.release.paper.copies import Copy, Field, Spot
from autograder.release.report import report_page
from autograder.release.results.gradebook import write_grades
from autograder.release.roster import read_roster
from autograder.release.scans.sorting.stack import Stack
from autograder.release.use_cases.sorting import Sorter
from tests.course.term import FIRST, SECOND, THIRD, in_days
from tests.release.paper.quiz import collect, confirm_as, store_pages
from tests.web.course.site import PAGE, words

FACTORS = (2, 3, 5, 7, 11, 13, 17, 19, 23, 29)  # each part is a multiple of the rod's length, and worth 1 point
EXAM = """
title = "Sample Exam"
[[problems]]
family = "custom"
points = 10
[problems.data]
statement = "A rod is {n} metres long."
variables = { n = { min = 101, max = 999 } }
""" + "".join(f'[[problems.data.parts]]\nid = "by{k}"\nprompt = "{k} times it."\nanswer = "{k} * n"\n' for k in FACTORS)
COURSE = 'title = "Sample Course"\ngroups = [{ name = "Exams", weight = 100, assignments = ["exam.toml"] }]\n'


class Exam:
    """Three versions with no names on them, made as `exam --roster --unnamed` does. The seats have A, B and C."""

    def __init__(self, term):
        term.write("course.toml", COURSE)
        assignment, roster = load_assignment(term.write("exam.toml", EXAM)), read_roster([term.root / "roster.csv"])
        build_release(assignment, roster, term.root / "releases" / "exam", exam=ExamRequest(3, False), pdf=False)
        term.build()
        self.term, self.assignment = term, term.course.assignments["exam"]
        self.records = self.assignment.records
        self.sorter = Sorter(self.records, "a test")

    def key(self, version):
        sheet = self.records.sheet(version)
        return {step.label: sheet_key(sheet)[name] for name, step in sheet.parts()}

    def copy(self, version):
        """A copy of one page, as printing would record it."""
        boxes = (Field(label, 1, "boxes", (Spot(99, 20 * n, 30, 10),)) for n, label in enumerate(self.key(version), 2))
        copy = Copy(version * 10, "", ord(version), version, (215.9, 279.4), 1, tuple(boxes))
        copy.save(self.records.release.folders)
        return copy

    def sit(self, student, version, answers):
        self.sorter.name(key := collect(self.records, self.copy(version), answers), student)
        return key

    def give_back(self):
        self.term.editor("exam").settings({"show_marks": "now", "show_solutions": "now"})


@pytest.fixture
def exam(term):
    return Exam(term)


def test_a_student_is_shown_the_version_that_they_sat_and_never_a_guess(exam, term, serve):
    site = serve(term)

    def page(student, path=""):
        return site.client.get(site.sheet("exam", student) + path, headers=PAGE, follow_redirects=True)

    exam.sit(FIRST, "B", exam.key("B") | {"1a": "1"})
    term.editor("exam").override([HandMark(SECOND, "problem 1", "7")])
    assert [page(each, "/solution").status_code for each in (FIRST, SECOND, THIRD)] == [403] * 3
    exam.give_back()
    assert "9 / 10" in words(page(FIRST))
    assert all("Version B" in page(FIRST, path).text for path in ("", "/solution", "/receipts/1"))
    assert f"= {exam.key('B')['1j']}" in words(page(FIRST, "/solution"))
    assert "7 / 10" in words(page(SECOND))
    assert "do not say which sheet you wrote on" in words(page(SECOND))
    assert "No mark yet" in words(page(THIRD))
    assert [page(each, "/solution").status_code for each in (SECOND, THIRD)] == [403] * 2
    write_grades(exam.records, pages_for=[SECOND])
    folders = exam.records.release.folders
    assert "Version" not in folders.feedback(term.seat("exam", SECOND)).read_text(encoding="utf-8")
    assert [row["variant"] for row in csv.DictReader(folders.grades.read_text("utf-8-sig").splitlines())] == [
        "B",
        "",
        "",
    ]


def test_staff_are_told_the_version_that_was_sat_and_never_a_guess(exam, serve):
    staff = serve(exam.term).staff()
    exam.sit(FIRST, "B", exam.key("B"))
    sat, absent = (words(staff.get(f"/teach/assignments/exam/students/{number}")) for number in (1, 3))
    assert "Version B" in sat
    assert not any(each in sat for each in ("Version A", "Variant", "present sheet", "There is no limit"))
    assert all(each in absent for each in ("Not known", "They may have sat another version"))
    assert "Gave copy 66 of version B" in words(staff.get("/teach/assignments/exam/paper/decisions"))


def test_a_request_about_someone_elses_script_does_not_stop_one_about_ones_own(exam, term, serve):
    site, person = serve(term), term.course.people.find(FIRST)
    key = exam.sit(FIRST, "B", exam.key("B") | {"1a": "1"})
    exam.give_back()
    ask(exam.assignment, person, 1, "1a", "This is not my writing.")
    assert "was withdrawn" not in site.client.get(site.home(FIRST)).text
    exam.sorter.name(key, SECOND)
    exam.sit(FIRST, "C", exam.key("C") | {"1a": "2"})
    ask(exam.assignment, person, 2, "1a", "It is misread.")
    for reply in (site.client.get(site.home(FIRST)), site.staff().get("/teach/requests")):
        assert "It is misread." in reply.text
        assert reply.text.count("About a script that was withdrawn") == 1


def test_a_regrade_reaches_the_version_that_was_sat_and_the_report_compares_with_every_other(exam, term):
    exam.sit(FIRST, "B", exam.key("A"))  # their seat has A, and so had their neighbour
    exam.sit(SECOND, "A", exam.key("A") | {"1a": "1"})
    exam.sit(THIRD, "C", exam.key("C"))
    assert "<b>10 of 10</b> on variant A" in report_page(exam.records)
    term.editor("exam").regrade(["1a"], "full-marks", "", False, [FIRST])
    assert [each.score for each in exam.records.grades()] == [1, 9, 10]


def test_a_script_that_is_confirmed_after_a_reissue_counts_and_keeps_the_new_sheet_hidden(exam, term):
    key = exam.sit(FIRST, "A", {"1a": "1"})
    reissue(exam.assignment, term.course.people.find(FIRST), "A", "a test", "To sit again")
    records = exam.assignment.records
    confirm_as(records, Stack(records).scripts[key], exam.key("A") | {"1a": "1"})
    exam.give_back()
    work = exam.assignment.work(term.seat("exam", FIRST))
    assert (work.grade.score, work.grade.review) == (9, ("answers variant A, which has since been reissued",))
    assert (work.open_sheet().variant, work.solved_sheet().variant) == ("A", "A")


def test_an_exam_stays_one_next_term_and_as_a_draft(exam, term, tmp_path):
    copy_course(term.course, tmp_path / "next", 20)
    copied = load_assignment(tmp_path / "next" / "exam.toml")
    assert (copied.versions, copied.unnamed, copied.in_class) == (3, True, True)
    set_opening(exam.assignment, in_days(9), "a test")
    draft = read_draft(term.course, withdraw(term.course, "exam", "a test"))
    assert (draft.table["versions"], draft.table["unnamed"]) == (3, True)


@pytest.mark.parametrize("work", ["scanned", "typed"])
def test_paper_that_is_only_scanned_or_has_typed_marks_prevents_withdrawing(exam, term, work):
    set_opening(exam.assignment, in_days(9), "a test")
    if work == "scanned":
        store_pages(exam.records, exam.copy("A"))
    else:
        term.editor("exam").override([HandMark(SECOND, "problem 1", "7")])
    with pytest.raises(StaffError, match="cannot be withdrawn"):
        withdraw(term.course, "exam", "a test")
    assert exam.records.release.folders.manifest.exists()
