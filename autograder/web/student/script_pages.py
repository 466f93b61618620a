"""A student's marked script and its pictures, and the page of work that is written in class."""

from fastapi import APIRouter, Response
from fastapi.responses import RedirectResponse

from autograder.core.answers.answer_file import Matched
from autograder.release.records.attempts import mark_matched
from autograder.release.records.scans import Scan, ScanStore
from autograder.release.results.returned import marked_script
from autograder.release.scans.attempt_pages import AttemptPages, pages_of
from autograder.release.scans.pictures import page_picture, part_picture
from autograder.release.use_cases.portal import NotFound, Portal, Work
from autograder.web.graded import Served
from autograder.web.student.work_page import asking_of, work_page

router = APIRouter()
_NO_PICTURE = "You have no such picture."
_THUMBNAIL = 360  # pixels across


@router.get("/work/{token}/scripts/{number}")
def script(portal: Served, token: str, number: int) -> Response:
    work = portal.work(portal.seat(token))
    attempt = work.attempt(number)
    pages = pages_of(portal.records, work.seat.student.id, attempt)
    if not (work.marks.shown and (pages or work.in_class)):
        return RedirectResponse(f"/work/{token}/receipts/{number}", 303)
    sheet = portal.sheet(attempt.variant, work.history)
    marked = marked_script(portal.records.release.folders, sheet, attempt.result, pages, work.grade.typed)
    asking = asking_of(portal, work) if attempt == work.grade.attempt else None
    return work_page("script.html", portal, work, token, attempt=attempt, script=marked, asking=asking)


@router.get("/work/{token}/pages/{number}")
def whole_page(portal: Served, token: str, number: int, small: bool = False) -> Response:
    return _picture(page_picture(portal.records, _own_scan(portal, token, number), _THUMBNAIL if small else None))


@router.get("/work/{token}/pages/{number}/{label}")
def one_part(portal: Served, token: str, number: int, label: str) -> Response:
    return _picture(part_picture(portal.records, _own_scan(portal, token, number), label))


def in_class_page(portal: Portal, work: Work, token: str, trouble: str) -> Response:
    """What stands in for the sheet: the script once it is returned, and until then only how far it has come."""
    grade, problems = work.grade, None
    if not work.withheld and grade.attempt and not trouble:
        return script(portal, token, grade.attempt.number)
    if not work.withheld:
        result = grade.result or mark_matched(work.written_on, Matched(), {})  # typed marks have no parts
        problems = marked_script(portal.records.release.folders, work.written_on, result, AttemptPages()).problems
    return work_page("in_class.html", portal, work, token, problems=problems, trouble=trouble)


def _own_scan(portal: Portal, token: str, number: int) -> Scan:
    """A photo that the student sent, or a page that staff scanned once it is returned to them."""
    seat, records = portal.seat(token), portal.records
    for scan in ScanStore(records.store.database).scans(sender=seat.student.id):
        if scan.number == number:
            return scan
    work = portal.work(seat)
    for attempt in work.attempts if work.marks.shown and not work.withheld else ():
        for scan in pages_of(records, seat.student.id, attempt).scans:
            if scan.number == number:
                return scan
    raise NotFound(_NO_PICTURE)


def _picture(jpeg: bytes) -> Response:
    if not jpeg:
        raise NotFound(_NO_PICTURE)
    return Response(jpeg, media_type="image/jpeg", headers={"Cross-Origin-Resource-Policy": "same-origin"})
