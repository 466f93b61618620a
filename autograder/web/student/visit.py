"""Whose private link a request came by."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Annotated, Any

from fastapi import APIRouter, Depends, Request, Response

from autograder.course.course import Course
from autograder.course.people import links
from autograder.course.people.students import Person
from autograder.web.graded import refusals
from autograder.web.pages import page


@dataclass(frozen=True)
class StudentVisit:
    course: Course
    person: Person
    token: str

    def page(self, template: str, status: int = 200, /, **values: Any) -> Response:
        """A template of templates/web/student."""
        shared = {"course": self.course, "person": self.person, "token": self.token, "when": self.course.local_text}
        return page(f"student/{template}", status, my=links.home_path(self.token), **shared | values)


def _visit(request: Request, token: str) -> Iterator[StudentVisit]:
    course: Course = request.app.state.course
    with refusals():
        course.refresh()
        yield StudentVisit(course, links.holder(course, token), token)


AsStudent = Annotated[StudentVisit, Depends(_visit)]
router = APIRouter(prefix="/my/{token}", dependencies=[Depends(_visit)], include_in_schema=False)
