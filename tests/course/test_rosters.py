"""Loading a class into a course."""

import pytest

from autograder.core.errors import StaffError
from autograder.course.people.roster_file import parse_roster, roster_csv
from autograder.course.people.rosters import load_roster, plan_roster
from autograder.release.roster import Roster, Student, read_roster
from tests.course.term import FIRST, SECOND, THIRD

NEW = Student("new@example.edu", "Sample Newcomer", "new@example.edu")
ODD_NAMES = (
    *("Example, Zoë", 'Sample "Sam" O\'Name', "a;b;c", "a|b", "例子 样本", "# One", "Total", "Total: 5", "3 students"),
    *("=1+1", "'=1+1", '="x"', "'007", "-Sample", "@sample", "＝1", "Name", "Null", "sep=;", "<table>", "\\input{x}"),
)


def enrolled(term):
    return [person.student.id for person in term.course.people.enrolled]


@pytest.mark.parametrize("name", ODD_NAMES)
def test_the_file_reads_back_as_the_same_students(name):
    students = (
        Student(name, name),
        Student("a@example.edu", name, "a@example.edu", "0071", "a", "41", "Lab 1, Lab 2"),
        Student("urn:lms:7", lms_id="urn:lms:7"),
    )
    for some in (students, *([each] for each in students)):
        assert parse_roster(roster_csv(some), "It").students == tuple(some)


def test_a_whole_roster_replaces_the_files_and_issues_sheets(term):
    earlier = (term.root / "roster.csv").read_bytes()
    term.write("lab.csv", earlier.decode())
    term.write("course.toml", (term.root / "course.toml").read_text().replace('"roster.csv"', '["lab.csv"]'))
    term.build()
    kept = [term.course.people.find(each).student for each in (FIRST, THIRD)]
    built = load_roster(term.course, Roster([*kept, NEW]), "a test")
    assert (built.enrolment.summary, built.faults) == ("1 joined, 1 dropped", {})
    assert enrolled(term) == [each.id for each in read_roster([term.root / "roster.csv"]).students]
    assert (enrolled(term), term.course.file.roster) == ([FIRST, THIRD, NEW.id], ["roster.csv"])
    assert [each.read_bytes() for each in (term.root / "private" / "rosters").iterdir()] == [earlier]
    assert term.seat("exam", NEW.id) and term.seat("exam", SECOND).dropped
    assert not list(term.root.rglob("*.pdf"))
    assert term.build().enrolment.summary == ""


def test_a_preview_that_is_out_of_date_changes_nothing(term):
    term.build()
    whole = Roster([term.course.people.find(FIRST).student])
    digest = plan_roster(term.course.people, whole).digest
    load_roster(term.course, Roster([NEW]), "a test", whole=False)
    with pytest.raises(StaffError, match="changed since this preview"):
        load_roster(term.course, whole, "a test", previewed=digest)
    assert enrolled(term) == [FIRST, SECOND, THIRD, NEW.id]
