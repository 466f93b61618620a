"""The staff site's first page: every assignment, and where it stands."""

from fastapi import Response

from autograder.core.formula.text import counted
from autograder.course.building import build_as_before
from autograder.course.console.backlog import backlog_of
from autograder.course.console.hand_ins import hand_ins, summary_of
from autograder.course.jobs import Finished
from autograder.release.workers import Progress
from autograder.web.staff.access import HOME, Visiting, for_instructors, for_staff


@for_staff.get("")
def overview(visit: Visiting) -> Response:
    course = visit.course
    summaries = {name: summary_of(each, hand_ins(each)) for name, each in course.assignments.items()}
    return visit.page(
        "overview.html",
        summaries=summaries,
        backlogs={name: backlog_of(each) for name, each in course.assignments.items()},
        unbuilt=course.unbuilt,
        lacking=[name for name, each in summaries.items() if each.without_sheet],
        has_work=any(each.handed_in for each in summaries.values()),
    )


@for_instructors.post("/issue")
def issue(visit: Visiting) -> Response:
    """Issue whatever the course lists and has not built, and the sheets that any student lacks."""
    course, who = visit.course, visit.who

    def work(progress: Progress) -> Finished:
        known = dict(course.assignments)
        whole = {name for name, each in known.items() if all(map(each.seat_of, course.people.enrolled))}
        built = build_as_before(course, who, progress, only=course.file.entries.keys() - whole)
        faults = [f"{name} could not be issued. {fault}" for name, fault in built.faults.items()]
        done = f"Issued {counted(len(built.built), 'assignment')}." if built.built or not faults else ""
        return Finished(done, [*faults, *built.warnings])

    return visit.start("Issuing sheets", HOME, work)
