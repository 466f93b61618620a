"""Beginning a course: the ready term, an adopted release, and next term's copy."""

import zipfile
from contextlib import closing
from datetime import datetime

import tomllib

import autograder
from autograder.course.people import staff
from autograder.release.samples.starter import sample_roster
from tests.course.term import COURSE, FIRST, SECOND, THIRD, Term
from tests.places import FIXTURES
from tests.release.homework import snapshot
from tests.release.records.course import ASSIGNMENT, RIGHT, SLIP
from tests.release.records.course import Course as LoneRelease
from tests.web.course.site import words


def adopt(term, release, *options, succeeds=True):
    return term.run("course", "adopt", term.root, release, "--group", "Exam", "--no-pdf", *options, succeeds=succeeds)


def test_the_demo_is_a_whole_term_in_its_fourth_week(term, tmp_path):
    term.root = tmp_path / "demo"
    assert "16 assignments" in term.run("course", "demo", term.root, "--students", "1").stdout
    (row,) = term.grades().values()
    states = [each["status"] for each in row["assignments"].values()]
    assert states == ["marked", "review", "missing", *["pending"] * 13]
    assert row["free_late_days_left"] == 2 and 50 < row["total"] < 100
    assert [each.has_opened for each in term.course.assignments.values()] == [True] * 4 + [False] * 12


def test_a_new_course_is_served_with_no_roster_and_invites_its_instructor(term, serve, tmp_path):
    term.root = tmp_path / "new"
    term.run("course", "init", term.root)
    assert "a course already" in term.run("course", "init", term.root, succeeds=False).stderr
    site = serve(term)
    link = term.run("course", "invite", term.root, "--url", site.address).stdout.strip()
    assert "Make your instructor account" in words(site.client.get(link))
    member = site.staff().member
    reset = term.run("course", "invite", term.root, member.email.upper()).stdout.strip()
    assert staff.invitation(term.course, reset.rpartition("/")[2]).member == member


def test_an_adopted_release_keeps_its_marks_log_and_links_under_other_ids(each_term, serve, tmp_path):
    lone, term = LoneRelease(tmp_path / "lone"), each_term
    lone.write("assignment.toml", ASSIGNMENT)
    lone.write("roster.csv", "name,student id\nSample Student 01,701\nSample Student 02,702\n")
    lone.build()
    lone.hand_in("701", RIGHT)
    lone.hand_in("702", SLIP)
    autograder.override(lone.release, "701", "2a", 3, why="Read")
    grades, log = autograder.grades(lone.release), autograder.log(lone.release)
    rows = (f"Sample Student 0{n},{email},70{n}\n" for n, email in enumerate((FIRST, SECOND, THIRD), 1))
    term.write("roster.csv", "name,email,student id\n" + "".join(rows))
    term.build()
    site = serve(term)
    old = autograder.links(lone.release, site.address)

    adopt(term, lone.release, "--name", "quiz")
    moved = term.root / "releases" / "quiz"
    assert not lone.release.exists() and autograder.grades(moved)[:2] == grades and autograder.log(moved) == log
    assert [row["assignments"]["quiz"]["score"] for row in term.grades().values()] == [9, 4, 0]
    assert "9 / 10" in words(site.client.get(old["students"]["701"]))
    assert "9 / 10" in words(site.client.get(site.sheet("quiz", FIRST)))
    assert site.token(FIRST) not in site.client.get(old["students"]["701"]).text
    assert site.client.get(old["staff"]).status_code == 200
    assert "course's database" in term.run("database", moved).stdout
    assert term.build().warnings == ()


def test_a_release_of_the_first_version_is_adopted_with_its_own_class(term, tmp_path):
    with zipfile.ZipFile(FIXTURES / "release-0.1.0.zip") as archive:
        archive.extractall(tmp_path / "old")
    release = next((tmp_path / "old").rglob("release.json")).parents[1]
    scores = {each["student"]: each["score"] for each in autograder.grades(release) if each["score"] is not None}
    (term.root / "roster.csv").unlink()
    adopt(term, release, "--name", "old", "--assignment", tmp_path / "old" / "assignment.toml")
    kept = {student: row["assignments"]["old"]["score"] for student, row in term.grades().items()}
    assert scores and scores.items() <= kept.items()


def test_what_cannot_be_adopted_is_left_as_it_was(term, tmp_path):
    lone = LoneRelease(tmp_path / "lone")
    lone.write(
        "problems/own.toml",
        'family = "custom"\n[data]\nstatement = "One."\nparts = [{ id = "n", prompt = "It.", answer = "1" }]',
    )
    lone.write("assignment.toml", 'title = "Quiz"\n[[problems]]\nuse = "problems/own.toml"')
    lone.build()
    before, whole = snapshot(lone.folder), ("--assignment", lone.assignment)
    assert "Add --assignment" in adopt(term, lone.release, succeeds=False).stderr
    assert (
        "already has an assignment named" in adopt(term, lone.release, *whole, "--name", "HW1", succeeds=False).stderr
    )
    assert "cannot name" in adopt(term, lone.release, *whole, "--name", "../up", succeeds=False).stderr
    term.write("roster.csv", "name,email\nSample Other,other@example.edu\n")
    assert "on the course's roster" in adopt(term, lone.release, *whole, succeeds=False).stderr
    assert snapshot(lone.folder) == before and (term.root / "course.toml").read_text() == COURSE
    term.write("roster.csv", sample_roster(4))
    adopt(term, lone.release, *whole)
    assert len(autograder.students(term.root / "releases" / "release")) == 4


def test_next_terms_copy_has_the_rules_in_force_and_nothing_of_the_class(each_term, serve, tmp_path):
    term, new = each_term, tmp_path / "next"
    term.set_course(end=f'[opens]\nhw1 = "2031-01-06 09:00"\n[[accommodations]]\nstudent = "{FIRST}"\ndays = 2')
    term.set_assignment("hw1", "due = 2031-01-13T17:00:00")
    term.write("hw2.toml", 'title = "Two"\n[[problems]]\nuse = "problems/own.toml"')
    term.write("problems/own.toml", 'family = "least-squares"\n[data]\ncsv = "points.csv"')
    term.write("problems/points.csv", "x,y\n1,2\n2,3\n3,7\n")
    term.write("marks.csv", f"{FIRST},10\n")
    term.build()
    term.editor("exam").settings({"due": "2031-02-03 12:00", "attempts": 1})
    term.hand_in("exam", FIRST)
    old_sheet = serve(term).sheet("exam", FIRST)

    term.run("course", "copy", term.root, new, "--weeks-later", "26")
    copied = snapshot(new)
    assert copied.keys() == {
        "course.toml",
        "hw1.toml",
        "hw2.toml",
        "hw3.toml",
        "exam.toml",
        "problems/own.toml",
        "problems/points.csv",
    }
    assert b"student01" not in b"".join(copied.values()) and b"# A comment" in copied["course.toml"]
    assert tomllib.loads(copied["course.toml"].decode())["opens"] == {"hw1": "2031-07-07 09:00"}
    assert tomllib.loads(copied["hw1.toml"].decode())["due"] == datetime(2031, 7, 14, 17)

    with closing(Term(tmp_path / "unused", term.url)) as later:
        later.root = new
        later.write("roster.csv", sample_roster(3))
        later.build()
        exam = autograder.settings(new / "releases" / "exam")
        assert (exam["due"], exam["attempts"]) == ("2031-08-04T12:00:00-04:00", 1)
        assert later.grades()[FIRST]["assignments"]["exam"]["status"] == "pending"
        assert serve(later).client.get(old_sheet).status_code == 404
    assert term.grades()[FIRST]["assignments"]["exam"]["score"] == 10
