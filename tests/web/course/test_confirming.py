"""Confirming scanned answers on the site. The pages' rows are made directly, with readings that each test chooses."""

import html
import io
import re
from datetime import timedelta

import pytest
from PIL import Image
from playwright.sync_api import expect

from autograder.course.marking import confirmers
from autograder.course.marking.questions import questions_of
from autograder.course.marking.regrade_requests import ask
from autograder.release.paper.copies import Field, Spot
from autograder.release.records.scans import Reading, Scan, ScanStore
from autograder.release.records.store import now
from autograder.release.scans.answers.entries import entries_of, keys_for, rows_of, text_of
from autograder.release.scans.sorting.kept_stack import kept_stack
from autograder.release.scans.sorting.stack import Stack
from autograder.release.use_cases.confirming import confirm
from autograder.release.use_cases.handing_in import answer_file
from autograder.release.use_cases.sorting import Sorter
from autograder.web.staff.scans import confirm_lists
from tests.release.paper.quiz import FIRST, RIGHT, SECOND, THIRD, add_quiz, confirm_as, copy_of, script_of
from tests.web.course.forms import hidden
from tests.web.course.site import words
from tests.web.pages import assert_accessible

HOME = "/teach/assignments/quiz/paper/confirm"
JSON = {"Accept": "application/json"}
SURE = {label: Reading("written", text, True) for label, text in RIGHT.items()}


class Scanned:
    """The quiz, served. Each student's readings are sure and right but for those given. Scans count from 1."""

    def __init__(self, term, serve, *differences):
        self.term, self.assignment = term, add_quiz(term)
        self.records = self.assignment.records
        self.store = ScanStore(self.records.store.database)
        Image.new("L", (1295, 1676), 250).save(picture := io.BytesIO(), "JPEG")
        with self.records.writing():
            for student, different in zip((FIRST, SECOND, THIRD), differences, strict=False):
                copy = copy_of(self.records.release, student)
                for page in (1, 2):
                    read = {each.label: (SURE | different)[each.label] for each in copy.parts if each.page == page}
                    scan = Scan(f"{student}{page}", "stack.pdf", page, copy.code, page, inked=list(read))
                    self.store.add_scan(scan, read, picture.getvalue())
        self.site = serve(term)
        self.one, self.two = self.site.staff("assistant"), self.site.staff("instructor")

    def confirmed(self, label):
        return {scan: (each.how, each.text) for (scan, _), each in self.store.confirmations(label=label).items()}

    def type_in(self, student, answers):
        confirm_as(self.records, script_of(self.records, student), answers)

    def marking_page(self, label):
        (question,) = (each for each in questions_of(self.assignment).values() if each.label == label)
        path = f"/teach/assignments/quiz/marking/{question.key}"
        return question, self.one.get(path), self.one.get(f"{path}/answers/{question.answers[0].key}")


def send(client, page, do="accept", **fields):
    action = re.search(r'action="([^"]*)" class="card confirming"', page.text)[1]
    return client.submit(html.unescape(action), **hidden(page, "confirming"), do=do, **fields)


def place_of(page):
    return re.search(r'data-place="([^"]*)"', page if isinstance(page, str) else page.text)[1]


def test_a_script_is_confirmed_without_script_and_the_page_tells_neither_key_nor_name(term, serve):
    unread = Reading("written")
    quiz = Scanned(term, serve, {"1a": Reading("written", "72", True), "1b": unread, "1c": unread, "2a": unread})
    one = quiz.one
    assert "5 answers to confirm" in words(one.get(HOME))
    page = one.submit(f"{HOME}/next", part="1a")
    assert not re.search(r"\b14\b|Sample Student|student01|orrect\b|autofocus", words(page))
    page = send(one, page, entry="72")
    assert "Not read" in words(page)
    assert "There is ink here" in words(send(one, page, entry=""))
    refused = send(one, page, entry="7 5 +")
    assert (refused.status_code, 'value="7 5 +"' in refused.text, quiz.confirmed("1b")) == (422, True, {})

    page = one.submit(html.unescape(re.search(r'formaction="([^"]*)"', page.text)[1]), do="undo")
    assert (place_of(page), quiz.confirmed("1a")) == ("1/1a", {1: ("withdrawn", "")})
    page = send(one, send(one, page, entry="12"), entry="15")
    assert "Some of the boxes are empty" in words(send(one, page, entry=["3.5", ""]))
    page = send(one, send(one, page, entry=["7/2", "4"]), **{"entry-1": "odd"})
    assert "1 answer to confirm" in words(send(one, page, "skip"))
    assert quiz.records.grade(FIRST).status == "pending"
    assert "Every answer is confirmed" in words(send(one, page, "keep", entry="2 5 +"))
    statuses = [part.status for part in quiz.records.grade(FIRST).result.parts]
    assert statuses == ["incorrect", "follow_through", "correct", "correct", "unreadable", "manual"]

    corrected = send(one, one.get(f"{HOME}/answers/2/2a"), entry="25")
    assert "One script’s answers" in words(corrected)
    assert quiz.records.grade(FIRST).score == 8
    kept, sorted_again = kept_stack(quiz.records), Stack(quiz.records)
    assert (kept.scripts, list(kept.decisions)) == (sorted_again.scripts, sorted_again.decisions)
    for nowhere in ("answers/2/1a", "answers/9/1a", "answers/1/id", "review?script=none"):
        assert one.get(f"{HOME}/{nowhere}").status_code == 404


def test_the_list_of_parts_says_why_nothing_was_read_and_then_leads_on(term, serve, monkeypatch):
    quiz = Scanned(term, serve, {})
    for is_installed in (True, False):
        monkeypatch.setattr(confirm_lists, "reads_handwriting", lambda is_installed=is_installed: is_installed)
        page = words(quiz.two.get(HOME))
        assert ("recogniser is not installed" in page, "See what is next" in page) == (not is_installed, False)
    quiz.type_in(FIRST, RIGHT)
    page = words(quiz.two.get(HOME))
    assert ("recogniser is not installed" in page, "See what is next" in page) == (False, True)


def test_two_people_are_sent_different_answers_and_neither_overwrites_the_other(each_term, serve, monkeypatch):
    quiz = Scanned(each_term, serve, {}, {}, {})

    def ahead(client):
        reply = client.post(f"{HOME}/ahead", data={"form_key": client.form_key, "after": "0/1a"}, headers=JSON)
        return [place_of(card) for card in reply.json()["cards"]]

    first, second = ahead(quiz.one), ahead(quiz.two)
    assert [place.partition("/")[2] for place in first + second] == sorted([*RIGHT][:5] * 3)
    assert len({*first, *second}) == 15
    assert "Someone else has the rest open" in words(quiz.site.staff("assistant", 2).submit(f"{HOME}/next", part="1a"))
    monkeypatch.setattr(confirmers, "now", lambda: now() + timedelta(minutes=6))
    assert ahead(quiz.two) == first

    mine, theirs = (client.get(f"{HOME}/answers/1/1a") for client in (quiz.one, quiz.two))
    send(quiz.two, theirs, entry="19")
    clash = send(quiz.one, mine, entry="14")
    assert (clash.status_code, 'value="19"' in clash.text, "You had “14”" in clash.text) == (409, True, True)
    assert send(quiz.one, mine, entry="19").status_code == 200
    assert quiz.store.confirmations()[1, "1a"].who.startswith("Sample Instructor")


def test_an_unseen_answer_waits_again_when_it_is_sent_back_or_a_regrade_makes_it_lose_points(term, serve):
    quiz = Scanned(term, serve, {"2a": Reading("written", "26", True)}, {"1a": Reading("written", "14")})
    editor = quiz.assignment.editor("a test", "why")
    accepting = editor.regrade(["2a"], "accept", "26", False, []).change.number
    assert quiz.one.submit(f"{HOME}/unseen", accept="on").status_code == 403
    assert "9 answers so far" in words(quiz.two.submit(f"{HOME}/unseen", accept="on"))
    assert [each.score for each in quiz.records.grades()] == [10, None, None]

    editor.regrade(["1a"], "full-marks", "", False, [])
    assert quiz.confirmed("1a") == {1: ("unseen", "14")}
    editor.undo(accepting)
    assert quiz.confirmed("2a") == {2: ("withdrawn", ""), 4: ("unseen", "25")}
    assert quiz.records.grade(FIRST).awaiting == ("2a", "2b")
    assert "1 answer waits for a person again" in words(quiz.one.get(HOME))
    send(quiz.one, quiz.one.get(f"{HOME}/answers/2/2a"), entry="26")
    assert (quiz.records.grade(FIRST).score, quiz.records.grade(FIRST).awaiting) == (8, ("2b",))

    sheet = quiz.one.get(f"{HOME}/review?unseen=1&part=1b")
    assert sheet.text.count("Send back") == 2
    after = quiz.one.submit(html.unescape(re.search(r'action="([^"]*/1/1b[^"]*)"', sheet.text)[1]), do="undo")
    assert after.text.count("Send back") == 1
    for is_on in (False, True):
        Sorter(quiz.records, "a test").accept_unseen(is_on)
    assert quiz.confirmed("1b") == {1: ("withdrawn", ""), 3: ("unseen", "17")}
    assert quiz.records.grade(FIRST).score == 8


def test_what_is_only_on_paper_is_marked_from_its_crop_with_the_answers_that_may_follow_from_it(term, serve):
    quiz = Scanned(term, serve, {}, {}, {})
    for student, scan, more in ((FIRST, 1, "15"), (SECOND, 3, "15"), (THIRD, 5, "17")):
        confirm(quiz.records, scan, "1a", "by-hand", "", "a test", seen=0)
        quiz.type_in(student, {label: text for label, text in RIGHT.items() if label != "1a"} | {"1b": more})
    assert [each.awaiting for each in quiz.records.grades()] == [("1a", "1b", "2b")] * 2 + [("1a", "2b")]
    question, _, following = quiz.marking_page("1b")
    assert [len(group) for group in question.groups] == [1, 1]
    assert re.search(r'follows from what they put on paper.*?scans/[13]/1a"', following.text, re.DOTALL)
    question, listed, prose = quiz.marking_page("2b")
    page = script_of(quiz.records, question.answers[0].student).scan_of(2).number
    assert all(f'/paper/scans/{each}"' in prose.text for each in (f"{page}/2b", page, page - 1))

    quiz.type_in(FIRST, {"1a": "12"})
    assert (quiz.records.grade(FIRST).score, quiz.records.grade(FIRST).awaiting) == (8, ("2b",))
    person = term.course.people.find(FIRST)
    quiz.assignment.editor("a test", "why").settings({"show_marks": "now"})
    ask(quiz.assignment, person, quiz.records.grade(FIRST).attempt.number, "1a", "It says 14.")
    work, request = (
        quiz.one.get(at) for at in (f"/teach/assignments/quiz/students/{person.number}", "/teach/requests")
    )
    assert re.findall(r'src="[^"]*scans/\d/(\w+)"', work.text) == [*RIGHT]
    assert 'scans/1/1a"' in request.text
    assert not any("[on paper" in each.text for each in (following, listed, prose, work, request))


def test_an_answer_that_names_another_students_scan_shows_no_picture(term, serve):
    quiz = Scanned(term, serve, {})
    quiz.type_in(FIRST, RIGHT)
    seat = quiz.records.release.find(SECOND)
    typed = answer_file(seat, quiz.records.sheet(seat.variant), {"1a": "[on paper: scan 1]"})
    quiz.two.submit("/teach/assignments/quiz/files", files={"files": ("answers.json", typed)})
    page = quiz.marking_page("1a")[2]
    assert "There is no picture" in page.text
    assert "/paper/scans/" not in page.text


@pytest.mark.parametrize(
    ("names", "keys"),
    [
        (["A", "B", "none"], [["a", "1"], ["b", "2"], ["3"]]),
        (["-1", "+1"], [["a"], ["b"]]),
        (["3", "1", "10"], [["3"], ["1"], ["a"]]),
    ],
)
def test_no_digit_chooses_a_bubble_with_another_number(names, keys):
    assert keys_for(names) == keys


def test_an_answer_goes_to_its_boxes_and_bubbles_and_back():
    matrix = Field(
        "1a", 1, "boxes", tuple(Spot(x, y, 26, 10) for y in (0, 14) for x in (0, 30)), "[[{}, {}], [{}, {}]]"
    )
    grid = Field("1b", 1, "one", tuple(Spot(0, 0, 4, 4, f"{row}-{each}", row) for row in (1, 2) for each in "AB"))
    assert rows_of(matrix) == rows_of(grid) == [[0, 1], [2, 3]]
    for field, text, entries in (
        (matrix, "[[1/2, -3], [0, sqrt(2)]]", ["1/2", "-3", "0", "sqrt(2)"]),
        (matrix, "unchanged", ["unchanged", "", "", ""]),
        (grid, "1-B, 2-A", ["1-B", "2-A"]),
    ):
        assert (entries_of(field, text), text_of(field, entries)) == (entries, text)
    assert entries_of(grid, "1-A, 1-B, 2-A") == []  # neither of two bubbles in a row is chosen for the person


def test_confirming_by_keyboard(term, serve, tab):
    unread = Reading("written")
    odd = {"1a": Reading("written", "74"), "1b": Reading("struck", "17"), "1c": unread, "2a": Reading("blank")}
    quiz = Scanned(term, serve, odd, odd)
    page = tab(quiz.site, HOME, quiz.one)
    keys = page.keyboard

    def shown(label):
        return int(page.locator(f'[data-seen][data-label="{label}"]').get_attribute("data-place").partition("/")[0])

    assert_accessible(page)
    page.get_by_role("button", name="Start confirming").click()
    first = shown("1a")
    keys.down("Enter")
    expect(page.locator("#news")).to_have_text("Last answer: 74")
    second = shown("1a")
    for _ in range(5):
        keys.down("Enter")  # held
    keys.up("Enter")
    assert shown("1a") == second != first
    keys.press("Alt+z")
    assert shown("1a") == first
    keys.type("28/2 +")
    keys.press("Enter")
    expect(page.locator(".refusal")).to_contain_text("The marker cannot read this")
    keys.press("Alt+w")
    expect(page.locator(".whole rect")).to_be_in_viewport()
    assert_accessible(page)
    keys.press("Backspace")
    keys.press("Backspace")
    expect(page.locator(".understood")).to_contain_text("Understood as")
    keys.press("Enter")
    expect(page.locator("#news")).to_have_text("Last answer: 28/2")

    # Another person gets there first, and then the connection drops.
    confirm(quiz.records, shown("1a"), "1a", "typed", "19", "another", seen=0)
    page.route("**/answers/**", lambda route: route.abort())
    keys.press("Alt+h")
    struck = shown("1b")
    keys.press("Enter")
    expect(page.locator(".refusal")).to_contain_text("There is ink here")
    keys.press("Alt+x")
    expect(page.locator("#unsaved")).to_contain_text("answers not saved yet")
    assert quiz.confirmed("1b") == {}
    page.unroute("**/answers/**")
    page.evaluate("dispatchEvent(new Event('online'))")
    expect(page.locator("#news")).to_contain_text("was not saved, and is shown again")
    skipped = shown("1b")
    keys.press("Alt+s")
    assert shown("1a") == second
    expect(page.locator(".refusal")).to_contain_text("another has confirmed this")
    keys.press("Enter")

    typed = shown("1c")
    keys.type("3.5")
    keys.press("Tab")
    keys.type("4")
    keys.press("Enter")
    expect(page.locator("#news")).to_have_text("Last answer: 3.5, 4")
    blank = shown("1c")
    keys.press("Alt+b")
    even = shown("1d")
    page.set_viewport_size({"width": 390, "height": 800})
    assert_accessible(page)
    keys.press("2")
    keys.press("Enter")
    expect(page.locator("#news")).to_have_text("Last answer: even")
    for label in ("1d", "2a", "2a"):
        place = shown(label)
        keys.press("Enter")
        expect(page.locator(f'[data-place="{place}/{label}"]')).to_have_count(0)
    expect(page.locator("#desk")).to_contain_text("Everything is saved. You skipped 1 answer")
    expect(page.locator(".headway")).to_contain_text("for this part")
    expect(page.get_by_text("Copy what is on the paper")).to_be_hidden()
    assert quiz.confirmed("1a") == {first: ("typed", "28/2"), second: ("typed", "19")}
    assert (quiz.confirmed("1b"), skipped != struck) == ({struck: ("struck", "")}, True)
    assert quiz.confirmed("1c") == {typed: ("typed", "[3.5, 4]"), blank: ("blank", "")}
    assert quiz.confirmed("1d") == {even: ("typed", "even"), 4 - even: ("accepted", "odd")}
    assert quiz.confirmed("2a") == {2: ("blank", ""), 4: ("blank", "")}
