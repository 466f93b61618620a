"""`course build`: the course's file, and following its roster."""

import json
import shutil

import pytest

import autograder
from autograder.course import building
from autograder.release.build.building import build_release
from autograder.release.samples.starter import sample_roster
from tests.course.term import COURSE, FIRST, SECOND, THIRD, answers
from tests.release.homework import snapshot


def grade_file(term, name, student, right):
    lines = "".join(f"{label}: {text}\n" for label, text in answers(name, right).items())
    term.run("grade", term.root / "releases" / name, term.write("../in.txt", f"student: {student}\n{lines}"))


def test_releases_graded_by_their_own_commands_add_up(term):
    term.run("course", "build", term.root, "--no-pdf")
    for name, right in (("hw1", 5), ("hw2", 3), ("hw3", 1), ("exam", 4)):
        grade_file(term, name, FIRST, right)
        grade_file(term, name, SECOND, right)
    term.run("excuse", term.root / "releases" / "hw1", SECOND, "--why", "Ill")
    totals = {student: row["total"] for student, row in term.grades().items()}
    assert totals == {FIRST: 0.6 * 80 + 0.4 * 80, SECOND: 0.6 * 60 + 0.4 * 80, THIRD: 0}
    assert autograder.course_grades(term.root) == list(term.grades().values())
    assert [path.relative_to(term.root).as_posix() for path in term.root.rglob("*.sqlite")] == [
        "private/records.sqlite"
    ]


def test_building_again_changes_no_release(term):
    assert autograder.build_course(term.root, pdf=False) == {
        "built": ["hw1", "hw2", "hw3", "exam"],
        "students": 3,
        "warnings": [],
    }
    before = snapshot(term.root / "releases")
    assert autograder.build_course(term.root, pdf=False)["warnings"] == []
    assert snapshot(term.root / "releases") == before


def test_joins_drops_returns_and_new_names_keep_sheets_and_marks(each_term):
    term, header = each_term, "name,email,student id\n"
    term.write("roster.csv", f"{header}Sample One,{FIRST},701\nSample Two,{SECOND},702\n")
    term.build()
    term.hand_in("exam", FIRST, 5)
    term.hand_in("exam", SECOND, 3)
    variant = term.seat("exam", FIRST).variant

    term.write("roster.csv", f"{header}Sample Three,{THIRD},703\nSample Renamed,renamed@example.edu,701\n")
    assert term.build().enrolment.summary == "1 joined, 1 dropped, 1 updated"
    assert {row["name"]: row["total"] for row in term.grades().values()} == {"Sample Renamed": 40, "Sample Three": 0}
    assert term.seat("exam", "renamed@example.edu").variant == variant

    term.write("roster.csv", f"{header}Sample Two,{SECOND},702\n")
    assert term.build().enrolment.summary == "2 dropped, 1 returned"
    assert {student: row["total"] for student, row in term.grades().items()} == {SECOND: 24}


def test_an_assignment_added_later_is_issued_and_a_changed_one_holds_up_no_other(term):
    term.write("course.toml", COURSE.replace(', "hw3.toml"', ""))
    term.build()
    term.write("course.toml", COURSE)
    term.write("hw1.toml", (term.root / "hw2.toml").read_text())
    term.write("roster.csv", sample_roster(4))
    said = term.run("course", "build", term.root, "--no-pdf", succeeds=False).stderr
    assert "hw1 was not built" in said and "has changed" in said
    assert list(term.grades()["student04@example.edu"]["assignments"]) == ["hw2", "hw3", "exam"]


def test_assignments_take_the_courses_zone_and_defaults_unless_they_have_their_own(term):
    term.set_course(end="[defaults]\nattempts = 2\nlate_penalty = 0.1")
    term.set_assignment("hw1", 'due = "2031-02-03 17:00"\nattempts = 5')
    assert term.build().warnings == ()
    first, second = (autograder.settings(term.root / "releases" / name) for name in ("hw1", "hw2"))
    assert (first["due"], first["attempts"], first["late_penalty"]) == ("2031-02-03T17:00:00-05:00", 5, 0.1)
    assert second["attempts"] == 2


def test_a_course_that_is_moved_keeps_its_marks_and_a_copy_has_its_own(term, tmp_path):
    term.run("course", "build", term.root, "--no-pdf")
    grade_file(term, "exam", FIRST, 5)
    original, term.root = term.root, shutil.copytree(term.root, tmp_path / "copy")
    grade_file(term, "exam", SECOND, 5)
    assert [row["total"] for row in term.grades().values()] == [40, 40, 0]
    term.root = original.rename(tmp_path / "moved")
    assert [row["total"] for row in term.grades().values()] == [40, 0, 0]


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("drop_lowest", "drop_lowst", "drop_lowst: there is no such setting"),
        ("weight = 60", 'weight = "most"', "it should be a number"),
        ("weight = 60", "weight = -1", "0 or more"),
        ("drop_lowest = 1", "drop_lowest = -1", "drop_lowest"),
        ('"exam.toml"', '"old/HW1.toml"', "'hw1' is listed twice"),
        ('name = "Exam"', 'name = "homework"', "listed twice"),
        ("New_York", "Nowhere", "no zone named"),
        ('"roster.csv"', '"class.csv"', "class.csv does not exist"),
        ('"exam.toml"', '"exm.toml"', "Did you mean"),
        ('["exam.toml"]', '["exam.toml"]\n[opens]\nhw9 = 2031-01-01', "opens.hw9: no group has"),
        ('["exam.toml"]', '["exam.toml"]\n[opens]\nhw1 = "Monday"', "opens.hw1: write the time as"),
        ('["exam.toml"]', '["exam.toml"]\n[defaults]\natempts = 2', "Did you mean 'attempts'"),
        ('["exam.toml"]', '["exam.toml"]\n[[accommodations]]\nstudent = "nobody"', "no student 'nobody'"),
    ],
)
def test_a_fault_in_the_file_is_named(term, old, new, cause):
    term.write("course.toml", COURSE.replace(old, new))
    assert cause in term.run("course", "build", term.root, "--no-pdf", succeeds=False).stderr


def test_a_file_from_a_word_processor_reads_and_edits_as_a_clean_one(term):
    saved = COURSE.replace('"Sample Course"', "“Sample Course”").replace("= 60", '= "60%"').replace("\n", "\r\n")
    (term.root / "course.toml").write_bytes(saved.encode("utf-8-sig"))
    term.build()
    term.course.edit_file(lambda table: table.update(free_late_days=2), "a test", "Give late days")
    file = term.course.file
    assert (file.title, file.groups[0].weight, file.free_late_days) == ("Sample Course", 60, 2)


def test_links_stay_until_they_are_revoked(term):
    term.build()

    def links():
        lines = term.run("course", "links", term.root, "--json").stdout.splitlines()
        return [json.loads(line)["link"] for line in lines]

    before = links()
    assert links() == before and len(set(before)) == 3
    printed = term.run("course", "revoke", term.root, SECOND).stdout
    assert [new == old for new, old in zip(links(), before, strict=True)] == [True, False, True]
    assert links()[1] in printed


def test_the_sites_builds_make_pdfs_only_where_there_were_some_or_paper_needs_them(term, monkeypatch):
    asked = {}

    def without_tex(assignment, roster, root, *, pdf, **options):
        asked[root.name] = pdf
        return build_release(assignment, roster, root, pdf=False, **options)

    monkeypatch.setattr(building, "build_release", without_tex)
    term.set_assignment("exam", 'answers = "paper"')
    building.build_as_before(term.course, "a test", only=["hw1"])
    assert asked == {"hw1": True}
    building.build_as_before(term.course, "a test", only=["hw1", "hw2", "exam"])
    assert asked == {"hw1": False, "hw2": False, "exam": True}
    (next((term.root / "releases/hw1/handouts").iterdir()) / "worksheet.pdf").touch()
    building.build_as_before(term.course, "a test", only=["hw1", "hw2", "hw3"])
    assert asked == {"hw1": True, "hw2": False, "hw3": True, "exam": True}
