"""The gradebook's page, its exports, and the course's settings."""

import base64
import html
import re

from tests.course.term import COURSE, FIRST, SECOND, THIRD
from tests.web.course.site import words
from tests.web.pages import assert_accessible

ROSTER = f"name,email,section\nSample Student 01,{FIRST},A\n<b>Sample 02</b>,{SECOND},B\nSample Student 03,{THIRD},A\n"


def marked(term, serve):
    term.set_course(end="[letters]\nA = 90\nB = 50\nF = 0")
    term.write("roster.csv", ROSTER)
    term.set_assignment("hw1", "late_penalty = 0.1\nlate_days = 2", due=-5)
    term.set_assignment("exam", due=5, essay=True)
    term.build()
    term.hand_in("hw1", FIRST, 5, days=-3.5)
    term.hand_in("hw2", FIRST, 5)
    term.hand_in("hw2", THIRD, 2)
    term.hand_in("exam", THIRD, 5, more={"2a": "Because."})
    term.editor("hw1").excuse([THIRD])
    return serve(term)


def lines(reply):
    """The text of each row of marks."""
    body = reply.text.partition("<tbody>")[2].partition("</table>")[0]
    return [" ".join(html.unescape(re.sub("<[^>]*>", " ", row)).split()) for row in body.split("</tr>")[:-1]]


def save(staff, page, **edits):
    """Send the settings as `page` had them, with some fields edited."""
    fields = {
        html.unescape(k): html.unescape(v) for k, v in re.findall(r'name="was:([^"]*)" value="([^"]*)"', page.text)
    }
    return staff.submit("/teach/settings", **{f"was:{name}": text for name, text in fields.items()}, **fields | edits)


def test_the_gradebook_shows_sorts_and_filters_the_marks(term, serve):
    site = marked(term, serve)
    staff = site.staff()
    page = staff.get("/teach/gradebook?sort=total&order=down")
    assert lines(page) == [
        "Sample Student 01 90.00 A 90.00 8 +2d late 10 Missing dropped – – Not handed in yet",
        "Sample Student 03 52.57 B 40.00 Excused 4 Missing dropped 71.43 ! Needs a look: 10",
        "<b>Sample 02</b> 0.00 F 0.00 Missing dropped Missing Missing – – Not handed in yet",
        "Class mean missing as 0 47.52 43.33 4 4.67 0 71.43 10",
    ]
    assert "Median total 52.57%" in words(page)
    assert 'href="/teach/assignments/hw2/students/3"' in page.text
    assert [line.split()[3] for line in lines(staff.get("/teach/gradebook?view=final&section=A"))[:2]] == [
        "54.00",
        "52.57",
    ]
    assert lines(staff.get("/teach/gradebook?sort=assignment:exam"))[0].startswith("Sample Student 03")
    assert len(lines(staff.get("/teach/gradebook?q=student+01&sort=group:none&page=9"))) == 2
    assert lines(staff.get("/teach/gradebook?only=review"))[:-1] == lines(page)[1:2]
    assert "No student fits" in words(staff.get("/teach/gradebook?section=none"))

    assert f"{FIRST},,A,54,B," in staff.get("/teach/gradebook/export/table?view=final").text
    assert staff.get("/teach/gradebook/export/table?kind=xlsx").content.startswith(b"PK")
    moodle = staff.submit("/teach/gradebook/export/moodle", view="final")
    assert b"Sample Student 01,80,100,0,0,54" in base64.b64decode(re.search('base64,([^"]*)', moodle.text)[1])
    refused = staff.submit("/teach/gradebook/export/canvas", files={"file": ("mine.csv", b"a,b\n1,2")})
    assert (refused.status_code, "mine.csv is not a Canvas gradebook" in words(refused)) == (422, True)


def test_an_empty_gradebook_says_what_to_do_next(term, serve):
    term.write("course.toml", 'title = "T"\ngroups = [{name = "A", weight = 1}]')
    staff = serve(term).staff()
    assert "Load a roster" in words(staff.get("/teach/gradebook"))
    term.build()
    assert "Start an assignment" in words(staff.get("/teach/gradebook"))
    assert FIRST in staff.get("/teach/gradebook/export/table").text


def test_settings_are_saved_with_the_files_comments(site, term):
    staff = site.staff()
    edits = {"title": 'A "new" title', "letters": "A- 89.5\nPass: 50%", "late_penalty": "15", "free_late_days": "2"}
    edits |= {"name:Exam": "Tests", "by:Exam": "points", "group:hw3": "Exam", "name:": "Quizzes", "weight:": "7.5"}
    page = save(staff, staff.get("/teach/settings"), **edits, regrade_days="0", **{"drop_lowest:Homework": ""})
    file = term.course.file
    assert "The settings are saved." in words(page)
    assert [(each.name, each.weight, each.drop_lowest, each.by, each.names) for each in file.groups] == [
        ("Homework", 60, 0, "percent", ["hw1", "hw2"]),
        ("Tests", 40, 0, "points", ["exam", "hw3"]),
        ("Quizzes", 7.5, 0, "percent", []),
    ]
    assert (file.title, file.letters, file.defaults) == (
        'A "new" title',
        {"A-": 89.5, "Pass": 50},
        {"late_penalty": "15%"},
    )
    assert (file.free_late_days, file.regrade_days) == (2, 0)
    assert "the group of “hw3” to “Exam”" in term.course.events()[-1].what
    assert "Nothing was changed." in words(save(staff, page))
    save(staff, page, **{"remove:Quizzes": "on"}, letters="", late_penalty="")
    assert (len(term.course.file.groups), term.course.file.letters, term.course.file.defaults) == (2, {}, {})
    assert COURSE.splitlines()[0] in term.course.path.read_text(encoding="utf-8")
    assert term.build().warnings == ()


def test_a_fault_in_the_settings_saves_nothing_and_loses_nothing(site, term):
    staff = site.staff()
    page = staff.get("/teach/settings")
    for edits, cause in (
        ({"weight:Exam": "1e9"}, "The weight of “Exam” should be a number"),
        ({"weight:Exam": "0", "weight:Homework": "0"}, "no total"),
        ({"name:Exam": "homework"}, "listed twice"),
        ({"name:": "Quizzes"}, "The weight of the new group"),
        ({"remove:Exam": "on"}, "still has assignments"),
        ({"group:hw1": "Other"}, "no longer has a group"),
        ({"letters": "A 90\nB 90"}, "same total"),
        ({"letters": "A"}, "as in “A 90”"),
        ({"timezone": "Nowhere"}, "no zone named"),
        ({"free_late_days": "61"}, "from 0 to 60"),
    ):
        reply = save(staff, page, title="Kept", **edits)
        assert (reply.status_code, cause in words(reply), 'value="Kept"' in reply.text) == (422, True, True), edits
    assert term.course.path.read_text(encoding="utf-8") == COURSE


def test_two_tabs_do_not_overwrite_each_other_unseen(site, term):
    staff = site.staff()
    page = staff.get("/teach/settings")
    save(staff, page, **{"weight:Exam": "30"})
    save(staff, page, title="Renamed")
    assert (term.course.file.title, term.course.file.groups[1].weight) == ("Renamed", 30)
    warned = save(staff, page, **{"weight:Exam": "50"})
    assert "the weight of “Exam” is now “30”" in words(warned)
    assert term.course.file.groups[1].weight == 30
    save(staff, warned, **{"weight:Exam": "50"})
    assert (term.course.file.title, term.course.file.groups[1].weight) == ("Renamed", 50)


def test_a_new_zone_moves_no_opening_and_inline_groups_can_be_edited(term, serve):
    groups = 'groups = [{name = "A", weight = 1, assignments = "hw1.toml"}, {name = "B", weight = 1}]'
    term.write("course.toml", f'title = "T"\ntimezone = "Asia/Tokyo"\n{groups}\n[opens]\nhw1 = 2099-01-31')
    term.build()
    staff, opens = serve(term).staff(), term.course.assignments["hw1"].opens
    edits = {"group:hw1": "B", "remove:A": "on", "name:": "C", "weight:": "2", "timezone": "", "free_late_days": "1"}
    save(staff, staff.get("/teach/settings"), **edits)
    assert [(each.name, each.names) for each in term.course.file.groups] == [("B", ["hw1"]), ("C", [])]
    assert (term.course.file.timezone, term.course.assignments["hw1"].opens) == (None, opens)


def test_in_a_browser_from_the_settings_to_canvas(term, serve, tab):
    site = marked(term, serve)
    page = tab(site, "/teach/settings", site.staff(), viewport={"width": 390, "height": 800})
    assert_accessible(page)
    page.get_by_role("group", name="Homework").get_by_label("Drop lowest").fill("2")
    page.get_by_role("button", name="Save the changes").click()
    page.get_by_role("link", name="Gradebook").click()
    assert_accessible(page)
    assert term.course.events()[-1].what == "Change the settings: set the number of marks dropped in “Homework” to “2”"
    assert page.evaluate("document.documentElement.scrollWidth") == 390
    page.get_by_role("link", name="Export").click()
    canvas = term.write("canvas.csv", f"Student,ID,SIS Login ID,Section\nOne,1,{FIRST},A\n")
    page.get_by_label("Canvas’s export").set_input_files(canvas)
    page.get_by_role("button", name="Make the file for Canvas").click()
    assert THIRD in page.locator("details", has_text="Not found in Canvas").inner_text()
    with page.expect_download() as download:
        page.get_by_role("link", name="Download the file").click()
    assert download.value.path().read_text(encoding="utf-8").splitlines()[2] == f"One,1,{FIRST},A,8,10,0,,100"
