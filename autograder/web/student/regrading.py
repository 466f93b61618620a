"""The page on which a student asks for one part to be marked again, and reads the answer."""

from typing import Annotated

from fastapi import Form, Response
from fastapi.responses import RedirectResponse

from autograder.core.errors import StudentError
from autograder.course.issued import IssuedAssignment
from autograder.course.marking.answers import asked
from autograder.course.marking.regrade_requests import LONGEST_REASON, Asking, ask
from autograder.release.scans.attempt_pages import pages_of
from autograder.release.use_cases.portal import NotFound
from autograder.web.student.marked_part import marked_part
from autograder.web.student.visit import AsStudent, StudentVisit, router

_PATH = "/regrade/{name}/{label}"


@router.get(_PATH)
def form(visit: AsStudent, name: str, label: str) -> Response:
    return _page(visit, _assignment(visit, name), label)


@router.post(_PATH)
def send(
    visit: AsStudent, name: str, label: str, attempt: Annotated[int, Form()] = 0, reason: Annotated[str, Form()] = ""
) -> Response:
    assignment = _assignment(visit, name)
    try:
        ask(assignment, visit.person, attempt, label, reason)
    except StudentError as error:
        return _page(visit, assignment, label, reason, str(error))
    return RedirectResponse(label, 303)


def _assignment(visit: StudentVisit, name: str) -> IssuedAssignment:
    assignment = visit.course.assignments.get(name)
    if not (assignment and assignment.has_opened and assignment.seat_of(visit.person)):
        raise NotFound("You have no assignment at this address.")
    return assignment


def _page(
    visit: StudentVisit, assignment: IssuedAssignment, label: str, reason: str = "", trouble: str = ""
) -> Response:
    seat = assignment.seat_of(visit.person)
    assert seat
    asking = Asking(assignment, visit.person, assignment.work(seat))
    attempt, shown = asking.attempt, None
    obstacle = "You can ask about a part once it has a mark that you can see."
    if attempt:
        mark = next((each for each in attempt.result.parts if each.label == label), None)
        if mark is None:
            raise NotFound("Your sheet has no such part.")
        shown = marked_part(*asked(assignment.sheet(attempt.variant), mark.id), mark, with_key=False)
        obstacle = asking.why_not(mark)
    values = {"asking": asking, "shown": shown, "label": label, "obstacle": obstacle, "longest": LONGEST_REASON}
    scan = pages_of(assignment.records, seat.student.id, attempt).scan_of(label)
    status = 422 if trouble else 200
    return visit.page(
        "regrade.html", status, assignment=assignment, scan=scan, reason=reason, trouble=trouble, **values
    )
