"""Load a class list after a preview, or add one student."""

from collections.abc import Callable, Sequence
from urllib.parse import urlencode

from fastapi import Response

from autograder.core.errors import InputError, StaffError
from autograder.course.building import BuiltCourse
from autograder.course.jobs import Finished
from autograder.course.people.roster_file import parse_roster, roster_csv, typed_student
from autograder.course.people.rosters import late_joiner_warnings, load_roster, plan_newcomer, plan_roster
from autograder.release.roster import Roster, Student
from autograder.release.workers import Progress
from autograder.web.staff.access import HOME, Visit, Visiting, for_instructors

STUDENTS = f"{HOME}/students"


@for_instructors.get("/roster")
def roster_page(visit: Visiting) -> Response:
    return visit.page("students/roster.html")


@for_instructors.post("/roster")
def preview(visit: Visiting) -> Response:
    try:
        return _preview(visit, _sent_roster(visit))
    except InputError as error:
        return visit.page("students/roster.html", trouble=error)


@for_instructors.post("/roster/apply")
def apply(visit: Visiting) -> Response:
    course, roster, whole = visit.course, _sent_roster(visit), _is_whole(visit)
    plan = plan_roster(course.people, roster, whole=whole)
    if plan.digest != visit.text("digest"):
        return _preview(visit, roster, "The class has changed since that preview, so nothing was done. Check this one.")
    if plan.drops_many and not visit.text("sure"):
        return _preview(visit, roster, "Nothing was done. Tick the box to confirm that these students have left.")
    return start_class_change(
        visit,
        "Loading the roster",
        STUDENTS,
        f"The roster is loaded: {plan.enrolment.summary or 'nobody changed'}.",
        lambda progress: load_roster(course, roster, visit.who, progress, whole=whole, previewed=plan.digest),
    )


@for_instructors.post("/roster/add")
def add_student(visit: Visiting) -> Response:
    try:
        student = sent_student(visit)
        plan = plan_newcomer(visit.course.people, student)
    except InputError as error:
        return visit.page("students/roster.html", trouble=error)
    (person,) = plan.enrolment.joined
    return start_class_change(
        visit,
        f"Adding {person.name}",
        STUDENTS + "?" + urlencode({"q": person.student.id}),
        f"{person.name} is in the class. Open their page to copy their private link.",
        lambda progress: load_roster(visit.course, Roster([student]), visit.who, progress, whole=False),
        plan.notes,
    )


def sent_student(visit: Visit) -> Student:
    return typed_student(*map(visit.text, ("name", "email", "sid", "section")))


def start_class_change(
    visit: Visit, title: str, then: str, said: str, build: Callable[[Progress], BuiltCourse], notes: Sequence[str] = ()
) -> Response:
    """Run a change that ends in a build as a job, and name any assignment that it could not reach."""

    def work(progress: Progress) -> Finished:
        known, built = set(visit.course.people.by_number), build(progress)
        faults = [_unreached(visit, name, fault) for name, fault in built.faults.items()]
        return Finished(said, [*notes, *faults, *built.cautions, *late_joiner_warnings(visit.course, known)])

    return visit.start(title, then, work)


def _unreached(visit: Visit, name: str, fault: str) -> str:
    issued = visit.course.assignments.get(name)
    if issued and "--out" in fault:
        fault = "Its file on the server has been edited since it was issued, and that edit must be undone first."
    return f"This change has not reached {issued.title if issued else name}. {fault}"


def _is_whole(visit: Visit) -> bool:
    return visit.text("scope") != "add"


def _sent_roster(visit: Visit) -> Roster:
    """The list in the form: a file, pasted lines, or what a preview carried over."""
    upload, lines = visit.file("file"), visit.text("lines")
    if upload:
        if lines:
            raise StaffError("Both a file and pasted lines were given. Clear the lines, or send them without a file.")
        return parse_roster(*upload)
    if text := lines or visit.text("previewed"):
        return parse_roster(text.encode("utf-8-sig", "replace"), "The pasted list")
    raise StaffError("Choose a file, or paste a line for each student.")


def _preview(visit: Visit, roster: Roster, trouble: str = "") -> Response:
    carried, whole = roster_csv(roster.students, roster.dropped), _is_whole(visit)
    # The plan is made from what the form will send back, so that the two cannot differ.
    plan = plan_roster(visit.course.people, parse_roster(carried, "The list"), whole=whole)
    values = {"plan": plan, "whole": whole, "listed": len(roster.students), "carried": carried.decode("utf-8-sig")}
    enrolled, issued = visit.course.people.enrolled, visit.course.assignments.values()
    values["lacks_sheets"] = not all(each.student_id(person) for each in issued for person in enrolled)
    return visit.page("students/roster_preview.html", notes=[*roster.notes, *plan.notes], trouble=trouble, **values)
