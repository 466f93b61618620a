"""Who may reach a staff page. A route's router decides, so no route can leave out the check of its role or its form."""

import logging
import secrets
from collections.abc import AsyncIterator, Callable, Sequence
from dataclasses import dataclass
from pathlib import PureWindowsPath
from typing import Annotated, Any
from urllib.parse import quote

from fastapi import APIRouter, Depends, HTTPException, Path, Request, Response
from fastapi.responses import RedirectResponse
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import FormData, UploadFile

from autograder.core.errors import InputError
from autograder.course.course import Course
from autograder.course.issued import IssuedAssignment
from autograder.course.jobs import Finished, start_job
from autograder.course.marking.regrade_requests import count_open
from autograder.course.people import staff
from autograder.course.people.staff import Member, Session
from autograder.course.people.students import Person
from autograder.course.rule_words import RULE_CHOICES, RULE_LABELS
from autograder.release.records.database import StorageError
from autograder.release.workers import Progress
from autograder.web.limits import SCAN_UPLOAD
from autograder.web.pages import page
from autograder.web.staff.large_forms import large_form
from autograder.web.staff.rewording import for_the_site

HOME = "/teach"
FORM_KEY = "form_key"  # the hidden field that the `form` macro adds; a script may send the header Form-Key instead
_MOST_FIELDS = 5000
Number = Annotated[int, Path(ge=1, lt=2**31)]  # of a row, in an address


def cookie_name(course: Course) -> str:
    """Browsers share cookies between ports, so each course has its own name for one."""
    return f"staff-{course.database.key[:8]}"


def assignment_path(assignment: IssuedAssignment) -> str:
    return f"{HOME}/assignments/{quote(assignment.name, safe='')}"


@dataclass(frozen=True)
class Visit:
    """A request from a member of staff who is signed in."""

    request: Request
    course: Course
    session: Session
    form: FormData  # empty unless it is a POST

    @property
    def member(self) -> Member:
        return self.session.member

    @property
    def who(self) -> str:
        """Their name in the log."""
        return self.member.signature

    @property
    def site(self) -> str:
        """The address at which the site was reached, for links that are to be sent to someone."""
        return str(self.request.base_url).rstrip("/")

    @property
    def wants_json(self) -> bool:
        """Whether a page's script is asking, and not the browser itself."""
        return "application/json" in self.request.headers.get("accept", "")

    @property
    def open_requests(self) -> int:
        return count_open(self.course)

    def text(self, field: str) -> str:
        """What was typed in a field of the form, trimmed."""
        value = self.form.get(field)
        return value.replace("\r\n", "\n").strip() if isinstance(value, str) else ""

    def texts(self, field: str) -> list[str]:
        """Every value of a field that may be sent several times, such as a list of ticks."""
        return [value for value in self.form.getlist(field) if isinstance(value, str)]

    def file(self, field: str) -> tuple[bytes, str] | None:
        """The file that was chosen in a field, and what to call it in messages."""
        sent = self.form.get(field)
        if isinstance(sent, UploadFile) and sent.filename:
            return sent.file.read(), PureWindowsPath(sent.filename).name[-80:] or "The file"
        return None

    def with_query(self, path: str) -> str:
        """A path with this request's query, so that going back to a list keeps its search and page."""
        return f"{path}?{self.request.url.query}".rstrip("?")

    def assignment(self, name: str) -> IssuedAssignment:
        if name not in self.course.assignments:
            raise HTTPException(404, "The course has no such assignment.")
        return self.course.assignments[name]

    def person(self, number: int) -> Person:
        if number not in self.course.people.by_number:
            raise HTTPException(404, "The course has no such student.")
        return self.course.people.by_number[number]

    def worded(self, message: object) -> str:
        """A message without the server's path to the course, or advice that needs a terminal."""
        root = self.course.root
        text = for_the_site(str(message)).replace(f"{root.resolve()}/", "")
        return text.replace(f"{root}/", "") if root.name else text

    def page(self, template: str, status: int = 200, /, **values: Any) -> Response:
        """A template of templates/web/staff. With `trouble`, it shows that error, and `sent` has what was typed."""
        notices = list(self.session.notices)
        if notices:
            staff.set_notices(self.course, self.session, [])
        if trouble := values.pop("trouble", None):
            if isinstance(trouble, StorageError):
                raise trouble
            notices.append(["trouble", self.worded(trouble)])
            status = 422 if status == 200 else status
        shared = {"visit": self, "course": self.course, "member": self.member, "sent": self.form, "notices": notices}
        helpers: dict[str, Any] = {"when": self.course.local_text, "assignment_path": assignment_path}
        helpers |= {"rule_labels": RULE_LABELS, "rule_choices": RULE_CHOICES}
        return page(f"staff/{template}", status, **shared | helpers | values)

    def done(self, path: str, notice: str = "", warnings: Sequence[str] = ()) -> Response:
        """After a change, go to a page that says what was done."""
        said = [*([["done", notice]] if notice else []), *(["warning", self.worded(each)] for each in warnings)]
        if said:
            staff.set_notices(self.course, self.session, said)
        return RedirectResponse(path, 303)

    def start(self, title: str, then: str, work: Callable[[Progress], Finished]) -> Response:
        """Do long work behind a page with a progress bar, which then leads to the path `then`."""
        return RedirectResponse(f"{HOME}/jobs/{start_job(self.course, self.member, title, then, work)}", 303)


async def _course(request: Request) -> AsyncIterator[Course]:
    course: Course = request.app.state.course
    if request.method == "POST" and request.headers.get("sec-fetch-site", "same-origin") not in ("same-origin", "none"):
        raise HTTPException(403, "This form came from another site, so nothing was changed.")
    try:
        await run_in_threadpool(course.refresh)
        yield course
    except (StorageError, OSError) as error:
        logging.getLogger("uvicorn.error").error("%s", error)
        raise HTTPException(503, "The records cannot be reached just now. Try again in a moment.") from None


InCourse = Annotated[Course, Depends(_course)]


async def _staff(request: Request, course: InCourse) -> AsyncIterator[Visit]:
    session = await run_in_threadpool(staff.session, course, request.cookies.get(cookie_name(course), ""))
    is_reading = request.method in ("GET", "HEAD")
    if session is None and is_reading:
        wanted = f"{request.url.path}?{request.url.query}".rstrip("?")
        raise HTTPException(303, "Sign in first.", {"Location": f"{HOME}/sign-in?next={quote(wanted, safe='')}"})
    if session is None:
        raise HTTPException(403, "You were signed out, so nothing was changed. Sign in from a new tab, and try again.")
    is_large = SCAN_UPLOAD.fullmatch(request.scope["path"])
    async with large_form(request) if is_large else request.form(max_fields=_MOST_FIELDS, max_files=20) as form:
        key = str(form.get(FORM_KEY) or request.headers.get("form-key", ""))
        if not is_reading and not secrets.compare_digest(key.encode("utf-8", "replace"), session.form_key.encode()):
            raise HTTPException(403, "This page was out of date, so nothing was changed. Reload it, and try again.")
        visit = request.state.visit = Visit(request, course, session, form)  # for the page of any refusal
        try:
            yield visit
        except StorageError:
            raise
        except InputError as error:
            raise HTTPException(422, visit.worded(error)) from None


Visiting = Annotated[Visit, Depends(_staff)]


async def _instructor(visit: Visiting) -> None:
    if not visit.member.is_instructor:
        raise HTTPException(403, "Only an instructor can do this.")


for_anyone = APIRouter(prefix=HOME, dependencies=[Depends(_course)], include_in_schema=False)
for_staff = APIRouter(prefix=HOME, dependencies=[Depends(_staff)], include_in_schema=False)
for_instructors = APIRouter(prefix=HOME, dependencies=[Depends(_instructor)], include_in_schema=False)
ROUTERS = (for_anyone, for_staff, for_instructors)
