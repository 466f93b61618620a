"""Change one student's standing accommodation, which course.toml keeps."""

from typing import Any

from autograder.core.formula.text import counted
from autograder.course.building import BuiltCourse, build_as_before
from autograder.course.course import Course
from autograder.course.course_file import Accommodation, edit_course_file
from autograder.course.people.students import Person
from autograder.release.workers import Progress, no_progress


def standing_accommodations(course: Course) -> dict[int, Accommodation]:
    """By person number. An entry that names nobody is left for the build to report."""
    found = ((course.people.roster.find(each.student), each) for each in course.file.accommodations)
    return {course.people.by_id[student.id].number: each for student, each in found if student}


def has_large_print(course: Course, person: Person) -> bool:
    """Whether any of their sheets is, which a release may have arranged before the course did."""
    return any(seat.large_print for each in course.assignments.values() if (seat := each.seat_of(person)))


def described(accommodation: Accommodation) -> str:
    """Such as "2 extra days, large print". Empty if it gives nothing."""
    extras = ((accommodation.days, "extra day"), (accommodation.attempts, "extra attempt"))
    words = [counted(count, noun) for count, noun in extras if count]
    return ", ".join(words + ["large print"] * accommodation.large_print)


def accommodate(
    course: Course, person: Person, wanted: Accommodation, who: str, progress: Progress = no_progress
) -> BuiltCourse:
    """Save an accommodation, and apply it to every assignment. One that gives nothing removes theirs."""
    with course.changing():
        course.check_file()
        # Their id, unlike their email or name, never changes.
        entry = wanted.model_dump(exclude_defaults=True) | {"student": person.student.id}
        if has_large_print(course, person):
            entry["large_print"] = wanted.large_print
        what = f"Set the accommodation of {person.name}: {described(wanted) or 'none'}"
        _write(course, person, entry)
        course.log(who, what)
        built = build_as_before(course, who, progress)
        if not described(wanted) and not built.faults:
            _write(course, person, None)
        return built


def _write(course: Course, person: Person, entry: dict[str, Any] | None) -> None:
    student = course.people.by_number[person.number].student
    listed = course.file.accommodations
    theirs = [index for index, each in enumerate(listed) if course.people.roster.find(each.student) == student]

    def edit(table: Any) -> None:
        for index in reversed(theirs):
            del table["accommodations"][index]
        if not table.get("accommodations"):
            table.pop("accommodations", None)
            table.update({"accommodations": [entry]} if entry else {})
        elif entry:
            table["accommodations"].append(entry)

    with course.changing():
        edit_course_file(course.path, edit)
