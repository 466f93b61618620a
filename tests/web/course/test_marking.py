import threading
from concurrent.futures import ThreadPoolExecutor
from fractions import Fraction
from html import unescape
from re import findall, search

import pytest

from autograder.course import schema
from autograder.course.console.students import reissue
from autograder.course.marking.likeness import folded
from autograder.course.marking.questions import questions_of
from autograder.release.changes.hand_marks import HandMark
from autograder.release.records.database import Database, StorageError
from tests.course.term import FIRST, SECOND, THIRD
from tests.web.course.attaching import essay_site, photo, send
from tests.web.course.site import words
from tests.web.pages import assert_accessible

STUDENTS = FIRST, SECOND, THIRD


class Marking:
    """Part 2a of hw1, which is worth 4 points, with these answers handed in."""

    def __init__(self, term, serve, *essays, settings=""):
        self.term, self.site = term, essay_site(term, serve, f'show_marks = "now"\n{settings}')
        self.assignment = term.course.assignments["hw1"]
        for student, essay in zip(STUDENTS, essays, strict=False):
            self.hand_in(student, essay)
        self.one, self.two = self.site.staff("assistant", 1), self.site.staff("assistant", 2)
        self.path = f"/teach/assignments/hw1/marking/{self.question.key}"

    def hand_in(self, student, essay):
        self.term.hand_in("hw1", student, more={"2a": essay})

    @property
    def question(self):
        return next(each for each in questions_of(self.assignment).values() if each.label == "2a")

    def page(self, student, marker=None, query=""):
        answer = max((each for each in self.question.answers if each.student == student), key=lambda it: it.attempt)
        return (marker or self.one).get(f"{self.path}/answers/{answer.key}{query}")

    def send(self, page, marker=None, **changes):
        """Send a page's form as a browser would, with these fields changed."""
        action, form = search(r'(?s)action="([^"]*)" class="marking"(.*)', page.text).groups()
        fields = {"do": ["save"], "comment": findall(r"(?s)<textarea[^>]*>\n(.*?)</textarea>", form)}
        for tag in findall(r"<input [^>]*>", form):
            if "checkbox" not in tag or " checked" in tag:
                name, value = (unescape(search(f' {each}="([^"]*)"', tag)[1]) for each in ("name", "value"))
                fields.setdefault(name, []).append(value)
        del fields["form_key"]
        return (marker or self.one).submit(action, **fields | {k.replace("_", "-"): v for k, v in changes.items()})

    def add(self, *items, marker=None):
        for text, points in items:
            reply = self.send(self.page(FIRST, marker), marker, text_new=text, points_new=points)
            assert "The item is added" in reply.text

    def mark(self, student, **changes):
        reply = self.send(self.page(student), **changes)
        assert reply.status_code == 200, words(reply)
        return reply

    def result(self, student):
        return self.assignment.records.grade(student).result.parts[-1]

    def points(self):
        return [None if part.status == "manual" else part.score for part in map(self.result, STUDENTS)]

    @property
    def changes(self):
        return self.assignment.records.history().changes


@pytest.mark.parametrize(
    ("one", "other", "alike"),
    [
        ("It over-fits, I think.", "it  over fits i think!", True),
        ("It doesn't: x+y", "it doesnt x + y", True),
        *((a, b, False) for a, b in [("-1", "1"), ("0.5", "05"), (".5", "5"), ("1 2", "12"), ("x < y", "x > y")]),
        *(
            (a, b, False)
            for a, b in [("n!", "n"), ("f'", "f"), ("(a+b)c", "a+bc"), ("a-b", "a b"), ("w != 0", "w = 0")]
        ),
    ],
)
def test_likeness_ignores_style_and_keeps_maths(one, other, alike):
    assert (folded(one) == folded(other)) == alike


def test_a_rubric_makes_marks_and_changes_them_all_at_once(each_term, serve):
    marking = Marking(each_term, serve, "One", "Two", "Three")
    marking.add(("Right <idea>", "3"), ("Has a proof.", "+2"), ("A slip", "−0,5"))
    assert "Nothing is chosen yet" in marking.send(marking.page(FIRST)).text
    refused = marking.send(marking.page(FIRST), adjustment="5", comment="Keep me")
    assert "from -4 to 4" in refused.text
    assert "Keep me</textarea>" in refused.text
    marking.mark(FIRST, item=["1", "2"])
    marking.mark(SECOND, item=["1", "3"], adjustment="0.25", comment="Check the sign.")
    assert "Every answer to 2a is marked" in marking.mark(THIRD, item="3").text
    assert marking.points() == [4, 2.75, 0]
    assert {change.who for change in marking.changes} == {"Sample Assistant 1 <assistant1@example.edu>"}
    receipt = marking.site.client.get(f"{marking.site.sheet('hw1', SECOND)}/receipts/1")
    assert "Right &lt;idea&gt;. A slip. Check the sign." in receipt.text

    marking.mark(FIRST, points_1="1", delete="3")
    assert (marking.points(), len(marking.changes)) == ([3, 1.25, 0], 4)
    assert marking.result(SECOND).feedback == "Marked by hand. Right <idea>. Check the sign."
    marking.mark(THIRD, item="1")
    each_term.editor("hw1").undo(4)
    assert marking.points() == [4, 2.75, 1]
    assert "no longer agrees with 1 mark" in marking.one.get(marking.path).text
    assert "1 answer to mark" in marking.one.get("/teach/marking").text
    marking.one.submit(f"{marking.path}/apply", rubric=marking.question.rubric.stamp)
    assert marking.points() == [4, 2.75, 3]

    each_term.editor("hw1").override([HandMark(THIRD, "2a", "3.5", "On appeal.")])
    marking.mark(FIRST, points_1="0.5")
    assert marking.points() == [2.5, 0.25, 3.5]
    found = words(marking.one.get(marking.path, params={"show": "3"}))
    assert "Two" in found
    assert "Three" not in found


def test_a_failed_change_of_rubric_changes_no_mark(term, serve, monkeypatch):
    marking, insert = Marking(term, serve, "One", "Two", "Three"), Database.insert
    marking.add(("A gap", "-1"))
    marking.mark(FIRST, item="1")

    def failing(self, table, rows):
        if table is schema.rubric_items:
            raise StorageError("The disk is full.")
        insert(self, table, rows)

    monkeypatch.setattr(Database, "insert", failing)
    assert marking.send(marking.page(FIRST), points_1="-2").status_code == 503
    assert (marking.points(), len(marking.changes)) == ([3, None, None], 1)


def test_like_answers_are_marked_at_once_and_anonymously(term, serve):
    marking = Marking(term, serve, "It overfits.", "it  overfits", "IT OVERFITS!")
    assert "Sample Student 02" in marking.page(FIRST).text
    assert "like answers" not in marking.page(FIRST, query="?alone=1").text
    marking.one.submit("/teach/assignments/hw1/marking", names="hide")
    page, keys = marking.page(FIRST), {each.student: each.key for each in marking.question.answers}
    assert "3 like answers" in page.text
    after = marking.send(page, do="full", mark=[keys[FIRST], keys[THIRD]])
    assert marking.points() == [4, None, 4]
    assert after.url.path.endswith(keys[SECOND])
    shown = page.text + after.text + marking.one.get(marking.path).text
    for secret in ("Sample Student", "student0", term.seat("hw1", FIRST).variant):
        assert secret not in shown
    assert "No answer fits" in marking.one.get(marking.path, params={"q": "student01"}).text

    for student in (FIRST, SECOND):
        send(marking.site, photo(), student=student)
    assert [len(group) for group in marking.question.groups] == [1, 1, 1]
    marking.mark(FIRST, do="full")
    send(marking.site, photo("blue"))
    assert marking.points() == [None, None, 4]


def test_answers_to_different_data_are_neither_alike_nor_share_a_mark(term, serve):
    term.write(
        "hw1.toml",
        'title = "Drawn"\n[[problems]]\nfamily = "custom"\n[problems.data]\nstatement = "Take {{n}}."\n'
        'variables = { n = { min = 1, max = 9999 } }\nparts = [{ id = "why", prompt = "Even?", kind = "manual", '
        'answer = "Look at {{n}}." }, { id = "twice", prompt = "Twice it.", answer = "2 * n" }]\n',
    )
    term.build()
    assignment, marker = term.course.assignments["hw1"], serve(term).staff("assistant")
    for student in STUDENTS:
        term.hand_in("hw1", student, 1, more={"1a": "Yes", "1b": "two or so"})
    questions = questions_of(assignment).values()
    assert [(each.label, len(each.groups)) for each in questions] == [("1a", 3), ("1b", 3)]
    written, unread = (words(marker.submit(f"/teach/assignments/hw1/marking/{each.key}/next")) for each in questions)
    assert search(r"Look at (\d+)", written)[1] == search(r"Take (\d+)", written)[1]
    assert "This could not be read" in unread

    term.editor("hw1").override([HandMark(student, "1a", "0") for student in STUDENTS])
    reissue(assignment, term.course.people.find(FIRST), term.seat("hw1", FIRST).variant, "a test", "a reason")
    assert "3 of 3 marked" in marker.get("/teach/assignments/hw1/marking").text
    term.hand_in("hw1", FIRST, 1, more={"1a": "Yes", "1b": "two or so"})
    assert "2 of 3 marked" in marker.get("/teach/assignments/hw1/marking").text


def test_a_mark_follows_its_answer_through_attempts_and_a_drop(term, serve):
    marking = Marking(term, serve, "One", "Two", "Three")
    marking.add(("Good", "2"), ("Better", "3"))
    marking.mark(FIRST, item="1")
    page = marking.page(FIRST)
    marking.hand_in(FIRST, "A new idea")
    refused = marking.send(page, item="2", comment="Keep me")
    assert (refused.status_code, marking.points()[0]) == (409, None)
    for shown in ("no longer counts: “One”", "A new idea", "Keep me"):
        assert shown in words(refused)
    marking.mark(FIRST, item=["1"], adjustment="1")
    marking.mark(FIRST, points_1="1")
    assert (marking.points()[0], len(marking.changes)) == (2, 3)
    marking.hand_in(FIRST, "One")
    assert marking.points()[0] == 1

    page = marking.page(SECOND)
    term.editor("hw1").regrade(["2a"], "drop", "", False, [])
    refused = marking.send(page, item="1", comment="Keep me")
    assert (refused.status_code, "Keep me" in refused.text) == (409, True)
    assert "Nothing to mark by hand" in marking.one.get("/teach/marking").text


def test_a_later_attempt_is_marked_if_it_could_be_the_best(term, serve):
    marking = Marking(term, serve, "Weak", settings='counts = "best"')
    marking.mark(FIRST, adjustment="1")
    term.hand_in("hw1", FIRST, 1, more={"2a": "Cannot win"})
    marking.hand_in(FIRST, "Strong")
    assert {each.typed for each in marking.question.answers} == {"Weak", "Strong"}
    marking.mark(FIRST, do="full")
    assert marking.assignment.records.grade(FIRST).score == 14


def test_two_markers_never_overwrite_each_other_unseen(each_term, serve):
    marking = Marking(each_term, serve, "One", "Two", "Three")
    markers, together = (marking.one, marking.two), threading.Barrier(2)

    def at_once(act):
        def run(index):
            together.wait()
            return act(index, markers[index])

        with ThreadPoolExecutor(2) as threads:
            return list(threads.map(run, (0, 1)))

    sent_to = at_once(lambda _, marker: marker.submit(f"{marking.path}/next").url)
    assert sent_to[0] != sent_to[1]
    assert "Sample Assistant 2 may be marking" in marking.one.get(sent_to[1]).text
    for student in STUDENTS:
        pages = [marking.page(student, marker) for marker in markers]
        replies = at_once(lambda n, it, pages=pages: marking.send(pages[n], it, adjustment=n + 1, comment=f"By {n}"))
        lost = [reply.status_code for reply in replies].index(409)
        assert replies[1 - lost].status_code == 200
        assert marking.result(student).score == 2 - lost
        assert f"gave {2 - lost} / 4" in replies[lost].text
        assert f"By {lost}</textarea>" in replies[lost].text
    assert "Tick the box above Save" in marking.send(replies[lost], markers[lost]).text
    marking.send(replies[lost], markers[lost], mark=replies[lost].url.path.rpartition("/")[2])
    assert (marking.result(THIRD).score, len(marking.changes)) == (lost + 1, 4)

    marking.add(("Good", "2"))
    pages = [marking.page(FIRST, marker) for marker in markers]
    replies = at_once(lambda n, marker: marking.send(pages[n], marker, points_1=3 + n))
    assert sorted(reply.status_code for reply in replies) == [200, 409]
    refused = marking.send(pages[0], item="1", adjustment="")
    now = 3 + (replies[0].status_code == 409)
    assert search(rf"that you saw .* Good \(\+2\) The rubric now .* Good \(\+{now}\)", words(refused))
    marking.send(refused)
    assert marking.result(FIRST).score == now


def test_marking_by_keyboard(term, serve, tab):
    marking = Marking(term, serve, "One", "Two", "Three")
    page = tab(marking.site, "/teach/assignments/hw1/marking", marking.one)
    assert_accessible(page)

    def press(key):
        with page.expect_navigation():
            page.keyboard.press(key)
        return page.url

    page.get_by_role("button", name="Start marking").focus()
    first = press("Enter")
    page.keyboard.type("rA gap")
    page.keyboard.press("Tab")
    page.keyboard.type("-1.5")
    press("Enter")
    assert page.inner_text("#total") == "2.5 /"
    assert_accessible(page)
    second = press("Enter")
    assert press("s") not in (first, second)
    page.keyboard.type("1a-1")
    page.keyboard.press("Escape")
    page.keyboard.type("cSee 1 above")
    assert press("Enter") == second
    press("p")
    assert page.input_value("[name=comment]") == "See 1 above"
    assert press("p") == first
    page.keyboard.press("f")
    assert page.inner_text("#total") == "4 /"
    assert press("Enter") == second
    page.keyboard.press("z")
    press("Enter")
    assert sorted(marking.points()) == [0, Fraction(3, 2), 4]
    assert_accessible(page)
