"""Sign in from the LMS. It happens in a window of its own, since no site may frame the staff's pages."""

from fastapi import Request, Response

from autograder.course.people import staff
from autograder.course.people.guessing import TooManyGuesses
from autograder.lti.staff_accounts import enter, entry_for
from autograder.web.pages import page
from autograder.web.staff.access import InCourse, assignment_path, for_anyone
from autograder.web.staff.accounts.signing_in import Field, checked_password, signed_in


@for_anyone.post("/lms/enter")
def enter_from_lms(request: Request, course: InCourse, ticket: Field = "", password: Field = "") -> Response:
    entry, proved, trouble = entry_for(course, ticket), None, ""
    if entry.namesake and password:
        try:
            proved = checked_password(request, course, entry.namesake.email, password)
            trouble = "That is not this account's password."
        except TooManyGuesses as error:
            trouble = str(error)
    if entry.namesake and proved != entry.namesake:
        values = {"account": entry.namesake, "has_password": staff.has_password(course, entry.namesake)}
        status = 422 if trouble else 200
        return page("staff/lms/connect.html", status, course=course, ticket=ticket, trouble=trouble, **values)
    assignment = course.assignments.get(entry.assignment)
    return signed_in(request, course, enter(course, ticket, proved), assignment_path(assignment) if assignment else "")
