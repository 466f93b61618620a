"""A student's one page: what is open, their marks, what to practise, their requests and their total."""

from fastapi import Response

from autograder.course.marking.regrade_requests import find_requests
from autograder.course.student_page.overview import overview_of
from autograder.release.records.store import now
from autograder.web.issuing import Issuing
from autograder.web.student.practising import offers
from autograder.web.student.visit import AsStudent, router


@router.api_route("", methods=["GET", "HEAD"])
def home(visit: AsStudent, issuer: Issuing) -> Response:
    overview, library = overview_of(visit.course, visit.person), issuer.library
    # Whether written questions are withheld depends on the whole class's sheets, so they wait for the practice page.
    mistakes, problems = offers(overview, library, lambda entry: not library.has_pool(entry.name))
    own = {each.assignment.name: each for each in overview.assignments}
    asked = [each for each in find_requests(visit.course, person=visit.person.number) if each.assignment.name in own]
    return visit.page(
        "home.html", overview=overview, own=own, requests=asked[::-1], now=now(), mistakes=mistakes, problems=problems
    )
