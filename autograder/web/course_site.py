"""A whole course as one application: practice, the students' pages, every release's graded work and the staff site."""

import pkgutil
import threading
import weakref
from contextlib import ExitStack
from importlib import import_module
from pathlib import Path

from cachetools import TTLCache, cached
from fastapi import FastAPI

from autograder.course.course import Course, open_course
from autograder.course.issued import IssuedAssignment
from autograder.release.records import links
from autograder.release.use_cases.portal import NO_LINK, NotFound
from autograder.web import lti_pages, staff, student
from autograder.web.app import create_app
from autograder.web.framing import Framing
from autograder.web.graded import Desk, withholding
from autograder.web.limits import ATTACHING_BYTES, SCAN_BYTES, Limits
from autograder.web.staff import access
from autograder.web.student import graded_api, graded_pages, visit

_OPEN_SET_SECONDS = 1


def course_app(root: Path, database: str | None = None) -> FastAPI:
    with ExitStack() as opened:
        course = opened.enter_context(open_course(root, database))
        with course.database.writing():  # a database that cannot be written to is found now, and not by a student
            pass

        # The practice home page asks about hundreds of problems at once.
        @cached(TTLCache(1, _OPEN_SET_SECONDS), lock=threading.Lock())
        def unfinished() -> list[IssuedAssignment]:
            course.refresh()
            return [each for each in course.assignments.values() if each.is_kept_from_practice()]

        app = create_app(withholding(unfinished), Limits(attaching_bytes=ATTACHING_BYTES, scan_bytes=SCAN_BYTES))
        app.state.course, app.state.desk = course, Desk(lambda token: _assignment_for(course, token))
        for package in (staff, student):  # each module adds its pages to one of the routers below
            for module in pkgutil.walk_packages(package.__path__, f"{package.__name__}."):
                import_module(module.name)
        for router in (graded_pages.router, graded_api.router, visit.router, lti_pages.router, *access.ROUTERS):
            app.include_router(router)
        app.add_middleware(Framing, course=course)
        weakref.finalize(app, opened.pop_all().close)
    return app


def _assignment_for(course: Course, token: str) -> IssuedAssignment:
    """The assignment that a sheet's address is for. Whether the token may open it is for that assignment to say."""
    code = token.partition("-")[2]

    def found() -> IssuedAssignment | None:
        fitting = (
            each
            for each in course.assignments.values()
            if (each.code == code if code else links.holder_of(each.records, token) is not None)
        )
        return next(fitting, None)

    # No query comes first, so that work sent while the database is down gets a page that keeps it.
    if assignment := found():
        return assignment
    course.refresh()
    if assignment := found():
        return assignment
    raise NotFound(NO_LINK)
