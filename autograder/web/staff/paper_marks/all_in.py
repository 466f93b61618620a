"""An instructor says that all of an assignment's paper is in, or takes that back."""

from fastapi import Response

from autograder.web.staff.access import Visiting, assignment_path, for_instructors
from autograder.web.staff.paper_marks.grid import on_paper


@for_instructors.post("/assignments/{name}/all-in")
def say_all_in(visit: Visiting, name: str) -> Response:
    assignment, is_all_in = on_paper(visit, name), visit.text("all") == "in"
    outcome = assignment.editor(visit.who, "From the Hand-ins tab").collect(is_all_in)
    said = "All paper is in." if is_all_in else "Students with no mark are waiting for one again."
    return visit.done(assignment_path(assignment), said, outcome.change.edit.warnings if outcome else ())
