"""In-class work as its students meet it: nothing until the marks are returned, and then their own script."""

import base64
import json
import re
from dataclasses import replace

from autograder import api
from autograder.course.console.students import mark_by_hand
from autograder.release.changes.hand_marks import HandMark
from autograder.release.manifest import Release
from autograder.release.records.scans import Scan
from autograder.release.results.gradebook import write_grades
from autograder.release.use_cases.confirming import confirm
from autograder.release.use_cases.sorting import Sorter
from autograder.web.student import graded_api, graded_pages, visit
from tests.course.term import in_days
from tests.release.paper.quiz import (
    COURSE,
    FIRST,
    QUIZ,
    RIGHT,
    SECOND,
    THIRD,
    collect,
    copy_of,
    picture,
    print_quiz,
    store_scan,
)
from tests.web.course.site import PAGE, words
from tests.web.pages import assert_accessible

SLIPPED = RIGHT | {"1a": "15", "1b": "18"}  # 1b follows from 1a
SECRETS = ("rod", "Double", "odd", "square")
STAFF = "/teach/assignments/quiz"


class Quiz:
    """The quiz, served. Its scans are rows made directly, each with a shade of its own."""

    def __init__(self, term, serve, settings="", *, in_class=True):
        root, text = (
            print_quiz(term.root / "releases" / "quiz"),
            f"in_class = {json.dumps(in_class)}\n{settings}\n{QUIZ}",
        )
        replace(Release.open(root), in_class=in_class).save()
        (root / "private" / "assignment.toml").write_text(text, encoding="utf-8")
        term.write("quiz.toml", text)
        term.write("course.toml", COURSE)
        term.build()
        self.term, self.assignment, self.site = term, term.course.assignments["quiz"], serve(term)
        self.records = self.assignment.records
        self.sorter = Sorter(self.records, "a test")

    def collect(self, student, answers):
        """Scan and confirm the sheet with this student's name on it. Gives the script's key."""
        return collect(self.records, copy_of(self.records.release, student), answers)

    def give_back(self, **fields):
        assert "The marks are returned." in self.site.staff().submit(f"{STAFF}/return", **fields).text

    def get(self, student, path=""):
        return self.site.client.get(self.site.sheet("quiz", student) + path, headers=PAGE, follow_redirects=True)

    def api(self, student, what):
        token = self.site.sheet("quiz", student).rpartition("/")[2]
        return self.site.client.get(f"/api/graded/{what}", headers={"Authorization": f"Bearer {token}"})

    def everything(self, student):
        """The reply of every route that a student has, to each method."""
        token = self.site.sheet("quiz", student).rpartition("/")[2]
        headers, typed = PAGE | {"Authorization": f"Bearer {token}"}, {"answer:1.parity": "?", "hand-in": "1"}
        routes = (route for router in (graded_pages, graded_api, visit) for route in _routes(router.router))
        for route in routes:
            own = self.site.token(student) if route.path.startswith("/my") else token
            names = ("worksheet.pdf", "answers.txt") if route.path.endswith("}/{name}") else ("quiz",)
            body = {"json": {"part": "1d", "text": "?"}} if route.path.endswith("/read") else {"data": typed}
            body = {"json": {"answers": RIGHT}} if route.path.endswith("/submit") else body
            for path in {route.path.format(token=own, number=n, label="1d", name=e) for n in (1, 2) for e in names}:
                for method in route.methods - {"HEAD"}:
                    sent = body if method == "POST" else {}
                    yield self.site.client.request(method, path, headers=headers, follow_redirects=True, **sent)

    def assert_shown_nothing(self, student):
        before, replies = self.records.store.count_attempts(), list(self.everything(student))
        assert len(replies) > 30
        for reply in replies:
            assert reply.status_code < 500, reply.url
            assert reply.headers["content-type"].startswith(("text/html", "application/json")), reply.url
            assert not re.findall(rf"\b({'|'.join(SECRETS)})\b", reply.text), reply.url
        assert self.records.store.count_attempts() == before
        view = api.student_view(self.records.release.folders.root, student)
        assert (view["marks"]["receipts"], view["solution"], view["open"]) == ([], None, False)


def _routes(router):
    for route in router.routes:
        yield from _routes(route.original_router) if hasattr(route, "original_router") else [route]


def note(reply, label):
    """The words beside one box."""
    found = re.search(rf'id="part-{label}">(.*?)</div>', reply.text, re.DOTALL)
    return " ".join(re.sub(r"<[^>]*>|&thinsp;", " ", found[1]).split())


def test_no_route_shows_in_class_work_until_that_students_marks_are_returned(term, serve):
    quiz = Quiz(term, serve, f'due = {in_days(-2).isoformat()}\nshow_marks = "now"\nshow_solutions = "after-due"')

    def home(student):
        return words(quiz.site.client.get(quiz.site.home(student)))

    assert "Written in class" in home(FIRST)
    assert "Missing" not in home(FIRST).replace("Missing work counts", "")
    quiz.collect(FIRST, SLIPPED)
    quiz.assert_shown_nothing(FIRST)
    assert "Being marked" in home(FIRST)
    assert "Being marked" in words(quiz.get(FIRST))
    quiz.give_back(solutions="on")
    assert "Written in class, and returned" in home(FIRST)
    assert "Double its length" in quiz.get(FIRST).text
    assert "A rod is" in words(quiz.get(FIRST, "/solution"))
    # An absent student may sit it later, even if they have been given a 0.
    mark_by_hand(quiz.assignment, term.seat("quiz", SECOND), HandMark(SECOND, "total", "0", ""), "a test", "Absent")
    quiz.assert_shown_nothing(SECOND)
    assert quiz.assignment.is_kept_from_practice()
    assert [each.why for each in quiz.records.history().changes if each.edit.action == "settings"] == [
        "Return the marks"
    ]
    quiz.site.staff().submit(f"{STAFF}/return", do="hide")
    assert quiz.get(FIRST, "/pages/1").status_code == 404


def test_marks_that_are_typed_by_problem_stand_in_for_the_parts_and_zeros_open_nothing(term, serve):
    quiz = Quiz(term, serve)
    quiz.collect(FIRST, SLIPPED)
    marks = "student,problem 1,problem 2\n" + f"{FIRST},,3.5\n{SECOND},0,0\n{THIRD},7,1\n"
    term.editor("quiz").override_from(term.write("marks.csv", marks))
    quiz.give_back(solutions="on")
    assert note(quiz.get(FIRST), "2b") == "• 2b Marked with its problem Why?"
    assert "3.5 / 4" in words(quiz.get(FIRST))
    assert "7 / 8" in words(quiz.get(THIRD))
    assert [quiz.get(each, "/solution").status_code for each in (SECOND, THIRD)] == [403, 200]


def test_practice_waits_until_everyone_has_been_given_their_marks(term, serve):
    quiz = Quiz(term, serve, f"due = {in_days(-2).isoformat()}")
    term.editor("quiz").excuse([SECOND, THIRD])
    quiz.collect(FIRST, RIGHT)
    assert quiz.assignment.is_kept_from_practice()
    assert quiz.api(FIRST, "sheet").status_code == 403  # the date has passed, which returns nothing
    quiz.give_back()
    assert not quiz.assignment.is_kept_from_practice()


def test_a_returned_script_has_the_marks_as_they_stand_beside_the_students_own_pages(term, serve, tab):
    quiz = Quiz(term, serve)
    key = quiz.collect(FIRST, SLIPPED)
    quiz.collect(SECOND, RIGHT)
    quiz.sorter.add_extra([store_scan(quiz.records, Scan("", "stack.pdf", 5, fault="no-codes"), {})], key)
    preview = quiz.site.staff("assistant").get(f"{STAFF}/students/{term.course.people.find(FIRST).number}/script")
    assert "cannot see this yet" in preview.text
    quiz.give_back()
    page = quiz.get(FIRST)
    assert note(page, "1a").startswith("✗ 1a Incorrect Read as 15 0 / 2")
    assert note(page, "1b").startswith("→ 1b Follows from your earlier answer Read as 18 2 / 2")
    assert note(page, "1b") == note(preview, "1b")
    assert "To be marked by hand" in note(page, "2b")
    assert "Ask for a regrade" in note(page, "1a")
    assert not re.search(r"\b(14|17)\b", " ".join(note(page, label) for label in RIGHT))
    assert quiz.get(FIRST, "/solution").status_code == 403
    mark_by_hand(
        quiz.assignment, term.seat("quiz", FIRST), HandMark(FIRST, "2b", "1.5", "<b>Say why."), "a test", "Read"
    )
    page = quiz.get(FIRST)
    assert "1.5 / 2" in note(page, "2b")
    assert "&lt;b&gt;Say why." in page.text
    assert 'id="mark">9.5 / 12<' in page.text
    assert re.findall(r'(?:<image href|src)="[^"]*/pages/(\d+)"', page.text) == ["1", "2", "5"]
    assert [quiz.get(FIRST, f"/pages/{n}").content == picture(10 * n) for n in range(1, 6)] == [1, 1, 0, 0, 1]
    assert quiz.get(FIRST, "/pages/3/1a").status_code == 404
    assert not [each.url for each in quiz.everything(FIRST) if b"on paper: scan" in each.content]

    write_grades(quiz.records, pages_for=[FIRST])
    file = quiz.records.release.folders.feedback(term.seat("quiz", FIRST))
    pictures = re.findall(r'"data:image/jpeg;base64,([^"]+)"', file.read_text(encoding="utf-8"))
    assert list(map(base64.b64decode, pictures)) == [picture(10), picture(20), picture(50)]
    assert not re.search(r'(href|src)="(?!data:|#)', file.read_text(encoding="utf-8"))
    quiz.sorter.set_aside([5])
    write_grades(quiz.records)
    assert file.read_text(encoding="utf-8").count("data:image/jpeg") == 2

    shown = tab(quiz.site, quiz.site.sheet("quiz", FIRST))
    assert_accessible(shown)
    for label in RIGHT:
        paper, beside = (shown.locator(each).first.bounding_box() for each in (".paper", f"#part-{label}"))
        assert beside["x"] > paper["x"] + paper["width"]
    shown.set_viewport_size({"width": 390, "height": 800})
    assert shown.evaluate("document.documentElement.scrollWidth") <= 390


def test_a_withdrawn_script_is_gone_for_the_student_and_named_for_staff(term, serve):
    quiz = Quiz(term, serve, 'show_marks = "now"\nshow_solutions = "now"', in_class=False)
    key = quiz.collect(FIRST, RIGHT | {"1a": "98765"})
    mark_by_hand(
        quiz.assignment, term.seat("quiz", FIRST), HandMark(FIRST, "2b", "1", "Their comment"), "a test", "Read"
    )
    assert "98765" in quiz.get(FIRST).text
    quiz.sorter.name(key, SECOND)

    marks, sheet = quiz.api(FIRST, "marks").json(), quiz.api(FIRST, "sheet").json()
    assert (marks["receipts"], marks["score"], sheet["attempts"]) == ([], None, 0)
    assert [quiz.get(FIRST, at).status_code for at in ("/receipts/1", "/scripts/1", "/pages/1")] == [404] * 3
    assert quiz.get(FIRST, "/solution").status_code == 403
    assert "98765" not in quiz.get(FIRST).text
    home = words(quiz.site.client.get(quiz.site.home(FIRST)))
    assert "Not handed in" in home
    assert "Where you lost most" not in home
    number = term.course.people.find(FIRST).number
    assert "This attempt was withdrawn" in quiz.site.staff().get(f"{STAFF}/students/{number}?attempt=1").text
    assert [each["withdrawn"] for each in api.attempts(quiz.records.release.folders.root, FIRST)] == [True]
    assert quiz.assignment.hand_in(term.seat("quiz", FIRST), RIGHT, "The form", in_days(0))["attempt"] == 2
    assert "later attempt" not in quiz.get(FIRST, "/receipts/2").text

    # The second student wrote on the first one's sheet.
    written, held = (term.seat("quiz", each).variant for each in (FIRST, SECOND))
    assert written != held
    assert quiz.get(SECOND, "/pages/1").content == picture(10)
    assert f"Variant {written}" in quiz.get(SECOND, "/solution").text
    confirm(quiz.records, 1, "1a", "typed", "14", "a test", seen=1)
    assert [each["attempt"] for each in quiz.api(SECOND, "marks").json()["receipts"]] == [2]
    assert not [each.url for each in quiz.everything(SECOND) if b"98765" in each.content]
