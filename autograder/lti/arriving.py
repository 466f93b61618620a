"""Where a checked launch leads: a student's page, the way into the staff site, or the choice of what to link."""

from datetime import timedelta
from typing import Literal, NamedTuple

from autograder.course.course import Course
from autograder.course.people import links
from autograder.lti import deep_linking, line_items, staff_accounts
from autograder.lti.contexts import Context, context_of, linked_context
from autograder.lti.identities import student_for
from autograder.lti.launching import Refused
from autograder.lti.messages import Launch
from autograder.lti.platforms import Platform

VISIT_LASTS = timedelta(hours=24)


class Arrival(NamedTuple):
    at: Literal["student", "not_open", "unknown", "staff", "choice", "unlinked"]
    key: str = ""  # a student's path, or the ticket for the next step


def arrive(course: Course, platform: Platform, launch: Launch) -> Arrival:
    context, user = context_of(course, platform, launch), launch.user
    if context is None:
        if user.role == "instructor":
            return Arrival("unlinked")
        whose = "belongs to another course in the LMS" if linked_context(course) else "is not linked to the LMS yet"
        raise Refused(f"This link leads to {course.file.title}, which {whose}. Tell your instructor.")
    if launch.kind == "LtiDeepLinkingRequest":
        return Arrival("choice", deep_linking.begin_choice(course, platform, launch))
    if launch.grades.lineitem and launch.assignment in course.file.entries:
        line_items.note_line_item(course, launch.assignment, launch.grades.lineitem)
    if user.role == "other":
        raise Refused("Only the course's students, instructors and teaching assistants can open this.")
    if user.role == "student":
        return _student(course, platform, context, launch)
    return Arrival("staff", staff_accounts.begin_entry(course, platform, launch))


def _student(course: Course, platform: Platform, context: Context, launch: Launch) -> Arrival:
    person = student_for(course, platform.issuer, context, launch.user)
    if person is None:
        return Arrival("unknown")
    if person.dropped:
        raise Refused(
            f"You are no longer on the roster of {course.file.title}. If you should be, tell your instructor."
        )
    token, assignment = links.passing_token(course, person, VISIT_LASTS), course.assignments.get(launch.assignment)
    if assignment and assignment.has_opened and assignment.seat_of(person):
        return Arrival("student", assignment.sheet_path(token))
    return Arrival("not_open" if launch.assignment else "student", links.home_path(token))
