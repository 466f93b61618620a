"""The Type marks tab, and paper in the gradebook. The quiz's problems are worth 8 and 4 points."""

import pytest
from playwright.sync_api import expect

from autograder.course.derived.scores import Scores
from autograder.course.gradebook.book import class_rows, staff_row
from autograder.lti.marks import shown_marks
from autograder.release.records.scans import Scan, ScanStore
from autograder.release.use_cases.sorting import Sorter
from tests.course.term import in_days
from tests.release.paper.quiz import FIRST, RIGHT, SECOND, THIRD, add_quiz, confirm_as, copy_of, script_of
from tests.web.course.forms import hidden
from tests.web.course.site import words
from tests.web.pages import assert_accessible

HOME = "/teach/assignments/quiz"
GRID = f"{HOME}/marks"


class Served:
    def __init__(self, term, serve):
        self.term, self.assignment = term, add_quiz(term)
        self.records, self.site = self.assignment.records, serve(term)
        self.assistant, self.instructor = self.site.staff("assistant"), self.site.staff()
        term.editor("quiz").settings({"show_marks": "now"})

    def type_in(self, member, cells, page=None):
        """Save the grid without script. `cells` has the text for each of "STUDENT-PROBLEM"."""
        fields = hidden(page or member.get(GRID), 'id="grid"')
        shown = {f"mark-{name[4:]}": value for name, value in fields.items() if name.startswith("was-")}
        return member.submit(GRID, **fields | shown | {f"mark-{cell}": text for cell, text in cells.items()})

    def typed(self):
        return [{number: each.points for number, each in grade.typed.items()} for grade in self.records.grades()]

    def add_pages(self, student, *, inked=True):
        copy = copy_of(self.records.release, student)
        with self.records.writing():
            for page in (1, 2):
                labels = [each.label for each in copy.parts if each.page == page and inked]
                scan = Scan(f"{student}{page}", "stack.pdf", page, copy.code, page, inked=labels)
                ScanStore(self.records.store.database).add_scan(scan, {}, b"")
        return copy.code

    def states(self):
        """Each student's state and final total, once the cache, the single row and the LMS are seen to agree."""
        course = self.term.course
        rows = list(class_rows(course, final=True))
        assert self.assignment.scores.of_class(self.records) == Scores().of_class(self.records)
        assert [staff_row(course, row.person) for row in rows] == list(class_rows(course))
        sent = {person: mark.points for person, _, mark in shown_marks(course, course.people.enrolled)}
        whole = (row for row in rows if not row.cells["quiz"].score.is_unfinished)
        assert sent == {row.person.number: mark.points for row in whole if (mark := row.cells["quiz"].mark)}
        return [(row.cells["quiz"].state, row.total.percent) for row in rows]


@pytest.fixture
def quiz(term, serve):
    return Served(term, serve)


def test_good_cells_are_saved_and_a_bad_one_or_a_colleagues_is_named_and_kept(quiz):
    opened = quiz.instructor.get(GRID)
    assert "Saved 2 marks" in words(quiz.type_in(quiz.assistant, {"1-1": "6", "2-1": "7"}))
    reply = quiz.type_in(quiz.instructor, {"1-1": "5", "1-2": "3", "3-2": "40"}, opened)
    assert reply.status_code == 422
    assert "Problem 1 was not saved. Sample Assistant 1 has given 6 in the meantime." in words(reply)
    assert "Problem 2 was not saved. The points should be a number from 0 to 4" in words(reply)
    assert all(each in reply.text for each in ('name="mark-1-1" value="5"', 'name="mark-3-2" value="40"'))
    assert quiz.typed() == [{1: 6, 2: 3}, {1: 7}, {}]
    quiz.type_in(quiz.instructor, {"1-1": "5", "3-2": "4", "2-1": ""}, reply)
    assert quiz.typed() == [{1: 5, 2: 3}, {}, {2: 4}]

    assert "Mark Sample Student 01: 3 for problem 2" in words(quiz.instructor.get(f"{HOME}/log"))
    assert "Still to be marked: problem 1." in words(quiz.instructor.get(HOME))
    assert "8 / 12" in words(quiz.instructor.get(f"{HOME}/students/1"))
    own = words(quiz.site.client.get(quiz.site.sheet("quiz", FIRST)))
    assert all(each in own for each in ("8 / 12", "problem 1, 5 of 8; problem 2, 3 of 4"))
    unfinished = words(quiz.site.client.get(quiz.site.home(THIRD)))
    assert "Not marked yet" in unfinished
    assert "There is no total until a mark counts" in unfinished


@pytest.mark.parametrize(("days", "said"), [(3, "No mark yet"), (-3, "Not marked yet")])
def test_take_home_paper_does_not_seem_to_be_in_before_it_is_due(quiz, days, said):
    quiz.term.editor("quiz").settings({"due": in_days(days).isoformat()})
    total = words(quiz.site.client.get(quiz.site.home(FIRST))).partition("How your total is made")[2]
    assert [each for each in ("No mark yet", "Not marked yet") if each in total] == [said]
    assert words(quiz.instructor.get(HOME)).count("Nothing has been handed in on the site") == 3
    is_over = days < 0
    for path in ("/teach", HOME, "/teach/students/1", "/teach/gradebook"):
        assert ("not marked" in words(quiz.instructor.get(path)).lower()) == is_over, path
    assert ("not marked" in quiz.term.run("course", "grades", quiz.term.root).stderr) == is_over
    so_far, final = (words(quiz.instructor.get(f"/teach/gradebook{view}")) for view in ("", "?view=final"))
    assert so_far.count("Not handed in yet") == (0 if is_over else 3)
    assert "counts as 0 only once you say that all paper is in" in so_far
    assert "The totals of 3 students leave out paper that is not marked yet" in final


def test_an_upload_is_previewed_and_overwrites_nothing_that_the_preview_did_not_show(quiz):
    def upload(text):
        return quiz.assistant.submit(f"{GRID}/upload", files={"file": ("marks.csv", text.encode())})

    def save(preview):
        return quiz.assistant.submit(f"{GRID}/upload", **hidden(preview, 'name="marks"'))

    headings, first, second, _ = quiz.assistant.get(f"{GRID}/blank.csv").text.splitlines()
    assert f"line 2: problem 1 of {FIRST}: the points should be" in words(upload(f"{headings}\n{first[:-1]}9,4"))
    preview = upload(f"{headings}\n{first[:-1]}8,4\n{second[:-1]}2,")
    assert "3 marks for 2 students" in words(preview)
    quiz.type_in(quiz.instructor, {"2-1": "7"})
    again = save(preview)
    assert "changed since the preview" in words(again)
    assert "was 7 2" in words(again)
    assert quiz.typed() == [{}, {1: 7}, {}]
    assert "Saved 3 marks from marks.csv" in words(save(again))
    assert quiz.typed() == [{1: 8, 2: 4}, {1: 2}, {}]


def test_paper_is_pending_until_it_is_marked_or_a_person_calls_it_missing(quiz):
    pending, missing, sorter = ("pending", None), ("missing", 0), Sorter(quiz.records, "a test")
    assert quiz.states() == [pending] * 3
    quiz.add_pages(FIRST)
    blank = quiz.add_pages(SECOND, inked=False)
    assert quiz.states() == [pending] * 3
    for path in ("/teach", "/teach/marking", HOME, f"{HOME}/marking"):
        assert f'<a href="{HOME}/paper/confirm">5 answers to confirm</a>' in quiz.assistant.get(path).text
    assert "totals of 3 students leave out paper" in words(quiz.instructor.get("/teach/gradebook?view=final"))
    sorter.unused([blank], "other-sheet")
    assert quiz.states() == [pending] * 3
    decision = sorter.unused([blank], "absent")
    assert quiz.states() == [pending, missing, pending]
    sorter.undo(decision.number)
    assert quiz.states() == [pending] * 3

    assert quiz.assistant.submit(f"{HOME}/all-in", all="in").status_code == 403
    quiz.instructor.submit(f"{HOME}/all-in", all="in")
    assert quiz.states() == [pending, missing, missing]  # the first has a script, whose answers wait
    with quiz.records.writing():
        loose = ScanStore(quiz.records.store.database).add_scan(Scan("loose", "more.pdf", 1, fault="no-codes"), {}, b"")
    assert quiz.states() == [pending] * 3  # it may be anybody's
    sorter.set_aside([loose.number])
    confirm_as(quiz.records, script_of(quiz.records, FIRST), RIGHT | {"2a": "24", "1d": "even"})
    assert quiz.states() == [("review", 50), missing, missing]
    quiz.instructor.submit(f"{HOME}/all-in", all="out")
    assert quiz.states() == [("review", 50), pending, pending]

    sorter.unused([script_of(quiz.records, FIRST).key])
    assert quiz.states() == [pending] * 3
    log = quiz.instructor.get(f"{HOME}/log?kind=withdraw")
    assert "Stop counting a scanned script for Sample Student 01" in words(log)
    assert "/undo" not in log.text


def test_the_grid_is_driven_by_keyboard_and_loses_nothing(quiz, tab):
    page = tab(quiz.site, GRID, quiz.assistant)
    status, first = page.locator("#saving"), page.locator("[data-person='1']")
    page.locator("[name=mark-1-1]").focus()
    page.keyboard.type("6,5\n3")
    expect(first.locator("[data-total]")).to_have_text("9.5")
    page.keyboard.type("student 03\n9\n4")
    page.keyboard.press("ArrowUp")
    expect(page.locator("[name=mark-2-2]")).to_be_focused()
    expect(status).to_have_text("1 mark not saved: see Sample Student 03, problem 1.")
    assert quiz.typed() == [{1: 6.5, 2: 3}, {}, {2: 4}]
    assert_accessible(page)

    page.route(f"**{GRID}*", lambda route: route.abort())
    page.keyboard.type("1")
    page.keyboard.press("ArrowDown")
    page.keyboard.press("ArrowLeft")
    page.keyboard.type("8")
    expect(status).to_contain_text("kept in this browser")
    quiz.type_in(quiz.instructor, {"2-2": "2"})
    page.on("dialog", lambda dialog: dialog.accept())
    page.goto("/teach")
    page.unroute(f"**{GRID}*")
    page.goto(GRID)
    expect(page.locator("#note-2-2")).to_contain_text("Sample Instructor 1 has given 2")
    assert quiz.typed()[1:] == [{2: 2}, {1: 8, 2: 4}]
    page.get_by_role("button", name="Replace it with mine").click()
    expect(status).to_have_text("All marks are saved")
    assert quiz.typed()[1] == {2: 1}

    quiz.add_pages(FIRST)
    confirm_as(quiz.records, script_of(quiz.records, FIRST), RIGHT)
    page.reload()
    expect(first).to_contain_text("Problem 1: the answers now earn 8")
    page.get_by_role("button", name="Keep the typed mark").click()
    expect(first.locator("[data-state]")).to_have_text("Marked")
    assert (quiz.records.grade(FIRST).status, quiz.records.grade(FIRST).score) == ("marked", 9.5)
