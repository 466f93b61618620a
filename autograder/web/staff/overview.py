"""The staff site's first page."""

from fastapi import Response

from autograder.web.staff.access import Visiting, for_staff


@for_staff.get("")
def overview(visit: Visiting) -> Response:
    return visit.page("overview.html")
