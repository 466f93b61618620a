"""One assignment's hand-ins: the list, changes for several students, uploads, grades and the report."""

from functools import partial

from fastapi import HTTPException, Response
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import UploadFile

from autograder.core.errors import InputError, StaffError
from autograder.core.formula.text import counted
from autograder.course import typed
from autograder.course.console import students
from autograder.course.console.backlog import backlog_of
from autograder.course.console.hand_ins import VIEWS, HandIn, grades_of, hand_ins, summary_of
from autograder.course.console.uploads import grade_uploads
from autograder.course.issued import IssuedAssignment
from autograder.course.jobs import Finished
from autograder.files.safe_csv import csv_bytes
from autograder.release.intake.walking import Upload
from autograder.release.records.store import now
from autograder.release.results.gradebook import grade_headings, grade_row
from autograder.release.workers import Progress, no_progress
from autograder.web.graded import AtDesk
from autograder.web.limits import LIMITS, REPORT_HEADERS
from autograder.web.pages import download
from autograder.web.staff.access import Visit, Visiting, assignment_path, for_instructors, for_staff
from autograder.web.staff.listing import found_people, paged, sections_of

_REPRINTED_AT_ONCE = 3  # students; more are worth a progress bar


@for_staff.get("/assignments/{name}")
def hand_ins_page(visit: Visiting, name: str) -> Response:
    return _page(visit, visit.assignment(name))


@for_instructors.post("/assignments/{name}")
def change_ticked(visit: Visiting, name: str) -> Response:
    assignment = visit.assignment(name)
    back = visit.with_query(assignment_path(assignment))
    try:
        numbers = {typed.whole_number(each, "A student", 1, 2**31 - 1) for each in visit.texts("student")}
        people = [visit.person(number) for number in sorted(filter(None, numbers))]
        if not people:
            raise StaffError("Tick at least one student.")
        ids = [students.seat_for(assignment, person).student.id for person in people]
        whom = people[0].name if len(people) == 1 else counted(len(people), "student")
        if visit.text("do") != "excuse":
            return give_extension(visit, assignment, ids, whom, back)
        assignment.editor(visit.who, typed.reason(visit.text("why"))).excuse(ids)
        return visit.done(back, f"Excused {whom}.")
    except InputError as error:
        return _page(visit, assignment, error)


@for_instructors.get("/assignments/{name}/grades.csv")
def grades(visit: Visiting, name: str) -> Response:
    assignment = visit.assignment(name)
    release = assignment.records.release
    rows = (grade_row(release, grade) for grade in grades_of(assignment, hand_ins(assignment)))
    return download(csv_bytes([grade_headings(release), *rows]), f"{name}-grades.csv", "text/csv")


@for_instructors.get("/assignments/{name}/report")
async def report(visit: Visiting, desk: AtDesk, name: str) -> Response:
    assignment = visit.assignment(name)
    records = await run_in_threadpool(assignment.records_with_free_days)
    report = (await desk.report(records, assignment_path(assignment))).decode()
    response = await run_in_threadpool(visit.page, "assignments/report.html", assignment=assignment, report=report)
    response.headers.update(REPORT_HEADERS)
    return response


@for_staff.get("/assignments/{name}/files")
def files_page(visit: Visiting, name: str) -> Response:
    return _files_page(visit, visit.assignment(name))


@for_instructors.post("/assignments/{name}/files")
def upload(visit: Visiting, name: str) -> Response:
    assignment = visit.assignment(name)
    sent = (each for each in visit.form.getlist("files") if isinstance(each, UploadFile))
    files = [Upload(each.filename[-200:], each.file.read()) for each in sent if each.filename]
    if not files:
        return _files_page(visit, assignment, StaffError("Choose the files to mark."))
    work = partial(grade_uploads, assignment, files, visit.who)
    return visit.start(f"Marking files for {assignment.title}", assignment_path(assignment), work)


@for_staff.get("/assignments/{name}/files/{digest}")
def unusable_file(visit: Visiting, name: str, digest: str) -> Response:
    store = visit.assignment(name).records.store
    file = next((each for each in store.refused_files() if each.digest == digest), None)
    if file is None:
        raise HTTPException(404, "There is no such file.")
    return download(store.refused_raw(file), file.source.rpartition("/")[2], "application/octet-stream")


def give_extension(visit: Visit, assignment: IssuedAssignment, ids: list[str], whom: str, back: str) -> Response:
    """Act on the fields of the `extension_fields` macro."""
    extension = students.Extension(
        typed.moment(visit.text("until"), "The new due date", visit.course.file.zone),
        typed.whole_number(visit.text("days"), "The number of days", 0, 365) or 0,
        typed.whole_number(visit.text("attempts"), "The number of attempts", 0, 1000) or 0,
    )
    extend = partial(students.extend, assignment, ids, extension, visit.who, typed.reason(visit.text("why")))

    def work(progress: Progress) -> Finished:
        outcome = extend(progress=progress)
        return Finished(f"Gave {whom} an extension.", outcome.change.edit.warnings if outcome else ())

    if len(ids) <= _REPRINTED_AT_ONCE:
        return visit.done(back, *work(no_progress))
    extend(preview=True)  # so that a fault is shown beside what was typed
    return visit.start(f"Giving {whom} an extension", back, work)


def listed(visit: Visit, rows: list[HandIn], view: str | None = None) -> list[HandIn]:
    """The rows that the address's search and filters leave, by name."""
    fits = VIEWS.get(visit.request.query_params.get("show", "") if view is None else view, VIEWS[""])
    kept = {each.person: each for each in rows if fits(each)}
    return [kept[person] for person in found_people(visit, kept)]


def _page(visit: Visit, assignment: IssuedAssignment, trouble: InputError | None = None) -> Response:
    rows, asked = hand_ins(assignment), visit.request.query_params.get("show", "")
    found, view = listed(visit, rows, ""), asked if asked in VIEWS else ""
    shown = paged(visit, list(filter(VIEWS[view], found)))
    return visit.page(
        "assignments/hand_ins.html",
        trouble=trouble,
        assignment=assignment,
        policy=assignment.records.policy(),
        summary=summary_of(assignment, rows),
        view=view,
        counts={name: sum(map(fits, found)) for name, fits in VIEWS.items()},
        shown=shown,
        rows=list(zip(shown.rows, grades_of(assignment, shown.rows), strict=True)),
        sections=sections_of(each.person for each in rows),
        unusable=len({file.digest for file in assignment.records.store.refused_files()}),
        now=now(),
        backlog=backlog_of(assignment),
    )


def _files_page(visit: Visit, assignment: IssuedAssignment, trouble: InputError | None = None) -> Response:
    records = assignment.records
    shown = paged(visit, records.store.refused_files()[::-1])
    seats = (records.release.seat_by_id.get(file.student) for file in shown.rows)
    rows = [(file, seat and assignment.person_of(seat)) for file, seat in zip(shown.rows, seats, strict=True)]
    values = {"assignment": assignment, "shown": shown, "rows": rows, "megabytes": LIMITS.upload_bytes // 2**20}
    return visit.page("assignments/answer_files.html", trouble=trouble, **values)
