"""A student's course page: what it tells them, and what it must not."""

import re
from contextlib import closing

from autograder.release.changes.hand_marks import HandMark
from autograder.release.manifest import Folders
from autograder.release.records.links import student_links
from autograder.release.samples.starter import sample_roster
from tests.course.term import FIRST, SECOND, Term, in_days
from tests.web.course.site import words

LATE = 'late_penalty = "10%"\nlate_days = 5\n'


def section(reply, name):
    found = re.search(rf'<section id="{name}".*?(?=<section id=|</main>)', reply.text, re.DOTALL)
    return " ".join(re.sub(r"<[^>]*>", " ", found[0]).split())


def test_open_work_comes_soonest_first_by_the_students_own_dates(term, serve):
    term.set_course(end=f'[opens]\nexam = {in_days(2).isoformat()}\n[[accommodations]]\nstudent = "{SECOND}"\ndays = 1')
    term.set_assignment("hw1", "attempts = 3", due=6)
    term.set_assignment("hw2", due=3)
    term.set_assignment("hw3", LATE, due=-1.5)
    term.build()
    term.hand_in("hw1", FIRST)
    term.editor("hw2").extend([FIRST], None, 5, 0)
    site = serve(term)
    first, second = (site.client.get(site.home(each)) for each in (FIRST, SECOND))
    assert re.findall(r"Open Sample (\w+)", section(first, "open")) == ["hw3", "hw1", "hw2"]
    assert re.findall(r"Open Sample (\w+)", section(second, "open")) == ["hw3", "hw2", "hw1"]
    assert re.search(r"hw3 Not handed in 2 days late .* hw1 Handed in .* 2 attempts left", section(first, "open"))
    assert [section(each, "open").count("with your extra time") for each in (first, second)] == [1, 3]
    assert "Sample exam" not in first.text
    assert "Student 02" not in first.text
    assert site.client.get(f"{site.home(FIRST)}/regrade/exam/1a").status_code == 404
    assert site.client.get(f"/my/{'a' * 32}").status_code == 404


def test_days_are_counted_down_only_to_a_due_date_that_is_near(term, serve):
    term.set_assignment("hw1", due=6)
    term.set_assignment("hw2", due=26_000)
    term.build()
    site = serve(term)
    said = section(site.client.get(site.home(FIRST)), "open")
    assert re.search(r"hw1 Not handed in Due in [567] days", said) and said.count("Due in") == 1
    assert re.search(r"hw2 Not handed in Due 2\d{3}-", said)


def test_the_total_is_written_out(term, serve):
    term.set_course("free_late_days = 1", "[letters]\nA = 90\nB = 70\nC = 0")
    for name in ("hw1", "hw2", "hw3", "exam"):
        term.set_assignment(name, LATE, due=-10)
    term.build()
    term.hand_in("hw1", FIRST, 5, days=-8.5)  # two days late, of which one is free
    term.hand_in("hw2", FIRST, 4, days=-11)
    term.hand_in("exam", FIRST, 3, days=-11)
    term.editor("exam").excuse([SECOND])
    site = serve(term)
    reply = site.client.get(site.home(FIRST))
    for said in (
        "Sample hw1 2 days late, using 1 free late day. 9 / 10",
        "Sample hw3 Missing Dropped 0 / 10",
        "(90% + 80%) ÷ 2 = 85%",
        "( 60 × 85% + 40 × 60% ) ÷ 100 = 75% , which earns B",
        "A from 90% B from 70%",
    ):
        assert said in section(reply, "total")
    assert "0 of 1 left" in words(reply)
    assert f'href="{site.sheet("hw1", FIRST)}/receipts/1">Feedback' in reply.text
    excused = section(site.client.get(site.home(SECOND)), "total")
    assert "Sample exam Excused" in excused
    assert "( 60 × 0% ) ÷ 60 = 0%" in excused


def test_the_page_is_the_same_whatever_the_hidden_marks_are(term, serve):
    """Each student's best attempt is a different one, and only one of the two is late."""
    term.set_course("free_late_days = 3")
    term.set_assignment("hw1", f'{LATE}counts = "best"', due=-1.5)
    term.set_assignment("hw2", 'show_marks = "never"', due=-1)
    term.build()
    for student, (early, late) in {FIRST: (4, 1), SECOND: (2, 5)}.items():
        term.hand_in("hw1", student, early, days=-2)
        term.hand_in("hw1", student, late)
        term.hand_in("hw2", student, early, days=-2)
    site = serve(term)

    def seen(student, path):
        reply = site.client.get(site.home(student) + path)
        return reply.status_code, re.sub(r"Sample Student 0\d", "", reply.text.replace(site.token(student), ""))

    for path in ("", "/practice", "/practice/hw1/1", "/regrade/hw1/1c", "/regrade/hw2/1c"):
        assert seen(FIRST, path) == seen(SECOND, path)
    assert "1 of 3 left" in seen(FIRST, "")[1]


def test_what_late_work_is_said_to_cost_does_not_tell_an_earlier_assignments_best_attempt(term, serve):
    """The second student's best attempt at hw1 is the late one, so they have one free day left, and the first has 3."""
    term.set_course("free_late_days = 3")
    term.set_assignment("hw1", f'{LATE}counts = "best"', due=-1.6)
    term.set_assignment("hw2", LATE, due=-1.5)
    term.build()
    site, told = serve(term), []
    for student, late in {FIRST: 1, SECOND: 5}.items():
        term.hand_in("hw1", student, 3, days=-2)
        term.hand_in("hw1", student, late)
        term.hand_in("hw2", student, 3, days=-2)
        sheet = site.sheet("hw2", student)
        notice = re.search(r"Work handed in now is 2 days late, .*? less\.", words(site.client.get(sheet)))[0]
        asked = site.client.post(sheet, data={"answer:1.times1": "11", "late": "0"})
        term.hand_in("hw2", student, 4)
        covered = re.search(r"with (\d) covered", words(site.client.get(f"{sheet}/receipts/2")))[1]
        told.append((notice, asked.status_code, covered))
        assert "uses 1 of the 1 free late day" in notice and asked.json()["detail"] == notice
    assert told[0] == told[1] and told[0][1:] == (409, "1")


def test_late_work_on_a_new_sheet_does_not_tell_the_old_sheets_best_attempt(term, serve):
    drawn = '[[problems]]\nuse = "kernel-values"'
    term.write("hw1.toml", f'title = "Sample"\ndue = {in_days(-1.5).isoformat()}\n{LATE}counts = "best"\n{drawn}')
    term.build()
    assignment = term.course.assignments["hw1"]
    for student, best_day in {FIRST: -2, SECOND: 0}.items():
        for day in (-2, 0):
            work = assignment.records.release.key(student).encode() if day == best_day else {"1a": "12345"}
            assignment.hand_in(term.seat("hw1", student), work, "The form", in_days(day))
        term.run("reissue", term.root / "releases" / "hw1", student, "--no-pdf")
    site = serve(term)
    pages = (site.client.get(site.sheet("hw1", each)).text for each in (FIRST, SECOND))
    first, second = (re.search(r'<div class="late">.*?</div>', each, re.DOTALL)[0] for each in pages)
    assert first == second and "even if it scores less" in first and "checkbox" in first


def test_the_page_reads_no_classmates_sheet(tmp_path, serve, monkeypatch):
    with closing(Term(tmp_path / "course")) as term:
        term.write("roster.csv", sample_roster(6))
        for name, due in (("hw1", -1), ("hw2", 1)):
            drawn = '[[problems]]\nuse = "kernel-values"\npoints = 5'
            term.write(f"{name}.toml", f'title = "Sample {name}"\ndue = {in_days(due).isoformat()}\n{drawn}')
        term.build()
        term.course.assignments["hw1"].hand_in(term.seat("hw1", FIRST), {"1a": "12345"}, "The form", in_days(-2))
        site, read, reading = serve(term), [], Folders.sheet
        for each in site.app.state.course.assignments.values():
            each.records.history()  # opening a release reads one sheet, for the version of its rules
        monkeypatch.setattr(Folders, "sheet", lambda *given, **more: read.append(given[1]) or reading(*given, **more))
        assert "/practice/hw1/1" in site.client.get(site.home(FIRST)).text
        assert set(read) == {term.seat("hw1", FIRST).variant}


def test_a_sheets_pages_lead_back_but_not_from_a_releases_own_link(term, serve):
    term.set_assignment("hw1", 'show_solutions = "after-due"', due=-1)
    term.build()
    term.hand_in("hw1", FIRST, 3, days=-2)
    site = serve(term)
    own = student_links(term.course.assignments["hw1"].records, [term.seat("hw1", FIRST)], site.address)[FIRST]
    for path in ("", "/receipts/1", "/solution"):
        assert f'href="{site.home(FIRST)}"' in site.client.get(site.sheet("hw1", FIRST) + path).text
        old = site.client.get(own + path)
        assert (old.status_code, "/my/" in old.text, site.token(FIRST) in old.text) == (200, False, False)


def test_a_sheet_tells_of_free_late_days_and_extra_time(term, serve):
    term.set_course("free_late_days = 2", f'[[accommodations]]\nstudent = "{SECOND}"\ndays = 2')
    term.set_assignment("hw1", LATE, due=-0.5)
    term.build()
    site = serve(term)
    late, in_time = (words(site.client.get(site.sheet("hw1", each))) for each in (FIRST, SECOND))
    assert "Late work loses 10% a day, after the 2 free late days that you have for it." in late
    assert "there is no penalty" in late
    assert ["With your extra time." in each for each in (late, in_time)] == [False, True]
    assert "Work handed in now" not in in_time


def test_a_sheet_promises_no_late_day_after_it_closes(term, serve):
    term.set_course("free_late_days = 3")
    term.set_assignment("hw1", 'late_penalty = "10%"\nlate_days = 2', due=1)
    term.set_assignment("hw2", "attempts = 3", due=-1)
    term.build()
    term.hand_in("hw2", FIRST, days=-2)
    site = serve(term)
    sheet = words(site.client.get(site.sheet("hw1", FIRST)))
    assert "uses one of your free late days for each day, and loses nothing. It closes after" in sheet
    assert "3 free late days" not in sheet
    for path in ("", "/receipts/1"):  # nor any attempt
        assert not re.search(r"(attempts|of 3) left", words(site.client.get(site.sheet("hw2", FIRST) + path)))


def test_a_written_answer_joins_the_total_once_it_is_marked(term, serve):
    term.set_assignment("exam", 'show_marks = "now"', due=1, essay=True)
    term.set_assignment("hw1", 'show_marks = "now"', due=1)
    term.build()
    term.hand_in("hw1", FIRST)
    term.hand_in("exam", FIRST, more={"2a": "Because."})
    site = serve(term)
    reply = site.client.get(site.home(FIRST))
    assert "Total so far 100%" in words(reply)
    assert "so it is not in your total yet. 10 / 14" in section(reply, "marks")
    receipt = site.client.get(site.sheet("exam", FIRST) + "/receipts/1")
    assert "– / 4" in words(receipt)
    term.editor("exam").override([HandMark(FIRST, "2a", "0.5")])
    assert "Total so far 90%" in words(site.client.get(site.home(FIRST)))  # 60 × 1 + 40 × 10.5 / 14
