"""Change who is in the class: from an upload, from the LMS, or one student at a time."""

import hashlib
from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

from autograder.core.errors import StaffError
from autograder.core.formula.text import counted
from autograder.course.building import BuiltCourse, build_as_before
from autograder.course.course import Course
from autograder.course.gradebook.book import class_rows
from autograder.course.people.roster_file import parse_roster, roster_csv
from autograder.course.people.students import Enrolment, People, Person, enrol, plan_enrolment
from autograder.files.paths import write_atomically
from autograder.release.build.seating import recognised
from autograder.release.manifest import Seat
from autograder.release.records.store import now
from autograder.release.roster import Roster, Student
from autograder.release.roster.students import without_zeros
from autograder.release.workers import Progress, no_progress

ROSTER_FILE = "roster.csv"
_MANY = 20
_STRANGERS = (
    "This list names students who are already in the course, but shares no email, id or login with them, so each "
    "would be enrolled twice. Add a column that the course already has for them, such as their email."
)


class RosterPlan(NamedTuple):
    """What loading a roster would do."""

    enrolment: Enrolment
    file: bytes  # the whole class afterwards
    size: int  # of that class
    notes: tuple[str, ...]  # on who may be someone else, or the same person

    @property
    def drops_many(self) -> bool:
        """Whether so many would drop that this may be only a part of the class, or another class."""
        left = len(self.enrolment.left)
        before = self.size + left - len(self.enrolment.joined) - len(self.enrolment.returned)
        return left >= _MANY or (left > 1 and left >= before / 10)

    @property
    def digest(self) -> str:
        """The same for two plans only if they make the same changes."""
        return hashlib.sha256(ascii((self.enrolment.joined, self.enrolment.changed)).encode()).hexdigest()


def plan_roster(people: People, roster: Roster, *, whole: bool = True) -> RosterPlan:
    """Unless the roster is `whole`, those whom it does not mention stay as they are."""
    try:
        asked = plan_enrolment(people, roster if whole else _with_the_rest(people, roster))
    except StaffError as error:
        said = str(error).replace(" in the release", " in the course")
        raise StaffError(_STRANGERS if "--roster" in said else said) from None
    students = [person.student for person in _after(people, asked).enrolled]
    if not students:
        raise StaffError("This would leave the course with no students. Add the new ones first.")
    # The next build goes by the file, so the plan is made from it.
    file = roster_csv(students)
    stored = parse_roster(file, "The class list")
    if len(stored.students) != len(students):
        raise StaffError(f"Not everyone on this list can be enrolled. {' '.join(stored.notes)}")
    doubts = [note for note in asked.notes[len(roster.notes) :] if not note.startswith(("Dropped,", "Enrolled again"))]
    notes = (note.replace("build again", "load the list again").replace("now have", "will have") for note in doubts)
    return RosterPlan(plan_enrolment(people, stored), file, len(students), tuple(notes))


def plan_newcomer(people: People, student: Student) -> RosterPlan:
    """Adding one student, who must be new, or a slip in their email would rename someone else."""
    if holder := _holder(people, student):
        advice = "They are dropped: restore them from their page." if holder.dropped else "They are in the class."
        raise StaffError(f"{holder.name} already has this email address or id. {advice}")
    return plan_roster(people, Roster([student]), whole=False)


def plan_correction(people: People, person: Person, typed: Student) -> RosterPlan:
    """Giving someone other details, even where none of the old ones is left to know them by."""
    old = people.by_number[person.number]
    if old.dropped:
        raise StaffError(f"{old.name} is dropped. Restore them first.")
    if holder := _holder(People(each for each in people.by_number.values() if each != old), typed):
        raise StaffError(f"{holder.name} already has this email address or id.")
    details = {field: getattr(typed, field) for field in ("name", "email", "sid", "section")}
    if any(getattr(old.student, field) and not value for field, value in details.items()):
        raise StaffError("A detail can be changed, but not removed. Fill it in again.")
    try:
        enrolment = plan_enrolment(people, _with_the_rest(people, Roster([replace(old.student, **details)])))
    except StaffError:
        raise StaffError(
            "With both another name and another id, this would be another student. Change one at a time, or add the "
            "other student to the class."
        ) from None
    after = _after(people, enrolment)
    return plan_roster(after, Roster(each.student for each in after.enrolled))._replace(enrolment=enrolment)


def load_roster(
    course: Course,
    roster: Roster,
    who: str,
    progress: Progress = no_progress,
    *,
    whole: bool = True,
    previewed: str | None = None,
) -> BuiltCourse:
    """Make this the course's one roster file, and issue sheets to those who join.

    With `previewed`, the digest of an earlier plan, it makes exactly those changes or none.
    """
    with course.changing():
        course.check_file()
        plan = plan_roster(course.people, roster, whole=whole)
        # With nothing left to change, this is a second try, which finishes the sheets.
        if previewed not in (None, plan.digest) and plan.enrolment.summary:
            raise StaffError("The class has changed since this preview, so nothing was done. Load the list again.")
        _store(course, plan.file, who)
        return build_as_before(course, who, progress)


def correct_student(
    course: Course, person: Person, typed: Student, who: str, progress: Progress = no_progress
) -> BuiltCourse:
    """Carry out `plan_correction`. They keep their link, sheets and marks."""
    with course.changing():
        course.check_file()
        plan = plan_correction(course.people, person, typed)
        if plan.enrolment.summary:
            enrol(course.database, plan.enrolment)
            course.log(who, f"Correct the details of {person.name} ({person.student.id})")
            _store(course, plan.file, who)
            course.announce()
        return build_as_before(course, who, progress)


def late_joiner_warnings(course: Course, known: set[int]) -> list[str]:
    """A warning if those who have just joined begin with zeros. `known` has the numbers of those who were there."""
    rows = class_rows(course, [each for each in course.people.enrolled if each.number not in known])
    cells = ((row.person, name, cell) for row in rows for name, cell in row.cells.items())
    missed = [(person, name) for person, name, cell in cells if cell.state == "missing" and cell.score.closes]
    if not missed:
        return []
    people, names = (list(dict.fromkeys(each)) for each in zip(*missed, strict=True))
    who = people[0].name if len(people) == 1 else counted(len(people), "student")
    titles = "; ".join(course.assignments[name].title for name in names)
    return [
        f"{who} joined after {counted(len(names), 'assignment')} had closed ({titles}). "
        "That work counts as 0 unless you excuse them or give an extension, under the assignment's Hand-ins."
    ]


def _after(people: People, enrolment: Enrolment) -> People:
    return People((*people.by_number.values(), *(new for _, new in enrolment.changed), *enrolment.joined))


def _holder(people: People, student: Student) -> Person | None:
    wanted = set(map(without_zeros, student.identifiers))
    everyone = people.by_number.values()
    return next((each for each in everyone if wanted & set(map(without_zeros, each.student.identifiers))), None)


def _with_the_rest(people: People, roster: Roster) -> Roster:
    seats = _seats(person.student for person in people.by_number.values())
    mentioned, _ = recognised(Roster((*roster.students, *roster.dropped)), seats, strict=False)
    rest = [seat.student for seat in seats if seat not in mentioned and not people.by_id[seat.student.id].dropped]
    return Roster((*rest, *roster.students), roster.notes, roster.dropped)


def _seats(students: Iterable[Student]) -> list[Seat]:
    return [Seat(student, student.id, student.id) for student in students]


def _store(course: Course, file: bytes, who: str) -> None:
    path = course.root / ROSTER_FILE
    earlier = path.read_bytes() if path.is_file() else None
    if earlier != file:
        if earlier is not None:
            write_atomically(course.folders.private / "rosters" / f"{now():%Y-%m-%d-%H%M%S-%f}.csv", earlier)
        write_atomically(path, file)
    if course.file.roster != [ROSTER_FILE]:
        course.edit_file(lambda table: table.update(roster=ROSTER_FILE), who, f"Keep the roster in {ROSTER_FILE}")
