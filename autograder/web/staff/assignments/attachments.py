"""The photos and PDFs that students attach, for staff. An address says nothing of whose a file is."""

from fastapi import Response

from autograder.web.staff.access import Visiting, for_staff
from autograder.web.student.attaching import attachment_response


@for_staff.get("/assignments/{name}/attachments/{file}")
def attachment(visit: Visiting, name: str, file: str) -> Response:
    return attachment_response(visit.assignment(name), file)
