"""The page that follows a long job."""

from fastapi import HTTPException, Response

from autograder.course.jobs import read_job
from autograder.web.staff.access import Number, Visiting, for_staff


@for_staff.get("/jobs/{number}")
def progress(visit: Visiting, number: Number) -> Response:
    job = read_job(visit.course, number, visit.member)
    if job is None:
        raise HTTPException(404)
    if job.state == "done":
        return visit.done(job.then, job.summary, job.warnings)
    return visit.page("progress.html", job=job)
