"""Publish a draft, issue what is still waiting for its sheets, and withdraw an assignment."""

from functools import partial
from zoneinfo import available_timezones

from fastapi import HTTPException, Response

from autograder.core.errors import InputError, StaffError
from autograder.course.drafts import publishing, store, trial
from autograder.course.drafts.details import details_of
from autograder.course.drafts.store import Draft
from autograder.web.staff.access import HOME, Visit, Visiting, for_instructors
from autograder.web.staff.composing.drafts import DRAFTS, draft_named, draft_path


@for_instructors.get("/drafts/{name}/publish")
def publish_page(visit: Visiting, name: str) -> Response:
    return _page(visit, draft_named(visit, name))


def _page(visit: Visit, draft: Draft, trouble: InputError | None = None) -> Response:
    try:
        sheet, fault = trial.sample_sheet(visit.course, draft, 1), ""
    except InputError as error:
        sheet, fault = None, visit.worded(error)
    return visit.page(
        "composing/draft_publish.html",
        trouble=None if fault else trouble,
        draft=draft,
        path=draft_path(draft.name),
        sheet=sheet,
        fault=fault,
        has_students=publishing.has_students(visit.course),
        due=details_of(visit.course, draft)["due"].replace("T", " "),
        zones=[] if visit.course.file.timezone else sorted(available_timezones() - {"localtime", "Factory"}),
    )


@for_instructors.post("/drafts/{name}/publish")
def publish(visit: Visiting, name: str) -> Response:
    draft, group = draft_named(visit, name), visit.text("group")
    is_now = visit.text("when") == "now"
    try:
        if is_now and visit.text("opens"):  # no slip may show students an assignment early
            raise StaffError("You gave an opening date, and chose to open it now. Clear the date, or publish on it.")
        plan = publishing.plan_publishing(
            visit.course,
            draft,
            version=visit.text("version"),
            group=group or visit.text("new_group"),
            weight=None if group else visit.text("weight"),
            opens=None if is_now else visit.text("opens"),
            timezone=visit.text("timezone"),
        )
    except InputError as error:
        return _page(visit, draft, error)
    work = partial(publishing.publish, visit.course, plan, visit.who)
    return visit.start(f"Publishing {draft.title}", f"{draft_path(name)}/published", work)


@for_instructors.get("/drafts/{name}/published")
def after_publishing(visit: Visiting, name: str) -> Response:
    """Go to where the draft now is: still a draft, waiting for its sheets, or among the assignments."""
    course = visit.course
    if name in store.draft_files(course):
        return visit.done(draft_path(name))
    return visit.done(DRAFTS if course.unbuilt else HOME)


@for_instructors.post("/assignments/{name}/issue")
def issue(visit: Visiting, name: str) -> Response:
    title = _title(visit, name)
    return visit.start(
        f"Making the sheets of {title}", DRAFTS, partial(publishing.issue, visit.course, name, visit.who)
    )


@for_instructors.post("/assignments/{name}/withdraw")
def withdraw(visit: Visiting, name: str) -> Response:
    title = _title(visit, name)
    draft = publishing.withdraw(visit.course, name, visit.who)
    return visit.done(draft_path(draft), f"“{title}” is a draft again. Students get new sheets when you publish it.")


def _title(visit: Visit, name: str) -> str:
    if name not in visit.course.file.entries:
        raise HTTPException(404, "The course has no such assignment.")
    return publishing.published_title(visit.course, name)
