"""Long work that staff start from a page, such as issuing sheets. Its progress is stored, for any worker to show."""

import logging
import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from datetime import timedelta
from typing import Literal, NamedTuple

from autograder.core.errors import InputError
from autograder.course.course import Course
from autograder.course.people.staff import Member
from autograder.course.schema import jobs
from autograder.release.records.database import StorageError
from autograder.release.records.store import now
from autograder.release.workers import Progress

_BEAT_SECONDS = 1
_SILENT_FOR = timedelta(minutes=3)  # longer than a writer waits for the database
_STOPPED = "The server stopped before this was finished. Nothing is lost: start it again, and it does what is left."


class Finished(NamedTuple):
    summary: str
    warnings: Sequence[str] = ()


@dataclass(frozen=True)
class Job:
    title: str
    then: str  # the path of the page to go to afterwards
    state: Literal["running", "done", "failed"] = "running"
    task: str = ""
    done: int = 0
    total: int = 0
    summary: str = ""  # what came of it, or why it failed
    warnings: Sequence[str] = ()


def start_job(course: Course, member: Member, title: str, then: str, work: Callable[[Progress], Finished]) -> int:
    """Run `work` in a thread, and return the job's number. It must be safe to run again after a kill."""
    job = Job(title, then)
    with course.database.writing():
        number = course.database.next_number(jobs)
        row = {"number": number, "account": member.number, "state": job.state, "beat_at": now()}
        course.database.insert(jobs, [{**row, "details": asdict(job)}])
    threading.Thread(target=_watch, args=(course, number, job, work), daemon=True).start()
    return number


def read_job(course: Course, number: int, member: Member) -> Job | None:
    """A job of the member's own, or for an instructor anyone's."""
    row = course.database.first(jobs, number=number)
    if row is None or not (member.is_instructor or row.account == member.number):
        return None
    job = Job(**row.details)
    is_dead = job.state == "running" and now() - row.beat_at > _SILENT_FOR
    return replace(job, state="failed", summary=_STOPPED) if is_dead else job


def _watch(course: Course, number: int, job: Job, work: Callable[[Progress], Finished]) -> None:
    def report(task: str, done: int, total: int) -> None:
        nonlocal job
        job = replace(job, task=task, done=done, total=total)

    def run() -> None:
        nonlocal job
        try:
            finished = work(report)
            job = replace(job, state="done", summary=finished.summary, warnings=list(finished.warnings))
        except InputError as error:
            job = replace(job, state="failed", summary=str(error))
        except Exception:
            logging.getLogger("uvicorn.error").exception("%s failed", job.title)
            job = replace(job, state="failed", summary="This failed on the server, whose log says why.")

    worker = threading.Thread(target=run, daemon=True)
    worker.start()
    is_running = True
    while is_running:
        worker.join(_BEAT_SECONDS)
        is_running = worker.is_alive()
        with suppress(StorageError), course.database.writing():  # a job that cannot report is soon shown as stopped
            course.database.update(jobs, jobs.c.number == number, state=job.state, beat_at=now(), details=asdict(job))
