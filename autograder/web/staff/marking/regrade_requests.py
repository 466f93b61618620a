"""The students' regrade requests, and answering one."""

from collections.abc import Sequence
from typing import Any

from fastapi import HTTPException, Response

from autograder.core.errors import InputError
from autograder.course.marking.regrade_requests import LONGEST_REPLY, RegradeRequest, answer, disputed, find_requests
from autograder.release.scans.attempt_pages import pages_of
from autograder.web.staff.access import HOME, Number, Visit, Visiting, for_staff
from autograder.web.staff.listing import found_people, paged
from autograder.web.student.marked_part import marked_part

_A_PAGE = 10


@for_staff.get("/requests")
def listed(visit: Visiting, assignment: str = "") -> Response:
    every = find_requests(visit.course)
    people = {person.number for person in found_people(visit, (each.person for each in every))}
    found = [each for each in every if each.person.number in people and assignment in ("", each.assignment.name)]
    answered = sorted((each for each in found if each.answer), key=lambda each: (each.answered_at, each.number))
    shown = paged(visit, [*(each for each in found if not each.answer), *reversed(answered)], _A_PAGE)
    return _page(visit, shown.rows, listing=shown, has_any=bool(every))


@for_staff.get("/requests/{number}")
def one(visit: Visiting, number: Number) -> Response:
    return _page(visit, [_request(visit, number)])


@for_staff.post("/requests/{number}")
def reply(visit: Visiting, number: Number) -> Response:
    request = _request(visit, number)
    try:
        given = answer(visit.course, number, visit.who, *map(visit.text, ("reply", "points", "seen")))
    except InputError as error:
        return _page(visit, [_request(visit, number)], trouble=error)
    outcome = f"stays at {given.after}" if given.after == given.before else f"went from {given.before} to {given.after}"
    notice = f"Your reply to {request.person.name} is on their page. The mark for {request.label} {outcome}."
    return visit.done(visit.with_query(f"{HOME}/requests"), notice)


def _request(visit: Visit, number: int) -> RegradeRequest:
    for request in find_requests(visit.course, number=number):
        return request
    raise HTTPException(404, "There is no such request.")


def _page(visit: Visit, requests: Sequence[RegradeRequest], **values: Any) -> Response:
    parts = zip(requests, map(disputed, requests), strict=True)
    cards = [(each, part, marked_part(part.problem, part.step, part.mark, with_key=True)) for each, part in parts]
    papers = {
        each.number: pages_of(each.assignment.records, part.grade.seat.student.id, part.attempt)
        for each, part, _ in cards
    }
    return visit.page(
        "marking/regrade_requests.html", cards=cards, papers=papers, longest=LONGEST_REPLY, **{"listing": None} | values
    )
