"""Handing in photos of one's own sheet, to a lone release and to a course."""

import io
import re
from functools import cache

import pytest
from PIL import Image

from autograder.release.records import links
from autograder.release.records.scans import ScanStore
from autograder.release.scans.attempt_pages import pages_of
from autograder.release.scans.sorting.stack import Stack
from autograder.release.use_cases import photographing
from autograder.release.use_cases.changing import Editor
from tests.course.term import in_days
from tests.release.paper.quiz import FIRST, RIGHT, SECOND, add_quiz, print_quiz, written
from tests.web.course.site import PAGE, words
from tests.web.pages import assert_accessible
from tests.web.servers import serving_release

IDS = {"1a": "1.double", "1b": "1.more", "1c": "1.pair", "1d": "1.parity", "2a": "2.area"}
_pages = {}


def jpeg(picture):
    picture.save(file := io.BytesIO(), "JPEG")
    return file.getvalue()


@cache
def working():
    picture = Image.new("L", (300, 400), 255)
    picture.paste(0, (50, 50, 250, 60))
    return jpeg(picture)


def pages(release, student, seed=0):
    """Every test's quiz is a copy of one, so its pages are written on once."""
    if (student, seed) not in _pages:
        _pages[student, seed] = written(release, student, seed=seed)
    return _pages[student, seed]


class Student:
    def __init__(self, client, records, student):
        self.client, self.records = client, records
        self.home = f"/work/{links.tokens(records, [student])[student]}"

    def get(self, path=""):
        return self.client.get(self.home + path, headers=PAGE, follow_redirects=True)

    def send(self, *contents, **fields):
        files = [("photos", (f"photo{number}.jpg", each)) for number, each in enumerate(contents, 1)]
        return self.client.post(f"{self.home}/photos", data=fields, files=files, headers=PAGE)

    def confirm(self, answers, **more):
        """Send the page of readings as it is now, with these answers in it."""
        data = {}
        for name, value in re.findall(
            r'name="(variant|after|late|photo)" value="([^"]*)"', self.get("/photos/confirm").text
        ):
            data.setdefault(name, []).append(value)
        data |= {f"answer:{IDS[label]}": text for label, text in answers.items() if label in IDS} | {"hand-in": "1"}
        data = {name: value for name, value in (data | more).items() if value is not None}
        return self.client.post(f"{self.home}/photos/confirm", data=data, headers=PAGE, follow_redirects=True)


@pytest.fixture
def first(tmp_path):
    """The first student, at a lone release."""
    with serving_release(print_quiz(tmp_path / "quiz")) as (client, app):
        yield Student(client, app.state.portal.records, FIRST)


def test_each_photo_is_kept_or_refused_with_what_to_do(first, monkeypatch):
    records = first.records
    (one, two), theirs = pages(records.release, FIRST), pages(records.release, SECOND)[1]
    cut = two.crop((0, 0, two.width, two.height * 2 // 3))
    reply = first.send(
        jpeg(one.rotate(180).point(lambda shade: shade // 2)), jpeg(theirs), jpeg(cut), working(), b"words"
    )
    for said in (
        "photo1.jpg is page 1",
        "photo2.jpg was not used. This is not a page of your own sheet",
        "photo3.jpg was not used. A corner of the page is cut off",
        "photo4.jpg was not used. The codes in the page&#39;s corners could not be found. Lay the page flat",
        "photo5.jpg is not a scan or a photo",
        "Page 2 is still to come",
    ):
        assert said in words(reply)
    assert not re.search("student ?02", reply.text, re.IGNORECASE)
    store = ScanStore(records.store.database)
    assert [(each.sender, each.page) for each in store.scans()] == [(FIRST, 1)]
    assert (Stack(records).scans, records.attempts(FIRST)) == ({}, [])
    darkest, lightest = Image.open(io.BytesIO(first.get("/pages/1/1a").content)).getextrema()
    assert darkest < 100 < 240 < lightest  # it was taken in poor light
    second = Student(first.client, records, SECOND)
    assert [each.get("/pages/1/1a").status_code for each in (first, second)] == [200, 404]
    second.confirm(RIGHT, photo="1", variant=records.release.find(SECOND).variant, anyway="on")
    assert records.attempts(SECOND) == []

    monkeypatch.setattr(photographing, "_LEAST_KEPT", 2)
    monkeypatch.setattr(photographing, "_KEPT_FOR_A_PAGE", 1)
    assert "is an extra sheet" in words(first.send(working(), working(), extra="1"))
    assert "You have sent 2 photos, which is the limit" in words(first.send(jpeg(two)))
    assert "Send at most 20 at a time" in words(first.send(*[working()] * 21))
    assert len(store.scans()) == 2


def test_confirmed_readings_are_handed_in_under_the_usual_rules(first):
    records, editor = first.records, Editor(first.records.release.folders.root, "A test")
    editor.settings({"attempts": 3})
    pdf, (one, two) = io.BytesIO(), pages(records.release, FIRST)
    two.save(pdf, "PDF", save_all=True, append_images=[one], resolution=218)
    assert "Every page with an answer box is here" in words(first.send(pdf.getvalue()))
    first.send(working(), extra="1")

    def without_answers(reply):
        return re.sub(r'value="\d\d"|Read as \d\d', "", reply.text)

    right, wrong = (first.confirm(each, **{"hand-in": None}) for each in (RIGHT, RIGHT | {"1a": "15", "2a": "26"}))
    assert "Read as 26" in wrong.text
    assert without_answers(right) == without_answers(wrong)
    doubted = first.confirm(RIGHT | {"1a": "14 or 15", "1b": ""})
    assert "Could not be read: 1a . Empty, though the box has writing or no photo: 1b" in words(doubted)
    assert 'value="14 or 15"' in doubted.text
    assert records.attempts(FIRST) == []

    for _ in range(2):
        assert "Attempt 1 is handed in" in first.confirm(RIGHT).text
    (attempt,) = records.attempts(FIRST)
    assert (attempt.result.score, attempt.matched.answers["2.proof"]) == (10, "[on paper: scan 1]")
    assert not attempt.matched.notes
    assert [each.number for each in pages_of(records, FIRST, attempt).scans] == [2, 1, 3]
    assert "Correct" not in first.get("/scripts/1").text
    assert 'value="[3.5, 4]"' in first.get("/photos/confirm").text

    # Typing a second attempt keeps the proof that is on paper.
    sheet = first.get()
    assert "on paper: scan" not in sheet.text
    assert 'name="paper:2.proof" value="1" checked' in sheet.text
    first.client.post(first.home, data={"answer:1.double": "14", "paper:2.proof": "1"})
    typed = pages_of(records, FIRST, records.attempts(FIRST)[1])
    assert (typed.scan_of("2b").number, typed.scan_of("2a")) == (1, None)

    editor.settings({"due": in_days(-1).isoformat()})
    late = first.confirm(RIGHT | {"1a": "13"})
    assert (late.status_code, 'value="13"' in late.text, len(records.attempts(FIRST))) == (409, True, 2)
    assert "has closed" in words(first.send(jpeg(one)))
    assert len(ScanStore(records.store.database).scans()) == 3
    assert "Correct" in first.get("/scripts/1").text


def test_a_phone_without_script_hands_in_to_a_course(term, serve, tab):
    records, site = add_quiz(term).records, serve(term)
    page = tab(site, site.sheet("quiz", FIRST), viewport={"width": 390, "height": 800}, java_script_enabled=False)
    page.get_by_role("link", name="Hand in photos").click()
    photos = [
        {"name": "image.jpg", "mimeType": "image/jpeg", "buffer": jpeg(each)} for each in pages(records.release, FIRST)
    ]
    page.set_input_files("#photos", photos)
    page.get_by_role("button", name="Send", exact=True).click()
    page.get_by_role("link", name="Check the readings").click()
    assert page.get_by_role("radio", name="odd").is_checked()
    for label in ("1a", "1b", "1c", "2a"):
        page.fill(f'[name="answer:{IDS[label]}"]', RIGHT[label])
    page.keyboard.press("Enter")
    page.get_by_text("You have not handed them in yet").wait_for()
    page.get_by_label("I have checked every answer").check()
    page.get_by_role("button", name="Hand in").click()
    page.get_by_text("Attempt 1 is handed in").wait_for()
    assert records.grade(FIRST).score == 10
    for path in ("/photos", "/photos/confirm"):
        assert_accessible(tab(site, site.sheet("quiz", FIRST) + path))
