"""The LMS's students: load its class list after a preview, and say who an unknown user is."""

from fastapi import Response

from autograder.core.errors import InputError
from autograder.core.formula.text import counted
from autograder.course.jobs import Finished
from autograder.course.people.rosters import plan_roster
from autograder.lti import class_list, identities
from autograder.lti.class_list import ClassList
from autograder.lti.contexts import linked_context
from autograder.lti.status import status_of
from autograder.release.records.links import new_token
from autograder.release.workers import Progress
from autograder.web.staff.access import Visit, Visiting, for_instructors
from autograder.web.staff.listing import matches, paged
from autograder.web.staff.lms.platforms import LMS
from autograder.web.staff.students.roster import start_class_change

_STUDENTS = f"{LMS}/students"


@for_instructors.post("/lms/roster")
def fetch(visit: Visiting) -> Response:
    ticket = new_token()

    def work(progress: Progress) -> Finished:
        progress("Asking the LMS", 0, 0)
        class_list.fetch_class_list(visit.course, ticket)
        return Finished("")

    return visit.start("Fetching the class list", f"{LMS}/roster/{ticket}", work)


@for_instructors.get("/lms/roster/{ticket}")
def preview(visit: Visiting, ticket: str) -> Response:
    listed = class_list.fetched_class_list(visit.course, ticket)
    if listed is None:  # the fetch failed, or was long ago
        return visit.done(LMS)
    return _preview(visit, listed, whole=visit.request.query_params.get("scope") != "add")


@for_instructors.post("/lms/roster/{ticket}")
def apply(visit: Visiting, ticket: str) -> Response:
    course, whole = visit.course, visit.text("scope") != "add"
    listed = class_list.fetched_class_list(course, ticket)
    if listed is None:
        return visit.done(LMS, warnings=["That class list was out of date, so nothing was done. Fetch it again."])
    plan = plan_roster(course.people, class_list.propose(course, listed).roster, whole=whole)
    if plan.digest != visit.text("digest"):
        return _preview(visit, listed, whole, "The class has changed since that preview. Check this one.")
    if plan.drops_many and not visit.text("sure"):
        return _preview(
            visit, listed, whole, "Nothing was done. Tick the box to confirm that these students have left."
        )
    return start_class_change(
        visit,
        "Loading the class list",
        LMS,
        f"The class list is loaded: {plan.enrolment.summary or 'nobody changed'}.",
        lambda progress: class_list.apply_class_list(
            course, listed, visit.who, progress, whole=whole, previewed=plan.digest
        ),
    )


@for_instructors.get("/lms/students")
def students(visit: Visiting) -> Response:
    return _students(visit)


@for_instructors.post("/lms/students/link")
def link(visit: Visiting) -> Response:
    try:
        person = visit.course.people.find(visit.text("student"))
        identities.link_student(visit.course, visit.text("user"), person, visit.who)
    except InputError as error:
        return _students(visit, error)
    return visit.done(_STUDENTS, f"This LMS user is now {person.name}. They can open the course again.")


@for_instructors.post("/lms/students/add")
def add(visit: Visiting) -> Response:
    course, digest = visit.course, visit.text("user")
    name = identities.waiting_identity(course, digest).user.shown
    return start_class_change(
        visit,
        f"Adding {name}",
        _STUDENTS,
        f"{name} is in the class, and can open the course again.",
        lambda progress: class_list.add_student(course, digest, visit.who, progress),
    )


@for_instructors.post("/lms/students/dismiss")
def dismiss(visit: Visiting) -> Response:
    identities.dismiss(visit.course, visit.text("user"))
    return visit.done(_STUDENTS, "They are off this list until they next open the course.")


@for_instructors.post("/lms/students/unlink")
def unlink(visit: Visiting) -> Response:
    identities.unlink_student(visit.course, visit.text("user"), visit.who)
    return visit.done(_STUDENTS, "They are no longer linked. Any marks that were sent for them will be cleared.")


def _preview(visit: Visit, listed: ClassList, whole: bool, trouble: str = "") -> Response:
    roster, doubtful = class_list.propose(visit.course, listed)
    plan = plan_roster(visit.course.people, roster, whole=whole)
    notes = [
        f"{each.user.shown} may already be on the roster, and will wait to be matched by hand." for each in doubtful
    ]
    notes += _nameless_note(listed) + list(plan.notes)
    return visit.page("lms/roster.html", plan=plan, whole=whole, listed=listed, notes=notes, trouble=trouble)


def _nameless_note(listed: ClassList) -> list[str]:
    count = sum(not (user.email or user.sid) for user in listed.users)
    advice = "Any who are not matched yet join as new. If they are on the roster, have the LMS share emails first."
    return [f"The LMS gives no email address or id for {counted(count, 'student')}. {advice}"] if count else []


def _students(visit: Visit, trouble: InputError | None = None) -> Response:
    context, search = linked_context(visit.course), visit.request.query_params.get("q", "")
    if context is None:
        return visit.done(LMS)
    status = status_of(visit.course, context)
    found = [each for each in status.waiting if matches(search, each.user.shown, each.user.email, each.user.sid)]
    return visit.page("lms/students.html", status=status, waiting=paged(visit, found, 20), trouble=trouble)
