"""The list of assignments, one assignment's hand-ins, and one student's work."""

import csv
import io
import zipfile
from datetime import timedelta

import pytest

from autograder.release.samples.starter import sample_roster
from autograder.web.staff.assignments import hand_ins
from tests.course.term import COURSE, FIRST, SECOND, THIRD, in_days
from tests.web.course.forms import hidden, students_listed
from tests.web.course.site import words

HW1, HW2 = "/teach/assignments/hw1", "/teach/assignments/hw2"
DRAWN = 'title = "Drawn"\n[[problems]]\nuse = "knn-regress"\npoints = 4\n'


@pytest.fixture
def late(term, serve):
    """With two free late days, of which the first student has spent one on hw1. Both essays await a person."""
    term.set_course("free_late_days = 2")
    term.write(
        "roster.csv", f"name,email,section\nSample Zoë,{FIRST},A\nSample Two,{SECOND},B\nSample Three,{THIRD},A\n"
    )
    term.set_assignment("hw1", 'late_penalty = "10%"\nlate_days = 1', due=-20)
    term.set_assignment("hw2", 'late_penalty = "10%"\nattempts = 2', due=-5, essay=True)
    term.build()
    term.hand_in("hw1", FIRST, days=-19.5)
    term.hand_in("hw2", FIRST, days=-2.5)
    term.hand_in("hw2", SECOND, 1, days=-7)
    term.hand_in("hw2", SECOND, 3, days=-6, more={"1d": "88/4", "2a": "<b>Because</b>"})
    return serve(term)


def score(term, name, student):
    return term.course.assignments[name].grade(term.seat(name, student)).score


def history(term, name):
    return term.course.assignments[name].records.history()


def test_lists_and_downloads_have_the_scores_that_the_course_counts(late):
    assistant = late.staff("assistant")
    # Three days late with one free day left loses 20% of 10. The mean is that of 8 and 6.
    first = words(assistant.get("/teach"))
    assert "Sample hw1 Closed" in first
    assert "Sample hw2 Taking late work" in first
    assert "2 of 3 2 students 7 / 14" in first
    assert "3 days late, 1 free 1 8 / 14" in words(assistant.get(HW2))
    views = {
        "": [3, 2, 1],
        "show=missing": [3],
        "show=late": [1],
        "show=look": [2, 1],
        "section=A": [3, 1],
        "q=ZOE": [1],
    }
    assert {view: students_listed(assistant.get(f"{HW2}?{view}")) for view in views} == views
    assert "No student matches" in words(assistant.get(f"{HW2}?q=zoe&section=B"))
    rows = csv.DictReader(io.StringIO(late.staff().get(f"{HW2}/grades.csv").content.decode("utf-8-sig")))
    assert {row["student"]: row["score"] for row in rows} == {FIRST: "8", SECOND: "6", THIRD: ""}
    assert "6 to 8 range" in words(late.staff().get(f"{HW2}/report"))


def test_an_assistant_sees_every_attempt_with_its_key_but_no_private_reason_and_changes_nothing(late):
    assistant, work = late.staff("assistant"), f"{HW2}/students/2"
    late.staff().submit(work, do="extend", days="2", why="A private matter")
    page = assistant.get(work)
    assert "A length is 11." in words(page)
    assert "Answer: 88/4" in words(page)
    assert "Key: 44" in words(page)
    assert "&lt;b&gt;Because" in page.text
    assert "88/4" not in assistant.get(f"{work}?attempt=1").text
    assert f'rel="prev" href="{HW2}/students/3"' in page.text
    assert f'rel="next" href="{HW2}/students/1"' in page.text
    assert 'rel="next"' not in assistant.get(f"{work}?show=missing").text
    assert "A private matter" not in page.text
    assert 'name="why"' not in page.text + assistant.get(HW2).text
    assert "A private matter" in late.staff().get(work).text
    assert "Key: 55" in words(assistant.get(f"{HW2}/students/3"))
    for path in ("/teach/issue", HW2, work, f"{HW2}/files", f"{HW2}/settings", f"{HW2}/open", f"{HW2}/log/1/undo"):
        assert assistant.submit(path, do="excuse", student="2", why="No").status_code == 403
    for path in ("grades.csv", "report", "regrade", "regrade/preview", "settings", "log", "log/1/undo"):
        assert assistant.get(f"{HW2}/{path}").status_code == 403
    assert len(history(late.term, "hw2").changes) == 1


def test_ticked_students_are_extended_or_excused_and_one_can_be_taken_back(late, monkeypatch):
    me, term = late.staff(), late.term
    monkeypatch.setattr(hand_ins, "_REPRINTED_AT_ONCE", 1)
    for fields, said in (
        ({"student": []}, "Tick at least one student"),
        ({"why": ""}, "Give a reason"),
        ({"days": "1e9"}, "should be a whole number"),
        ({"until": "2031-01-01T10:00"}, "not both"),
        ({"days": "", "until": "2001-01-01T10:00"}, "is not after the due date"),
    ):
        refused = me.submit(HW2, **{"student": ["1", "3"], "do": "extend", "days": "3", "why": "Typed"} | fields)
        assert (refused.status_code, said in refused.text) == (422, True)
    assert 'value="Typed"' in refused.text
    assert refused.text.count(" checked") == 2
    assert not history(term, "hw2").changes

    done = me.submit(HW2, student=["1", "3"], do="extend", days="3", attempts="1", why="A storm")
    assert "Gave 2 students an extension" in done.text
    assert score(term, "hw2", FIRST) == 10
    own, usual = (history(term, "hw2").policy_for(each) for each in (THIRD, SECOND))
    assert (own.attempts, usual.attempts) == (3, 2)
    assert abs(own.due - usual.due - timedelta(days=3)) <= timedelta(hours=1)  # the clocks may have changed
    handout = term.course.assignments["hw2"].records.release.folders.handout(term.seat("hw2", THIRD))
    assert term.course.local_text(own.due) in (handout / "worksheet.html").read_text()

    me.submit(HW2, student=["1", "2"], do="excuse", why="Ill")
    me.submit(f"{HW2}/students/1", do="unexcuse", why="The wrong student")
    assert (score(term, "hw2", FIRST), score(term, "hw2", SECOND)) == (10, None)
    assert {each.who for each in history(term, "hw2").changes} == {me.member.signature}


def test_an_override_never_replaces_what_its_page_did_not_show(each_term, serve):
    term, work = each_term, f"{HW1}/students/1"
    term.build()
    term.hand_in("hw1", FIRST, 3)
    site = serve(term)
    one, other = site.staff(), site.staff(number=2)
    page = one.get(work)
    fourth, fifth, total = (hidden(page, f'value="{part}"') for part in ("1.times4", "1.times5", "total"))
    assert "from 0 to 2" in one.submit(work, **fourth, points="3", why="Too many").text
    other.submit(work, **fourth, points="1", why="Half right")
    assert one.submit(work, **total, points="9", why="Stale").status_code == 422
    refused = one.submit(work, **fourth, points="2", comment="My comment", why="All right")
    assert "Sample Instructor 2" in words(refused).partition("changed this mark")[0]
    assert refused.text.count('value="My comment"') == 1
    assert score(term, "hw1", FIRST) == 7
    one.submit(work, **fifth, points="0.5", why="Another part")
    one.submit(work, **hidden(refused, 'value="1.times4"'), points="2", why="Seen")
    assert score(term, "hw1", FIRST) == 8.5

    total = hidden(one.get(work), 'value="total"')
    term.hand_in("hw1", FIRST, 1, days=0.01)
    refused = one.submit(work, **total, points="9", why="For the first attempt")
    assert "Other work counts now" in refused.text
    one.submit(work, **hidden(refused, 'value="total"'), points="9", why="Seen")
    assert score(term, "hw1", FIRST) == 9


def test_a_reissue_names_the_instructor_and_is_not_repeated_by_a_second_click(each_term, serve):
    term, work = each_term, f"{HW1}/students/1"
    term.set_course(end="[defaults]\nattempts = 2")
    term.write("hw1.toml", DRAWN)
    term.build()
    me, old = serve(term).staff(), term.seat("hw1", FIRST).variant
    term.write("course.toml", COURSE.replace("Sample Course", "Renamed") + "[defaults]\nattempts = 5")
    form = hidden(me.get(work), 'value="reissue"')
    assert "has a new sheet" in me.submit(work, **form, why="Saw the key").text
    assert "nothing was done" in me.submit(work, **form, why="Saw the key").text
    assert term.seat("hw1", FIRST).replaced == (old,)
    assert [(each.who, each.why) for each in history(term, "hw1").changes] == [(me.member.signature, "Saw the key")]
    term.write("hw1.toml", "no longer TOML")
    other = f"{HW1}/students/2"
    assert "has a new sheet" in me.submit(other, **hidden(me.get(other), 'value="reissue"'), why="Also").text
    assert (
        "fixed data"
        in me.submit(f"{HW2}/students/1", **form | {"variant": term.seat("hw2", FIRST).variant}, why="x").text
    )


def test_uploads_are_marked_once_and_unusable_files_are_kept(each_term, serve):
    term, archive = each_term, io.BytesIO()
    term.build()
    with zipfile.ZipFile(archive, "w") as writing:
        writing.writestr("a.txt", f"student: {FIRST}\n1a: 7\n1b: 14\n")
        writing.writestr(f"{THIRD}.txt", "<script>my essay</script>")
    files = [("files", ("class.zip", archive.getvalue())), ("files", ("../../b.txt", f"student: {SECOND}\n1a: 7\n"))]
    site = serve(term)
    me, store = site.staff(), term.course.assignments["hw1"].records.store
    assert "Choose the files" in me.submit(f"{HW1}/files").text
    for _ in range(2):
        assert "Marked the work of 2 students" in me.submit(f"{HW1}/files", files).text
    assert (score(term, "hw1", FIRST), score(term, "hw1", SECOND), store.count_attempts()) == (4, 2, 2)
    (kept,) = store.refused_files()
    assistant = site.staff("assistant")
    assert kept.source == f"class.zip/{THIRD}.txt"
    assert kept.source in assistant.get(f"{HW1}/files").text
    assert students_listed(assistant.get(f"{HW1}?show=look")) == [3]
    download = assistant.get(f"{HW1}/files/{kept.digest}")
    assert download.content == b"<script>my essay</script>"
    assert download.headers["content-disposition"].startswith("attachment")
    report = me.get(f"{HW1}/report").text
    assert f'href="{HW1}"' in report and 'href="/teach/gradebook"' in report and report.count("<html") == 1
    assert "<code>autograder" not in report


def test_a_new_course_has_first_steps_and_issues_what_it_lists(term, serve, monkeypatch):
    monkeypatch.setattr("autograder.release.build.building.find_engine", lambda: None)
    term.set_course(end=f"[opens]\nexam = {in_days(3).isoformat()}")
    term.write("hw3.toml", "not TOML")
    site = serve(term)
    page = words(site.staff().get("/teach"))
    assert "First steps" in page
    assert page.count("Not yet issued") == 4
    assert "Issue the sheets" not in site.staff("assistant").get("/teach").text
    page = words(site.staff().submit("/teach/issue"))
    assert "Issued 3 assignments. hw3 could not be issued." in page
    assert str(term.root) not in page
    assert (page.count("Not yet issued"), page.count("Scheduled")) == (1, 1)


def test_a_long_list_is_paged(term, serve):
    term.write("course.toml", 'title = "Large"\n[[groups]]\nname = "All"\nweight = 100\nassignments = ["hw1.toml"]')
    term.write("roster.csv", sample_roster(52))
    term.build()
    me = serve(term).staff()
    first = me.get(f"{HW1}?show=missing&page=nonsense")
    assert students_listed(first) == list(range(1, 51))
    assert 'href="?show=missing&amp;page=2"' in first.text
    assert students_listed(me.get(f"{HW1}?page={'9' * 30}")) == [51, 52]


def test_a_refusal_keeps_the_sites_navigation_for_someone_signed_in(site):
    missing, forbidden = site.staff().get("/teach/assignments/none"), site.staff("assistant").get("/teach/gradebook")
    assert (missing.status_code, forbidden.status_code) == (404, 403)
    assert "Gradebook Bank Log Settings Nothing here The course has no such assignment." in words(missing)
    assert "Sign out Assignments Marking Requests Not open Only an instructor can do this." in words(forbidden)
