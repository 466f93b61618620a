"""Students who drop, come back, or change their names."""

import json
import zipfile

import pytest

import autograder
from autograder import InputError
from autograder.bank import load_assignment
from autograder.release.build.building import build_release
from autograder.release.build.handing_out import chosen_seats
from autograder.release.manifest import Release
from autograder.release.roster import read_roster
from tests.places import FIXTURES
from tests.release.homework import Homework, snapshot

ONE, TWO = "one@example.edu", "two@example.edu"
HEADINGS = "name,email,sid,section,status\n"
FIRST, SECOND = f"Sample One,{ONE},701,A,Enrolled\n", f"Sample Two,{TWO},702,B,Enrolled\n"
DROPPED = SECOND.replace("Enrolled", "Dropped")
LATE = "Sample Three,three@example.edu,703,A,Enrolled\n"


def build(homework, rows, **options):
    roster = read_roster([homework.write("roster.csv", HEADINGS + rows)])
    return build_release(load_assignment(homework.assignment), roster, homework.release, pdf=False, **options)


def enrolled(homework):
    return [seat.student.sid for seat in Release.open(homework.release).enrolled]


@pytest.fixture
def homework(tmp_path):
    homework = Homework(tmp_path)
    build(homework, FIRST + SECOND)
    return homework


@pytest.mark.parametrize("rows", [FIRST + DROPPED, DROPPED])
def test_a_dropped_student_is_handed_nothing(homework, rows):
    built = build(homework, rows)
    assert f"Dropped, with their worksheets and records kept: {TWO}." in built.warnings
    release = Release.open(homework.release)
    assert [seat.student.id for seat in chosen_seats(release)] == [ONE]
    assert [each["dropped"] for each in autograder.students(homework.release)] == [False, True]
    for students, sections in (([TWO], []), ([], ["B"])):
        with pytest.raises(InputError, match="dropped the course"):
            chosen_seats(release, students, sections)


def test_a_student_who_comes_back_has_the_same_sheet_and_mark(homework):
    homework.grade(homework.write("two.txt", homework.key(TWO)))
    before = snapshot(homework.release / "handouts")
    build(homework, FIRST + DROPPED)
    assert not build(homework, FIRST + SECOND).added
    assert enrolled(homework) == ["701", "702"] and snapshot(homework.release / "handouts") == before
    assert float(homework.gradebook()[TWO]["score"]) == 10


def test_absence_from_a_roster_changes_nothing_unless_the_roster_is_said_to_be_whole(homework):
    build(homework, DROPPED)
    assert "--drop-absent" in build(homework, LATE).warnings[0]
    assert enrolled(homework) == ["701", "703"]
    build(homework, SECOND + LATE, drop_absent=True)
    assert enrolled(homework) == ["702", "703"]


def test_a_class_of_dropped_students_is_not_issued(tmp_path):
    with pytest.raises(InputError, match="no students but dropped ones"):
        build(Homework(tmp_path), DROPPED)


def test_a_student_whose_name_and_email_change_keeps_their_sheet_link_and_mark(homework):
    key, links = homework.key(ONE), autograder.links(homework.release, "https://ml.example.edu")
    homework.grade(homework.write("one.txt", key))
    for name, email in (("Second Name", "second@example.edu"), ("Third Name", "third@example.edu")):
        built = build(homework, f"{name},{email},701,A,\n" + SECOND)
        assert not built.added and f"is now {name} ({email})" in built.warnings[0]
    for known_as in (ONE, "second@example.edu", "third@example.edu", "701", "Sample One", "Third Name"):
        assert homework.key(known_as) == key
    assert autograder.links(homework.release, "https://ml.example.edu") == links
    row = homework.gradebook()[ONE]
    assert (row["name"], row["email"], float(row["score"])) == ("Third Name", "third@example.edu", 10)


def test_a_manifest_of_format_1_has_everyone_enrolled_and_is_saved_in_todays_format(tmp_path):
    zipfile.ZipFile(FIXTURES / "release-0.1.0.zip").extractall(tmp_path)
    (manifest,) = tmp_path.rglob("release.json")
    old, release = json.loads(manifest.read_bytes()), Release.open(manifest.parents[1])
    assert old["format"] == 1
    assert [(seat.student.id, seat.variant) for seat in release.enrolled] == [
        (seat["student"]["id"], seat["variant"]) for seat in old["seats"]
    ]
    release.save()
    assert json.loads(manifest.read_bytes())["format"] == 3 and Release.open(manifest.parents[1]) == release
