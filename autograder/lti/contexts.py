"""Which course in the LMS this course is linked to.

Any teacher at a university may be able to launch a tool, so a launch only offers its context. One of our own
instructors links it.
"""

from dataclasses import asdict, dataclass, replace

from autograder.core.errors import StaffError
from autograder.course.course import Course
from autograder.course.schema import lti_contexts, lti_identities, lti_line_items, lti_outbox, lti_platforms, lti_sender
from autograder.lti.messages import Launch
from autograder.lti.platforms import Platform, platform_numbered, save_platform

_MOST_OFFERED = 10


@dataclass(frozen=True)
class Context:
    number: int
    platform: int
    deployment: str
    id: str
    title: str = ""
    offered_by: str = ""
    members_url: str = ""
    line_items_url: str = ""
    scopes: str = ""  # those of the grade services that the platform allows us, with spaces between
    keeps_lms_marks: bool = False  # whether Canvas is asked not to overwrite a teacher's own mark
    folder: str = ""  # of the course, when an instructor last said that marks are to go from there


def linked_context(course: Course) -> Context | None:
    row = course.database.first(lti_contexts, linked=True)
    return Context(**row.details) if row else None


def offered_contexts(course: Course) -> list[Context]:
    return [Context(**row.details) for row in course.database.find(lti_contexts, linked=False)]


def context_of(course: Course, platform: Platform, launch: Launch) -> Context | None:
    """The linked context, brought up to date, if the launch is from it. A teacher's launch from another offers that."""
    linked = linked_context(course)
    if linked and _is_from(linked, platform, launch) and launch.deployment in platform.deployments:
        if _with_services(linked, launch) != linked:
            with course.database.writing():
                if linked_context(course) == linked:
                    _store(course, _with_services(linked, launch))
        return _with_services(linked, launch)
    if launch.user.role == "instructor":
        _offer(course, platform, launch)
    return None


def link_context(course: Course, number: int, who: str) -> Context:
    """Link an offered context in place of any other, and accept its deployment."""
    database = course.database
    with database.writing():
        context = next((each for each in offered_contexts(course) if each.number == number), None)
        platform = platform_numbered(course, context.platform) if context else None
        if context is None or platform is None:
            raise StaffError("That LMS course is no longer on offer. Open this tool from it again.")
        unlink_context(course, who)
        if context.deployment not in platform.deployments:
            save_platform(course, replace(platform, deployments=(*platform.deployments, context.deployment)), who)
        database.update(lti_contexts, lti_contexts.c.number == number, linked=True)
        _store(course, replace(context, folder=str(course.root.resolve())))
        course.log(who, f"Link the course to {context.title} in {platform.name}")
    return context


def unlink_context(course: Course, who: str) -> None:
    """Stop launches and passback. Marks that the LMS has stay there, and who is who is remembered."""
    database = course.database
    with database.writing():
        if context := linked_context(course):
            database.delete(lti_contexts, lti_contexts.c.number == context.number)
            database.update(lti_identities, context=None)
            for table in (lti_line_items, lti_outbox, lti_sender):
                database.delete(table)
            course.log(who, f"Unlink the course from {context.title}")


def is_paused(course: Course, context: Context) -> bool:
    """Whether the course's folder was copied or moved. A copy on SQLite has its own marks, and must not send them."""
    return course.database.is_sqlite and context.folder != str(course.root.resolve())


def resume(course: Course, who: str) -> None:
    with course.database.writing():
        if (context := linked_context(course)) and is_paused(course, context):
            _store(course, replace(context, folder=str(course.root.resolve())))
            course.log(who, f"Send marks to {context.title} from the course's new folder")


def keep_lms_marks(course: Course, keeps: bool, who: str) -> None:
    with course.database.writing():
        if (context := linked_context(course)) and context.keeps_lms_marks != keeps:
            _store(course, replace(context, keeps_lms_marks=keeps))
            course.log(who, f"{'Keep' if keeps else 'Overwrite'} marks that are already in Canvas")


def remove_platform(course: Course, platform: Platform, who: str) -> None:
    """Remove a registration, with its contexts."""
    database = course.database
    with database.writing():
        if (linked := linked_context(course)) and linked.platform == platform.number:
            unlink_context(course, who)
        offers = [each.number for each in offered_contexts(course) if each.platform == platform.number]
        database.delete(lti_contexts, lti_contexts.c.number.in_(offers))
        database.delete(lti_platforms, lti_platforms.c.number == platform.number)
        course.log(who, f"Remove the LMS {platform.name}")


def _offer(course: Course, platform: Platform, launch: Launch) -> None:
    database = course.database
    with database.writing():
        offered = offered_contexts(course)
        if known := next((each for each in offered if _is_from(each, platform, launch)), None):
            _store(course, _with_services(known, launch))
            return
        fresh = Context(database.next_number(lti_contexts), platform.number, launch.deployment, launch.context.id)
        context = replace(_with_services(fresh, launch), offered_by=launch.user.shown)
        database.insert(lti_contexts, [{"number": context.number, "linked": False, "details": asdict(context)}])
        database.delete(lti_contexts, lti_contexts.c.number.in_([each.number for each in offered[:-_MOST_OFFERED]]))


def _is_from(context: Context, platform: Platform, launch: Launch) -> bool:
    return (context.platform, context.deployment, context.id) == (platform.number, launch.deployment, launch.context.id)


def _with_services(context: Context, launch: Launch) -> Context:
    """Not every launch names every service, so what an earlier one said is kept."""
    return replace(
        context,
        title=(launch.context.title or launch.context.label or context.title or launch.context.id)[:200],
        members_url=launch.members.context_memberships_url or context.members_url,
        line_items_url=launch.grades.lineitems or context.line_items_url,
        scopes=" ".join(sorted(launch.grades.scope)) or context.scopes,
    )


def _store(course: Course, context: Context) -> None:
    course.database.update(lti_contexts, lti_contexts.c.number == context.number, details=asdict(context))
