"""The roster, the list of students and each student's page."""

import csv
import html
import io
import re

import openpyxl
import pytest
from playwright.sync_api import expect

from autograder.release.samples.starter import sample_roster
from tests.course.term import FIRST, SECOND, THIRD
from tests.web.course.site import words
from tests.web.pages import PHONE, assert_accessible

NEW = "new@example.edu"
CANVAS = f"""\
Student,ID,SIS User ID,SIS Login ID,Section,HW1 (812)
    Points Possible,,,,,10.00
"Exämple, Zoë",41,0071,{FIRST},Lab 1,8.50
"Student 02, Sample",42,0072,{SECOND},Lab 2,
"<b>Newcomer</b>, Sample",43,0073,{NEW},Lab 2,
"Student, Test",44,,{"a" * 40},Lab 1,
"""


def enrolled(site):
    return [person.student.email for person in site.term.course.people.enrolled]


def logged(site):
    return [event.what for event in site.term.course.events()]


def carried(preview):
    """The hidden fields of a preview, as its form would send them."""
    fields = re.findall(r'name="(previewed|digest)" value="([^"]*)"', preview.text)
    return {name: html.unescape(value) for name, value in fields}


def workbook(text):
    book, saved = openpyxl.Workbook(), io.BytesIO()
    for row in csv.reader(io.StringIO(text)):
        book.active.append(row)
    book.save(saved)
    return saved.getvalue()


def test_an_upload_is_previewed_and_then_applied_in_a_browser(site, tab):
    kept, lost = site.home(FIRST), site.home(THIRD)
    site.term.hand_in("hw1", FIRST, right=4)
    page = tab(site, "/teach/roster", site.staff(), viewport=PHONE)
    assert_accessible(page)
    page.get_by_label("A file").set_input_files({"name": "c.csv", "mimeType": "text/csv", "buffer": CANVAS.encode()})
    page.get_by_role("button", name="Preview the changes").click()
    expect(page.get_by_role("region", name="Who drops")).to_contain_text(THIRD)
    expect(page.get_by_role("region", name="Who joins")).to_contain_text("Sample <b>Newcomer</b>")
    expect(page.get_by_text("Left out, as not students: Test Student")).to_be_visible()
    assert_accessible(page)
    assert enrolled(site) == [FIRST, SECOND, THIRD]

    page.get_by_role("button", name="Apply these changes").click()
    expect(page.get_by_role("status")).to_contain_text("1 joined, 1 dropped, 2 updated", timeout=60_000)
    assert_accessible(page)
    assert enrolled(site) == [FIRST, SECOND, NEW]
    assert site.client.get(site.sheet("exam", NEW)).status_code == 200
    assert site.client.get(site.term.course.assignments["hw1"].sheet_path(lost.rpartition("/")[2])).status_code == 404

    page.get_by_role("link", name="Zoë Exämple").click()
    expect(page.get_by_role("row", name="Sample hw1")).to_contain_text("8 / 10")
    assert_accessible(page)
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    page.get_by_role("button", name="Copy").click()
    expect(page.get_by_text("Copied.")).to_be_visible()
    assert page.evaluate("navigator.clipboard.readText()") == site.address + kept


def test_a_list_is_read_however_it_was_saved_and_a_fault_names_the_upload(site):
    for data in (workbook(CANVAS), CANVAS.encode("utf-16"), CANVAS.replace("\n", "\r\n").encode("utf-8-sig")):
        said = words(site.staff().submit("/teach/roster", {"file": ("list", data)}))
        assert "Join 1 Drop 1 Return 0 Change details 2 Class afterwards 3" in said
    twice = f"name,email\nOne,{NEW}\nTwo,{NEW}\n"
    refused = site.staff().submit("/teach/roster", {"file": ("../../course.toml", twice.encode())})
    assert refused.status_code == 422
    assert f'course.toml, line 3: Two has the same email, "{NEW}", as One (course.toml, line 2)' in html.unescape(
        words(refused)
    )
    assert site.term.course.file_fault == ""
    pasted = site.staff().submit("/teach/roster", lines=twice)
    assert "The pasted list, line 3" in pasted.text and f"{twice}</textarea>" in pasted.text
    strangers = words(site.staff().submit("/teach/roster", lines="name,login\nSample Student 01,s1"))
    assert "would be enrolled twice" in strangers and "--roster" not in strangers


def test_dropping_many_needs_a_tick_and_adding_drops_nobody(site):
    member = site.staff()
    preview = member.submit("/teach/roster", lines=NEW)
    assert "This would drop 3 of the 3 students" in words(preview)
    assert "Tick the box" in member.submit("/teach/roster/apply", **carried(preview)).text
    adding = member.submit("/teach/roster", scope="add", **carried(preview))
    assert "Join 1 Drop 0" in words(adding)
    assert "changed since that preview" in member.submit("/teach/roster/apply", sure="on", **carried(adding)).text
    assert enrolled(site) == [FIRST, SECOND, THIRD]
    member.submit("/teach/roster/apply", scope="add", **carried(adding))
    assert enrolled(site) == [FIRST, SECOND, THIRD, NEW]
    assert "changed since that preview" in member.submit("/teach/roster/apply", sure="on", **carried(preview)).text
    member.submit("/teach/roster/apply", sure="on", **carried(member.submit("/teach/roster", lines=NEW)))
    assert enrolled(site) == [NEW]
    assert "no students" in member.submit("/teach/students/4/drop").text


def test_one_student_is_added_dropped_and_restored(site):
    member, sheet = site.staff(), site.sheet("hw1", SECOND)
    for typed, why in (({"email": SECOND.upper()}, "02 already has"), ({}, "address or id"), ({"email": "x"}, "one")):
        refused = member.submit("/teach/roster/add", name="Sample Newcomer", **typed)
        assert (refused.status_code, why in refused.text, "Sample Newcomer" in refused.text) == (422, True, True)
    assert "is in the class" in member.submit("/teach/roster/add", name="Sample Newcomer", email=NEW).text
    site.term.hand_in("hw1", SECOND, right=3)
    assert "Restore to the class" in member.submit("/teach/students/2/drop").text
    assert (enrolled(site), site.client.get(sheet).status_code) == ([FIRST, THIRD, NEW], 404)
    assert SECOND in member.get("/teach/students?shown=dropped").text
    assert SECOND not in member.get("/teach/students").text
    assert "6 / 10" in words(member.submit("/teach/students/2/restore"))
    assert site.client.get(sheet).status_code == 200
    assert logged(site)[-3:] == [f"Load the roster: 1 {verb}" for verb in ("joined", "dropped", "returned")]


def test_links_are_downloaded_and_replaced(site):
    def downloaded():
        text = site.staff().submit("/teach/students/links.csv").content.decode("utf-8-sig")
        return {row["email"]: row["link"].rpartition("/")[2] for row in csv.DictReader(io.StringIO(text))}

    def working(tokens):
        paths = map(site.term.course.assignments["hw1"].sheet_path, tokens.values())
        return [site.client.get(path).status_code == 200 for path in paths]

    first = downloaded()
    assert first == {each: site.token(each) for each in (FIRST, SECOND, THIRD)}
    assert site.staff().submit("/teach/students/replace-links").status_code == 422
    site.staff().submit("/teach/students/2/link")
    assert working(first) == [True, False, True]
    second = downloaded()
    site.staff().submit("/teach/students/replace-links", sure="on")
    assert (working(second), working(downloaded())) == ([False] * 3, [True] * 3)
    assert "Replace the private link of Sample Student 02" in logged(site)


@pytest.mark.parametrize(
    "listed",
    [
        {"end": f'[[accommodations]]\nstudent = "{SECOND}"\ndays = 5\n'},
        {"top": f'accommodations = [{{ student = "{SECOND}", days = 5 }}]'},
    ],
)
def test_an_accommodation_applies_survives_a_new_email_and_can_be_removed(term, serve, listed):
    term.set_course(**listed)
    term.set_assignment("hw1", "attempts = 1", due=3)
    term.build()
    member = serve(term).staff()

    def type_size(student):
        sheet = term.root / "releases/hw1/handouts" / term.seat("hw1", student).folder / "worksheet.tex"
        return re.findall(r"\\documentclass.*|\\fontsize.*", sheet.read_text())

    def given(student):
        seat, history = term.seat("hw1", student), term.course.assignments["hw1"].records.history()
        policy = history.policy_for(seat.student.id)
        assert (type_size(student) != type_size(THIRD)) == seat.large_print
        return (policy.due - history.policy.due).days, policy.attempts, seat.large_print

    refused = member.submit("/teach/students/1/accommodation", days="366", attempts="2", large_print="on")
    assert refused.status_code == 422 and "from 0 to 365" in refused.text and 'value="on" checked' in refused.text
    member.submit("/teach/students/1/accommodation", days="2", attempts="1", large_print="on")
    assert given(FIRST) == (2, 2, True)
    assert "2 extra days, 1 extra attempt, large print" in member.get("/teach/students").text

    variant = term.seat("hw1", FIRST).variant
    assert "already has" in member.submit("/teach/students/1/details", name="Sample Renamed", email=THIRD).text
    assert "are saved" in member.submit("/teach/students/1/details", name="Sample Renamed", email=NEW).text
    assert term.build().enrolment.summary == ""
    assert (given(NEW), term.seat("hw1", NEW).variant, len(term.course.people.by_number)) == ((2, 2, True), variant, 3)

    member.submit("/teach/students/1/accommodation", days="1")
    assert given(NEW) == (1, 1, False)
    member.submit("/teach/students/1/accommodation")
    assert (given(NEW), given(SECOND)) == ((0, 1, False), (5, 1, False))
    member.submit("/teach/students/2/accommodation")
    assert given(SECOND) == (0, 1, False)
    text = (term.root / "course.toml").read_text()
    assert "accommodations" not in text and "# A comment that every edit must keep." in text


def test_a_course_with_no_students_asks_for_a_list(term, serve):
    term.write("roster.csv", sample_roster(0))
    member = serve(term).staff()
    assert "no students yet" in member.get("/teach/students").text
    preview = member.submit("/teach/roster", lines=sample_roster(2))
    assert "Join 2 Drop 0" in words(preview)
