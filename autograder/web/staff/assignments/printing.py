"""Download an assignment's sheets as one PDF for the printer."""

from contextlib import ExitStack
from tempfile import TemporaryFile

from fastapi import Response

from autograder.core.errors import InputError, StaffError
from autograder.course.issued import IssuedAssignment
from autograder.release.use_cases.printing import MOST_SPARES, USUAL_SPARES, PrintRequest, next_serial, print_class
from autograder.web.pages import download_file
from autograder.web.staff.access import Visit, Visiting, for_instructors


@for_instructors.get("/assignments/{name}/print")
def print_page(visit: Visiting, name: str) -> Response:
    return _page(visit, visit.assignment(name))


@for_instructors.post("/assignments/{name}/print")
def print_file(visit: Visiting, name: str) -> Response:
    assignment = visit.assignment(name)
    with ExitStack() as unsent:
        pdf = unsent.enter_context(TemporaryFile())
        try:
            print_class(assignment.records.release, pdf, _request(visit, assignment), changing=visit.course.changing)
        except InputError as error:
            return _page(visit, assignment, error)
        unsent.pop_all()
        return download_file(pdf, f"{name}.pdf", "application/pdf")


def _request(visit: Visit, assignment: IssuedAssignment) -> PrintRequest:
    duplex = visit.text("sides") != "one"
    if visit.text("what") == "student":
        person = visit.course.people.find(visit.text("student"))
        if not (student := assignment.student_id(person)):
            raise StaffError(f"{person.name} has no sheet for this assignment yet.")
        return PrintRequest([student], duplex=duplex)
    if visit.text("what") == "spares":
        first, count = next_serial(assignment.records.release), _number(visit, "count", "How many")
        return PrintRequest(spares=count, first_copy=first, duplex=duplex)
    spares = _number(visit, "spares", "Spare copies") if visit.text("spares") else 0
    return PrintRequest(sections=list(filter(None, [visit.text("section")])), spares=spares, duplex=duplex)


def _number(visit: Visit, field: str, label: str) -> int:
    if not (text := visit.text(field)).isdecimal() or len(text) > 7:
        raise StaffError(f"{label}: give a whole number.")
    return int(text)


def _page(visit: Visit, assignment: IssuedAssignment, trouble: InputError | None = None) -> Response:
    release = assignment.records.release
    return visit.page(
        "assignments/print.html",
        trouble=trouble,
        assignment=assignment,
        release=release,
        sections=[(each, each) for each in dict.fromkeys(seat.student.section for seat in release.enrolled) if each],
        usual_spares=USUAL_SPARES,
        most_spares=MOST_SPARES,
    )
