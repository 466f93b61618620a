"""The staff's pages agree with each other, and speak in the site's words."""

import csv
import io

from autograder.core.rules.policy import SETTINGS
from autograder.release.changes.hand_marks import HandMark
from tests.course.term import FIRST, SECOND, THIRD
from tests.web.course.forms import students_listed
from tests.web.course.site import words

HW1 = "/teach/assignments/hw1"


def build_two(term):
    """Only hw1 and hw2, which is quicker."""
    listed = (term.root / "course.toml").read_text()
    term.write("course.toml", listed.replace(', "hw3.toml"', "").replace('"exam.toml"', ""))
    term.build()


def test_the_log_names_rules_students_and_parts_as_the_pages_do(term, serve):
    term.set_course(end=f'[[accommodations]]\nstudent = "{THIRD}"\ndays = 2')
    build_two(term)
    term.hand_in("hw1", FIRST, 1)
    editor = term.editor("hw1")
    editor.settings({"due": "2090-01-05 17:00", "attempts": 2, "late_penalty": 0.15, "late_days": 3, "counts": "best"})
    editor.settings({"show_marks": "never", "show_solutions": "now"})
    editor.extend([FIRST, SECOND], None, days=1, attempts=1)
    editor.override([HandMark(FIRST, "1.times2", "1.5")])
    editor.excuse([SECOND])
    editor.unexcuse([SECOND])
    cleared = editor.settings(dict.fromkeys(SETTINGS)).change.number
    editor.undo(cleared)
    me = serve(term).staff()
    page = words(me.get("/teach/log"))
    for line in (
        "Give Sample Student 03 2 more days Standing",
        "Set the due date to 2090-01-05 17:00 EST; limit attempts to 2; set the late penalty to 15% a day; "
        "set the most days late to 3; count the best attempt",
        "Never show marks; show solutions after their last attempt",
        "Give Sample Student 01, Sample Student 02 until 2090-01-06 17:00 EST and 1 more attempt",
        "Set the mark of Sample Student 01 for 1b to 1.5",
        "Stop excusing Sample Student 02",
        f"Undo change {cleared}: Remove the due date; remove the time zone; allow any number of attempts",
    ):
        assert line in page
    assert not [each for each in ("show_", "late_", "times2", FIRST) if each in page]
    assert "Never show marks" in words(me.get("/teach/log?q=never+show+marks"))
    assert "Never show marks" in words(me.get(f"{HW1}/log/3/undo"))


def test_every_page_agrees_on_what_needs_a_look_and_a_late_joiners_zeros_are_pointed_out(term, serve):
    term.set_assignment("hw1", due=-2, essay=True)
    term.set_assignment("hw2", due=2)
    build_two(term)
    term.hand_in("hw1", FIRST, days=-3, more={"2a": "Because"})
    me = serve(term).staff()
    me.submit(f"{HW1}/files", {"files": (f"{SECOND}.txt", b"An essay")})
    assert students_listed(me.get(f"{HW1}?show=look")) == [1, 2]
    assert "1 of 3 2 students 10 / 14" in words(me.get("/teach"))
    book = words(me.get("/teach/gradebook?only=review"))
    assert "Needs a look 2 hand-ins" in book
    assert [f"Sample Student 0{number}" in book for number in (1, 2, 3)] == [True, True, False]
    assert ["Needs a look" in me.get(f"/teach/students/{number}").text for number in (1, 2, 3)] == [True, True, False]
    table = csv.DictReader(io.StringIO(me.get("/teach/gradebook/export/table").content.decode("utf-8-sig")))
    assert [row["Needs a look"] for row in table] == ["hw1", "hw1", ""]

    added = me.submit("/teach/roster/add", name="Sample Łø", email="new@example.edu")
    assert "Sample Łø joined after 1 assignment had closed (Sample hw1). That work counts as 0" in words(added)
    assert students_listed(me.get(HW1)) == [4, 1, 2, 3]
    assert students_listed(me.get(f"{HW1}?q=sample+lo")) == [4]


def test_before_term_an_instructor_prints_a_sheet_withdraws_it_and_is_warned_about_weights(term, serve):
    term.set_course(end='[opens]\nhw1 = "2090-01-01 09:00"')
    build_two(term)
    site = serve(term)
    me = site.staff()
    assert f"{HW1}/settings#withdraw" in me.get(HW1).text
    assert "ithdraw" not in site.staff("assistant").get(HW1).text + me.get("/teach/assignments/hw2/settings").text
    assert f'action="{HW1}/withdraw"' in me.get(f"{HW1}/settings").text

    work = f"{HW1}/students/1"
    assert ("sheet.pdf" in me.get(work).text, me.get(f"{work}/sheet.pdf").status_code) == (False, 404)
    folders = term.course.assignments["hw1"].records.release.folders
    (folders.handout(term.seat("hw1", FIRST)) / "worksheet.pdf").write_bytes(b"%PDF-first")
    assert ("sheet.pdf" in me.get(work).text, me.get(f"{work}/sheet.pdf").content) == (True, b"%PDF-first")
    assert "is a draft again" in words(me.submit(f"{HW1}/withdraw"))

    saved = me.submit("/teach/settings", **{"was:weight:Exam": "40", "weight:Exam": "50"})
    assert "The weights now add up to 110" in words(saved)
